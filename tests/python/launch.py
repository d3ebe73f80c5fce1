"""Usage: launch.py PROGRAM [arguments]. Runs a test program with the Python that it needs."""

import os
import sys
import tempfile
from subprocess import call

import conda

python = sys.executable
if os.path.basename(sys.argv[1]) != "test_calls.py":
    conda.require()
    python = str(conda.PYTHON)
if sanitizer := os.environ.get("WAVELINT_SANITIZER"):
    # Its wrapper of `throw` needs the C++ runtime to be there from the start.
    os.environ["LD_PRELOAD"] = sanitizer + " libstdc++.so.6"
    os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
with tempfile.TemporaryDirectory(prefix="wavelint-test-") as cache:
    sys.exit(call([python, *sys.argv[1:]], env=os.environ | {"TRITON_CACHE_DIR": cache}))
