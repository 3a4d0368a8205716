"""Ends a recording where it cuts to another eye, so that two eyes are never pooled.

A blink or a glance changes the picture as much as a cut does, but the same eye comes back. So frames that
are unlike the last few seconds are held until one is familiar again, or until the new view has lasted.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from calibration.errors import InputError
from calibration.source_facts import SourceFacts
from capture.frames import Frame, Notice, Reading, Source
from capture.glimpse import colour_cells

OTHER_EYE = 0.3  # unlikeness: one eye is under 0.2 across a blink, and most pairs of eyes are over this
STEADY = 0.15  # unlikeness from one look to the next: under it an eye is at rest, over it roving
LEAST_SHARED = 0.25  # of two layouts' energies multiplied; smaller overlaps match by chance
LOOK_EVERY_S = 0.24
REMEMBERED_LOOKS = 12
LEAST_LOOKS = 3  # on each side of a cut; fewer could give no grade
LASTING_S = 2.5  # a blink or a glance is over sooner
LEAST_SEEN_S = 1.5  # of the new view, where lids or the recording's end hide the rest
DARK_SHARE = (
    0.5  # of the bright cells: a Tearscope's spot or a Doane's surround is under it, bare film is not
)
LEAST_OUTLINE = 0.1  # log brightness: a spot's or patch's edge is over it, the shading of a lid under it
EDGE = 3  # cells that a lens may darken whatever is in view
LAMP_ON = 16  # grey levels of the bright cells; under it there is only noise
MOST_HELD_BYTES = 400_000_000
STAMP_SLACK_S = 0.0006  # a notice gives times to the millisecond


@dataclass(frozen=True)
class Look:
    time_s: float
    layout: np.ndarray  # (rows, columns) band-passed log brightness of unit norm, so exposure drops out

    @cached_property
    def energies(self) -> np.ndarray:
        """Of the part that stays in view, at each shift."""
        return _sliding_sums(self.layout**2, np.ones_like(self.layout))


def look_at(frame: Frame) -> Look | None:
    """None for a closed lid, darkness or bare film, which do not show whose eye it is."""
    cells = cv2.cvtColor(colour_cells(frame.image), cv2.COLOR_RGB2GRAY)
    bright = float(np.sort(cells, axis=None)[cells.size * 9 // 10])
    if bright < LAMP_ON or cells.min() > DARK_SHARE * bright:
        return None
    level = np.log(cells + 0.3 * cells.mean())  # the floor keeps noise in black cells small
    layout = cv2.GaussianBlur(level, (0, 0), 0.7) - cv2.GaussianBlur(level, (0, 0), 3)
    if np.abs(layout[EDGE:-EDGE, EDGE:-EDGE]).max() < LEAST_OUTLINE:
        return None
    return Look(frame.time_s, layout / np.linalg.norm(layout))


def unlikeness(one: Look, other: Look) -> float:
    """One less the best correlation of what both show, at any shift up to a third: 0 for the same view."""
    shared = one.energies * other.energies[::-1, ::-1]
    products = _sliding_sums(one.layout, other.layout)
    return 1 - float(np.max(products / np.sqrt(np.maximum(shared, LEAST_SHARED))))


def _sliding_sums(moved: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    down, across = (side // 3 for side in moved.shape)
    padded = cv2.copyMakeBorder(moved, down, down, across, across, cv2.BORDER_CONSTANT, value=0)
    return cv2.matchTemplate(padded, fixed, cv2.TM_CCORR)


class OneShot:
    """A recording from `from_s` seconds up to its next cut."""

    live = False

    def __init__(self, whole: Source, from_s: float = 0.0) -> None:
        self._whole, self._from_s, self._origin_s = whole, from_s, 0.0
        if from_s >= (duration_s := whole.describe().get("duration_s") or np.inf):
            whole.close()
            raise InputError(
                f"The recording lasts {duration_s:.1f} s, so it cannot be read from {from_s:g} s."
            )

    def describe(self) -> SourceFacts:
        facts = self._whole.describe()
        if self._from_s:
            facts["timing"] += f", from {self._from_s:g} s"
            facts["duration_s"] = facts["duration_s"] and facts["duration_s"] - self._from_s
        return facts

    def read(self) -> Iterator[Reading]:
        known: deque[Look] = deque(maxlen=REMEMBERED_LOOKS)
        strange: list[Look] = []
        held: list[Reading] = []
        for reading in self._from_the_start(self._whole.read()):
            look = look_at(reading) if isinstance(reading, Frame) else None
            if look and (not known or any(unlikeness(old, look) < OTHER_EYE for old in reversed(known))):
                strange = []
                _remember(look, known)
            elif look:
                _remember(look, strange)
            if strange and isinstance(reading, Frame):
                if reading.time_s - strange[0].time_s >= LASTING_S:
                    if _is_cut(known, strange):
                        break
                    known.extend(strange)
                    strange = []
                elif strange[-1] is not look and len(held) * reading.image.nbytes > MOST_HELD_BYTES:
                    continue
            held.append(reading)
            if not strange:
                yield from held
                held = []
        if _is_cut(known, strange):
            yield self._notice(strange[0].time_s)
        else:
            yield from held

    def close(self) -> None:
        self._whole.close()

    def _from_the_start(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        begun = not self._from_s
        for reading in readings:
            if not begun and isinstance(reading, Frame) and reading.time_s >= self._from_s - STAMP_SLACK_S:
                begun, self._origin_s = True, reading.time_s
            if self._origin_s and isinstance(reading, Frame | Notice):
                yield replace(reading, time_s=round(reading.time_s - self._origin_s, 6))
            elif begun:
                yield reading

    def _notice(self, time_s: float) -> Notice:
        at = f"{time_s + self._origin_s:.3f}".rstrip("0").rstrip(".")
        text = (
            f"The recording cuts to another eye or view at {at} s, and only what comes before is examined. "
            f"Check which eye that is, and replay the rest with --from {at}."
        )
        return Notice(time_s, "cut", text)


def _remember(look: Look, looks: deque[Look] | list[Look]) -> None:
    if not looks or look.time_s - looks[-1].time_s >= LOOK_EVERY_S:
        looks.append(look)


def _is_cut(known: Sequence[Look], strange: Sequence[Look]) -> bool:
    return (
        _is_steady(known) and _is_steady(strange) and strange[-1].time_s - strange[0].time_s >= LEAST_SEEN_S
    )


def _is_steady(looks: Sequence[Look]) -> bool:
    return len(looks) >= LEAST_LOOKS and median(unlikeness(*pair) for pair in pairwise(looks)) < STEADY
