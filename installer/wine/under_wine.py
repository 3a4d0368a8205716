"""The pytest plugin of the suite's run under Wine."""

import sys
from pathlib import Path

import psutil
import pytest

import station

assert Path(station.__file__).is_relative_to(sys.prefix), "the installed copy is not the one under test"

_read_command_line = psutil._pswindows.cext.proc_cmdline


def _command_line(pid, use_peb):
    """Wine has no other way to read it than the one that fails while a process starts or ends."""
    return _read_command_line(pid, use_peb=True) if use_peb else [""]


def _program(pid):
    """Wine lacks SystemProcessIdInformation."""
    return psutil.Process(pid).cmdline()[0]


psutil._pswindows.cext.proc_cmdline, psutil._pswindows.cext.proc_exe = _command_line, _program

# Why a test may be skipped: it is about something that no Windows has, or meets a named fault of Wine.
NOT_ON_WINDOWS = ("pseudo-terminal", "access lists", "limit another process", "Windows refuses to rename")
WINE_CANNOT = ("links cannot be made",)  # CreateSymbolicLink is a stub


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not any(reason in report.longrepr[2] for reason in NOT_ON_WINDOWS + WINE_CANNOT):
        report.outcome, report.longrepr = "failed", f"No fault of Wine is named. {report.longrepr[2]}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Workers share one desktop here, and would take the keyboard from each other."""
    for item in items:
        if "display" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("window"))
