"""Where output goes: files, links, pipes, terminals, and what happens when it cannot."""

import contextlib
import os
import pty
import resource
import signal
import stat
import subprocess
import time

from inputs import SPACING, KernelTest
from support import WAVELINT


class Files(KernelTest):
    def setUp(self) -> None:
        super().setUp()
        self.input = self.build("k.o", k=SPACING * 300)
        self.listing = self.wavelint("disasm", self.input).stdout

    def assert_only(self, *names: str) -> None:
        self.assertEqual(sorted(os.listdir(self.home)), sorted([self.input, *names]))

    def mode(self, name: str) -> int:
        return stat.S_IMODE((self.home / name).stat().st_mode)

    def test_a_new_file_follows_the_umask(self) -> None:
        self.assertEqual(self.wavelint("disasm", self.input, "-o", "out", umask=0o027).stdout, "")
        self.assertEqual((self.read("out"), self.mode("out")), (self.listing, 0o640))
        self.assert_only("out")

    def test_a_replaced_file_keeps_its_permissions(self) -> None:
        (self.home / self.write("out", "old")).chmod(0o604)
        self.wavelint("disasm", self.input, "-o", "out")
        self.assertEqual((self.read("out"), self.mode("out")), (self.listing, 0o604))

    def test_a_link_is_written_through(self) -> None:
        (self.home / "a").mkdir()
        (self.home / "a" / "link").symlink_to("target")
        for _ in "dangling", "existing":
            self.wavelint("disasm", self.input, "-o", "a/link")
            self.assertTrue((self.home / "a" / "link").is_symlink())
            self.assertEqual(self.read("a/target"), self.listing)

    def test_a_fifo_stays_one(self) -> None:
        os.mkfifo(self.home / "fifo")
        with subprocess.Popen(["cat", "fifo"], cwd=self.home, stdout=subprocess.PIPE) as reader:
            self.wavelint("disasm", self.input, "-o", "fifo")
            self.assertEqual(reader.communicate()[0].decode(), self.listing)
        self.assertTrue((self.home / "fifo").is_fifo())

    def test_dev_stdout_goes_where_standard_output_does(self) -> None:
        for name in "-", "/dev/stdout":
            self.assertEqual(self.wavelint("disasm", self.input, "-o", name).stdout, self.listing)
            with open(self.home / "log", "wb", buffering=0) as log:
                log.write(b"before\n")
                self.wavelint("disasm", self.input, "-o", name, stdout=log)
                log.write(b"after\n")
            self.assertEqual(self.read("log"), f"before\n{self.listing}after\n")

    def test_an_input_is_never_replaced(self) -> None:
        self.assert_refused("would replace the input", "check", self.input, "-o", "./k.o")
        self.assert_refused("would replace the input", self.input, "--write-baseline", "k.o")
        self.assertEqual(self.wavelint("disasm", self.input).stdout, self.listing)

    def test_the_report_never_replaces_a_baseline(self) -> None:
        self.assert_refused("the same file", self.input, "--write-baseline", "b", "-o", "b")
        self.wavelint(self.input, "--write-baseline", "b")
        self.assert_refused("the same file", self.input, "--baseline", "b", "-o", "./b")
        self.wavelint(self.input, "--baseline", "b")

    def test_a_path_that_cannot_be_written(self) -> None:
        (self.home / "loop").symlink_to("loop")
        for path, cause in [("no/out", "No such file"), (".", "Is a directory"),
                            ("loop", "Too many levels"), ("", "No such file")]:
            self.assert_refused(f"cannot write {path}: {cause}", self.input, "-o", path)
        self.assert_refused("cannot write no/b", self.input, "-oout", "--write-baseline", "no/b")
        self.assert_only("loop")

    def test_a_full_disk_is_status_2(self) -> None:
        for arguments in ([self.input], ["disasm", self.input], ["list", self.input], ["rules"],
                          ["--version"], ["check", "--help"]):
            with open("/dev/full", "wb") as full:
                done = self.wavelint(*arguments, stdout=full, status=2)
            self.assertIn("No space left", done.stderr)

    def test_a_failed_write_leaves_the_old_file(self) -> None:
        self.write("out", "old")
        done = self.wavelint("disasm", self.input, "-o", "out", status=2, preexec_fn=lambda:
                             resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertIn("cannot write out: File too large", done.stderr)
        self.assertEqual(self.read("out"), "old")
        self.assert_only("out")

    def test_a_closed_pipe_ends_the_run_quietly(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        paths = [self.input] * 20 + ["absent.o"]
        done = self.wavelint("disasm", "-j1", *paths, stdout=writer, status=2)
        os.close(writer)
        self.assertEqual(done.stderr, "")

    def test_a_pipe_that_does_not_block_loses_nothing(self) -> None:
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        with subprocess.Popen([WAVELINT, "disasm", *[self.input] * 20], cwd=self.home,
                              stdout=writer) as run, open(reader, "rb", buffering=0) as pipe:
            os.close(writer)
            received = b"".join(iter(lambda: pipe.read(512), b""))
        self.assertEqual(run.returncode, 0)
        self.assertTrue(received.decode() == "\n".join([self.listing] * 20))

    def test_an_interrupted_run_leaves_nothing(self) -> None:
        with subprocess.Popen([WAVELINT, "check", "-", "-o", "out"], cwd=self.home,
                              stdin=subprocess.PIPE) as run:
            while len(os.listdir(self.home)) < 2 and run.poll() is None:
                time.sleep(0.01)
            run.terminate()
            self.assertEqual(run.wait(), -signal.SIGTERM)
        self.assert_only()


class Terminal(KernelTest):
    def on_terminal(self, *arguments: str, delay: float = 0, **environment: str) -> str:
        """Checks a kernel that arrives on standard input after `delay` seconds."""
        image = (self.home / self.build("k.o", k=SPACING)).read_bytes()
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
        ours, theirs = pty.openpty()
        with subprocess.Popen([WAVELINT, *arguments, "-"], cwd=self.home, stdin=subprocess.PIPE,
                              stdout=theirs, stderr=theirs, env=environment) as run:
            os.close(theirs)
            while delay and len(os.listdir(self.home)) < 2 and run.poll() is None:
                time.sleep(0.01)
            time.sleep(delay)
            run.communicate(image)
        shown = b""
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while part := terminal.read(4096):
                shown += part
        return shown.decode()

    def test_colour_follows_the_terminal_and_the_user(self) -> None:
        red = "\x1b[1;31merror["
        self.assertIn(red, self.on_terminal())
        self.assertNotIn(red, self.on_terminal(NO_COLOR="1"))
        self.assertNotIn(red, self.on_terminal(TERM="dumb"))
        self.assertNotIn(red, self.on_terminal("--color", "never"))
        self.assertIn(red, self.on_terminal("--color", "always", NO_COLOR="1"))
        self.assertNotIn("\x1b", self.wavelint("k.o", status=1).stdout)
        for name in "json", "sarif", "github":
            done = self.wavelint("--color=always", "--format", name, "k.o", status=1)
            self.assertNotRegex(done.stdout, r"\x1b|\\u001b")

    def test_a_long_run_shows_progress_and_erases_it(self) -> None:
        self.assertEqual(self.on_terminal("-o", "out", delay=0.7),
                         "\r1 function in 1 code object so far\x1b[K\r\x1b[K")
