"""The JSON reports as objects. docs/reports.md and docs/sched.md describe the fields."""

from __future__ import annotations

import enum
import functools
import typing
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from wavelint._errors import Error

Severity = Literal["error", "warning", "note"]
Risk = Literal["exposed", "racy", "unproved", "unlikely", "covered"]


class Status(enum.IntEnum):
    """The exit statuses of the program."""

    PASSED = 0
    FAILED = 1
    INCOMPLETE = 2


def _record_class(annotation: Any) -> type[Record] | None:
    if isinstance(annotation, type) and not typing.get_args(annotation):
        return annotation if issubclass(annotation, Record) else None
    return next(filter(None, map(_record_class, typing.get_args(annotation))), None)


@functools.cache
def _declared(kind: Any) -> dict[str, type[Record]]:
    return {name: _record_class(annotation) or Record
            for name, annotation in typing.get_type_hints(kind).items()}


def _wrap(value: Any, kind: type[Record]) -> Any:
    if isinstance(value, list):
        return [_wrap(item, kind) for item in value]
    return kind(value) if isinstance(value, dict) else value


class Record:
    """A JSON object, with its keys as attributes. A declared key that is absent reads as None."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getattr__(self, name: str) -> Any:
        declared = _declared(typing.cast(Any, type(self)))
        if name.startswith("_") or not (name in self._fields or name in declared):
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        value = _wrap(self._fields.get(name), declared.get(name, Record))
        setattr(self, name, value)
        return value

    def __getitem__(self, key: str) -> Any:
        if key not in self._fields:
            raise KeyError(key)
        return getattr(self, key)

    def __contains__(self, key: str) -> bool:
        return key in self._fields

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._fields})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self._fields == other._fields

    def __repr__(self) -> str:
        shown = (f"{key}=[{len(value)} items]" if isinstance(value, list) else f"{key}={value!r}"
                 for key, value in self._fields.items())
        return f"{type(self).__name__}({', '.join(shown)})"

    def to_dict(self) -> dict[str, Any]:
        return self._fields


class Location(Record):
    file: str
    line: int
    function: str | None
    inlined_at: list[Location] | None


class Cause(Record):
    address: int
    instruction: str
    source: Location | None


class Finding(Record):
    rule: str
    group: str
    severity: Severity
    risk: Risk
    path: str
    member: str
    target: str
    function: str
    address: int
    offset: int
    instruction: str
    message: str
    fix: str | None
    help: str | None
    cause: Cause | None
    between: str | None
    distance: int | None
    source: Location | None
    callee: str | None
    uses: int | None
    in_llvm22: bool
    pattern: str
    fingerprint: str


class Pattern(Record):
    id: str
    rule: str
    severity: Severity
    risk: Risk
    findings: int
    functions: int
    files: int
    example: int
    producer: str | None
    cure: str | None


class Problem(Record):
    path: str
    member: str
    message: str
    target: str | None
    function: str | None


class Summary(Record):
    objects: int
    functions: int
    instructions: int
    errors: int
    warnings: int
    notes: int
    waived: int
    baselined: int
    stale: int
    undecided: int
    unreached_bytes: int


class Loop(Record):
    begin: int
    end: int
    depth: int
    cycles: int
    bound: str


class Function(Record):
    path: str
    member: str
    target: str
    function: str
    cycles: int
    bound: str
    waves_per_simd: int
    occupancy: int | None
    loops: list[Loop]
    advice: list[Record]


class Build(Record):
    path: str
    member: str
    target: str
    function: str
    group: int
    rank: int
    relative_speed: float
    tile: list[int]
    repeats: float | None
    bound: str
    cycles: int
    lds_bytes: int
    vgprs: int
    spills: int
    scratch_bytes: int
    occupancy: int
    source: Any  # what was given to rank() for it


class Report(Record):
    schema: int
    problems: list[Problem]

    def __init__(self, fields: dict[str, Any], status: Status,
                 render: Callable[[str], str]) -> None:
        super().__init__(fields)
        self.status = status
        self._render = render

    @property
    def passed(self) -> bool:
        """Everything was checked, and nothing was found at `fail_on` or above."""
        return self.status == Status.PASSED

    def render(self, format: str = "text") -> str:
        """The report in a format of the program. It reads the input again."""
        return self._render(format)

    def __str__(self) -> str:
        try:
            return self.render()
        except Error:
            return repr(self)


class CheckReport(Report):
    findings: list[Finding]
    patterns: list[Pattern]
    objects: list[Record]
    passed_over: list[Problem]
    unused_waivers: list[Record]
    summary: Summary


class SchedReport(Report):
    functions: list[Function]


class RankReport(Report):
    builds: list[Build]


@dataclass(frozen=True)
class FixReport:
    data: bytes = field(repr=False)  # the input, with its guards added
    status: Status
    guarded: int  # instructions that got a guard
    unfixed: int  # findings that are still there
    unfixed_text: str  # those, each with the reason
    notes: list[str]  # what the guards cost
    problems: list[str]

    @property
    def passed(self) -> bool:
        """The result has no findings."""
        return self.status == Status.PASSED

    def __bytes__(self) -> bytes:
        return self.data
