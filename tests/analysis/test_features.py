import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from analysis.features.bands import BAND_FEATURES, LEAST_ENERGY, OPPONENTS, band_features
from analysis.features.windows import POOLS, usable_windows, window_features
from analysis.film_map import FilmMap, Placement
from analysis.regions.region import Region
from analysis.settings import Settings

CLOSE = Settings(stride_px=8)
EVERY_WINDOW = np.ones((12, 12), bool)


def region_of(picture, mask=None):
    mask = np.ones(picture.shape[:2], bool) if mask is None else mask
    return Region(picture, picture, Placement(0, 0, 1, *mask.shape[::-1]), mask, mask[::2, ::2])


def mottled(seed=0):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(0, 25, (96, 96, 3)), (2, 2, 0))
    return (noise + (120, 130, 150)).astype(np.uint8)  # noqa: RUF005


def weighted_mean(values, weights, row, column, sigma):
    """The Gaussian-weighted mean about one point, written out."""
    reach = round(2.5 * sigma)
    total = share = 0.0
    for y in range(max(row - reach, 0), min(row + reach + 1, values.shape[0])):
        for x in range(max(column - reach, 0), min(column + reach + 1, values.shape[1])):
            weight = weights[y, x] * np.exp(-((y - row) ** 2 + (x - column) ** 2) / (2 * sigma**2))
            total, share = total + weight * values[y, x], share + weight
    return total / share if share else 0.0


def blocks(values, side):
    return values.reshape(len(values) // side, side, -1, side).mean(axis=(1, 3))


def test_a_band_energy_equals_its_definition():
    usable = np.ones((48, 48), bool)
    usable[:8, :20] = False
    contrast = np.random.default_rng(1).normal(0, 0.05, (48, 48, 3)).astype(np.float32) * usable[..., None]
    cells, filled = blocks(contrast @ OPPONENTS[1], 2), blocks(usable, 2)
    fine, middle = (
        np.array([[weighted_mean(cells, filled, y, x, sigma) for x in range(24)] for y in range(24)])
        for sigma in (1.8, 4.0)
    )
    inner = ndimage.binary_erosion(filled == 1, np.ones((3, 3)))
    weights = blocks(inner, 4)
    energies = blocks((fine - middle) ** 2 * inner, 4) / np.maximum(weights, 1e-9)
    expected = [[weighted_mean(energies, weights, y, x, 4 / 12**0.5) for x in range(6)] for y in range(6)]
    found = band_features(
        contrast.transpose(2, 0, 1), np.float32(filled), np.zeros((6, 6), np.float32), CLOSE
    )["window energy red_green3"]
    assert found == pytest.approx(np.log(np.array(expected) + LEAST_ENERGY) / 2, abs=2e-3)


def test_windows_twice_as_far_apart_have_the_same_features():
    picture = np.tile(mottled(), (2, 2, 1))
    close, apart = (
        window_features(
            region_of(picture), POOLS["robust"], np.ones((192 // stride,) * 2, bool), Settings(32, stride)
        )
        for stride in (8, 16)
    )
    between = close.reshape(12, 2, 12, 2, -1).mean(axis=(1, 3)).reshape(apart.shape)
    assert np.abs(apart - between).mean() < 0.025


def test_a_trimmed_film_lies_in_the_same_place_and_has_the_same_features():
    mask = np.zeros((192, 192), bool)
    mask[70:150, 40:120] = True
    whole = region_of(np.tile(mottled(), (2, 2, 1)), mask)
    trimmed = whole.trimmed
    assert trimmed.mask.size < mask.size / 2
    assert (trimmed.placement.to_input(trimmed.usable.view(np.uint8)) == whole.usable).all()
    names = [name for name in BAND_FEATURES if "roundness" not in name]  # which needs a spot
    before, after = (
        window_features(one, names, usable_windows(one, CLOSE), CLOSE) for one in (whole, trimmed)
    )
    assert np.abs(after - before).mean() < 0.015


def test_stripes_are_coherent_and_mottling_is_not():
    stripes = np.repeat((128 + 8 * np.sin(np.indices((96, 96)).sum(axis=0) / 2))[..., None], 3, axis=2)
    lined, random = (
        window_features(region_of(picture), ["surround coherence 2"], EVERY_WINDOW, CLOSE).mean()
        for picture in (stripes.astype(np.uint8), mottled())
    )
    assert lined > 0.9
    assert random < 0.35


@settings(max_examples=10)
@given(st.tuples(*[st.floats(0.7, 1.4)] * 3))
def test_exposure_and_tint_leave_energies_alone(gains):
    names = [name for name in BAND_FEATURES if name.startswith("surround energy")]
    before, after = (
        window_features(region_of(picture), names, EVERY_WINDOW, CLOSE)
        for picture in (mottled(), np.rint(mottled() * gains).astype(np.uint8))
    )
    assert after == pytest.approx(before, abs=0.06)


def test_a_thicker_patch_is_brighter_and_the_lamps_shading_is_not():
    rows, columns = np.indices((192, 192)) - 96
    lamp = 150 * np.exp(-0.2 * (rows**2 + columns**2) / 100**2)
    patch = 1 + 0.1 * (np.hypot(rows - 40, columns - 30) < 25)
    even, patched = (
        window_features(
            region_of(np.dstack([light] * 3).astype(np.uint8)),
            ["window level light"],
            np.ones((24, 24), bool),
            CLOSE,
        ).reshape(24, 24)
        for light in (lamp, lamp * patch)
    )
    assert np.abs(even).max() < 0.5
    assert patched[17, 15] > 1.5 > patched[6, 8] + 1


def test_what_lies_off_the_film_changes_no_feature():
    mask = np.zeros((96, 96), bool)
    mask[:, :48] = True
    other = mottled()
    other[:, 72:] = 0
    before, after = (
        window_features(region_of(picture, mask), POOLS["robust"], mask[::8, ::8], CLOSE)
        for picture in (mottled(), other)
    )
    assert (before == after).all()


def test_a_feature_does_not_depend_on_which_others_are_asked_for():
    names = POOLS["paper"]
    assert len(names) == 588
    wanted = np.eye(12, dtype=bool)
    everything = window_features(region_of(mottled()), names, wanted, CLOSE)
    columns = [587, 3, 200, 21]
    few = window_features(region_of(mottled()), [names[column] for column in columns], wanted, CLOSE)
    assert few == pytest.approx(everything[:, columns], abs=2e-3)


@given(arrays(bool, (4, 5)).filter(np.any))
def test_the_rectangle_is_the_largest_inside_the_mask(cells):
    mask = np.kron(cells, np.ones((8, 8), bool))
    inside = mask[region_of(np.zeros((32, 40, 3), np.uint8), mask).rectangle]
    parts = [cells[a:b, c:d] for a in range(4) for b in range(a, 5) for c in range(5) for d in range(c, 6)]
    assert inside.all()
    assert inside.size == 64 * max(part.size for part in parts if part.all())


@given(arrays(np.uint8, (5, 6), elements=st.integers(0, 2)), st.integers(0, 9), st.sampled_from([1, 2.5, 4]))
def test_a_map_survives_its_file_and_its_placing(labels, left, cell_px):
    probabilities = np.eye(3, dtype=np.float32)[labels][..., 1:]
    film = FilmMap(
        Placement(left, 3, cell_px, 40, 30), ("wave", "amorphous"), labels > 0, labels, probabilities
    )
    film = FilmMap.from_bytes(film.to_bytes())
    assert (film.probabilities == probabilities).all()
    assert (film.placement.from_input(film.placement.to_input(film.labels), labels.shape) == labels).all()
