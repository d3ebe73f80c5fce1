"""`wavelint run` leaves the command as it would be without it. No runtime is needed for these."""

import os
import pty
import signal
import subprocess
import sys
import unittest

from support import TIMEOUT_SECONDS, WAVELINT, ProgramTest

WAITER = """import signal, sys, time
seen = []
signal.signal(signal.{0}, lambda *_: seen.append(1))
print("ready", flush=True)
while not seen:
    time.sleep(0.01)
time.sleep(0.2)
sys.exit(40 + len(seen))
"""


class Command(ProgramTest):
    def test_streams_and_status_pass_through(self) -> None:
        done = self.wavelint("run", "--", "sh", "-c", "cat; echo oops >&2; exit 7", status=7,
                             input="hello\n")
        self.assertEqual(done.stdout, "hello\n")
        self.assertTrue(done.stderr.startswith("oops\n"))

    def test_nothing_checked_does_not_look_clean(self) -> None:
        self.assertIn("nothing was checked: the command did not start ROCm's runtime",
                      self.wavelint("run", "--", "true").stderr)

    def test_options_after_the_command_are_the_commands(self) -> None:
        for start in [["--"], []]:
            done = self.wavelint("run", *start, "printf", "%s|", "--fix", "-o", "--", "a b", "")
            self.assertEqual(done.stdout, "--fix|-o|--|a b||")

    def test_death_by_signal_passes_through(self) -> None:
        self.wavelint("run", "--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)

    def test_a_command_that_cannot_run(self) -> None:
        self.assertIn("cannot run ./absent", self.wavelint("run", "./absent", status=127).stderr)
        self.wavelint("run", "./" + self.write("data", ""), status=126)
        self.assert_refused("run needs -- COMMAND", "run")

    def test_the_command_inherits_signals_and_files_unchanged(self) -> None:
        def ignore() -> None:
            for number in (signal.SIGHUP, signal.SIGCHLD, signal.SIGXFSZ):
                signal.signal(number, signal.SIG_IGN)

        for command in [["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]]:
            for before in [None, ignore]:
                plain = subprocess.check_output(command, text=True, preexec_fn=before)
                done = self.wavelint("run", "-o", "report", "--", *command, preexec_fn=before)
                self.assertEqual(done.stdout, plain)

    def test_a_signal_reaches_the_command_and_the_report_is_still_made(self) -> None:
        with subprocess.Popen([WAVELINT, "run", "-o", "report", "--", sys.executable, "-c",
                               WAITER.format("SIGTERM")], cwd=self.home, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as process:
            process.stdout.readline()
            process.terminate()
            self.assertEqual(process.wait(TIMEOUT_SECONDS), 41)
        self.assertTrue(self.read("report"))

    def test_a_signal_to_the_whole_group_does_not_cost_the_report(self) -> None:
        for _ in range(20):
            done = self.wavelint("run", "sh", "-c", "kill -TERM 0", status=-signal.SIGTERM,
                                 start_new_session=True)
            self.assertIn("nothing was checked", done.stderr)

    def test_ctrl_c_reaches_the_command_once(self) -> None:
        process, terminal = pty.fork()
        if process == 0:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.execv(WAVELINT, [WAVELINT, "run", sys.executable, "-c", WAITER.format("SIGINT")])
        os.read(terminal, 100)
        os.write(terminal, b"\x03")
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]), 41)
        os.close(terminal)

    def test_mistakes_in_the_options_show_before_the_command_starts(self) -> None:
        self.write("file", "")
        self.write("app.py", "print()\n")
        for options in [["--baseline", "absent"], ["-o", "absent/report"], ["--save", "file/dir"],
                        ["--write-baseline", "absent/b"], ["--fail-on", "often"], ["-o", "app.py"]]:
            with self.subTest(options):
                self.wavelint("run", *options, "--", "touch", "started", "app.py", status=2)
                self.assertFalse((self.home / "started").exists())

    def test_leaves_nothing_behind(self) -> None:
        self.wavelint("run", "--", "false", status=1, env=os.environ | {"TMPDIR": "."})
        self.assertEqual(list(self.home.iterdir()), [])

    def test_says_if_it_has_nowhere_to_work(self) -> None:
        done = self.wavelint("run", "true", status=2, env=os.environ | {"TMPDIR": "absent"})
        self.assertIn("name another directory in TMPDIR", done.stderr)

    def test_keeps_other_tools(self) -> None:
        done = self.wavelint("run", "printenv", "HSA_TOOLS_LIB",
                             env=os.environ | {"HSA_TOOLS_LIB": "other.so"})
        self.assertRegex(done.stdout, r"^other.so /.*/libwavelint-hook.so\n$")


if __name__ == "__main__":
    unittest.main()
