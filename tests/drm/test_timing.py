"""From timestamps to the report."""

import errno

from machine import AXPY, BRIEFLY, GPUS, MachineTest
from support import kernel, source


class Timing(MachineTest):
    def test_statistics_in_each_generation(self):
        for target in GPUS:
            with self.subTest(target=target):
                self.prepare(target)
                report = self.timed(*AXPY, "--warmup", "30", "--repeat", "25")
                time = report["time"]
                self.assertEqual([time[name + "_ns"] for name in
                                  ("first", "minimum", "median", "maximum", "empty")],
                                 [50000, 50000, 52000, 54000, 3000])
                self.assertAlmostEqual(time["spread"], 2 / 52)
                self.assertEqual((time["warmups"], time["repeats"]), (30, 25))
                self.assertEqual(time["samples_ns"],
                                 [each["ns"] for each in self.dispatches()[-25:]])
                cycles = None if target.startswith(("gfx94", "gfx95", "gfx11", "gfx12")) else 104000
                self.assertEqual(report["clock"],
                                 {"mode": "auto", "mhz": 2000, "median_cycles": cycles})
                self.assertTrue(report["faults_visible"])
                self.assertEqual(any("one XCC" in note for note in report["notes"]),
                                 target in ("gfx942", "gfx950"))

    def test_the_text(self):
        self.prepare("gfx942")
        text = self.time(*AXPY, "--warmup", "30", "--repeat", "25").stdout
        for part in ["axpy in k.hsaco (gfx942)\n", "grid 4,1,1, block 128,1,1, wave64",
                     "median 52.00 us, minimum 50.00 us, maximum 54.00 us, spread 3.8%",
                     "25 timed with warm caches, after 30", "3.00 us for a dispatch",
                     "2000 MHz (auto); no cycles", "estimate",
                     "note: a submission reaches one XCC, 38 of the 304"]:
            self.assertIn(part, text)

    def test_the_estimate_counts_the_rounds_of_the_grid(self):
        self.prepare("gfx942")
        # 38 units hold 8 waves on each of 4 SIMDs, but only one block if it takes all the LDS.
        for options, waves, rounds in [(("--grid", "1"), 1, 1), (("--grid", "304"), 8, 1),
                                       (("--grid", "305"), 8, 2),
                                       (("--grid", "304", "--lds", "64K"), 1, 8)]:
            estimate = self.timed(*AXPY, *BRIEFLY, "--block", "256", *options)["estimate"]
            self.assertEqual((estimate["waves_per_simd"], estimate["rounds"]), (waves, rounds))
            self.assertGreater(estimate["wave_cycles"], 0)
            self.assertAlmostEqual(estimate["ns"], rounds * estimate["wave_cycles"] / 2.1, 3)

    def test_no_sample_has_cold_caches_unless_asked(self):
        self.prepare("gfx1100")
        self.time(*AXPY, "--warmup", "0", "--repeat", "200")
        self.assertEqual(sum(not each["cold"] for each in self.dispatches()), 200)
        self.time(*AXPY, "--warmup", "0", "--repeat", "200", "--cold")
        self.assertEqual([each["cold"] for each in self.dispatches()], [True] * 201)

    def test_submissions_stay_short(self):
        for milliseconds, warmups, repeats in [(1, 99, 100), (30, 3, 33), (600, 0, 5)]:
            self.prepare("gfx90a", kernel_ns=milliseconds * 10**6)
            time = self.timed(*AXPY)["time"]
            self.assertEqual((time["warmups"], time["repeats"]), (warmups, repeats))
            longest = max(each["ns"] for each in self.events("submission"))
            self.assertLess(longest, (max(milliseconds, 100) + 1) * 10**6)

    def test_a_short_kernel_warms_up_for_as_long(self):
        self.prepare("gfx90a", kernel_ns=20000, step_ns=0)
        self.assertEqual(self.timed(*AXPY)["time"]["warmups"], 5000)

    def test_a_dispatch_near_the_limit_is_not_repeated(self):
        self.prepare("gfx90a", kernel_ns=1200 * 10**6)
        report = self.timed(*AXPY, "--repeat", "3")
        self.assertEqual((len(self.dispatches()), report["time"]["samples_ns"]), (1, [1.2e9]))
        self.assertIn("not repeated", report["notes"][0])
        self.assertEqual(self.timed(*AXPY, "--repeat", "3", "--force")["time"]["repeats"], 3)

    def test_a_kernel_faster_than_a_tick(self):
        self.prepare("gfx1201", kernel_ns=0, step_ns=0)
        time = self.timed(*AXPY, "--warmup", "10")["time"]
        self.assertEqual((time["median_ns"], time["spread"], time["repeats"]), (0, 0, 100))

    def test_clocks_are_held_only_if_asked(self):
        self.prepare("gfx1100")
        for mode, states in [("auto", []), ("standard", [1, 0]), ("peak", [4, 0])]:
            self.assertEqual(self.timed(*AXPY, *BRIEFLY, "--clock", mode)["clock"]["mode"], mode)
            self.assertEqual([each["state"] for each in self.events("power")], states)

    def test_a_driver_that_offers_less(self):
        self.prepare("gfx1100", power_error=errno.EBUSY, clock_mhz=0, reports_faults=0)
        report = self.timed(*AXPY, *BRIEFLY, "--clock", "peak")
        self.assertEqual(report["clock"], {"mode": "auto", "mhz": None, "median_cycles": None})
        self.assertIn("another program holds them", report["notes"][0])
        self.assertIn("not reported", self.time(*AXPY, *BRIEFLY).stdout)

    def test_mi300_has_no_steady_clocks(self):
        for number in (errno.EINVAL, errno.EOPNOTSUPP):
            self.prepare("gfx942", power_error=number)
            notes = self.timed(*AXPY, *BRIEFLY, "--clock", "peak")["notes"]
            self.assertIn("gfx942 has no `peak` or `standard` level", notes[0])

    def test_gfx1013_is_refused(self):
        self.prepare("gfx1010", gc_version=10 << 16 | 1 << 8 | 3)
        self.assert_not_run("gfx1013 is known to be broken", *AXPY)

    def test_unseen_faults_are_admitted(self):
        for settings, reason in [({"virtual": 1}, "virtual function"),
                                 ({"reports_faults": 0}, "too old")]:
            self.prepare("gfx90a", **settings)
            report = self.timed(*AXPY, *BRIEFLY)
            self.assertFalse(report["faults_visible"])
            self.assertRegex(report["notes"][0], f"page faults cannot be seen.*{reason}")

    def test_fp8_results_of_gfx942_are_not_saved(self):
        call = ("--grid", "1", "--block", "64", "-a", "buf:1K", *BRIEFLY, "--force")
        for target, status in ("gfx942", 2), ("gfx950", 0):
            self.install(target)
            self.write("k.hsaco", source(kernel("v_cvt_f32_bf8 v0, v1", target=target), target))
            self.time(*call)
            errors = self.time(*call, "--save", "0=out", status=status).stderr
            self.assertEqual("v_cvt_f32_bf8" in errors, status == 2)
            self.assertEqual((self.home / "out").exists(), status == 0)

    def test_triton_json_gives_the_block_and_the_lds(self):
        self.install("gfx942")
        self.assemble("k.hsaco", kernel(""))
        self.write("k.json", '{"name": "k", "num_warps": 2, "warp_size": 64, "shared": 2048}')
        for options, lds in ((), 2048), (("--lds", "4K"), 4096):
            dispatch = self.timed("--grid", "1", *BRIEFLY, *options)["dispatch"]
            self.assertEqual((dispatch["block"], dispatch["lds_bytes"]), ([128, 1, 1], lds))
