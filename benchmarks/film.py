"""Keeping, playing and exporting the moving film at 1280x1024 and 30 fps. It needs a display.

python -m benchmarks.film [--video FILE] [--beside INTERBLINK] [--only live|play|export]

`--video` plays that recording too, and `--beside` measures another installation's command in the same run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import psutil

from analysis.enhancing import enhanced
from benchmarks.processes import Command, simulated_jpegs, write_frames
from benchmarks.table import print_rows
from calibration.pictures import decode_picture, jpeg_bytes
from capture.frames import Frame
from capture.simulator.source import SimulatedSource
from capture.simulator.staring import StaringSource
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.running import take_exam
from station.exams.stored import open_exam
from tests.mjpeg import MjpegServer

Row = tuple[str, str, str]
SIZE, FPS, LOOP = (1280, 1024), 30, 100
OURS = [sys.executable, "-P", "-m", "station"]


def numbered_jpegs(frames: Iterable[Frame]) -> list[bytes]:
    """A corner's brightness is the frame's number, so that a dropped one can be seen."""
    jpegs = []
    for number, frame in enumerate(frames):
        frame.image[:16, :16] = 20 + 2 * (number % LOOP)
        jpegs.append(jpeg_bytes(frame.image))
    return jpegs


def _dropped(exam: str) -> str:
    film = open_exam(Path(exam)).film().at_width(SIZE[0] // 8)
    numbers = [round((picture[0, 0].mean() - 20) / 2) for picture in film]
    dropped = int((np.diff(numbers) % LOOP - 1).sum())
    return f"{dropped} of {len(film) + dropped}"


def _children_cpu_s() -> float:
    return sum(psutil.Process().cpu_times()[2:4])


def run(command: list[str], *arguments: object) -> tuple[str, float, float]:
    """What it printed, and its seconds on the clock and of CPU."""
    began, before = time.perf_counter(), _children_cpu_s()
    printed = subprocess.run([*command, *map(str, arguments)], check=True, capture_output=True).stdout
    return printed.decode(), time.perf_counter() - began, _children_cpu_s() - before


def _mb_a_minute(exam: str, seconds: float) -> float:
    return sum(file.stat().st_size for file in Path(exam).rglob("*.*")) / 1e6 * 60 / seconds


def live(jpegs: list[bytes], work: Path, beside: list[str], seconds: int = 20) -> Iterator[Row]:
    with MjpegServer(jpegs, FPS + 0.5) as camera:  # it waits between frames, and so runs a little slow
        record = ("record", camera.url, "--instrument", "tearscope", "--duration", seconds)
        with Command(*record, out=work / "live") as command:
            before_s = _children_cpu_s()
            memory_mb, summary = max(command.watch_memory()), command.summary()
            cores = (_children_cpu_s() - before_s) / seconds
        theirs = beside and run(beside, *record, "--headless", "--json", "--out", work / "theirs")[0]
    yield f"Live exam of {seconds} s: frames dropped", _dropped(summary["exam"]), "none"
    yield "Live exam: cores in use, start-up included", f"{cores:.2f}", "under 2"
    yield "Live exam: memory of all processes", f"{memory_mb:.0f} MB", "under 1000 MB"
    disk = f"{_mb_a_minute(summary['exam'], seconds):.0f} MB"
    disk += f", beside {_mb_a_minute(json.loads(theirs)['exam'], seconds):.0f}" if theirs else ""
    yield "Live exam: disk a minute", disk, "a third more than 0.1.0"


def live_break_up(work: Path, true_s: float = 4.0) -> Iterator[Row]:
    """One stare, over and over, so that each is searched while the next is being filmed."""
    source = StaringSource(seed=1, breaks_s=[true_s], fps=FPS, size=SIZE)
    jpegs = numbered_jpegs(
        islice(source.read(), FPS, FPS + 2 * LOOP)
    )  # from within one blink to after the next
    with MjpegServer(jpegs, FPS + 0.5) as camera:
        record = ("record", camera.url, "--instrument", "tearscope", "--test", "break-up", "--duration", 25)
        printed, clock_s, cpu_s = run(OURS, *record, "--headless", "--json", "--out", work / "break-up")
    summary = json.loads(printed)
    yield "Live break-up exam: frames dropped", _dropped(summary["exam"]), "none"
    yield "Live break-up exam: cores in use", f"{cpu_s / clock_s:.2f}", "under 2"
    yield "Live break-up exam: time suggested", f"{summary['break_up_s']} s", f"{true_s} s"


def export(work: Path, beside: list[str], count: int = 400) -> Iterator[Row]:
    """A 4 fps folder, in which every frame has a map. The time of a short export is taken off."""
    frames = write_frames(work / "frames", simulated_jpegs("tearscope", 12), count)
    for name, command in (("this version", OURS), ("the other", beside))[: 1 + bool(beside)]:
        replay = ("replay", frames, "--instrument", "tearscope", "--headless", "--fast", "--json")
        exam = open_exam(Path(json.loads(run(command, *replay, "--out", work / name)[0])["exam"]))
        video = ("export", exam.folder, "--format", "video", "--overwrite", "--out", work / "film.mp4")
        short, whole = (np.array(run(command, *video, "--speed", speed)[1:]) for speed in (1000, 1))
        written = int(cv2.VideoCapture(str(work / "film.mp4")).get(cv2.CAP_PROP_FRAME_COUNT))
        clock_ms, cpu_ms = 1000 * (whole - short) / written
        yield f"Video export, a frame, {name}", f"{clock_ms:.1f} ms ({cpu_ms:.1f} of CPU)", "a third of 0.1.0"


def play(exams: dict[str, Path]) -> list[Row]:
    from station.window.app import App
    from station.window.review.listing import ExamListView
    from station.window.review.view import ReviewView

    def wait(seconds: float) -> None:
        app.root.after(round(1000 * seconds), app.root.quit)
        app.root.mainloop()

    def measure() -> None:
        view, shown = app.context.show(ReviewView), set()
        playhead = view.viewing.playhead
        view.player.picture.overlays.append(lambda: shown.add(view.viewing.time_s))
        for name, folder in exams.items():
            view.open(folder, ExamListView)
            wait(1.5)
            for look, keys in (("", ""), (", zoomed and enhanced", "zh")):
                for key in keys:
                    view.shortcuts[key]()
                playhead.loop = False
                playhead.seek(0)
                playhead.play()
                shown.clear()
                began = time.process_time()
                wait(min(8, playhead.end_s))
                due = {time_s for time_s in playhead.times_s if time_s < playhead.time_s - 0.1}
                cpu_ms, width = 1000 * (time.process_time() - began) / len(shown), view.player.picture.view[2]
                result = f"{len(due - shown) / len(due):.1%} dropped, {cpu_ms:.0f} ms of CPU a frame"
                rows.append((f"Playing {name}{look}, {width} px wide", result, "under 5%"))
            view.player.picture.zoom_by(0)
            view.shortcuts["h"]()

    def measure_and_leave() -> None:
        try:
            measure()
        finally:
            app.root.quit()

    rows: list[Row] = []
    (app := App()).run(lambda: app.root.after(100, measure_and_leave))  # once it is on the screen
    return rows


def rows(video: Path | None, beside: list[str], only: str | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["INTERBLINK_HOME"], work = scratch, Path(scratch)
        if only in (None, "export"):
            yield from export(work, beside)
        eye = SimulatedSource("tearscope", seed=1, pattern="colour_fringe", fps=FPS, size=SIZE)
        jpegs = [] if only == "export" else numbered_jpegs(islice(eye.read(), LOOP))
        if only in (None, "live"):
            yield from live(jpegs, work, beside)
            yield from live_break_up(work)
        if only in (None, "play"):
            sources = {
                f"{count // FPS} s": SourceChoice(
                    "recording", str(write_frames(work / str(count), jpegs, count)), FPS
                )
                for count in (600, 6000)
            }
            sources |= {video.name: SourceChoice("recording", str(video))} if video else {}
            plans = {name: ExamPlan(source, "tearscope", work, fast=True) for name, source in sources.items()}
            yield from play({name: take_exam(plan).folder for name, plan in plans.items()})
            for size in ((640, 512), (2024, 1620)):
                picture, began = cv2.resize(decode_picture(jpegs[-1]), size), time.process_time()
                for _ in range(30):
                    enhanced(picture)
                cpu_ms = 1000 * (time.process_time() - began) / 30
                yield "The enhanced view, a frame of {}x{}".format(*size), f"{cpu_ms:.1f} ms of CPU", ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--video", type=Path)
    parser.add_argument("--beside", nargs=1, default=[])
    parser.add_argument("--only", choices=("live", "play", "export"))
    print_rows(rows(**vars(parser.parse_args())))
