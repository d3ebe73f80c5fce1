"""What the package raises and warns of."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wavelint._reports import CheckReport


class Error(Exception):
    """A call could not be carried out, such as with a baseline that cannot be read."""


class NotChecked(Error):
    """No part of the input could be read as AMD GPU code."""


class HazardError(Error):
    """A kernel that Triton compiled did not pass."""

    report: CheckReport

    def __reduce__(self) -> tuple[type[HazardError], tuple[object, ...]]:
        """The report holds the kernel, which cannot be sent out of a worker process."""
        return type(self), self.args


class HazardWarning(UserWarning):
    """A kernel that Triton compiled has findings."""


class IncompleteWarning(UserWarning):
    """A part of the input was not checked."""
