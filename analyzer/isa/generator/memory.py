"""Shapes of DS, buffer, flat and export instructions."""

from layouts import Bits, Encoding
from registers import File
from rows import Operand, Profile
from shape import Context, Item, Shape, Slot, Tree, either

SCOPES = ("", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS")
DEVICE_SCOPE, SYSTEM_SCOPE = 2, 3


def temporal_hint(access: str, hint: int, scope: int) -> str:
    if access == "ATOMIC":
        cascade = ["CASCADE_RT"] * 2 + ["CASCADE_NT"] * 2 if scope >= DEVICE_SCOPE else [""] * 4
        name = ["", "RETURN", "NT", "NT_RETURN", *cascade][hint]
    else:
        third = "BYPASS" if scope == SYSTEM_SCOPE else "WB" if access == "STORE" else "LU"
        last = "NT_WB" if access == "STORE" else ""
        name = ["", "NT", "HT", third, "NT_RT", "RT_NT", "NT_HT", last][hint]
    if name:
        return f"th:TH_{access}_{name}"
    return f"th:{'TH_ATOMIC_' * (access == 'ATOMIC')}{hint:#x}" if hint else ""


POLICIES = {access: [" ".join(filter(None, (temporal_hint(access, hint, scope), SCOPES[scope])))
                     for hint in range(8) for scope in range(4)]
            for access in ("LOAD", "STORE", "ATOMIC")}


def cache_policy(shape: Shape) -> None:
    shape.export(["glc", "slc", "dlc", "scc", "scope"])
    if "th" in shape.at:
        access = next((name for name in ("atomic", "store") if name in shape.classes), "load")
        if "tensor" in shape.classes and "load" not in shape.classes:
            access = "store"
        shape.flag("scale_offset")
        shape.name(shape.at["scope"].then(shape.at["th"]), POLICIES[access.upper()])
        shape.flag("nv")
        return
    renamed = shape.layout.name in ("gfx942", "gfx950") and "smem" not in shape.classes
    for field, name in (("glc", "sc0"), ("slc", "nt"), ("dlc", "dlc"), ("scc", "sc1")):
        shape.flag(field, name if renamed else field)


def returning_bit(encoding: Encoding, profile: Profile) -> Bits | None:
    if not profile.has("atomic"):
        return None
    return encoding.fields["th"].bit(0) if "th" in encoding.fields else encoding.fields["glc"]


def data_slot(shape: Shape, field: str, count: int, role: str, bank: str) -> Slot:
    """A VGPR operand that the acc bit, where there is one, turns into AGPRs."""
    return Slot(File("vector", count), shape.at[field].then(shape.at.get("acc")), role,
                (f"bank_{bank}",))


def address_slot(shape: Shape, field: str, count: int, bank: str = "src0") -> Slot:
    return Slot(File("vector", count), shape.at[field], "address", (f"bank_{bank}",))


def data_registers(shape: Shape, operand: Operand) -> int:
    packed = operand.type == "d16" and shape.layout.since("gfx81")
    return (operand.registers + 1) // 2 if packed else operand.registers


def finish(shape: Shape) -> Shape:
    """What all memory instructions share: halves, the size of the access, implicit operands."""
    profile = shape.profile
    half = next((f"{name}_half" for name in ("low", "high") if profile.has(name)), None)
    if shape.results and profile.has("tied"):
        shape.tie(shape.results[0], "old")
    if shape.results and half and shape.layout.since("gfx9"):
        shape.keep_part(*([half] if shape.results[0].file.registers == 1 else []))
    if shape.classes & {"load", "store", "atomic"}:
        data = profile.operand("data0") or profile.operand("vdata") or profile.operand("vdst")
        size = (2 if data.type == "d16" else 4) * data.registers if data else 4
        both_values = profile.has("compare_swap") or (
            profile.has("load") and profile.operand("offsets"))
        shape.access_bytes = int(profile.attributes.get("bytes", size // (2 if both_values else 1)))
    if "store" in shape.classes and shape.access_bytes <= 2 and shape.layout.since("gfx9"):
        shape.read_half("data", half or "low_half")
    if "lds_dma" in shape.classes and not profile.has("async"):
        add_m0(shape)
    shape.add_implicit()
    return shape


def add_m0(shape: Shape) -> None:
    if "m0" not in shape.profile.listed("reads"):
        shape.sources.append(shape.fixed("m0"))


def ds_shape(context: Context, encoding: Encoding, profile: Profile, gds: bool) -> Shape:
    shape = Shape(context, encoding, profile, "ds")
    for operand in profile.operands:
        if operand.name == "vdst":
            shape.result(data_slot(shape, "vdst", operand.registers, "dst", "dst"))
        elif operand.name == "addr":
            shape.source(address_slot(shape, "addr", 1))
        elif operand.name == "data0":
            is_gws = profile.has("gds") and not profile.operand("vdst")
            shape.source(data_slot(shape, "addr" if is_gws else "data0", operand.registers, "data",
                                   "src1"))
        elif operand.name == "data1":
            shape.source(data_slot(shape, "data1", operand.registers, "data1", "src2"))
        else:
            for name in ("offset0", "offset1") if operand.name == "offsets" else ("offset",):
                shape.export([name])
                shape.number(shape.at[name], name,
                             "swizzle" if profile.has("swizzle") else "decimal")
    if profile.has("updates_address"):
        shape.results.append(shape.sources[0]._replace(role="dst"))
    shape.flag("gds")
    if gds:
        shape.classes.add("gds")
    # Before gfx9, M0 bounds every LDS address.
    if gds or not context.layout.since("gfx9") and shape.classes & {"load", "store", "atomic"}:
        add_m0(shape)
    return finish(shape)


def ds(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    return either(encoding.fields.get("gds"), lambda gds: ds_shape(context, encoding, profile, gds))


def make_lds_dma(shape: Shape) -> None:
    shape.classes.add("lds_dma")
    data = shape.profile.operand("vdst")
    if data and data.registers > 1:
        shape.needs.append("gfx950-insts")


def note_returning(shape: Shape) -> None:
    if shape.layout.name == "gfx9" and shape.profile.has("float_atomic"):
        shape.needs.append("atomic-fadd-rtn-insts")


def buffer_data(shape: Shape, variant: str) -> None:
    data = shape.profile.operand("vdst") or shape.profile.operand("vdata")
    if variant == "lds":
        make_lds_dma(shape)
    elif data:
        count = data_registers(shape, data) + (variant == "tfe")
        slot = data_slot(shape, "vdata", count, "data", "dst")
        if data.name == "vdata":
            shape.source(slot)
        else:
            shape.result(slot._replace(role="dst"))
        if variant == "returns":
            shape.results.append(slot._replace(role="dst"))
            note_returning(shape)


def buffer_shape(context: Context, encoding: Encoding, profile: Profile, variant: str,
                 addresses: int) -> Shape:
    shape = Shape(context, encoding, profile, "buffer")
    layout, at = context.layout, shape.at
    if profile.operand("address"):
        buffer_data(shape, variant)
        if addresses:
            shape.source(address_slot(shape, "vaddr", addresses))
        elif not profile.has("lds_dma"):
            shape.word("off")
        shape.source(Slot(File("source", 4, scale=1 if layout.since("gfx12") else 4), at["srsrc"],
                          "resource"))
        shape.source(Slot(File("source"), at["soffset"], "offset"), "i32")
        if profile.has("typed"):
            names = layout.names.get("format", {})
            shape.name(at["format"], [f"format:[{names[value]}]" if value in names else
                                      "" if value == 1 else f"format:{value}"
                                      for value in range(128)])
        shape.flag("idxen")
        shape.flag("offen")
        shape.export(["offset", "idxen"])
        shape.signed_offset = layout.since("gfx12")
        shape.number(at["offset"], "offset", flags=("optional", *["signed"] * shape.signed_offset))
    if profile.has("lds_dma"):
        shape.flag("lds")
    if not profile.has("no_policy"):
        cache_policy(shape)
    if variant in ("lds", "tfe"):
        shape.flag(variant)
    return finish(shape)


def buffer(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    at = encoding.fields

    def addressed(variant: str) -> Tree:
        shapes = [buffer_shape(context, encoding, profile, variant, count) for count in range(3)]
        return either(at["offen"], lambda offen: either(
            at["idxen"], lambda idxen: shapes[offen + idxen]))

    def in_registers() -> Tree:
        return either(None if profile.has("typed") else at.get("tfe"),
                      lambda tfe: addressed("tfe" if tfe else ""))

    if not profile.operand("address"):
        return buffer_shape(context, encoding, profile, "", 0)
    if profile.has("atomic"):
        return either(returning_bit(encoding, profile),
                      lambda returns: addressed("returns" if returns else ""))
    return either(at.get("lds") if profile.has("lds") else None,
                  lambda lds: addressed("lds") if lds else in_registers())


def flat_data(shape: Shape, variant: str) -> None:
    profile = shape.profile
    loaded, stored = profile.operand("vdst"), profile.operand("vdata")
    if variant == "lds":
        make_lds_dma(shape)
    elif loaded and profile.has("async"):
        shape.source(address_slot(shape, "vdst", 1, "dst"))
    elif loaded:
        narrower = profile.has("wave64") and not shape.context.wave32
        count = int(profile.attributes["wave64"]) if narrower else loaded.registers
        shape.result(data_slot(shape, "vdst", count, "dst", "dst"))
    elif stored and variant == "returns":
        count = stored.registers // (2 if profile.has("compare_swap") else 1)
        shape.result(data_slot(shape, "vdst", count, "dst", "dst"))
        note_returning(shape)


def flat_shape(context: Context, encoding: Encoding, profile: Profile, variant: str,
               has_vaddr: bool, has_saddr: bool) -> Shape:
    segment = profile.attributes["segment"]
    shape = Shape(context, encoding, profile, "tensor" if profile.has("tensor") else segment)
    layout, is_addressed = context.layout, profile.operand("address")
    flat_data(shape, variant)
    if is_addressed and has_vaddr:
        shape.source(address_slot(shape, "vaddr", 1 if has_saddr or segment == "scratch" else 2))
    elif is_addressed:
        shape.word("off")
    if (stored := profile.operand("vdata")) and profile.has("async"):
        shape.source(address_slot(shape, "vdata", 1, "src1"))
        shape.sources.reverse()  # The LDS address comes first, as in a load.
    elif stored:
        shape.source(data_slot(shape, "vdata", stored.registers, "data", "src1"))
    if is_addressed or profile.operand("saddr"):
        if has_saddr:
            shape.source(Slot(File("source", 1 if segment == "scratch" else 2), shape.at["saddr"],
                              "base"))
        elif segment != "flat":
            shape.word("off")
        shape.export(["offset"])
        shape.signed_offset = segment != "flat" or layout.since("gfx12")
        shape.number(shape.at.get("offset"), "offset",
                     flags=("optional", *["signed"] * shape.signed_offset))
    cache_policy(shape)
    if variant == "lds":
        shape.flag("lds")
    return finish(shape)


def flat(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    at, layout, segment = encoding.fields, context.layout, profile.attributes["segment"]
    off = layout.null if layout.since("gfx10") else 0x7f

    def addressed(variant: str) -> Tree:
        def build(has_vaddr: bool, has_saddr: bool) -> Tree:
            return flat_shape(context, encoding, profile, variant, has_vaddr, has_saddr)

        def scratch(no_saddr: bool) -> Tree:
            if "sve" in at:
                return either(at["sve"], lambda sve: build(sve, not no_saddr))
            if no_saddr or not layout.since("gfx10"):
                return build(no_saddr, not no_saddr)
            return either(at["saddr"], lambda neither: build(False, not neither), 0x7f)

        if segment == "flat" and not layout.since("gfx1250"):
            return build(True, False)
        return either(at["saddr"], scratch if segment == "scratch" else
                      lambda no_saddr: build(True, not no_saddr), off)

    if profile.has("atomic"):
        return either(returning_bit(encoding, profile),
                      lambda returns: addressed("returns" if returns else ""))
    return either(at.get("lds") if profile.has("lds") else None,
                  lambda lds: addressed("lds" if lds else ""))


def export_shape(context: Context, encoding: Encoding, profile: Profile, enabled: int,
                 compressed: bool, by_row: bool) -> Shape:
    shape = Shape(context, encoding, profile, "export")
    names = context.layout.names.get("export", {})
    shape.export()
    shape.operand(Item("name", bits=shape.at["export_target"], names=tuple(
        names.get(value, f"invalid_target_{value}") for value in range(64))))
    # LLVM 23 put a comma here, and no earlier one knows these.
    shape.lead = ", " if context.layout.name in ("gfx117", "gfx13") else " "
    for channel in range(4):
        field = f"src{channel // 2 if compressed else channel}"
        slot = Slot(File("vector"), shape.at[field], "data")
        if not enabled >> channel & 1:
            shape.word("off")
        elif slot in shape.sources:
            shape.show(slot)
        else:
            shape.source(slot)
    for name in ("done", "compr", "vm", "row_en"):
        shape.flag(name)
    if by_row:
        add_m0(shape)
    return shape


def export(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    at = encoding.fields

    def channels(enabled: int, decided: int) -> Tree:
        if decided < 4:
            return either(at["enable"].bit(decided),
                          lambda on: channels(enabled | on << decided, decided + 1))
        return either(at.get("compr"), lambda compressed: either(at.get("row_en"), lambda by_row: (
            export_shape(context, encoding, profile, enabled, compressed, by_row))))

    return channels(0, 0)
