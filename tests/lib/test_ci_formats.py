"""SARIF and GitHub annotations."""

import json
import os
import shutil
import subprocess
import unittest
from typing import Any

import jsonschema

from inputs import CLEAN, SPACING, KernelTest
from support import ROOT, kernel, source

SARIF_SCHEMA = ROOT / "build-downloads" / "sarif-2.1.0.json"
INLINED_LINE, CALLING_LINE = 4, 4


class CiTest(KernelTest):
    def run_format(self, name: str, *arguments: str, status: int, cwd: str = ".") -> str:
        return self.wavelint("--format", name, *arguments, status=status, cwd=self.home / cwd,
                             env=os.environ | {"GITHUB_WORKSPACE": str(self.home / "repo")}).stdout

    def build_inlined(self) -> str:
        """A hazard in a header outside the checkout, inlined into a file inside it."""
        self.write("system/lane.h", """static inline int first(int x) {
            int y;
            // The load reads s4 too soon.
            __asm volatile("v_readfirstlane_b32 s4, %1; \\n global_load_dword %0, %1, s[4:5]"
                           "\\n s_waitcnt vmcnt(0)" : "=v"(y) : "v"(x) : "s4");
            return y;
        }""")
        self.write("repo/k.cl", """#include "../system/lane.h"
        kernel void k(global int *p, int x) {
            p[0] =
                first(x);
        }""")
        subprocess.run(["clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib",
                        "-O2", "-g", "k.cl", "-o", "k.hsaco"], cwd=self.home / "repo", check=True)
        return "repo/k.hsaco"


class Sarif(CiTest):
    def sarif(self, *arguments: str, status: int) -> Any:
        return json.loads(self.run_format("sarif", *arguments, status=status))

    def mixed_inputs(self) -> list[str]:
        text = source(kernel(SPACING + "v_nop ; wavelint: allow(no-such-rule) stale"))
        return [self.write("repo/a b#\u00e9.s", text), self.build_named("k.o", b"{0}[x](y)\xff"),
                "absent.o"]

    def test_results_point_at_lines_and_rules(self) -> None:
        [run] = self.sarif(*self.mixed_inputs(), status=2)["runs"]
        in_text, in_binary = (result["locations"][0]["physicalLocation"]
                              for result in run["results"])
        self.assertEqual(in_text["artifactLocation"]["uri"], "a%20b%23%C3%A9.s")
        self.assertEqual(in_text["region"], {"startLine": 8})
        self.assertEqual(in_binary["artifactLocation"]["uri"],
                         (self.home / "k.o").resolve().as_uri())
        self.assertEqual(in_binary["region"], {"startLine": 1})
        self.assertEqual(in_binary["address"], {"absoluteAddress": 4})
        self.assertIn(r"{{0}}[x] (y)\xff+0x4", run["results"][1]["message"]["text"])
        self.assertIn(run["results"][0]["ruleId"],
                      [rule["id"] for rule in run["tool"]["driver"]["rules"]])

        [invocation] = run["invocations"]
        self.assertFalse(invocation["executionSuccessful"])
        self.assertEqual([note["level"] for note in invocation["toolExecutionNotifications"]],
                         ["warning", "error"])

    @unittest.skipUnless(SARIF_SCHEMA.exists(), "tests/lib/fetch-sarif-schema gets the schema")
    def test_reports_follow_the_schema(self) -> None:
        schema = json.loads(SARIF_SCHEMA.read_text(encoding="utf-8-sig"))
        paths = self.mixed_inputs() + [self.build_example("note.o", "note"), self.build_inlined()]
        for report in (self.sarif("--severity", "note", *paths, status=2),
                       self.sarif(self.build("many.o", k=SPACING * 5001), status=1),
                       self.sarif(self.build("clean.o", k=CLEAN), status=0)):
            jsonschema.Draft7Validator(schema).validate(report)


class Github(CiTest):
    def test_an_annotation_is_one_line_whatever_the_names(self) -> None:
        self.build_named("repo/a,b:c%\n.o", b"x\n::error::y\r%0A")
        annotation, summary = self.run_format("github", "repo", status=1).splitlines()
        self.assertTrue(annotation.startswith("::error file=a%2Cb%3Ac%25%0A.o,title="), annotation)
        self.assertIn(r"x\x0a::error::y\x0d%250A+0x4%0A", annotation)
        self.assertTrue(summary.startswith("1 error"))

    def test_paths_start_at_the_workspace(self) -> None:
        self.write("repo/src/k.s", source(kernel(SPACING)))
        (self.home / "repo" / "build").mkdir()
        self.assertRegex(self.run_format("github", "../src/k.s", status=1, cwd="repo/build"),
                         r"^::error file=src/k\.s,line=8,title=")

    def test_notes_and_problems_are_annotated(self) -> None:
        text = self.run_format("github", "--severity", "note", self.build_example("k.o", "note"),
                               "absent.o", status=2)
        self.assertRegex(text, r"^::error file=absent\.o,title=not checked::")
        self.assertIn("\n::notice file=", text)


@unittest.skipUnless(shutil.which("clang-22"), "needs clang-22")
class Inlining(CiTest):
    def test_a_relative_include_is_found_from_any_directory(self) -> None:
        origin = self.check(self.build_inlined(), status=1)["findings"][0]["source"]
        self.assertTrue((self.home / origin["file"]).samefile(self.home / "system/lane.h"))

    def test_every_format_follows_the_chain(self) -> None:
        path = self.build_inlined()
        origin = self.check(path, status=1)["findings"][0]["source"]
        self.assertEqual((origin["line"], origin["function"]), (INLINED_LINE, "first"))
        self.assertEqual([call["line"] for call in origin["inlined_at"]], [CALLING_LINE])
        self.assertRegex(self.run_format("text", path, status=1),
                         rf"lane\.h:{INLINED_LINE} in first\n +inlined at \S*k\.cl:{CALLING_LINE}")
        self.assertIn(f"::error file=k.cl,line={CALLING_LINE},",
                      self.run_format("github", path, status=1))
        result = json.loads(self.run_format("sarif", path, status=1))["runs"][0]["results"][0]
        self.assertEqual(len(result["relatedLocations"]), 1 + len(origin["inlined_at"]))
