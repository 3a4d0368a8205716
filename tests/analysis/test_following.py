from dataclasses import replace
from functools import cache
from itertools import pairwise

import cv2
import numpy as np
import pytest

from analysis.film_map import Placement
from analysis.following import FilmFollower
from analysis.grading import grade_frame
from analysis.model import load_model
from analysis.regions.region import Region
from capture.simulator.source import SimulatedSource

starter = cache(load_model)


def filmed(source):
    """Open-eye frames at 4 fps, each with whether a blink came before it."""
    blinked = False
    for frame in source.read():
        if any(blink.start_s - 0.1 < frame.time_s < blink.end_s + 0.1 for blink in source.blinks):
            blinked = True
        else:
            yield frame.image, frame.time_s, blinked
            blinked = False


def followed(frames, settings=None):
    follower = FilmFollower()
    for image, time_s, after_blink in frames:
        follower.advance(image, time_s, after_blink)
        yield grade_frame(image, starter("tearscope"), settings, follower)


def recording(pattern, duration_s, seed=2):
    options = {"fps": 4, "size": (560, 420), "interblink_s": 3}
    return SimulatedSource("tearscope", seed=seed, pattern=pattern, duration_s=duration_s, **options)


def test_following_the_film_calms_its_map():
    rng = np.random.default_rng(0)
    frames = [
        (np.clip(image + rng.normal(0, 3, image.shape), 0, 255).astype(np.uint8), *rest)
        for image, *rest in filmed(recording("closed_meshwork+wave", 4))
    ]

    def restlessness(settings):
        maps = [grading.film_map for grading in followed(frames, settings)][-6:]
        waves = [one.placement.to_input(np.ascontiguousarray(one.probabilities[..., 2])) for one in maps]
        return np.mean([np.abs(a - b)[(a > 0) & (b > 0)].mean() for a, b in pairwise(waves)])

    settings = starter("tearscope").settings
    assert restlessness(settings) < 0.7 * restlessness(replace(settings, memory_s=0))


def test_a_blink_wipes_the_evidence():
    (before, *_), (after, *_) = (next(filmed(recording(name, 1))) for name in ("colour_fringe", "wave"))
    *_, pooled = followed([(before, 0, False), (after, 0.25, True)])
    assert pooled.probabilities == pytest.approx(
        grade_frame(after, starter("tearscope")).probabilities, abs=1e-3
    )


@pytest.mark.parametrize(("iris_contrast", "most_error"), [(0.02, 0.5), (0, 0.25)])
def test_what_stays_with_the_eye_through_blinks_is_taken_from_the_film(iris_contrast, most_error):
    rng = np.random.default_rng(0)

    def texture(contrast):
        noise = cv2.GaussianBlur(rng.standard_normal((420, 256), np.float32), (0, 0), 3)
        return np.stack([noise * (contrast / noise.std())] * 3)

    everywhere, iris = np.ones((256, 256), bool), texture(iris_contrast)[:, :256]
    picture = np.zeros((256, 256, 3), np.uint8)
    region = Region(picture, picture, Placement(0, 0, 1, 256, 256), everywhere, everywhere[::2, ::2])
    follower = FilmFollower()
    for blink in range(3):
        sheet = texture(0.02)
        for step in range(12):
            follower.advance(picture, 3 * blink + step / 4, after_blink=step == 0)
            film = sheet[:, round(80 * (1 - 0.75**step)) :][:, :256]
            moving, _ = follower.separate(region, film + iris)
    assert (moving - film).std() < most_error * 0.02


def test_a_pattern_that_never_moves_is_no_film():
    image, *_ = next(filmed(recording("open_meshwork", 1)))
    frames = [(np.roll(image, step % 3 * 4, axis=1), step / 4, False) for step in range(9)]
    gradings = list(followed(frames))
    assert [grading.motion.still for grading in gradings] == [None] * 6 + [True] * 3
    assert "stays with the eye" in gradings[-1].reason
    assert not any(grading.motion.still for grading in followed(filmed(recording("open_meshwork", 4))))


def test_a_repeated_picture_is_known_and_a_new_exposure_is_not():
    first, second, *_ = filmed(recording("amorphous", 1))
    repeats = [grading.motion.repeated for grading in followed([first, second, second])]
    assert repeats == [False, False, True]
