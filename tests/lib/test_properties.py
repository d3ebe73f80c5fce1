"""Edits that must add no error or change no finding, on seeded random kernels that share LDS.

Errors cannot just be counted. One finding stands for all that its guard cures, so a weaker wait
can split it, and a missing barrier, once it is there, may still lack its wait. An error counts as
added unless its two instructions, with all others kept out of their way, were one before the edit.
"""

import random
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from objects import SPECIAL, random_kernel
from support import ProgramTest, kernel, source

KERNELS = 120
DATA = range(8, 14)
ADDRESSES = range(1, 5)
SCALARS = range(8, 12)
LOADED = SCALARS[2:]  # the others steer the branches
SPARE_REGISTERS = 16  # and up: one for each instruction that is kept out of the way
LINE_BYTES = 16  # lines are padded to this, so that an offset names its line

# Four addresses: a work-item's own word, another wave's, a neighbouring lane's, and one for all.
PROLOGUE = ["v_lshlrev_b32 v1, 2, v0", "v_xor_b32 v2, 0x100, v1", "v_xor_b32 v3, 4, v1",
            "v_mov_b32 v4, 0", *(f"v_mov_b32 v{n}, v0" for n in DATA), "s_mov_b64 s[4:5], 0",
            "v_readfirstlane_b32 s6, v1", "s_mov_b32 m0, s6",
            *(f"s_load_dword s{n}, s[4:5], {4 * n}" for n in SCALARS)]
# Stores avoid the last: no barrier would mend one that races with itself.
ACCESSES = ["ds_write_b32 v{distinct}, v{a} offset:{offset}",
            "ds_read_b32 v{a}, v{address} offset:{offset}"]
OTHERS = ["v_add_f32 v{a}, v{a}, v{b}", "global_load_dword v{a}, v1, s[4:5]",
          "global_store_dword v1, v{a}, s[4:5]", "ds_add_u32 v{address}, v{a} offset:{offset}",
          "s_load_dword s{scalar}, s[4:5], 0", "v_add_f32 v{a}, s{scalar}, v{a}"]
# Each wave fills its own words of LDS.
TRANSFERS = {"gfx90a": ["buffer_load_dword v1, s[0:3], 0 offen offset:{offset} lds"],
             "gfx950": ["global_load_lds_dword v1, s[4:5] offset:{offset}"],
             "gfx1250": ["global_load_async_to_lds_b32 v{distinct}, v0, s[4:5] offset:{offset}"]}
SPLIT_BARRIER = "s_barrier_signal -1\ns_barrier_wait -1"
# A barrier, a wait for everything, and waits for less.
TARGETS = {
    "gfx90a": ("s_barrier", "s_waitcnt 0", "s_waitcnt lgkmcnt(1)", "s_waitcnt vmcnt(0)"),
    "gfx950": ("s_barrier", "s_waitcnt 0", "s_waitcnt lgkmcnt(1)", "s_waitcnt vmcnt(1)"),
    "gfx1030": ("s_barrier", "s_waitcnt 0", "s_waitcnt lgkmcnt(2)", "s_waitcnt vmcnt(1)"),
    "gfx1100": ("s_barrier", "s_waitcnt 0", "s_waitcnt lgkmcnt(1)", "s_waitcnt vmcnt(0)"),
    "gfx1201": (SPLIT_BARRIER, "s_wait_idle", "s_wait_dscnt 1", "s_wait_loadcnt 0"),
    "gfx1250": (SPLIT_BARRIER, "s_wait_idle", "s_wait_dscnt 1", "s_wait_kmcnt 0"),
}

Body = list[str]
Finding = dict[str, Any]


class Error(NamedTuple):
    is_race: bool
    lines: frozenset[int]  # of the cause and the use


def random_body(rng: random.Random, target: str) -> Body:
    """Every wave takes the same branches, so a barrier may go anywhere after the prologue."""
    barrier, wait, *partial_waits = TARGETS[target]
    choices = (3 * ACCESSES + 2 * TRANSFERS.get(target, []) + OTHERS + partial_waits
               + [barrier, *3 * [f"{wait};{barrier}"]])
    ends = rng.choice([[""], ["", f";{wait}"]])
    items = [rng.choice(choices).format(a=rng.choice(DATA), b=rng.choice(DATA),
                                        address=rng.choice(ADDRESSES), offset=rng.choice([0, 1024]),
                                        distinct=rng.choice(ADDRESSES[:-1]),
                                        scalar=rng.choice(LOADED))
             + rng.choice(ends) for _ in range(rng.randint(3, 12))]
    first, last = sorted(rng.sample(range(len(items) + 1), 2))
    before, after = rng.choice([
        ("s_nop 0", "s_nop 0"),
        ("1: s_nop 0", "s_sub_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0\ns_cbranch_scc1 1b"),
        ("s_cmp_eq_u32 s9, 0\ns_cbranch_scc1 1f", "1: s_nop 0"),
    ])
    items = [*items[:first], before, *items[first:last], after, *items[last:], wait,
             *(f"global_store_dword v1, v{n}, s[4:5]" for n in DATA[:4])]
    return [*PROLOGUE, wait, *";".join(items).split(";")]


def with_guards(bodies: list[Body], guards: tuple[str, ...],
                rng: random.Random) -> tuple[list[Body], list[Body]]:
    """Before and after. An s_nop holds the guard's place, so that the lines stay the same."""
    before, after = [], []
    for body in bodies:
        place = rng.randrange(len(PROLOGUE) + 1, len(body))
        before.append([*body[:place], "s_nop 0", *body[place:]])
        after.append([*body[:place], rng.choice(guards), *body[place:]])
    return before, after


def renamed(body: Body, rng: random.Random) -> Body:
    """v0 holds the work-item's id, and keeps its name."""
    vectors = [*ADDRESSES, *DATA]
    names = {f"{file}{old}": f"{file}{new}" for file, olds in (("v", vectors), ("s", SCALARS))
             for old, new in zip(olds, rng.sample(range(6, 32), len(olds)), strict=True)}
    return [re.sub(r"\b[vs]\d+\b", lambda match: names.get(match[0], match[0]), line)
            for line in body]


def isolated(body: Body, error: Error) -> Body:
    """The other instructions still count for the waits, but get LDS or registers of their own."""
    spare = iter(range(SPARE_REGISTERS, 64))

    def out_of_the_way(line: str) -> str:
        if error.is_race:
            offset = 3072 if line.startswith("ds_") else 2048
            return re.sub(r"\bv[1-4]\b(.*offset:)\d+", rf"v1\g<1>{offset}", line)
        if line.startswith("s_load"):
            return "s_dcache_inv"  # in a loop, a scalar load would race with itself
        data = "|".join([*(f"(?<=v){n}" for n in DATA), *(f"(?<=s){n}" for n in LOADED)])
        return re.sub(data, str(next(spare)), line) if re.search(data, line) else line

    return [line if n in error.lines or n < len(PROLOGUE) else out_of_the_way(line)
            for n, line in enumerate(body)]


def errors(findings: list[Finding]) -> Iterator[Error]:
    for finding in findings:
        if finding["severity"] == "error" and finding["group"] in ("barriers", "counters", "lds"):
            # A finding at a barrier names the other wave's access in its message.
            other = re.search(r"by another wave, at (\w+)", finding["message"])
            start = finding["address"] - finding["offset"]
            pair = finding["cause"]["address"], int(other[1], 16) if other else finding["address"]
            yield Error(finding["group"] != "counters",
                        frozenset((address - start) // LINE_BYTES for address in pair))


def places(findings: list[Finding]) -> list[tuple[int, str, str]]:
    return sorted((finding["offset"], finding["rule"], finding["severity"])
                  for finding in findings)


def shown(body: Body) -> str:
    return "".join(f"\n{n}: {line}" for n, line in enumerate(body))


class Edits(ProgramTest):
    def findings(self, bodies: list[Body], target: str, *options: str) -> list[list[Finding]]:
        """By kernel."""
        text = "".join(kernel(f"\n.balign {LINE_BYTES}\n".join(body), f"k{n}", target, lds=4096)
                       for n, body in enumerate(bodies))
        return self.check(text, len(bodies), target, "--block=256", "--lds=0",
                          "--disable=needless-nop", *options)

    def check(self, text: str, count: int, target: str, *options: str) -> list[list[Finding]]:
        report = self.report("check", "--severity=note", "-j1", *options,
                             self.assemble("k.o", source(text, target), target), status=None)
        self.assertEqual(report["problems"], [])
        found: list[list[Finding]] = [[] for _ in range(count)]
        for finding in report["findings"]:
            found[int(finding["function"][1:])].append(finding)
        return found

    def for_each_target(self, test: Callable[[str, list[Body], random.Random], None]) -> None:
        for target in TARGETS:
            with self.subTest(target):
                rng = random.Random(target)
                test(target, [random_body(rng, target) for _ in range(KERNELS)], rng)

    def assert_adds_no_error(self, guards: slice) -> None:
        def test(target: str, bodies: list[Body], rng: random.Random) -> None:
            before, after = with_guards(bodies, TARGETS[target][guards], rng)
            had_errors = [any(errors(found)) for found in self.findings(before, target)]
            self.assertTrue(KERNELS / 10 < sum(had_errors) < KERNELS * 9 / 10, sum(had_errors))
            left = [(n, error) for n, found in enumerate(self.findings(after, target))
                    for error in errors(found)]
            self.assertEqual({error.is_race for _, error in left}, {False, True})
            alone = self.findings([isolated(before[n], error) for n, error in left], target)
            for (n, error), found in zip(left, alone, strict=True):
                self.assertTrue(had_errors[n] and error in errors(found),
                                f"new: {error}\nbefore:{shown(before[n])}\nafter:{shown(after[n])}")

        self.for_each_target(test)

    def test_a_wait_adds_no_error(self) -> None:
        self.assert_adds_no_error(slice(1, None))

    def test_a_barrier_adds_no_error(self) -> None:
        self.assert_adds_no_error(slice(1))

    def test_a_wait_gives_a_baseline_no_new_error(self) -> None:
        """A baseline counts the early uses that each finding stands for."""
        baselines = []

        def test(target: str, bodies: list[Body], rng: random.Random) -> None:
            before, after = with_guards(bodies, TARGETS[target][1:], rng)
            self.findings(before, target, "--write-baseline=known.json")
            baselines.append(self.read("known.json"))
            for body, found in zip(after, self.findings(after, target, "--baseline=known.json")):
                self.assertEqual(list(errors(found)), [], shown(body))

        self.for_each_target(test)
        self.assertIn('"uses"', "".join(baselines))

    def test_a_wait_and_a_barrier_after_every_line_leave_no_error(self) -> None:
        def test(target: str, bodies: list[Body], _: random.Random) -> None:
            barrier, wait = TARGETS[target][:2]
            guarded = [[part for line in body for part in (line, f"{wait}\n{barrier}")]
                       for body in bodies]
            for body, found in zip(guarded, self.findings(guarded, target), strict=True):
                self.assertEqual(list(errors(found)), [], shown(body))

        self.for_each_target(test)

    def test_renaming_registers_changes_no_finding(self) -> None:
        def test(target: str, bodies: list[Body], rng: random.Random) -> None:
            after = self.findings([renamed(body, rng) for body in bodies], target)
            for body, old, new in zip(bodies, self.findings(bodies, target), after, strict=True):
                self.assertEqual(places(old), places(new), shown(body))

        self.for_each_target(test)

    def test_moving_all_registers_changes_no_missing_wait_state(self) -> None:
        """These read registers as the launch has left them, so `setup` does mind the names."""
        def moved(operand: re.Match[str]) -> str:
            return re.sub(r"\d+", lambda number: str(int(number[0]) + 16), operand[0])

        for target in SPECIAL:
            with self.subTest(target):
                rng = random.Random(target)
                text = "".join(random_kernel(rng, target, f"k{n}") for n in range(KERNELS))
                before, after = (
                    list(map(places, self.check(form, KERNELS, target, "--disable=setup")))
                    for form in (text, re.sub(r"\b[vs](\d+|\[\d+:\d+\])", moved, text)))
                self.assertGreater(sum(map(len, before)), KERNELS)
                self.assertEqual(before, after)
