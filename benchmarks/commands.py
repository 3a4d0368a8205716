"""Whole commands, start-up included, on a usual input and on ten times as much."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import simulated_jpegs, write_frames
from benchmarks.table import print_rows
from calibration.pictures import jpeg_bytes
from capture.simulator.staring import StaringSource
from station.exams.catalogue import find_exams


def seconds(*arguments: object) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-P", "-m", "station", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def _break_up_s(folder: Path, tries: int) -> float:
    """The same stare, again and again."""
    source = StaringSource(seed=4711, breaks_s=[3.0], fps=15, size=(640, 480))
    jpegs = [jpeg_bytes(frame.image) for frame in source.read()]
    frames = write_frames(folder / "stares", jpegs, tries * len(jpegs))
    test = ("--instrument", "tearscope", "--test", "break-up", "--fps", 15)
    return seconds("replay", frames, *test, "--headless", "--fast", "--out", folder / "break-up")


def _adapting_s(folder: Path, subjects: int) -> float:
    seconds("simulate", folder / "set", "--instrument", "tearscope", "--subjects", subjects, "--seed", 4711)
    return seconds("train", folder / "set", "--instrument", "tearscope", "--adapt", "--out", folder / "m.npz")


def rows() -> Iterator[tuple[str, str, str]]:
    yield "`--help`", f"{min(seconds('--help') for _ in range(5)):.2f} s", "0.3 s"
    jpegs, instrument = simulated_jpegs("tearscope", 12), ("--instrument", "tearscope")
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["INTERBLINK_HOME"] = scratch
        for count in (120, 1200):
            folder = Path(scratch, str(count))
            frames = write_frames(folder / "frames", jpegs, count)
            replay = seconds("replay", frames, *instrument, "--headless", "--fast", "--out", folder / "exams")
            times.setdefault("`replay --fast`, 30 s and 5 min", []).append(replay)
            (exam,) = find_exams(folder / "exams")
            for work, arguments in {
                "`grade`, 3 and 30 pictures": (
                    "grade",
                    *sorted(frames.iterdir())[: count // 40],
                    *instrument,
                ),
                "`show`, the same two exams": ("show", exam),
                "`verify`": ("verify", exam),
                "`report`": ("report", exam, "--out", folder / "report.pdf"),
                "`export --format video`": (
                    "export",
                    exam,
                    "--format",
                    "video",
                    "--out",
                    folder / "exam.mp4",
                ),
            }.items():
                times.setdefault(work, []).append(seconds(*arguments))
            times.setdefault("`replay --test break-up`, 3 and 30 tries", []).append(
                _break_up_s(folder, count // 40)
            )
            times.setdefault("`train --adapt`, 20 and 200 subjects", []).append(
                _adapting_s(folder, count // 6)
            )
    for work, (usual, larger) in times.items():
        yield work, f"{usual:.1f} s and {larger:.1f} s", ""


if __name__ == "__main__":
    print_rows(rows())
