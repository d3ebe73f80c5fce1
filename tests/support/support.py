"""What tests that run the program share.

meson names the program and llvm-mc in the environment. Without it, run from the top of the
source tree: PYTHONPATH=tests/support python3 -m unittest tests/lib/test_check.py
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WAVELINT = os.path.abspath(os.environ.get("WAVELINT", ROOT / "build" / "wavelint"))
LLVM_MC = os.environ.get("LLVM_MC", "llvm-mc-22")
TIMEOUT_SECONDS = 120


def kernel(body: str, name: str = "k", target: str = "gfx942", lds: int = 0) -> str:
    """Assembly for a kernel that runs `body` and ends."""
    has_accum_offset = target.startswith(("gfx90a", "gfx942", "gfx950"))
    return f""".text
.globl "{name}"
.p2align 8
.type "{name}",@function
"{name}":
{body.strip()}
s_endpgm
.size "{name}", .-"{name}"
.rodata
.p2align 6
.amdhsa_kernel "{name}"
.amdhsa_next_free_vgpr 64
.amdhsa_next_free_sgpr 32
.amdhsa_group_segment_fixed_size {lds}
{".amdhsa_accum_offset 32" if has_accum_offset else ""}
.end_amdhsa_kernel
"""


def source(kernels: str, target: str = "gfx942") -> str:
    """A whole assembly file, which names its target."""
    return f'.amdgcn_target "amdgcn-amd-amdhsa--{target}"\n{kernels}'


class ProgramTest(unittest.TestCase):
    """Each test has an empty directory, `self.home`, in which the program runs."""

    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory(prefix="wavelint-test-")
        self.addCleanup(directory.cleanup)
        self.home = Path(directory.name)

    def write(self, name: str, content: str | bytes) -> str:
        """Makes a file, and returns its name."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name: str) -> str:
        return (self.home / name).read_text(encoding="utf-8")

    def assemble(self, name: str, text: str, target: str = "gfx942", *options: str) -> str:
        """Makes a relocatable code object, and returns its name."""
        processor, *settings = target.split(":")
        features = ",".join(setting[-1] + setting[:-1] for setting in settings)
        command = [LLVM_MC, "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}",
                   f"-mattr={features}", "-filetype=obj", *options]
        made = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
        self.assertEqual(made.returncode, 0, made.stderr.decode())
        return self.write(name, made.stdout)

    def wavelint(self, *arguments: str | Path, status: int | None = 0,
                 **options: Any) -> "subprocess.CompletedProcess[str]":
        """Runs the program and asserts its exit status. `options` go to subprocess.run."""
        options = {"cwd": self.home, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                   "timeout": TIMEOUT_SECONDS} | options
        done = subprocess.run([WAVELINT, *arguments], encoding="utf-8", check=False, **options)
        self.assertNotRegex(done.stderr or "", "Sanitizer|runtime error")
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def report(self, command: str, *arguments: str | Path, status: int | None = 0) -> Any:
        """The command's JSON output."""
        done = self.wavelint(command, "--format", "json", *arguments, status=status)
        return json.loads(done.stdout)

    def assert_refused(self, message: str, *arguments: str | Path) -> None:
        """The program exits with 2, and says `message` on standard error."""
        self.assertIn(message, self.wavelint(*arguments, status=2).stderr)
