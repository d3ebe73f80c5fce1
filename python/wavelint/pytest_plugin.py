"""With `pytest --wavelint`, a test that compiles a faulty Triton kernel fails."""

from __future__ import annotations  # pytest loads it whatever its version

from collections.abc import Generator
from typing import Any

import pytest

import wavelint


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("wavelint")
    group.addoption("--wavelint", action="store_true",
                    help="fail a test that compiles a faulty Triton kernel for an AMD GPU")
    group.addoption("--wavelint-fail-on", metavar="LEVEL",
                    help="the lowest severity that fails: error (the default), warning or note")
    group.addoption("--wavelint-baseline", metavar="FILE",
                    help="leave out the findings that FILE records")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "wavelint(**options): options for the kernels that this test compiles, such as "
        "fail_on='never'")
    given = {name: config.getoption("wavelint_" + name) for name in ("fail_on", "baseline")}
    if not (config.getoption("wavelint") or any(given.values())):
        return
    waivers = config.rootpath / ".wavelint.yaml"
    try:
        # It covers collection, and fixtures before their first test.
        watch = wavelint.watch_triton("raise", **given,
                                      **({"config": waivers} if waivers.exists() else {}))
    except (ValueError, wavelint.Error) as error:
        raise pytest.UsageError(f"wavelint: {error}") from None
    config.add_cleanup(watch.stop)
    config.pluginmanager.register(Checker(watch))


class Checker:
    def __init__(self, watch: wavelint.Watch) -> None:
        self.watch = watch
        self.options = watch.options

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        options = dict(self.options)
        for marker in reversed(list(item.iter_markers("wavelint"))):
            options.update(marker.kwargs)
        self.watch.options = options
        self.watch.failures.clear()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        """The code under test may have caught the error, as one that falls back on failure does."""
        report = (yield).get_result()
        if self.watch.failures and report.passed:
            report.outcome = "failed"
            report.longrepr = "\n\n".join(self.watch.failures)
        self.watch.failures.clear()

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        if not config.pluginmanager.has_plugin("dsession"):  # xdist's workers do the checking
            count = self.watch.checked
            terminalreporter.write_line(f"wavelint checked {count} kernel{'s' * (count != 1)}")
