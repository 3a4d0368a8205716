"""The dark image of a Tearscope's viewing hole, which CASDES calls the pupil."""

from dataclasses import dataclass

import cv2
import numpy as np

from analysis.regions.pixels import brightest, shrunk
from analysis.regions.ranks import ranked

SEARCHED_RADII = np.geomspace(0.028, 0.2, 11)  # of the picture's width
TEMPLATE_RADIUS_PX = 4
RAYS = 48
STEPS_PER_RADIUS = 24
BRIGHTEST_INSIDE = 0.78  # of the level just outside
BRIGHTEST_ON_BLACK = 0.6  # the darkest fringe on a Doane patch is brighter than this
SEARCHED_SIDE_PX = 320
LEAST_LIKENESS = 0.45  # to a dark disc, under which a place is not worth a closer look
INSIDE_RADII, OUTSIDE_RADII, REACH_RADII = (
    0.6,
    1.25,
    1.7,
)  # a ray is dark up to the first, lit from the second
BLACK_SHARE, BLACK_LEVEL = 0.15, 0.3  # a picture with that much under that level has a Doane's black ground
LEAST_LIT, LEAST_LIT_ON_BLACK = 0.62, 0.75  # of the rays: lashes may shade a spot's top, but not all of it
STRAY_EDGE = 0.08  # of the radius: a point this far off the outline is a lash, and counts half
SMOOTH_SHARE, ROUGHEST_EDGE = 0.7, 0.075  # so many points lie this near a spot's outline, but not a shadow's
MOST_OVAL = 0.22  # of the radius: a spot seen from the side is rounder, a dark fringe is not

_TEMPLATE = np.clip(np.hypot(*np.mgrid[-6:7, -6:7]) - TEMPLATE_RADIUS_PX + 0.5, 0, 1).astype(np.float32)
_ANGLES = np.arange(RAYS) * 2 * np.pi / RAYS
# A spot is a little oval, so the second harmonic is fitted too and does not count as roughness.
_HARMONICS = np.c_[np.ones(RAYS), np.cos(_ANGLES), np.sin(_ANGLES), np.cos(2 * _ANGLES), np.sin(2 * _ANGLES)]


@dataclass(frozen=True)
class Spot:
    x: float
    y: float
    radius: float


def along_rays(
    picture: np.ndarray, centre: tuple[float, float], angles: np.ndarray, reach: np.ndarray
) -> np.ndarray:
    """The picture with a row for each angle (clockwise from the right) and a column for each distance."""
    x = (centre[0] + np.outer(np.cos(angles), reach)).astype(np.float32)
    y = (centre[1] + np.outer(np.sin(angles), reach)).astype(np.float32)
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def _candidates(light: np.ndarray) -> list[Spot]:
    """The three sizes at which a dark disc matches best by normalised cross-correlation, darkest first."""
    matches, level, side = [], light, len(_TEMPLATE)
    for radius in SEARCHED_RADII * light.shape[1]:
        size = [round(length * TEMPLATE_RADIUS_PX / radius) for length in light.shape[::-1]]
        if min(size) < side:
            break
        level = cv2.resize(level, size, interpolation=cv2.INTER_AREA if level is light else cv2.INTER_LINEAR)
        likeness = cv2.matchTemplate(level, _TEMPLATE, cv2.TM_CCOEFF_NORMED)
        _, score, _, (column, row) = cv2.minMaxLoc(likeness)
        x = (column + side / 2) * light.shape[1] / size[0] - 0.5
        y = (row + side / 2) * light.shape[0] / size[1] - 0.5
        matches.append((score, level[row : row + side, column : column + side], Spot(x, y, radius)))
    best = [match for match in sorted(matches, key=lambda match: -match[0])[:3] if match[0] > LEAST_LIKENESS]
    return [spot for _, _, spot in sorted(best, key=lambda match: match[1][_TEMPLATE == 0].mean())]


def _refined(light: np.ndarray, spot: Spot, roughly: bool = False) -> tuple[Spot, bool]:
    """The circle through the points where rays from `spot` are half lit, and whether it is a true spot."""
    steps = round(REACH_RADII * STEPS_PER_RADIUS)
    reach = np.arange(steps) * spot.radius / STEPS_PER_RADIUS
    rays = cv2.blur(along_rays(light, (spot.x, spot.y), _ANGLES, reach), (3, 1))
    inside = ranked(rays[:, : round(INSIDE_RADII * STEPS_PER_RADIUS)])
    outside = rays[:, round(OUTSIDE_RADII * STEPS_PER_RADIUS) :].mean(axis=1)
    # A candidate's circle may cut through the spot's soft edge, so the first pass asks less of it.
    on_black = not roughly and ranked(light[::4, ::4], BLACK_SHARE) < BLACK_LEVEL * ranked(outside)
    lit = inside < (BRIGHTEST_ON_BLACK if on_black else BRIGHTEST_INSIDE) * outside
    if np.count_nonzero(lit) < RAYS * (LEAST_LIT_ON_BLACK if on_black else LEAST_LIT):
        return spot, False
    darkness = np.clip((outside[lit, None] - rays[lit]) / (outside[lit, None] - inside), 0, 1)
    edge = (np.clip(3 * darkness - 1, 0, 1).sum(axis=1) - 0.5) * spot.radius / STEPS_PER_RADIUS
    terms, weights = _HARMONICS[lit], np.ones_like(edge)
    for _ in range(3):
        weighted = terms.T * weights**2
        fitted = np.linalg.solve(weighted @ terms, weighted @ edge)
        misses = np.abs(terms @ fitted - edge) / spot.radius
        weights = 1 / (1 + (misses / STRAY_EDGE) ** 2)
    radius, right, down, *oval = fitted.tolist()
    round_enough = ranked(misses, SMOOTH_SHARE) < ROUGHEST_EDGE and np.hypot(*oval) < MOST_OVAL * radius
    return Spot(spot.x + right, spot.y + down, max(radius, 1.0)), bool(round_enough)


def has_pit(image: np.ndarray) -> bool:
    """Whether a picture of about `SEARCHED_SIDE_PX` has a dark place between lit ones, as a spot is.

    It takes a tenth of the time of a search.
    """
    light = cv2.blur(shrunk(brightest(image), 2), (4, 4))
    widest = round(2 * SEARCHED_RADII[-1] * light.shape[1]) | 1
    padded = cv2.copyMakeBorder(light, 0, 0, widest, widest, cv2.BORDER_CONSTANT)
    beside = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((1, widest), np.uint8))[:, widest:-widest]
    beside = beside.astype(np.float32)
    return bool(((light < BRIGHTEST_ON_BLACK * beside) & (beside > BLACK_LEVEL * beside.max())).any())


def find_spot(image: np.ndarray) -> Spot | None:
    """The spot in the pixels of an RGB picture, if there is one."""
    zoom = max(image.shape[:2]) / SEARCHED_SIDE_PX
    size = [max(round(side / zoom), 1) for side in image.shape[1::-1]]
    # A spot is dark in every channel; a coloured fringe is not.
    light = brightest(cv2.resize(image, size)).astype(np.float32)
    for candidate in _candidates(light):
        spot, true = _refined(light, _refined(light, candidate, roughly=True)[0])
        if true:
            return Spot((spot.x + 0.5) * zoom - 0.5, (spot.y + 0.5) * zoom - 0.5, spot.radius * zoom)
    return None
