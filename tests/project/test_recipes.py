"""Runs the recipes of docs/ci.md, each on a sound kernel and on a faulty one."""

import json
import os
import shutil
import unittest

from harness import BUILD, CI_PAGE, SAMPLES, ScratchTestCase, code_blocks, run, workflow_step

KERNELS = [("gemm", 0), ("gemm-early-read", 1)]
RULE = "mfma-valu-read"

# A host library that carries a code object, as one with HIP sources does.
HOST_SOURCE = r'''__asm__(".section .hip_fatbin,\"a\"\n.p2align 12\n.incbin \"%s\"\n.text");
'''


class Recipes(ScratchTestCase):
    def shell(self, script, status, **variables):
        path = f"{BUILD}{os.pathsep}{os.environ['PATH']}"
        return run("sh", "-ec", script, cwd=self.scratch, status=status,
                   env=os.environ | {"PATH": path} | variables)

    def write_host_source(self, kernel):
        bundle = self.scratch / f"{kernel}.bundle"
        run("clang-offload-bundler-22", "--type=o", "--bundle-align=4096", f"--output={bundle}",
            "--targets=host-x86_64-unknown-linux-gnu-,hipv4-amdgcn-amd-amdhsa--gfx942",
            "--input=/dev/null", f"--input={SAMPLES / kernel}.hsaco")
        (self.scratch / "kernels.c").write_text(HOST_SOURCE % bundle)

    def test_github_actions(self):
        (self.scratch / "out").mkdir()
        workspace = {"GITHUB_WORKSPACE": str(self.scratch)}
        for kernel, status in KERNELS:
            shutil.copy(SAMPLES / f"{kernel}.hsaco", self.scratch / "out" / "k.hsaco")
            self.shell(workflow_step("Write SARIF"), 0, **workspace)
            sarif = json.loads((self.scratch / "wavelint.sarif").read_text())
            self.assertEqual([result["ruleId"] for result in sarif["runs"][0]["results"]],
                             [RULE] * status)
            annotations = self.shell(workflow_step("Check"), status, **workspace).stdout
            self.assertEqual(annotations.count("::error "), status)

    def test_github_actions_uploads_an_incomplete_report_and_then_fails(self):
        (self.scratch / "out").mkdir()
        (self.scratch / "out" / "k.hsaco").write_bytes(b"")
        self.shell(workflow_step("Write SARIF"), 0)
        sarif = json.loads((self.scratch / "wavelint.sarif").read_text())
        self.assertFalse(sarif["runs"][0]["invocations"][0]["executionSuccessful"])
        self.assertIn("title=not checked", self.shell(workflow_step("Check"), 2).stdout)

    def test_cmake(self):
        recipe, = code_blocks(CI_PAGE, "cmake")
        (self.scratch / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.18)\nproject(user C)\n"
            f"add_library(kernels SHARED kernels.c)\n{recipe}")
        for kernel, status in KERNELS:
            self.write_host_source(kernel)
            self.shell("cmake -G Ninja -B build", 0)
            for _ in "first", "again, with nothing changed":
                self.assertEqual(RULE in self.shell("cmake --build build", status).stdout, status)

    def test_meson(self):
        recipe, = code_blocks(CI_PAGE, "meson")
        (self.scratch / "meson.build").write_text(
            f"project('user', 'c')\nkernels = shared_library('kernels', 'kernels.c')\n{recipe}")
        for kernel, status in KERNELS:
            self.write_host_source(kernel)
            self.shell("test -d build || meson setup build", 0)
            output = self.shell("meson test -C build --print-errorlogs", status).stdout
            self.assertEqual(RULE in output, status)

    def test_triton_cache(self):
        recipe, = code_blocks(CI_PAGE, "sh")
        model = self.scratch / "my_model.py"
        for kernel, status in KERNELS:
            model.write_text(f"""import os, pathlib, shutil
entry = pathlib.Path(os.environ["TRITON_CACHE_DIR"], "KUZ4NQ")
entry.mkdir()
shutil.copy({str(SAMPLES / kernel)!r} + ".s", entry / "gemm.amdgcn")
shutil.copy({str(SAMPLES / kernel)!r} + ".hsaco", entry / "gemm.hsaco")
(entry / "gemm.json").write_text('{{"name": "gemm", "arch": "gfx942"}}')
(entry / "gemm.llir").write_text('target triple = "amdgcn-amd-amdhsa"')
(entry / "gemm.ttir").write_text("module {{}}")
""")
            output = self.shell(recipe, status, TMPDIR=str(self.scratch)).stdout
            self.assertEqual(output.count(f"[{RULE}]"), status)
        model.write_text("")
        self.shell(recipe, 2, TMPDIR=str(self.scratch))


if __name__ == "__main__":
    unittest.main()
