"""scripts/install-packages, with stand-ins for the programs that would change the machine."""

import unittest

from harness import ROOT, ScratchTestCase, run

LOG_CALL = 'echo "${0##*/} $*" >> "${0%/*}/calls"'


class InstallPackages(ScratchTestCase):
    def calls(self, *groups, missing, user=0, status=0):
        """What would be run if the packages that match the shell pattern were missing."""
        for name, body in {
            "id": f"echo {user}",
            "dpkg-query": f"case $4 in {missing}) exit 1 ;; esac; echo installed",
            "apt-get": LOG_CALL,
            "sudo": LOG_CALL,
        }.items():
            (self.scratch / name).write_text(f"#!/bin/sh\n{body}\n")
            (self.scratch / name).chmod(0o755)
        (self.scratch / "calls").write_text("")
        run(ROOT / "scripts" / "install-packages", *groups, status=status,
            env={"PATH": f"{self.scratch}:/usr/bin:/bin"})
        return (self.scratch / "calls").read_text().splitlines()

    def test_does_nothing_if_nothing_is_missing(self):
        self.assertEqual(self.calls("build", "test", missing="none", user=1000), [])

    def test_installs_only_what_is_missing(self):
        self.assertEqual(self.calls("build", missing="meson|llvm-22"),
                         ["apt-get -q update",
                          "apt-get -q install -y --no-install-recommends meson"])

    def test_uses_sudo_unless_it_is_root(self):
        self.assertEqual([call.split()[0] for call in self.calls("build", missing="*", user=1000)],
                         ["sudo", "sudo"])

    def test_the_first_run_needs_no_llvm(self):
        self.assertNotRegex(self.calls("build", missing="*")[1], "llvm|clang|lld|cmocka")

    def test_refuses_an_unknown_group(self):
        self.assertEqual(self.calls("build", "tset", missing="*", status=2), [])


if __name__ == "__main__":
    unittest.main()
