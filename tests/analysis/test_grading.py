import functools
import re

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.grading import grade_frame
from analysis.guidance import guide
from analysis.instruments import INSTRUMENTS
from analysis.learning.training import Recipe, describe
from analysis.model import load_model
from analysis.scales import SCALES
from capture.simulator.codecs import Codec
from capture.simulator.other_lights import OTHER_LIGHTS
from capture.simulator.stills import draw_still

EACH_CLASS = [(instrument, name) for instrument, scale in SCALES.items() for name in scale.classes]
PLAIN = {"doane": "fine_fringes", "tearscope": "wave"}
starter = functools.cache(load_model)


@functools.cache
def still(instrument, *patterns):
    return draw_still(instrument, patterns, np.random.default_rng(5), (640, 480))


def scaled(image, *gains):
    return np.clip(image * np.array(gains), 0, 255).astype(np.uint8)


@pytest.mark.parametrize(("instrument", "name"), EACH_CLASS)
def test_each_class_is_graded_and_mapped(instrument, name):
    grading = grade_frame(still(instrument, name).image, starter(instrument))
    assert grading.grade == name
    assert sum(grading.probabilities.values()) == pytest.approx(1)
    assert grading.film_map.shares[name] > 0.5
    assert grading.film_map.coverage > 0.7


@pytest.mark.parametrize(("instrument", "name"), EACH_CLASS)
def test_the_region_keeps_to_the_film(instrument, name):
    eye = still(instrument, name)
    region = INSTRUMENTS[instrument].find_region(eye.image)
    film = region.placement.from_input(eye.labels, region.mask.shape) > 0
    assert film[region.mask].mean() > 0.97
    assert region.mask[film].mean() > 0.3
    assert region.mask[region.rectangle].all()
    if eye.spot:
        found = region.spot.x, region.spot.y, region.spot.radius
        assert found == pytest.approx(eye.spot, abs=eye.spot[2] / 8)


def test_a_mixed_film_is_mapped_where_its_classes_lie():
    eye = still("tearscope", "closed_meshwork", "colour_fringe")
    grading = grade_frame(eye.image, starter("tearscope"))
    film = grading.film_map
    truth = film.placement.from_input(eye.labels, film.labels.shape)
    assert grading.grade == "colour_fringe"
    assert set(grading.verdict.patches) == {"closed_meshwork", "colour_fringe"}
    for number in (2, 5):
        assert (film.labels == number)[film.region & (truth == number)].mean() > 0.5


@pytest.mark.parametrize("seed", [39, 45])
def test_fringes_beyond_a_bold_front_are_mapped_and_named(seed):
    eye = draw_still("tearscope", ["wave", "colour_fringe"], np.random.default_rng(seed), (640, 480))
    grading = grade_frame(eye.image, starter("tearscope"))
    film = grading.film_map
    truth = film.placement.from_input(eye.labels, film.labels.shape)
    assert "colour_fringe" in grading.verdict.patches
    assert (truth[film.region] > 0).mean() > 0.97
    assert (truth[film.labels == 5] == 5).mean() > 0.5


@pytest.mark.parametrize("instrument", SCALES)
@pytest.mark.parametrize(
    "change",
    [
        lambda image: scaled(image, 0.8, 0.8, 0.8),
        lambda image: scaled(image, 1.1, 1.0, 0.9),
        lambda image: image[:, ::-1],
        lambda image: cv2.resize(image, None, fx=2.3, fy=2.3, interpolation=cv2.INTER_CUBIC),
    ],
    ids=["darker", "warmer", "mirrored", "larger"],
)
def test_another_day_gives_the_same_probabilities(instrument, change):
    image, model = still(instrument, PLAIN[instrument]).image, starter(instrument)
    expected = grade_frame(image, model).probabilities
    assert grade_frame(change(image), model).probabilities == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("instrument", SCALES)
@pytest.mark.parametrize(
    ("spoil", "remedy"),
    [
        (lambda image: image // 10, "Raise the exposure"),
        (lambda image: scaled(image, 6, 6, 6), "Lower the exposure"),
        (lambda image: image[..., [1, 1, 1]], "colour camera"),
        (lambda image: cv2.GaussianBlur(image, (0, 0), 12), "[Ff]ocus"),
        (lambda image: np.full_like(image, (200, 150, 130)), "lids are shut"),
        (lambda image: np.random.default_rng(0).integers(0, 200, image.shape, np.uint8), "out of view"),
    ],
    ids=["dark", "bleached", "grey", "defocused", "shut", "noise"],
)
def test_a_spoilt_picture_is_refused_with_its_remedy(instrument, spoil, remedy):
    grading = grade_frame(spoil(still(instrument, PLAIN[instrument]).image), starter(instrument))
    assert (grading.status, grading.grade, grading.film_map) == ("ungradable", None, None)
    assert re.search(remedy, grading.reason)


@pytest.mark.parametrize(("instrument", "name"), EACH_CLASS)
def test_the_other_instrument_is_refused(instrument, name):
    (other,) = set(SCALES) - {instrument}
    assert "instrument setting" in grade_frame(still(instrument, name).image, starter(other)).reason


def test_black_bars_neither_hide_the_spot_nor_make_a_doane_patch():
    image = np.pad(still("tearscope", "wave").image, ((60, 60), (80, 80), (0, 0)))
    assert grade_frame(image, starter("tearscope")).grade == "wave"
    assert grade_frame(image, starter("doane")).status == "ungradable"


def test_a_blue_patch_is_no_doane_picture_and_guidance_says_so():
    image = scaled(still("doane", "debris").image, 1, 0.8, 2)
    assert "blue" in grade_frame(image, starter("doane")).reason
    assert "blue" in guide(image, starter("doane")).centring.text


@pytest.mark.parametrize(
    "tint", [(1, 0.95, 0.4), (0.8, 1, 0.4), (0.55, 1, 0.45)], ids=["yellow", "between", "green"]
)
@pytest.mark.parametrize("name", ["strong_fringes", "fine_fringes"])
def test_a_doane_patch_may_be_yellow_or_green(name, tint):
    eye = still("doane", name)
    image = scaled(eye.image, *(150 * np.array(tint) / np.median(eye.image[eye.labels > 0], axis=0)))
    assert grade_frame(image, starter("doane")).grade == name


@pytest.mark.parametrize("instrument", SCALES)
@pytest.mark.parametrize("light", OTHER_LIGHTS)
def test_nine_eyes_in_ten_in_another_light_are_refused_on_one_picture(instrument, light):
    rng = np.random.default_rng(3)
    eyes = [draw_still(instrument, [PLAIN[instrument]], rng, (480, 360), light=light) for _ in range(10)]
    assert sum(bool(grade_frame(eye.image, starter(instrument)).grade) for eye in eyes) <= 1


def test_a_tinted_grey_picture_has_no_colour():
    grey = still("tearscope", "wave").image[..., [1, 1, 1]]
    assert "no colour" in grade_frame(scaled(grey, 0.8, 0.9, 1), starter("tearscope")).reason


@pytest.mark.parametrize(
    ("spoil", "remedy"),
    [
        (Codec("libx264", 38).spoil, "quality"),
        (Codec("mjpeg", 24).spoil, "quality"),
        (lambda image: cv2.GaussianBlur(image, (0, 0), 4), "Focus|quality"),
    ],
    ids=["H.264", "JPEG", "soft"],
)
@pytest.mark.parametrize("name", ["closed_meshwork", "amorphous"])
def test_a_picture_that_hides_fine_patterns_is_never_plainly_a_class_that_has_none(name, spoil, remedy):
    grading = grade_frame(spoil(still("tearscope", name).image), starter("tearscope"))
    named = set(grading.verdict.named)
    assert not named or named - {"open_meshwork", "amorphous"}
    assert len(named) == 1 or re.search(remedy, grading.advice or grading.reason)


@pytest.mark.parametrize(("instrument", "name"), EACH_CLASS)
def test_a_map_shows_only_the_named_classes(instrument, name):
    grading = grade_frame(still(instrument, name, PLAIN[instrument]).image, starter(instrument))
    assert {name for name, share in grading.film_map.shares.items() if share} <= set(grading.verdict.named)


@settings(max_examples=150)
@given(st.sampled_from(list(SCALES)), st.integers(0, 10**6))
def test_any_picture_gets_an_answer_and_guidance(instrument, seed):
    rng = np.random.default_rng(seed)
    image = still(instrument, PLAIN[instrument]).image
    top, left = rng.integers(0, 200, 2)
    image = image[top : top + rng.integers(1, 480), left : left + rng.integers(1, 640)]
    if rng.random() < 0.3:
        image = rng.integers(0, 256, (*rng.integers(1, 9, 2), 3), np.uint8) * rng.integers(
            0, 2, dtype=np.uint8
        )
    size = (
        np.exp(rng.uniform(0, 7.2, 2))
        if rng.random() < 0.3
        else np.array(image.shape[1::-1]) * rng.uniform(0.5, 2.5)
    )
    image = cv2.resize(image, np.maximum(size, 1).astype(int).tolist(), interpolation=int(rng.integers(3)))
    margins = [*(rng.integers(0, 150, (2, 2)) * rng.integers(2)), (0, 0)]
    image = np.pad(scaled(image, *rng.uniform(0.6, 1.5, 3)), margins)
    grading = grade_frame(image, starter(instrument))
    assert bool(grading.grade) != bool(grading.reason)
    assert grading.grade or not all(advice.ok for advice in vars(guide(image, starter(instrument))).values())


@pytest.mark.parametrize("instrument", SCALES)
def test_a_pattern_that_no_film_has_is_refused(instrument):
    eye = still(instrument, PLAIN[instrument])
    squares = (np.indices(eye.labels.shape) // 5).sum(axis=0) % 2
    image = scaled(eye.image * (1 - 0.3 * squares * (eye.labels > 0))[..., None], 1, 1, 1)
    assert "unlike anything" in grade_frame(image, starter(instrument)).reason


def test_a_bright_mark_stays_unmapped():
    eye = still("tearscope", "wave")
    x, y = round(eye.spot[0]), round(eye.spot[1] + 2 * eye.spot[2])
    film = grade_frame(
        cv2.circle(eye.image.copy(), (x, y), 5, (255, 0, 255), -1), starter("tearscope")
    ).film_map
    assert film.region_picture()[y, x]
    assert not film.picture(SCALES["tearscope"])[y, x].any()
    assert film.probabilities_at(x, y) is None


@pytest.mark.parametrize("instrument", SCALES)
def test_guidance_names_what_to_change(instrument):
    image = still(instrument, PLAIN[instrument]).image
    assert all(advice.ok for advice in vars(guide(image, starter(instrument))).values())
    assert guide(image // 6, starter(instrument)).exposure.text == "Too dark"
    assert not guide(cv2.GaussianBlur(image, (0, 0), 11), starter(instrument)).focus.ok
    moved = np.pad(image, ((0, 0), (600, 0), (0, 0)))
    assert guide(moved, starter(instrument)).centring.text == "The eye is too far right"


def test_paint_off_the_film_leaves_the_label_standing():
    image = still("doane", "debris").image
    paint = np.zeros(image.shape[:2], np.uint8)
    paint[:5, :5] = 1
    assert set(describe(image, "doane", "debris", paint, Recipe()).window_labels) == {5}
