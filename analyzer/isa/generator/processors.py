"""Reads processors.txt, and writes the C tables of processors and features."""

from dataclasses import dataclass, field
from pathlib import Path

from text import TableError, c_array, c_name, table_lines

# Processors of one family number their opcodes alike.
FAMILIES = ("gfx8", "gfx9", "gfx10", "gfx11", "gfx12", "gfx13")


def family_of(arch: str) -> str:
    return next(family for family in FAMILIES if arch.startswith(family))


@dataclass(eq=False)
class Processor:
    name: str
    settings: dict[str, str]
    features: set[str] = field(default_factory=set)

    @property
    def archs(self) -> list[str]:
        return self.settings["arch"].split(",")

    @property
    def family(self) -> str:
        return family_of(self.archs[0])


def read_processors(path: Path) -> tuple[list[Processor], list[Processor]]:
    """Those that are supported, and those that are only known by name."""
    known: dict[str, Processor] = {}
    for line in table_lines(path):
        first, *rest = line.words
        if not line.indented:
            current = known[first] = Processor(first, dict(word.split("=") for word in rest))
        elif first == "like" and rest[0] in known:
            current.features |= known[rest[0]].features
        elif first == "+":
            current.features |= set(rest)
        elif first == "-":
            current.features -= set(rest)
        else:
            raise TableError(f"{line.place}: expected `+`, `-` or `like` an earlier processor")
    return ([each for each in known.values() if "arch" in each.settings],
            [each for each in known.values() if "arch" not in each.settings])


def all_features(processors: list[Processor]) -> list[str]:
    return sorted(set().union(*(processor.features for processor in processors)))


def processor_row(processor: Processor, features: list[str], opcode_map: int) -> str:
    bits = sum(1 << number for number, name in enumerate(features) if name in processor.features)
    words = ", ".join(f"{bits >> at & 2**64 - 1:#x}u" for at in range(0, len(features), 64))
    vgpr_file, vgpr_granule = processor.settings["vgprs"].split("/")
    lds_bytes, lds_granule = processor.settings["lds"].split("/")
    members = {
        "name": f'"{processor.name}"',
        "mach": processor.settings["mach"],
        "same_as": f'"{processor.settings.get("same", "")}"',
        "generic": int(processor.name.endswith("-generic")),
        "archs": " | ".join(c_name("WL_", arch) for arch in processor.archs),
        "features": f"{{ {words} }}",
        "opcode_map": opcode_map,
        "max_waves_per_simd": processor.settings["waves"],
        "vgpr_granule": vgpr_granule,
        "vgpr_file": vgpr_file,
        "lds_granule": lds_granule,
        "max_lds_bytes": lds_bytes,
    }
    return "{ " + ", ".join(f".{name} = {value}" for name, value in members.items()) + " }"


def processor_tables(processors: list[Processor], refused: list[Processor],
                     opcode_maps: dict[str, int]) -> str:
    features = all_features(processors)
    rows = [processor_row(each, features, opcode_maps[each.name]) for each in processors]
    refusals = [f'{{ "{each.name}", {each.settings["mach"]} }}' for each in refused]
    return "".join([
        c_array("const struct wl_processor wl_processors[]", rows),
        c_array("static const struct refused_processor refused_processors[]", refusals),
        c_array(f"static const char feature_names[][{max(map(len, features)) + 1}]",
                [f'"{name}"' for name in features]),
    ])
