"""Whatever goes wrong, it is named, no time is reported, and everything is released."""

import errno

from machine import BRIEFLY, GPUS, MachineTest

# It uses every kind of memory, and the power state.
CALL = ("-k", "spill", "--grid", "2", "--block", "64", "-a", "buf:4K:random", "-a", "u32:3",
        "--clock", "peak", *BRIEFLY)
RESET, MEMORY_LOST, GUILTY = 1, 2, 4


class Failures(MachineTest):
    def test_a_failure_of_each_request(self):
        for target in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"]:
            self.prepare(target)
            self.time(*CALL)
            calls = self.events("exit")[0]["calls"]
            self.assertGreater(calls, 50)
            for call in range(1, calls + 1):
                with self.subTest(target=target, call=call):
                    self.install(target, fail_at=call)
                    done = self.time(*CALL, status=None)
                    [failure] = self.events("failure")
                    self.assertEqual(done.returncode, 0 if failure["harmless"] else 2)
                    self.assertEqual("median" in done.stdout, failure["harmless"])
                    if not failure["harmless"]:
                        self.assertRegex(done.stderr, "wavelint: .*: cannot .*: ")

    def assert_reported(self, message, targets=("gfx942",), **trouble):
        """In the first dispatch, and later among the repeats."""
        for target in targets:
            for submission in (1, 2):
                with self.subTest(target=target, submission=submission, **trouble):
                    self.prepare(target, trouble_at=submission, **trouble)
                    self.write("report", "old")
                    done = self.time(*CALL, "-o", "report", "--save", f"0=out{submission}",
                                     "--timeout", "3", status=2)
                    self.assertRegex(done.stderr, r"k.hsaco \(\w+\) spill: " + message)
                    self.assertEqual(self.read("report"), "old")
                    self.assertFalse((self.home / "out1").exists())
                    self.assertEqual([each["state"] for each in self.events("power")], [4, 0])

    def test_a_hang(self):
        self.assert_reported("hang: .* after 3 s", GPUS, hangs=1)
        self.assertTrue(0 < self.events("wait")[-1]["seconds"] <= 3)

    def test_every_wait_has_a_timeout_by_default(self):
        self.prepare("gfx1100")
        self.time(*CALL)
        self.assertEqual([0 < each["seconds"] <= 15 for each in self.events("wait")], [True] * 3)

    def test_a_reset_for_this_kernel(self):
        self.assert_reported("reset: the kernel hung.*lost its memory", GPUS,
                             fence_error=errno.ETIME, reset_flags=RESET | MEMORY_LOST | GUILTY)
        self.assert_reported("reset: the kernel hung", fence_error=errno.ENODATA)
        # Older drivers signal the fence as if all were well.
        self.assert_reported("reset: the kernel hung", reset_flags=RESET | GUILTY)

    def test_a_reset_for_another_program(self):
        self.assert_reported("reset: .*does not blame", reset_flags=RESET)
        self.assert_reported("reset: .*does not blame", submit_error=errno.ECANCELED)

    def test_a_page_fault(self):
        self.assert_reported("page fault: .*0xdead000", fault_address=0xdead000)
        self.assert_reported("page fault", fault_address=0x1000, fence_error=errno.ETIME)

    def test_a_job_that_never_ran(self):
        self.assert_reported("the GPU finished without writing", skips_job=1)
