"""The prebuilt samples match their source, and give the findings that their README states."""

import re
import unittest

from harness import BUILD, ROOT, SAMPLES, ScratchTestCase, code_blocks, report, run

README = SAMPLES / "README.md"


def stated_findings():
    """(source, target, rules) for each row of the README's table."""
    rows = re.findall(r"^\| `(\S+)` \| (gfx\w+) \|.*\| (.*) \|$", README.read_text(), re.M)
    return [(SAMPLES / source, target, re.findall(r"`(.*?)`", findings))
            for source, target, findings in rows]


def contents(file):
    """All that matters of a prebuilt file. The rest names the release of LLVM that made it."""
    if file.suffix == ".s":
        return file.read_text()
    sections = [f"--section={name}" for name in (".text", ".rodata", ".note", ".debug_line")]
    return run("llvm-objdump-22", "--full-contents", *sections, file.name, cwd=file.parent).stdout


class Samples(ScratchTestCase):
    def test_prebuilt_files_match_their_source(self):
        run(SAMPLES / "rebuild", self.scratch)
        self.assertEqual({file.name for file in self.scratch.glob("*.hsaco")},
                         {file.name for file in SAMPLES.glob("*.hsaco")})
        for fresh in self.scratch.iterdir():
            with self.subTest(fresh.name):
                self.assertEqual(contents(SAMPLES / fresh.name), contents(fresh))

    def test_prebuilt_files_hold_no_absolute_path(self):
        for file in [*SAMPLES.glob("*.hsaco"), SAMPLES / "pipelined.s"]:
            with self.subTest(file.name):
                self.assertNotRegex(file.read_bytes(), rb'[\0\s"]/[a-z]{3,}/')

    def test_readme_lists_every_code_object(self):
        self.assertEqual({source.with_suffix(".hsaco") for source, _, _ in stated_findings()},
                         set(SAMPLES.glob("*.hsaco")))

    def test_findings_are_as_stated(self):
        for source, target, rules in stated_findings():
            forms = [source.with_suffix(".hsaco"), source.with_suffix(".s")]
            for file in filter(lambda form: form.exists(), forms):
                with self.subTest(file.name):
                    result = report(file)
                    self.assertEqual(result["problems"], [])
                    self.assertEqual([found["target"] for found in result["objects"]], [target])
                    self.assertEqual([finding["rule"] for finding in result["findings"]], rules)

    def test_the_mistake_is_traced_to_its_line(self):
        finding, = report(SAMPLES / "gemm-early-read.hsaco")["findings"]
        lines = (ROOT / finding["source"]["file"]).read_text().splitlines()
        self.assertEqual(lines[finding["source"]["line"] - 1], "\tv_mul_f32 v8, s12, v12")
        self.assertEqual(finding["fix"], "s_nop 1")

    def test_readme_commands_run(self):
        commands, = code_blocks(README, "sh")
        for command in commands.splitlines():
            with self.subTest(command):
                program, *arguments = command.split()
                done = run(BUILD / program.removeprefix("build/"), *arguments, cwd=ROOT,
                           status=None)
                self.assertIn(done.returncode, (0, 1), done.stderr)
                self.assertNotEqual(done.stdout, "")


if __name__ == "__main__":
    unittest.main()
