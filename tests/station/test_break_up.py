import csv
import json
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.break_up.drawing import RING
from calibration.errors import InputError
from station.exams import corrections
from station.exams.break_pictures import marked_frame, sector_map
from station.exams.findings import findings, result_in_words
from station.exams.measurements import break_up
from station.exams.stored import open_exam
from station.exams.summary import summarise
from tests.station.made_up import write_exam

SIMULATE = ("--instrument", "tearscope", "--insert", "rings", "--size", "400x300", "--fps", 10, "--seed", 1)


@pytest.fixture(scope="module")
def lipid_exam(tmp_path_factory):
    return open_exam(write_exam(tmp_path_factory.mktemp("lipid")))


def pooled(exam, tries, *acts, test="break-up", why="source_ended"):
    """Each try is its length and the suggested break-up time. Each follows a blink of a second."""
    records, start_s = [exam.records[0], exam.by_kind()["frame"][0] | {"selected": False}], 1.0
    for clip, (length_s, break_s) in enumerate(tries):
        search = {"pattern": {}, "watched_to_s": start_s + length_s, "reason": None}
        search["time_s"] = None if break_s is None else start_s + break_s
        records += [
            {"kind": "blink", "start_s": start_s - 1, "end_s": start_s, "partial": False},
            {"kind": "clip", "clip": clip, "middle_s": start_s + length_s / 2},
            {"kind": "spread", "run": 1, "clip": clip, "break_search": search},
        ]
        start_s += length_s + 1
    end = exam.by_kind()["end"][0] | {"duration_s": start_s - 1, "why": why}
    return summarise(exam.manifest | {"test": test}, [*records, end, *acts])


def entry(slot, seconds):
    return {"kind": "entry", "measurement": "break_up", "slot": slot, "new": seconds}


def mark(time_s, text=break_up.MARK):
    return {"kind": "mark", "time_s": time_s, "frame": None, "text": text}


@given(st.lists(st.tuples(st.integers(3, 30), st.none() | st.sampled_from([1.0, 1.5, 2.75])), max_size=5))
def test_a_try_with_no_break_never_passes_for_a_time(lipid_exam, tries):
    exam = pooled(lipid_exam, tries)
    seen = [break_s for _, break_s in tries if break_s]
    assert exam["break_up_s"] == (statistics.median(seen) if seen else None)
    assert exam["break_up"]["no_break_s"] == [length_s for length_s, break_s in tries if not break_s]
    assert [one["break_up_s"] for one in exam["interblinks"] if one["after_blink"]] == [
        one[1] for one in tries
    ]
    assert pooled(lipid_exam, tries, mark(2), test="lipid")["break_up_s"] is None


@pytest.mark.parametrize(("marked_s", "pause_s", "unconfirmed"), [(6, 3, False), (1, 3, True), (6, 5, True)])
def test_a_pause_between_blinks_leaves_a_marked_time_confirmed(lipid_exam, marked_s, pause_s, unconfirmed):
    exam = pooled(lipid_exam, [(8, None), (pause_s, None)], mark(1 + marked_s))
    assert (exam["break_up_s"], exam["break_up"]["unconfirmed"]) == (marked_s, unconfirmed)
    assert exam["good_interblinks"] == 1 + (pause_s >= break_up.STARE_S)


def test_what_is_filmed_while_the_last_try_is_searched_is_no_try(lipid_exam):
    exam = pooled(lipid_exam, [(8, None), (2.5, None)], mark(2), why="enough")
    assert (result_in_words(exam), exam["break_up"]["tries"]) == ("Break-up 1.0 s", 1)


def test_longer_tries_with_no_break_are_told_beside_the_time(lipid_exam):
    exam = pooled(lipid_exam, [(0.8, None), (6, 4), (20, None), (45, None)])
    assert break_up.BREAK_UP.words(exam) == (
        "4.0 s, one break in 3 tries. No break in 20.0 s, 30.0 s. The median of all tries is at least 20.0 s."
        f" {break_up.SUGGESTED}"
    )
    assert result_in_words(exam) == "Break-up at least 20.0 s"
    assert result_in_words(pooled(lipid_exam, [(12, None)])) == "No break in 12.0 s"


@pytest.mark.parametrize(
    ("acts", "expected"),
    [
        ([], (4, None, "suggested")),
        ([mark(3, "")], (4, None, "suggested")),
        ([mark(0.5), mark(6), mark(7)], (5, None, "marked")),
        ([mark(6), entry("interblink 1", 4.0)], (4, None, "accepted")),
        ([entry("interblink 1", 4.0), entry("interblink 1", 3.9)], (3.9, None, "moved")),
        ([entry("interblink 1", 3.9), entry("interblink 1, no break", 10.0)], (None, 10, "rejected")),
        ([mark(6), entry("interblink 1", 3.9), entry("interblink 1", None)], (5, None, "marked")),
    ],
)
def test_a_person_stands_over_the_station(lipid_exam, acts, expected):
    exam = pooled(lipid_exam, [(10, 4)], *acts)
    (tried,) = exam["interblinks"]
    assert (tried["break_up_s"], tried["no_break_s"], tried["break_up_by"]) == expected
    assert ("simulation" in break_up.BREAK_UP.words(exam)) == (expected[2] == "suggested")


@pytest.fixture(scope="module")
def video(tmp_path_factory, interblink):
    file = tmp_path_factory.mktemp("archive") / "stare.mp4"
    done = interblink("simulate", file, *SIMULATE, "--break-up", 2, "--break-up", "4,5", "--break-up", 3)
    assert done.returncode == 0, done.stderr
    return file


def test_a_replay_gives_the_median_of_three_and_no_grade(video, interblink, tmp_path):
    options = ("--instrument", "tearscope", "--test", "break-up", "--headless", "--fast", "--json")
    exam = json.loads(interblink("replay", video, *options, "--out", tmp_path).stdout)
    times_s = [one["break_up_s"] for one in exam["interblinks"]]
    assert times_s == [None, *(pytest.approx(true_s, abs=0.5) for true_s in (2, 4.5, 3)), None]
    assert (exam["break_up_s"], exam["grade"], exam["selected"]) == (times_s[3], None, [])
    assert {one.group for one in findings(exam)} <= {"measurement", "conditions", "remarks"}

    stored = open_exam(folder := next(tmp_path.iterdir()))
    picture, caption = marked_frame(stored)
    assert (picture == RING).all(axis=2).any() and f"{times_s[3]:.1f} s, suggested" in caption
    assert len(np.unique(sector_map(exam["interblinks"][1], 100).reshape(-1, 3), axis=0)) > 3
    with pytest.raises(InputError, match="no lipid grade"):
        corrections.set_grade(folder, "wave", "AB", "why not")
    with pytest.raises(InputError, match="0 to 30"):
        corrections.enter(folder, "break_up", "interblink 2", float("nan"), "AB")
    for place in (1, 2, 3):
        stored = corrections.enter(folder, "break_up", break_up.slot(place), 0.2 * place, "AB")
    assert (stored.summary()["break_up_s"], stored.summary()["break_up"]["unconfirmed"]) == (0.4, False)
    assert not (marked_frame(stored)[0] == RING).all(axis=2).any()  # the station's place was another break's
    assert interblink("verify", folder).returncode == 0


def test_a_batch_keeps_an_exam_for_each_test(video, interblink, tmp_path):
    def batch(*options):
        done = interblink("batch", video.parent, "--instrument", "tearscope", "--out", tmp_path, *options)
        assert done.returncode == 0, done.stderr
        with (tmp_path / "summary.csv").open(encoding="utf-8-sig") as file:
            (row,) = csv.DictReader(file)
        return row

    timed, graded = batch("--test", "break-up"), batch()
    assert (timed["status"], timed["grade"], timed["break_up_unconfirmed"]) == ("timed", "", "1")
    assert float(timed["break_up_s"]) == pytest.approx(3, abs=0.5)
    assert (graded["test"], graded["break_up_s"], graded["status"]) == ("lipid", "", "ungradable")
    assert not open_exam(tmp_path / timed["exam"]).summary()["void"]
