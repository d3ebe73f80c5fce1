"""wavelint diff."""

from scheduled import ADD, MFMA, SchedTest, loop
from support import kernel, source

HAZARD = MFMA + "v_add_f32 v4, v8, v8\n"


class Diff(SchedTest):
    def test_the_same_code_in_another_form_and_order(self) -> None:
        first, second = kernel(HAZARD, "a"), kernel(loop(ADD), "b")
        files = self.write("old.s", source(first + second)), self.assemble("new.o", second + first)
        self.assertEqual(self.wavelint("diff", *files).stdout,
                         "0 functions changed, 0 added, 0 removed, 2 unchanged; 0 failing\n")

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
