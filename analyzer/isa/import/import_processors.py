"""Writes processors.txt from LLVM 22's processor definitions."""

import re
import textwrap
from pathlib import Path

from llvm import Llvm, output_of

HEADING = """\
# Processors and their features. import/import_llvm.py takes them from LLVM 22.
#
#   NAME mach=   the low byte of e_flags
#        arch=   its wl_arch; a generic processor has those of all its members
#        waves=  the most that a SIMD holds
#        vgprs=  the size of the VGPR file / the granule of allocation (wave32 from gfx10)
#        lds=    the most bytes for a workgroup / the granule of allocation
#     like OTHER   starts from the features of OTHER; `+` adds to them and `-` takes away
#
# Features have LLVM's names. `pre-X` marks a processor that lacks X, and so keeps the
# instructions that went away when X came. A generic processor has the errata of any member.
# A processor with no `arch` is refused by name.
"""

ARCHS = {
    "gfx8..": "gfx8", "gfx908": "gfx908", "gfx90a": "gfx90a", "gfx90.": "gfx900",
    "gfx942": "gfx942", "gfx950": "gfx950", "gfx101.": "gfx10_1", "gfx103.": "gfx10_3",
    "gfx110.": "gfx11_0", "gfx115.": "gfx11_5", "gfx120.": "gfx12_0", "gfx1250": "gfx1250",
    "gfx1251": "gfx1251",
}
# From the table of generic processors in LLVM's AMDGPUUsage.
MEMBERS = {
    "gfx9-generic": "gfx90[02469c]", "gfx9-4-generic": "gfx942|gfx950",
    "gfx10-1-generic": "gfx101.", "gfx10-3-generic": "gfx103.", "gfx11-generic": "gfx11..",
    "gfx12-generic": "gfx120.",
}
# Known by name only: two that LLVM has dropped, and those that came with LLVM 23.
OUTSIDE_LLVM_22 = {
    "gfx940": 0x40, "gfx941": 0x4b, "gfx1154": 0x57, "gfx1170": 0x5d, "gfx1171": 0x5e,
    "gfx1172": 0x5c, "gfx1310": 0x50, "gfx11-7-generic": 0x62, "gfx12-5-generic": 0x5b,
    "gfx13-generic": 0x63,
}
# What instructions/llvm23.txt needs.
LLVM_23_FEATURES = {"gfx1251": {"gfx1251-gemm-insts", "packed-fp64-ops", "packed-u64-ops"}}
ERRATUM = re.compile(r".*-(bug|hazard|fixup)|point-sample-accel|required-export-priority|"
                     r"d16-write-vgpr32|waits-before-system-scope-stores")
SUPERSEDING = ("gfx90a-insts", "gfx940-insts", "gfx950-insts", "gfx10-3-insts", "gfx1250-insts")
# gfx950's is from AMD's CDNA4 manual; LLVM 22 rounds to 2048 there.
LDS_GRANULES = {163840: 1280, 327680: 2048}


def machine_numbers() -> dict[str, int]:
    include = Path(output_of("llvm-config-22", "--includedir").strip())
    found = re.findall(r"EF_AMDGPU_MACH_AMDGCN_(GFX\w+) += (0x\w+)",
                       (include / "llvm/BinaryFormat/ELF.h").read_text())
    numbers = {name.lower().replace("_", "-"): int(number, 16) for name, number in found}
    numbers |= OUTSIDE_LLVM_22
    return dict(sorted(numbers.items(), key=lambda item: ("-" in item[0], len(item[0]), item[0])))


def arch_of(name: str) -> str | None:
    return next((arch for pattern, arch in ARCHS.items() if re.fullmatch(pattern, name)), None)


def vgpr_granule(features: set[str]) -> int:
    granules = {"allocate1_5xvgprs": 24, "gfx10-3-insts": 16, "gfx10-insts": 8, "gfx90a-insts": 8}
    return next((granule for feature, granule in granules.items() if feature in features), 4)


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
        if not archs or name in OUTSIDE_LLVM_22:
            refused.append(f"{name} mach={mach:#x}")
            continue
        facts = llvm.processor(name)
        features = set(facts["features"]) | LLVM_23_FEATURES.get(name, set())
        features |= {f"pre-{feature}" for feature in SUPERSEDING if feature not in features}
        features |= {each for member in members for each in known[member] if ERRATUM.match(each)}
        lines += ["", f"{name} mach={mach:#x} arch={','.join(archs)} waves={facts['waves']} "
                  f"vgprs={facts['vgprs']}/{vgpr_granule(features)} "
                  f"lds={facts['lds']}/{LDS_GRANULES.get(facts['lds'], 512)}"]
        lines += feature_lines(features, known)
        known[name] = features
    return HEADING + "\n".join(lines + [""] + refused) + "\n"
