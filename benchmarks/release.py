"""What users wait for, beside release 0.1 on the same inputs in the same run. It needs the Git history."""

import argparse
import io
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import av
import numpy as np

from benchmarks.processes import PATTERNS, simulated_jpegs, write_frames
from benchmarks.table import print_rows
from station.exams.catalogue import find_exams

RELEASE = "3eb935b"
TREE = Path(__file__).parent.parent
SEED = 4711  # nothing was trained or tuned on it
TURNS = 9  # each version in turn, since a machine's speed wanders
TEARSCOPE = ("--instrument", "tearscope")

Row = tuple[str, str, str]


@dataclass
class Version:
    tree: Path
    home: Path
    said: list[str] = field(default_factory=list)  # the standard error of each of its commands

    def python(self, *arguments: object) -> str:
        places = {
            "PYTHONPATH": self.tree,
            "INTERBLINK_HOME": self.home,
            "NUMBA_CACHE_DIR": self.home / "kernels",
        }
        done = subprocess.run(
            [sys.executable, "-P", *map(str, arguments)],
            env=os.environ | {name: str(place) for name, place in places.items()},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{arguments} failed in {self.tree}:\n{done.stderr}")
        self.said.append(done.stderr)
        return done.stdout

    def seconds(self, *arguments: object) -> float:
        began = time.perf_counter()
        self.python("-m", "station", *arguments)
        return time.perf_counter() - began

    def replay_s(self, frames: Path) -> float:
        return self.seconds(
            "replay", frames, *TEARSCOPE, "--headless", "--fast", "--out", self.home / frames.name
        )

    def announcements(self) -> int:
        logs = [log.read_text(encoding="utf-8") for log in self.home.rglob("*.log")]
        return sum(text.count("Compiling") for text in self.said + logs)


def _row(work: str, release: float, now: float, unit: str, target: str) -> Row:
    return work, f"{release:.3g} {unit}, now {now:.3g} {unit}: **{release / now:.1f}x**", target


def _frame_rows(versions: list[Version], scratch: Path) -> Iterator[Row]:
    for instrument in PATTERNS:
        frames = write_frames(scratch / instrument, simulated_jpegs(instrument, 12, seed=SEED))
        for how in ("alone", "followed"):
            script = (Path(__file__).with_name("frame_times.py"), frames, instrument, how)
            times_ms = np.array([[json.loads(one.python(*script)) for one in versions] for _ in range(TURNS)])
            release, now = np.median(times_ms[..., times_ms.all(axis=(0, 1))], axis=(0, 2))  # that both grade
            work = f"A whole frame, {instrument}" + (", as in an exam" if how == "followed" else "")
            yield _row(work, release, now, "ms", "2x")


def _video_ms(version: Version, exam: Path) -> float:
    (version.home / "exam.mp4").unlink(missing_ok=True)
    seconds = version.seconds("export", exam, "--format", "video", "--out", version.home / "exam.mp4")
    with av.open(str(version.home / "exam.mp4")) as video:
        return 1000 * seconds / video.streams.video[0].frames


def _report_s(version: Version, exam: Path) -> float:
    (version.home / "exam.pdf").unlink(missing_ok=True)
    return version.seconds("report", exam, "--out", version.home / "exam.pdf")


def _training_s(version: Version, labels: Path) -> float:
    return version.seconds(
        "train", labels, *TEARSCOPE, "--features", "paper", "--out", version.home / "model.npz", "--replace"
    )


def rows(frames: int = 1200, pictures: int = 50) -> Iterator[Row]:
    def beside(work: str, measure: Callable[[Version], float], unit: str, target: str, turns: int = 3) -> Row:
        amounts = [(measure(release), measure(now)) for _ in range(turns)]
        return _row(work, *np.median(amounts, axis=0), unit, target)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE], cwd=TREE)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(scratch / "release")
        release, now = Version(scratch / "release", scratch / "old"), Version(TREE, scratch / "new")
        for version in (release, now):  # as pip does
            packages = (version.tree / name for name in ("analysis", "calibration", "capture", "station"))
            version.python("-m", "compileall", "-q", *packages)
        jpegs = simulated_jpegs("tearscope", 12, seed=SEED)
        first, long = write_frames(scratch / "first", jpegs, 1), write_frames(scratch / "long", jpegs, frames)
        yield beside("First result after installing", lambda one: one.replay_s(first), "s", "under 10 s", 1)
        yield from _frame_rows([release, now], scratch)
        yield beside(f"`replay --fast`, {frames} frames", lambda one: one.replay_s(long), "s", "2.5x")
        exams = {one.home: next(find_exams(one.home / long.name)) for one in (release, now)}
        yield beside("Its video, for each frame", lambda one: _video_ms(one, exams[one.home]), "ms", "3x")
        yield beside("Its report", lambda one: _report_s(one, exams[one.home]), "s", "3x", TURNS)
        for folder, count in (("few", 10), ("many", pictures)):
            now.seconds("simulate", scratch / folder, *TEARSCOPE, "--subjects", count, "--seed", SEED)
        for version in (release, now):  # compiles its kernels
            _training_s(version, scratch / "few" / "LABELS.csv")
        work = f"`train --features paper`, {pictures} pictures"
        yield beside(work, lambda one: _training_s(one, scratch / "many" / "LABELS.csv"), "s", "3x")
        yield "Compiling is announced", f"{release.announcements()} times, now {now.announcements()}", "once"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=1200, help="in the folder that is replayed")
    parser.add_argument("--pictures", type=int, default=50, help="to train on")
    print_rows(rows(**vars(parser.parse_args())))
