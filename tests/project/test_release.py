"""A clone and a release tarball of the last commit each build, install and work by themselves."""

import os
import shutil
import unittest

from harness import ROOT, ScratchTestCase, run, workflow_step


@unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
class Release(ScratchTestCase):
    def install_and_check(self, source):
        prefix = self.scratch / f"{source.name}-prefix"
        run("meson", "configure", f"--prefix={prefix}", source / "build")
        run("meson", "install", "-C", source / "build")
        sample = shutil.copy(source / "samples" / "gemm-early-read.hsaco", self.scratch)
        shutil.rmtree(source)
        done = run(prefix / "bin" / "wavelint", sample, status=1, cwd=self.scratch,
                   env={"PATH": ""})
        self.assertIn("error[mfma-valu-read]", done.stdout)

    def test_clone_and_tarball(self):
        clone = self.scratch / "third_party" / "wavelint"
        run("git", "clone", ROOT.as_uri(), clone)
        # A test installs no packages, and it need not wait for the optimiser.
        steps = workflow_step("Build wavelint").replace("scripts/install-packages", "true")
        run("sh", "-ec", steps.replace("setup", "setup -Doptimization=0 -Dtests=disabled"),
            cwd=self.scratch, env=os.environ | {"GITHUB_PATH": str(self.scratch / "path")})
        self.assertEqual((self.scratch / "path").read_text(), f"{clone.resolve()}/build\n")

        run("meson", "dist", "-C", clone / "build", "--no-tests", "--formats", "gztar")
        tarball, = clone.glob("build/meson-dist/*.tar.gz")
        run("tar", "-xf", tarball, cwd=self.scratch)
        self.install_and_check(clone)

        unpacked = self.scratch / tarball.name.removesuffix(".tar.gz")
        run("meson", "setup", "-Doptimization=0", "-Ddrm=disabled", "-Dtests=disabled", "build",
            cwd=unpacked)
        self.install_and_check(unpacked)


if __name__ == "__main__":
    unittest.main()
