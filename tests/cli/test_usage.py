"""The command line itself: help, version and wrong usage."""

from support import ProgramTest


class Usage(ProgramTest):
    def test_version(self) -> None:
        self.assertRegex(self.wavelint("--version").stdout, r"^wavelint \d+\.\d+\.\d+\n$")

    def test_help_gives_the_exit_statuses(self) -> None:
        self.assertIn("exit status", self.wavelint("--help").stdout)

    def test_no_arguments_is_wrong_usage(self) -> None:
        self.assert_refused("wavelint --help")
