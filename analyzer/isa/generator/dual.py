"""Shapes of VOPD pairs."""

from functools import cache

from layouts import Encoding
from registers import File
from rows import Operand, Profile
from shape import Context, Item, Shape, Slot

NO_PROFILE = Profile("", [], {})


def half_source(shape: Shape, half: str, operand: Operand, role: str, flags: tuple[str, ...]
                ) -> None:
    is_vopd3 = "vopd3" in shape.classes
    if operand.type == "mask":
        slot = shape.fixed("vcc", "lane_mask")
        if is_vopd3:
            slot = Slot(File("source"), shape.at[f"src2_{half}"], "lane_mask")
        shape.sources.append(slot._replace(flags=slot.flags + flags))
        if is_vopd3:
            shape.show(slot)
        return
    file = (File("source", operand.registers, literal=not is_vopd3) if operand.name == "src0"
            else File("vector", operand.registers))
    shape.source(Slot(file, shape.at[f"{operand.name}_{half}"], role, (*flags, f"bank_{role}")),
                 operand.type)
    if is_vopd3:
        neg = shape.at[f"neg_{half}"].bit(int(operand.name[-1]))
        shape.items[-1] = shape.items[-1]._replace(neg=neg)


def add_half(shape: Shape, half: str, profile: Profile) -> None:
    flags = ("second_half",) if half == "y" else ()
    bits, after_constant = shape.at[f"vdst_{half}"], False
    for position, operand in enumerate(profile.operands):
        if operand.name == "vdst":
            file = File("pair_y" if bits.upper_width else "vector", operand.registers)
            shape.result(Slot(file, bits, "dst", (*flags, "bank_dst")))
        elif operand.name == "k":
            shape.literal(operand.type, f"src{position - 1}")
            after_constant = True
        elif operand.name == "src2" and profile.has("bitop3"):
            shape.number(shape.at[f"src2_{half}"], "bitop3", "bitop2")
        else:
            half_source(shape, half, operand, "src2" if after_constant else operand.name, flags)
    if profile.has("tied"):
        shape.tie(shape.results[-1], "src2")
    shape.classes |= set(filter(profile.has, ("dot", "f64")))
    if "mode" in profile.listed("reads"):
        shape.classes.add("reads_mode")


@cache
def pair(context: Context, encoding: Encoding, x: Profile, y: Profile) -> Shape:
    shape = Shape(context, encoding, NO_PROFILE, "valu")
    shape.classes |= {"vopd", encoding.name.lower()}
    add_half(shape, "x", x)
    shape.items.append(Item("second", " :: "))
    shape.lead = " "
    add_half(shape, "y", y)
    return shape
