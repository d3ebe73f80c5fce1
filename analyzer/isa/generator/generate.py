"""Turns the text tables into C. Usage: generate.py TABLES OUTPUT (two directories)."""

import sys
from pathlib import Path

from processors import all_features, processor_tables, read_processors
from text import TableError, c_enum_header

NOTICE = "/* Generated from analyzer/isa/tables. Do not edit. */\n"


def generate(tables: Path) -> dict[str, str]:
    processors, refused = read_processors(tables / "processors.txt")
    operations = ["unknown", *(tables / "operations.txt").read_text().split()]
    return {
        "feature_list.h": c_enum_header("feature", all_features(processors)),
        "ops.h": c_enum_header("op", operations),
        "processors.inc": processor_tables(processors, refused, {p.name: 0 for p in processors}),
    }


def main() -> None:
    tables, output = map(Path, sys.argv[1:])
    try:
        for name, text in generate(tables).items():
            (output / name).write_text(NOTICE + text)
    except TableError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
