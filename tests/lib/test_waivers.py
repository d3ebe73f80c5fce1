"""Waivers, in comments and in the configuration file."""

from inputs import CLEAN, SPACING, KernelTest, missing_wait, saved_forms
from support import kernel, source

CAUSE, USE, WAIT = SPACING.splitlines()


class WaiverTest(KernelTest):
    def setUp(self) -> None:
        super().setUp()
        self.rule = self.spacing_rule()

    def outcome(self, *arguments: str, status: int) -> tuple[int, int, list[int]]:
        """Errors, waived findings, and the lines of unused waivers."""
        report = self.check(*arguments, status=status)
        return (report["summary"]["errors"], report["summary"]["waived"],
                [waiver["line"] for waiver in report["unused_waivers"]])


class Comments(WaiverTest):
    def text(self, *lines: str, before: str = "") -> str:
        allow = f"; wavelint: allow({self.rule}) gepr\u00fcft"
        return source(before + kernel("\n".join(lines))).replace("ALLOW", allow)

    def file(self, *lines: str, before: str = "") -> str:
        return self.write("k.s", self.text(*lines, before=before))

    def test_on_the_line_or_before_it(self) -> None:
        self.assertEqual(self.outcome(self.file(CAUSE, f"{USE} ALLOW", WAIT), status=0), (0, 1, []))
        self.assertEqual(self.outcome(self.file(CAUSE, "ALLOW", USE, WAIT), status=0), (0, 1, []))
        self.assertIn("; 1 waived", self.wavelint("k.s").stdout)
        self.assertEqual(self.outcome("--no-waivers", "k.s", status=1), (1, 0, []))

    def test_it_covers_one_line_and_one_rule(self) -> None:
        self.assertEqual(self.outcome(self.file(CAUSE, "ALLOW", USE, WAIT, SPACING), status=1),
                         (1, 1, []))
        load, use, wait = missing_wait().splitlines()
        self.assertEqual(self.outcome(self.file(load, f"{use} ALLOW", wait), status=1), (1, 0, [8]))

    def test_it_covers_all_of_a_macro_call(self) -> None:
        path = self.file("twice ALLOW", "twice", before=f".macro twice\n{SPACING * 2}.endm\n")
        self.assertEqual(self.outcome(path, status=1), (2, 2, []))

    def test_inside_a_macro_it_covers_only_its_instruction(self) -> None:
        body = f"{CAUSE}\n{USE} ALLOW\n{WAIT}\n{SPACING}"
        macro = f".macro m\n{body}.endm\n"
        self.assertEqual(self.outcome(self.file("m", "m", before=macro), status=1), (2, 2, []))
        self.assertEqual(self.outcome(self.file("m ALLOW", before=macro), status=0), (0, 2, []))
        self.assertEqual(self.outcome(self.file(f".rept 3\n{body}.endr"), status=1), (3, 3, []))

    def test_an_unused_one_is_reported_unless_its_rule_is_off(self) -> None:
        path = self.file("v_nop ALLOW")
        self.assertIn(f"unused waiver: no {self.rule} finding is at this instruction\n  --> k.s:7",
                      self.wavelint(path).stdout)
        self.assertEqual(self.outcome("--disable", self.rule, path, status=0), (0, 0, []))

    def test_a_misspelled_rule_waives_nothing(self) -> None:
        path = self.file(CAUSE, f"{USE} // wavelint: allow({self.rule}x) why", WAIT)
        self.assertIn(f"did you mean '{self.rule}'?", self.wavelint(path, status=1).stdout)

    def test_the_file_may_be_saved_in_any_way(self) -> None:
        for name, content in saved_forms(self.text(CAUSE, f"{USE} ALLOW", WAIT)).items():
            with self.subTest(name):
                self.assertEqual(self.outcome(self.write("k.s", content), status=0), (0, 1, []))


class Configuration(WaiverTest):
    def configure(self, *entries: str) -> str:
        text = "version: 1\nwaivers:\n" + "".join(f"  - {{{entry}}}\n" for entry in entries)
        return self.write(".wavelint.yaml", text.replace("RULE", self.rule))

    def test_by_rule_kernel_and_target(self) -> None:
        paths = [self.build("a.o", _Z4gemmPf=SPACING + missing_wait(), other=SPACING),
                 self.assemble("b.o", kernel(SPACING, "gemm", "gfx90a"), "gfx90a:xnack+")]
        for entry, waived in [
            ("rule: RULE", 3), ("rule: RULE, kernel: gemm", 2), ("rule: RULE, kernel: '*the?'", 1),
            ("rule: RULE, target: gfx90a", 1), ("rule: RULE, target: 'gfx90a:xnack+'", 1),
            ("rule: RULE, target: 'gfx90a:xnack-'", 0), ("rule: RULE, target: gfx9*", 3),
            ("rule: RULE, kernel: gemm, target: gfx942, reason: tested", 1),
        ]:
            with self.subTest(entry):
                self.configure(entry)
                self.assertEqual(self.outcome(*paths, status=1),
                                 (4 - waived, waived, [] if waived else [3]))

    def test_unused_entries_are_reported_only_after_a_whole_run(self) -> None:
        self.configure("rule: RULE, kernel: a", "rule: RULE, kernel: b")
        path = self.build("k.o", a=SPACING, b=CLEAN)
        self.assertEqual(self.outcome(path, status=0), (0, 1, [4]))
        self.assertEqual(self.outcome("--kernel", "b", path, status=0), (0, 0, []))
        self.assertEqual(self.outcome(path, "absent.o", status=2), (0, 1, []))

    def test_config_names_another_file(self) -> None:
        path = self.build("k.o", k=SPACING)
        (self.home / self.configure("rule: RULE")).rename(self.home / "other")
        self.wavelint(path, status=1)
        self.wavelint("--config", "other", path)
        self.wavelint("--config", "other", "--no-waivers", path, status=1)
        self.assert_refused("absent: No such file", "--config", "absent", path)

    def test_waived_findings_stay_out_of_a_baseline(self) -> None:
        self.configure("rule: RULE")
        self.wavelint("--write-baseline", "b.json", self.build("k.o", k=SPACING))
        self.assertNotIn(self.rule, self.read("b.json"))

    def test_the_file_may_be_saved_in_any_way(self) -> None:
        name = "gr\u00f6\u00dfe"
        path = self.build_named("k.o", name.encode())
        text = f"# \u6ce2\nversion: 1\nwaivers:\n  - rule: {self.rule}\n    kernel: {name}\n"
        for form, content in saved_forms(text).items():
            with self.subTest(form):
                self.write(".wavelint.yaml", content)
                self.assertEqual(self.outcome(path, status=0), (0, 1, []))
        self.write(".wavelint.yaml", text.encode("cp1252", "replace"))
        self.assert_refused("save the file as UTF-8", path)

    def test_mistakes_are_refused_with_their_line(self) -> None:
        path = self.build("k.o", k=CLEAN)
        for entry, cause in [
            ("rule: RULEx", f"unknown rule '{self.rule}x'; did you mean"),
            ("rule: RULE, kernal: a", "unknown key 'kernal'; did you mean 'kernel'?"),
            ("kernel: a", "the waiver has no 'rule'"),
            ("rule: RULE, kernel: *gemm*", "a value that starts with * needs quotes"),
            ("rule: RULE, kernel: *gemm", "a value that starts with * needs quotes"),
            ("rule: RULE, kernel: [a, b]", "'kernel' takes a single value"),
            ("rule: RULE, rule: RULE", "'rule' is given twice"),
            ("rule: RULE, target: mi300", ""),
        ]:
            with self.subTest(entry):
                self.assert_refused(f"{self.configure(entry)}: line 3: {cause}", path)
        for text, cause in [("waivers:\n", "lacks `version: 1`"),
                            ("version:\u00a01\n", "line 1: not a wavelint configuration"),
                            ("version: 1\nwaivers:\n\t- rule: x", "line 3: indented with a tab")]:
            self.write(".wavelint.yaml", text)
            self.assert_refused(cause, path)
        self.write(".wavelint.yaml", "version: 1\nwaivers:\n")
        self.wavelint(path)
