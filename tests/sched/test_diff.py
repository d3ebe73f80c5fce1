"""wavelint diff."""

from typing import Any

from scheduled import ADD, LOAD, MFMA, SchedTest, loop
from support import kernel, source

HAZARD = MFMA + "v_add_f32 v4, v8, v8\n"
LATENCY_BOUND = loop(LOAD + "s_waitcnt vmcnt(0)\nv_mov_b32 v2, v1\n")


class Diff(SchedTest):
    def compare(self, old: str, new: str, *options: str, status: int = 0) -> Any:
        """`old` and `new` are kernels for gfx942."""
        return self.report("diff", *options, self.write("old.s", source(old)),
                           self.write("new.s", source(new)), status=status)

    def test_the_same_code_in_another_form_and_order(self) -> None:
        first, second = kernel(HAZARD, "a"), kernel(loop(ADD), "b")
        files = self.write("old.s", source(first + second)), self.assemble("new.o", second + first)
        self.assertEqual(self.wavelint("diff", *files).stdout,
                         "0 functions changed, 0 added, 0 removed, 2 unchanged; 0 failing\n")

    def test_the_threshold_fails_a_slower_loop(self) -> None:
        old, new = kernel(loop(ADD * 20)), kernel(loop(ADD * 22))
        (function,) = self.compare(old, new, "--waves=1", status=1)["functions"]
        change = function["cycle_changes"][1]
        self.assertEqual((change["old"], change["new"], change["percent"]), (100, 108, 8))
        self.compare(old, new, "--waves=1", "--threshold=8%")
        self.compare(old, new, "--waves=1", "--threshold=7.9", status=1)
        self.compare(old, new, "--threshold=never")
        self.assertIn("100 -> 108 cycles (+8.0%), over the threshold",
                      self.wavelint("diff", "--waves=1", "old.s", "new.s", status=1).stdout)
        self.compare(new, old, "--threshold=0")

    def test_a_delay_that_other_waves_hide_fails_too(self) -> None:
        self.compare(kernel(loop(ADD * 20)), kernel(loop(ADD * 20 + "s_nop 7\n")), status=1)

    def test_occupancy_counts_as_far_as_it_costs_time(self) -> None:
        full, halved = kernel(LATENCY_BOUND), kernel(LATENCY_BOUND, lds=16384)
        (function,) = self.compare(full, halved, status=1)["functions"]
        self.assertEqual([(function[side]["occupancy"], function[side]["lds_bytes"])
                          for side in ("old", "new")], [(8, 0), (4, 16384)])
        self.compare(halved, full)
        self.compare(kernel(loop(MFMA * 20)), kernel(loop(MFMA * 20), lds=16384))

    def test_registers(self) -> None:
        self.compare(kernel(ADD), kernel(ADD).replace("next_free_vgpr 64", "next_free_vgpr 48"))
        self.assertIn("VGPRs: 64 -> 48", self.wavelint("diff", "old.s", "new.s").stdout)

    def test_only_new_findings_fail(self) -> None:
        never = "--threshold=never"
        self.compare(kernel(HAZARD), kernel(ADD + HAZARD), never)
        twice = kernel(HAZARD + "s_nop 15\n" + HAZARD)
        (function,) = self.compare(kernel(HAZARD), twice, never, status=1)["functions"]
        self.assertEqual([found["rule"] for found in function["new_findings"]], ["mfma-valu-read"])
        self.compare(kernel(HAZARD), twice, never, "--fail-on=never")
        (function,) = self.compare(kernel(HAZARD), kernel(MFMA), never)["functions"]
        self.assertEqual((len(function["gone_findings"]), function["new_findings"]), (1, []))

    def test_waived_findings_do_not_count(self) -> None:
        waived = HAZARD.rstrip() + " ; wavelint: allow(mfma-valu-read) tested\n"
        self.compare(kernel(MFMA + ADD), kernel(waived), "--threshold=never")

    def test_added_and_removed_kernels(self) -> None:
        report = self.compare(kernel(ADD, "a"), kernel(ADD, "b"))
        self.assertEqual([(found["function"], found["status"]) for found in report["functions"]],
                         [("a", "removed"), ("b", "added")])
        self.compare(kernel(ADD, "a"), kernel(ADD, "a") + kernel(HAZARD, "b"), status=1)

    def test_a_chosen_kernel_may_be_on_one_side_only(self) -> None:
        old, new = kernel(ADD, "a"), kernel(ADD, "b")
        for name, status in [("a", "removed"), ("b", "added")]:
            (function,) = self.compare(old, new, "-k", name)["functions"]
            self.assertEqual((function["function"], function["status"]), (name, status))
        (problem,) = self.compare(old, new, "-k", "c", status=2)["problems"]
        self.assertIn("'c' matches no function", problem["message"])

    def test_different_loops_are_not_paired(self) -> None:
        self.compare(kernel(loop(ADD, "a") + loop(ADD * 9, "b")), kernel(loop(ADD * 10)))
        self.assertIn("the loops differ", self.wavelint("diff", "old.s", "new.s").stdout)

    def test_kernels_pair_by_processor(self) -> None:
        for side, body in [("old", ADD), ("new", ADD * 9)]:
            self.assemble(f"{side}/a.o", kernel(ADD, target="gfx90a"), "gfx90a")
            self.assemble(f"{side}/b.o", kernel(body))
        (function,) = self.report("diff", "old", "new", status=1)["functions"]
        self.assertEqual(function["target"], "gfx942")
        self.assertIn("(gfx90a -> gfx942)",
                      self.wavelint("diff", "old/a.o", "new/b.o", status=1).stdout)

    def test_an_unreadable_side_adds_and_removes_nothing(self) -> None:
        file = self.program(ADD)
        for sides in (file, "no.s"), ("no.s", file):
            self.assertEqual(self.report("diff", *sides, status=2)["functions"], [])

    def test_a_side_that_cannot_be_read_is_never_clean(self) -> None:
        file = self.program(ADD)
        self.assertEqual(self.report("diff", file, "no.s", status=2)["problems"][0]["path"], "no.s")
        self.assertIn("not everything could be compared",
                      self.wavelint("diff", "no.s", file, status=2).stdout)
        for wrong in ["-1", "nan", "5x", ""]:
            self.assert_refused("--threshold takes", "diff", f"--threshold={wrong}", file, file)
