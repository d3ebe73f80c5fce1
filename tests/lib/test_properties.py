"""Edits that must not change the verdict, on seeded random kernels whose waves share LDS."""

import random
import re
from collections.abc import Callable
from typing import Any

from support import ProgramTest, kernel, source

KERNELS = 150
DATA = range(8, 14)
ADDRESSES = range(1, 5)
SCALARS = range(8, 10)

# Four addresses: a work-item's own word, another wave's, a neighbouring lane's, and one for all.
PROLOGUE = ["v_lshlrev_b32 v1, 2, v0", "v_xor_b32 v2, 0x100, v1", "v_xor_b32 v3, 4, v1",
            "v_mov_b32 v4, 0", *(f"v_mov_b32 v{n}, v0" for n in DATA), "s_mov_b64 s[4:5], 0",
            *(f"s_load_dword s{n}, s[4:5], {4 * n}" for n in SCALARS)]
# Stores avoid the last: no barrier would mend one that races with itself.
ACCESSES = ["ds_write_b32 v{distinct}, v{a} offset:{offset}",
            "ds_read_b32 v{a}, v{address} offset:{offset}"]
OTHERS = ["v_add_f32 v{a}, v{a}, v{b}", "global_load_dword v{a}, v1, s[4:5]",
          "global_store_dword v1, v{a}, s[4:5]", "ds_add_u32 v{address}, v{a} offset:{offset}"]
SPLIT_BARRIER = "s_barrier_signal -1\ns_barrier_wait -1"
# A barrier, a wait for everything, and waits for less.
TARGETS = {
    "gfx90a": ("s_barrier", "s_waitcnt 0", "s_waitcnt lgkmcnt(1)", "s_waitcnt vmcnt(0)"),
    "gfx950": ("s_barrier", "s_waitcnt 0", "s_waitcnt lgkmcnt(1)", "s_waitcnt vmcnt(1)"),
    "gfx1100": ("s_barrier", "s_waitcnt 0", "s_waitcnt lgkmcnt(1)", "s_waitcnt vmcnt(0)"),
    "gfx1201": (SPLIT_BARRIER, "s_wait_idle", "s_wait_dscnt 1", "s_wait_loadcnt 0"),
}

Body = list[str]
Finding = dict[str, Any]


def random_body(rng: random.Random, target: str) -> Body:
    """Every wave takes the same branches, so a barrier may go between any two items."""
    barrier, wait, *partial_waits = TARGETS[target]
    choices = 3 * ACCESSES + OTHERS + partial_waits + [barrier, *3 * [f"{wait}\n{barrier}"]]
    body = [rng.choice(choices).format(a=rng.choice(DATA), b=rng.choice(DATA),
                                       address=rng.choice(ADDRESSES), offset=rng.choice([0, 1024]),
                                       distinct=rng.choice(ADDRESSES[:-1]))
            + rng.choice(["", f"\n{wait}"]) for _ in range(rng.randint(3, 12))]
    first, last = sorted(rng.sample(range(len(body) + 1), 2))
    before, after = rng.choice([
        ("", ""),
        ("1:", "s_sub_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0\ns_cbranch_scc1 1b"),
        ("s_cmp_eq_u32 s9, 0\ns_cbranch_scc1 1f", "1:"),
    ])
    return ["\n".join([*PROLOGUE, wait]), *body[:first], before, *body[first:last], after,
            *body[last:], wait, *(f"global_store_dword v1, v{n}, s[4:5]" for n in DATA[:4])]


def inserted(body: Body, item: str, rng: random.Random) -> Body:
    place = rng.randrange(1, len(body))
    return [*body[:place], item, *body[place:]]


def renamed(body: Body, rng: random.Random) -> Body:
    """v0 holds the work-item's id, and keeps its name."""
    vectors = [*ADDRESSES, *DATA]
    names = {f"{file}{old}": f"{file}{new}" for file, olds in (("v", vectors), ("s", SCALARS))
             for old, new in zip(olds, rng.sample(range(6, 32), len(olds)), strict=True)}
    return [re.sub(r"\b[vs]\d+\b", lambda match: names.get(match[0], match[0]), item)
            for item in body]


class Edits(ProgramTest):
    def findings(self, bodies: list[Body], target: str) -> list[list[Finding]]:
        """By kernel."""
        text = "".join(kernel("\n".join(body), f"k{n}", target, lds=2048)
                       for n, body in enumerate(bodies))
        report = self.report("check", "--severity=note", "--block=256", "--lds=0", "-j1",
                             self.assemble("k.o", source(text, target), target), status=None)
        self.assertEqual(report["problems"], [])
        found: list[list[Finding]] = [[] for _ in bodies]
        for finding in report["findings"]:
            found[int(finding["function"][1:])].append(finding)
        return found

    def compare(self, edit: Callable[[Body, str, random.Random], Body],
                holds: Callable[[list[Finding], list[Finding]], bool]) -> None:
        for target in TARGETS:
            with self.subTest(target):
                rng = random.Random(target)
                bodies = [random_body(rng, target) for _ in range(KERNELS)]
                edited = [edit(body, target, rng) for body in bodies]
                before, after = (self.findings(kernels, target) for kernels in (bodies, edited))
                broken = sum(bool(errors(found)) for found in before)
                self.assertTrue(KERNELS / 10 < broken < KERNELS * 9 / 10, broken)
                for n in range(KERNELS):
                    self.assertTrue(holds(before[n], after[n]), "\n".join(
                        [*bodies[n], str(places(before[n])), *edited[n], str(places(after[n]))]))

    def test_a_wait_adds_no_error(self) -> None:
        self.compare(lambda body, target, rng: inserted(body, rng.choice(TARGETS[target][1:]), rng),
                     stays_right)

    def test_a_barrier_adds_no_error(self) -> None:
        self.compare(lambda body, target, rng: inserted(body, TARGETS[target][0], rng), stays_right)

    def test_a_wait_and_a_barrier_after_every_access_leave_no_error(self) -> None:
        self.compare(lambda body, target, _: [f"{item}\n{TARGETS[target][1]}\n{TARGETS[target][0]}"
                                              for item in body],
                     lambda _, after: not errors(after))

    def test_renaming_registers_changes_no_finding(self) -> None:
        self.compare(lambda body, _, rng: renamed(body, rng),
                     lambda before, after: places(before) == places(after))


def errors(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding["severity"] == "error"
            and finding["group"] in ("barriers", "counters", "lds")]


def stays_right(before: list[Finding], after: list[Finding]) -> bool:
    """Errors are not counted: a missing barrier, once it is there, may still lack its wait."""
    return bool(errors(before)) or not errors(after)


def places(findings: list[Finding]) -> list[tuple[int, str, str]]:
    return sorted((finding["address"], finding["rule"], finding["severity"])
                  for finding in findings)
