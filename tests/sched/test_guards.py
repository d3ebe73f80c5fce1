"""Following the advice on needless guards never creates a hazard.

Random kernels get far more guards than they need. The advice, all of it or any part, is applied to
their text, which LLVM's assembler must accept and `check` must then find as sound as before.
"""

import random
from typing import Any

from scheduled import SchedTest
from support import kernel, source

COMMON = [
    "v_add_f32 v{a}, v{b}, v{c}",
    "v_exp_f32 v{a}, v{b}",
    "v_readfirstlane_b32 s{s}, v{b}",
    "v_mov_b32_dpp v{a}, v{b} quad_perm:[1,0,3,2]",
    "v_readlane_b32 s{s}, v{b}, s{t}",
    "s_add_u32 s{s}, s{t}, 1",
    "s_mov_b32 m0, s{t}",
    "s_load_dword s{s}, s[20:21], 0",
    "buffer_load_dword v{a}, off, s[16:19], s{t}",
    "buffer_store_dword v{b}, off, s[16:19], 0",
    "flat_load_dword v{a}, v[20:21]",
    "ds_read_b32 v{a}, v{b}",
    "ds_write_b32 v{b}, v{c}",
]
WAIT_ALL = "s_waitcnt vmcnt(0) lgkmcnt(0)"
MFMA = "v_mfma_f32_16x16x16f16 v[{quad}], v[0:1], v[2:3], v[4:7]"
TARGETS = {
    "gfx803": (COMMON + ["s_barrier"], ["s_nop 7", WAIT_ALL]),
    "gfx90a": (COMMON + [MFMA, "v_dot2_f32_f16 v{a}, v{b}, v{c}, v{a}"], ["s_nop 15", WAIT_ALL]),
    "gfx950": (COMMON + [MFMA, MFMA, "s_barrier"], ["s_nop 15", WAIT_ALL]),
    "gfx1030": (COMMON + ["s_barrier"], ["s_nop 1", WAIT_ALL, "s_waitcnt_vscnt null, 0"]),
    "gfx1201": ([line.replace("s[16:19], 0", "s[16:19], null") for line in COMMON],
                ["s_wait_loadcnt_dscnt 0", "s_wait_kmcnt 0", "s_wait_storecnt 0", "s_wait_alu 0"]),
}
BLOCKS = 4


def random_body(chance: random.Random, target: str, name: str) -> str:
    pool, guards = TARGETS[target]
    lines = []
    for block in range(BLOCKS):
        lines.append(f".L{name}_{block}:")
        for line in chance.choices(pool, k=chance.randrange(1, 7)):
            numbers = {key: chance.randrange(8) for key in "abcst"}
            lines += [line.format(quad=chance.choice(["4:7", "8:11"]), **numbers), *guards]
        if chance.random() < 0.6:
            lines.append(f"s_cbranch_scc1 .L{name}_{chance.randrange(BLOCKS)}")
    return "\n".join(lines)


class Guards(SchedTest):
    def hazards(self, text: str, target: str) -> list[tuple[str, str, str]]:
        file = self.assemble("k.o", text, target)
        # Only a short loop counts as a poll, so fewer guards can reveal one that was always there.
        report = self.report("check", "--severity=note", "--disable=performance,cached-poll",
                             "--fail-on=never", file)
        return [(found["function"], found["rule"], found["instruction"])
                for found in report["findings"]]

    def follow(self, text: str, advice: list[Any]) -> str:
        lines = text.split("\n")
        for one in advice:
            lines[one["line"] - 1] = one["replacement"]
        return "\n".join(lines)

    def test_following_the_advice_creates_no_hazard(self) -> None:
        chance = random.Random(6)
        for target in TARGETS:
            with self.subTest(target):
                text = source("".join(kernel(random_body(chance, target, f"k{n}"), f"k{n}", target)
                                      for n in range(150)), target)
                before = set(self.hazards(text, target))
                functions = self.report("sched", self.write("k.s", text))["functions"]
                advice = [one for function in functions for one in function["advice"]
                          if "replacement" in one]
                self.assertGreater(sum(one["replacement"] == "" for one in advice), 100)
                self.assertGreater(sum(one["replacement"] != "" for one in advice), 20)
                for taken in [advice, chance.sample(advice, len(advice) // 2)]:
                    after = set(self.hazards(self.follow(text, taken), target))
                    self.assertEqual(after - before, set())

                # The guards that stay are there for a reason.
                bare = "\n".join(line for line in text.split("\n")
                                 if line not in TARGETS[target][1])
                self.assertGreater(len(set(self.hazards(bare, target)) - before), 100)

    def advice_on(self, body: str, target: str = "gfx942") -> list[str]:
        return [one["instruction"] for one in self.study(body, target)["advice"]
                if "replacement" in one]

    def test_no_order_between_memory_operations_is_given_up(self) -> None:
        operations = ["ds_read_b32 v{0}, v0", "ds_write_b32 v0, v1{0}",
                      "s_load_dword s{0}, s[8:9], 0",
                      "global_load_dword v{0}, v0, s[8:9]", "global_store_dword v0, v1{0}, s[8:9]"]
        for first in operations:
            wait = "s_waitcnt " + ("vmcnt(0)" if "global" in first else "lgkmcnt(0)")
            for second in [*operations, "buffer_inv sc1", "s_barrier", "s_trap 3"]:
                with self.subTest(first=first, second=second):
                    body = f"{first.format(1)}\n{wait}\nv_nop\n{second.format(2)}\n"
                    self.assertEqual(self.advice_on(body), [])

    def test_a_guard_stays_where_a_wait_is_too_loose_or_missing(self) -> None:
        load, use = "global_load_dword v1, v0, s[8:9]\n", "v_mov_b32 v2, v1\n"
        for guard in ["s_waitcnt vmcnt(1)", "s_waitcnt lgkmcnt(0)", "s_nop 7"]:
            self.assertEqual(self.advice_on(f"{load}{guard}\n{use}"), [])
            self.assertEqual(self.advice_on(f"{load}{guard}\ns_waitcnt vmcnt(0)\n{use}"), [guard])
        too_loose = "ds_write_b32 v0, v1\ns_waitcnt lgkmcnt(1)\ns_barrier\n"
        self.assertEqual(self.advice_on(too_loose), [])

    def test_a_barrier_keeps_the_loose_waits_before_it_but_not_the_nops(self) -> None:
        passed = "s_nop 7\ns_waitcnt lgkmcnt(1)\ns_barrier\n" * 3
        self.assertEqual(self.advice_on("ds_write_b32 v0, v1\n" + passed), ["s_nop 7"] * 3)
        self.assertEqual(self.advice_on(f"ds_read_b32 v1, v0\n{passed}v_mov_b32 v2, v1\n"), [])

    def test_a_guard_stays_on_every_path_to_where_a_wait_is_missing(self) -> None:
        store, load = "ds_write_b32 v0, v1", "global_load_dword v1, v0, s[8:9]"
        for operation, guard, use in [(load, "s_waitcnt vmcnt(1)", "v_mov_b32 v2, v1"),
                                      (load, "s_nop 7", "v_mov_b32 v2, v1"),
                                      (store, "s_waitcnt lgkmcnt(1)", "s_barrier")]:
            with self.subTest(guard):
                detour = f"s_cbranch_scc1 2f\ns_branch 1f\n1:\n{guard}\n2:\n{use}\n"
                loop = f"1:\n{use}\n{guard}\ns_cbranch_scc1 1b\n"
                self.assertEqual(self.advice_on(f"{operation}\n{detour}"), [])
                self.assertEqual(self.advice_on(f"{operation}\n{loop}"), [])
                self.assertEqual(self.advice_on(f"{operation}\n{use}\ns_branch 1f\n1:\n{guard}"),
                                 [guard])
