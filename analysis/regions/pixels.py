"""Small steps on whole pictures, each done the way that is quickest."""

from functools import reduce

import cv2
import numpy as np

# A change of exposure or tint is a constant added to the logarithm. The offset tames noise near black.
LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 4)


def brightest(picture: np.ndarray) -> np.ndarray:
    """The greatest of each pixel's channels."""
    return reduce(cv2.max, cv2.split(picture))


def logarithm(picture: np.ndarray) -> np.ndarray:
    """Float32 natural logarithms of a uint8 picture of any shape."""
    return cv2.LUT(picture, LOG_LEVELS)


def shrunk(picture: np.ndarray, factor: int) -> np.ndarray:
    """Means over blocks of `factor`, a power of two. OpenCV halves far faster than it shrinks otherwise."""
    while factor > 1:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        factor //= 2
    return picture


def every_nth(picture: np.ndarray, step: int) -> np.ndarray:
    """A copy of `picture[::step, ::step]`, which NumPy would make a byte at a time."""
    rows, columns = (-(-side // step) for side in picture.shape[:2])
    scale = np.array([[step, 0, 0], [0, step, 0]], float)
    return cv2.warpAffine(picture, scale, (columns, rows), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)
