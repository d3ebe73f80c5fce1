"""Which assembler runs, and how."""

import os
import select
import signal
import subprocess

from containers import LLVM_BIN, ContainerTest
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
