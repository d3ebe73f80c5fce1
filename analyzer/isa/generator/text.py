"""The lines of a table on the way in, and pieces of C on the way out."""

import re
from functools import cache
from pathlib import Path
from typing import Iterable, Iterator, NamedTuple


class TableError(Exception):
    pass


class Line(NamedTuple):
    place: str
    indented: bool
    words: list[str]


def table_lines(path: Path) -> Iterator[Line]:
    """Without comments and blank lines. A backslash continues a line."""
    pending = ""
    for number, text in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        text, pending = pending + text.partition("#")[0], ""
        if text.endswith("\\"):
            pending = text[:-1]
        elif words := text.split():
            yield Line(f"{path.name}:{number}", text[0].isspace(), words)


@cache
def c_name(prefix: str, name: str) -> str:
    return prefix + re.sub(r"\W", "_", name).upper()


def c_array(declaration: str, rows: Iterable[object]) -> str:
    return f"{declaration} = {{\n" + "".join(f"\t{row},\n" for row in rows) + "};\n\n"


def c_enum_header(tag: str, names: Iterable[str]) -> str:
    """`enum wl_TAG`, which ends in WL_TAG_COUNT."""
    prefix = c_name("WL_", f"{tag}_")
    members = "".join(f"\t{c_name(prefix, name)},\n" for name in [*names, "count"])
    guard = c_name("WL_ISA_", f"{tag}s_h")
    return f"#ifndef {guard}\n#define {guard}\n\nenum wl_{tag} {{\n{members}}};\n\n#endif\n"
