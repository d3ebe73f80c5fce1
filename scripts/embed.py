"""Turns files into C arrays that are named after them: embed.py HEADER FILE..."""

import sys
from pathlib import Path


def array(path: Path) -> str:
    data = path.read_bytes()
    rows = (", ".join(map(str, data[at:at + 16])) for at in range(0, len(data), 16))
    name = path.name.replace(".", "_").replace("-", "_")
    return f"static const unsigned char {name}[] = {{\n\t" + ",\n\t".join(rows) + "\n};\n"


if __name__ == "__main__":
    arrays = "".join(array(Path(name)) for name in sys.argv[2:])
    Path(sys.argv[1]).write_text(arrays, encoding="ascii")
