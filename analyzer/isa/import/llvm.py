"""LLVM 23's view of AMDGPU instructions and processors, through probe.cpp."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, NamedTuple

# LLVM numbers its operand names in a generated header that is not installed. These are the
# numbers of LLVM 23, read off instructions whose operands the ISA manuals name.
OPERAND_NAMES = {
    0: "vdst", 1: "src0", 2: "vdata", 3: "vaddr", 4: "srsrc", 5: "soffset", 6: "offset",
    7: "cpol", 8: "vdata_in", 11: "saddr", 12: "addr", 13: "data0", 14: "gds", 15: "addr_in",
    16: "data1", 19: "attr", 21: "offset0", 23: "vdst_in", 25: "src1", 26: "src2",
    31: "src0_modifiers", 32: "clamp", 33: "omod", 34: "op_sel", 45: "index", 49: "sdst",
    50: "simm16", 51: "sdata", 52: "sbase", 54: "imm", 56: "vaddr0", 57: "vaddr1", 59: "vaddr2",
    60: "vaddr3", 61: "old", 66: "src1_modifiers", 67: "dst_sel", 69: "src0_sel", 70: "src1_sel",
    71: "src2_modifiers", 74: "bitop3", 75: "byte_sel", 76: "scale_sel", 77: "op_sel_hi",
    78: "neg_lo", 79: "neg_hi", 81: "attr_high", 82: "cbsz", 85: "scale_src0", 86: "scale_src1",
    87: "src0_out", 88: "vdst1", 89: "src2_in", 91: "reuse", 120: "ssamp", 122: "ssamp", 140: "",
}

# Bits of MCInstrDesc::TSFlags, from SIDefines.h.
FLAG_BITS = {"trans": 16, "dot": 55}

# Few enough trials to fit in a pipe, so that neither side waits for the other to read.
BATCH = 400


class Operand(NamedTuple):
    name: str
    type: int
    register_class: str
    bits: int
    tied: int


@dataclass
class Opcode:
    name: str
    pseudos: list[str]
    flags: set[str]
    results: int
    operands: list[Operand]
    reads: list[str]
    writes: list[str]

    def operand(self, name: str) -> Operand | None:
        return next((operand for operand in self.operands if operand.name == name), None)


class Decoded(NamedTuple):
    opcode: Opcode
    size: int
    text: str

    @property
    def mnemonic(self) -> str:
        return self.text.split()[0]

    @property
    def plain_mnemonic(self) -> str:
        """The same in the 32-bit and the 64-bit encoding."""
        return re.sub(r"_e(32|64)$", "", self.mnemonic)


def parse_opcode(row: dict[str, Any]) -> Opcode:
    flags = {name for name, bit in FLAG_BITS.items() if row["flags"] >> bit & 1}
    flags |= {"xdl"} if row["xdl"] else set()
    operands = [Operand(OPERAND_NAMES.get(each["name"], str(each["name"])), each["type"],
                        each["class"], each["bits"], each["tied"]) for each in row["operands"]]
    return Opcode(row["name"], row["pseudos"], flags, row["results"], operands, row["reads"],
                  row["writes"])


def operation_name(opcode_name: str) -> str:
    """An opcode's name without its encoding, addressing and generation suffixes."""
    name = re.sub(r"_[a-z]\w*$", "", opcode_name)
    for prefix, suffixes in (
            ("IMAGE_", r"V\d+|NORTN|(?<=LOAD_)X"),
            ("T?BUFFER_(?!STORE_LDS)", "OFFSET|OFFEN|IDXEN|BOTHEN|RTN|TFE|VBUFFER|LDS"),
            ("FLAT_|GLOBAL_|SCRATCH_|CLUSTER_", "SADDR|SVS|ST|RTN"),
            ("S_(?!TTRACEDATA)", "IMM|SGPR|OPT|RTN|M0"),
            ("EXP|TENSOR_|V_", "DONE|ROW|D2|OP_SEL|TIED|16BANK")):
        if re.match(prefix, name):
            name = re.sub(f"(_({suffixes}))+$", "", name)
    return name.lower()


def output_of(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, text=True, check=True,
                          stdout=subprocess.PIPE).stdout


def build_probe(directory: Path) -> Path:
    source, binary = Path(__file__).with_name("probe.cpp"), directory / "probe"
    if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
        flags = output_of("llvm-config-23", "--cxxflags", "--link-static", "--ldflags", "--libs",
                          "amdgpudisassembler", "amdgpudesc", "amdgpuinfo", "amdgpuutils")
        output_of("g++", "-w", source, "-o", binary, *flags.split(), "-lz", "-lzstd")
    return binary


class Llvm:
    def __init__(self, work: Path):
        self.probe = build_probe(work)
        rows = map(json.loads, output_of(self.probe, "opcodes").splitlines())
        self.opcodes = {row["name"]: parse_opcode(row) for row in rows}
        self.decoder = subprocess.Popen([self.probe, "decode"], text=True, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE)

    def processor(self, name: str) -> dict[str, Any]:
        facts: dict[str, Any] = json.loads(output_of(self.probe, "processor", name))
        return facts

    def decode(self, trials: Iterable[tuple[str, str, int]]) -> list[Decoded | None]:
        """A trial is a processor, the features to toggle, and up to 160 bits."""
        lines = [f"{processor} {toggled or '-'} {bits.to_bytes(20, 'little').hex()}\n"
                 for processor, toggled, bits in trials]
        assert self.decoder.stdin and self.decoder.stdout
        answers = []
        for at in range(0, len(lines), BATCH):
            batch = lines[at:at + BATCH]
            self.decoder.stdin.write("".join(batch))
            self.decoder.stdin.flush()
            answers += [self.decoder.stdout.readline().strip().split(maxsplit=2) for _ in batch]
        if not all(answers):
            raise SystemExit("LLVM's disassembler crashed")
        return [Decoded(self.opcodes[words[0]], int(words[1]), words[2]) if words[1:] else None
                for words in answers]
