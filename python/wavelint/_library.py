"""The calls of wavelint.h, through ctypes."""

import ctypes
import enum
import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass, field
from importlib import resources
from typing import Any, NamedTuple, Union

from wavelint._errors import Error

Option = Union[None, bool, int, float, str, "os.PathLike[str]", Sequence["Option"]]


class Input(NamedTuple):
    name: str
    data: bytes | None  # None for a path


class Stream(enum.IntEnum):
    OUTPUT = 0
    MESSAGE = 1
    UNFIXED = 4
    NOTE = 6


@dataclass
class Outcome:
    status: int = 0
    guarded: int = 0
    unfixed: int = 0
    chunks: dict[int, list[bytes]] = field(default_factory=lambda: defaultdict(list))

    def data(self, stream: Stream) -> bytes:
        return b"".join(self.chunks[stream])

    def text(self, stream: Stream) -> str:
        return self.data(stream).decode(errors="replace")

    def lines(self, stream: Stream) -> list[str]:
        return [chunk.decode(errors="replace") for chunk in self.chunks[stream]]


class _Input(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("data", c_char_p), ("size", c_size_t)]


class _Summary(ctypes.Structure):
    _fields_ = [(name, c_uint64) for name in (
        "objects", "functions", "instructions", "errors", "warnings", "notes", "problems", "waived",
        "baselined", "stale", "undecided", "unreached_bytes", "guarded", "unfixed")]


_Sink = ctypes.CFUNCTYPE(c_bool, c_void_p, c_int, c_void_p, c_size_t)
_library = ctypes.CDLL(str(resources.files("wavelint") / "libwavelint.so"))


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)(("wl_lint_" + name, _library))


_version = _function("version", c_char_p)
_options_new = _function("options_new", c_void_p)
_options_free = _function("options_free", None, c_void_p)
_options_error = _function("options_error", c_char_p, c_void_p)
_set = _function("set", c_bool, c_void_p, c_char_p, c_char_p)
_get_error = _function("get_error", c_char_p, c_void_p)
_get_status = _function("get_status", c_int, c_void_p)
_get_summary = _function("get_summary", POINTER(_Summary), c_void_p)
_report_free = _function("report_free", None, c_void_p)
_COMMANDS = {
    name: _function(name, c_void_p, POINTER(_Input), c_size_t, c_void_p, _Sink, c_void_p)
    for name in ("check", "sched", "rank")
} | {"fix": _function("fix", c_void_p, POINTER(_Input), c_void_p, _Sink, c_void_p)}


def version() -> str:
    return os.fsdecode(_version())


def _c_string(text: "str | bytes | os.PathLike[str]") -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"embedded null byte in {text!r}")
    return encoded


def _values(name: str, value: Option) -> list[bytes]:
    if value is None:
        return []
    if isinstance(value, (bool, int, float)):
        return [str(value).lower().encode()]
    if isinstance(value, (str, bytes, os.PathLike)):
        return [_c_string(value)]
    values = [text for item in value for text in _values(name, item)]
    return [b",".join(values)] if name == "block" else values


@contextmanager
def _options(options: Mapping[str, Option]) -> Iterator[int]:
    handle = _options_new()
    if not handle:
        raise MemoryError
    try:
        for name, value in options.items():
            for text in _values(name, value):
                if not _set(handle, _c_string(name.replace("_", "-")), text):
                    raise ValueError(os.fsdecode(_options_error(handle)))
        yield handle
    finally:
        _options_free(handle)


@contextmanager
def _report(command: str, inputs: Sequence[Input], options: Mapping[str, Option],
            sink: Any) -> Iterator[int]:
    array = (_Input * len(inputs))(
        *(_Input(_c_string(name), data, len(data or b"")) for name, data in inputs))
    count = () if command == "fix" else (len(inputs),)
    with _options(options) as handle:
        report = _COMMANDS[command](array, *count, handle, sink, None)
    if not report:
        raise MemoryError
    try:
        if error := _get_error(report):
            raise Error(os.fsdecode(error))
        yield report
    finally:
        _report_free(report)


def is_clean(inputs: Sequence[Input], options: Mapping[str, Option]) -> bool:
    """Whether a check has nothing to tell. It has no sink, and so saves the thread."""
    with _report("check", inputs, options, _Sink(0)) as report:
        summary = _get_summary(report).contents
        return not (_get_status(report) or summary.errors or summary.warnings or summary.notes)


def _call(command: str, inputs: Sequence[Input], options: Mapping[str, Option],
          abandoned: threading.Event) -> Outcome:
    outcome = Outcome()

    def take(_: int, stream: int, data: int, size: int) -> bool:
        try:
            outcome.chunks[stream].append(ctypes.string_at(data, size))
        except MemoryError:
            return False
        return not abandoned.is_set()

    with _report(command, inputs, options, _Sink(take)) as report:
        summary = _get_summary(report).contents
        outcome.status = _get_status(report)
        outcome.guarded, outcome.unfixed = summary.guarded, summary.unfixed
    return outcome


def call(command: str, inputs: Sequence[Input], options: Mapping[str, Option]) -> Outcome:
    """Runs on a thread of its own.

    On the main thread, Ctrl-C or an alarm would raise inside the sink, where ctypes drops the
    exception, and with it a part of the output.
    """
    future: Future[Outcome] = Future()
    abandoned = threading.Event()

    def work() -> None:
        try:
            future.set_result(_call(command, inputs, options, abandoned))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, name="wavelint", daemon=True).start()
    try:
        return future.result()
    finally:
        abandoned.set()
