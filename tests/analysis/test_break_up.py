import cv2
import numpy as np
import pytest

from analysis.break_up import search
from analysis.break_up.pattern import find_pattern
from analysis.break_up.search import search_for_break
from capture.selection import Blink, watch
from capture.simulator.source import SimulatedSource
from capture.simulator.staring import StaringSource

FPS = 10
DOWN, ACROSS = np.indices((240, 320), dtype=np.float32)
TIMES_S = np.arange(6 * FPS) / FPS


def stare(**settings):
    source = StaringSource(fps=FPS, size=(400, 300), **settings)
    truth, frames = source.truth(), list(source.read())
    first, second = (one for one in watch(frames) if isinstance(one, Blink))
    assert first.end_s == pytest.approx(truth["tries"][0]["start_s"], abs=0.15)
    frames = [one for one in frames if first.end_s <= one.time_s < second.start_s]
    found = search_for_break([one.image for one in frames], [one.time_s - first.end_s for one in frames])
    return found, truth["tries"][0]


def rings(right=0.0, down=0.0, bend=0.0):
    """Drawn here and not by the simulator, so that the two cannot share a mistake."""
    radius = np.hypot(ACROSS - 160 - right, DOWN - 120 - down)
    return 40 + 50 * (1 + np.cos(2 * np.pi * (radius / 9 + bend))) * (radius < 95) * (radius > 7)


def spot(x, y, radius):
    return np.exp(-((np.hypot(ACROSS - x, DOWN - y) / radius) ** 4))


def searched(picture_at, times_s=TIMES_S):
    rng = np.random.default_rng(0)
    greys = [np.clip(picture_at(t) + rng.normal(0, 2, DOWN.shape), 0, 255).astype(np.uint8) for t in times_s]
    return search_for_break([cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB) for grey in greys], times_s)


@pytest.mark.parametrize(
    ("seed", "insert", "infrared"),
    [(1, "rings", False), (2, "rings", True), (3, "grid", False), (4, "grid", True), (5, "web", False)],
)
def test_a_simulated_break_is_timed_and_placed(seed, insert, infrared):
    found, truth = stare(seed=seed, insert=insert, infrared=infrared, breaks_s=[2.5])
    assert found.time_s == pytest.approx(2.5, abs=0.5)
    assert np.hypot(found.place.x - truth["x"], found.place.y - truth["y"]) < found.place.radius + 10


@pytest.mark.parametrize(("seed", "insert", "infrared"), [(12, "rings", True), (7, "grid", False)])
def test_a_simulated_stare_stays_intact(seed, insert, infrared):
    found, _ = stare(seed=seed, insert=insert, infrared=infrared, breaks_s=[None])
    assert (found.time_s, found.reason) == (None, None)
    assert found.watched_to_s == pytest.approx(20, abs=0.3)


@pytest.mark.parametrize("fps", [4, 10, 30])
def test_each_sector_has_its_own_time(fps):
    found = searched(
        lambda t: rings(bend=0.5 * (t >= 2) * spot(205, 140, 13) + 0.5 * (t >= 4) * spot(140, 190, 13)),
        np.arange(6 * fps) / fps,
    )
    assert found.time_s == pytest.approx(2, abs=0.26)
    assert (found.place.x, found.place.y) == pytest.approx((205, 140), abs=6)
    assert found.sectors_s[1][2] == found.time_s  # the middle ring, just below three o'clock
    assert found.sectors_s[2][4] == pytest.approx(4, abs=0.26)
    assert [ring[0] for ring in found.sectors_s] == [None] * 3 and all(map(all, found.sectors_seen))


def test_a_break_just_before_the_blink_and_one_high_up_are_found():
    assert searched(lambda t: rings(bend=0.5 * (t >= 5.4) * spot(120, 150, 13))).time_s == pytest.approx(
        5.4, abs=0.2
    )
    assert searched(lambda t: rings(bend=0.5 * (t >= 3) * spot(150, 50, 13))).time_s == pytest.approx(
        3, abs=0.2
    )


def test_a_small_break_and_a_dry_patch_that_touches_the_rim_are_found():
    small = searched(lambda t: rings(bend=0.5 * (t >= 4) * spot(120, 150, 7)))
    dry = searched(lambda t: 40 + (rings() - 40) * (1 - (t >= 3) * spot(160, 197, 17)))
    assert (small.time_s, dry.time_s) == pytest.approx((4, 3), abs=0.2)


def lashes(tips_y):
    return 1 - 0.8 * (np.cos(ACROSS * 0.9 + 3 * np.sin(ACROSS / 7)) > 0.2) * (
        tips_y + 8 * np.sin(ACROSS) > DOWN
    )


NO_BREAKS = {
    "glances": lambda t: rings(right=31 * (int(t) % 2), down=3 * np.sin(5 * t)),
    "exposure": lambda t: rings() * (1 + 0.5 * np.sin(t)) * (0.6 if t > 4 else 1),
    "focus": lambda t: cv2.GaussianBlur(rings(), (0, 0), 0.3 + t / 5),
    "lashes": lambda t: rings() * lashes(15 + 11 * t),
    "a sinking lid": lambda t: np.where(15 + 11 * t > DOWN, 200, rings()),
    "a lid as bright as the rings": lambda t: np.where(15 + 11 * t > DOWN, 90, rings()),
    "a rising lower lid": lambda t: np.where(225 - 8 * t < DOWN, 200, rings()),
    "a drifting bubble": lambda t: rings(bend=0.5 * spot(130, 200 - 32 * t, 7)),
    "a speck that stops": lambda t: rings() + 120 * spot(190, 180 - 20 * min(t, 2), 4),
    "a speck that was there at first": lambda t: rings() + 150 * spot(189, 140 - 6 * t, 4),
    "a flaw that heals": lambda t: rings(bend=0.5 * (2 < t < 2.6) * spot(205, 140, 13)),
    "a widening pupil": lambda t: rings() + 90 * (np.hypot(ACROSS - 165, DOWN - 118) > 40 + t),
}


@pytest.mark.parametrize("name", NO_BREAKS)
def test_this_is_no_break(name):
    found = searched(NO_BREAKS[name])
    assert (found.time_s, found.reason, found.watched_to_s) == (None, None, TIMES_S[-1])


def test_a_pattern_too_poor_to_show_a_break_is_not_called_intact():
    found, _ = stare(seed=6, insert="rings", infrared=True, breaks_s=[None])
    assert (found.watched_to_s, found.reason) == (None, search.TOO_FAINT)


def test_a_pattern_that_goes_is_watched_only_until_then():
    found = searched(lambda t: rings() if t < 3 else rings() * 0 + 60)
    assert (found.time_s, found.reason) == (None, search.LOST_FROM_VIEW)
    assert found.watched_to_s == pytest.approx(2.9)


@pytest.mark.parametrize("light", [None, "plain_light", "fluorescein"])
def test_no_pattern_gives_no_time(light):
    source = SimulatedSource(
        "tearscope", seed=3, pattern="colour_fringe", size=(400, 300), duration_s=3, fps=4, light=light
    )
    frames = list(source.read())[6:]
    found = search_for_break([one.image for one in frames], [one.time_s for one in frames])
    assert found == search.Search(reason=search.NO_PATTERN)


@pytest.mark.parametrize("shape", [(1, 1), (40, 900), (240, 320)])
def test_noise_blanks_and_parallel_lines_are_no_pattern(shape):
    stripes = np.broadcast_to(128 + 60 * np.sin(np.arange(shape[1])), shape)
    for picture in (np.zeros(shape), np.random.default_rng(0).uniform(0, 255, shape), stripes):
        assert find_pattern(picture.astype(np.uint8)) is None
