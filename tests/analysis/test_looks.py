import cv2
import numpy as np
import pytest

from analysis.enhancing import enhanced
from analysis.film_map import FilmMap, Placement
from analysis.outlines import draw_outlines, outlines
from analysis.scales import SCALES
from calibration.pictures import decode_picture, jpeg_bytes

FILM = np.array([110.0, 115, 150])


def filmed(pattern, noise, blur_px=0.0, quality=0):
    grain = np.random.default_rng(0).normal(size=(*pattern.shape, 3))
    grain = cv2.GaussianBlur(grain, (0, 0), blur_px) if blur_px else grain
    image = np.clip(FILM + pattern[..., None] + noise * grain / grain.std(), 0, 255).round().astype(np.uint8)
    return decode_picture(jpeg_bytes(image, quality)) if quality else image


@pytest.mark.parametrize(("shape", "quality"), [((300, 400), 0), ((300, 400), 92), ((400, 1280), 80)])
@pytest.mark.parametrize("noise", [0.6, 2, 6])
@pytest.mark.parametrize("blur_px", [0, 0.8])
def test_noise_alone_is_not_amplified(shape, quality, noise, blur_px):
    image = filmed(np.zeros(shape), noise, blur_px, quality)
    assert (enhanced(image).std(axis=(0, 1)) < 1.15 * image.std(axis=(0, 1))).all()


@pytest.mark.parametrize("whole", [False, True])
def test_a_pattern_as_faint_as_the_noise_is_brought_out(whole):
    rows, columns = np.mgrid[:300, :400]
    pattern = 2 * np.sin(columns / 3 + np.sin(rows / 20)) * (whole | (columns < 200))
    shown = enhanced(filmed(pattern, 2))[..., 1].astype(float)
    assert np.polyfit(pattern.ravel(), shown.ravel(), 1)[0] > (
        2.5 if whole else 4
    )  # an even one is most like noise
    assert whole or shown[:, 260:].std() < 2.3


def test_a_thicker_patch_stays_brighter():
    shown = enhanced(filmed(np.where(np.arange(400) < 200, 12.0, 0) * np.ones((300, 1)), 2))
    assert shown[:, :120].mean() - shown[:, 280:].mean() >= 12


@pytest.mark.parametrize("shape", [(1, 1), (31, 900), (33, 35), (601, 1601)])
@pytest.mark.parametrize("level", [0, 255])
def test_any_blank_picture_stays_blank(shape, level):
    shown = enhanced(np.full((*shape, 3), level, np.uint8))
    assert shown.shape == (*shape, 3) and np.ptp(shown) <= 1


def test_outlines_lie_on_the_borders_name_each_class_once_and_leave_the_pattern():
    scale, labels = SCALES["tearscope"], np.full((30, 40), 3, np.uint8)
    labels[:, 20:], labels[5, 5] = 5, 1
    film = FilmMap(Placement(50, 20, 10, 500, 400), scale.classes, labels > 0, labels, np.zeros((30, 40, 5)))
    wave, fringe = found = outlines(film)
    assert (wave.name, fringe.name) == ("wave", "colour_fringe")
    assert wave.path.max(axis=0) == pytest.approx((20, 30), abs=0.6) and wave.foot == pytest.approx(
        (10, 30), abs=1
    )
    draw_outlines(image := np.zeros((400, 500, 3), np.uint8), found, film.placement, scale, "paper", 14)
    assert not image[60:280, 80:230].any() and not image[60:280, 270:420].any()
    assert image[150, 244:250, 1].max() > 150 and image[150, 250:256, 2].max() > 150


def test_the_name_of_a_film_that_reaches_the_pictures_edge_is_whole():
    scale, labels = SCALES["tearscope"], np.full((30, 40), 5, np.uint8)
    film = FilmMap(Placement(0, 0, 10, 400, 300), scale.classes, labels > 0, labels, np.zeros((30, 40, 5)))
    tight, roomy = (np.zeros((rows, 400, 3), np.uint8) for rows in (300, 400))
    for image in (tight, roomy):
        draw_outlines(image, outlines(film), film.placement, scale, "paper", 14)
    assert (tight.min(axis=2) > 200).sum() == (roomy.min(axis=2) > 200).sum() > 0
