"""Whether a region is an instrument's light mirrored in the tears, or only looks like one.

A pupil in an iris, or an iris in a face, is a dark disc as a Tearscope's spot is; stained tears are a green
patch on black as a Doane's is. No one sign tells them all apart, so the signs are added up.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from analysis.regions.pixels import brightest, every_nth, logarithm
from analysis.regions.ranks import ranked
from analysis.regions.region import Region

SHRINK = 4
WHITE_LEVEL = 245
GLINT_RADII = 2.2
COLLAR_RADII = (1.25, 1.9)  # the ring of film next to a spot


@dataclass(frozen=True)
class Sign:
    usual: float  # the most that a lit film shows
    decisive: float  # enough for a refusal with no other sign
    most: float = np.inf  # of a refusal that it can weigh, if a film too may show much of it

    def weight(self, amount: float) -> float:
        return min(max(amount - self.usual, 0) / (self.decisive - self.usual), self.most)


# Levels are those of the brightest channel. All but the shares are differences of natural logarithms.
TEARSCOPE_SIGNS = {
    "clutter": Sign(0.06, 0.16),  # the spot is the image of a hole, so it holds no pupil and no glint
    "paleness": Sign(0.58, 0.8),  # of the spot, as a share of its collar
    "patchy collar": Sign(0.5, 0.95),
    "unevenness": Sign(0.6, 1.1),
    "outshone": Sign(0.58, 1.1),  # under the instrument the film is about as bright as the sclera
    "brightening": Sign(0.15, 0.45),  # the lamp fades outward from the spot
    "redness": Sign(0.21, 0.52),
    "boldness": Sign(
        0.023, 0.047, most=0.7
    ),  # lipid seldom changes the light as much as an iris or skin does
    "motley collar": Sign(0.75, 1.6),
    "fibres": Sign(0.06, 0.24),  # an iris's run outward on every side
    "glint": Sign(0.12, 0.45),  # the image of some other lamp, in the spot
    "white glint": Sign(0, 1, most=0.65),  # 1 if one lies near the spot, as a burnt-in mark may too
    "bleached face": Sign(0.08, 0.4),  # the share of the picture: an exposure for an iris bleaches the rest
}
DOANE_SIGNS = {
    "lit ground": Sign(0.2, 0.45),  # the picture's edge, as a share of the patch
    "half light": Sign(0.2, 0.55),  # area that is neither patch nor black, as a share of the patch's
    "hollowness": Sign(0.12, 0.35),
    "unevenness": Sign(0.55, 0.95),
    "bright rim": Sign(0.3, 0.65),  # a stained meniscus, or sclera round an iris
    "redness": Sign(0.25, 0.6),
    "greenness": Sign(0.5, 1.6),
    "glint": Sign(0.001, 0.005),  # the share of the patch; being the lamp's image, it holds no other
}


def _spread(values: np.ndarray, tail: float) -> float:
    return ranked(values, 1 - tail) - ranked(values, tail)


class _Sketch:
    """A region at a quarter of the working scale."""

    def __init__(self, region: Region) -> None:
        self.picture = region.shrunk(SHRINK)
        centres = np.s_[SHRINK // 2 :: SHRINK]
        self.film = np.ascontiguousarray(region.usable[centres, centres])
        self.levels = brightest(self.picture)
        self.light = logarithm(self.levels)
        self.right, self.down = region.offsets_px(SHRINK)
        self.logs = [logarithm(channel) for channel in cv2.split(self.picture)]
        red, green, blue = (ranked(channel[self.film]) for channel in self.logs)
        self.redness, self.greenness = red - green, green - max(red, blue)
        self.unevenness = _spread(cv2.medianBlur(self.light, 5)[self.film], 0.05)

    def second_hue(self) -> float:
        """How far the colours lie from one line through black, in levels: a tinted grey picture has none."""
        unclipped = (self.levels[::2, ::2] < WHITE_LEVEL).ravel()
        colours = every_nth(self.picture, 2).reshape(-1, 3).compress(unclipped, axis=0).astype(float)
        return float(np.sqrt(abs(np.linalg.eigvalsh(colours.T @ colours / max(len(colours), 1))[1])))


def _doubt(signs: Mapping[str, Sign], amounts: Mapping[str, float]) -> float:
    return sum(sign.weight(amounts[name]) for name, sign in signs.items())


def _roundness(region: Region, sketch: _Sketch) -> tuple[float, float]:
    """How far the pattern runs round the spot (1) or out from it (-1): beside the spot, and below it."""
    light = cv2.GaussianBlur(region.half_light, (3, 3), 0)
    light -= cv2.blur(light, (7, 7))
    across, down = cv2.Sobel(light, -1, 1, 0)[::2, ::2], cv2.Sobel(light, -1, 0, 1)[::2, ::2]
    outward = (across * sketch.right + down * sketch.down) ** 2 / (sketch.right**2 + sketch.down**2 + 1)
    power = across**2 + down**2
    roundness = (2 * outward - power) / (power + 1e-5)
    beside = np.abs(sketch.right) > np.abs(sketch.down)
    first, second = (
        cv2.mean(roundness, (sketch.film & part).view(np.uint8))[0] for part in (beside, ~beside)
    )
    return first, second


def tearscope_signs(region: Region, sketch: _Sketch, roundness: tuple[float, float]) -> dict[str, float]:
    """The amount of each of `TEARSCOPE_SIGNS`."""
    assert region.spot
    radii = np.hypot(sketch.right, sketch.down) * region.placement.cell_px / region.spot.radius
    collar = (COLLAR_RADII[0] < radii) & (radii < COLLAR_RADII[1]) & (sketch.down > -20)
    spot, collar_level = sketch.levels[radii < 0.7], ranked(sketch.levels[collar]) + 1
    collar_light = ranked(sketch.light[collar])
    white = cv2.inRange(sketch.picture, (WHITE_LEVEL,) * 3, (255,) * 3)
    red, green, blue = (
        cv2.GaussianBlur(log, (0, 0), 0.6) - cv2.GaussianBlur(log, (0, 0), 1.8) for log in sketch.logs
    )
    # A fringe may be bold, but not in grey.
    grey = ((red + 2 * green + blue) / 4) ** 2 - (red - blue) ** 2 / 8
    film = sketch.film.astype(np.float32)
    power = cv2.blur(grey * film, (7, 7))[sketch.film] / cv2.blur(film, (7, 7))[sketch.film]
    return {
        "clutter": _spread(spot, 0.1) / collar_level,
        "paleness": ranked(spot) / collar_level,
        "patchy collar": _spread(sketch.light[collar], 0.1),
        "unevenness": sketch.unevenness,
        "outshone": ranked(sketch.light[radii > COLLAR_RADII[0]], 0.95) - collar_light,
        "brightening": ranked(sketch.light[sketch.film]) - collar_light,
        "redness": sketch.redness,
        "boldness": max(ranked(power, 0.4), 0) ** 0.5,
        "motley collar": _spread((sketch.logs[0] - sketch.logs[2])[collar], 0.1),
        "white glint": float(cv2.erode(white, np.ones((2, 2), np.uint8))[radii < GLINT_RADII].any()),
        "bleached face": np.count_nonzero(white) / white.size,
        "fibres": -sum(roundness) / 2,
        "glint": ranked(sketch.light[radii < COLLAR_RADII[0]], 0.99) - ranked(sketch.light[collar], 0.9),
    }


def doane_signs(region: Region, sketch: _Sketch) -> dict[str, float]:
    """The amount of each of `DOANE_SIGNS`."""
    whole = brightest(cv2.resize(region.image, (80, 60))) / (ranked(sketch.levels[sketch.film]) + 1)
    patch = np.ascontiguousarray(region.mask[SHRINK // 2 :: SHRINK, SHRINK // 2 :: SHRINK]).view(np.uint8)
    outlines, _ = cv2.findContours(patch, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.fillConvexPoly(np.zeros_like(patch), cv2.convexHull(np.concatenate(outlines)), 1)
    depth = cv2.distanceTransform(np.pad(patch, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    rim, middle = (depth > 0) & (depth < 0.3 * depth.max()), depth > 0.5 * depth.max()
    darkest = 255 - brightest(~sketch.picture)[hull > 0]
    return {
        "lit ground": ranked(np.concatenate([whole[0], whole[-1], whole[:, 0], whole[:, -1]])),
        "half light": np.count_nonzero((whole > 0.25) & (whole < 0.5)) / (np.count_nonzero(whole >= 0.5) + 1),
        "hollowness": 1 - np.count_nonzero(patch) / np.count_nonzero(hull),
        "unevenness": sketch.unevenness,
        "bright rim": ranked(sketch.light[rim], 0.8) - ranked(sketch.light[middle]),
        "redness": sketch.redness,
        "greenness": sketch.greenness,
        "glint": float(np.mean(darkest > min(1.8 * ranked(darkest) + 40, 235))),
    }


def tearscope_lighting(region: Region) -> dict[str, float]:
    """The faults, as `analysis.quality` names them, of a region that may not be lit by a Tearscope."""
    sketch = _Sketch(region)
    roundness = _roundness(region, sketch)
    return {
        "rings": min(roundness),
        "stain": max(sketch.greenness, -sketch.redness * 2 / 3),
        "one hue": 1 / max(sketch.second_hue(), 0.01),
        "plain light": _doubt(TEARSCOPE_SIGNS, tearscope_signs(region, sketch, roundness)),
    }


def doane_lighting(region: Region) -> dict[str, float]:
    """The same for a Doane interferometer, whose patch may be anything from yellow to green."""
    return {"no patch": _doubt(DOANE_SIGNS, doane_signs(region, _Sketch(region)))}
