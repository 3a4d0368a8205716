"""A map as named outlines, which leave the pattern in view."""

from dataclasses import dataclass

import cv2
import numpy as np

from analysis.film_map import FilmMap, Placement
from analysis.scales import Scale, class_title

LEAST_SHARE = 0.04  # of the mapped area; smaller patches would only be clutter
FINENESS = 3  # outlines are found on a grid this much finer than the map's, for smooth curves
SMOOTHING = 0.012  # of the map's width
_INSIDE = 0.58  # a little over a half, so that two neighbours each keep their own line
_SUBPIXEL_BITS = 3
_EDGE = (40, 44, 52)  # or a blue line would be lost on a blue film
_INK, _PLATE = (235, 235, 235), (10, 13, 17)


@dataclass(frozen=True)
class Outline:
    """In cells of the map, from its top left corner."""

    name: str
    path: np.ndarray  # (points, 2) x and y
    foot: tuple[float, float] | None  # where the name goes. Only a class's largest patch has one


def outlines(film_map: FilmMap) -> list[Outline]:
    labels, found = np.pad(film_map.labels, 2), []
    least = LEAST_SHARE * np.count_nonzero(labels) * FINENESS**2
    for place, name in enumerate(film_map.classes, 1):
        if np.count_nonzero(cells := labels == place) * FINENESS**2 < max(least, 1):
            continue
        soft = cv2.GaussianBlur(cells.astype(np.float32), (0, 0), max(0.7, SMOOTHING * labels.shape[1]))
        inside = (cv2.resize(soft, None, fx=FINENESS, fy=FINENESS) > _INSIDE).view(np.uint8)
        paths = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        large = sorted((path for path in paths if cv2.contourArea(path) >= least), key=cv2.contourArea)
        for path in large:
            points = (cv2.approxPolyDP(path, 1.0, True)[:, 0] + 0.5) / FINENESS - 2
            found.append(Outline(name, points, _foot(inside, path) if path is large[-1] else None))
    return found


def _foot(inside: np.ndarray, path: np.ndarray) -> tuple[float, float]:
    """The patch's lower edge under its middle: off the pattern, and steadier than its deepest point."""
    moments = cv2.moments(path)
    column, (_, top, _, height) = int(moments["m10"] / moments["m00"]), cv2.boundingRect(path)
    row = top + np.flatnonzero(inside[top : top + height, column]).max()
    return column / FINENESS - 2, row / FINENESS - 2


def draw_outlines(
    image: np.ndarray, found: list[Outline], placement: Placement, scale: Scale, palette: str, text_px: int
) -> None:
    """Draws into `image`, in which the map lies at `placement`."""
    corner, line_px = np.array([placement.left, placement.top]), max(1, round(text_px / 12))
    colours = {one.name: [round(0.58 * c + 107) for c in scale.colour(one.name, palette)] for one in found}
    for one in found:
        points = np.rint((corner + one.path * placement.cell_px - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
        for colour, thickness in ((_EDGE, line_px + 1), (colours[one.name], line_px)):
            cv2.polylines(image, [points], True, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
    font, taken = (cv2.FONT_HERSHEY_SIMPLEX, text_px / 30), list[tuple[int, int, int]]()
    for one in found:
        if one.foot:
            title, pad = class_title(one.name), text_px // 3
            (width, _), (x, y) = (
                cv2.getTextSize(title, *font, 1)[0],
                corner + np.array(one.foot) * placement.cell_px,
            )
            left, top, height = int(x - width / 2 - 2 * pad), int(y - pad), text_px + pad
            step, in_view = pad, 0 <= x < image.shape[1] and 0 <= y < image.shape[0] + text_px
            if in_view:
                left = max(min(left, image.shape[1] - width - 4 * pad - 1), 0)
                if top + 2 * height >= image.shape[0]:
                    top, step = min(top, image.shape[0] - height - 1), -pad
            right = left + width + 4 * pad
            while any(left < to and right > start and abs(top - at) <= height for start, to, at in taken):
                top += step
            taken.append((left, right, top))
            cv2.rectangle(image, (left, top), (right, top + height), _PLATE, cv2.FILLED)
            cv2.rectangle(image, (left, top), (left + pad, top + height), colours[one.name], cv2.FILLED)
            cv2.putText(
                image, title, (left + 5 * pad // 2, top + height - pad - 1), *font, _INK, 1, cv2.LINE_AA
            )
