"""Finds missing waits and barriers in AMD GPU kernels, and shows where their cycles go.

    report = wavelint.check(kernel)    # a path, bytes or a compiled Triton kernel
    wavelint.watch_triton("raise")     # or check every kernel that Triton compiles
"""

from wavelint._commands import check, fix, rank, sched
from wavelint._errors import Error, HazardError, HazardWarning, IncompleteWarning, NotChecked
from wavelint._inputs import Source, TritonKernel
from wavelint._library import Option, version
from wavelint._prune import Pruner, prune
from wavelint._reports import (Build, CheckReport, Finding, FixReport, Location, Pattern,
                               Problem, RankReport, Record, Report, SchedReport, Status)
from wavelint._watch import Watch, watch_triton

__version__ = version()
__all__ = [
    "Build", "CheckReport", "Error", "Finding", "FixReport", "HazardError", "HazardWarning",
    "IncompleteWarning", "Location", "NotChecked", "Option", "Pattern", "Problem", "Pruner",
    "RankReport", "Record", "Report", "SchedReport", "Source", "Status", "TritonKernel", "Watch",
    "check", "fix", "prune", "rank", "sched", "watch_triton",
]
