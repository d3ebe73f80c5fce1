"""Turns the text tables into C. Usage: generate.py TABLES OUTPUT (two directories)."""

import gc
import sys
from pathlib import Path

from layouts import Layout, layout_of, read_layouts
from maps import LayoutNodes
from pools import Pools
from processors import Processor, all_features, processor_tables, read_processors
from rows import read_halves, read_instructions, read_names
from shape import Context
from text import TableError, c_array, c_enum_header

NOTICE = "/* Generated from analyzer/isa/tables. Do not edit. */\n"


def opcode_maps(pools: Pools, processors: list[Processor], nodes: dict[Layout, list[LayoutNodes]]
                ) -> tuple[list[str], dict[str, int]]:
    """The distinct maps, and the number of each processor's."""
    needed = {feature for needs in pools.requirements for feature in needs}
    if unknown := needed - set(all_features(processors)):
        raise TableError(f"no processor has the feature {min(unknown)}")
    maps: list[str] = []
    known: dict[tuple[Layout, frozenset[str]], int] = {}
    numbers = {}
    for processor in processors:
        layout = layout_of(processor, list(nodes))
        numbers[processor.name] = known.setdefault(
            (layout, frozenset(processor.features & needed)), len(maps))
        if numbers[processor.name] == len(maps):
            by_wave = [each.opcode_map(processor) for each in nodes[layout]]
            maps += [by_wave[0], by_wave[-1]]
    return maps, numbers


def generate(tables: Path) -> dict[str, str]:
    processors, refused = read_processors(tables / "processors.txt")
    layouts = read_layouts(tables / "encodings.txt")
    read_names(tables / "names.txt", layouts)
    families = read_instructions(tables / "instructions")
    halves = read_halves(tables / "dual.txt", layouts, families)
    operations = ["unknown", *sorted({each.operation for family in families.values()
                                      for each in family})]
    pools = Pools()
    nodes = {layout: [LayoutNodes(pools, Context(layout, wave32), families[layout.family], halves)
                      for wave32 in (False, True)[:1 + layout.since("gfx10")]]
             for layout in layouts}
    maps, numbers = opcode_maps(pools, processors, nodes)
    return {
        "feature_list.h": c_enum_header("feature", all_features(processors)),
        "ops.h": c_enum_header("op", operations),
        "processors.inc": processor_tables(processors, refused, numbers),
        "tables.c": '#include "analyzer/isa/tables.h"\n\n'
        + c_array("const struct wl_opcode_map wl_opcode_maps[]", maps)
        + c_array("const struct wl_chunked_text wl_op_names[]", map(pools.text, operations))
        + pools.source(),
    }


def main() -> None:
    tables, output = map(Path, sys.argv[1:])
    gc.disable()  # Nothing that is built here becomes garbage, and looking for some takes seconds.
    try:
        for name, text in generate(tables).items():
            path = output / name
            # An unchanged header keeps its date, so that its users need not be compiled again.
            if not path.exists() or path.read_text() != NOTICE + text:
                path.write_text(NOTICE + text)
    except TableError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
