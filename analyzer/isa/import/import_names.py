"""Writes names.txt: what LLVM 23 calls hardware registers, messages, formats and export targets."""

import re
from collections import defaultdict

from layouts import Layout, layout_of
from llvm import Llvm
from processors import Processor

HEADING = """\
# Symbolic operands. import/import_llvm.py takes them from LLVM 23.
# Under each kind: the value, its spelling, and the layouts of encodings.txt that have it.
"""


def trials(layout: Layout) -> dict[str, tuple[str, dict[int, int]]]:
    """For each kind, a pattern that finds the name, and an instruction for each value."""
    sopk, sopp, exp = (layout.encodings[name] for name in ("SOPK", "SOPP", "EXP"))
    getreg = 0x12 if layout.family in ("gfx10", "gfx13") else 0x11
    sendmsg = 0x36 if layout.family in ("gfx11", "gfx12") else 0x10
    messages = range(256) if layout.since("gfx11") else [n for n in range(1024) if not n & 0x80]
    typed_load = 0xe0 if layout.family == "gfx13" else 0x80
    typed = layout.encodings.get("MTBUF")
    return {
        "hwreg": (r"(HW_REG_\w+)",
                  {n: sopk.instruction(op=getreg, simm16=0xf800 | n) for n in range(64)}),
        "message": (r"\((MSG_.*)\)", {n: sopp.instruction(op=sendmsg, simm16=n) for n in messages}),
        "export": (r"^\w+ (?!invalid)(\w+)",
                   {n: exp.instruction(export_target=n) for n in range(64)}),
        "format": (r"format:\[(.*)\]",
                   {n: typed.instruction(format=n) if typed else
                    layout.encodings["MUBUF"].instruction(op=typed_load, format=n)
                    for n in range(128)}),
    }


def spans(having: set[Layout], layouts: list[Layout]) -> str:
    runs: list[list[str]] = [[]]
    for layout in layouts:
        if layout in having:
            runs[-1].append(layout.name)
        else:
            runs.append([])
    return " ".join("..".join(dict.fromkeys([run[0], run[-1]])) for run in runs if run)


def name_table(llvm: Llvm, processors: list[Processor], layouts: list[Layout]) -> str:
    names: dict[str, dict[tuple[int, str], set[Layout]]] = defaultdict(lambda: defaultdict(set))
    for layout in layouts:
        processor = next(each for each in processors if layout_of(each, layouts) is layout)
        for kind, (pattern, words) in trials(layout).items():
            answers = llvm.decode((processor.name, "", bits) for bits in words.values())
            for value, answer in zip(words, answers):
                if answer and (match := re.search(pattern, answer.text)):
                    names[kind][value, match[1].replace(" ", "")].add(layout)
    return HEADING + "".join(
        f"\n{kind}\n" + "".join(f"\t{value:<4}{name:55} {spans(rows[value, name], layouts)}\n"
                                for value, name in sorted(rows))
        for kind, rows in names.items())
