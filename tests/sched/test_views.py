"""The text and JSON of `sched`, and what it does with input that it cannot time."""

from scheduled import ADD, LOAD, MFMA, SchedTest, loop
from support import ROOT, kernel, source

BODY = loop(LOAD + MFMA + "s_waitcnt vmcnt(0)\nv_mov_b32 v4, v1\n")


class Views(SchedTest):
    def test_the_summary_of_a_loop(self) -> None:
        text = self.wavelint("sched", "--waves=1", self.program(BODY)).stdout
        self.assertIn("  loop 0x0-0x1c (k.s:8), depth 1: 528 cycles, bound by vmem-latency\n"
                      "    busy:  mai 3%, valu 1%, vmem 8%\n"
                      "    mix:   1 valu, 1 mai, 1 vmem, 1 wait, 1 branch\n"
                      "    work:  8192 matrix FLOPs, 256 global and 0 LDS bytes a wave\n"
                      "           62 FLOPs a cycle and CU, 3% of peak\n"
                      "    stall: 492 cycles (vmem-latency) at 0x10 s_waitcnt vmcnt(0) (k.s:10)\n"
                      f"           waits for 0x0 {LOAD.strip()} (k.s:8)\n", text)
        self.assertIn("gfx942: the model has been compared", text)
        self.assertIn("has NOT been compared",
                      self.wavelint("sched", self.program(ADD, "gfx900")).stdout)

    def test_the_listing(self) -> None:
        text = self.wavelint("sched", "--annotate", "--waves=1", self.program(BODY)).stdout
        self.assertRegex(text, r"\n +10 +496 +492  s_waitcnt vmcnt\(0\) +; vmem-latency, "
                               r"waits for 0x0 ; k.s:10\n")

    def test_advice_is_capped_unless_all_is_asked_for(self) -> None:
        file = self.program(("s_nop 0\n" + ADD) * 7)
        self.assertIn("and 2 more", self.wavelint("sched", file).stdout)
        self.assertEqual(self.wavelint("sched", "--all", file).stdout.count("needless-nop"), 7)

    def test_any_number_of_threads_gives_the_same_bytes(self) -> None:
        for form in ["text", "json", "html"]:
            one, many = (self.wavelint("sched", "--format", form, jobs, ROOT / "samples").stdout
                         for jobs in ["-j1", "-j4"])
            self.assertEqual(one, many)

    def test_a_bad_input_does_not_hide_the_others(self) -> None:
        report = self.report("sched", "missing.co", self.program(ADD), status=2)
        self.assertEqual((len(report["functions"]), len(report["problems"])), (1, 1))

    def test_code_that_cannot_be_followed_is_a_problem(self) -> None:
        file = self.program(ADD + ".long 0xffffffff\n")
        done = self.wavelint("sched", file, status=2)
        self.assertIn("Not everything could be timed", done.stdout)

    def test_a_name_cannot_steer_the_terminal(self) -> None:
        file = self.write("k.s", source(kernel(ADD, "a\x1b[2Jb")))
        for command in [["sched", file], ["diff", self.program(ADD, name="other.s"), file]]:
            self.assertIn(r"a\x1b[2Jb", self.wavelint(*command).stdout)

    def test_numbers_out_of_range(self) -> None:
        for option in ["--waves=0", "--waves=21", "--vmem-latency=10001", "--lds-latency=x"]:
            self.assert_refused(option.split("=")[0], "sched", option, self.program(ADD))
