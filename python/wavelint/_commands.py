"""check, sched, rank and fix. Options are the program's, with `_` for `-`."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar, cast

from wavelint import _inputs, _library
from wavelint._errors import Error, IncompleteWarning, NotChecked
from wavelint._inputs import Source
from wavelint._library import Option, Outcome, Stream
from wavelint._reports import CheckReport, FixReport, RankReport, Report, SchedReport, Status

CONFIGURATION = ".wavelint.yaml"
R = TypeVar("R", bound=Report)


def with_defaults(options: Mapping[str, Option]) -> dict[str, Option]:
    """What the program sets, so that both give the same report."""
    has_file = os.path.exists(CONFIGURATION) and not options.get("no_waivers")
    return {"assembly": True, "advice": True, "jobs": 0,
            "config": CONFIGURATION if has_file else None, **options}


@dataclass
class Request:
    command: str
    sources: list[Source]
    options: dict[str, Option]
    names: list[str] = field(default_factory=list)  # of the sources, in the last call
    stamps: list[object] = field(default_factory=list)

    def call(self, format: str | None) -> Outcome:
        with _inputs.opened(self.sources) as inputs:
            self.names = [name for name, _ in inputs]
            return _library.call(self.command, inputs, {**self.options, "format": format})

    def report(self, kind: type[R]) -> tuple[R, list[str]]:
        """With what was not checked, in words."""
        self.stamps = _inputs.stamps(self.sources)
        outcome = self.call("json")
        report = kind(json.loads(outcome.data(Stream.OUTPUT)), Status(outcome.status), self.render)
        return report, outcome.lines(Stream.MESSAGE)

    def render(self, format: str) -> str:
        if _inputs.stamps(self.sources) != self.stamps:
            raise Error("the input has changed since the report was made")
        outcome = self.call(format)
        problems = outcome.lines(Stream.MESSAGE) if format == "text" else []
        return "".join(line + "\n" for line in problems) + outcome.text(Stream.OUTPUT)


def _request(command: str, given: tuple[Source | Iterable[Source], ...],
             options: Mapping[str, Option]) -> Request:
    sources = [source for item in given
               for source in cast(Iterable[Source], [item] if _inputs.is_one(item) else item)]
    if not sources:
        raise NotChecked(f"{command}() was given no input")
    if "format" in options:
        raise TypeError("give the format to the report's render()")
    return Request(command, sources, with_defaults(options))


def _tell_problems(problems: list[str], has_result: bool) -> None:
    """An empty list of findings must not pass for a clean kernel."""
    if problems and not has_result:
        raise NotChecked("\n".join(problems))
    if problems:
        warnings.warn("\n".join(problems), IncompleteWarning, stacklevel=3)


def check(*sources: Source | Iterable[Source], **options: Option) -> CheckReport:
    """Finds missing waits, wait states and barriers."""
    report, problems = _request("check", sources, options).report(CheckReport)
    _tell_problems(problems, report.summary.functions > 0)
    return report


def sched(*sources: Source | Iterable[Source], **options: Option) -> SchedReport:
    """Estimates where the cycles go."""
    report, problems = _request("sched", sources, options).report(SchedReport)
    _tell_problems(problems, bool(report.functions))
    return report


def rank(*sources: Source | Iterable[Source], **options: Option) -> RankReport:
    """Orders builds of one kernel, fastest first."""
    request = _request("rank", sources, options)
    report, problems = request.report(RankReport)
    _tell_problems(problems, bool(report.builds))
    by_name = dict(zip(request.names, request.sources))
    for build in report.builds:
        build.source = by_name.get(build.path, build.path)
    return report


def fix(source: Source, **options: Option) -> FixReport:
    """Adds the missing guards to a copy. It changes neither a file nor a kernel."""
    outcome = Request("fix", [source], with_defaults(options)).call(None)
    data, problems = outcome.data(Stream.OUTPUT), outcome.lines(Stream.MESSAGE)
    _tell_problems(problems, bool(data))
    return FixReport(data, Status(outcome.status), outcome.guarded, outcome.unfixed,
                     outcome.text(Stream.UNFIXED), outcome.lines(Stream.NOTE), problems)
