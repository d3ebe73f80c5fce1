"""Finds a processor's instructions by trying every opcode of every encoding on LLVM."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Iterator, NamedTuple

from layouts import SEGMENTS, SHORT_VALU, Encoding, Layout
from llvm import Decoded, Llvm
from processors import Processor

V0 = 256
# LLVM refuses an instruction whose unused fields are not as its assembler leaves them, so each
# opcode is tried with these values in turn.
SOURCES = [dict(zip(("src0", "src1", "src2"), values)) for values in (
    (V0, V0, V0), (V0, V0, 0), (V0, 0, 0), (0, 0, 0), (0, V0, V0), (0, V0, 0))]
FILLINGS: dict[str, list[dict[str, int]]] = {
    "SOP1": [{}, {"src0": 125}, {"src0": 128}],
    "SOPK": [{}, {"sdst": 124}, {"sdst": 125}],
    "SMEM": [{"imm": 1}, {}, {"soffset": 124}, {"soffset": 125}],
    "VOP1": [{"src0": V0}, {}],
    "VOP2": [{"src0": V0}, {}],
    "VOPC": [{"src0": V0}],
    "VOP3": SOURCES + [{"vdst": 126, **SOURCES[1]}],
    "VOP3P": [{"op_sel_hi": high, **sources} for sources in SOURCES[:3] for high in (0, 7, 4)],
    "VINTERP": SOURCES[:1],
    "DS": [{}, {"gds": 1}],
    "MUBUF": [{}, {"glc": 1, "th": 1}, {"lds": 1}, {"soffset": 124}, {"format": 1}],
    "FLAT": [{"saddr": saddr, "sve": sve, "glc": glc, "th": glc}
             for glc in (0, 1)
             for saddr, sve in ((0, 0), (127, 0), (124, 0), (125, 0), (0, 1))],
    "MIMG": [{"dmask": 1}, {"dmask": 3, "glc": 1}, {"dmask": 15, "unorm": 1, "r128": 1},
             {"dmask": 15, "r128": 1}, {"dmask": 1, "dim": 1, "vaddr4": 124}],
    "VSAMPLE": [{"dmask": 1}],
}


class Key(NamedTuple):
    encoding: str
    opcode: int
    segment: str = ""
    prefix: int = 0  # the opcode of the scale instruction that comes first


class Sample(NamedTuple):
    bits: int
    decoded: Decoded


@dataclass
class Found:
    """One instruction, with a sample of each form: base, e64, sdwa and dpp."""

    key: Key
    forms: dict[str, Sample] = field(default_factory=dict)

    @property
    def fullest(self) -> Sample:
        return self.forms.get("e64", self.forms["base"])

    @property
    def fullest_encoding(self) -> str:
        return "VOP3" if "e64" in self.forms else self.key.encoding


class Sweep:
    def __init__(self, llvm: Llvm, processor: Processor, layout: Layout):
        self.llvm, self.processor, self.layout = llvm, processor, layout
        # The hardware has 16-bit halves even where LLVM does not yet name them.
        named = "real-true16" in llvm.processor(processor.name)["features"]
        self.toggled = "real-true16" if "true16" in processor.features and not named else ""

    def decode(self, trials: list[int]) -> list[Decoded | None]:
        return self.llvm.decode((self.processor.name, self.toggled, bits) for bits in trials)

    def first_valid(self, trials: dict[Key, list[int]]) -> dict[Key, Sample]:
        flat = [(key, bits) for key, each in trials.items() for bits in each]
        valid: dict[Key, Sample] = {}
        for (key, bits), decoded in zip(flat, self.decode([bits for _, bits in flat])):
            if decoded:
                valid.setdefault(key, Sample(bits, decoded))
        return valid

    def owns(self, encoding: Encoding, bits: int) -> bool:
        top = f"{bits & 0xffffffff:032b}"
        return not any(len(other.prefix) > len(encoding.prefix) and top.startswith(other.prefix)
                       for other in self.layout.encodings.values())

    def base_trials(self) -> Iterator[tuple[Key, list[int]]]:
        for name, encoding in self.layout.encodings.items():
            if not encoding.prefix or name.startswith("VOPD"):
                continue
            opcodes = range(1 << encoding.fields["op"].total_width if name != "EXP" else 1)
            segments = [""] if name != "FLAT" else SEGMENTS
            for opcode, segment in product(opcodes, segments):
                if SEGMENTS.get(segment) and "segment" not in encoding.fields:
                    continue
                trials = [encoding.instruction(op=opcode, segment=SEGMENTS.get(segment, 0), **fill)
                          for fill in FILLINGS.get(name, [{}])]
                if self.owns(encoding, trials[0]):
                    yield Key(name, opcode, segment), trials

    def scaled(self, found: dict[Key, Sample]) -> dict[Key, Sample]:
        """Matrix instructions that are read as one with the scale instruction before them."""
        vop3p = self.layout.encodings.get("VOP3P")
        if not vop3p:
            return {}
        prefixes = [key.opcode for key, each in found.items() if "ld_scale" in each.decoded.text]
        trials = {key._replace(prefix=prefix): [
                      vop3p.instruction(op=prefix, **sources)
                      | (each.bits | vop3p.instruction(abid=1)) << 64 for sources in SOURCES[:2]]
                  for key, each in found.items() if key.encoding == "VOP3P" for prefix in prefixes}
        return {key: each for key, each in self.first_valid(trials).items()
                if each.decoded.size == 16}

    def add_extended(self, found: dict[Key, Found], form: str, marker: int) -> None:
        trials = {}
        for key, each in found.items():
            if key.encoding.startswith("VOP") and not key.prefix:
                encoding = self.layout.encodings[key.encoding]
                src0 = encoding.fields["src0"]
                bits = each.forms["base"].bits & ~src0.holding(511) | src0.holding(marker)
                # 0x150 is the one DPP control that 64-bit operations take.
                words = (0x06060600, 0x00060600, 0) if form == "sdwa" else (0xff015000, 0xff000000)
                trials[key] = [bits | word << 8 * encoding.size for word in words]
        for key, sample in self.first_valid(trials).items():
            if form in sample.decoded.opcode.name:
                found[key].forms[form] = sample

    @cached_property
    def instructions(self) -> list[Found]:
        samples = self.first_valid(dict(self.base_trials()))
        samples |= self.scaled(samples)
        found = {key: Found(key, {"base": sample}) for key, sample in samples.items()}
        for key in [key for key in found if key.encoding in SHORT_VALU]:
            long = found.pop(Key("VOP3", self.layout.vop3_opcode(key.encoding, key.opcode)), None)
            if long:
                found[key].forms["e64"] = long.forms["base"]
        self.add_extended(found, "sdwa", 0xf9)
        self.add_extended(found, "dpp", 0xfa)
        return list(found.values())
