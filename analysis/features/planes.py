"""Stacks of float32 pictures, (planes, rows, columns). OpenCV is far slower on interleaved floats."""

from functools import lru_cache

import cv2
import numpy as np

from analysis.regions.pixels import shrunk

LONGEST_MATRIX_SIDE = 112  # up to here, two matrix products blur a stack sooner than a filter does


def shrunk_planes(planes: np.ndarray, factor: int) -> np.ndarray:
    """Means over blocks of `factor`, a power of two that divides both sides."""
    columns = planes.shape[2]
    return shrunk(planes.reshape(-1, columns), factor).reshape(len(planes), -1, columns // factor)


def mixed(planes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """A plane for each row of `matrix`, which weighs the given ones."""
    return (matrix @ planes.reshape(len(planes), -1)).reshape(-1, *planes.shape[1:])


def lengths(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Of vectors. `np.hypot` is slow, and `cv2.magnitude` rounds by where the arrays lie in memory."""
    return cv2.sqrt(across * across + down * down)


@lru_cache(maxsize=256)
def _blur_matrix(side: int, sigma: float, width: int, border: int) -> np.ndarray:
    """A row times this is the row blurred."""
    return cv2.GaussianBlur(np.eye(side, dtype=np.float32), (width, 1), sigma, borderType=border)


def blurred(
    planes: np.ndarray, sigma: float, reach_sigmas: float = 2.5, border: int = cv2.BORDER_CONSTANT
) -> np.ndarray:
    """Each plane under a Gaussian that is cut off at `reach_sigmas`."""
    _, rows, columns = planes.shape
    width = 2 * round(reach_sigmas * sigma) + 1
    if max(rows, columns) <= LONGEST_MATRIX_SIDE:
        down, across = (_blur_matrix(side, sigma, width, border) for side in (rows, columns))
        return down.T @ (planes @ across)
    result = np.empty(planes.shape, np.float32)
    for plane, out in zip(planes, result, strict=True):
        cv2.GaussianBlur(plane, (width, width), sigma, out, borderType=border)
    return result


def masked_blur(planes: np.ndarray, weight: np.ndarray, sigma: float, factor: int = 1) -> np.ndarray:
    """A blur that ignores all off the film, where `planes` are 0, so that the region's edge is no step.

    The result is shrunk by `factor`, which does part of the blurring.
    """
    sigma = (sigma**2 - (factor**2 - 1) / 12) ** 0.5
    sums, shares = (shrunk_planes(blurred(stack, sigma), factor) for stack in (planes, weight[None]))
    sums /= shares + np.float32(1e-6)
    return sums
