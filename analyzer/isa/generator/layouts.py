"""Reads encodings.txt: where each field lies on each run of processors."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from processors import Processor, family_of
from text import TableError, table_lines

# Values of src0 that announce an extension word.
EXTENSIONS = {0xf9: "SDWA", 0xfa: "DPP", 0xe9: "DPP8", 0xea: "DPP8"}
SHORT_VALU = ("VOP1", "VOP2", "VOPC")
SEGMENTS = {"flat": 0, "scratch": 1, "global": 2}


class Bits(NamedTuple):
    """A field in one or two pieces. The second holds the upper bits of the value."""

    at: int = 0
    width: int = 0
    upper_at: int = 0
    upper_width: int = 0

    @property
    def total_width(self) -> int:
        return self.width + self.upper_width

    def position(self, bit: int) -> int:
        return self.at + bit if bit < self.width else self.upper_at + bit - self.width

    def bit(self, bit: int) -> "Bits":
        return Bits(self.position(bit), 1)

    def then(self, upper: "Bits | None") -> "Bits":
        return Bits(self.at, self.width, upper.at, upper.width) if upper else self

    def moved(self, by: int) -> "Bits":
        return self._replace(at=self.at + by, upper_at=self.upper_width and self.upper_at + by)

    def holding(self, value: int) -> int:
        return (value & (1 << self.width) - 1) << self.at | value >> self.width << self.upper_at

    @property
    def mask(self) -> int:
        return self.holding((1 << self.total_width) - 1)

    @property
    def upper(self) -> "Bits":
        return Bits(self.upper_at, self.upper_width)

    def value_in(self, bits: int) -> int:
        """Of a field in one piece."""
        return bits >> self.at & (1 << self.width) - 1


def parse_bits(text: str) -> Bits:
    numbers = []
    for piece in text.split("+"):
        high, _, low = piece.partition(":")
        if int(high) // 32 != int(low or high) // 32:
            raise TableError(f"the field {text} crosses a word")
        numbers += [int(low or high), int(high) - int(low or high) + 1]
    return Bits(*numbers)


@dataclass(eq=False)
class Encoding:
    name: str
    prefix: str = ""
    size: int = 4
    fields: dict[str, Bits] = field(default_factory=dict)

    def instruction(self, **values: int) -> int:
        """The bits of an instruction with those of the given fields that exist here."""
        bits = int(self.prefix or "0", 2) << 32 - len(self.prefix)
        for name, value in values.items():
            bits |= self.fields[name].holding(value) if name in self.fields else 0
        return bits

    def set(self, name: str, value: str) -> None:
        if name == "prefix":
            self.prefix = value
        elif name == "size":
            self.size = int(value)
        elif value == "-":
            del self.fields[name]
        else:
            self.fields[name] = parse_bits(value)


@dataclass(eq=False)
class Layout:
    name: str
    settings: dict[str, str]
    earlier: set[str]
    encodings: dict[str, Encoding] = field(default_factory=dict)
    names: dict[str, dict[int, str]] = field(default_factory=dict)  # from names.txt

    @property
    def family(self) -> str:
        return family_of(self.settings["arch"])

    @property
    def null(self) -> int:
        """The code of the `null` register, from gfx10."""
        return 124 if self.since("gfx11") else 125

    def since(self, name: str) -> bool:
        return name == self.name or name in self.earlier

    def suits(self, processor: Processor) -> bool:
        return (any(arch in processor.archs for arch in self.settings["arch"].split(","))
                and self.settings.get("without") not in processor.features)

    def vop3_opcode(self, encoding: str, opcode: int) -> int:
        """Where the 64-bit form of a 32-bit VALU instruction is."""
        vop1 = 0x180 if self.since("gfx10") else 0x140
        return opcode + {"VOPC": 0, "VOP2": 0x100, "VOP1": vop1}[encoding]


def layouts_in(span: str, layouts: list[Layout]) -> list[Layout]:
    """Reads `A`, `A..B` or `A..`."""
    names = [layout.name for layout in layouts]
    first, dots, last = span.partition("..")
    last = last or (names[-1] if dots else first)
    if first not in names or last not in names:
        raise TableError(f"unknown layout in {span}")
    return layouts[names.index(first):names.index(last) + 1]


def layout_of(processor: Processor, layouts: list[Layout]) -> Layout:
    return [layout for layout in layouts if layout.suits(processor)][-1]


def read_layouts(path: Path) -> list[Layout]:
    layouts: list[Layout] = []
    for line in table_lines(path):
        first, settings = line.words[0], dict(word.split("=") for word in line.words[1:])
        if not line.indented:
            section = first
        elif section == "layouts":
            layouts.append(Layout(first, settings, {layout.name for layout in layouts}))
        else:
            for layout in layouts_in(first, layouts):
                for name, value in settings.items():
                    layout.encodings.setdefault(section, Encoding(section)).set(name, value)
    for layout in layouts:
        prefixes = [each.prefix for each in layout.encodings.values() if each.prefix]
        if len(set(prefixes)) < len(prefixes):
            raise TableError(f"two encodings of {layout.name} have the same prefix")
    return layouts
