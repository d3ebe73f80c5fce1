#!/usr/bin/env python3
"""Checks a code object in memory through ctypes, as a JIT compiler would before it loads a kernel.

    python3 check_buffer.py gemm-early-read.hsaco

If libwavelint is not installed, put build/include in LD_LIBRARY_PATH.
"""

import ctypes
import itertools
import os
import sys
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

NOTE, WARNING, ERROR = range(3)


class Finding(ctypes.Structure):
    """The start of struct wl_finding. Fields are only ever added at its end."""

    _fields_ = [
        ("rule", c_char_p), ("group", c_char_p), ("severity", c_int), ("path", c_char_p),
        ("member", c_char_p), ("target", c_char_p), ("function", c_char_p),
        ("function_address", c_uint64), ("address", c_uint64), ("instruction", c_char_p),
        ("label", c_char_p), ("message", c_char_p), ("fix", c_char_p), ("help", c_char_p),
    ]


class Problem(ctypes.Structure):
    _fields_ = [
        ("path", c_char_p), ("member", c_char_p), ("function", c_char_p), ("message", c_char_p),
    ]


library = ctypes.CDLL("libwavelint.so.0")
library.wl_lint_buffer.argtypes = [c_char_p, c_size_t, c_char_p, c_void_p]
library.wl_lint_buffer.restype = c_void_p
library.wl_lint_get_finding.argtypes = [c_void_p, c_size_t]
library.wl_lint_get_finding.restype = POINTER(Finding)
library.wl_lint_get_problem.argtypes = [c_void_p, c_size_t]
library.wl_lint_get_problem.restype = POINTER(Problem)
library.wl_lint_get_verdict.argtypes = [c_void_p, c_int]
library.wl_lint_report_free.argtypes = [c_void_p]
library.wl_lint_report_free.restype = None


def walk(get: Callable[[int, int], Any], report: int) -> Iterator[Any]:
    pointers = (get(report, index) for index in itertools.count())
    return (pointer.contents for pointer in itertools.takewhile(bool, pointers))


def check(code: bytes, name: str) -> int:
    """Prints what is wrong with `code`. Returns 0 if it passed, 1 if not, 2 if not checked."""
    report = library.wl_lint_buffer(code, len(code), os.fsencode(name), None)
    try:
        for finding in walk(library.wl_lint_get_finding, report):
            print(f"{os.fsdecode(finding.function)}+{finding.address - finding.function_address:#x}"
                  f": {finding.rule.decode()}: {finding.message.decode()}\n"
                  f"  {finding.help.decode()}")
        for problem in walk(library.wl_lint_get_problem, report):
            print(f"{name}: not checked: {os.fsdecode(problem.message)}", file=sys.stderr)
        return int(library.wl_lint_get_verdict(report, ERROR))
    finally:
        library.wl_lint_report_free(report)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        print(f"usage: {sys.argv[0]} CODE-OBJECT", file=sys.stderr)
        sys.exit(2)
    sys.exit(check(Path(sys.argv[1]).read_bytes(), sys.argv[1]))
