"""What is new, against a baseline and in diff: a finding that is worse, or more of them."""

import random
import re

from inputs import CLEAN, SPACING, KernelTest
from support import kernel, source

LOADS = """global_load_dword v1, v0, s[4:5]
global_load_dwordx2 v[2:3], v0, s[4:5] offset:8
global_load_ushort v4, v0, s[4:5] offset:16
"""
USES = ["v_mov_b32 v10, v1\n", "v_add_f32 v11, v2, v2\n", "v_mov_b32 v4, 0\n"]
DRAIN = "s_waitcnt vmcnt(0) lgkmcnt(0)\n"


def short_by(states: int, result: int = 8) -> str:
    """The result of this MFMA takes 7 wait states."""
    return (f"v_mfma_f32_16x16x16_f16 v[{result}:{result + 3}], v[0:1], v[2:3], 0\n"
            + "s_nop 0\n" * (7 - states) + f"v_mov_b32 v4, v{result}\ns_nop 15\n")


def early(*uses: int) -> str:
    """Three loads and a use of each. All but `uses` wait for their load."""
    return LOADS + "".join(("" if n in uses else f"s_waitcnt vmcnt({2 - n})\n") + use
                           for n, use in enumerate(USES)) + DRAIN


def race(address: str) -> str:
    return ("v_lshlrev_b32 v1, 2, v0\nds_read_b32 v5, v1 offset:4096\ns_waitcnt lgkmcnt(0)\n"
            f"ds_write_b32 {address}, v2\ns_barrier\nds_read_b32 v3, v1 offset:256\n"
            "s_waitcnt lgkmcnt(0)\ns_barrier\n")


class Matching(KernelTest):
    def new(self, before: str, after: str) -> list[int]:
        """The addresses of the new findings, on which the baseline and diff must agree."""
        for name, body in ("old.o", before), ("new.o", after):
            self.assemble(name, source(kernel(body, lds=8192)))
        self.wavelint("--write-baseline", "b.json", "old.o")
        self.assertIn('"rule"', self.read("b.json"))
        found = self.report("check", "--baseline", "b.json", "new.o", status=None)["findings"]
        changed = self.report("diff", "--threshold=never", "old.o", "new.o", status=None)
        addresses = [finding["address"] for finding in found]
        self.assertEqual([finding["address"] for function in changed["functions"]
                          for finding in function["new_findings"]], addresses)
        return addresses

    def assert_worse(self, better: str, worse: str) -> None:
        self.assertTrue(self.new(better, worse))
        self.assertEqual(self.new(worse, better), [])

    def test_a_greater_shortfall(self) -> None:
        self.assert_worse(short_by(1), short_by(2))

    def test_a_higher_severity(self) -> None:
        self.assert_worse(race("v5"), race("v1"))

    def test_a_stricter_wait(self) -> None:
        self.assert_worse(LOADS + USES[0] + DRAIN, LOADS + USES[1] + DRAIN)

    def test_another_counter(self) -> None:
        self.assertEqual(len(self.new(early(0), "ds_read_b32 v1, v0\n" + USES[0] + DRAIN)), 1)

    def test_another_cause(self) -> None:
        other = short_by(1).replace("16x16x16_f16", "16x16x16_bf16")
        self.assertEqual(len(self.new(short_by(1), other)), 1)

    def test_uses_that_join_a_finding(self) -> None:
        self.assert_worse(early(0), early(0, 1, 2))
        self.assert_worse(early(2), early(1, 2))

    def test_a_finding_that_splits_or_loses_its_first_use(self) -> None:
        self.assert_worse(early(0, 2), early(0, 1, 2))
        self.assert_worse(early(2), early(0, 1, 2))

    def test_findings_that_only_join(self) -> None:
        apart = LOADS + USES[0] + "s_waitcnt vmcnt(5)\n" + USES[1] + DRAIN
        joined = LOADS + USES[0] + USES[1] + DRAIN
        self.assertEqual((self.new(apart, joined), self.new(joined, apart)), ([], []))

    def test_of_like_findings_the_added_one_is_shown(self) -> None:
        self.assertEqual(self.new(short_by(7, 12), short_by(7) + short_by(7, 12)), [8])
        self.assertEqual(self.new(short_by(7), short_by(7) + short_by(7, 12)), [24])

    def test_one_that_improves_does_not_use_up_a_worse_one(self) -> None:
        self.assertEqual(self.new(short_by(5) + short_by(2, 12), short_by(1) + short_by(4, 12)), [])
        self.assertEqual(
            len(self.new(short_by(5) + short_by(2, 12), short_by(3) + short_by(4, 12))), 1)

    def test_renaming_registers_and_moving_code_makes_nothing_new(self) -> None:
        for seed in range(12):
            with self.subTest(seed=seed):
                rng = random.Random(seed)
                parts = [rng.choice([short_by(rng.randint(1, 7)), SPACING + "s_nop 7\n",
                                     early(*rng.sample(range(3), rng.randint(1, 3)))])
                         for _ in range(10)]
                before = "".join(parts)
                rng.shuffle(parts)
                after = rename("".join(CLEAN * rng.randrange(3) + "s_nop 7\n" + part
                                       for part in parts), rng)
                self.assertEqual(self.new(before, after), [])
                summary = self.check("--baseline", "b.json", "new.o", status=0)["summary"]
                self.assertEqual(summary["stale"], 0)
                self.assertEqual(len(self.new(before, after + short_by(1))), 1)


def rename(code: str, rng: random.Random) -> str:
    """Permutes the registers in aligned runs of four."""
    runs = {file: rng.sample(range(8), 8) for file in "vs"}

    def renamed(match: re.Match[str]) -> str:
        return re.sub(r"\d+", lambda n: str(runs[match[1]][int(n[0]) // 4] * 4 + int(n[0]) % 4),
                      match[0])

    return re.sub(r"\b([vs])(\d+\b|\[\d+:\d+\])", renamed, code)
