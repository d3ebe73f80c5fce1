"""Cycles for code whose timing follows from the sources in docs/sched-model.md."""

import random

from scheduled import ADD, LOAD, MFMA, TAKEN_BRANCH, SchedTest, loop
from support import kernel, source

EXP = "v_exp_f32 v7, v6\n"
PACKED = "v_pk_add_f32 v[4:5], v[6:7], v[6:7]\n"
WMMA = "v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]\n"


class LoneWave(SchedTest):
    def period(self, group: str, target: str) -> int:
        """The cycles that one more of `group` adds to a long run of them."""
        file = self.write("k.s", source(kernel(group * 8, "a", target) +
                                        kernel(group * 9, "b", target), target))
        short, long = self.report("sched", "--waves=1", file)["functions"]
        return int(long["cycles"] - short["cycles"])

    def test_what_runs_beneath_an_mfma(self) -> None:
        for beneath, cycles in [("", 16), (ADD * 3, 16), (ADD * 4, 20), (EXP, 20), (PACKED, 28),
                                (PACKED * 2, 32), ("s_mov_b32 s0, 0\n" * 3, 16)]:
            with self.subTest(beneath):
                self.assertEqual(self.period(MFMA + beneath, "gfx942"), cycles)

    def test_mfmas_that_shut_the_valu_out(self) -> None:
        f32 = "v_mfma_f32_16x16x4_f32 v[8:11], v0, v1, v[8:11]\n"
        self.assertEqual(self.period(f32 + ADD, "gfx942"), 36)
        wide = "v_mfma_f32_32x32x16_bf16 v[16:31], v[0:3], v[8:11], v[16:31]\n"
        self.assertEqual(self.period(wide + ADD * 6, "gfx950"), 32)
        self.assertEqual(self.period(wide + ADD * 7, "gfx950"), 36)

    def test_rates_by_target(self) -> None:
        f64 = "v_fma_f64 v[0:1], v[2:3], v[2:3], v[2:3]\n"
        for target, group, cycles in [
            ("gfx942", EXP, 16), ("gfx950", EXP, 8), ("gfx1100", EXP, 4),
            ("gfx900", f64, 32), ("gfx906", f64, 8), ("gfx90a", f64, 4),
            ("gfx900", "v_mul_lo_u32 v0, v1, v2\n", 16), ("gfx942", "s_nop 3\n", 16),
            ("gfx90a", "v_dot2_f32_f16 v0, v1, v2, v3\n", 4), ("gfx1201", WMMA, 16),
            ("gfx950", "ds_write_b128 v0, v[4:7]\n", 20),
        ]:
            with self.subTest(target=target, group=group):
                self.assertEqual(self.period(group, target), cycles)

    def test_rdna_exposes_latency(self) -> None:
        self.assertEqual(self.period(ADD, "gfx1100"), 1)
        self.assertEqual(self.period("v_add_f32 v1, v1, v2\n", "gfx1100"), 5)
        self.assertEqual(self.period("v_add_f32 v1, v1, v2\n", "gfx942"), 4)
        select = "v_cmp_lt_f32 vcc_lo, v1, v2\nv_cndmask_b32 v3, v1, v2, vcc_lo\n"
        self.assertEqual(self.period(select, "gfx1100"), 2)

    def test_s_delay_alu_takes_no_slot_and_delays_what_it_names(self) -> None:
        self.assertEqual(self.period("s_delay_alu instid0(VALU_DEP_1)\n" + ADD, "gfx1100"), 5)
        skipping = "s_delay_alu instskip(NEXT) | instid1(VALU_DEP_1)\n"
        self.assertEqual(self.period(skipping + ADD * 2, "gfx1100"), 6)

    def test_a_stall_names_the_load_that_it_waits_for(self) -> None:
        body = LOAD + LOAD.replace("v1", "v2") + "s_waitcnt vmcnt(1)\n"
        function = self.study(body, "gfx942", "--vmem-latency=300")
        stall = function["stalls"][0]
        self.assertEqual((stall["cycles"], stall["reason"]), (300 - 8, "vmem-latency"))
        self.assertEqual(stall["waits_for"]["instruction"], LOAD.strip())
        self.assertEqual(function["bound"], "vmem-latency")

    def test_each_latency_is_a_parameter(self) -> None:
        wait = "s_waitcnt vmcnt(0) lgkmcnt(0)\n"
        for name, body in [("vmem", LOAD + wait), ("lds", "ds_read_b32 v1, v5\n" + wait),
                           ("smem", "s_load_dword s0, s[4:5], 0\n" + wait),
                           ("barrier", "s_barrier\n")]:
            function = self.study(body, "gfx942", f"--{name}-latency=1000")
            self.assertEqual(function["cycles"], 1004, name)
            self.assertEqual(function["model"][f"{name}_latency"], 1000)

    def test_a_loop_is_timed_in_its_steady_state(self) -> None:
        found = self.iteration(MFMA * 8)
        self.assertEqual(found["cycles"], 7 * 16 + 4 + TAKEN_BRANCH)
        self.assertEqual((found["bound"], found["matrix_percent"]), ("mai", 94))
        self.assertEqual(found["mix"], {"mai": 8, "branch": 1})
        self.assertEqual(self.iteration(WMMA * 4, "gfx1201")["cycles"], 64)

    def test_loads_that_run_ahead_share_their_latency(self) -> None:
        for ahead in range(4):
            found = self.iteration(f"{LOAD}s_waitcnt vmcnt({ahead})\n", "gfx942",
                                   "--vmem-latency=1200")
            self.assertAlmostEqual(found["cycles"], 1224 / (ahead + 1), delta=3)

    def test_a_queue_that_fills_slowly_still_sets_the_pace(self) -> None:
        found = self.iteration("global_store_dwordx4 v0, v[8:11], s[4:5]\n" + ADD * 25)
        self.assertEqual((found["cycles"], found["bound"]), (170, "vmem"))

    def test_work_that_is_only_queued_is_not_the_limit(self) -> None:
        self.assertEqual(self.study((LOAD + MFMA) * 4)["bound"], "mai")

    def test_the_first_iteration_waits_for_the_prologue(self) -> None:
        function = self.study(LOAD + loop("s_waitcnt vmcnt(0)\n" + ADD))
        self.assertEqual(function["loops"][0]["cycles"], 8 + TAKEN_BRANCH)
        self.assertEqual(function["cycles"], 500 + 8 + TAKEN_BRANCH)

    def test_the_longer_side_of_a_branch_is_timed(self) -> None:
        function = self.study("s_cbranch_scc0 .Lelse\n" + ADD + "s_branch .Lend\n"
                              ".Lelse:\n" + ADD * 10 + ".Lend:\n")
        self.assertEqual(function["cycles"], TAKEN_BRANCH + 40)
        self.assertEqual([region.get("off_path", False) for region in function["regions"]],
                         [False, True, False, False])

    def test_an_outer_loop_counts_each_inner_one_once(self) -> None:
        depth = 3000
        body = ADD
        for level in range(depth):
            body = loop(ADD + body, str(level))
        function = self.study(body)
        self.assertEqual([(found["depth"], found["cycles"]) for found in function["loops"]],
                         [(n + 1, 4 + (depth - n) * (4 + TAKEN_BRANCH)) for n in range(depth)])
        self.assertEqual(function["cycles"], function["loops"][0]["cycles"])

    def test_a_subroutine_is_charged_to_each_call(self) -> None:
        call = "s_call_b64 s[20:21], .Lsub\n"
        function = self.study(loop(call * 2) + "s_endpgm\n.Lsub:\n" + ADD * 20 +
                              "s_setpc_b64 s[20:21]\n")
        self.assertEqual([found["cycles"] for found in (function, *function["loops"])],
                         [2 * (80 + 2 * TAKEN_BRANCH) + TAKEN_BRANCH] * 2)

    def test_targets_say_whether_they_were_compared(self) -> None:
        for target, validated in [("gfx942", True), ("gfx1201", True), ("gfx90a", False),
                                  ("gfx803", False), ("gfx1030", False), ("gfx1250", False)]:
            self.assertEqual(self.study(ADD, target)["model"]["validated"], validated, target)


class SeveralWaves(SchedTest):
    def test_the_default_is_the_occupancy(self) -> None:
        file = self.write("k.s", source(kernel(ADD, lds=32768)))
        function = self.report("sched", file)["functions"][0]
        self.assertEqual((function["waves_per_simd"], function["limited_by"]), (2, "lds"))

    def test_they_share_a_unit(self) -> None:
        found = self.iteration(MFMA * 16, "gfx942", "--waves=4")
        self.assertAlmostEqual(found["cycles"], 4 * 16 * 16, delta=20)
        self.assertEqual((found["bound"], found["cycles_alone"]), ("mai", 264))

    def test_they_hide_latency_until_a_unit_is_full(self) -> None:
        body = LOAD + "s_waitcnt vmcnt(0)\n" + ADD * 30
        alone = self.iteration(body)["cycles"]
        four, eight = (self.iteration(body, "gfx942", f"--waves={n}") for n in (4, 8))
        self.assertAlmostEqual(four["cycles"], alone, delta=alone / 20)
        self.assertAlmostEqual(eight["cycles"], 8 * 30 * 4, delta=alone / 20)
        self.assertEqual(eight["bound"], "valu")

    def test_different_units_overlap(self) -> None:
        body = ADD * 32 + "s_mov_b32 s0, 0\n" * 32
        self.assertLess(self.iteration(body, "gfx942", "--waves=2")["cycles"],
                        1.1 * self.iteration(body)["cycles"])

    def test_random_control_flow_keeps_its_bounds(self) -> None:
        """Jumps go anywhere, so some loops are irreducible, overlap or never end."""
        chance = random.Random(1)
        pool = [ADD, ADD, EXP, LOAD, "ds_read_b32 v2, v5\n", "s_waitcnt vmcnt(0)\n", "s_nop 1\n",
                "s_waitcnt lgkmcnt(1)\n", "s_barrier\n", "s_mov_b32 s0, 0\n"]
        for target in ["gfx942", "gfx1100"]:
            kernels = "".join(kernel("".join(
                f".L{n}_{block}:\n" + "".join(chance.choices(pool, k=chance.randrange(12))) +
                chance.choice(["s_cbranch_scc1"] * 4 + ["s_branch"]) +
                f" .L{n}_{chance.randrange(8)}\n" for block in range(8)), f"k{n}", target)
                for n in range(100))
            file = self.write("k.s", source(kernels, target))
            for function in self.report("sched", "--annotate", "--waves=5", file)["functions"]:
                steps = function["listing"]
                self.assertEqual(sum(region["cycles"] for region in function["regions"]),
                                 sum(step["cycles"] for step in steps))
                for found in function["loops"]:
                    self.assertEqual(found["route"][0]["begin"], found["begin"])
                    self.assertGreaterEqual(found["cycles"], 0.9 * found["cycles_alone"])
                    self.assertLessEqual(found["cycles"], 5 * found["cycles_alone"] + 5)
