"""Reads the tables of instructions, of VOPD halves and of symbolic names."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from layouts import Layout, layouts_in
from processors import FAMILIES
from text import Line, TableError, table_lines


class Operand(NamedTuple):
    name: str
    type: str  # how a constant is read, or how an immediate is spelled
    registers: int


@dataclass(eq=False)
class Profile:
    """What a group of rows has in common."""

    encoding: str
    operands: list[Operand]
    attributes: dict[str, str]

    def has(self, name: str) -> bool:
        return name in self.attributes

    def listed(self, name: str) -> list[str]:
        return self.attributes[name].split(",") if name in self.attributes else []

    def operand(self, name: str) -> Operand | None:
        return next((operand for operand in self.operands if operand.name == name), None)


class Instruction(NamedTuple):
    """One cell of a row: an operation as one family encodes it."""

    place: str
    operation: str
    mnemonic: str
    profile: Profile
    encoding: str
    opcode: int


class Half(NamedTuple):
    operation: str
    mnemonic: str
    profile: Profile


def parse_operand(word: str) -> Operand:
    name, _, rest = word.partition(":")
    kind, _, registers = rest.partition("*")
    bits = re.fullmatch(r"[bif](\d+)", kind)
    return Operand(name, kind, int(registers or (int(bits[1]) + 31) // 32 if bits else
                                   registers or 1))


def parse_profile(line: Line) -> Profile:
    operands, _, attributes = " ".join(line.words[1:]).partition("|")
    pairs = (word.partition("=") for word in attributes.split())
    return Profile(line.words[0], [parse_operand(word) for word in operands.split()],
                   {name: value for name, _, value in pairs})


def parse_row(line: Line, profile: Profile) -> dict[str, Instruction]:
    operation, cells = line.words[0], line.words[1:1 + len(FAMILIES)]
    renames = dict(word.split("=") for word in line.words[1 + len(FAMILIES):])
    if len(cells) < len(FAMILIES):
        raise TableError(f"{line.place}: expected an opcode or `-` for each of {FAMILIES}")
    instructions, mnemonic = {}, operation
    for family, cell in zip(FAMILIES, cells):
        mnemonic = renames.get(family, mnemonic)
        if cell != "-":
            encoding, _, opcode = cell.rpartition(":")
            instructions[family] = Instruction(line.place, operation, mnemonic, profile,
                                               encoding or profile.encoding, int(opcode, 16))
    return instructions


def read_instructions(directory: Path) -> dict[str, list[Instruction]]:
    """By family."""
    families: dict[str, list[Instruction]] = {family: [] for family in FAMILIES}
    for path in sorted(directory.glob("*.txt")):
        for line in table_lines(path):
            if not line.indented:
                profile = parse_profile(line)
                continue
            for family, instruction in parse_row(line, profile).items():
                families[family].append(instruction)
    return families


def read_halves(path: Path, layouts: list[Layout], families: dict[str, list[Instruction]]
                ) -> dict[tuple[Layout, str], dict[int, Half]]:
    """By layout and encoding, then by opcode."""
    profiles = {each.operation: each.profile for family in families.values() for each in family}
    halves: dict[tuple[Layout, str], dict[int, Half]] = defaultdict(dict)
    for line in table_lines(path):
        if not line.indented:
            encodings = line.words[0].split(",")
            continue
        opcode, operation, mnemonic, span = line.words
        if operation not in profiles:
            raise TableError(f"{line.place}: {operation} has no row of its own")
        for layout in layouts_in(span, layouts):
            for encoding in encodings:
                halves[layout, encoding][int(opcode, 16)] = Half(operation, f"v_dual_{mnemonic}",
                                                                 profiles[operation])
    return halves


def read_names(path: Path, layouts: list[Layout]) -> None:
    """Gives each layout its symbolic names."""
    for line in table_lines(path):
        if not line.indented:
            kind = line.words[0]
            continue
        value, name, *spans = line.words
        for span in spans:
            for layout in layouts_in(span, layouts):
                layout.names.setdefault(kind, {})[int(value)] = name
