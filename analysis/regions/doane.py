"""The bright patch on black that a Doane interferometer gives, and the rectangle inside it."""

import cv2
import numpy as np

from analysis.regions.marks import without_lashes
from analysis.regions.masks import eroded, largest_part
from analysis.regions.pixels import every_nth, shrunk
from analysis.regions.ranks import ranked
from analysis.regions.region import Region, Ungradable, working_picture
from analysis.regions.spot import find_spot, has_pit
from analysis.settings import DEFAULTS, Settings

PATCH_WIDTH_PX = 368  # at the working scale; lids cut the patch's height, but not its width
SMALLEST_PATCH_PX = 220  # in the input
PAPER_WEIGHT = 0.1
EROSION_PX = 21
LEAST_AREA = 0.1 * PATCH_WIDTH_PX**2
LEAST_BLACK_FRAME = 0.3  # of the picture's edge
NO_PATCH = (
    "No bright patch on black: the lids are shut, the eye is out of view, or this is not a Doane picture. "
    "Centre the open eye and check the instrument setting."
)


def find_region(image: np.ndarray, settings: Settings = DEFAULTS) -> Region:
    """The lit patch in a (height, width, 3) RGB uint8 picture. Raises `Ungradable` if there is none."""
    zoom = max(image.shape[:2]) / 160
    size = [2 * max(round(side / zoom), 1) for side in image.shape[1::-1]]
    small = cv2.resize(image, size)
    green = shrunk(cv2.extractChannel(small, 1), 2)
    weight = PAPER_WEIGHT if settings.threshold_weight is None else settings.threshold_weight
    mean, deviation = (value.item() for value in cv2.meanStdDev(green))
    threshold = mean - weight * deviation
    patch = largest_part(green > int(threshold))
    level = ranked(green[patch])
    frame = np.concatenate([green[0], green[-1], green[:, 0], green[:, -1]])
    if np.mean(frame < 0.45 * level) < LEAST_BLACK_FRAME:
        raise Ungradable(NO_PATCH)
    if has_pit(small) and find_spot(small):
        raise Ungradable(
            "A dark central spot marks this as a Tearscope picture. Change the instrument setting."
        )

    # The paper's threshold moves with the patch's share of the picture; half the film's level does not.
    threshold = min(max(threshold, 0.45 * level), 0.6 * level)
    left, top, width, height = (
        np.array(cv2.boundingRect(largest_part(green > int(threshold)).view(np.uint8))) * zoom
    )
    across = max(width, height)
    if across < SMALLEST_PATCH_PX:
        raise Ungradable("The lit patch is too small in the picture. Raise the magnification or resolution.")
    margin = 0.025 * across
    box = left - margin, top - margin, left + width + margin, top + height + margin
    picture, placement = working_picture(image, box, across / PATCH_WIDTH_PX)
    lit = cv2.GaussianBlur(shrunk(cv2.extractChannel(picture, 1), 2), (5, 5), 0) > int(threshold)
    half = eroded(largest_part(lit), ((settings.erosion_px or EROSION_PX) + 1) // 2)
    patch = cv2.resize(half.view(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST).view(bool)
    if np.count_nonzero(patch) < LEAST_AREA:
        raise Ungradable("Too little film is lit. Ask for a wide open eye, and centre the patch.")
    mask = without_lashes(picture, patch, len(patch) // 3)
    _, green_level, blue_level, _ = cv2.mean(every_nth(picture, 4), half[::2, ::2].copy().view(np.uint8))
    faults = {"blueness": blue_level / green_level}
    return Region(image, picture, placement, mask, eroded(half, 17), shrink=settings.shrink, faults=faults)
