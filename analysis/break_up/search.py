"""The search of one interblink for its first break."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import cv2
import numpy as np

from analysis.break_up.breaks import find_breaks
from analysis.break_up.following import CELL_PX, SPACING_PX, Follower
from analysis.break_up.pattern import Pattern, find_pattern
from analysis.break_up.wear import Gauge, Wear

FIRST_LOOKS_S = (0.2, 0.5, 0.9)  # the lids may still be rising at the first
AVERAGED_S = 0.2
MOST_FPS = 16.0
LONGEST_GAP_S = 1.0  # with the pattern out of view for longer, a break could not be timed
SHORTEST_S = 0.8
LEAST_WATCHED_CELLS = 80
MOST_SCATTER = 0.09  # above this a break could pass unseen
RINGS, SECTORS = 3, 8
SECTOR_CELLS = 3  # a sector has broken once so many of its cells have
SEEN_SHARE = 0.25  # of a sector, for it to count as watched

NO_PATTERN = "No grid or rings can be seen. Fit the insert, and focus on its mirror image."
TOO_BRIEF = "The eye was open too briefly."
TOO_FAINT = "The pattern is too small or faint to judge. Magnify it, or give it more light."
LOST_FROM_VIEW = "The pattern was lost from view. Keep it centred and in focus."


class Frames(Protocol):
    def __getitem__(self, index: int, /) -> np.ndarray:
        """(height, width, 3) RGB uint8."""


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Search:
    """Times are those of the frames, and places are in their pixels."""

    pattern: Circle | None = None
    watched_to_s: float | None = None
    time_s: float | None = None  # of the frame in which the first break began
    place: Circle | None = None  # in that frame
    sectors_s: list[list[float | None]] = field(
        default_factory=list
    )  # rings from the middle, clockwise from the top
    sectors_seen: list[list[bool]] = field(default_factory=list)
    reason: str | None = None
    track: list[tuple[float, float, float]] = field(default_factory=list)  # time, x and y of the place


def search_for_break(frames: Frames, times_s: Sequence[float]) -> Search:
    """The frames are those of one interblink, from the lids' reopening on."""
    times = np.asarray(times_s, float)
    if len(times) < 4 or times[-1] - times[0] < SHORTEST_S:
        return Search(reason=TOO_BRIEF)

    def grey(index: int) -> np.ndarray:
        return cv2.cvtColor(frames[index], cv2.COLOR_RGB2GRAY)

    if not (begun := _begin(grey, times)):
        return Search(reason=NO_PATTERN)
    start, pattern, follower = begun
    gauge, whole = (
        Gauge(follower.first, follower.watched),
        Circle(*(round(one, 1) for one in (pattern.x, pattern.y, pattern.radius))),
    )
    stride = int(np.ceil(1 / np.median(np.diff(times)).clip(1e-3) / MOST_FPS))
    seen: list[tuple[int, np.ndarray, Wear]] = []
    for index in range(start, len(times), stride):
        if times[index] - times[seen[-1][0] if seen else start] > LONGEST_GAP_S + 1e-3:
            break
        if (view := follower.follow(grey(index))) and (wear := gauge.wear(follower.cells(view.grey))):
            seen.append((index, view.pose, wear))
    if len(seen) < 3:
        return Search(whole, reason=LOST_FROM_VIEW)
    seen_s = times[[index for index, _, _ in seen]]
    lost = times[-1] - seen_s[-1] > LONGEST_GAP_S
    watched_to_s = float(seen_s[-1] if lost else times[-1])
    first, broke_in = find_breaks([wear for _, _, wear in seen], seen_s, gauge)
    sectors = _sectors(gauge)
    in_view = [
        [bool(gauge.judged[one].sum() >= max(SEEN_SHARE * one.sum(), 1)) for one in ring] for ring in sectors
    ]
    if not first and np.median([wear.scatter for _, _, wear in seen]) > MOST_SCATTER:
        return Search(whole, reason=TOO_FAINT)
    if not first:
        unbroken: list[list[float | None]] = [[None] * SECTORS for _ in sectors]
        return Search(whole, watched_to_s, None, None, unbroken, in_view, LOST_FROM_VIEW if lost else None)
    time_s = float(times[np.abs(times - first.onset_s).argmin()])
    (column, row), reach = cv2.minEnclosingCircle(np.argwhere(first.cells)[:, ::-1].astype(np.float32))
    track = [(float(times[index]), *follower.in_frame(pose, row, column)) for index, pose, _ in seen]
    _, x, y = track[int(np.abs(seen_s - time_s).argmin())]
    place = Circle(round(x, 1), round(y, 1), round((reach * CELL_PX + 1.5 * SPACING_PX) / follower.scale, 1))

    def broke_s(sector: np.ndarray) -> float | None:
        if (first.cells & sector).any():
            return time_s
        found = np.sort(broke_in[sector & (broke_in >= 0)])
        return max(float(seen_s[found[SECTOR_CELLS - 1]]), time_s) if len(found) >= SECTOR_CELLS else None

    return Search(
        whole,
        watched_to_s,
        time_s,
        place,
        [list(map(broke_s, ring)) for ring in sectors],
        in_view,
        None,
        track,
    )


def _begin(grey: Callable[[int], np.ndarray], times: np.ndarray) -> tuple[int, Pattern, Follower] | None:
    """The first frame that shows a pattern, and a follower that knows it from a few frames' mean."""
    for start in dict.fromkeys(np.searchsorted(times[:-3], times[0] + np.array(FIRST_LOOKS_S)).tolist()):
        picture = grey(start)
        if not (pattern := find_pattern(picture)):
            continue
        follower = Follower(picture, pattern)
        if follower.watched.sum() < LEAST_WATCHED_CELLS:
            continue
        end = int(np.searchsorted(times, times[start] + AVERAGED_S, "right"))
        if views := [view.grey for index in range(start, end) if (view := follower.follow(grey(index)))]:
            follower.refer_to(np.mean(views, axis=0))
            if follower.watched.sum() >= LEAST_WATCHED_CELLS:
                return start, pattern, follower
    return None


def _sectors(gauge: Gauge) -> list[list[np.ndarray]]:
    ring = (gauge.distance / (gauge.distance[gauge.judged].max(initial=1) + 1e-3) * RINGS).astype(int)
    sector = (gauge.turn * SECTORS).astype(int)
    return [[(ring == out) & (sector == around) for around in range(SECTORS)] for out in range(RINGS)]
