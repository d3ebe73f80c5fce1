"""Shapes of VALU instructions other than matrix ones and VOPD, with their extension words."""

import re

import modifiers
from layouts import SHORT_VALU, Bits, Encoding
from registers import File
from rows import Operand, Profile
from shape import Context, Item, Shape, Slot, Tree, either

ATTRIBUTE_CHANNELS = (".x", ".y", ".z", ".w")
PARAMETERS = ("p10", "p20", "p0", *(f"invalid_param_{value}" for value in range(3, 256)))
SOURCES = ("src0", "src1", "src2")
USES_OF_OP_SEL = ("selects", "byte_sel", "scale_sel", "swaps")
UNUSED_PRESERVE = 2


def attribute(shape: Shape) -> None:
    shape.operand(Item("decimal", "attr", shape.at["attr"]))
    shape.items.append(Item("name", bits=shape.at["attr_chan"], names=ATTRIBUTE_CHANNELS))


def has_extension(context: Context, encoding: Encoding, profile: Profile, extension: str) -> bool:
    is_short = encoding.name in SHORT_VALU
    if extension not in context.layout.encodings:
        return False
    if extension == "SDWA":
        return is_short and profile.has("sdwa")
    can_take = profile.has("dpp") or profile.has("dpp64") and extension == "DPP"
    return can_take and (is_short or context.layout.since("gfx11"))


def selects_result(profile: Profile) -> bool:
    """Whether the SDWA form has a dst_sel."""
    return bool(profile.operand("vdst")) and not profile.has("no_dst_sel")


class Builder:
    """One form of a VALU instruction: an encoding, and "", "SDWA", "DPP" or "DPP8"."""

    def __init__(self, context: Context, encoding: Encoding, profile: Profile, extension: str):
        self.shape = Shape(context, encoding, profile, "valu")
        self.context, self.layout, self.profile = context, context.layout, profile
        self.encoding, self.extension = encoding, extension
        self.is_short = encoding.name in SHORT_VALU
        self.is_interp = bool(profile.operand("attr")) or encoding.name == "VINTERP"
        self.source_count = sum(operand.name in SOURCES for operand in profile.operands)
        self.halves = profile.listed("halves") if self.layout.since("gfx11") else []
        if not self.halves and not any(map(profile.has, USES_OF_OP_SEL)):
            for name in ("op_sel", "op_sel_hi"):  # The hardware ignores them.
                self.shape.at.pop(name, None)
        if extension:
            self.add_extension_word()

    def add_extension_word(self) -> None:
        shape = self.shape
        for name, bits in self.layout.encodings[self.extension].fields.items():
            if self.is_short or name not in ("neg", "abs"):
                shape.at[name] = bits.moved(8 * shape.size)
        shape.size += 4
        shape.classes.add("sdwa" if self.extension == "SDWA" else "dpp")
        if self.profile.has("dpp64") and self.extension == "DPP":
            shape.needs.append("dpp-64bit")

    def suffix(self, promoted: bool) -> str:
        profile, is_compare = self.profile, self.profile.has("compare")
        if self.extension == "SDWA":
            return "" if is_compare and not self.layout.since("gfx9") else "_sdwa"
        if self.extension and self.is_short:
            return "" if is_compare or not profile.operands else "_dpp"
        if self.extension:
            return "_e64_dpp"
        if self.is_short:
            return "" if profile.has("plain_e32") else "_e32"
        if promoted:
            return "" if profile.has("plain_e64") else "_e64"
        return ("_e64" if self.encoding.size == 8 else "_e32") if profile.has("suffixed") else ""

    def with_halves(self, name: str, file: File, bits: Bits, op_sel_bit: int) -> tuple[File, Bits]:
        if name not in self.halves:
            return file, bits
        if self.is_short:
            return file._replace(halves=7), bits
        return file._replace(halves=bits.width), bits.then(self.shape.at["op_sel"].bit(op_sel_bit))

    def vector_result(self, operand: Operand) -> None:
        file = File("agpr" if operand.name == "adst" else "vector", operand.registers)
        file, bits = self.with_halves("vdst", file, self.shape.at["vdst"], 3)
        flags = ("bank_dst", *["partial"] * ("vdst" in self.halves))
        self.shape.result(Slot(file, bits, "dst", flags))

    def scalar_result(self, operand: Operand) -> None:
        shape, is_carry = self.shape, bool(self.profile.operand("vdst"))
        role, count = "carry_out" if is_carry else "dst", self.context.mask_registers
        if operand.type != "mask":
            shape.result(Slot(File("source", operand.registers), shape.at["vdst"], role))
        elif not self.is_short:
            bits = shape.at["sdst" if is_carry else "vdst"]
            shape.result(Slot(File("source", count), bits, role))
        elif "has_sdst" in shape.at and not is_carry:
            bits = Bits(shape.at["sdst"].at, 8)
            shape.result(Slot(File("vcc_or", count), bits, role))
        else:
            shape.result(shape.fixed("vcc", role))

    def mask_source(self) -> None:
        role = "carry_in" if self.profile.operand("sdst") else "lane_mask"
        file = File("source", self.context.mask_registers)
        self.shape.source(self.shape.fixed("vcc", role) if self.is_short
                          else Slot(file, self.shape.at["src2"], role))

    def source_field(self, operand: Operand) -> tuple[File, Bits]:
        at, name = self.shape.at, operand.name
        if self.is_interp and self.encoding.name == "VOP3" and name == "src0":
            name = "src1"
        bits = at[name]
        if f"{name}_scalar" in at:
            return File("sdwa", operand.registers), bits.then(at[f"{name}_scalar"])
        if bits.width == 8:
            return File("vector", operand.registers), bits
        literal = not self.extension and (self.is_short or self.layout.since("gfx10"))
        return File("source", operand.registers, literal=literal), bits

    def source(self, operand: Operand, role: str) -> None:
        shape, number = self.shape, SOURCES.index(operand.name)
        file, bits = self.with_halves(operand.name, *self.source_field(operand), number)
        # Only from gfx11 does a constant of v_pk_fmac_f16 fill both halves.
        constant = operand.type.removesuffix("" if self.layout.since("gfx11") else "_splat")
        shape.source(Slot(file, bits, role, (f"bank_{role}",)), constant)
        has_lists = self.encoding.name == "VOP3P" and not self.profile.has("mix")
        if has_lists or self.profile.has("bitop3"):
            return
        if self.is_interp and self.encoding.name == "VOP3" and number == 0:
            number = 1
        neg, absolute, sext = (shape.at[name].bit(number) if name in shape.at else None
                               for name in ("neg", "abs", "sext"))
        is_float = not re.match(r"i\d", operand.type) and not self.profile.has(f"sext{number}")
        if not is_float and not self.profile.has(f"neg{number}") and not sext:
            neg, absolute, sext = None, None, neg
        if not self.is_short and self.profile.operand("sdst") and self.profile.operand("vdst"):
            absolute = None
        shape.items[-1] = shape.items[-1]._replace(neg=neg, abs=absolute, sext=sext)

    def operands(self) -> None:
        shape, after_constant = self.shape, False
        if self.profile.has("cmpx") and not self.layout.since("gfx10"):
            self.scalar_result(Operand("sdst", "mask", 1))
        for operand in self.profile.operands:
            if operand.name in ("vdst", "adst"):
                self.vector_result(operand)
            elif operand.name == "sdst":
                self.scalar_result(operand)
            elif operand.type == "mask":
                self.mask_source()
            elif operand.name == "asrc":
                shape.source(Slot(File("agpr"), shape.at["src0"]._replace(width=8), "src0"))
            elif operand.name == "k":
                shape.literal(operand.type, f"src{len(shape.sources)}")
                after_constant = True
            elif operand.name == "attr":
                attribute(shape)
            elif operand.name == "parameter":
                bits = shape.at["src1" if self.encoding.name == "VOP3" else "src0"]
                shape.operand(Item("name", bits=bits._replace(width=8), names=PARAMETERS))
            else:
                self.source(operand, "src2" if after_constant else operand.name)

    def ties(self, preserves: bool) -> None:
        shape, tied = self.shape, self.profile.attributes.get("tied")
        if not self.profile.operand("vdst"):
            return
        result = shape.results[0]
        if self.profile.has("swaps"):
            shape.results.append(shape.sources[0]._replace(role="dst"))
            shape.tie(result, "src0")
            return
        keeps = tied == "old" or preserves or self.extension.startswith("DPP")
        if tied == "src2" or keeps:
            shape.tie(result, "src2" if tied == "src2" else "old")
        if keeps:
            shape.keep_part(*(f"{half}_half" for half in ("low", "high") if self.profile.has(half)))

    def modifiers(self) -> None:
        shape, name = self.shape, self.encoding.name
        if name == "VOP3":
            modifiers.long_modifiers(shape, self.source_count)
        elif name == "VOP3P":
            modifiers.packed_modifiers(shape, self.source_count)
        elif name == "VINTERP":
            shape.flag("clamp")
            if self.halves:
                modifiers.bit_list(shape, "op_sel", "op_sel", (0, 1, 2, 3))
            shape.number(shape.at["wait_exp"], "wait_exp", flags=())
        if self.extension == "SDWA" and self.profile.operands:
            modifiers.sdwa_modifiers(shape, selects_result(self.profile), self.source_count)
        elif self.extension == "DPP":
            modifiers.dpp_modifiers(shape)
        elif self.extension == "DPP8":
            modifiers.dpp8_modifiers(shape, self.encoding.fields["src0"])

    def export_fields(self) -> None:
        """Those that hold what their name says: several are put to other uses."""
        shape, profile = self.shape, self.profile
        shape.export()
        hidden = ["neg", "abs", "omod"] if profile.has("bitop3") else []
        if self.extension == "SDWA" and not selects_result(profile):
            hidden += ["dst_sel", "dst_unused", "omod", "clamp"]
        if not self.is_short and profile.operand("sdst") and profile.operand("vdst"):
            hidden += ["abs"]
        if profile.has("scale_sel") or profile.has("swaps"):
            hidden += ["op_sel"]
        for name in hidden + ["src1_sel"] * (self.source_count < 2):
            shape.fields.pop(name, None)

    def build(self, promoted: bool, preserves: bool) -> Shape:
        shape = self.shape
        shape.lead = self.suffix(promoted) + " "
        shape.classes |= {"vop3"} if self.encoding.name.startswith("VOP3") else set()
        shape.classes |= {"interp"} if self.is_interp else set()
        self.operands()
        self.ties(preserves)
        self.modifiers()
        self.export_fields()
        shape.add_implicit()
        return shape


def valu(context: Context, encoding: Encoding, profile: Profile, extension: str,
         promoted: bool) -> Tree:
    """`promoted` is the VOP3 form of an instruction that has a 32-bit one too."""
    if extension and not has_extension(context, encoding, profile, extension):
        return None
    unused = None
    if extension == "SDWA" and selects_result(profile):
        unused = context.layout.encodings["SDWA"].fields["dst_unused"].moved(32)
    return either(unused, lambda preserves: Builder(context, encoding, profile, extension).build(
        promoted, preserves), UNUSED_PRESERVE)


def lds_direct(context: Context, encoding: Encoding, profile: Profile) -> Tree:
    shape = Shape(context, encoding, profile, "ldsdir")
    shape.result(Slot(File("vector"), shape.at["vdst"], "dst"))
    if profile.operand("attr"):
        attribute(shape)
    renamed = context.layout.since("gfx12")
    shape.number(shape.at["wait_vdst"], "wait_va_vdst" if renamed else "wait_vdst", flags=())
    shape.number(shape.at.get("wait_vsrc"), "wait_vm_vsrc", flags=())
    shape.export()
    shape.add_implicit()
    return shape
