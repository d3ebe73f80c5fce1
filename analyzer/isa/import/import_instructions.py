"""Writes the instruction tables: merges what each processor has into rows, and rows into groups."""

import re
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from describe import Describer, Description
from import_processors import ERRATUM
from layouts import Layout, layout_of
from llvm import Llvm, operation_name
from processors import FAMILIES, Processor
from sweep import Found, Key, Sweep

FILES = {
    "scalar": "SOP.|SMEM", "compare": "VOPC", "lds": "DS|LDSDIR", "buffer": "M[UT]BUF",
    "flat": "FLAT", "image": "MIMG|VSAMPLE", "vector": ".*",
}
NO_INSTRUCTIONS = re.compile(ERRATUM.pattern + "|requires-cov6|ldsbankcount|xnack|sramecc|"
                             ".*physical-vgprs|fast-fmaf|half-rate|max-hard-clause")
HEADING = "# Taken from LLVM 23 by import/import_llvm.py. docs/decoder.md explains the format.\n"


@dataclass
class Member:
    """An instruction of one family, and the processors that have it."""

    description: Description
    found: Found
    sweep: Sweep
    owners: list[Processor] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)


@dataclass
class Row:
    description: Description
    members: dict[str, Member]
    needs: list[str]


def agree(a: Description, b: Description) -> bool:
    return (a.operation, a.operands) == (b.operation, b.operands) and all(
        b.attributes.get(name, value) == value for name, value in a.attributes.items())


def having(needs: list[str], processors: list[Processor]) -> list[Processor]:
    return [each for each in processors if each.features.issuperset(needs)]


def instruction_features(processor: Processor) -> set[str]:
    return {name for name in processor.features if not NO_INSTRUCTIONS.match(name)}


def look_alikes(processor: Processor, processors: list[Processor]) -> list[Processor]:
    return [each for each in processors
            if instruction_features(each) == instruction_features(processor)]


def family_members(sweeps: list[Sweep], family: list[Processor],
                   operations: dict[str, str]) -> list[Member]:
    members: dict[Key, list[Member]] = defaultdict(list)
    for sweep in sweeps:
        describer = Describer(sweep, operations)
        owners = look_alikes(sweep.processor, family)
        for found in sweep.instructions:
            new = describer.describe(found)
            member = next((each for each in members[found.key] if agree(each.description, new)
                           and each.description.mnemonic == new.mnemonic), None)
            if not member:
                members[found.key].append(member := Member(new, found, sweep))
            member.description.attributes |= new.attributes
            member.owners = sorted(member.owners + owners, key=family.index)
    return [member for each in members.values() for member in each]


def is_generation(feature: str) -> bool:
    return bool(re.match(r"(pre-)?gfx\d", feature))


def infer_needs(member: Member, family: list[Processor]) -> list[str]:
    """The features that LLVM's decoder asks for, then whatever else sets the owners apart."""
    if member.owners == family:
        return []
    shared = set.intersection(*map(instruction_features, member.owners))
    candidates = sorted(name for name in shared if len(having([name], family)) < len(family))
    sample, sweep = member.found.forms["base"], member.sweep
    answers = sweep.llvm.decode((sweep.processor.name, f"{sweep.toggled},{name}", sample.bits)
                                for name in candidates)
    needs = [name for name, answer in zip(candidates, answers)
             if not is_generation(name) and not answer]
    while len(left := having(needs, family)) > len(member.owners):
        useful = [name for name in candidates if len(having([name], left)) < len(left)]
        if not useful:
            raise SystemExit(f"no features tell which processors have {sample.decoded.text}")
        needs.append(min(useful, key=lambda name: (not is_generation(name),
                                                   len(having([name], left)), len(name))))
    return needs


def add_to_rows(rows: list[Row], name: str, member: Member,
                families: dict[str, list[Processor]]) -> None:
    for row in rows:
        needs = list(dict.fromkeys(row.needs + member.needs))
        members = row.members | {name: member}
        if name not in row.members and agree(row.description, member.description) and all(
                having(needs, families[family]) == each.owners for family, each in members.items()):
            row.description.attributes |= member.description.attributes
            row.members, row.needs = members, needs
            return
    rows.append(Row(member.description, {name: member}, member.needs))


def main_encoding(row: Row) -> str:
    return Counter(each.found.key.encoding for each in row.members.values()).most_common(1)[0][0]


def group_heading(row: Row) -> str:
    attributes = row.description.attributes | {"needs": ",".join(row.needs)}
    if prefix := next(iter(row.members.values())).found.key.prefix:
        attributes["scale_prefix"] = f"{prefix:#x}"
    flags_first = sorted(attributes.items(), key=lambda item: (item[1] != "yes", item))
    words = [name if value == "yes" else f"{name}={value}" for name, value in flags_first if value]
    text = " ".join([main_encoding(row), *row.description.operands, *(["|"] if words else []),
                     *words])
    return " \\\n".join(textwrap.wrap(text, 98, break_on_hyphens=False, subsequent_indent="    "))


def row_line(row: Row) -> str:
    cells, renames, mnemonic = [], [], row.description.operation
    for family in FAMILIES:
        member = row.members.get(family)
        if not member:
            cells.append("-")
            continue
        key = member.found.key
        encoding = "" if key.encoding == main_encoding(row) else f"{key.encoding}:"
        cells.append(f"{encoding}{key.opcode:#04x}")
        if member.description.mnemonic != mnemonic:
            mnemonic = member.description.mnemonic
            renames.append(f"{family}={mnemonic}")
    columns = " ".join(f"{cell:5}" for cell in cells)
    return f"\t{row.description.operation:33} {columns} {' '.join(renames)}".rstrip()


def file_of(row: Row) -> str:
    if row.description.has("mfma") or row.description.has("wmma"):
        return "matrix"
    return next(name for name, pattern in FILES.items()
                if re.fullmatch(pattern, main_encoding(row)))


def operations_by_mnemonic(sweeps: list[Sweep]) -> dict[str, str]:
    """For the opcodes that LLVM links to no pseudo instruction."""
    return {sample.decoded.plain_mnemonic: operation_name(pseudo)
            for sweep in sweeps for found in sweep.instructions for sample in found.forms.values()
            for pseudo in sample.decoded.opcode.pseudos[:1]}


def instruction_tables(llvm: Llvm, processors: list[Processor],
                       layouts: list[Layout]) -> dict[str, str]:
    sweeps = [Sweep(llvm, each, layout_of(each, layouts)) for each in processors
              if look_alikes(each, processors)[0] is each]
    operations = operations_by_mnemonic(sweeps)
    families = {name: [each for each in processors if each.family == name] for name in FAMILIES}
    rows: dict[str, list[Row]] = defaultdict(list)
    for name, family in families.items():
        own_sweeps = [sweep for sweep in sweeps if sweep.processor in family]
        for member in family_members(own_sweeps, family, operations):
            member.needs = infer_needs(member, family)
            add_to_rows(rows[member.description.operation], name, member, families)

    files: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for operation in sorted(rows):
        for row in rows[operation]:
            files[file_of(row)][group_heading(row)].append(row_line(row))
    columns = f"#\t{'':33} " + " ".join(f"{name:5}" for name in FAMILIES) + "\n"
    return {name: HEADING + columns + "".join(
        "\n" + "\n".join([heading, *lines]) + "\n" for heading, lines in sorted(groups.items()))
        for name, groups in files.items()}
