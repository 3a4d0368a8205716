"""Named features on a region's grid of windows. A window is centred on each block of `stride_px`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import cv2
import numpy as np

from analysis.features.bands import BAND_FEATURES, band_features
from analysis.features.levels import LEVEL_FEATURES, level_features
from analysis.features.planes import blurred, shrunk_planes
from analysis.regions.pixels import logarithm, shrunk
from analysis.regions.ranks import ranked
from analysis.regions.region import Region
from analysis.settings import CELL_PX, Settings
from analysis.texture.cooccurrence import IGNORED, RELATIVE_COST, STATISTICS, window_statistics

LIGHTING_PX = 16  # slower changes than this are the lamp's and the iris's, not the film's
LAB = "Lab"
SUMMARIES = ("mean", "range")
# OpenCV's 8-bit L*, a* and b* of the evenly lit film, to 32 levels about mid-grey.
_LEVELS = np.clip((np.arange(256)[:, None] - (137, 128, 128)) // (2, 1, 1) + 16, 0, 31).astype(np.uint8)[None]


def _cooccurrence_names(
    channels: str, distances: Iterable[int], statistics: Iterable[str]
) -> tuple[str, ...]:
    return tuple(" ".join(parts) for parts in product(channels, map(str, distances), statistics, SUMMARIES))


# Of the whole film: its quietest part shows the camera's noise, and its boldest what the camera can resolve.
_OF_FILM = {
    "film quietest light1": ("window energy light1", 0.1),
    "film quietest light2": ("window energy light2", 0.1),
    "film quietest light3": ("window energy light3", 0.1),
    "film quietest colour3": ("window own colour 3", 0.1),
    "film finest": ("window fineness 1", 0.9),
}
FILM_FEATURES = tuple(_OF_FILM)

POOLS = {
    "robust": BAND_FEATURES + LEVEL_FEATURES + FILM_FEATURES,
    "paper": _cooccurrence_names(LAB, range(1, 8), STATISTICS),
}
KNOWN_FEATURES = frozenset(POOLS["robust"] + POOLS["paper"])


def feature_cost(name: str) -> float:
    """The time that a feature takes, where a band feature takes 1."""
    if name in BAND_FEATURES:
        return 1.0
    _, distance, statistic, _ = name.split()
    return int(distance) * RELATIVE_COST[statistic]


# Each member of a committee does without one of these kinds, so that a kind which misleads splits them.
_FAMILIES = (("level",), ("1",), ("tint", "film"), ("skew", "evenness", "frontless"), ("4", "roundness"))


def feature_family(name: str) -> int:
    """The index of a feature's kind, or -1 for one that every member sees."""
    return next((index for index, marks in enumerate(_FAMILIES) if any(mark in name for mark in marks)), -1)


def film_contrast(region: Region) -> np.ndarray:
    """(3, rows, columns): the logarithm of each channel over its local mean, and 0 off the usable film."""
    block = 8
    sigma = ((LIGHTING_PX / block) ** 2 - 3 / 16) ** 0.5  # shrinking and enlarging do the rest

    def spread_out(planes: np.ndarray) -> np.ndarray:
        return blurred(planes, sigma, 4, cv2.BORDER_REFLECT_101)

    weight, filled = region.usable_share(1), region.usable_share(block)
    levels = logarithm(np.concatenate(cv2.split(region.picture))).reshape(3, *weight.shape)
    levels *= weight
    sums, share = shrunk_planes(levels, block), spread_out(filled[None]) + 1e-6
    lighting = spread_out(sums) / share
    # One pass lags behind light that fades toward the region's edge, which would look like a streak.
    lighting += spread_out(sums - lighting * filled) / share
    for plane, light in zip(levels, lighting, strict=True):
        plane -= cv2.resize(light, weight.shape[::-1]) * weight
    return levels


def window_weights(region: Region, settings: Settings) -> np.ndarray:
    """The usable share of each window's own block."""
    return region.usable_share(settings.stride_px)


def _touched(region: Region, settings: Settings, reach: int = 0) -> np.ndarray:
    """The share of each window's blocks that hold usable film, or lie within `reach` blocks of some."""
    blocks = (region.usable_share(settings.block_px) > 0).astype(np.float32)
    near = cv2.dilate(blocks, np.ones((2 * reach + 1,) * 2, np.uint8))
    return shrunk(near, settings.stride_px // settings.block_px)


def usable_windows(region: Region, settings: Settings) -> np.ndarray:
    """The windows that some usable pixel needs, as their own or to interpolate from."""
    return _touched(region, settings, reach=1) > 0


def _film_features(grids: dict[str, np.ndarray], inside: np.ndarray) -> dict[str, np.ndarray]:
    return {
        name: np.full(inside.shape, ranked(grids[source][inside], share), np.float32)
        for name, (source, share) in _OF_FILM.items()
    }


def window_features(
    region: Region,
    names: Sequence[str],
    wanted: np.ndarray,
    settings: Settings,
    contrast: np.ndarray | None = None,
) -> np.ndarray:
    """(windows, names) float32 for the `wanted` windows of the grid, row by row.

    They are taken on `contrast`, which is `film_contrast(region)` unless given.
    """
    contrast = film_contrast(region) if contrast is None else contrast
    grids = {}
    if not set(names).isdisjoint(BAND_FEATURES + FILM_FEATURES):
        right, down = region.offsets_px(settings.stride_px)
        grids = band_features(contrast, region.usable_share(CELL_PX), np.arctan2(down, right), settings)
        grids |= _film_features(grids, _touched(region, settings) > 0.5)
    if not set(names).isdisjoint(LEVEL_FEATURES):
        grids |= level_features(region, settings)
    asked: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for channel, distance, statistic, _ in (name.split() for name in names if name not in grids):
        asked[channel, distance][statistic] = None
    if asked:
        even = cv2.convertScaleAbs(cv2.exp(cv2.merge(list(contrast))), alpha=128)
        lab = cv2.LUT(cv2.cvtColor(even, cv2.COLOR_RGB2Lab), _LEVELS)
    for (channel, distance), statistics in asked.items():
        levels = np.where(region.usable, cv2.extractChannel(lab, LAB.index(channel)), np.uint8(IGNORED))
        levels = np.pad(levels, (settings.window_px - settings.stride_px) // 2, constant_values=IGNORED)
        values = window_statistics(
            levels, int(distance), list(statistics), settings.window_px, settings.stride_px, wanted
        )
        # Many of the statistics span decades; the kernel needs them on an even footing.
        columns = np.moveaxis(np.arcsinh(10 * values).reshape(*wanted.shape, -1), 2, 0)
        for (statistic, summary), column in zip(product(statistics, SUMMARIES), columns, strict=True):
            grids[f"{channel} {distance} {statistic} {summary}"] = column
    # Each feature's values lie together in memory, which is how a committee works through them.
    lines = np.array([grids[name] for name in names], np.float32).reshape(len(names), -1)
    return lines.take(np.flatnonzero(wanted), axis=1).T
