"""Turns what LLVM knows of an instruction into the operands and attributes of a table row."""

import re
from dataclasses import dataclass, field

import classify
from layouts import SHORT_VALU, Layout
from llvm import Opcode, Operand, operation_name
from sweep import Found, Sweep

# By LLVM's AMDGPU::OperandType: how a constant is read, and how many registers go with that.
CONSTANT_TYPES = {
    "i32": (13, 26, 30, 43), "i64": (14, 24, 31), "i16": (15, 29), "f32": (16, 27, 34, 40, 44),
    "f64": (17, 28, 35, 42, 45), "bf16": (18, 32), "f16": (19, 33, 41), "bf16x2": (20, 37),
    "f16x2": (21, 38), "f16x2_splat": (22,), "i16x2": (23, 36), "f16x2_literal": (25,),
}
TYPE_NAMES = {number: name for name, numbers in CONSTANT_TYPES.items() for number in numbers}
SOURCES = ("src0", "src1", "src2")
SCALAR_ENCODINGS = ("SOP1", "SOP2", "SOPC", "SOPK", "SOPP", "SMEM")
# LLVM gives these an implicit M0 only through the variant that gfx8 uses.
DS_USING_M0 = r"ds_(gws_.*|ordered_count|append|consume|.*_addtid_b32)"
# These run in the 64-bit unit of gfx12.5, and so take DPP only where 64-bit operations do.
DOUBLE_RATE_32_BIT = r"v_(mul_(lo|hi)_[iu]32|mad_u32)"
# The manuals have these read their destination, which LLVM does not record.
UNDECLARED_TIES = {"v_pk_fmac_f16": "src2", "v_cvt_pkaccum_u8_f32": "old", "v_interp_p2_f32": "old"}


@dataclass
class Description:
    """An attribute is absent where this processor cannot tell, and "" where it does not hold."""

    operation: str
    mnemonic: str
    operands: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)

    def note(self, name: str, holds: object) -> None:
        self.attributes[name] = "yes" if holds else ""

    def has(self, name: str) -> bool:
        return bool(self.attributes.get(name))


def type_of(operand: Operand) -> str:
    registers = (operand.bits + 31) // 32
    name = TYPE_NAMES.get(operand.type)
    if not name:
        return f"b{32 * registers}"
    return name if registers in (0, 2 if "64" in name else 1) else f"{name}*{registers}"


def is_scalar(operand: Operand) -> bool:
    return operand.register_class.startswith("S")


class Describer:
    def __init__(self, sweep: Sweep, operations: dict[str, str]):
        self.sweep, self.operations = sweep, operations
        self.layout: Layout = sweep.layout
        self.opcodes = sweep.llvm.opcodes

    def pseudo(self, opcode: Opcode) -> Opcode:
        return self.opcodes[opcode.pseudos[0]] if opcode.pseudos else opcode

    def text_with(self, found: Found, **values: int) -> str:
        """How the fullest form reads with more bits set; "" if LLVM refuses them."""
        encoding = self.layout.encodings[found.fullest_encoding]
        if not set(values) <= set(encoding.fields):
            return ""
        extra = encoding.instruction(**values) ^ encoding.instruction()
        decoded = self.sweep.decode([found.fullest.bits | extra])[0]
        return decoded.text if decoded else ""

    def describe(self, found: Found) -> Description:
        mnemonic = found.fullest.decoded.plain_mnemonic
        opcodes = [sample.decoded.opcode for sample in (found.fullest, *found.forms.values())]
        named = next((each.pseudos[0] for each in opcodes if each.pseudos), None)
        operation = (operation_name(named) if named else
                     self.operations.get(mnemonic) or operation_name(opcodes[0].name))
        row = Description(operation, mnemonic)
        by_name = classify.attributes_by_name(operation)
        for name in classify.BY_NAME:
            row.note(name, name in by_name)
        encoding = found.key.encoding
        self.implicit(row, found)
        if encoding.startswith("SOP"):
            self.scalar(row, found)
        elif encoding.startswith(("VOP", "VINT", "LDSDIR")):
            self.vector(row, found)
        elif encoding in ("MIMG", "VSAMPLE"):
            self.image(row, found)
        elif encoding != "EXP":
            self.memory(row, found)
        return row

    def implicit(self, row: Description, found: Found) -> None:
        opcode = self.pseudo(found.fullest.decoded.opcode)
        reads, writes = ({name.lower() for name in names} & {"exec", "vcc", "scc", "m0", "mode"}
                         for names in (opcode.reads, opcode.writes))
        if found.key.encoding == "DS" and not re.fullmatch(DS_USING_M0, row.operation):
            reads.discard("m0")
        if found.key.encoding not in SCALAR_ENCODINGS:
            row.note("ignores_exec", "exec" not in reads and not row.has("movrel"))
            reads.discard("exec")
        row.attributes |= {"reads": ",".join(sorted(reads)), "writes": ",".join(sorted(writes))}

    def scalar(self, row: Description, found: Found) -> None:
        opcode = found.fullest.decoded.opcode
        style = classify.immediate_style(row.operation)
        for index, operand in enumerate(opcode.operands):
            is_result = index < opcode.results or index == 0 and "movreld" in row.operation
            name = operand.name or ("sdst" if is_result else "src0")
            if operand.tied >= 0 or index == 2 and not operand.name:
                role = {"SOPK": "src0", "SOP2": "src2"}.get(found.key.encoding, "old")
                row.attributes["tied"] = role
            elif name == "sdst":
                row.operands.append(f"{'sdst' if is_result else 'ssrc'}:{type_of(operand)}")
            elif name == "simm16":
                row.operands.append(f"simm16:{style or self.number_style(found)}")
            elif name == "imm":
                row.operands.append("k:f32" if "fma" in row.operation else "k:imm")
            elif operand.bits or operand.type in TYPE_NAMES:
                row.operands.append(f"{name}:{type_of(operand)}")
            else:
                row.operands.append(f"{name}:{style or 'i32'}")
        # The register comes last only in s_setreg, after the one that it sets.
        is_setreg = row.operation.startswith("s_setreg")
        row.operands.sort(key=lambda name: name.startswith("simm16") != is_setreg)

    def number_style(self, found: Found) -> str:
        if "0x1" in self.text_with(found, simm16=1):
            return "hex"
        return "small" if "0x64" in self.text_with(found, simm16=100) else "decimal"

    def vector(self, row: Description, found: Found) -> None:
        opcode = found.fullest.decoded.opcode
        for name in ("trans", "dot"):
            row.note(name, name in opcode.flags | self.pseudo(opcode).flags)
        for operand in opcode.operands:
            self.vector_operand(row, operand)
        if found.key.encoding == "VINTRP":
            row.operands = ["vdst:b32", "parameter" if "mov" in row.operation else "src0:b32",
                            "attr"]
        if any(each.tied == 0 for each in self.pseudo(opcode).operands):
            row.attributes.setdefault("tied", "old")
        if row.operation in UNDECLARED_TIES:
            row.attributes["tied"] = UNDECLARED_TIES[row.operation]
        if self.layout.since("gfx11"):
            row.attributes["halves"] = ",".join(
                name for name in ("vdst", *SOURCES) if (each := opcode.operand(name))
                and each.bits == 16 and (each.tied < 0 or name == "src0"))
        for name in ("bitop3", "byte_sel", "scale_sel", "attr_high", "reuse"):
            row.note(name, opcode.operand(name))
        self.forms(row, found)
        encoding = self.layout.encodings[found.fullest_encoding]
        if "op_sel" in encoding.fields and not any(map(row.has, ("halves", "mfma", "wmma"))):
            row.note("selects", opcode.operand("op_sel"))
        if row.has("mfma") or row.has("wmma"):
            self.matrix(row, found)
        elif found.fullest_encoding == "VOP3":
            self.long_modifiers(row, found)

    def vector_operand(self, row: Description, operand: Operand) -> None:
        name, kind = operand.name, type_of(operand)
        is_matrix = row.has("mfma") or row.has("wmma")
        if name in ("vdst1", "src0_out"):
            row.note("swaps", True)
        elif operand.tied == 0 and name != "old":
            accumulates = name in ("src2", "src2_in") and "_cvt_" not in row.operation
            row.attributes["tied"] = "src2" if accumulates else "old"
        elif name == "sdst" and row.has("cmpx"):
            pass  # The generator adds it, on the processors that have it.
        elif name == "attr" or name == "src0" and not operand.bits:
            row.operands.append("attr" if name == "attr" else "parameter")
        elif name == "src0" and operand.register_class.startswith("AGPR") and not is_matrix:
            row.operands.append(f"asrc:{kind}")
        elif name == "sdst" or name == "src2" and is_scalar(operand) and operand.bits == 64:
            row.operands.append(f"{name}:mask")
        elif name == "imm":
            row.operands.append(f"k:{kind}")
        elif name == "vdst":
            file = "sdst" if is_scalar(operand) else "vdst"
            is_agpr = operand.register_class.startswith("AGPR") and not is_matrix
            row.operands.append(f"{'adst' if is_agpr else file}:{kind}")
        elif name == "index" or name == "src2" and row.has("sparse"):
            row.operands.append(f"index:{kind}")
        elif name in SOURCES or name.startswith("scale_src"):
            row.operands.append(f"{name}:{kind}")

    def forms(self, row: Description, found: Found) -> None:
        short = found.key.encoding in SHORT_VALU
        if short:
            row.note("no_e64", "e64" not in found.forms)
            row.note("plain_e32", not found.forms["base"].decoded.mnemonic.endswith("_e32"))
        if "e64" in found.forms:
            row.note("plain_e64", not found.fullest.decoded.mnemonic.endswith("_e64"))
        elif not short:
            row.note("suffixed", re.search("_e(32|64)$", found.fullest.decoded.mnemonic))
        if short and "SDWA" in self.layout.encodings:
            row.note("sdwa", "sdwa" in found.forms)
        if "sdwa" in found.forms and found.fullest.decoded.opcode.operand("vdst"):
            row.note("no_dst_sel", "dst_sel" not in found.forms["sdwa"].decoded.text)
        is_wide = any(re.search(r":[bif]64$", operand) for operand in row.operands)
        is_wide |= bool(re.fullmatch(DOUBLE_RATE_32_BIT, row.operation))
        can_extend = found.key.encoding in ("VOP1", "VOP2") or self.layout.since("gfx11")
        if can_extend and (not is_wide or "dpp-64bit" in self.sweep.processor.features):
            row.note("dpp64" if is_wide else "dpp", "dpp" in found.forms)

    def long_modifiers(self, row: Description, found: Found) -> None:
        opcode = found.fullest.decoded.opcode
        for number, name in enumerate(SOURCES):
            source = opcode.operand(name)
            if source and (text := self.text_with(found, neg=1 << number)):
                is_float = not re.match(r"i\d", TYPE_NAMES.get(source.type, ""))
                row.note(f"neg{number}", not is_float and re.search(" -|neg", text))
                row.note(f"sext{number}", is_float and "sext" in text)
        self.op_sel(row, found)

    def op_sel(self, row: Description, found: Found) -> None:
        """Notes which bits the op_sel list shows, unless they are those of the operands."""
        lists = {bit: match[1].split(",") for bit in range(4) if (match := re.search(
            r"op_sel:\[(.*?)\]", self.text_with(found, op_sel=1 << bit)))}
        if lists:
            places = {shown.index("1"): str(bit) for bit, shown in lists.items() if "1" in shown}
            shown = [places.get(place, "-") for place in range(max(map(len, lists.values())))]
            usual = [name[3] for name in row.operands if name.startswith(SOURCES)] + ["3"]
            is_usual = not row.has("byte_sel") and len(shown) == len(usual) and all(
                bit in ("-", expected) for bit, expected in zip(shown, usual))
            row.attributes["op_sel"] = "" if is_usual and shown[-1] == "3" else ",".join(shown)
        elif row.has("halves") and not row.has("byte_sel") and self.text_with(found, op_sel=1):
            row.attributes["op_sel"] = "-"

    def matrix(self, row: Description, found: Found) -> None:
        opcode, layout = found.fullest.decoded.opcode, self.layout
        if row.has("mfma"):
            cdna3 = layout.since("gfx942")
            row.note("dgemm", row.has("f64"))
            row.note("xdl", not row.has("f64") and not (cdna3 and row.mnemonic.endswith("_f32")))
            row.attributes["passes"] = str(classify.mfma_passes(row.mnemonic, cdna3))
            if cdna3 and row.operation == "v_mfma_f64_16x16x4f64":
                row.attributes["gfx950_passes"] = "16"
            return
        origin = "gfx1250" if opcode.name.endswith("gfx1250") else layout.family
        if "wmma-128b-insts" in self.sweep.processor.features:
            origin = "gfx12"  # No figures are published for gfx11.7, which has the same shapes.
        row.note("xdl", origin == "gfx1250" and "xdl" in self.pseudo(opcode).flags)
        row.attributes["passes"] = str(classify.wmma_passes(row.mnemonic, origin))
        if layout.name != "gfx1250":
            row.attributes["wave64"] = ",".join(
                str(each.bits // 32) for each in self.in_wave64(found).operands
                if each.bits and not (each.tied == 0 and row.has("sparse")))

    def in_wave64(self, found: Found) -> Opcode:
        toggled = "wavefrontsize32,wavefrontsize64"
        wide = self.sweep.llvm.decode([(self.sweep.processor.name, toggled, found.fullest.bits)])[0]
        assert wide
        return wide.opcode

    def image(self, row: Description, found: Found) -> None:
        opcode = found.fullest.decoded.opcode
        if row.has("bvh"):
            row.attributes["ray"] = next((kind for kind in ("bvh64", "bvh8", "dual")
                                          if kind in row.operation), "bvh32")
        elif not row.has("tensor"):
            row.attributes["address"] = classify.image_address(row.operation)
            row.note("gather", re.search("gather4|msaa_load", row.operation)
                     and (self.layout.since("gfx11") or "gather4" in row.operation))
            row.note("ssamp", opcode.operand("ssamp"))
            address = opcode.operand("vaddr")
            if address and not self.layout.since("gfx10"):
                row.attributes["least_address"] = str(address.bits // 32)

    def memory(self, row: Description, found: Found) -> None:
        opcode = found.fullest.decoded.opcode
        types = {each.name: f"b{max(each.bits, 32)}" for each in opcode.operands
                 if each.bits and each.tied < 0}
        if found.key.encoding == "SMEM":
            names = ["sdata", "sbase"]
            types["sdata"] = next((types[key] for key in ("sdata", "sdst", "") if key in types), "")
            if not types["sdata"] and opcode.operand("sdata"):
                types["sdata"] = "count"
            if opcode.operand("offset") or opcode.operand("soffset"):
                names.append("offset")
        elif found.key.encoding == "DS":
            names = ["vdst", "addr", "data0", "data1"]
            names += [name for name in ("offset", "offset0") if opcode.operand(name)]
            if opcode.operand("addr_in"):
                types["addr"] = "b32"
                row.note("updates_address", True)
        else:
            names = ["vdst", "vdata", "saddr" if re.search("addtid|save", row.operation)
                     else "address"]
            if not types.keys() & {"vaddr", "saddr", "srsrc"}:
                names.pop()
            if row.has("atomic"):
                types.pop("vdst", "")
            if row.has("load") and "vdata" in types:
                types["vdst"] = types.pop("vdata")
            if components := re.search(r"format_d16_(?:hi_)?([xyzw]+)", row.operation):
                types["vdst" if row.has("load") else "vdata"] = f"d16*{len(components[1])}"
            types["saddr"] = "b64"
            row.attributes["segment"] = found.key.segment
            self.cache_and_lds(row, found)
            if self.layout.name == "gfx12" and "_load_tr_" in row.operation:
                row.attributes["wave64"] = str(self.in_wave64(found).operands[0].bits // 32)
        for name in names:
            if name in ("offset", "offset0", "address"):
                row.operands.append("offsets" if name == "offset0" else name)
            elif types.get(name):
                row.operands.append(f"{name}:{types[name]}")
        if row.has("load") and (row.has("low") or row.has("high")) and "_x" not in row.operation:
            row.attributes["tied"] = "old"
        if row.has("load") or row.has("store"):
            row.attributes["bytes"] = str(self.access_bytes(row) or "")

    def cache_and_lds(self, row: Description, found: Found) -> None:
        row.note("no_policy", not found.fullest.decoded.opcode.operand("cpol"))
        encoding = self.layout.encodings[found.key.encoding]
        if "lds" in encoding.fields and row.has("load") and not row.has("lds_dma"):
            if self.text_with(found, lds=1).endswith(" lds"):
                row.note("lds", True)

    @staticmethod
    def access_bytes(row: Description) -> int | None:
        if narrow := classify.narrow_access_bytes(row.operation):
            return narrow
        if row.has("lds_dma") and (size := re.search(r"dword(?:x(\d))?$|_b(\d+)$", row.operation)):
            return int(size[2]) // 8 if size[2] else 4 * int(size[1] or 1)
        return None
