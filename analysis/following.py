"""Following one eye from frame to frame. The film moves; iris, lashes, dust and lamp stay with the eye.

All is kept in the eye's own frame: a square about the lamp's reflection, at half the working scale.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from analysis.evidence import normalised
from analysis.features.planes import blurred, lengths, shrunk_planes
from analysis.regions.pixels import every_nth, shrunk
from analysis.regions.ranks import ranked
from analysis.regions.region import Region
from analysis.settings import Settings

SIDE = 256
SHRINK = 2
FLOW_SHRINK = 4  # the flow is found at a quarter of the working scale
OTHER_ZOOM = 0.2  # a change of magnification beyond this starts afresh
STRIDE_PX = 6  # the film must move this far to give the still layer a new sample
SMEARING_PX_PER_S = 40  # a frame of a film this fast counts half
REPEATED_LEVELS = 0.12  # two exposures differ by more than this, however still the eye
STILL_AFTER_S = 1.5  # a film changes within this time, or at a blink
STILL_LIKENESS = 0.7
FAINTEST_STILL = 0.008  # of log contrast; a fainter still pattern is an iris that the film's own light veils


@dataclass(frozen=True)
class Motion:
    """What the frames before one say of it."""

    repeated: bool = False  # it is the frame before it over again
    still: bool | None = None  # its pattern is that of an earlier frame, in place; None: too early to tell


@dataclass(frozen=True)
class _Seen:
    time_s: float
    interblink: int
    detail: np.ndarray  # (SIDE / 2, SIDE / 2) float32 log contrast, 0 off the film


class FilmFollower:
    """Give it the frames of one exam in order: for each, `advance`, then `separate`, then `pool`."""

    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._time_s, self._interblink = 0.0, 0
        self._thumbnail = np.empty(0)
        self._repeated = False
        self.patches: tuple[str, ...] = ()  # of the last frame graded since the blink
        self._start_afresh(1.0)

    def _start_afresh(self, cell_px: float) -> None:
        self._cell_px = cell_px
        self._last: _Seen | None = None
        self._first: _Seen | None = None
        self._samples = np.zeros((3, SIDE, SIDE), np.float32)
        self._sample_count, self._travel_px = 0, 0.0
        self._earlier: np.ndarray | None = None
        self._still_layer: np.ndarray | None = None
        self._evidence: tuple[np.ndarray, np.ndarray, float] | None = None  # with its grid's place, and when
        self._back = np.zeros((SIDE * SHRINK // FLOW_SHRINK,) * 2 + (2,), np.float32)
        self._speed_px_per_s = 0.0

    def advance(self, image: np.ndarray, time_s: float, after_blink: bool) -> None:
        """Begin a frame. `after_blink`: the lids have closed, or were out of view, since the one before."""
        thumbnail = every_nth(image, 8)
        self._repeated = (
            thumbnail.shape == self._thumbnail.shape
            and cv2.norm(thumbnail, self._thumbnail, cv2.NORM_L1) < REPEATED_LEVELS * thumbnail.size
        )
        self._thumbnail, self._time_s = thumbnail, time_s
        if after_blink:
            self._interblink += 1
            self._last = self._evidence = None
            self.patches = ()
            self._learn_still_layer()

    def separate(self, region: Region, contrast: np.ndarray) -> tuple[np.ndarray, Motion]:
        """A region's (3, rows, columns) log contrast, less what stayed with the eye through past blinks."""
        if abs(region.placement.cell_px / self._cell_px - 1) > OTHER_ZOOM or not self._first:
            self._start_afresh(region.placement.cell_px)
        to_eye = self._to_eye(region, SHRINK, SHRINK)
        steadied = np.array(
            [cv2.warpAffine(one, to_eye, (SIDE, SIDE)) for one in shrunk_planes(contrast, SHRINK)]
        )
        seen = _Seen(self._time_s, self._interblink, shrunk(steadied[1], 2))
        self._follow(seen)
        if not self._sample_count or self._travel_px >= STRIDE_PX:
            self._samples += steadied
            self._sample_count, self._travel_px = self._sample_count + 1, 0.0
        motion = Motion(self._repeated, self._is_still(seen))
        if self._still_layer is None:
            return contrast, motion
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        to_eye, size = self._to_eye(region, 1, SHRINK), region.mask.shape[::-1]
        still = np.array([cv2.warpAffine(one, to_eye, size, flags=flags) for one in self._still_layer])
        still *= region.usable_share(1)
        return contrast - still, motion

    def pool(
        self, region: Region, opinions: np.ndarray, weights: np.ndarray, settings: Settings
    ) -> np.ndarray:
        """A (rows, columns, members, classes) grid, averaged with what was thought of that film before."""
        to_eye = self._to_eye(region, settings.stride_px, FLOW_SHRINK)
        trust = (weights + 1e-3) / (1 + (self._speed_px_per_s / SMEARING_PX_PER_S) ** 2)
        sums = opinions.reshape(*weights.shape, -1) * trust[..., None].astype(np.float32)
        if self._evidence:
            earlier, its_to_eye, then_s = self._evidence
            rows, columns = np.indices(weights.shape, np.float32)
            here = cv2.transform(np.dstack([columns, rows]), to_eye)
            here += cv2.remap(self._back, here, None, cv2.INTER_LINEAR)
            there = cv2.transform(here, cv2.invertAffineTransform(its_to_eye))
            planes = [cv2.remap(plane, there, None, cv2.INTER_LINEAR) for plane in cv2.split(earlier)]
            sums += cv2.merge(planes) * np.float32(math.exp((then_s - self._time_s) / settings.memory_s))
        self._evidence = sums, to_eye, self._time_s
        return normalised(sums.reshape(opinions.shape))

    def _to_eye(self, region: Region, cell_px: int, eye_cell_px: int) -> np.ndarray:
        """The affine map from a grid over the region to one over the eye. Cells are in working pixels."""
        zoom = region.placement.cell_px / self._cell_px
        shift = ((cell_px / 2 - np.array(region.centre)) * zoom + SIDE * SHRINK / 2) / eye_cell_px - 0.5
        scale = zoom * cell_px / eye_cell_px
        return np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])

    def _follow(self, seen: _Seen) -> None:
        last, self._last = self._last, seen
        self._speed_px_per_s = 0.0
        if last:
            gain = 40 / (float(seen.detail.std()) + 1e-4)
            now, before = (
                cv2.addWeighted(one.detail, gain / 2, one.detail, 0, 128, dtype=cv2.CV_8U)
                for one in (seen, last)
            )
            self._back = self._flow.calc(now, before, None)
            moved_px = FLOW_SHRINK * ranked(lengths(*cv2.split(self._back))[seen.detail != 0])
            self._travel_px += moved_px
            self._speed_px_per_s = moved_px / max(seen.time_s - last.time_s, 0.01)

    def _is_still(self, seen: _Seen) -> bool | None:
        """Against the exam's first frame, since when a film would have moved."""
        first = self._first = self._first or seen
        if seen.interblink == first.interblink and seen.time_s - first.time_s < STILL_AFTER_S:
            return None
        film = seen.detail != 0
        now, then = (one.detail - cv2.blur(one.detail, (5, 5)) for one in (seen, first))
        inside = cv2.erode((film & (first.detail != 0)).view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
        now, then = now * inside, then * inside
        if ranked(np.abs(now[inside]), 0.68) < FAINTEST_STILL:
            return False
        # A burnt-in mark or a lash must not outvote the film, so only the pattern's sign is compared.
        now, then = (np.clip(one, -FAINTEST_STILL, FAINTEST_STILL) for one in (now, then))
        return float(cv2.matchTemplate(now, then[2:-2, 2:-2], cv2.TM_CCORR_NORMED).max()) > STILL_LIKENESS

    def _learn_still_layer(self) -> None:
        """What this interblink's mean picture shares with earlier ones. Alone, it may be a settled film."""
        if not self._sample_count:
            return
        latest, earlier = self._samples / np.float32(self._sample_count), self._earlier
        self._samples, self._sample_count = np.zeros_like(latest), 0
        self._earlier = latest if earlier is None else (latest + 2 * earlier) / np.float32(3)
        if earlier is not None:
            mean = (latest + earlier) / 2
            shared, power = (
                blurred(product, 5, 4, cv2.BORDER_REFLECT_101) for product in (latest * earlier, mean * mean)
            )
            self._still_layer = mean * np.clip(shared / (power + 1e-8), 0, 1)
