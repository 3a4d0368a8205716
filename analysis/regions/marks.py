"""What lies on the film in a working picture, and is not film: lashes and glare."""

from functools import reduce

import cv2
import numpy as np

from analysis.regions.masks import box_around, disc, from_first
from analysis.regions.pixels import brightest
from analysis.regions.ranks import ranked

LASH_PX = 110  # the farthest that a lash hangs below its lid
LASH_REACH_PX = 32  # what lies farther from the film has no bearing on it
GLARE, HALO = 0.33, 0.17  # over the level around them, as a share of it


def _usual_share(amount: np.ndarray, level: np.ndarray, film: np.ndarray, rank: float) -> float:
    return ranked(amount[film] / (level[film] + np.float32(4)), rank)


def _over(amount: np.ndarray, level: np.ndarray, share: float) -> np.ndarray:
    """`amount > share * (level + 4)` of uint8 pictures, without making floats of them."""
    return amount > cv2.convertScaleAbs(level, alpha=share, beta=4 * share - 0.4999)


def without_lashes(picture: np.ndarray, film: np.ndarray, lowest_row: int) -> np.ndarray:
    """The film less lashes that hang into it, as far as `lowest_row`, and all that lies over them."""
    rows, columns = box_around(film, LASH_REACH_PX, block=2)
    top = min(rows.start, max(lowest_row - LASH_PX - LASH_REACH_PX, 0))
    box, clear = np.s_[top : rows.stop, columns], film.copy()
    shaded = _under_lashes(picture[box], film[box], max(lowest_row - top, 0))
    clear[box][: len(shaded)] &= ~shaded
    return clear


def _under_lashes(picture: np.ndarray, film: np.ndarray, lowest_row: int) -> np.ndarray:
    """A lash is a thin upright line, darker than its sides in every channel (a coloured fringe is not) and by
    far more than the film's own pattern lower down.
    """
    smooth = cv2.blur(picture, (2, 4))
    darker = cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, np.ones((3, 11), np.uint8))
    depth, green = reduce(cv2.min, cv2.split(darker)), cv2.extractChannel(smooth, 1)

    below, above = np.s_[lowest_row::6], np.s_[:lowest_row]
    usual = _usual_share(depth[below], green[below], film[below], 0.9)
    near = np.zeros_like(film[: lowest_row + 24])  # the two blurs below reach no lower
    near[above] = _over(depth, green, max(0.06, 2.5 * usual))[above]
    crowded = cv2.blur(near.view(np.uint8) * 255, (25, 13)) > 12
    count, clumps = cv2.connectedComponents(crowded.view(np.uint8))
    above_film = ~from_first(film[: len(near)])
    above_film[: max(lowest_row - LASH_PX, 1)] = True
    hanging = np.zeros(count, bool)
    hanging[clumps[above_film & crowded]] = True
    return cv2.blur(from_first(hanging.take(clumps[::-1]))[::-1] * np.uint8(255), (31, 15)) > 100


def without_glare(picture: np.ndarray, eighth: np.ndarray, film: np.ndarray) -> np.ndarray:
    """The film less marks far brighter, in any channel, than their surround in the picture's `eighth`."""
    around = cv2.resize(cv2.medianBlur(eighth, 5), film.shape[::-1])
    excess, level = cv2.blur(brightest(cv2.subtract(picture, around)), (2, 2)), brightest(around)
    usual = _usual_share(excess[::12], level[::12], film[::12], 0.7)
    marks = film & _over(excess, level, max(GLARE, 3.5 * usual))
    if not marks.any():
        return film
    near, clear = box_around(marks, margin=16), film.copy()
    halos = cv2.dilate(marks[near].view(np.uint8), np.ones((15, 15), np.uint8))
    halos &= _over(excess[near], level[near], HALO)
    clear[near] &= cv2.dilate(halos, disc(11)) == 0
    # What is bright all over the film is its pattern.
    return clear if np.count_nonzero(clear) > 2 / 3 * np.count_nonzero(film) else film
