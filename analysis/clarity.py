"""Whether a picture that is good enough to grade could have shown a fine pattern."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analysis.regions.ranks import ranked
from analysis.regions.region import Region

GREY = np.array([0.3, 0.59, 0.11], np.float32)
BLOCK_PX = 8  # that encoders work in
SOFTEST_PX = 5.0  # of blur at the working scale, beyond which a closed meshwork loses most of its contrast
COARSEST = 0.75  # input pixels to each at the working scale
NOISIEST = 0.022  # as a share of the film's level at the working scale: about a faint pattern's own contrast
WIPED_LEVELS = 0.45  # a block with less detail than this has lost even the sensor's noise
BLOCKY, RUINED = 2.0, 3.3  # JPEG gives them at about quality 70 and 40
MOST_STEP_LEVELS = 8  # a larger step is a mark or a front, not a block
WIDEST_HARMLESS_BLOCK_PX = 4  # at the working scale

REMEDIES = {
    "small": "The eye is small, which hides a fine pattern. Raise the magnification or resolution.",
    "soft": "The picture is soft, which hides a fine pattern. Focus on the tear film.",
    "noisy": "The picture is noisy, which hides a fine pattern. Raise the lamp and lower the camera's gain.",
    "compressed": "Compression has wiped out fine detail. Record at a higher quality, with denoising off.",
    "ruined": "The picture is too compressed to tell the pattern. Record at a higher quality.",
}


@dataclass(frozen=True)
class _Grain:
    """The film as the input's own pixels show it."""

    detail_levels: float  # in its quieter parts: noise, unless something has wiped that out
    level: float
    blockiness: float  # the steps where an encoder's blocks meet, over the steps within them


def _grain(region: Region) -> _Grain:
    rows, columns = np.nonzero(region.usable[8::16, 8::16])
    place = region.placement

    def around_corners(start: float, cells: np.ndarray, limit: int) -> np.ndarray:
        corners = np.rint((start + (16 * cells + 8) * place.cell_px) / BLOCK_PX).astype(int)
        return corners.clip(1, limit // BLOCK_PX - 1) * BLOCK_PX - BLOCK_PX // 2

    squares = sliding_window_view(region.image.reshape(place.height, -1), (BLOCK_PX, 3 * BLOCK_PX))[
        around_corners(place.top, rows, place.height), 3 * around_corners(place.left, columns, place.width)
    ]
    grey = (squares.reshape(-1, 3).astype(np.float32) @ GREY).reshape(-1, BLOCK_PX, BLOCK_PX)
    grey = grey.transpose(1, 2, 0).copy()
    differences = np.concatenate([np.diff(grey, axis=0), np.diff(grey.swapaxes(0, 1), axis=0)], axis=1)
    # A second difference of white noise has six times its variance.
    detail = (np.diff(differences, axis=0) ** 2).mean(axis=(0, 1)) / 6
    sizes = 2 * np.minimum(np.abs(differences), MOST_STEP_LEVELS).mean(axis=(1, 2))
    within = np.delete(sizes, BLOCK_PX // 2 - 1).mean() + 0.1
    return _Grain(ranked(np.sqrt(detail), 0.3), float(grey.mean()), float(sizes[BLOCK_PX // 2 - 1] / within))


def shortcoming(region: Region, blur_px: float) -> str | None:
    """The key in `REMEDIES` of what may have hidden a fine pattern, if anything."""
    cell_px = region.placement.cell_px
    if cell_px < COARSEST:
        return "small"
    if blur_px > SOFTEST_PX:
        return "soft"
    grain = _grain(region)
    if grain.detail_levels > NOISIEST * grain.level * max(cell_px, 1):
        return "noisy"
    if BLOCK_PX / cell_px <= WIDEST_HARMLESS_BLOCK_PX:
        return None
    if grain.blockiness > RUINED:
        return "ruined"
    return "compressed" if grain.detail_levels < WIPED_LEVELS or grain.blockiness > BLOCKY else None
