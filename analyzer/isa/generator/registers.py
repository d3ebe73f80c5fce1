"""What each value of an operand's field names. The decoder looks these up."""

from typing import NamedTuple

from layouts import Layout

# As in enum wl_register.
VCC, M0, NULL, EXEC, SGPR_END = 106, 124, 125, 126, 128
VGPR0, AGPR0 = 256, 1280
FIXED = {"vcc": VCC, "m0": M0, "exec": EXEC, "scc": 128, "mode": 129}
SPECIAL_SOURCES = {251: 130, 252: 131, 253: 128}
ZERO_FLAGS = (130, 131)
LDS_DIRECT, FLAT_SCRATCH_BASE = 132, 134
LITERAL64, LITERAL = 254, 255


class File(NamedTuple):
    """How a field is read.

    The kinds are:
      vector   a VGPR; an AGPR if bit 8 is set
      agpr     an AGPR
      source   an SGPR, a constant or, from 256, a VGPR; an AGPR if bit 9 is set
      sdwa     a VGPR; read as a source if bit 8 is set
      vcc_or   VCC unless bit 7 is set
      pair_y   the VGPR of VOPD's vdstY, whose bit 0 is the opposite of vdstX's
      fixed    the register `base`
      length   nothing, but a literal still lengthens the instruction
    `halves` is the bit that selects the upper half of a VGPR, if the operand has 16 bits.
    """

    kind: str
    registers: int = 1
    scale: int = 1
    halves: int | None = None
    literal: bool = False
    base: int = 0


class Meaning(NamedTuple):
    register: int  # for a constant, its code
    registers: int = 0
    half: str = ""
    literal_bytes: int = 0


def dialect_of(layout: Layout) -> str:
    """Layouts of one dialect number their scalar operands alike."""
    return next((name for name in ("gfx1250", "gfx11") if layout.since(name)), "gfx80")


def vector_meaning(file: File, number: int, upper: int) -> Meaning:
    if file.halves == 7:
        return Meaning(VGPR0 + number % 128, 1, "high" if number >= 128 else "low")
    if file.halves is not None:
        return Meaning(VGPR0 + number, 1, "high" if upper else "low")
    if upper:
        return Meaning(AGPR0 + number, min(file.registers, 256 - number))
    return Meaning(VGPR0 + number, file.registers)


def scalar_meaning(file: File, dialect: str, code: int) -> Meaning:
    if dialect != "gfx80" and code in (M0, NULL):
        code = M0 + NULL - code
    if code == M0:
        return Meaning(M0, 1)
    if code < SGPR_END and code != NULL:
        # The hardware ignores the low bits of a register pair or a longer run.
        is_pair = file.registers == 2 or code & ~1 in (VCC, EXEC)
        first = code & -(1 if file.registers == 1 else 2 if is_pair else 4)
        return Meaning(first, min(file.registers, SGPR_END - first))
    if code in SPECIAL_SOURCES:
        return Meaning(SPECIAL_SOURCES[code], 1)
    if code == LITERAL64 and dialect != "gfx1250":
        return Meaning(LDS_DIRECT, 1)
    if dialect == "gfx1250" and code in (230, 231):
        return Meaning(FLAT_SCRATCH_BASE + code - 230, file.registers)
    if file.literal and code in (LITERAL, LITERAL64):
        return Meaning(code, literal_bytes=4 if code == LITERAL else 8)
    return Meaning(code)


def meaning_of(file: File, dialect: str, value: int) -> Meaning:
    if file.kind == "fixed":
        return Meaning(file.base, file.registers)
    if file.kind in ("vector", "agpr"):
        return vector_meaning(file, value % 256, value >> 8 or file.kind == "agpr")
    if file.kind == "pair_y":
        return vector_meaning(file, value % 128 * 2 + 1 - value // 128, 0)
    if file.kind == "vcc_or":
        value = value - 128 if value >= 128 else VCC
    elif file.kind == "sdwa":
        value ^= 256
    value *= file.scale
    meaning = (vector_meaning(file, value % 256, value >> 9) if value & 256
               else scalar_meaning(file, dialect, value % 256))
    return meaning._replace(registers=0) if file.kind == "length" else meaning
