"""Waves that barriers tie together, the work that they do, and what the page is told of them."""

from typing import Any

from scheduled import ADD, LOAD, MFMA, SchedTest, loop, ping_pong
from support import kernel, source

BARRIER = "s_barrier\n"
READS = "ds_read_b64 v[2:3], v20\n" * 24 + "s_waitcnt lgkmcnt(0)\n"
PHASES = READS + BARRIER + MFMA * 32 + BARRIER
SPLIT = "v_readfirstlane_b32 s20, v0\ns_cmp_lt_u32 s20, 256\ns_cbranch_scc1 .Lfirst\n"


class Workgroup(SchedTest):
    def eight_waves(self, text: str, *options: str) -> Any:
        file = self.write("k.s", source(text))
        return self.report("sched", "--block=512", *options, file)["functions"][0]

    def test_staggered_halves_overlap_their_phases(self) -> None:
        function = self.eight_waves(ping_pong(PHASES))
        self.assertEqual((function["waves_per_simd"], function["waves_of_one_workgroup"]), (2, 2))
        (found,) = function["loops"]
        self.assertTrue(found["staggered"])
        self.assertAlmostEqual(found["cycles"], 2 * 32 * 16, delta=30)
        (in_step,) = self.eight_waves(ping_pong(PHASES, staggered=False))["loops"]
        self.assertGreater(in_step["cycles"], 2 * 32 * 16 + 2 * 24 * 16)

    def test_a_phase_lasts_as_long_as_its_slower_wave(self) -> None:
        (found,) = self.eight_waves(ping_pong(READS * 2 + BARRIER + MFMA * 8 + BARRIER))["loops"]
        self.assertAlmostEqual(found["cycles"], 2 * 48 * 16 + 200, delta=100)

    def test_waves_with_loops_of_their_own_keep_pace(self) -> None:
        body = (SPLIT + loop(READS + BARRIER, "second") + "s_endpgm\n" +
                loop(MFMA * 64 + BARRIER, "first"))
        reads, products = self.eight_waves(kernel(body, lds=65536))["loops"]
        self.assertEqual(reads["cycles"], products["cycles"])
        self.assertAlmostEqual(products["cycles"], 64 * 16, delta=30)
        self.assertAlmostEqual(products["flops_per_cycle"], 2048, delta=60)

    def test_priority_and_then_age_decide_who_issues(self) -> None:
        def first_to_finish(raise_second: str) -> int:
            body = (SPLIT + raise_second + loop(ADD * 40 + BARRIER, "second") + "s_endpgm\n" +
                    loop(ADD * 40 + BARRIER, "first")).replace(".Lsecond:\n",
                                                               ".Lsecond:\n" + raise_second)
            found = self.eight_waves(kernel(body, lds=65536), "--annotate")["loops"][1]
            lost = {wave["wave"]: sum(issue[3] for issue in wave["issues"] if len(issue) > 2)
                    for wave in found["timeline"]["waves"]}
            return int(min(lost, key=lambda number: lost[number]))

        self.assertEqual(first_to_finish(""), 0)
        self.assertEqual(first_to_finish("s_setprio 1\n"), 4)

    def test_each_wave_has_a_lane_without_gaps(self) -> None:
        function = self.eight_waves(ping_pong(PHASES), "--annotate")
        timeline = function["loops"][0]["timeline"]
        self.assertEqual([(wave["wave"], wave["barriers_behind"]) for wave in timeline["waves"]],
                         [(0, 0), (4, 1)])
        for wave in timeline["waves"]:
            time = wave["issues"][0][1]
            self.assertLessEqual(time, 0)
            for index, start, *waits in wave["issues"]:
                self.assertEqual(start, time)
                time += sum(waits[:2]) + function["listing"][index]["issue"]
            self.assertGreaterEqual(time, timeline["cycles"])

    def test_asking_for_timelines_changes_no_figure(self) -> None:
        file = self.program(loop(ADD * 30, "a") + loop(LOAD + "s_waitcnt vmcnt(0)\n" + ADD * 20))
        plain, annotated = (self.report("sched", *more, file)["functions"][0]
                            for more in ([], ["--annotate"]))
        self.assertEqual(plain["regions"], annotated["regions"])

    def test_occupancy_uses_the_lds_of_the_launch(self) -> None:
        self.assertEqual(self.report("sched", "--lds=32768",
                                     self.program(ADD))["functions"][0]["occupancy"], 2)


class Work(SchedTest):
    def test_flops_and_the_share_of_peak(self) -> None:
        for target, text, flops, peak in [
            ("gfx942", MFMA, 2 * 16 * 16 * 16, 100), ("gfx950", MFMA, 2 * 16 * 16 * 16, 50),
            ("gfx942", "v_mfma_f32_4x4x4_16b_f16 v[8:11], v[0:1], v[2:3], v[8:11]\n", 2048, 50),
            ("gfx90a", "v_mfma_f64_16x16x4f64 v[8:15], v[0:1], v[2:3], v[8:15]\n", 2048, 100),
            ("gfx950", "v_mfma_f32_32x32x16_bf16 v[16:31], v[0:3], v[8:11], v[16:31]\n",
             32768, 100),
            ("gfx1201", "v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]\n", 8192, 100),
        ]:
            with self.subTest(target=target, text=text):
                found = self.iteration(text * 200, target)
                self.assertEqual(found["matrix_flops"], 200 * flops)
                self.assertAlmostEqual(found["peak_percent"], peak, delta=1)

    def test_bytes(self) -> None:
        found = self.iteration(LOAD + "global_load_ushort v2, v0, s[4:5]\n"
                               "scratch_load_dword v3, off, off\n"
                               "ds_read2_b32 v[4:5], v0 offset1:1\n")
        self.assertEqual((found["global_bytes"], found["lds_bytes"]), (64 * 6, 64 * 8))

    def test_the_main_loop_is_not_the_longer_remainder(self) -> None:
        function = self.study(loop(MFMA * 2 + "s_sleep 9\n", "rest") + loop(MFMA * 8))
        self.assertEqual((function["main_loop"], function["main_loop_reason"]),
                         (1, "it does the most matrix FLOPs"))

    def test_what_lies_before_a_header_is_known_to_be_in_its_loop(self) -> None:
        function = self.study("s_branch .Lhead\n.Ltop:\ns_nop 3\n"
                              "; sched_barrier mask(0x00000000)\n" + ADD +
                              ".Lhead:\n" + ADD + "s_cbranch_scc1 .Ltop\n")
        for item in function["advice"][0], function["barriers"][0]:
            self.assertLess(item["address"], function["loops"][0]["begin"])
            self.assertEqual(item["loop"], 0)
