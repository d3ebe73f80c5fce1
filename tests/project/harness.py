"""What the tests of the project as a whole share. WAVELINT_BUILD names the build folder."""

import json
import os
import re
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
CI_PAGE = ROOT / "docs" / "ci.md"
BUILD = Path(os.environ.get("WAVELINT_BUILD", ROOT / "build")).resolve()
WAVELINT = BUILD / "wavelint"


def run(*command, status=0, text=True, **options):
    """Runs a program, and fails unless it exits with `status`. None accepts any."""
    done = subprocess.run([str(word) for word in command], capture_output=True, text=text,
                          **options)
    if status is not None and done.returncode != status:
        raise AssertionError(f"{command} exited with {done.returncode}, not {status}:\n"
                             f"{done.stdout[-3000:]}\n{done.stderr[-3000:]}")
    return done


def report(*arguments):
    return json.loads(run(WAVELINT, "check", "--format", "json", *arguments, status=None).stdout)


def code_blocks(page, language):
    """The fenced blocks of a Markdown page that are marked with `language`."""
    blocks = page.read_text().split("```")[1::2]
    return [block.split("\n", 1)[1] for block in blocks if block.startswith(language + "\n")]


def workflow_step(name):
    """The shell commands of a step of the GitHub Actions recipe."""
    workflow, = code_blocks(CI_PAGE, "yaml")
    return textwrap.dedent(re.search(rf"name: {name}\n(?: +if: .*\n)? +run: \|\n((?: {{10}}.*\n)+)",
                                     workflow)[1])


class ScratchTestCase(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
