"""How the modifiers of VALU instructions are spelled."""

from functools import cache

from layouts import Bits, Layout
from rows import Profile
from shape import Item, Shape

NO_BIT = 8  # beyond any field, so always shown as 0
OMOD = ("", "mul:2", "mul:4", "div:2")
SELECTS = ("BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD", "7")
UNUSED = ("UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE", "3")


@cache
def bit_lists(label: str, width: int, listed: tuple[int, ...], default: int = 0) -> list[str]:
    """Such as "op_sel:[0,1]" for each value, and nothing if the listed bits have their default."""
    lists = [[value >> bit & 1 for bit in listed] for value in range(1 << width)]
    return [f"{label}:[{','.join(map(str, bits))}]" if set(bits) - {default} else ""
            for bits in lists]


def bit_list(shape: Shape, field: str, label: str, listed: tuple[int, ...], default: int = 0
             ) -> None:
    if field in shape.at and listed:
        shape.name(shape.at[field], bit_lists(label, shape.at[field].total_width, listed, default))


@cache
def dpp_controls(layout: Layout) -> list[str]:
    names = {value: f"quad_perm:[{value & 3},{value >> 2 & 3},{value >> 4 & 3},{value >> 6}]"
             for value in range(256)}
    for base, name in ((0x100, "row_shl"), (0x110, "row_shr"), (0x120, "row_ror")):
        names |= {base + amount: f"{name}:{amount}" for amount in range(1, 16)}
    names |= {0x140: "row_mirror", 0x141: "row_half_mirror"}
    if layout.since("gfx10"):
        names |= {0x150 + lane: f"row_share:{lane}" for lane in range(16)}
        names |= {0x160 + lanes: f"row_xmask:{lanes}" for lanes in range(16)}
    else:
        names |= {0x130: "wave_shl:1", 0x134: "wave_rol:1", 0x138: "wave_shr:1",
                  0x13c: "wave_ror:1", 0x142: "row_bcast:15", 0x143: "row_bcast:31"}
        if layout.since("gfx90a"):
            names |= {0x150 + lane: f"row_newbcast:{lane}" for lane in range(16)}
    return [names.get(value, "/* invalid dpp_ctrl value */") for value in range(512)]


def dpp_modifiers(shape: Shape) -> None:
    shape.name(shape.at["dpp_ctrl"], dpp_controls(shape.layout))
    shape.number(shape.at["row_mask"], "row_mask", "hex", ())
    shape.number(shape.at["bank_mask"], "bank_mask", "hex", ())
    shape.flag("bound_ctrl", "bound_ctrl:1")
    shape.flag("fi", "fi:1")


def dpp8_modifiers(shape: Shape, marker: Bits) -> None:
    shape.modifier(Item("lanes", " dpp8:[", shape.at["lanes"]))
    # 0xea in place of 0xe9 lets inactive lanes be fetched.
    shape.modifier(Item("text", " fi:1", marker.bit(1), flags=("optional",)))


def sdwa_modifiers(shape: Shape, has_result: bool, sources: int) -> None:
    if has_result or not shape.layout.since("gfx9"):
        shape.flag("clamp")
    if has_result:
        shape.name(shape.at.get("omod"), OMOD)
        shape.name(shape.at["dst_sel"], [f"dst_sel:{name}" for name in SELECTS])
        shape.name(shape.at["dst_unused"], [f"dst_unused:{name}" for name in UNUSED])
    for field in ("src0_sel", "src1_sel")[:sources]:
        shape.name(shape.at[field], [f"{field}:{name}" for name in SELECTS])


def op_sel_bits(profile: Profile, sources: int) -> tuple[int, ...]:
    if profile.has("op_sel"):
        return tuple(NO_BIT if bit == "-" else int(bit) for bit in profile.listed("op_sel"))
    if any(map(profile.has, ("byte_sel", "scale_sel", "swaps"))):
        return ()
    return (*range(sources), 3)


def long_modifiers(shape: Shape, sources: int) -> None:
    profile, at = shape.profile, shape.at
    if profile.has("bitop3"):
        table = Bits(at["omod"].at, 5).then(at["abs"])  # omod and neg are adjacent
        shape.number(table, "bitop3", "bitop3")
    if profile.has("attr_high"):
        shape.flag("high")
    else:
        bit_list(shape, "op_sel", "op_sel", op_sel_bits(profile, sources))
    if profile.has("scale_sel"):
        shape.number(at["op_sel"], "scale_sel")
        shape.fields["scale_sel"] = at["op_sel"]
    if profile.has("byte_sel"):
        op_sel = at["op_sel"]
        shape.number(op_sel.bit(1).then(op_sel.bit(0)) if sources == 1 else Bits(op_sel.at + 2, 2),
                     "byte_sel")
    if profile.has("swaps"):
        shape.name(at["op_sel"]._replace(width=2),
                   ["", "fi:1", "bound_ctrl:1", "bound_ctrl:1 fi:1"])
    shape.flag("clamp")
    if not profile.has("bitop3"):
        shape.name(at["omod"], OMOD)
    if profile.has("attr_high") and profile.has("op_sel"):
        bit_list(shape, "op_sel", "op_sel", op_sel_bits(profile, sources))


def packed_modifiers(shape: Shape, sources: int) -> None:
    listed, is_mix = tuple(range(sources)), shape.profile.has("mix")
    if shape.profile.has("accvgpr"):
        return
    bit_list(shape, "op_sel", "op_sel", listed)
    bit_list(shape, "op_sel_hi", "op_sel_hi", listed, default=0 if is_mix else 1)
    if not is_mix:
        bit_list(shape, "neg", "neg_lo", listed)
        bit_list(shape, "abs", "neg_hi", listed)
    shape.flag("clamp")
