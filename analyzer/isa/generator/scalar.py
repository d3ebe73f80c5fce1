"""Shapes of scalar instructions: SOP1, SOP2, SOPC, SOPK, SOPP and SMEM."""

from layouts import Bits, Encoding, Layout
from memory import cache_policy, returning_bit
from registers import File
from rows import Operand, Profile
from shape import Choice, Context, Item, Shape, Slot, Tree, either

GPR_INDEX_MODES = tuple(
    "gpr_idx(" + ",".join(name for bit, name in enumerate(("SRC0", "SRC1", "SRC2", "DST"))
                          if mode >> bit & 1) + ")" for mode in range(16))


def symbolic_names(layout: Layout, kind: str, count: int) -> tuple[str, ...]:
    names = layout.names.get(kind, {})
    return tuple(names.get(value, "").replace(",", ", ") for value in range(count))


def immediate(shape: Shape, style: str, bits: Bits) -> None:
    shape.fields["simm16"] = bits
    if style == "optional":
        shape.operand(Item("decimal", bits=bits, flags=("optional",)))
    elif style == "gpr_idx":
        shape.operand(Item("gpr_idx", bits=bits, names=GPR_INDEX_MODES))
    elif style in ("hwreg", "message"):
        count = 64 if style == "hwreg" else 256 if shape.layout.since("gfx11") else 1024
        shape.operand(Item(style, bits=bits, names=symbolic_names(shape.layout, style, count)))
    else:
        shape.operand(Item(style, bits=bits))


def salu_operand(shape: Shape, operand: Operand, after_constant: bool) -> None:
    file = File("source", operand.registers)
    if operand.name == "sdst":
        shape.result(Slot(file, shape.at["sdst"], "dst"))
    elif operand.name == "ssrc":
        shape.source(Slot(file, shape.at["sdst"], "src0"))
    elif operand.name == "k":
        shape.literal(operand.type, f"src{len(shape.sources)}")
    elif operand.name == "simm16" or operand.type in ("message", "gpr_idx"):
        immediate(shape, operand.type, shape.at[operand.name])
    else:
        role = "src2" if after_constant else operand.name
        shape.source(Slot(file._replace(literal=True), shape.at[operand.name], role), operand.type)


def salu(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    shape = Shape(context, encoding, profile, "salu")
    if encoding.name == "SOPP":
        shape.classes.add("sopp")
    shape.export()
    is_hwreg = any(operand.type == "hwreg" for operand in profile.operands)
    for operand in profile.operands:
        salu_operand(shape, operand, "literal" in shape.fields)
    if profile.has("tied"):
        shape.tie(shape.results[0], profile.attributes["tied"])
    if profile.attributes.get("tied") == "old" or profile.has("conditional_move"):
        shape.keep_part()
    if profile.has("branch") and profile.operand("ssrc"):
        shape.results.append(shape.sources[0]._replace(role="dst"))
    result = profile.operand("sdst")
    shape.add_implicit(result.registers if result else None)
    if is_hwreg and result:
        shape.sources.append(shape.fixed("mode"))
    return shape


def smem_start(context: Context, encoding: Encoding, profile: Profile, returns: bool) -> Shape:
    shape = Shape(context, encoding, profile, "smem")
    if data := profile.operand("sdata"):
        slot = Slot(File("source", data.registers), shape.at["sdata"], "data")
        if data.type == "count":
            if not is_prefetch(profile, context):
                shape.operand(Item("small", bits=slot.bits))
        elif profile.has("store") or profile.has("atomic"):
            shape.source(slot)
            shape.results += [slot._replace(role="dst")] if returns else []
        else:
            shape.result(slot._replace(role="dst"))
        if shape.classes & {"load", "store", "atomic"}:
            shape.access_bytes = int(profile.attributes.get("bytes", 4 * data.registers))
    if base := profile.operand("sbase"):
        shape.source(Slot(File("source", base.registers, scale=2), shape.at["sbase"],
                          "base" if base.registers == 2 else "resource"))
    return shape


def is_prefetch(profile: Profile, context: Context) -> bool:
    return profile.has("prefetch") and context.layout.since("gfx12")


def smem_offset(shape: Shape, register: Bits | None, has_constant: bool) -> Shape:
    """Finishes a shape whose offset is a register, a constant, or both."""
    bits, base = shape.at["offset"], shape.profile.operand("sbase")
    shape.signed_offset = shape.layout.since("gfx9")
    flags = ("signed",) if shape.signed_offset else ()
    prefetch = is_prefetch(shape.profile, shape.context)
    if has_constant:
        shape.fields["offset"] = bits
    if has_constant and (prefetch or not register):
        shape.operand(Item("hex", bits=bits, flags=flags))
    if register:
        shape.source(Slot(File("source"), register, "offset"))
    if prefetch:
        shape.operand(Item("small", bits=shape.at["sdata"]))
    elif register and has_constant:
        shape.number(bits, "offset", "hex",
                     flags + (("optional",) if shape.layout.family in ("gfx10", "gfx11") else ()))
    if base and not shape.profile.has("cache_control") or shape.layout.since("gfx13"):
        cache_policy(shape)
    return shape


def smem(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    at, layout = encoding.fields, context.layout

    def with_offset(returns: bool) -> Tree:
        def build(register: Bits | None, has_constant: bool) -> Tree:
            return smem_offset(smem_start(context, encoding, profile, returns), register,
                               has_constant)

        if not profile.operand("offset"):
            return smem_start(context, encoding, profile, returns)
        if "imm" in at:
            return either(at["imm"], lambda imm: either(at.get("soe"), lambda soe: build(
                at["soffset"] if soe else None if imm else at["offset_register"], imm)))
        if is_prefetch(profile, context):
            return build(at["soffset"], True)
        soffset = at["soffset"]
        # Before gfx12, LLVM shows the null register where there is no constant to show.
        without_register = either(None if layout.since("gfx12") else at["offset"],
                                  lambda zero: build(soffset if zero else None, True), 0)
        return Choice(soffset, layout.null, without_register, build(soffset, True))

    return either(returning_bit(encoding, profile), with_offset)
