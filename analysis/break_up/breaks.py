"""Telling a break from all else that hides a pattern.

A break is new, stays where it is and does not heal, unlike debris. Lids and lashes come in from the rim.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from analysis.break_up.wear import Gauge, Wear, grown

BROKEN, WORN = 0.27, 0.14  # the share of the lines' strength that is newly lost in a break, and around it
SPREADS = 5.0  # and this many times the scatter of that share over the pattern
EARLIER_S = (1.5, 4.5)  # a loss is new against this span before it
GAINED = 0.05  # lines that were stronger then than at first, by more than this, owed it to chance
# A patch's mass is its new loss, added up over its cells. About five make a square of the spacing.
LEAST_MASS, DUSTY_MASS = 2.9, 5.0  # the second beside a speck
EARLY_S, EARLY_MASS = 3.0, 1.7  # times more at first, when debris also leaves a mark where it lay
DEEPEST, SPECKED_TRUST = 0.6, 0.22  # a speck is small, but can lose the lines many times over
OVER_DEBRIS, TRAIL_CELLS = 0.75, 5  # of the mass of anything that came and went this near
LASTS_S = 1.0
LASTS_AT_END_S = 0.3  # people blink soon after a break
STAYS = 0.9  # the share of all later frames in which it must still show
HEALED = 0.7  # of its greatest loss so far
SMOOTH_S = 0.25
COVER_S, SPECK_S = 0.2, 0.6  # before and after, a place that either hid is not trusted
ONSET_S, AFTER_S = 3.0, 0.3  # a break's course is fitted from this long before it is plain, until after
WIDENING = np.array([0, 0.05, 0.15])  # once a break has formed, it grows at one of these shares of its rate
SLOW_START = 0.1  # bent lines lose strength with the square of the bend, so a straight fit begins late


@dataclass(frozen=True)
class Break:
    onset_s: float
    cells: np.ndarray  # bool


def find_breaks(wears: list[Wear], times_s: np.ndarray, gauge: Gauge) -> tuple[Break | None, np.ndarray]:
    """The first break, and for each cell the frame in which it broke, or -1."""
    from scipy import ndimage  # late, as the window imports this module

    rate, judged = (len(times_s) - 1) / (times_s[-1] - times_s[0]), gauge.judged

    def frames_in(span_s: float) -> int:
        return max(round(span_s * rate), 1)

    def near(hidden: list[np.ndarray], span_s: float) -> np.ndarray:
        return ndimage.maximum_filter1d(np.array(hidden), 2 * frames_in(span_s) + 1, axis=0, mode="nearest")

    raw = np.array([one.loss for one in wears])
    loss = ndimage.uniform_filter1d(raw, int(SMOOTH_S * rate) | 1, axis=0, mode="nearest")
    hidden, specked = (
        near([one.cover for one in wears], COVER_S),
        near([one.specks for one in wears], SPECK_S),
    )
    specked[: frames_in(EARLIER_S[1])] |= gauge.first_specks
    masses = 25 * ndimage.uniform_filter(np.minimum(loss, DEEPEST) * (judged & ~hidden), (1, 5, 5))
    gone = (np.maximum.accumulate(masses) - masses) * ~hidden

    def is_break(patch: np.ndarray, new: np.ndarray, frame: int) -> bool:
        mass = np.minimum(new[patch], DEEPEST) @ np.where(specked[frame, patch], SPECKED_TRUST, 1)
        least = DUSTY_MASS if specked[frame, grown(patch, 1)].any() else LEAST_MASS
        least *= EARLY_MASS if times_s[frame] - times_s[0] < EARLY_S else 1
        course = np.minimum(loss[frame:, patch], DEEPEST).mean(axis=1)
        lasts = np.mean(course >= HEALED * np.maximum.accumulate(course)) >= STAYS
        return lasts and mass >= max(least, OVER_DEBRIS * gone[frame, grown(patch, TRAIL_CELLS)].max())

    first, broke_in = None, np.full(judged.shape, -1)
    for frame in range(len(wears) - frames_in(LASTS_AT_END_S)):
        latest, earliest = (max(frame - frames_in(span_s), 0) for span_s in EARLIER_S)
        before = np.median(loss[earliest : latest + 1 : frames_in(SMOOTH_S)], axis=0).clip(-GAINED)
        new = loss[frame] - before
        # A break that has spread to the rim looks like a cover, but is known by then.
        in_view = judged & (~hidden[frame] | grown(broke_in >= 0, 1))
        lost = in_view & (broke_in < 0) & (new > max(BROKEN, SPREADS * wears[frame].scatter))
        if not lost.any():
            continue
        worn = loss[frame:] > before + WORN
        lasting = in_view & worn[: frames_in(LASTS_S) + 1].all(axis=0) & (worn.mean(axis=0) >= STAYS)
        _, labels = cv2.connectedComponents(lasting.view(np.uint8))
        for patch in (labels == label for label in np.unique(labels[lasting & lost])):
            if is_break(patch, new, frame):
                broke_in[patch & lost] = frame
                span = np.s_[max(frame - frames_in(ONSET_S), 0) : frame + frames_in(AFTER_S) + 1]
                first = first or Break(_onset_s(raw[span, patch] @ new[patch], times_s[span]), patch)
    return first, broke_in


def _onset_s(loss: np.ndarray, times_s: np.ndarray) -> float:
    """The first corner of the best fit of a drifting line, a rising one, and one that rises less."""

    def units(courses: np.ndarray) -> np.ndarray:
        courses = courses - courses.mean(axis=-1, keepdims=True)
        return courses / (np.linalg.norm(courses, axis=-1, keepdims=True) + 1e-9)

    rises = np.maximum(times_s - times_s[:, None], 0)
    starts, ends = np.triu_indices(len(times_s), 1)
    drifts = units(times_s - rises[starts])
    shapes = rises[starts] - (1 - WIDENING)[:, None, None] * rises[ends]
    shapes = units(shapes - (shapes * drifts).sum(axis=2, keepdims=True) * drifts)
    best = ((shapes @ loss).max(axis=0).clip(0) ** 2 + (drifts @ loss) ** 2).argmax()
    start_s, next_s, end_s = times_s[[starts[best], starts[best] + 1, ends[best]]]
    return float((start_s + next_s) / 2 - SLOW_START * (end_s - next_s))
