"""Finding a mirrored grid or rings: a patch of evenly spaced lines that run in more than one direction."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

TILE_PX, STEP_PX = 32, 8
CYCLES = (4.2, 9.0)  # across a tile, for lines to be judged at that size of the picture
BAND = (2.0, 12.5)  # the cycles that they must stand out from
LEVEL_STEP = 2**0.5
WIDEST_PX = 1000
PURE, FAIRLY_PURE = 0.47, 0.28  # how like itself the picture is one spacing away, in a pattern and at its rim
LEAST_STRENGTH = 0.35
FAINTEST = 0.8  # grey levels, root mean square
LEAST_AREA = 16.0  # in squares of the lines' spacing
NEARLY_PURE_WORTH = 1 / 3  # a wide grid of dots is still a pattern
LEAST_CROSSING = 0.2  # 0 if all lines are parallel, as lashes are; 1 for whole rings or a grid
CELL_PX = 8

_HANN = np.outer(*[np.hanning(TILE_PX + 1)[:-1]] * 2).astype(np.float32)
_DOWN, _ACROSS = np.meshgrid(
    np.fft.fftfreq(TILE_PX, 1 / TILE_PX).astype(np.float32),
    np.arange(TILE_PX // 2 + 1, dtype=np.float32),
    indexing="ij",
)
_CYCLES = np.hypot(_DOWN, _ACROSS)
_IN_BAND = (BAND[0] <= _CYCLES) & (BAND[1] >= _CYCLES)
_WAVES = (_ACROSS + 1j * _DOWN)[_IN_BAND]
_WEIGHTS = np.abs(_WAVES) ** 1.5 * np.where(_WAVES.real == 0, 0.5, 1).astype(
    np.float32
)  # an edge falls with frequency
_APART = np.minimum(np.abs(_WAVES[:, None] - _WAVES), np.abs(_WAVES[:, None] + _WAVES))
_TURN = np.abs(np.sin(np.angle(_WAVES[:, None] / _WAVES)))
_RATIO = np.abs(_WAVES[:, None] / _WAVES)
# A ring's curve spreads its peak sideways.
_PEAK = ((_APART < 1.5) | ((_APART < 2.3) & (np.abs(np.abs(_WAVES[:, None]) - np.abs(_WAVES)) < 1))).astype(
    np.float32
)
_ALONG = (_TURN < 0.5).astype(np.float32)
_CROSSES = (_TURN > 0.85) & (_RATIO > 0.55) & (_RATIO < 1.8)
_GRID_HANDICAP = 0.05
_CROSSING_SHARE = 0.25  # of the first peak's power, for a second to be a grid's other lines


@dataclass(frozen=True)
class Pattern:
    """In the picture's pixels."""

    x: float
    y: float
    radius: float
    spacing: float  # from one line to the next
    area: np.ndarray  # bool, at the picture's size


@dataclass(frozen=True)
class _Lines:
    """What each tile of a picture holds."""

    spectra: np.ndarray  # (rows, columns, TILE_PX, TILE_PX // 2 + 1)
    kept: np.ndarray  # (rows, columns, waves): 1 for those that make the lines
    purity: np.ndarray
    cycles: np.ndarray
    strength: np.ndarray  # 1 for plain lines alone
    heading: np.ndarray  # complex, at twice the lines' angle; 0 where two sets cross


def _repeating(power: np.ndarray, peak: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A peak's cycles, and the autocorrelation one spacing along it, which a lone edge lacks."""
    near = power * _PEAK[peak]
    cycles = near @ np.abs(_WAVES) / (near.sum(axis=-1) + 1e-6) + 1e-6
    return cycles, (power * _ALONG[peak] * np.cos(np.abs(_WAVES) * (2 * np.pi / cycles[..., None]))).sum(
        axis=-1
    )


def _lines(grey: np.ndarray, step_px: int) -> _Lines:
    from scipy.fft import rfft2

    detail = grey - cv2.GaussianBlur(grey, (0, 0), TILE_PX / 8)
    # Evened out, so that a glint or the pupil's edge weighs no more than the lines beside it.
    detail /= np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), TILE_PX / 10) + FAINTEST**2)
    padded = cv2.copyMakeBorder(detail, *[TILE_PX // 2] * 4, cv2.BORDER_CONSTANT)
    spectra = rfft2(sliding_window_view(padded, (TILE_PX, TILE_PX))[::step_px, ::step_px] * _HANN)
    raw = np.abs(spectra[..., _IN_BAND]) ** 2
    power = raw * _WEIGHTS
    peaks = power @ _PEAK
    first = peaks.argmax(axis=-1)
    second = (peaks * _CROSSES[first]).argmax(axis=-1)
    one, other = (np.take_along_axis(peaks, at[..., None], -1)[..., 0] for at in (first, second))
    crossed = other > _CROSSING_SHARE * one
    kept = np.maximum(_PEAK[first], _PEAK[second] * crossed[..., None])
    cycles, repeats = _repeating(power, first)
    _, other_repeats = _repeating(power, second)
    total = power.sum(axis=-1) + 1e-6
    in_both = (power * (_ALONG[first] + _ALONG[second])).sum(axis=-1) + 1e-6
    # A grid also has power between its two directions, but two directions catch more of any texture.
    as_grid = (repeats + other_repeats) / np.sqrt(in_both * total) - _GRID_HANDICAP
    purity = np.maximum(repeats / total, as_grid * crossed)
    strength = np.sqrt(2 * (raw * kept).sum(axis=-1) / (_HANN**2).sum()) / TILE_PX
    heading = np.exp(2j * np.angle(_WAVES[first])) * ~crossed
    return _Lines(spectra, kept, purity, cycles, strength, heading)


def resized(grey: np.ndarray, scale: float) -> np.ndarray:
    """Halving first is several times quicker than one step by an odd factor."""
    size = (max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1))
    while grey.shape[1] >= 2 * size[0] and grey.shape[0] > 1:
        grey = cv2.resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return grey if grey.shape[::-1] == size else cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR)


def find_pattern(grey: np.ndarray) -> Pattern | None:
    """`grey` is (height, width), in levels of 0 to 255."""
    height, width = grey.shape
    scale = min(1.0, WIDEST_PX / max(height, width))
    cell_px = CELL_PX / scale
    cells = (max(round(width / cell_px), 1), max(round(height / cell_px), 1))
    purity, spacing = np.zeros(cells[::-1], np.float32), np.ones(cells[::-1], np.float32)
    heading = np.zeros(cells[::-1], np.complex64)
    while min(height, width) * scale >= 2 * TILE_PX:
        level = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.float32)
        step_px = STEP_PX * 2 if level.size > 400**2 else STEP_PX
        lines = _lines(level, step_px)
        rows, columns = (
            np.minimum(np.rint((np.arange(count) + 0.5) * side / count * scale / step_px), most - 1).astype(
                int
            )
            for count, side, most in zip(cells[::-1], grey.shape, lines.purity.shape, strict=True)
        )
        at = np.ix_(rows, columns)
        fit = (lines.cycles >= CYCLES[0]) & (lines.cycles <= CYCLES[1]) & (lines.strength >= LEAST_STRENGTH)
        better = (lines.purity * fit)[at] > purity
        purity[better], heading[better] = lines.purity[at][better], lines.heading[at][better]
        spacing[better] = TILE_PX / scale / lines.cycles[at][better]
        scale /= LEVEL_STEP
    count, labels = cv2.connectedComponents((purity > FAIRLY_PURE).astype(np.uint8), connectivity=4)
    pure, nearly = (
        np.bincount(labels.ravel(), ((cell_px / spacing) ** 2 * (purity > least)).ravel(), count)
        for least in (PURE, (PURE + FAIRLY_PURE) / 2)
    )
    areas = np.maximum(pure, NEARLY_PURE_WORTH * nearly)
    for label in np.argsort(-areas):
        inside = labels == label
        if label and areas[label] >= LEAST_AREA and 1 - abs(heading[inside].mean()) >= LEAST_CROSSING:
            points = (np.argwhere(inside)[:, ::-1] + 0.5) * (width / cells[0], height / cells[1])
            (x, y), radius = cv2.minEnclosingCircle(points.astype(np.float32))
            area = np.zeros(grey.shape, np.uint8)
            cv2.fillConvexPoly(area, cv2.convexHull(points.astype(np.int32)), 1)
            typical = float(np.median(spacing[inside]))
            return Pattern(x, y, radius + typical / 2, typical, area > 0)
    return None


def only_lines(grey: np.ndarray) -> np.ndarray:
    """A float32 picture's lines at an even strength, without the iris behind them or lashes before them."""
    from scipy.fft import irfft2

    lines = _lines(grey, STEP_PX)
    spectra = np.zeros_like(lines.spectra)
    spectra[..., _IN_BAND] = lines.spectra[..., _IN_BAND] * lines.kept
    tiles = irfft2(spectra, (TILE_PX, TILE_PX)) * _HANN
    whole = np.zeros(np.add(grey.shape, TILE_PX), np.float32)
    for row, column in np.ndindex(lines.purity.shape):
        top, left = row * STEP_PX, column * STEP_PX
        whole[top : top + TILE_PX, left : left + TILE_PX] += tiles[row, column]
    half = TILE_PX // 2
    return whole[half:-half, half:-half] * (STEP_PX**2 / (_HANN**2).sum())
