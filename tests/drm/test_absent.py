"""A build without libdrm."""

from support import ProgramTest


class Absent(ProgramTest):
    def test_both_commands_say_how_to_get_them(self):
        self.assert_refused("-Ddrm=enabled", "time", "k.hsaco", "--grid", "1", "--arg", "u32:1")
        self.assert_refused("libdrm-dev", "devices")

    def test_help_still_works(self):
        self.assertIn("--grid", self.wavelint("time", "--help").stdout)
