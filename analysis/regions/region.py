"""A region of interest, and the steps that both instruments take to make one."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from analysis.film_map import Placement
from analysis.regions.marks import without_glare
from analysis.regions.masks import box_around, largest_rectangle
from analysis.regions.pixels import logarithm, shrunk
from analysis.regions.spot import Spot

BLOCK_PX = 16  # a working picture's sides are multiples of this, so every grid over it fits exactly
MARGIN_PX = 8  # round a trimmed film, for the windows that its rim is interpolated from
HALVED_FROM = 3.6  # input pixels to each working one: halving is far quicker, and from here no softer
MOST_OF_WHOLE = 0.9  # trimming less would not repay the copy


class Ungradable(Exception):
    def __init__(self, reason: str, spot: Spot | None = None) -> None:
        super().__init__(reason, spot)
        self.reason, self.spot = reason, spot

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True)
class Region:
    image: np.ndarray  # the input
    picture: np.ndarray  # RGB uint8 at the working scale
    placement: Placement
    mask: np.ndarray  # bool: the lit film
    landmarks: np.ndarray  # bool, at half the scale: where edges tell whether the picture is in focus
    spot: Spot | None = None
    shrink: float = 0.0
    faults: dict[str, float] = field(default_factory=dict)  # those that only this instrument can have

    @cached_property
    def centre(self) -> tuple[float, float]:
        """The middle of the lamp's reflection, as x and y in `picture`."""
        if not (spot := self.spot):
            return self.mask.shape[1] / 2, self.mask.shape[0] / 2
        place = self.placement
        return (spot.x - place.left) / place.cell_px, (spot.y - place.top) / place.cell_px

    def offsets_px(self, cell_px: int) -> tuple[np.ndarray, np.ndarray]:
        """How far right of and below `centre` the middle of each block of `cell_px` lies."""
        down, right = (np.arange(cell_px / 2, side, cell_px, dtype=np.float32) for side in self.mask.shape)
        right, down = right - np.float32(self.centre[0]), down - np.float32(self.centre[1])
        return right[None].repeat(len(down), axis=0), down[:, None].repeat(len(right), axis=1)

    @cached_property
    def _pictures(self) -> list[np.ndarray]:
        return [self.picture]

    @cached_property
    def _usable_shares(self) -> list[np.ndarray]:
        return [self.usable.astype(np.float32)]

    def shrunk(self, factor: int) -> np.ndarray:
        """The picture's means over blocks of `factor`, a power of two. It is shared: do not write to it."""
        return _level(self._pictures, factor)

    def usable_share(self, factor: int) -> np.ndarray:
        """The same of `usable`, as float32."""
        return _level(self._usable_shares, factor)

    @cached_property
    def half_light(self) -> np.ndarray:
        """The logarithm of green, at half the working scale."""
        return logarithm(cv2.extractChannel(self.shrunk(2), 1))

    @cached_property
    def _film_blocks(self) -> tuple[slice, slice]:
        return box_around(self.mask, MARGIN_PX, BLOCK_PX)

    @cached_property
    def _part(self) -> "Region | None":
        rows, columns = box = self._film_blocks
        if self.mask[box].size > MOST_OF_WHOLE * self.mask.size:
            return None
        place = self.placement
        left, top = place.left + columns.start * place.cell_px, place.top + rows.start * place.cell_px
        place = replace(place, left=left, top=top)
        picture, mask = self.picture[box].copy(), self.mask[box].copy()
        landmarks = self.landmarks[rows.start // 2 : rows.stop // 2, columns.start // 2 : columns.stop // 2]
        return replace(self, picture=picture, placement=place, mask=mask, landmarks=landmarks)

    @property
    def trimmed(self) -> "Region":
        """The same film, without the parts of the picture that hold none."""
        return self._part or self

    @cached_property
    def usable(self) -> np.ndarray:
        """The mask without glare and other bright marks."""
        if not self._part:
            return without_glare(self.picture, self.shrunk(8), self.mask)
        usable = np.zeros_like(self.mask)
        usable[self._film_blocks] = self._part.usable
        return usable

    @cached_property
    def rectangle(self) -> tuple[slice, slice]:
        """Rows and columns of the largest upright rectangle inside the mask, less `shrink` of each side."""
        step = 8
        top, bottom, left, right = largest_rectangle(shrunk(self.mask * np.uint8(255), step) == 255)

        def side(start: int, stop: int) -> slice:
            margin = round((stop - start) * step * self.shrink / 2)
            return slice(start * step + margin, stop * step - margin)

        return side(top, bottom), side(left, right)


def _level(pyramid: list[np.ndarray], factor: int) -> np.ndarray:
    while len(pyramid) < factor.bit_length():
        pyramid.append(shrunk(pyramid[-1], 2))
    return pyramid[factor.bit_length() - 1]


def working_picture(
    image: np.ndarray, box: tuple[float, float, float, float], input_px_per_px: float
) -> tuple[np.ndarray, Placement]:
    """About the part of `box` (left, top, right, bottom) that lies in the image, at the working scale."""
    height, width = image.shape[:2]

    def span(start: float, stop: float, limit: int) -> tuple[int, int, int]:
        start, stop = max(start, 0), min(stop, limit)
        size = max(int((stop - start) / input_px_per_px / BLOCK_PX), 1) * BLOCK_PX
        first = max(round((start + stop - size * input_px_per_px) / 2), 0)
        return first, first + round(size * input_px_per_px), size

    left, right, columns = span(box[0], box[2], width)
    top, bottom, rows = span(box[1], box[3], height)
    part, zoom = image[top:bottom, left:right], input_px_per_px
    while zoom >= HALVED_FROM:
        part, zoom = shrunk(part[: len(part) // 2 * 2, : part.shape[1] // 2 * 2], 2), zoom / 2
    return _resized(part, (columns, rows), zoom), Placement(left, top, input_px_per_px, width, height)


def _resized(part: np.ndarray, size: tuple[int, int], zoom: float) -> np.ndarray:
    """About what `INTER_AREA` gives, in a third of its time or less."""
    if zoom <= 2.4:
        factor = 1 if zoom <= 1.2 else 2
        return shrunk(cv2.resize(part, (size[0] * factor, size[1] * factor)), factor)
    width = 3 if zoom < 2.9 else 5  # of the binomial blur that spreads most like a working pixel
    return cv2.resize(cv2.GaussianBlur(part, (width, width), 0), size)
