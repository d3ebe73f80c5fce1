"""A pruning function for triton.autotune."""

import inspect
import sys
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from wavelint._commands import rank
from wavelint._errors import HazardError, IncompleteWarning
from wavelint._inputs import TritonKernel
from wavelint._library import Option
from wavelint._reports import Status
from wavelint._watch import Watch, current_options, trial

Config = TypeVar("Config")


def _kernel_being_tuned() -> Any:
    """Triton gives a pruning function the arguments, but not the kernel."""
    autotuner = getattr(sys.modules.get("triton.runtime.autotuner"), "Autotuner", ())
    frame = inspect.currentframe()
    while frame:
        if frame.f_code.co_name == "prune_configs":
            if isinstance(caller := frame.f_locals.get("self"), autotuner):
                return getattr(caller, "fn")
        frame = frame.f_back
    raise TypeError("outside triton.autotune, name the kernel: wavelint.Pruner(kernel)")


def _compile(function: Any, arguments: Mapping[str, Any], keywords: dict[str, Any]) -> Any:
    """As the launch would, which then finds it in the cache. None leaves it to the autotuner."""
    from triton.compiler.errors import CompileTimeAssertionFailure
    from triton.runtime import OutOfResources
    from triton.runtime.jit import MockTensor

    try:
        kernel = function.run(*map(MockTensor.wrap_dtype, arguments.values()),
                              **{"grid": None, **keywords, "warmup": True})
        kernel = kernel.result() if hasattr(kernel, "result") else kernel
    except (CompileTimeAssertionFailure, OutOfResources):
        return None
    return kernel if kernel is not None and "hsaco" in kernel.asm else None


class Pruner:
    """Drops the configurations that are faulty, that spill, or that rank far behind.

    One is far behind if the best is over `within` times as fast; None keeps them all. `function`
    is needed only outside triton.autotune. The options are those of check().
    """

    def __init__(self, function: Any = None, /, *, within: float | None = 2.0,
                 keep_spills: bool = False, **options: Option) -> None:
        if within is not None and not within >= 1:
            raise ValueError(f"within is a factor of 1 or more, not {within!r}")
        self.function = function
        self.within = within
        self.keep_spills = keep_spills
        self.options = options

    def __call__(self, configs: Sequence[Config], named_args: Mapping[str, Any], /,
                 **keywords: Any) -> list[Config]:
        function = _kernel_being_tuned() if self.function is None else self.function
        watch = Watch("raise", {**current_options(), **self.options})
        sound: list[tuple[Config, TritonKernel | None]] = []
        faults = []
        # Under a watch, a faulty one raises as it is compiled, so the JIT does not keep it.
        token = trial.set(watch)
        try:
            for config in configs:
                try:
                    kernel = _compile(function, named_args,
                                      {**keywords, **getattr(config, "all_kwargs")()})
                    if kernel is not None:
                        watch.examine(kernel)
                    sound.append((config, kernel))
                except HazardError as error:
                    if error.report.status == Status.FAILED or error.report.summary.errors:
                        faults.append(error)
                    else:
                        warnings.warn(str(error), IncompleteWarning, stacklevel=2)
                        sound.append((config, None))
        finally:
            trial.reset(token)

        kernels = [kernel for _, kernel in sound if kernel is not None]
        if faults and not kernels:
            raise faults[0]
        dropped = self._not_worth_timing(kernels, watch.options)
        return [config for config, kernel in sound if id(kernel) not in dropped]

    def _not_worth_timing(self, kernels: list[TritonKernel],
                          options: Mapping[str, Option]) -> set[int]:
        if len(kernels) < 2:
            return set()
        # One with no speed has more LDS than there is, which the autotuner finds out by itself.
        builds = [build for build in rank(kernels, **options).builds if build.relative_speed]
        spilling = {id(build.source) for build in builds if build.scratch_bytes}
        if self.keep_spills or len(spilling) == len(builds):
            spilling = set()
        elif spilling:
            builds = rank((k for k in kernels if id(k) not in spilling), **options).builds
        return spilling | {id(build.source) for build in builds
                           if self.within and 0 < build.relative_speed < 1 / self.within}


prune = Pruner()
