"""From the probabilities of windows to a map of the film."""

from dataclasses import replace

import cv2
import numpy as np

from analysis.film_map import FilmMap
from analysis.growing import grow_regions, tidy_regions
from analysis.model import Model
from analysis.regions.region import Region
from analysis.scales import SCALES, Scale
from analysis.settings import CELL_PX, Settings
from analysis.verdict import Verdict

GRADE_FAVOUR = 1.5  # a near tie goes to the grade, so that it does not flicker
LEAST_RATIO = 0.5  # to the likeliest class there: a place that is plainly something else stays unmapped
FRINGE_FAVOUR = 2.0  # a patch that shows fringes takes in the pale, thick film between them


def grown_labels(probabilities: np.ndarray, inside: np.ndarray, settings: Settings) -> np.ndarray:
    """The paper's map of a (rows, columns, classes) grid: 0 where unmapped, else 1 + the class."""
    if settings.exhaustive:
        return ((probabilities.argmax(axis=2) + 1) * inside).astype(np.uint8)
    spacing = settings.seed_spacing_px // CELL_PX
    labels = grow_regions(probabilities, inside, spacing, settings.seed_threshold, settings.growing_threshold)
    return tidy_regions(labels, inside, settings.least_perimeter_px / CELL_PX)


def named_labels(
    probabilities: np.ndarray, inside: np.ndarray, classes: tuple[str, ...], scale: Scale, verdict: Verdict
) -> np.ndarray:
    """The same, where each cell has the likeliest of the classes that the verdict names."""
    planes, patches = np.moveaxis(probabilities, 2, 0), verdict.patches or ()
    labels = np.zeros(inside.shape, np.uint8)
    best = planes.max(axis=0) * np.float32(LEAST_RATIO)
    for name in verdict.named:
        favour = GRADE_FAVOUR if name == verdict.named[0] and not patches else 1.0
        if name == scale.fringed and name in patches:
            favour = FRINGE_FAVOUR
        claim = planes[classes.index(name)] * np.float32(favour)
        labels[claim > best] = 1 + classes.index(name)
        best = np.maximum(best, claim)
    return labels * inside


def map_film(
    region: Region,
    model: Model,
    probabilities: np.ndarray,
    strangeness: np.ndarray,
    verdict: Verdict,
    settings: Settings,
) -> FilmMap:
    """The map from float32 grids of the windows' results. Marks and unfamiliar parts stay unmapped."""
    classes, usable = model.classes, region.usable[::CELL_PX, ::CELL_PX]
    inside = usable & (cv2.resize(strangeness, usable.shape[::-1]) <= 1)
    planes = np.empty((len(classes), *usable.shape), np.float32)
    for grid, plane in zip(cv2.split(probabilities), planes, strict=True):
        cv2.resize(grid, usable.shape[::-1], plane)
    planes *= inside.astype(np.float32)
    cells = np.moveaxis(planes, 0, 2)
    if settings.region_growing or settings.exhaustive:
        labels = grown_labels(np.ascontiguousarray(cells), inside, settings)
    else:
        labels = named_labels(cells, inside, classes, SCALES[model.instrument], verdict)
    placement = replace(region.placement, cell_px=region.placement.cell_px * CELL_PX)
    return FilmMap(placement, classes, np.ascontiguousarray(region.mask[::CELL_PX, ::CELL_PX]), labels, cells)
