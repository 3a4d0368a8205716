"""Whether a picture is good enough to grade, and what the operator should change if not."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from analysis.instruments import Instrument
from analysis.regions.masks import box_around
from analysis.regions.pixels import every_nth
from analysis.regions.ranks import median
from analysis.regions.region import Region, Ungradable
from analysis.settings import Settings

CLIPPED_LEVEL = 250
STEEPEST_PIXELS = 50
NO_COLOUR = "The picture has no colour. Use a colour camera, white light and no filter."


@dataclass(frozen=True)
class Fault:
    limit: float  # the most of it that a picture may have, unless a model was trained on more
    reason: str


FAULTS = {
    "bleaching": Fault(
        0.25, "The picture is bleached, or a lid covers the eye. Lower the exposure or the lamp."
    ),
    "darkness": Fault(
        1 / 30, "The picture is too dark, or the lids are shut. Raise the exposure or the lamp."
    ),
    "greyness": Fault(1 / 0.6, NO_COLOUR),
    "blur": Fault(6.8, "The picture is out of focus. Focus on the tear film."),
    "blueness": Fault(
        1.1, "The patch is blue, where a Doane patch is yellow-green. Check the instrument setting."
    ),
    "rings": Fault(0.5, "Rings are mirrored in the tears, which hides the lipid. Take the insert out."),
    "stain": Fault(
        0.52, "The tears are stained, or the light is filtered. Use white light and no fluorescein."
    ),
    "one hue": Fault(1.65, NO_COLOUR),
    "plain light": Fault(
        1.0,
        "The Tearscope's light is not mirrored in the tears: this is an iris or skin. Switch the light on,"
        " bring it close, and check the instrument setting.",
    ),
    "no patch": Fault(
        1.0,
        "This is no Doane patch: the eye is stained, or in other light. Use the interferometer alone,"
        " and check the instrument setting.",
    ),
}


def _light_faults(pixels: np.ndarray) -> dict[str, float]:
    """Of (n, 3) RGB levels: the clipped share, and the reciprocals of the usual level and colourfulness."""
    red, green, blue = pixels.T
    brightest, darkest = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    return {
        "bleaching": float(np.mean(brightest >= CLIPPED_LEVEL)),
        "darkness": 1 / max(float(median(brightest)), 0.1),
        "greyness": 1 / max(float(np.mean(brightest - darkest)), 0.01),
    }


def _blur_px(region: Region) -> float:
    """The Gaussian blur that the sharpest edges show: a step's slope falls as 1 / hypot(blur, smoothing)."""
    box = box_around(region.landmarks, margin=12)
    landmarks, light = region.landmarks[box], region.half_light[box]
    if np.count_nonzero(landmarks) < STEEPEST_PIXELS:
        return 0.0
    fine_px, coarse_px = 2.0, 6.0
    slopes = []
    for smoothing_px in (fine_px, coarse_px):
        smooth = cv2.GaussianBlur(light, (0, 0), smoothing_px / 2)
        squares = (cv2.Sobel(smooth, -1, 1, 0) ** 2 + cv2.Sobel(smooth, -1, 0, 1) ** 2)[landmarks]
        squares.partition(-STEEPEST_PIXELS)
        slopes.append(float(np.sqrt(squares[-STEEPEST_PIXELS:]).mean()) + 1e-6)
    gain = max(slopes[0] / slopes[1], 1.01) ** 2
    return float(np.sqrt(max(coarse_px**2 - gain * fine_px**2, 0) / (gain - 1)))


def measure_faults(region: Region, instrument: Instrument) -> dict[str, float]:
    """The amount of each of `FAULTS` that the instrument can have. More is worse."""
    pixels = every_nth(region.picture, 4).reshape(-1, 3).compress(region.mask[::4, ::4].ravel(), axis=0)
    return {
        **_light_faults(pixels),
        "blur": _blur_px(region),
        **region.faults,
        **instrument.lighting(region),
    }


def limit(fault: str, tolerated: Mapping[str, float]) -> float:
    """The most of a fault that a picture may have, given what a model's training pictures had."""
    return max(FAULTS[fault].limit, tolerated.get(fault, 0))


def first_fault(faults: Mapping[str, float], tolerated: Mapping[str, float]) -> str | None:
    """The reason to refuse a picture with these faults, if any."""
    for name, amount in faults.items():
        if amount > limit(name, tolerated):
            return FAULTS[name].reason
    return None


def overall_faults(image: np.ndarray) -> dict[str, float]:
    """The faults of light in the brighter half of a picture, for when no film was found in it."""
    pixels = cv2.resize(image, (64, 48), interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
    return _light_faults(pixels[pixels[:, 1] >= pixels[:, 1].mean()])


def sound_region(
    image: np.ndarray, instrument: Instrument, settings: Settings, tolerated: Mapping[str, float]
) -> tuple[Region, dict[str, float]]:
    """The trimmed film and its faults. Raises `Ungradable`, blaming the light first: it hides all else."""
    try:
        region = instrument.find_region(image, settings)
    except Ungradable as refusal:
        raise Ungradable(
            first_fault(overall_faults(image), tolerated) or refusal.reason, refusal.spot
        ) from None
    faults = measure_faults(region, instrument)
    if reason := first_fault(faults, tolerated):
        raise Ungradable(reason, region.spot)
    return region.trimmed, faults
