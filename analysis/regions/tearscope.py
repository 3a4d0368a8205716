"""The lit film around a Tearscope's spot: the CASDES region, without sclera, lids and lashes."""

import cv2
import numpy as np

from analysis.features.planes import lengths
from analysis.regions.marks import without_lashes
from analysis.regions.masks import eroded
from analysis.regions.pixels import brightest, logarithm, shrunk
from analysis.regions.ranks import median, ranked
from analysis.regions.region import Region, Ungradable, working_picture
from analysis.regions.spot import along_rays, find_spot
from analysis.settings import DEFAULTS, Settings

RADIUS_PX = 40  # the spot's radius at the working scale
SMALLEST_RADIUS_PX = 24  # in the input; below it a closed meshwork is finer than the pixels
PAPER_WEIGHT = 0.4
EROSION_PX = 9
RAYS = 72
ANGLES = np.arange(RAYS) * 2 * np.pi / RAYS
DIRECTIONS = np.c_[np.cos(ANGLES), np.sin(ANGLES)]
STEPS = 10  # along a ray, to each spot radius
INNER_RADII = 1.3
GLOW_RADII = 1.9  # nearer than this, a step is the glow round the spot and not the film's edge
SURE_RADII = (1.6, 2.6)  # below the spot, this ring is film in every picture, and clear of lashes
BEYOND_RADII = 0.6  # past the reach, to see a step that lies on it
RIM_RADII = 0.2  # of half-lit film that is left out
LANDMARK_RADII = 3.5  # holds the edges that show the focus: the spot's, and lashes
UNLIT = (0.35, 0.45)  # the least and the most fall in log green that tells unlit cornea from dim film
# A step in any channel's logarithm is an edge, and no pattern, if it is over all three: an amount, and
# multiples of the usual step on that side of the film and on all of it.
LEAST_STEP, OVER_SIDE, OVER_FILM = 0.15, 3, 3.5
FARTHEST = 1.25  # times the usual reach: a ray that goes farther has slipped into the sclera
HUE_STEPS = 80  # to a unit of log hue, in a byte
FRONT_RADII = 1.0
FRINGE_CHANGE = 0.06  # of log hue, from one place to the next
NOISE_LEVELS = 3  # a smaller change is the camera's
FRINGE_LEVELS = (-0.8, 0.2)  # of log brightness, against the film's
FRINGED_SHARE = 0.6
MIRRORED_LASHES = 0.08  # the share of the film's depth in which the lower lashes are mirrored
LEAST_AREA = 2.5 * np.pi * RADIUS_PX**2


def _around(values: np.ndarray, rays_each_side: int) -> np.ndarray:
    return values.take(
        np.arange(RAYS)[:, None] + np.arange(-rays_each_side, rays_each_side + 1), axis=0, mode="wrap"
    )


def _first(ended: np.ndarray) -> np.ndarray:
    """Where each ray and its neighbours end, in spot radii."""
    return median(_around(ended.argmax(axis=1) / STEPS, 4))


def _fringes_ahead(rays: np.ndarray, sure: tuple[slice, slice]) -> np.ndarray:
    """Where on these log rays a wide patch of colour fringes lies, or begins within `FRONT_RADII`.

    Skin, sclera and shadow have one hue each, and a burnt-in mark is narrow or brighter than the film.
    """
    red, green, blue = cv2.split(rays)
    hues = [cv2.addWeighted(one, HUE_STEPS, green, -HUE_STEPS, 128, dtype=cv2.CV_8U) for one in (red, blue)]
    # Unlike a mean, a median follows the border between two even hues.
    change = lengths(*(cv2.absdiff(hue, cv2.medianBlur(hue, 9)) / np.float32(HUE_STEPS) for hue in hues))
    level = brightest(rays)
    level -= ranked(level[sure])
    fringed = change > np.maximum(FRINGE_CHANGE, NOISE_LEVELS * np.exp(-green))
    fringed &= (FRINGE_LEVELS[0] < level) & (level < FRINGE_LEVELS[1])
    wide = _around(cv2.blur(fringed.astype(np.float32), (9, 1)), 5).mean(axis=1) > FRINGED_SHARE
    ahead = np.ones((1, round(FRONT_RADII * STEPS)), np.uint8)
    return cv2.dilate(wide.view(np.uint8), ahead, anchor=(0, 0)).view(bool)


def _film_edge(picture: np.ndarray, centre: tuple[float, float], settings: Settings) -> np.ndarray:
    """How far the film reaches along each ray, in spot radii.

    It ends where the light fades, or at the first step in any channel that is too large for the film's
    own pattern: down into the unlit cornea, up into the sclera, or in colour at a lid. A step with
    fringes beyond it is a front on the film.
    """
    factor = RADIUS_PX // STEPS
    small, centre = shrunk(picture, factor), (centre[0] / factor, centre[1] / factor)
    smooth = cv2.medianBlur(small, 5)
    reach = np.arange(round((settings.reach_radii + BEYOND_RADII) * STEPS))
    rays = cv2.blur(logarithm(along_rays(smooth, centre, ANGLES, reach)), (1, 3))
    sure = np.s_[: RAYS // 2, round(SURE_RADII[0] * STEPS) : round(SURE_RADII[1] * STEPS)]

    half = 3
    steps = np.zeros(rays.shape[:2], np.float32)
    steps[:, half:-half] = brightest(cv2.absdiff(rays[:, 2 * half :], rays[:, : -2 * half]))
    weight = PAPER_WEIGHT if settings.threshold_weight is None else settings.threshold_weight
    mean, deviation = (channels[1, 0] for channels in cv2.meanStdDev(smooth))
    film_level = ranked(rays[sure][..., 1])
    # The paper's threshold cuts into the film where bright sclera lifts the mean, so it is capped.
    threshold = np.log(max(mean - weight * deviation, 0) + 4)
    faded = rays[..., 1] < np.clip(threshold, film_level - UNLIT[1], film_level - UNLIT[0])
    # A mixed film has a bolder side; a mark covers fewer rays than a side does.
    pattern = np.sort(_around(steps[:, sure[1]].mean(axis=1), 12), axis=1)[:, 10]
    least_step = max(LEAST_STEP, OVER_FILM * ranked(steps[sure]))
    ended = faded | (steps > np.maximum(OVER_SIDE * pattern[:, None], least_step))
    ended[:, : round(GLOW_RADII * STEPS)] = False
    ended[:, -1] = True

    edge = _first(ended)
    if not settings.region_growing:  # a model of format 1 keeps the region that it was trained on
        onward = _fringes_ahead(logarithm(along_rays(small, centre, ANGLES, reach)), sure)
        ended |= reach >= STEPS * ranked(edge[: RAYS // 2], 0.75)
        ended[:, :-1] &= ~onward[:, :-1]
        edge = np.maximum(edge, _first(ended))
    edge *= 1 - MIRRORED_LASHES * np.maximum(np.sin(ANGLES), 0) ** 2
    edge = np.minimum(edge, FARTHEST * ranked(edge[: RAYS // 2]))
    return np.minimum(_around(_around(edge, 1).min(axis=1), 2).mean(axis=1) - RIM_RADII, settings.reach_radii)


def find_region(image: np.ndarray, settings: Settings = DEFAULTS) -> Region:
    """The lit film in a (height, width, 3) RGB uint8 picture. Raises `Ungradable` if there is none."""
    spot = find_spot(image)
    if spot is None:
        raise Ungradable(
            "No dark central spot: the lids are shut, the eye is out of view, or this is not a Tearscope "
            "picture. Centre the open eye and check the instrument setting."
        )
    if spot.radius < SMALLEST_RADIUS_PX:
        raise Ungradable("The eye is too small in the picture. Raise the magnification or resolution.", spot)
    reach = (settings.reach_radii + BEYOND_RADII) * spot.radius
    box = spot.x - reach, spot.y - reach, spot.x + reach, spot.y + reach
    picture, placement = working_picture(image, box, spot.radius / RADIUS_PX)
    centre = (spot.x - placement.left) / placement.cell_px, (spot.y - placement.top) / placement.cell_px

    def within(radii: np.ndarray | float) -> np.ndarray:
        outline = DIRECTIONS * np.reshape(radii, (-1, 1)) * RADIUS_PX + centre
        return cv2.fillPoly(
            np.zeros(picture.shape[:2], np.uint8), [np.rint(outline).astype(np.int32)], 1
        ).view(bool)

    film = within(_film_edge(picture, centre, settings)) & ~within(INNER_RADII)
    film = without_lashes(picture, film, round(centre[1]) + RADIUS_PX // 2)
    mask = eroded(film, settings.erosion_px or EROSION_PX)
    if np.count_nonzero(mask) < LEAST_AREA:
        raise Ungradable("Too little film is lit. Ask for a wide open eye, and bring the light closer.", spot)
    return Region(image, picture, placement, mask, within(LANDMARK_RADII)[::2, ::2].copy(), spot)
