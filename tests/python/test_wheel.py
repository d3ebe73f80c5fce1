"""A wheel of this checkout, installed in a fresh environment and used from outside the checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import ROOT

PYTHON_TOOLS = Path(sys.executable).parent
LOOSE = "import kernels; kernels.use_new_driver(); kernels.launch_sum(2); print('launched')"
VERSIONS = """import importlib.metadata, wavelint
print(wavelint.__version__, importlib.metadata.version("wavelint"))"""
TESTS = """import kernels
kernels.use_new_driver()
def test_sound(): kernels.launch_sum(1)
def test_loose(): kernels.launch_sum(2)
"""


class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        # Unoptimized, it builds in a quarter of the time, and is put together in the same way.
        cls.run_program(sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-index",
                        "--no-deps", "-Csetup-args=-Doptimization=0",
                        f"-Cbuild-dir={cls.home}/build", ROOT,
                        PATH=f"{PYTHON_TOOLS}:{os.environ['PATH']}")
        wheel, = cls.home.glob("wavelint-*-py3-none-linux_*.whl")
        cls.run_program(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip",
                        "env")
        cls.run_program("env/bin/python", "-m", "pip", "install", "--no-index", wheel)
        shutil.copy(ROOT / "tests" / "python" / "kernels.py", cls.home)
        shutil.copy(ROOT / "samples" / "gemm-early-read.hsaco", cls.home)

    @classmethod
    def run_program(cls, *command, status=0, **variables) -> str:
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(command, cwd=cls.home, env=environment | variables, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode != status:
            raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout[-4000:]}")
        return done.stdout

    def test_the_program(self) -> None:
        output = self.run_program("env/bin/wavelint", "gemm-early-read.hsaco", status=1)
        self.assertIn("mfma-valu-read", output)
        self.run_program("env/bin/wavelint", "run", "sh", "-c", 'test -s "$HSA_TOOLS_LIB"')

    def test_the_package_is_whole_and_typed(self) -> None:
        package, = self.home.glob("env/lib/python*/site-packages/wavelint")
        wanted = {file.name for file in (ROOT / "python" / "wavelint").glob("*.py")}
        self.assertLessEqual({*wanted, "py.typed"}, {file.name for file in package.iterdir()})
        version = self.run_program("env/bin/python", "-c", VERSIONS).split()
        self.assertEqual(version, self.run_program("env/bin/wavelint", "--version").split()[1:] * 2)

    def test_pytest_catches_a_wait_group_that_is_one_too_loose(self) -> None:
        (self.home / "test_sum.py").write_text(TESTS)
        output = self.run_program("env/bin/python", "-m", "pytest", "--wavelint", status=1)
        self.assertRegex(output, r"test_sum.py \.F ")
        self.assertRegex(output, r"error\[lds-write-barrier\].*\n.*kernels.py:\d+")

    def test_the_environment_variable_needs_no_import(self) -> None:
        def launch(value: str, status: int) -> str:
            return self.run_program("env/bin/python", "-c", LOOSE, status=status,
                                    WAVELINT_TRITON=value)

        self.assertRegex(launch("warn", 0), r"(?s)kernels.py:\d+: HazardWarning.*launched")
        self.assertIn("HazardError", launch("raise", 1))
        self.assertIn("WAVELINT_TRITON takes", launch("riase", 1))
        self.assertEqual([launch("", 0), launch("off", 0)], ["launched\n"] * 2)


if __name__ == "__main__":
    unittest.main()
