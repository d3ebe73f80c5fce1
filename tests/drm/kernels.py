"""Builds kernels.cl."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

CLANG = os.environ.get("CLANG", "clang-22")
PRELOAD = ("-mllvm", "-amdgpu-kernarg-preload-count=8")
UNLINKED = ("-c",)
WAVE64 = ("-mwavefrontsize64",)


@functools.cache
def compiled(target, *options):
    with tempfile.TemporaryDirectory(prefix="wavelint-test-") as folder:
        output = Path(folder) / "kernels"
        subprocess.run([CLANG, "-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", "-O2", "-w",
                        "-nogpulib", "-cl-std=CL2.0", "-cl-uniform-work-group-size",
                        "-cl-kernel-arg-info", *options, Path(__file__).with_name("kernels.cl"),
                        "-o", output], check=True)
        return output.read_bytes()
