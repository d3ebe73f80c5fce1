"""Shapes of MFMA and WMMA instructions, and of the scale instructions that can precede them."""

from typing import Callable

from layouts import Bits, Encoding
from modifiers import bit_list, bit_lists
from registers import File
from rows import Operand, Profile
from shape import Choice, Context, Shape, Slot, Tree

FORMATS = ("", *(f"MATRIX_FMT_{name}" for name in ("BF8", "FP6", "BF6", "FP4")), "5", "6", "7")
SCALE_FORMATS = ("", "MATRIX_SCALE_FMT_E5M3", "MATRIX_SCALE_FMT_E4M3", "3")
ALL_SOURCES = (0, 1, 2)


def format_fields(encoding: Encoding, profile: Profile) -> tuple[Bits, Bits]:
    names = ("cbsz", "blgp") if profile.has("mfma") else ("op_sel", "op_sel_hi")
    a, b = (encoding.fields[name].moved(64 * profile.has("scale_prefix")) for name in names)
    return a, b


def register_counts(context: Context, profile: Profile, element_bits: tuple[int, int]) -> list[int]:
    counts = [operand.registers for operand in profile.operands]
    if profile.has("wave64") and not context.wave32:
        counts = list(map(int, profile.listed("wave64")))
    for index, bits in enumerate(element_bits, 1):
        counts[index] = counts[index] * bits // 8
    return counts


def matrix_operand(shape: Shape, operand: Operand, count: int, scale_at: dict[str, Bits]) -> None:
    at, is_mfma = shape.at, shape.profile.has("mfma")
    # gfx908 keeps C and D in AGPRs. Bit 31 is set in every VOP3P instruction.
    acc_cd = at.get("acc_cd", Bits(31, 1)) if is_mfma else None
    if operand.name == "vdst":
        shape.result(Slot(File("vector", count), at["vdst"].then(acc_cd), "dst", ("bank_dst",)))
    elif operand.name.startswith("scale_"):
        bits = scale_at[operand.name.removeprefix("scale_")]
        shape.source(Slot(File("source", count), bits, "scale"), operand.type)
    elif operand.name == "index":
        shape.source(Slot(File("source", count), at["src2"], "index", ("bank_src2",)))
    else:
        acc = {"src0": at.get("acc_a"), "src1": at.get("acc_b"), "src2": acc_cd}[operand.name]
        shape.source(Slot(File("source", count), at[operand.name].then(acc), operand.name,
                          (f"bank_{operand.name}",)), operand.type)


def mfma_modifiers(shape: Shape, scale_at: dict[str, Bits]) -> None:
    at, profile = shape.at, shape.profile
    if profile.has("scale_prefix"):
        for name in ("op_sel", "op_sel_hi"):
            bits = Bits(scale_at[name].at, 2)
            shape.name(bits, bit_lists(name, 2, ALL_SOURCES, default=int(name == "op_sel_hi")))
    shape.number(at["cbsz"], "cbsz")
    if not profile.has("formats"):
        shape.number(at["abid"], "abid")
    if profile.has("dgemm") and shape.layout.since("gfx942"):
        bit_list(shape, "blgp", "neg", ALL_SOURCES)
    elif not profile.has("sparse"):
        shape.number(at["blgp"], "blgp")


def scale_modifiers(shape: Shape, at: dict[str, Bits]) -> None:
    """Those that a v_wmma_ld_scale instruction holds."""
    for matrix, field in (("a", "op_sel"), ("b", "op_sel_hi")):
        shape.name(at[field].bit(0), ["", f"matrix_{matrix}_scale:MATRIX_SCALE_ROW1"])
    for matrix, field in (("a", "neg"), ("b", "abs")):
        shape.name(at[field]._replace(width=2), [
            name and f"matrix_{matrix}_scale_fmt:{name}" for name in SCALE_FORMATS])


def reuse_modifiers(shape: Shape, at: dict[str, Bits]) -> None:
    shape.name(at["op_sel"].bit(2), ["", "matrix_a_reuse"])
    shape.name(at["op_sel_hi"].bit(2), ["", "matrix_b_reuse"])


def wmma_modifiers(shape: Shape, scale_at: dict[str, Bits]) -> None:
    at, profile = shape.at, shape.profile
    selects = not shape.layout.since("gfx117")
    if selects:
        bit_list(shape, "op_sel", "op_sel", ALL_SOURCES)
        bit_list(shape, "op_sel_hi", "op_sel_hi", ALL_SOURCES, default=1)
    if profile.has("sparse"):
        shape.number(at["op_sel"]._replace(width=2), "index_key")
    if profile.has("formats"):
        for matrix, field in (("a", "op_sel"), ("b", "op_sel_hi")):
            shape.name(at[field], [name and f"matrix_{matrix}_fmt:{name}" for name in FORMATS])
    if profile.has("scale_prefix"):
        scale_modifiers(shape, scale_at)
    if profile.has("reuse"):
        reuse_modifiers(shape, scale_at)
    bit_list(shape, "neg", "neg_lo", ALL_SOURCES)
    bit_list(shape, "abs", "neg_hi", ALL_SOURCES)
    shape.flag("clamp")
    shape.export(["neg", "abs", "clamp"] + ["op_sel"] * selects)


def matrix_shape(context: Context, encoding: Encoding, profile: Profile,
                 element_bits: tuple[int, int]) -> Shape:
    shape = Shape(context, encoding, profile, "valu")
    shape.classes.add("vop3")
    if profile.has("scale_prefix"):
        shape.at = {name: bits.moved(64) for name, bits in shape.at.items()}
        shape.size = 16
    for operand, count in zip(profile.operands, register_counts(context, profile, element_bits)):
        matrix_operand(shape, operand, count, encoding.fields)
    if profile.has("sparse"):
        shape.tie(shape.results[0], "src2")
    if profile.has("mfma") or profile.has("formats"):
        shape.fields["format_a"], shape.fields["format_b"] = format_fields(encoding, profile)
    (mfma_modifiers if profile.has("mfma") else wmma_modifiers)(shape, encoding.fields)
    passes = profile.attributes.get(f"{context.layout.name}_passes", profile.attributes["passes"])
    shape.passes = int(passes) * (2 if profile.has("formats") and 8 in element_bits else 1)
    shape.add_implicit()
    return shape


def by_element_bits(field: Bits, build: Callable[[int], Tree]) -> Tree:
    """Formats 0 and 1 have 8 bits, 2 and 3 have 6, and 4 has 4. LLVM gives the rest 8."""
    eight = build(8)
    return Choice(field.bit(2), 0, Choice(field.bit(1), 0, eight, build(6)),
                  Choice(Bits(field.at, 2), 0, build(4), eight))


def matrix(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    if not profile.has("formats"):
        return matrix_shape(context, encoding, profile, (8, 8))
    field_a, field_b = format_fields(encoding, profile)
    return by_element_bits(field_a, lambda a: by_element_bits(
        field_b, lambda b: matrix_shape(context, encoding, profile, (a, b))))


def wmma_scale(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    """A v_wmma_ld_scale instruction that no WMMA follows."""
    shape = Shape(context, encoding, profile, "valu")
    shape.classes.add("vop3")
    for operand in profile.operands:
        shape.source(Slot(File("source", operand.registers), shape.at[operand.name], operand.name),
                     operand.type)
    scale_modifiers(shape, shape.at)
    reuse_modifiers(shape, shape.at)
    return shape
