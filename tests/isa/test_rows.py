"""Compares every row of the instruction tables, in each of its forms, with llvm-mc."""

import os
import random
import re
import subprocess
import unittest
from itertools import product
from pathlib import Path
from typing import Iterator, NamedTuple

from layouts import SEGMENTS, SHORT_VALU, Encoding, Layout, layout_of, read_layouts
from processors import Processor, read_processors
from rows import Instruction, read_halves, read_instructions
from shape import Context
from sweep import FILLINGS, SOURCES, V0
from vector import has_extension

TABLES = Path(__file__).resolve().parents[2] / "analyzer/isa/tables"
PROCESSORS = {each.name: each for each in read_processors(TABLES / "processors.txt")[0]}
LAYOUTS = read_layouts(TABLES / "encodings.txt")
FAMILIES = read_instructions(TABLES / "instructions")
HALVES = read_halves(TABLES / "dual.txt", LAYOUTS, FAMILIES)
RENUMBERED = ("gfx11", "gfx12")
# Between them these have every layout and every row.
CHOSEN = ("gfx803 gfx810 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1012 gfx1030 gfx1151 gfx1200 "
          "gfx1251").split()
# What came with LLVM 23. tests/isa/newer.c has samples of it.
NEWER_ARCHS = {"gfx11_7", "gfx13"}
NEWER_FEATURES = {"gfx1251-gemm-insts", "packed-fp64-ops", "packed-u64-ops"}
# The value of src0 that announces each extension, and words that may follow.
EXTENSIONS = {"SDWA": (0xf9, (0x06060601, 0x00060601, 0x06060001, 0)),
              "DPP": (0xfa, (0xff015101, 0xff010101, 0xff000000)), "DPP8": (0xe9, (0x05397701,))}


class Reading(NamedTuple):
    size: int
    text: str


def run(command: list[str], lines: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input="\n".join(lines) + "\n", capture_output=True, text=True)


def ours(processor: str, wave_size: int, trials: list[int]) -> list[Reading]:
    done = run([os.environ["DECODE_LINES"]],
               [f"{processor} {wave_size} {bits.to_bytes(20, 'little').hex()}" for bits in trials])
    done.check_returncode()
    answers = (line.split(maxsplit=1) for line in done.stdout.splitlines())
    return [Reading(int(size), text) for size, text in answers]


def llvm_mc(processor: str, wave_size: int, *options: str) -> list[str]:
    halves = ",+real-true16" if "true16" in PROCESSORS[processor].features else ""
    return [os.environ["LLVM_MC"], "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}",
            f"-mattr=+wavefrontsize{wave_size}{halves}", *options]


def llvms(processor: str, wave_size: int, trials: list[int], readings: list[Reading]) -> list[str]:
    """LLVM's text for as many bytes as we took of each trial, or "" if it reads none."""
    s_trap = f"[0x2a 0x00 {0x90 if PROCESSORS[processor].family in RENUMBERED else 0x92:#x} 0xbf]"
    lines = [f"[{' '.join(map(hex, bits.to_bytes(20, 'little')[:reading.size]))}] {s_trap}"
             for bits, reading in zip(trials, readings)]
    listing = run(llvm_mc(processor, wave_size, "--disassemble"), lines).stdout
    texts = [" ".join(text.split()) for text in listing.replace(".text", "").split("s_trap 42\n")]
    assert len(texts) == len(trials) + 1
    return texts[:-1]


def comparable(processor: str, text: str) -> str:
    text = re.sub(r" ?/\*.*?\*/", "", text)
    # On gfx12 we name only upper halves, and LLVM, as it is run here, names both.
    return text.replace(".l", "") if processor.startswith("gfx12") else text


def forms_of(processor: Processor, row: Instruction) -> Iterator[list[int]]:
    """For each form, several fillings of its fields, of which LLVM must accept one."""
    layout, profile = layout_of(processor, LAYOUTS), row.profile
    homes = [(layout.encodings[row.encoding], row.opcode)]
    if row.encoding in SHORT_VALU and not profile.has("no_e64"):
        homes.append((layout.encodings["VOP3"], layout.vop3_opcode(row.encoding, row.opcode)))
    for encoding, opcode in homes:
        segment = SEGMENTS[profile.attributes.get("segment", "flat")]
        trials = [encoding.instruction(op=opcode, segment=segment, **filling)
                  for filling in FILLINGS.get(encoding.name, [{}])]
        if profile.has("scale_prefix"):
            prefix = int(profile.attributes["scale_prefix"], 16)
            trials = [encoding.instruction(op=prefix, **sources)
                      | (bits | encoding.instruction(abid=1)) << 64
                      for bits in trials for sources in SOURCES[:2]]
        yield trials
        for name, (marker, words) in EXTENSIONS.items():
            in_llvm = row.encoding != "VOPC" or name == "SDWA" or layout.since("gfx11")
            if name == "DPP" and profile.has("dpp64"):
                in_llvm = "dpp-64bit" in processor.features
            if in_llvm and has_extension(Context(layout, True), encoding, profile, name):
                yield [extended(encoding, bits, marker, word) for bits in trials for word in words]


def extended(encoding: Encoding, bits: int, marker: int, word: int) -> int:
    src0 = encoding.fields["src0"]
    return bits & ~src0.holding(511) | src0.holding(marker) | word << 8 * encoding.size


def rows_of(processor: Processor) -> list[Instruction]:
    return [row for row in FAMILIES[processor.family] if NEWER_ARCHS.isdisjoint(processor.archs)
            and (processor.features - NEWER_FEATURES).issuperset(row.profile.listed("needs"))]


def pairs_of(layout: Layout) -> Iterator[int]:
    for name in ("VOPD", "VOPD3"):
        if encoding := layout.encodings.get(name):
            for x, y in product(HALVES[layout, name], repeat=2):
                opcode = x << encoding.fields["op_y"].width | y
                if not opcode >> encoding.fields["op"].width:
                    yield encoding.instruction(op=opcode, src0_x=V0 + 2, src0_y=V0 + 4, vdst_y=3)


class Rows(unittest.TestCase):
    def differences(self, name: str, wave_size: int, forms: list[tuple[str, list[int]]]
                    ) -> tuple[list[str], list[int]]:
        """What is wrong with the first filling of each form that LLVM takes, and those fillings."""
        wrong, accepted = [], []
        while forms:
            trials = [fillings[0] for _, fillings in forms]
            readings = ours(name, wave_size, trials)
            texts = llvms(name, wave_size, trials, readings)
            for (place, fillings), reading, text in zip(forms, readings, texts):
                if text and comparable(name, text) == comparable(name, reading.text):
                    accepted.append(fillings[0])
                    fillings.clear()
                else:
                    fillings.pop(0)
                    if not fillings:
                        wrong.append(f"{place}: ours `{reading.text}`, LLVM's `{text}`")
            forms = [form for form in forms if form[1]]
        return wrong, accepted

    def check_mutants(self, name: str, wave_size: int, parents: list[int]) -> None:
        """Whatever text we print for random operands must assemble to bits that read the same."""
        rng = random.Random(name)
        trials = [rng.choice(parents) ^ rng.getrandbits(4) << rng.randrange(60)
                  for _ in range(1500)]
        texts = [reading.text for reading in ours(name, wave_size, trials)
                 if not re.search(r"^\.|^unavailable|/\*|\.h\b", reading.text)]
        listing = run(llvm_mc(name, wave_size, "-show-encoding"), texts).stdout
        encodings = [int.from_bytes(bytes(int(byte, 16) for byte in found.split(",")), "little")
                     for found in re.findall(r"encoding: \[([0-9a-fx,]+)\]", listing)]
        self.assertGreater(len(encodings), 500)
        readings = ours(name, wave_size, encodings)
        for reading, text in zip(readings, llvms(name, wave_size, encodings, readings)):
            # LLVM misreads a small constant of v_madak and its like as an operand's code.
            if text and not re.search(r"/\*|ma[adm]+k_", text):
                self.assertEqual(comparable(name, reading.text), comparable(name, text))

    def test_every_form_reads_as_in_llvm(self) -> None:
        for name in CHOSEN:
            layout = layout_of(PROCESSORS[name], LAYOUTS)
            usual = 32 if layout.since("gfx10") else 64
            for wave_size in (32, 64) if name in ("gfx1151", "gfx1200") else (usual,):
                with self.subTest(processor=name, wave_size=wave_size):
                    forms = [(row.place, fillings) for row in rows_of(PROCESSORS[name])
                             for fillings in forms_of(PROCESSORS[name], row)]
                    wrong, accepted = self.differences(name, wave_size, forms)
                    self.assertFalse(wrong, "\n".join(wrong))
                    self.check_mutants(name, wave_size, accepted)

    def test_every_vopd_pair_that_llvm_has_reads_as_in_llvm(self) -> None:
        for name in ("gfx1100", "gfx1200", "gfx1250"):
            trials = list(pairs_of(layout_of(PROCESSORS[name], LAYOUTS)))
            readings = ours(name, 32, trials)
            both = [(reading.text, text) for reading, text
                    in zip(readings, llvms(name, 32, trials, readings)) if text]
            self.assertGreater(len(both), len(trials) * 0.6)
            self.assertEqual([pair for pair in both if pair[0] != pair[1]], [])

    def test_the_chosen_processors_have_every_row(self) -> None:
        covered = {row for name in CHOSEN for row in rows_of(PROCESSORS[name])}
        self.assertEqual([row.place for processor in PROCESSORS.values()
                          for row in rows_of(processor) if row not in covered], [])


if __name__ == "__main__":
    unittest.main()
