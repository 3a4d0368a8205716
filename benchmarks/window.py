"""How quickly the window starts, answers during an exam, and scrubs. It needs a display.

python -m benchmarks.window [SECONDS_OF_EXAM] [MINUTES_OF_LONG_EXAM]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.processes import simulated_jpegs, write_frames
from benchmarks.report import OWN, add_earlier_visits
from benchmarks.report import record as record_both_eyes
from benchmarks.table import print_rows
from capture.simulator.source import SimulatedSource
from station.exams.jobs import load_method
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.store import create_exam
from station.exams.stored import StoredExam, open_exam
from station.live import events
from station.simulation import write_recording
from station.window.app import App
from station.window.review.listing import ExamListView
from station.window.review.subject import SubjectView
from station.window.review.view import ReviewView
from station.window.start import begin

Row = tuple[str, str, str]

_START = """
from station.cli.main import main
from station.window import start
begin = start.begin
def watch(app):
    if not app.context.current.winfo_viewable():
        return app.root.after(1, watch, app)
    app.root.update()
    print(flush=True)
    app.root.quit()
start.begin = lambda app, *given: (begin(app, *given), watch(app))
main()
"""


def _start_up_s() -> float:
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-P", "-c", _START], stdout=subprocess.PIPE) as station:
        assert station.stdout and station.stdout.readline(), "the window did not open"
        return time.perf_counter() - began


def _until(app: App, done: Callable[[], object]) -> None:
    """Runs the window's loop, asking `done` every millisecond."""

    def ask() -> None:
        app.root.quit() if done() else app.root.after(1, ask)

    app.root.after(1, ask)
    app.root.mainloop()


def _exam(app: App, plan: ExamPlan) -> Iterator[Row]:
    """The exam's clock is placed by its quickest preview, which leaves out that one's few ms on its way."""
    recording, origins_s = app.session.recording, []
    live = recording.live
    beats: list[tuple[float, float]] = []
    shown_s: dict[float, float] = {}
    handle = recording.handle

    def timed(event: events.Event) -> None:
        if isinstance(event, events.Preview) and live.exam:
            origins_s.append(time.monotonic() - event.time_s)
        handle(event)

    def beat() -> bool:
        if live.exam and not live.over:
            beats.append((time.monotonic(), time.thread_time()))
            if live.result:
                app.root.update_idletasks()
                shown_s.setdefault(live.result_s, time.monotonic())
        return not app.session.station.busy

    recording.handle = timed  # type: ignore[method-assign]
    recording.use(plan)
    _until(app, beat)
    del recording.handle
    assert shown_s, app.session.messages.now.text
    wall_ms, own_ms = 1000 * np.diff(beats, axis=0).max(axis=0)
    late_ms = 1000 * np.percentile([at_s - min(origins_s) - time_s for time_s, at_s in shown_s.items()], 95)
    name = plan.instrument.capitalize()
    yield (
        f"{name} exam: longest wait for the window",
        f"{wall_ms:.0f} ms ({own_ms:.0f} of its own CPU)",
        "50 ms",
    )
    yield f"{name} exam: a frame's arrival to its map on screen, p95", f"{late_ms:.0f} ms", ""


def _lengthened(exam: StoredExam, plan: ExamPlan, minutes: float) -> Path:
    """The exam's records again and again, naming the same files."""
    summary = exam.summary()
    length_s, frames = summary["duration_s"] + 0.25, summary["frames"]
    repeats = round(60 * minutes / length_s)
    with create_exam(plan, exam.manifest["source"], load_method(plan.instrument)) as store:
        for inner in ("frames", "runs"):
            (exam.folder / inner).rename(store.exam.folder / inner)
        for repeat in range(repeats):
            for record in exam.records:
                if record["kind"] in ("frame", "result", "blink"):
                    facts = {key: record[key] for key in record if key not in ("kind", "n", "hash")}
                    facts |= {
                        key: facts[key] + repeat * length_s
                        for key in ("time_s", "start_s", "end_s")
                        if key in facts
                    }
                    facts |= {"frame": facts["frame"] + repeat * frames} if "frame" in facts else {}
                    store.append({"kind": record["kind"], **facts})
        length = {"frames": repeats * frames, "duration_s": repeats * length_s}
        store.act("benchmark", {"kind": "end", "why": "source_ended", "complete": True, **length})
    return store.exam.folder


def _scrub(app: App, folder: Path) -> Iterator[Row]:
    view, began = app.context.show(ReviewView), time.perf_counter()
    view.open(folder, ExamListView)
    player = view.viewing
    _until(app, lambda: player.frame)
    opening_s, times_ms = time.perf_counter() - began, []
    player.playhead.pause()
    assert player.summary
    frames = player.summary["selected"]
    for frame in (frames[place] for place in np.random.default_rng(0).integers(len(frames), size=60)):
        began = time.perf_counter()
        player.playhead.seek(frame["time_s"])
        _until(app, lambda frame=frame: player.frame is frame)
        app.root.update_idletasks()
        times_ms.append(1000 * (time.perf_counter() - began))
    measured = f"{np.median(times_ms):.0f} ms a jump; opens in {opening_s:.2f} s"
    yield f"Scrubbing an exam of {player.summary['duration_s']:.0f} s", measured, "the same at any length"


def _subject_page(app: App, home: Path) -> Iterator[Row]:
    frames = write_frames(home / "frames", simulated_jpegs("tearscope", 12))
    exam = max(record_both_eyes(OWN, frames, app.session.settings.data_folder))  # the latest
    for visits in (20, 200):
        add_earlier_visits(exam, visits)
        view, began = app.context.show(SubjectView), time.perf_counter()
        view.open("P1", ExamListView)
        _until(app, lambda view=view, visits=visits: len(view.canvas.sheet.visits) >= visits)
        app.root.update_idletasks()
        yield f"A subject's page, {visits} visits", f"{time.perf_counter() - began:.2f} s", ""


def rows(exam_s: float = 20, long_minutes: float = 10) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        os.environ["INTERBLINK_HOME"] = scratch
        yield "Window up, from the command", f"{np.median([_start_up_s() for _ in range(5)]):.2f} s", "1 s"
        plans = []
        for instrument in ("tearscope", "doane"):
            write_recording(home / instrument, SimulatedSource(instrument, seed=1, duration_s=exam_s, fps=20))
            plans.append(
                ExamPlan(SourceChoice("recording", str(home / instrument), 20), instrument, home / "exams")
            )
        measured: list[Row] = []

        def measure(app: App) -> None:
            try:
                for plan in plans:
                    measured.extend(_exam(app, plan))
                assert app.session.last_exam
                measured.extend(_scrub(app, app.session.last_exam))
                measured.extend(_subject_page(app, home))
                measured.extend(
                    _scrub(app, _lengthened(open_exam(app.session.last_exam), plans[-1], long_minutes))
                )
            except Exception as error:
                failures.append(error)
            app.root.quit()

        failures: list[Exception] = []
        app = App()
        app.run(lambda: (begin(app), app.root.after(100, measure, app)))  # once it is on the screen
        yield from measured
        if failures:
            raise failures[0]


if __name__ == "__main__":
    print_rows(rows(*map(float, sys.argv[1:])))
