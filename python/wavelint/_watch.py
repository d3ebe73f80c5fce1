"""Checks every kernel that Triton compiles, or takes from its cache."""

import functools
import os
import sys
import warnings
from collections.abc import Mapping
from contextvars import ContextVar
from types import ModuleType
from typing import Any, Literal

from wavelint import _library
from wavelint._commands import Request, with_defaults
from wavelint._errors import HazardError, HazardWarning, IncompleteWarning
from wavelint._import_hook import when_imported
from wavelint._inputs import TritonKernel, opened
from wavelint._library import Input, Option
from wavelint._reports import CheckReport

Action = Literal["warn", "raise"]

_watches: list["Watch"] = []  # the last one counts
# Takes their place while the pruner tries configurations, on its thread alone.
trial: ContextVar["Watch | None"] = ContextVar("trial", default=None)


def _python_line(report: CheckReport, kernel: TritonKernel) -> tuple[str, int]:
    """Of the worst finding, the innermost line that is not Triton's own."""
    triton = os.path.dirname(getattr(sys.modules.get("triton"), "__file__", None) or "") + os.sep
    for finding in sorted(report.findings, key=lambda finding: finding.severity != "error"):
        if finding.source:
            for place in [finding.source, *(finding.source.inlined_at or [])]:
                if triton == os.sep or not place.file.startswith(triton):
                    return place.file, place.line
    function = getattr(getattr(getattr(kernel, "src", None), "fn", None), "fn", None)
    code = getattr(function, "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else ("<triton>", 0)


class Watch:
    """What watch_triton() returns. As a context manager, it stops at the end of the block."""

    def __init__(self, action: Action, options: Mapping[str, Option]) -> None:
        if action not in ("warn", "raise"):
            raise ValueError(f"the action is 'warn' or 'raise', not {action!r}")
        self.action = action
        # A kernel is one function, which more threads would not make faster.
        self.options = with_defaults({"jobs": 1, **options})
        for name in ("config", "baseline"):  # the program may change its directory
            if isinstance(path := self.options.get(name), (str, os.PathLike)):
                self.options[name] = os.path.abspath(path)
        _library.is_clean([Input("", b"")], self.options)  # refuses a wrong option now
        self.checked = 0
        self.failures: list[str] = []  # the message of each HazardError

    def examine(self, kernel: TritonKernel) -> None:
        __tracebackhide__ = True  # pytest shows the test's line instead
        self.checked += 1
        with opened([kernel]) as inputs:
            if _library.is_clean(inputs, self.options):
                return
        report, _ = Request("check", [kernel], self.options).report(CheckReport)
        file, line = _python_line(report, kernel)
        text = f"wavelint on the kernel {kernel.metadata.name}:\n{report.render().rstrip()}"
        if self.action == "raise" and not report.passed:
            self.failures.append(f"{file}:{line}: {text}")
            error = HazardError(self.failures[-1])
            error.report = report
            raise error
        if trial.get() is None:
            category = HazardWarning if report.findings else IncompleteWarning
            warnings.warn_explicit(text, category, file, line)

    def stop(self) -> None:
        if self in _watches:
            _watches.remove(self)

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


def _wrap_constructor(compiler: ModuleType) -> None:
    """Triton's compilation listener is one slot, which the next tool to set it would take away."""
    construct = compiler.CompiledKernel.__init__

    @functools.wraps(construct)
    def construct_and_check(kernel: Any, *arguments: Any, **keywords: Any) -> None:
        __tracebackhide__ = True
        construct(kernel, *arguments, **keywords)
        for watch in _watches[-1:]:
            if "hsaco" in kernel.asm:
                (trial.get() or watch).examine(kernel)

    compiler.CompiledKernel.__init__ = construct_and_check


@functools.cache
def _hook_triton() -> None:
    when_imported("triton.compiler.compiler", _wrap_constructor)


def current_options() -> dict[str, Option]:
    return _watches[-1].options if _watches else {}


def watch_triton(action: Action = "warn", **options: Option) -> Watch:
    """From now on, checks each kernel that Triton compiles for an AMD GPU, on any thread.

    "warn" gives a HazardWarning at the Python line. "raise" raises HazardError for a kernel that
    does not pass, which then never runs. The options are those of check().
    """
    watch = Watch(action, options)
    _hook_triton()
    _watches.append(watch)
    return watch


def watch_by_environment() -> None:
    """wavelint.pth calls this as Python starts, if the variable is set."""
    value = os.environ["WAVELINT_TRITON"]
    actions: dict[str, Action] = {"warn": "warn", "1": "warn", "raise": "raise"}

    def start(_: ModuleType) -> None:
        if value not in actions:
            raise ValueError(f"WAVELINT_TRITON takes warn, raise or off, not {value!r}")
        _hook_triton()
        _watches.insert(0, Watch(actions[value], {}))  # a watch in the code outranks it

    # Python would print a mistake that is raised as it starts, and run on unchecked.
    if value not in ("off", "0"):
        when_imported("triton", start)
