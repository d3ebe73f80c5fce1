"""Baselines."""

import json
import os

from inputs import CLEAN, SPACING, KernelTest, missing_wait, saved_forms


class Baseline(KernelTest):
    def record(self, *paths: str) -> str:
        self.wavelint("--write-baseline", "b.json", *paths)
        return self.read("b.json")

    def counts(self, *paths: str, status: int) -> tuple[int, int, int]:
        """New, known and stale findings."""
        summary = self.check("--baseline", "b.json", *paths, status=status)["summary"]
        return summary["errors"], summary["baselined"], summary["stale"]

    def test_only_new_findings_fail(self) -> None:
        self.record(self.build("k.o", a=SPACING))
        self.assertEqual(self.counts("k.o", status=0), (0, 1, 0))
        self.assertIn("no new findings", self.wavelint("--baseline", "b.json", "k.o").stdout)
        self.assertEqual(self.counts(self.build("k.o", a=SPACING + missing_wait()), status=1),
                         (1, 1, 0))
        self.assertEqual(self.counts(self.build("k.o", b=SPACING), status=1), (1, 0, 1))

    def test_code_and_files_may_move(self) -> None:
        self.record(self.build("k.o", a=SPACING))
        moved = self.build("elsewhere/new.co", first=CLEAN * 100, a=CLEAN * 7 + SPACING)
        self.assertEqual(self.counts(str(self.home / moved), status=0), (0, 1, 0))

    def test_the_file_depends_on_neither_paths_nor_their_order(self) -> None:
        first = self.record(self.build("1.o", a=SPACING), self.build("2.o", b=missing_wait()))
        self.assertEqual(
            self.record(self.build("x/3.o", b=missing_wait()), self.build("4.o", a=SPACING)), first)
        self.assertEqual(json.loads(first)["version"], 2)

    def test_repeats_are_counted(self) -> None:
        self.record(self.build("k.o", a=SPACING * 3))
        self.assertEqual(self.counts(self.build("k.o", a=SPACING * 4), status=1), (1, 3, 0))
        self.assertEqual(self.counts(self.build("k.o", a=SPACING * 2), status=0), (0, 2, 1))

    def test_any_symbol_reads_back(self) -> None:
        self.record(self.build_named("k.o", b'\xff"\\\n\x7f\xc2\x85\xc3\xa9\xf0\x9f\x8c\x8a: #'))
        self.assertEqual(self.counts("k.o", status=0), (0, 1, 0))

    def test_a_baseline_can_be_read_and_replaced_in_one_run(self) -> None:
        self.record(self.build("k.o", a=SPACING, b=SPACING))
        self.record("--baseline", "b.json", self.build("k.o", b=SPACING, c=SPACING))
        self.assertEqual(self.counts("k.o", status=0), (0, 2, 0))

    def test_an_incomplete_run_writes_none(self) -> None:
        old = self.record(self.build("k.o", a=SPACING, b=SPACING))
        self.assert_refused("b.json was not written", "--write-baseline", "b.json",
                            self.build("k.o", a=SPACING), "absent.o")
        self.assertEqual(self.read("b.json"), old)
        self.assertEqual(sorted(os.listdir(self.home)), ["b.json", "k.o"])

    def test_it_may_be_saved_or_formatted_in_any_way(self) -> None:
        text = self.record(self.build_named("k.o", "gr\u00f6\u00dfe".encode()))
        forms = saved_forms(text) | {
            "tabs": json.dumps(json.loads(text), indent="\t", sort_keys=True).encode(),
            "compact": json.dumps(json.loads(text), separators=(",", ":")).encode()}
        for name, content in forms.items():
            with self.subTest(name):
                self.write("b.json", content)
                self.assertEqual(self.counts("k.o", status=0), (0, 1, 0))

    def test_a_bad_baseline_is_refused_with_the_cause(self) -> None:
        text = self.record(self.build("k.o", a=SPACING))
        for content, cause in [
            ("", "not a wavelint baseline"),
            ("[1, 2]", "not a wavelint baseline"),
            (text.replace('"version": 2', '"version": 3'), "baseline version 1 to 2, not '3'"),
            (text.replace('"version": 2', '"version": 1'), "line 4: version 1 has no 'severity'"),
            (text.replace('"error"', '"fatal"'), "line 4: the entry needs a 'severity'"),
            (text.replace('"shortfall": 5', '"waits": "vmcnt(x)"'), "line 4: 'waits' takes"),
            (text.replace('"count": 1', '"count": -1'), "line 4: 'count' takes a positive number"),
            (text.replace(', "count": 1', ""), "line 4: the entry has no 'count'"),
            (text.replace('"fingerprint": "', '"fingerprint": "x'), "line 4: 'fingerprint' takes"),
            (text[:-8], "b.json: line "),
            (text + text, "b.json: line "),
            ('{"version": 1, "findings": ' + "[" * 100000, "expected an entry"),
            (self.wavelint("--format", "json", "k.o", status=1).stdout, "no key 'schema'"),
        ]:
            with self.subTest(cause):
                self.assert_refused(cause, "--baseline", self.write("b.json", content), "k.o")
        self.assert_refused("absent: No such file", "--baseline", "absent", "k.o")
        self.assert_refused(".: Is a directory", "--baseline", ".", "k.o")
