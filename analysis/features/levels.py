"""What taking the local mean away would lose: a thicker patch is brighter, and from 100 nm it is yellower."""

import numpy as np

from analysis.features.bands import COLOURS, OPPONENTS
from analysis.features.planes import masked_blur, mixed
from analysis.regions.pixels import logarithm
from analysis.regions.ranks import median
from analysis.regions.region import Region
from analysis.settings import Settings

SCALES_PX = {"window": 8, "surround": 24}
GLOW_PX = 24  # how quickly the lamp's glow fades outward from a Tearscope's spot
LEAST_LEVEL = 0.02  # a difference in the logarithm beyond which more counts for little


def level_features(region: Region, settings: Settings) -> dict[str, np.ndarray]:
    """On the grid of windows: log brightness against the lamp's shading, and hue against the film's."""
    block = settings.block_px
    weight = np.floor(region.usable_share(block))
    inside = np.flatnonzero(weight)
    levels = mixed(logarithm(region.shrunk(block)).transpose(2, 0, 1), OPPONENTS)
    if len(inside):
        right, down = (offsets.ravel() for offsets in region.offsets_px(block))
        radius, lines = np.hypot(right, down), levels.reshape(3, -1)
        glow = np.exp((radius[inside].min() - radius) / GLOW_PX)
        shading = np.array([np.ones_like(radius), (radius / 100) ** 2, glow, right / 100, down / 100])
        terms = shading.take(inside, axis=1)
        # The ridge keeps a slope that is really a patch from being put down to the lamp.
        ridge = np.diag([1e-6, 1e-3, 1e-3, 0.5, 0.5]) * len(inside)
        lines[0] -= np.linalg.solve(terms @ terms.T + ridge, terms @ lines[0, inside]) @ shading
        lines -= median(lines.take(inside, axis=1))[:, None]
    levels *= weight
    features = {}
    for scale, sigma_px in SCALES_PX.items():
        means = np.arcsinh(
            masked_blur(levels, weight, sigma_px / block, settings.stride_px // block) / LEAST_LEVEL
        )
        for name, mean in zip(("light", *COLOURS), means, strict=True):
            features[f"{scale} level {name}"] = mean
    return features


LEVEL_FEATURES = tuple(f"{scale} level {name}" for scale in SCALES_PX for name in ("light", *COLOURS))
