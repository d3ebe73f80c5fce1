"""The command line itself: help, version and wrong usage."""

import re

from inputs import CLEAN, SPACING, KernelTest


class Usage(KernelTest):
    def test_version(self) -> None:
        self.assertRegex(self.wavelint("--version").stdout, r"^wavelint \d+\.\d+\.\d+\n$")

    def test_no_arguments_is_wrong_usage(self) -> None:
        self.assert_refused("wavelint --help")
        self.assert_refused("check needs PATH...", "check")

    def test_every_command_has_help_that_fits_a_terminal(self) -> None:
        overview = self.wavelint("--help").stdout
        self.assertIn("exit status", overview)
        commands = re.findall(r"^  ([a-z]+) ", overview, re.M)
        self.assertLessEqual({"check", "list", "disasm", "rules", "explain"}, set(commands))
        for command in commands:
            text = self.wavelint(command, "--help").stdout
            self.assertTrue(text.startswith(f"usage: wavelint {command} "))
            self.assertEqual(text, self.wavelint("help", command).stdout)
            self.assertNotRegex(overview + text, ".{81}")

    def test_a_bare_path_is_checked(self) -> None:
        path = self.build("k.o", k=SPACING)
        self.assertEqual(self.wavelint(path, status=1).stdout,
                         self.wavelint("check", path, status=1).stdout)
        self.wavelint("--fail-on", "never", path)
        self.wavelint(path, "--fail-on=never")

    def test_a_command_after_options_is_not_taken_for_a_file(self) -> None:
        path = self.build("k.o", k=CLEAN)
        result = self.wavelint("--format", "json", "list", path, status=2)
        self.assertIn("the command comes before its options", result.stderr)
        self.assertEqual(result.stdout, "")
        self.build("list", k=CLEAN)
        self.wavelint("--format", "json", "list", path)

    def test_a_path_may_look_like_an_option(self) -> None:
        self.wavelint("check", "--", self.build("--format", k=CLEAN))

    def test_misspellings_get_a_suggestion(self) -> None:
        path, rule = self.build("k.o", gemm_f16=CLEAN), self.spacing_rule()
        self.assert_refused("did you mean 'check'?", "chekc", path)
        self.assert_refused("there is no command 'nope'", "help", "nope")
        self.assert_refused("did you mean '--format'?", "check", "--fromat=json", path)
        self.assert_refused(f"did you mean '{rule}'?", "check", "--disable", rule[:-1], path)
        self.assert_refused(f"did you mean '{rule}'?", "explain", rule.upper())
        for command in "check", "list", "disasm":
            self.assert_refused("did you mean 'gemm_f16'?", command, "--kernel", "gemm", path)
            self.assert_refused("`wavelint list` shows", command, "--kernel", "softmax", path)

    def test_wrong_values_are_refused(self) -> None:
        path = self.build("k.o", k=CLEAN)
        self.assert_refused("text, json, sarif, github or gcc, not 'xml'", "--format", "xml", path)
        self.assert_refused("note, warning or error", "--severity", "never", path)
        self.assert_refused("--fail-on takes", "--fail-on", "", path)
        self.assert_refused("gfx9999", "--target", "gfx9999", path)
        self.assert_refused("--all takes no value", "--all=1", path)
        self.assert_refused("-o needs a value", path, "-o")
        self.assert_refused("unknown option '-z'", "-z", path)
        self.assert_refused("unexpected argument 'x'", "rules", "x")
        for jobs in "-1", "two", "2x", "", "99999999999999999999999":
            self.assert_refused("--jobs takes a number", "-j", jobs, path)
