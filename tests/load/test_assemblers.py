"""Which assembler runs, and how."""

import os
import select
import signal
import subprocess

from containers import LLVM_BIN, ContainerTest, zip_file
from support import WAVELINT, kernel, source


class Assemblers(ContainerTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.s", source(kernel("s_nop 0")))

    def impostor(self, name: str) -> None:
        """A program that only says which one it is."""
        self.write(name, f"#!/bin/sh\necho 'error: I am {name}' >&2\nexit 1\n")
        (self.home / name).chmod(0o755)

    def errors_with(self, path: str, rocm: str = "") -> str:
        environment = {"PATH": path, "ROCM_PATH": rocm}
        return self.wavelint("list", "k.s", env=environment, status=2).stderr

    def test_the_newest_wins_wherever_it_is(self) -> None:
        path = f"{self.home}/a:{self.home}/b"
        for name in ("a/llvm-mc", "a/llvm-mc-9", "b/clang-17", "b/llvm-mc-17", "a/clang-18.1"):
            self.impostor(name)
            self.assertIn(f"I am {name}\n", self.errors_with(path))
        self.impostor("a/clang-format-99")
        self.impostor("a/llvm-mca-99")
        self.assertIn("I am a/clang-18.1", self.errors_with(path))

        self.impostor("rocm/llvm/bin/clang")
        self.write("rocm/llvm/lib/clang/19/include/stddef.h", "")
        self.assertIn("I am rocm/", self.errors_with(path, f"{self.home}/rocm"))

    def test_the_working_directory_supplies_none(self) -> None:
        self.impostor("llvm-mc-99")
        self.assertIn("needs an assembler", self.errors_with(".::"))

    def test_one_that_is_named(self) -> None:
        for tool in ("llvm-mc", "clang"):
            self.assertEqual(len(self.found("k.s", "--assembler", str(LLVM_BIN / tool))), 1)
        self.assert_refused("cannot run the assembler absent", "list", "k.s", "--assembler=absent")

    def test_the_flags_of_the_build(self) -> None:
        self.write("inc/pad.inc", "s_nop COUNT\n")
        self.write("inc/pad.h", "s_nop COUNT\n")
        self.write("plain.s", source(kernel('.include "pad.inc"')))
        self.write("hashed.s", source(kernel('#include "pad.h"')))
        self.write("bare.s", source(kernel("s_nop COUNT")))
        self.assert_refused("cannot .include 'pad.inc'", "disasm", "plain.s")
        self.assert_refused("takes NAME=VALUE", "disasm", "plain.s", "--defsym", "COUNT")
        for tool in ("llvm-mc", "clang"):
            for arguments in (["plain.s", "-I", "absent", "-Iinc", "--defsym", "COUNT=5"],
                              ["hashed.s", "-Iinc/", "-DCOUNT=5"], ["bare.s", "-DCOUNT=5"]):
                done = self.wavelint("disasm", "--assembler", LLVM_BIN / tool, *arguments)
                self.assertIn("s_nop 5\n", done.stdout)

    def test_no_shell_sees_the_name_and_no_file_is_left(self) -> None:
        name = self.write("-o $(touch x); 'a\"/k.s", self.read("k.s"))
        before = set(self.home.rglob("*"))
        for tool in ("llvm-mc", "clang"):
            self.wavelint("list", "--assembler", LLVM_BIN / tool, "--", name,
                          env={"TMPDIR": str(self.home)})
        self.assertEqual(set(self.home.rglob("*")), before)

    def test_a_signal_ends_the_assembler_too(self) -> None:
        os.mkfifo(self.home / "alive")
        self.write("slow", "#!/bin/sh\nexec sleep 60 >alive\n")
        (self.home / "slow").chmod(0o755)
        for number in (signal.SIGTERM, signal.SIGKILL):
            with (subprocess.Popen([WAVELINT, "--assembler=./slow", "k.s"], cwd=self.home) as run,
                  open(self.home / "alive", "rb") as alive):
                run.send_signal(number)
                self.assertTrue(select.select([alive], [], [], 30)[0])

    def test_a_descriptor_may_settle_xnack(self) -> None:
        text = kernel("", target="gfx906").replace(
            ".end_amdhsa_kernel", ".amdhsa_reserve_xnack_mask 0\n.end_amdhsa_kernel")
        self.write("k.s", text)
        self.assertEqual(self.found("k.s", "--target", "gfx906")[0][2], "gfx906:xnack-")
        self.assert_refused("does not match", "list", "k.s", "--target", "gfx906:xnack+")

    def test_a_processor_with_the_same_instructions_stands_in(self) -> None:
        for target in "gfx940:xnack-", "gfx1154", "gfx1250-strict", "gfx12-5-generic":
            self.write("k.s", f'.amdgcn_target "amdgcn-amd-amdhsa-unknown-{target}"\n'
                       ".type k,@function\nk:\ns_endpgm\n")
            self.assertEqual(self.found("k.s")[0][2], target)

    def test_text_from_a_newer_compiler_asks_for_a_newer_assembler(self) -> None:
        for version, suggested in (999, True), (1, False):
            self.write("k.s", source(kernel(f'.novelty\n.ident "clang version {version}.0.0"')))
            errors = self.wavelint("list", "k.s", status=2).stderr
            self.assertIn("unknown directive", errors)
            self.assertEqual("newer assembler" in errors, suggested)

    def test_what_the_text_prints_does_not_spoil_the_object(self) -> None:
        self.write("k.s", source(kernel('s_branch on\non: .print "words"')))
        self.assertEqual(len(self.found("k.s")), 1)


class ManyTexts(ContainerTest):
    """From the second text on, the assembler stays loaded."""

    BODIES = [
        "s_nop 0", "s_nop 1", ".macro pad\ns_nop 2\n.endm\npad", "pad", ".set N, 3\ns_nop N",
        ".ifdef N\ns_nop 4\n.endif", ".if 0", "s_nop 5", "\n\nbad_word", ".macro open", ".end",
        '.abort', ".data", "s_nop 6", '.warning "so"', '.print "words"', "s_branch .Lnowhere",
    ]

    def setUp(self) -> None:
        super().setUp()
        self.names = [self.write(f"d/{number:02}.s", source(kernel(body)))
                      for number, body in enumerate(self.BODIES)]

    def assert_as_alone(self, *options: str) -> None:
        def disassemble(*arguments: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run([WAVELINT, "disasm", *options, *arguments], cwd=self.home,
                                  capture_output=True, text=True)

        alone = [disassemble(name) for name in self.names]
        self.assertEqual({done.returncode for done in alone}, {0, 2})
        for jobs in "-j1", "-j3":
            together = disassemble(jobs, *self.names)
            self.assertEqual(together.stdout.split(),
                             [word for done in alone for word in done.stdout.split()])
            self.assertEqual(together.stderr, "".join(done.stderr for done in alone))

    def test_each_gives_what_it_does_alone(self) -> None:
        for tool in "llvm-mc", "clang":
            self.assert_as_alone("--assembler", str(LLVM_BIN / tool))

    def test_a_script_around_the_assembler(self) -> None:
        self.write("wrapper", f'#!/bin/sh\nexec {LLVM_BIN}/llvm-mc "$@" 4>&-\n')
        (self.home / "wrapper").chmod(0o755)
        self.assert_as_alone("--assembler=./wrapper")

    def test_the_assembler_is_loaded_twice(self) -> None:
        # The dynamic linker writes a file for each program that it loads.
        self.wavelint("list", "-j1", *self.names[:10], "--assembler", LLVM_BIN / "llvm-mc",
                      status=2, env={"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": "loaded"})
        self.assertEqual(len(list(self.home.glob("loaded.*"))), 1 + 2)

    def test_only_text_in_an_archive_is_kept_from_the_disk(self) -> None:
        self.write("nop.inc", "s_nop 7\n")
        text = source(kernel('.irp op,CLUDE\n.IN\\op "nop.inc"\n.endr'))
        done = self.wavelint("disasm", "-j1", *self.names[:2],
                             self.write("a.zip", zip_file({"k.s": text.encode()})),
                             self.write("k.s", text), status=2)
        self.assertEqual(done.stdout.count("s_nop 7"), 1)
        self.assertRegex(done.stderr, r"^wavelint: a\.zip.*\n$")
