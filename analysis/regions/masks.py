"""Shapes in boolean pictures."""

from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def disc(width: int) -> np.ndarray:
    """A (width, width) uint8 structuring element."""
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))


@cache
def _disc_runs(width: int) -> list[tuple[int, int, int]]:
    """The length, row and first column of each row of a disc, shortest first."""
    return sorted((int(line.sum()), row, int(line.argmax())) for row, line in enumerate(disc(width)))


def eroded(mask: np.ndarray, width: int) -> np.ndarray:
    """Where a disc fits in the mask. The time grows with the disc's width; OpenCV's grows with its area."""
    before, after = width // 2, width - width // 2
    padded = cv2.copyMakeBorder(mask.view(np.uint8), before, after, before, after, cv2.BORDER_CONSTANT)
    columns = padded.shape[1]
    fits, run, run_length = np.ones(len(mask) * columns, np.uint8), padded.ravel(), 1
    for length, row, first in _disc_runs(width):
        while run_length < length:
            step = min(run_length, length - run_length)
            run, run_length = run[:-step] & run[step:], run_length + step
        fits &= run[row * columns + first :][: len(fits)]
    return fits.reshape(-1, columns)[:, : mask.shape[1]].copy().view(bool)


def box_around(mask: np.ndarray, margin: int, block: int = 1) -> tuple[slice, slice]:
    """The rows and columns that hold a mask and a margin round it, in whole blocks."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))

    def span(start: int, length: int) -> slice:
        return slice(max(start - margin, 0) // block * block, -(-(start + length + margin) // block) * block)

    return span(top, height), span(left, width)


def from_first(mask: np.ndarray) -> np.ndarray:
    """Each column from its first true pixel down."""
    filled, step = mask.copy(), 1
    while step < len(filled):
        filled[step:] = filled[step:] | filled[:-step]
        step *= 2
    return filled


def largest_part(mask: np.ndarray) -> np.ndarray:
    """The largest connected part of a mask, with its holes filled."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    part = np.zeros(mask.shape, np.uint8)
    if outlines:
        cv2.drawContours(part, [max(outlines, key=cv2.contourArea)], 0, 1, cv2.FILLED)
    return part.view(bool)


def largest_rectangle(mask: np.ndarray) -> tuple[int, int, int, int]:
    """Top, bottom, left and right. Of equal areas: the lowest top, then the flattest, then the leftmost."""
    count = mask.cumsum(axis=1, dtype=np.int16)
    runs = count - np.maximum.accumulate(np.where(mask, 0, count), axis=1)
    rows = len(mask)
    # By height less one, top and right side. Each pass doubles the heights that are done.
    padded = np.concatenate([runs, np.zeros_like(runs)])
    widths, step = sliding_window_view(padded, mask.shape)[:rows, 0].copy(), 1
    while step < rows:
        widths[step:] = np.minimum(widths[step:], widths[:-step])
        step *= 2
    areas = widths.max(axis=2) * np.arange(1, rows + 1)[:, None]
    rise, flat = divmod(int(areas.T[::-1].argmax()), rows)
    top = rows - 1 - rise
    right = int(widths[flat, top].argmax()) + 1
    return top, top + flat + 1, right - int(widths[flat, top].max()), right
