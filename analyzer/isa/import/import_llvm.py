"""Takes the tables in ../tables from LLVM 23 again. Needs g++ and llvm-23-dev.

Usage: PYTHONPATH=analyzer/isa/generator python3 analyzer/isa/import/import_llvm.py WORK_DIRECTORY
"""

import sys
from pathlib import Path

from import_instructions import instruction_tables
from import_names import name_table
from import_processors import processor_table
from layouts import read_layouts
from llvm import Llvm
from processors import read_processors

TABLES = Path(__file__).resolve().parent.parent / "tables"


def main() -> None:
    llvm = Llvm(Path(sys.argv[1]))
    (TABLES / "processors.txt").write_text(processor_table(llvm))
    processors, _ = read_processors(TABLES / "processors.txt")
    layouts = read_layouts(TABLES / "encodings.txt")
    (TABLES / "names.txt").write_text(name_table(llvm, processors, layouts))
    for name, text in instruction_tables(llvm, processors, layouts).items():
        (TABLES / "instructions" / f"{name}.txt").write_text(text)


if __name__ == "__main__":
    main()
