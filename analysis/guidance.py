"""Advice on focus, exposure and centring while the operator lines up the eye."""

import re
from dataclasses import dataclass

import numpy as np

from analysis.grading import grade_frame
from analysis.instruments import INSTRUMENTS
from analysis.model import Model
from analysis.quality import limit, measure_faults, overall_faults
from analysis.regions.region import Region, Ungradable

MARGIN = 0.78  # advice comes at this share of the limit at which a frame is refused
CENTRAL = 0.2  # of the picture's width and height


@dataclass(frozen=True)
class Advice:
    ok: bool
    text: str


@dataclass(frozen=True)
class Guidance:
    focus: Advice
    exposure: Advice
    centring: Advice


def _centring(region: Region) -> Advice:
    rows, columns = np.nonzero(region.landmarks[::2, ::2])
    place = region.placement
    right = (place.left + 4 * columns.mean() * place.cell_px) / place.width - 0.5
    down = (place.top + 4 * rows.mean() * place.cell_px) / place.height - 0.5
    if max(abs(right), abs(down)) <= CENTRAL:
        return Advice(True, "Centred")
    side = ("right" if right > 0 else "left") if abs(right) > abs(down) else ("low" if down > 0 else "high")
    return Advice(
        False, f"The eye is too far {side}" if side in ("left", "right") else f"The eye is too {side}"
    )


def guide(image: np.ndarray, model: Model) -> Guidance:
    """Advice on an RGB uint8 preview. All three are good only if `model` would grade it."""
    instrument = INSTRUMENTS[model.instrument]
    try:
        region = instrument.find_region(image, model.settings)
        faults, centring = measure_faults(region, instrument), _centring(region)
    except Ungradable as refusal:
        faults, centring = overall_faults(image), _refused(refusal.reason)

    def advice(fine: str, **remedies: str) -> Advice:
        for name, remedy in remedies.items():
            if faults[name] > MARGIN * limit(name, model.tolerated):
                return Advice(False, remedy)
        return Advice(True, fine)

    focus = (
        advice("In focus", blur="Refocus on the film")
        if "blur" in faults
        else Advice(False, "No film to focus on")
    )
    exposure = advice("Well exposed", bleaching="Too bright", darkness="Too dark", greyness="No colour")
    if focus.ok and exposure.ok and centring.ok and (reason := grade_frame(image, model).reason):
        centring = _refused(reason)
    return Guidance(focus, exposure, centring)


def _refused(reason: str) -> Advice:
    return Advice(False, re.split("[.:]", reason)[0])
