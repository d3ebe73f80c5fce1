"""Baselines and rule names of release 0.1.

That release wrote version1/baseline.json, from the assembly beside it:
wavelint --severity note --disable performance --write-baseline baseline.json .
"""

import json
import shutil
from typing import Any

from inputs import KernelTest
from support import ROOT

FIXTURES = ROOT / "tests" / "lib" / "version1"
RECORDED = json.loads((FIXTURES / "baseline.json").read_text())["findings"]


class Version1(KernelTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(FIXTURES / "baseline.json", self.home)
        for path in FIXTURES.glob("*.s"):
            target = path.read_text().split("amdhsa--")[1].split('"')[0]
            self.assemble(f"code/{path.stem}.o", path.read_text(), target)
        current = {rule["name"] for rule in self.report("rules")}
        self.former = [entry for entry in RECORDED if entry["rule"] not in current]
        self.assertGreaterEqual(len(self.former), 15)

    def run_on(self, *arguments: str) -> Any:
        """The report, with the rules that the fixtures were made for."""
        groups = {rule["group"] for rule in self.report("rules")}
        others = groups - {"counters", "errata", "events", "spacing"}
        return self.report("check", "--severity", "note", "--disable", ",".join(others),
                           *arguments, status=None)

    def faulty(self, *arguments: str) -> set[str]:
        return {finding["function"] for finding in self.run_on(*arguments)["findings"]}

    def test_the_baseline_accepts_all_that_it_recorded(self) -> None:
        report = self.run_on("--baseline", "baseline.json", "code")
        self.assertEqual(report["findings"], [])
        self.assertEqual((report["summary"]["baselined"], report["summary"]["stale"]),
                         (len(RECORDED), 0))

    def test_it_accepts_nothing_else(self) -> None:
        text = (FIXTURES / "gfx942.s").read_text()
        body = text.split("\nwait_raw:\n")[1].split("  s_endpgm")[0]
        self.assemble("code/gfx942.o", text.replace(
            "\nwait_raw:\n", f"\nwait_raw:\n{body}s_waitcnt 0\n"))
        self.assertEqual(self.faulty("--baseline", "baseline.json", "code"), {"wait_raw"})

    def test_one_run_upgrades_it(self) -> None:
        self.assertIn("baseline.json is a baseline of version 1",
                      self.wavelint("--baseline", "baseline.json", "code").stderr)
        self.assertEqual(
            self.faulty("--baseline", "baseline.json", "--write-baseline", "baseline.json", "code"),
            set())
        self.assertEqual(json.loads(self.read("baseline.json"))["version"], 2)
        self.assertEqual(self.faulty("--baseline", "baseline.json", "code"), set())
        self.assertEqual(self.wavelint("--baseline", "baseline.json", "code").stderr, "")

    def test_fingerprints_of_rules_that_kept_their_names_are_as_they_were(self) -> None:
        self.assertLessEqual(
            {entry["fingerprint"] for entry in RECORDED if entry not in self.former},
            {finding["fingerprint"] for finding in self.run_on("code")["findings"]})

    def test_a_former_name_stands_for_its_findings_and_no_more(self) -> None:
        everything = self.faulty("code")
        for entry in self.former:
            with self.subTest(entry["rule"]):
                rest = everything - {entry["function"]}
                self.assertEqual(self.faulty("--disable", entry["rule"], "code"), rest)
                self.write("c.yaml", f"version: 1\nwaivers:\n  - rule: {entry['rule']}\n")
                self.assertEqual(self.faulty("--config", "c.yaml", "code"), rest)
                self.assertIn(f"`{entry['rule']}` is a former name",
                              self.wavelint("explain", entry["rule"]).stdout)

    def test_a_former_name_in_a_comment(self) -> None:
        lines = (FIXTURES / "gfx1250.s").read_text().splitlines()
        self.write("k.s", "".join(
            line + (" ; wavelint: allow(wmma-coexec-vopd)\n" if line.startswith(" ") else "\n")
            for line in lines))
        self.assertEqual(self.faulty("--no-waivers", "k.s") - self.faulty("k.s"),
                         {"wmma_coexec_vopd"})

    def test_a_waiver_for_notes_is_unused_only_where_notes_are_shown(self) -> None:
        self.write("c.yaml", "version: 1\nwaivers:\n  - rule: matrix-pipe-credit\n")
        arguments = "--config", "c.yaml", "code/gfx90a.o"
        self.assertEqual(self.report("check", *arguments, status=None)["unused_waivers"], [])
        self.assertEqual(len(self.run_on(*arguments)["unused_waivers"]), 1)
