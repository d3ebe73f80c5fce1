"""What `meson install` gives, used as a user would use it."""

import json
import os
import re
import sys
import unittest

from harness import BUILD, ROOT, SAMPLES, ScratchTestCase, code_blocks, run

SOUND = SAMPLES / "gemm.hsaco"
FAULTY = SAMPLES / "gemm-early-read.hsaco"
# Not _exit, which ends the child process if an assembler cannot be started.
FORBIDDEN_IMPORTS = r"^(stdout|stderr|(__)?v?printf(_chk)?|puts|perror|exit|system|popen)$"


class Installed(ScratchTestCase):
    def setUp(self):
        super().setUp()
        self.stage = self.scratch / "stage"
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.stage)
        self.library = self.find("libwavelint.so.0")
        self.environment = os.environ | {
            "LD_LIBRARY_PATH": str(self.library.parent),
            "PKG_CONFIG_PATH": str(self.find("wavelint.pc").parent),
            "PKG_CONFIG_SYSROOT_DIR": str(self.stage),
        }

    def find(self, pattern):
        found, = self.stage.rglob(pattern)
        return found

    def compile(self, *arguments):
        flags = run("pkg-config", "--cflags", "--libs", "wavelint", env=self.environment).stdout
        run(*arguments, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-o", "program",
            *flags.split(), cwd=self.scratch)
        return self.scratch / "program"

    def test_everything_has_its_place(self):
        for pattern in ["bin/wavelint", "include/wavelint.h", "libwavelint.so", "man1/wavelint.1",
                        "bash-completion/completions/wavelint.bash", "zsh/site-functions/_wavelint",
                        "fish/vendor_completions.d/wavelint.fish"]:
            self.assertGreater(self.find(pattern).stat().st_size, 0)
        run(self.find("bin/wavelint"), FAULTY, status=1, cwd=self.scratch)

    def test_library_exports_its_header_and_nothing_else(self):
        declared = re.findall(r"^WL_API [^(]*?(\w+)\(", self.find("wavelint.h").read_text(), re.M)
        symbols = run("nm", "--dynamic", "--defined-only", self.library).stdout
        self.assertCountEqual(re.findall(r" [^A] (\w+)", symbols), declared)
        self.assertIn("soname: [libwavelint.so.0]", run("readelf", "-d", self.library).stdout)

    def test_library_imports_nothing_to_print_or_exit_with(self):
        symbols = re.findall(r" U (\w+)", run("nm", "--dynamic", self.library).stdout)
        self.assertIn("malloc", symbols)
        self.assertEqual([name for name in symbols if re.match(FORBIDDEN_IMPORTS, name)], [])

    def test_library_samples(self):
        # Anything that the library might start would leave a mark.
        trap = self.scratch / "bin"
        trap.mkdir()
        for name in "llvm-mc", "clang":
            (trap / name).write_text(f"#!/bin/sh\n: > '{trap}/started'\n")
            (trap / name).chmod(0o755)
        options = {"env": self.environment | {"PATH": str(trap)}}

        for sample in [[self.compile("cc", SAMPLES / "check_buffer.c")],
                       [sys.executable, SAMPLES / "check_buffer.py"]]:
            with self.subTest(sample[-1].name):
                done = run(*sample, SOUND, **options)
                self.assertEqual(done.stdout + done.stderr, "")
                done = run(*sample, FAULTY, status=1, **options)
                self.assertRegex(done.stdout, r"^gemm_f16\+0xac: mfma-valu-read: .*\n.*s_nop 1")
                self.assertEqual(done.stderr, "")
                done = run(*sample, SAMPLES / "gemm.s", status=2, **options)
                self.assertRegex(done.stderr, r"^\S*gemm.s: not checked: .*assembl.*\n$")
        self.assertFalse((trap / "started").exists())

    def test_documented_example_in_c_and_cpp(self):
        example, = code_blocks(ROOT / "docs" / "library.md", "c")
        (self.scratch / "example.c").write_text(
            example + "static char code[9999];\n"
            "int main(void) { return !safe_to_load(code, fread(code, 1, sizeof(code), stdin)); }\n")
        for compiler in ["cc", "-std=c99"], ["clang-22", "-x", "c++"]:
            program = self.compile(*compiler, "example.c")
            for file, status in (SOUND, 0), (FAULTY, 1):
                run(program, input=file.read_bytes(), text=False, status=status,
                    env=self.environment)

    def test_pkg_config_has_the_version(self):
        version = json.loads(run("meson", "introspect", "--projectinfo", BUILD).stdout)["version"]
        run("pkg-config", f"--exact-version={version}", "wavelint", env=self.environment)


if __name__ == "__main__":
    unittest.main()
