"""Writes processors.txt from LLVM 23's processor definitions."""

import re
import textwrap
from pathlib import Path

from llvm import Llvm, output_of

HEADING = """\
# Processors and their features. import/import_llvm.py takes them from LLVM 23.
#
#   NAME mach=   the low byte of e_flags
#        arch=   its wl_arch; a generic processor has those of all its members
#        waves=  the most that a SIMD holds
#        vgprs=  the size of the VGPR file / the granule of allocation (wave32 from gfx10)
#        lds=    the most bytes for a workgroup / the granule of allocation
#        same=   an older processor with the same instructions, for assemblers that lack this one
#     like OTHER   starts from the features of OTHER; `+` adds to them and `-` takes away
#
# Features have LLVM's names. `pre-X` marks a processor that lacks X, and so keeps the
# instructions that went away when X came. A generic processor has the errata of any member.
# A processor with no `arch` is refused by name.
"""

ARCHS = {
    "gfx8..": "gfx8", "gfx908": "gfx908", "gfx90a": "gfx90a", "gfx90.": "gfx900",
    "gfx94.": "gfx942", "gfx950": "gfx950", "gfx101.": "gfx10_1", "gfx103.": "gfx10_3",
    "gfx110.": "gfx11_0", "gfx115.": "gfx11_5", "gfx117.": "gfx11_7", "gfx120.": "gfx12_0",
    "gfx1250": "gfx1250", "gfx1250-strict": "gfx1250,gfx1250_strict", "gfx1251": "gfx1251",
    "gfx13..": "gfx13",
}
# From the table of generic processors in LLVM's AMDGPUUsage.
MEMBERS = {
    "gfx9-generic": "gfx90[02469c]", "gfx9-4-generic": "gfx942|gfx950",
    "gfx10-1-generic": "gfx101.", "gfx10-3-generic": "gfx103.", "gfx11-generic": "gfx11[05].",
    "gfx11-7-generic": "gfx117.", "gfx12-generic": "gfx120.", "gfx12-5-generic": "gfx125.",
    "gfx13-generic": "gfx13..",
}
# With their number and the processor whose instructions they have: two that ROCm 6 ships and
# LLVM has dropped, and one that came after LLVM 23 (llvm-project pull request 218543).
OUTSIDE_LLVM = {"gfx940": (0x40, "gfx942"), "gfx941": (0x4b, "gfx942"),
                "gfx1250-strict": (0xeb, "gfx1250")}
SAME_INSTRUCTIONS = {name: other for name, (_, other) in OUTSIDE_LLVM.items()} | {
    "gfx1154": "gfx1153", "gfx12-5-generic": "gfx1250"}
ERRATUM = re.compile(r".*-(bug|hazard|fixup)|point-sample-accel|required-export-priority|"
                     r"d16-write-vgpr32|waits-before-system-scope-stores")
SUPERSEDING = ("gfx90a-insts", "gfx940-insts", "gfx950-insts", "gfx10-3-insts", "gfx1250-insts")
# gfx950's is from AMD's CDNA4 manual.
LDS_GRANULES = {163840: 1280, 327680: 2048}


def machine_numbers() -> dict[str, int]:
    include = Path(output_of("llvm-config-23", "--includedir").strip())
    found = re.findall(r'X\((0x\w+), EF_AMDGPU_MACH_AMDGCN_\w+, "(.*)"\)',
                       (include / "llvm/BinaryFormat/ELF.h").read_text())
    numbers = {name: int(number, 16) for number, name in found}
    numbers = dict(sorted(numbers.items(),
                          key=lambda item: ("-" in item[0], len(item[0]), item[0])))
    return numbers | {name: mach for name, (mach, _) in OUTSIDE_LLVM.items()}


def arch_of(name: str) -> str | None:
    return next((arch for pattern, arch in ARCHS.items() if re.fullmatch(pattern, name)), None)


def vgpr_granule(features: set[str]) -> int:
    granules = {"1536-physical-vgprs": 24, "gfx10-3-insts": 16, "gfx10-insts": 8, "gfx90a-insts": 8}
    return next((granule for feature, granule in granules.items() if feature in features), 4)


def lds_granule(lds_bytes: int, features: set[str]) -> int:
    """From gfx10.3 the descriptor counts in 512 bytes, but 1024 are taken (Mesa's
    ac_shader_util.h)."""
    return LDS_GRANULES.get(lds_bytes, 1024 if "gfx10-3-insts" in features else 512)


def feature_lines(features: set[str], earlier: dict[str, set[str]]) -> list[str]:
    like = min(earlier, key=lambda name: len(earlier[name] ^ features), default=None)
    base = earlier[like] if like else set()
    lines = [f"\tlike {like}"] if like else []
    for sign, names in (("+", features - base), ("-", base - features)):
        wrapped = textwrap.wrap(" ".join(sorted(names)), 90, break_on_hyphens=False)
        lines += [f"\t{sign} {line}" for line in wrapped]
    return lines


def processor_table(llvm: Llvm) -> str:
    known: dict[str, set[str]] = {}
    lines, refused = [], []
    for name, mach in machine_numbers().items():
        members = [each for each in known if re.fullmatch(MEMBERS.get(name, ""), each)]
        archs = [arch for arch in dict.fromkeys(map(arch_of, members or [name])) if arch]
        if not archs:
            refused.append(f"{name} mach={mach:#x}")
            continue
        facts = llvm.processor(OUTSIDE_LLVM[name][1] if name in OUTSIDE_LLVM else name)
        features = set(facts["features"])
        features |= {f"pre-{feature}" for feature in SUPERSEDING if feature not in features}
        features |= {each for member in members for each in known[member] if ERRATUM.match(each)}
        lines += ["", f"{name} mach={mach:#x} arch={','.join(archs)} waves={facts['waves']} "
                  f"vgprs={facts['vgprs']}/{vgpr_granule(features)} "
                  f"lds={facts['lds']}/{lds_granule(facts['lds'], features)}"]
        lines[-1] += f" same={SAME_INSTRUCTIONS[name]}" if name in SAME_INSTRUCTIONS else ""
        lines += feature_lines(features, known)
        known[name] = features
    return HEADING + "\n".join(lines + [""] + refused) + "\n"
