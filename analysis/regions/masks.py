"""Shapes in boolean pictures."""

from functools import cache

import cv2
import numpy as np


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
    count = mask.cumsum(axis=1, dtype=np.int32)
    runs = count - np.maximum.accumulate(np.where(mask, 0, count), axis=1)
    found, widths = [], runs  # of the rectangles of one height, by their top right corners
    for height in range(1, len(mask) + 1):
        rise, last = divmod(int(widths[::-1].argmax()), mask.shape[1])
        top = len(widths) - 1 - rise
        width = int(widths[top, last])
        found.append(((width * height, top, -height), (top, top + height, last + 1 - width, last + 1)))
        widths = np.minimum(widths[:-1], runs[height:])
    return max(found)[1]
