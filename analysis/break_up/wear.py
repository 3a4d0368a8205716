"""What one frame has lost of the first picture's lines, and what else than a break may account for that."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from analysis.break_up.following import Cells

DISTURBED, GONE = 0.2, 0.4  # shares of the lines' strength
ABOVE_NEIGHBOURS = 1.1
FOREIGN = 1.4  # times the lines' own greatest contrast, which bending or fading cannot raise
NOISE_LEVELS = 2.0
FIRST_FOREIGN = 1.3  # times the contrast around it: a speck in the first picture, which may drift off
EDGE_CELLS = 14  # as large as this it is the pupil's edge, or a row of lamps
RELIT, DARKENED, SHADED = (
    2.5,
    0.6,
    0.3,
)  # changes of level, against the lines' strength: no break gives the first
DIMMEST = 0.45  # of the lines' first strength, exposure apart: under this a frame is too blurred to judge
LEAST_IN_VIEW = 0.4
ZONES = 3
RIM_CELLS, COVER_CELLS, SPECK_CELLS = 2, 3, 2
LID_CELLS = 20
WIDEST_BREAK_CELLS, RIM_SHARE, DEEP_CELLS = 150, 0.3, 3
LASH_CELLS, LASH_TRUST = 5, 0.6  # this far below the upper rim, a loss counts for only this share
UPPER_SLOPE = 0.45  # the upper lid and its lashes reach the rim above a line this steep from the middle
STEADYING = 25.0  # squared grey levels: a picture more even than this tells only its exposure


@dataclass(frozen=True)
class Wear:
    """One value for each cell."""

    loss: np.ndarray  # 0 where the lines are as they were, 1 where they are gone
    cover: np.ndarray  # bool: a lid, lashes or a shadow
    specks: np.ndarray  # bool: something brighter or darker than the lines
    scatter: float  # of the loss, over the whole pattern


def grown(mask: np.ndarray, cells: int) -> np.ndarray:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * cells + 1,) * 2)
    return cv2.dilate(mask.astype(np.uint8), disc) > 0


def _touching(mask: np.ndarray, seeds: np.ndarray, least: int = 1) -> np.ndarray:
    count, labels = cv2.connectedComponents(mask.astype(np.uint8))
    return (np.bincount(labels[seeds & mask], minlength=count) >= least)[labels]


class Gauge:
    """Compares frames with the first picture."""

    def __init__(self, first: Cells, watched: np.ndarray) -> None:
        from scipy import ndimage  # late, as the window imports this module

        self._first, self._watched = first, watched
        whole = np.zeros(watched.shape, np.uint8)
        cv2.fillConvexPoly(whole, cv2.convexHull(cv2.findNonZero(watched.astype(np.uint8))), 1)
        height, width = watched.shape
        middle = np.argwhere(whole).mean(axis=0)
        down, across = np.arange(height)[:, None] - middle[0], np.arange(width) - middle[1]
        self.distance, self.turn = np.hypot(down, across), np.arctan2(across, -down) / (2 * np.pi) % 1
        outside = _touching(~watched, whole == 0)
        self._rim = grown(outside, RIM_CELLS)
        self._upper_rim = self._rim & (-down > UPPER_SLOPE * np.abs(across))
        # Lines are finer toward the middle, where blur therefore costs more.
        edges = pairwise(np.quantile(self.distance[watched], np.linspace(0, 1, ZONES + 1)))
        self._zones = [watched & (self.distance >= near) & (self.distance <= far) for near, far in edges]
        self._zone_middles = [float(np.median(self.distance[zone])) for zone in self._zones]
        self._typical = float(np.median(first.lines[watched]))
        # A speck that lay on a line at first makes it no stronger than its neighbours.
        neighbours = ndimage.median_filter(first.lines, 5)
        self._strength = np.minimum(first.lines, ABOVE_NEIGHBOURS * neighbours).clip(1e-3)
        self._peak = cv2.dilate(first.peak, np.ones((3, 3)))
        bold = first.peak > FIRST_FOREIGN * ndimage.median_filter(self._peak, 9) + NOISE_LEVELS
        self.first_specks = grown(watched & bold & ~_touching(bold, bold, EDGE_CELLS), SPECK_CELLS)
        self.judged = watched & ~self._rim
        self._lashes = grown(self._upper_rim, LASH_CELLS)
        self._trust = np.where(self._lashes, LASH_TRUST, 1).astype(np.float32)

    def wear(self, now: Cells) -> Wear | None:
        """None if too little of the pattern can be judged."""
        first, watched = self._first, self._watched
        left = now.lines / self._strength
        usual = [float(np.quantile(left[zone], 0.6)) for zone in self._zones]
        lit = float(np.median(now.level[watched] / (first.level[watched] + 1)))
        if np.median(usual) < DIMMEST * min(lit, 1) or min(usual) < DIMMEST**3:
            return None
        gain = np.interp(self.distance, self._zone_middles, usual).astype(np.float32)
        loss = np.where(watched, 1 - left / gain, 0).astype(np.float32)
        sound = watched & (np.abs(loss) < DISTURBED)
        if sound.sum() < LEAST_IN_VIEW * watched.sum():
            return None
        before, after = first.level[sound], now.level[sound]
        slope = float(np.cov(before, after)[0, 1] + STEADYING * lit) / float(before.var() + STEADYING)
        relit = np.abs(now.level - after.mean() - slope * (first.level - before.mean()))
        relit /= np.maximum(first.lines, self._typical) * max(usual)
        disturbed, gone = loss > DISTURBED, loss > GONE
        cover = _touching(disturbed, self._upper_rim & gone & (relit > SHADED))
        cover |= _touching(
            disturbed, self._upper_rim & gone, LID_CELLS
        )  # skin may be as bright as the pattern
        cover |= _touching(disturbed & (relit > DARKENED), self._rim & gone)
        cover &= ~self._begun_inside(cover, gone)
        specks = (relit > RELIT) | (now.peak > FOREIGN * max(*usual, lit) * self._peak + NOISE_LEVELS)
        cover, specks = grown(cover, COVER_CELLS), grown(specks & watched, SPECK_CELLS)
        if not (clear := loss[self.judged & ~cover & ~specks]).size:
            return None
        scatter = 1.48 * float(np.median(np.abs(clear - np.median(clear))))
        return Wear(loss * self._trust, cover, specks, scatter)

    def _begun_inside(self, cover: np.ndarray, gone: np.ndarray) -> np.ndarray:
        """Parts of a cover that are round and only touch the rim. A lid or shadow lies along it."""
        count, labels = cv2.connectedComponents(cover.view(np.uint8))
        area, at_rim, deep = (
            np.bincount(labels[part & self._watched], minlength=count)
            for part in (cover, self._rim, gone & ~self._lashes)
        )
        return ((area < WIDEST_BREAK_CELLS) & (at_rim < RIM_SHARE * area) & (deep >= DEEP_CELLS))[labels]
