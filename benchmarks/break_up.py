"""The search for a break against the simulator's truth, from a compressed video through the blink finder."""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from analysis.break_up.search import Search, search_for_break
from benchmarks.table import print_rows
from capture.frames import Frame
from capture.selection import Blink, watch
from capture.simulator.staring import StaringSource
from capture.sources import open_recording
from capture.video import write_video

FIRST_SEED = 10_000  # the search was tuned on lower ones
WITHIN_S = 0.5
CRF = 23  # x264's default


def searched(source: StaringSource) -> tuple[Search | None, float]:
    """The first try's search and its start. None if the blinks around it were not both found."""
    with tempfile.TemporaryDirectory() as folder:
        write_video(video := Path(folder, "stare.mp4"), source.read(), crf=CRF)
        with closing(open_recording(video)) as recording:
            frames = [frame for frame in recording.read() if isinstance(frame, Frame)]
    blinks = [one for one in watch(frames) if isinstance(one, Blink)]
    if len(blinks) != 2:
        return None, 0.0
    stare = [frame for frame in frames if blinks[0].end_s <= frame.time_s < blinks[1].start_s]
    return search_for_break([one.image for one in stare], [one.time_s for one in stare]), blinks[0].end_s


def accuracy(runs: int, fps: float, size: tuple[int, int]) -> list[tuple[str, str, str]]:
    errors_s, false, refused, blinks_wrong = [], 0, 0, 0
    for seed in range(FIRST_SEED, FIRST_SEED + 2 * runs):
        true_s = np.random.default_rng(seed).uniform(1.5, 12) if seed % 2 else None
        search, start_s = searched(StaringSource(seed=seed, breaks_s=[true_s], fps=fps, size=size))
        blinks_wrong += search is None
        refused += bool(search and search.reason)
        time_s = search.time_s if search else None
        if true_s is None:
            false += time_s is not None
        else:
            errors_s.append(np.inf if time_s is None else time_s - start_s - true_s)
    errors = np.array(errors_s)
    late = np.isfinite(errors[errors > WITHIN_S]).sum()
    right = (np.abs(errors) <= WITHIN_S).sum()
    misses = f"{(errors < -WITHIN_S).sum()}; {late}; {np.isinf(errors).sum()}"
    return [
        (f"Suggestions within {WITHIN_S:g} s", f"{right} of {np.isfinite(errors).sum()}", "90%"),
        ("Breaks that got such a suggestion", f"{right} of {runs}", ""),
        ("Too early; too late; not found", misses, ""),
        ("Median error", f"{np.median(errors[np.isfinite(errors)]):+.2f} s", ""),
        ("Intact 20 s runs with a suggestion", f"{false} of {runs}", "5%"),
        ("Runs refused, in whole or part", f"{refused} of {2 * runs}", ""),
        ("Runs with a blink missed or added", f"{blinks_wrong} of {2 * runs}", ""),
    ]


def speed(size: tuple[int, int]) -> tuple[str, str, str]:
    source = StaringSource(seed=FIRST_SEED, breaks_s=[None], size=size, intact_s=5)
    start_s = source.truth()["tries"][0]["start_s"]
    stare = [frame for frame in source.read() if start_s <= frame.time_s < start_s + 5]
    began = time.process_time()
    search_for_break([one.image for one in stare], [one.time_s for one in stare])
    return (
        "Search of 30 fps film, {}x{}".format(*size),
        f"{len(stare) / (time.process_time() - began):.0f} fps",
        "30 fps",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=80, help="of each kind: broken and intact")
    parser.add_argument("--fps", type=float, default=10)
    parser.add_argument("--width", type=int, default=480)
    given = parser.parse_args()
    cv2.setNumThreads(1)
    rows = accuracy(given.runs, given.fps, (given.width, given.width * 3 // 4))
    print_rows([*rows, speed((640, 480)), speed((1280, 1024))])


if __name__ == "__main__":
    main()
