"""Band-pass energies of log luminance and log colour ratios, and how well the pattern lines up.

They do not change with exposure or tint, which is why they hold on real eyes.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from analysis.features.planes import blurred, lengths, masked_blur, mixed, shrunk_planes
from analysis.regions.pixels import shrunk
from analysis.settings import CELL_PX, Settings

OPPONENTS = np.array([[0.3, 0.5, 0.2], [1, -1, 0], [-0.5, -0.5, 1]], np.float32)
COLOURS = ("red_green", "blue_yellow")
SHAPE_BANDS = (2, 3)
COLOUR_BANDS = (2, 3, 4)  # finer colour is only what the last JPEG or video encoder left
LEAST_ENERGY = 0.001**2  # about a tenth of a grey level, below which only rounding is measured
SURROUND = 2.3  # in windows


def _slopes(band: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The parts of a band's structure tensor, and the size of its slope."""
    across, down = cv2.Sobel(band, -1, 1, 0), cv2.Sobel(band, -1, 0, 1)
    yield "diagonal", across * down
    across2, down2 = across * across, down * down
    yield from {"across": across2, "down": down2, "steep": cv2.sqrt(across2 + down2)}.items()


def _cell_terms(contrast: np.ndarray, filled: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The terms to be averaged over windows, one value a cell. Band n passes from 2**(n-1) to 2**n px.

    They come one at a time, so that each can be shrunk while it is still in the processor's cache.
    """
    weight = cv2.erode(np.floor(filled), np.ones((3, 3), np.uint8), borderValue=0)
    yield "weight", weight
    light = mixed(contrast, OPPONENTS[:1])
    finest = blurred(light, 0.8)[0]
    finest -= blurred(light, 1.8)[0]
    yield "light1", shrunk(finest * finest, CELL_PX) * weight
    for name, term in _slopes(finest):
        yield f"{name}1", shrunk(term, CELL_PX) * weight
    cells = mixed(shrunk_planes(contrast, CELL_PX), OPPONENTS)
    fine, middle, coarse = (masked_blur(cells, filled, sigma) for sigma in (0.7, 1.8, 4.0))
    fine -= middle
    middle -= coarse
    for band, (light, *colours) in {2: fine, 3: middle, 4: coarse}.items():
        weighted = light * weight
        energy = weighted * light
        yield f"light{band}", energy
        if band in SHAPE_BANDS:
            yield from ((f"{name}{band}", term * weight) for name, term in _slopes(light))
            yield f"size{band}", np.abs(weighted)
            yield f"cube{band}", energy * light
        if band in COLOUR_BANDS:
            for name, colour in zip(COLOURS, colours, strict=True):
                yield f"{name}{band}", colour * colour * weight
                yield f"light_{name}{band}", weighted * colour


def _window_features(means: dict[str, np.ndarray], bearing: np.ndarray) -> dict[str, np.ndarray]:
    def amplitude(energy: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(energy, 0) + LEAST_ENERGY) / 2

    light = {band: amplitude(means[f"light{band}"]) for band in (1, 2, 3, 4)}
    features = {f"energy light{band}": level for band, level in light.items()}
    features |= {f"fineness {band}": light[band] - light[band + 1] for band in (1, 2, 3)}
    features["fineness overall"] = light[1] - light[3]
    cos, sin = np.cos(2 * bearing), np.sin(2 * bearing)
    for band in (1, *SHAPE_BANDS):
        across, down = means[f"across{band}"], means[f"down{band}"]
        slope = across + down + 10 * LEAST_ENERGY
        upright, diagonal = (across - down) / slope, 2 * means[f"diagonal{band}"] / slope
        features[f"coherence {band}"] = lengths(upright, diagonal)
        features[f"roundness {band}"] = upright * cos + diagonal * sin  # an iris's fibres give -1, rings 1
        features[f"frontless {band}"] = means[f"steep{band}"] / np.sqrt(slope)
    for band in SHAPE_BANDS:
        spread = np.exp(light[band])
        features[f"evenness {band}"] = means[f"size{band}"] / spread
        features[f"skew {band}"] = np.arcsinh(means[f"cube{band}"] / (spread * spread * spread))
    for band in COLOUR_BANDS:
        features |= {f"energy {name}{band}": amplitude(means[f"{name}{band}"]) for name in COLOURS}
        colour, faintness = sum(means[f"{name}{band}"] for name in COLOURS), np.exp(-2 * light[band])
        # A thin film over a coloured iris changes hue in step with brightness; a fringe has hues of its own.
        in_step = sum(means[f"light_{name}{band}"] ** 2 for name in COLOURS) * faintness
        features[f"own colour {band}"] = amplitude(colour - in_step)
        features[f"own colourfulness {band}"] = features[f"own colour {band}"] - light[band]
        for name in COLOURS:
            features[f"tint {name}{band}"] = np.arcsinh(2 * means[f"light_{name}{band}"] * faintness)
        features[f"colourfulness {band}"] = amplitude(np.asarray(colour)) - light[band]
    return features


def band_features(
    contrast: np.ndarray, filled: np.ndarray, bearing: np.ndarray, settings: Settings
) -> dict[str, np.ndarray]:
    """Each feature on the grid of windows, for the window itself and for its surround.

    `filled` is the usable share of each cell.
    """
    terms = {name: shrunk(term, settings.block_px // CELL_PX) for name, term in _cell_terms(contrast, filled)}
    weight = terms.pop("weight")
    # A Gaussian as wide as the square window, so that features change smoothly across the grid.
    sigma_px, factor = settings.window_px / 12**0.5, settings.stride_px // settings.block_px
    means = masked_blur(np.array(list(terms.values())), weight, sigma_px / settings.block_px, factor)
    own, weight = _window_features(dict(zip(terms, means, strict=True)), bearing), shrunk(weight, factor)
    # The surround averages features, not energies, so that a strong pattern does not drown a faint neighbour.
    around = masked_blur(
        np.array(list(own.values())) * weight, weight, SURROUND * sigma_px / settings.stride_px
    )
    return {
        f"{scale} {name}": grid
        for scale, grids in (("window", own.values()), ("surround", around))
        for name, grid in zip(own, grids, strict=True)
    }


_BLANK = np.zeros((3, 16, 16), np.float32)
BAND_FEATURES = tuple(band_features(_BLANK, np.ones((8, 8), np.float32), _BLANK[0, :1, :1], Settings()))
