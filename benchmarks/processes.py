"""Running the real command, and watching its processes and its exam from outside."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import psutil

from calibration.pictures import jpeg_bytes
from capture.simulator.source import SimulatedSource
from station.exams.catalogue import find_exams
from station.exams.journal import read_journal
from station.exams.records import Record

Found = TypeVar("Found")
PATTERNS = {"tearscope": "colour_fringe", "doane": "strong_fringes"}
# Popen's options for a command that is to get a Ctrl-C.
OWN_TERMINAL: dict[str, Any] = (
    {"creationflags": subprocess.CREATE_NO_WINDOW} if sys.platform == "win32" else {"process_group": 0}
)
_CTRL_C = """import ctypes, sys
system = ctypes.windll.kernel32
system.FreeConsole()
assert system.AttachConsole(int(sys.argv[1]))
system.SetConsoleCtrlHandler(None, True)
system.GenerateConsoleCtrlEvent(0, 0)"""


def simulated_jpegs(
    instrument: str, duration_s: float, fps: float = 4, seed: int = 1, **options: Any
) -> list[bytes]:
    source = SimulatedSource(
        instrument, seed=seed, pattern=PATTERNS[instrument], duration_s=duration_s, fps=fps, **options
    )
    return [jpeg_bytes(frame.image) for frame in source.read()]


def write_frames(folder: Path, jpegs: list[bytes], count: int | None = None) -> Path:
    """A frame folder that goes round the pictures until it has `count`."""
    folder.mkdir(parents=True)
    for number in range(count or len(jpegs)):
        (folder / f"Image{number + 1}.jpg").write_bytes(jpegs[number % len(jpegs)])
    return folder


def wait_for(condition: Callable[[], Found | None], patience_s: float = 180) -> Found:
    deadline = time.monotonic() + patience_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return found


def still_running(processes: list[psutil.Process]) -> Iterator[psutil.Process]:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                yield process


def press_ctrl_c(pid: int) -> None:
    """As a terminal does it: to every process that shares the command's."""
    if sys.platform == "win32":
        subprocess.run([sys.executable, "-c", _CTRL_C, str(pid)], check=True)
    else:
        os.killpg(pid, signal.SIGINT)


def descendants(parent: psutil.Process) -> list[psutil.Process]:
    """Without the hosts that Windows gives to consoles."""
    found = []
    for process in parent.children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.name() != "conhost.exe":
                found.append(process)
    return found


def running(parent: psutil.Process, argument: str) -> psutil.Process | None:
    """The last process under `parent` that was given this argument. Others may come and go meanwhile."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return next(
            (one for one in reversed(parent.children(recursive=True)) if argument in one.cmdline()), None
        )
    return None


def descendant(parent: psutil.Process, role: str) -> psutil.Process | None:
    """The `capture` or `analysis` process under a display."""
    return running(parent, f"station.live.{role}_process")


class Command:
    """`interblink ARGUMENTS --headless --json --out OUT`, running inside a `with` block."""

    def __init__(self, *arguments: object, out: Path, **options: Any) -> None:
        line = [
            sys.executable,
            "-P",
            "-m",
            "station",
            *map(str, arguments),
            "--headless",
            "--json",
            "--out",
            str(out),
        ]
        self.process = psutil.Popen(
            line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
        )
        self.out, self.errors = out, ""

    def __enter__(self) -> "Command":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.communicate()

    @property
    def exam(self) -> Path | None:
        return next(find_exams(self.out), None)

    def records(self, kind: str | None = None) -> list[Record]:
        records = read_journal(exam / "journal.jsonl") if (exam := self.exam) else []
        return [record for record in records if kind in (None, record["kind"])]

    def family(self) -> list[psutil.Process]:
        try:
            return list(still_running([self.process, *descendants(self.process)]))
        except psutil.NoSuchProcess:
            return []

    def memory_mb(self) -> float:
        """Resident memory of all its processes. Libraries that they share are counted in each."""
        total = 0
        for process in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / 1e6

    def watch_memory(self) -> list[float]:
        """Samples until the exam's end, after which `summary` lets the command finish."""
        samples = []
        while len(self.family()) > 1 or (not self.exam and self.process.poll() is None):
            samples.append(self.memory_mb())
            time.sleep(0.2)
        return samples

    def summary(self) -> dict[str, Any]:
        """Waits for the command to end. Empty if it printed none."""
        printed, self.errors = self.process.communicate(timeout=900)
        return json.loads(printed or "{}")
