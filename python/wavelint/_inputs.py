"""Turns paths, bytes and compiled Triton kernels into the library's inputs."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Protocol, SupportsBytes, Union

from wavelint._errors import NotChecked
from wavelint._library import Input


class TritonKernel(Protocol):
    """What `triton.compile`, a launch and `kernel.warmup` return."""

    @property
    def asm(self) -> Mapping[str, Any]:
        ...

    @property
    def metadata(self) -> Any:
        ...


Source = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview, SupportsBytes, TritonKernel]


def is_one(value: object) -> bool:
    """Whether it is a single source, and no collection of them."""
    return (isinstance(value, (str, os.PathLike, bytes, bytearray, memoryview))
            or not isinstance(value, Iterable))


def _cached_path(kernel: TritonKernel) -> str | None:
    for path in getattr(kernel, "metadata_group", {}).values():
        stem = path.removesuffix(".hsaco")
        needed = [".json", ".ttgir"] if "ttgir" in kernel.asm else [".json"]
        if stem != path and all(os.path.isfile(stem + suffix) for suffix in needed):
            return str(path)
    return None


def _of_kernel(kernel: TritonKernel, stack: ExitStack) -> Input:
    """The library reads the launch and the tile from files beside the name, as in the cache."""
    if "hsaco" not in kernel.asm:
        raise NotChecked("the Triton kernel was not compiled for an AMD GPU")
    name = _cached_path(kernel)
    if not name:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="wavelint-")))
        launch = {key: getattr(kernel.metadata, key)
                  for key in ("shared", "num_warps", "warp_size", "num_stages")
                  if hasattr(kernel.metadata, key)}
        (folder / "kernel.json").write_text(json.dumps(launch))
        if "ttgir" in kernel.asm:
            (folder / "kernel.ttgir").write_text(kernel.asm["ttgir"], encoding="utf-8")
        name = str(folder / "kernel.hsaco")
    return Input(name, bytes(kernel.asm["hsaco"]))


def _input_of(source: Source, buffer_name: str, stack: ExitStack) -> Input:
    if isinstance(source, (str, os.PathLike)):
        return Input(os.fsdecode(source), None)
    if isinstance(source, (bytes, bytearray, memoryview, SupportsBytes)):
        return Input(buffer_name, bytes(source))
    if hasattr(source, "asm") and hasattr(source, "metadata"):
        return _of_kernel(source, stack)
    hint = "; its warmup() gives one" if hasattr(source, "warmup") else ""
    raise TypeError("expected a path, bytes or a compiled Triton kernel, not "
                    f"{type(source).__name__}{hint}")


@contextmanager
def opened(sources: list[Source]) -> Iterator[list[Input]]:
    with ExitStack() as stack:
        yield [_input_of(source, f"<bytes {index}>" if len(sources) > 1 else "<bytes>", stack)
               for index, source in enumerate(sources)]


def stamps(sources: list[Source]) -> list[object]:
    """Changes when a file among the sources, or below one, does."""
    found: list[object] = []
    for source in sources:
        if isinstance(source, (str, os.PathLike)):
            root = Path(source)
            for path in [root, *(root.rglob("*") if os.path.isdir(root) else [])]:
                if os.path.isfile(path):
                    status = path.stat()
                    found.append((status.st_ino, status.st_size, status.st_mtime_ns))
                else:
                    found.append(os.path.isdir(path) or object())  # a pipe cannot be read twice
    return found
