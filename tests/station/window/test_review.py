import csv

import pytest
from pypdf import PdfReader

from analysis.scales import PALETTES
from station.exams.catalogue import list_exams
from station.exams.store import ExamStore
from station.exams.stored import open_exam
from station.exams.summary import NO_RESULT
from station.settings import load_settings
from station.window.review.listing import open_review
from station.window.review.view import ReviewView
from tests.station.pictured import pictured_exam


@pytest.fixture
def review(window):
    def show(folder):
        open_review(window.context, folder)
        window.settle()
        window.press("space", "End")
        return window.context.current.player

    return show


def point(window, picture, across, down):
    left, top, width, height = picture.box
    picture.event_generate("<Motion>", x=round(left + across * width), y=round(top + down * height))
    window.settle()


def test_exams_are_found_by_subject_and_date_and_compared(window, data_folder):
    pictured_exam(data_folder, subject="Zoë O'Neil", eye="left", recorded="2024-03-01T10:00:00")
    pictured_exam(data_folder, "amorphous", subject="Zoë O'Neil", recorded="2024-06-02T10:00:00", model="b")
    pictured_exam(data_folder, subject="P {2} $x \\", recorded="2024-06-02T11:00:00")
    window.press("F2")
    assert "3 of 3 exams" in window.text() and "P {2} $x \\" in window.text()
    assert "odel trained on simulation" in window.text() and window.faults() == []
    window.type("zoe oneil")
    assert "2 of 3 exams" in window.text()
    window.press("Tab")
    window.type("2024-03")
    assert "1 of 3 exams" in window.text()
    window.press("Return", "d")
    right, left = (player.viewing for player in window.context.current.players)
    assert (right.summary["grade"], left.summary["eye"]) == ("amorphous", "left")
    assert "different models" in window.text() and window.faults() == []
    window.press("Home", "Right")
    assert right.frame["frame"] == left.frame["frame"] == 2
    window.press("Escape")
    assert isinstance(window.context.current, ReviewView)


def test_scrubbing_and_playing_show_each_frames_own_picture(window, review, data_folder):
    folder = pictured_exam(data_folder)
    player = review(folder)
    window.press("Home")
    assert "0.0 s after a blink, not counted" in window.text()
    player.track.event_generate("<Button-1>", x=round(0.57 * player.track.winfo_width()), y=12)
    window.settle()
    assert player.viewing.frame["frame"] == 4 and (player.picture.image == open_exam(folder).picture(4)).all()
    window.press("l")
    player.transport.speed.focus_set()
    window.type("fast")
    window.press("Return")
    assert "must be a number, not 'fast'" in window.text() and not player.viewing.playhead.playing
    window.type("8,6x")
    window.press("Return")
    window.until(lambda: player.viewing.frame["frame"] == 8 and not player.viewing.playhead.playing)

    (folder / "frames" / "7.png").write_bytes(b"damaged")
    window.press("Left")
    assert "was changed. Restore it from a backup." in window.text() and player.picture.image is None
    window.press("Left")
    assert player.picture.image is not None


def test_the_map_follows_opacity_and_palette_which_are_remembered(window, review, data_folder):
    picture = review(pictured_exam(data_folder)).picture

    def middle():
        drawn = picture.decorated(picture.fitted(picture.image))
        return tuple(drawn[len(drawn) // 2, drawn.shape[1] // 2])

    plain = middle()  # outlines leave the pattern as it is
    assert (picture.decorated(picture.fitted(picture.image)) != picture.fitted(picture.image)).any()
    assert "Standard" not in window.text() and "Erase" not in window.text() and "80%" not in window.text()
    window.press("v", *["plus"] * 6)
    assert middle() == PALETTES["paper"][2]
    window.press("b")
    assert middle() == PALETTES["colour-blind safe"][2]
    window.press("v")
    assert middle() == plain and picture.layer == "none"
    window.until(lambda: load_settings().palette == "colour-blind safe" and load_settings().opacity == 1)


@pytest.mark.parametrize("profile", [None, "other", "matching"])
def test_nanometres_appear_only_with_a_matching_profile(window, review, data_folder, profile):
    picture = review(pictured_exam(data_folder, profile=profile)).picture
    window.press("v", "v")
    point(window, picture, 0.5, 0.5)
    matching = profile == "matching"
    assert (" nm" in window.text()) == matching
    assert window.text().count("Thickness") == bool(profile) + matching  # the finding, and the map's button
    assert (picture.reading == "64 nm (90%: 55 to 73)") == matching
    assert ("settings changed" in window.text()) == (profile == "other")
    assert window.faults() == []


def test_a_mismatch_late_in_an_exam_withdraws_the_earlier_frames_nanometres(window, review, data_folder):
    folder = pictured_exam(data_folder, profile="matching")
    with ExamStore(folder) as store:
        store.append(
            {
                "kind": "result",
                "run": 1,
                "frame": 8,
                "latency_ms": 1.0,
                **NO_RESULT,
                "profile_mismatch": "It drifted.",
            }
        )
    picture = review(folder).picture
    point(window, picture, 0.5, 0.5)
    assert "It drifted." in window.text() and " nm" not in window.text()


def test_choosing_the_other_named_pattern_needs_no_reason(window, review, data_folder):
    review(folder := pictured_exam(data_folder, second="amorphous"))
    window.press("g", "2", "Return")
    assert "Give a reason" in window.text()
    window.press("Escape", "g", "4", "Return")
    assert "The model named this pattern too" in window.text()
    assert open_exam(folder).summary()["grade"] == "amorphous"


def test_corrections_need_reasons_and_keep_the_old_values(window, review, data_folder):
    folder = pictured_exam(data_folder)
    player = review(folder)

    def give(reason):
        window.context.form.fields["Reason"].focus_set()
        window.type(reason)
        assert window.faults() == []
        window.press("Return")

    frame = player.viewing.frame["frame"]
    window.press("x")
    assert player.viewing.frame["frame"] == frame and player.viewing.frame["excluded"]
    window.press("g", "4", "Return")
    assert "Give a reason" in window.text()
    give("no waves seen")
    assert "where the model put wave first" in window.text()
    window.press("n")
    window.type("Drops at 8, c x g")
    window.press("Return", "m")
    window.type("P2")
    window.press("Tab", "l")
    give("wrong chart")
    assert "Moved from P1 (right eye) to P2 (left eye). wrong chart" in window.text()
    window.choose("More")
    window.choose("Void")
    give("test run")
    exam = open_exam(folder).summary()
    assert (exam["grade"], exam["computed_grade"], exam["counted_frames"]) == ("amorphous", "wave", 5)
    assert (exam["subject"], exam["eye"], exam["void"]["reason"]) == ("P2", "left", "test run")
    assert exam["notes"][0]["text"] == "Drops at 8, c x g"
    assert ": test run" in window.text() and "Void: by" in window.text() and window.faults() == []


def test_erasing_takes_the_subjects_exams_and_labels_and_no_others(window, review, data_folder):
    folder, kept = pictured_exam(data_folder, subject="Ann"), pictured_exam(data_folder, subject="Bo")
    window.press("F3", "Return", "1", "2")
    review(folder)
    window.choose("More")
    window.choose("Erase")
    window.type("Bo")
    window.press("Tab")
    window.type("asked for it")
    window.press("Return")
    assert "That is not the subject" in window.text() and folder.exists()
    window.context.form.fields["Type the subject to confirm"].focus_set()
    window.type("ann")
    window.press("Return")
    assert [exam["exam"] for exam in list_exams(data_folder).exams] == [str(kept)]
    assert "Exams erased: 1" in window.text() and "Ann" not in window.text()
    table = (data_folder / "labels" / "tearscope" / "LABELS.csv").read_text(encoding="utf-8-sig")
    assert [row["subject"] for row in csv.DictReader(table.splitlines())] == ["Bo"]


def test_both_eyes_of_a_visit_are_confirmed_without_the_list_or_retyping(window, review, data_folder):
    right, left = pictured_exam(data_folder), pictured_exam(data_folder, eye="left")
    lone = pictured_exam(data_folder, eye="left", recorded="2025-01-01T10:00:00")
    review(right)
    window.press("c")
    window.type("Dr Okafor")
    window.press("Return", "o")
    assert "Left eye" in window.text()
    window.press("c", "Return")
    assert [open_exam(exam).summary()["review"]["who"] for exam in (right, left)] == ["Dr Okafor"] * 2
    player = review(lone)
    window.press("o")
    assert "no exam of the other eye" in window.text() and player.viewing.exam.folder == lone


def test_export_and_a_report_of_both_eyes(window, review, data_folder, pick, tmp_path):
    folder = pictured_exam(data_folder)
    pictured_exam(data_folder, "amorphous", eye="left")
    window.press("F2", "Control-e")
    window.choose("All found")
    assert window.faults() == []
    pick(tmp_path / "exams.csv")
    window.press("Return")
    window.see("Saved")
    with (tmp_path / "exams.csv").open(encoding="utf-8-sig") as table:
        assert sorted(row["grade"] for row in csv.DictReader(table)) == ["amorphous", "wave"]

    review(folder)
    pick(tmp_path / "visit.pdf")
    window.press("p")
    window.see("Saved")
    (page,) = PdfReader(tmp_path / "visit.pdf").pages
    assert "Right eye" in page.extract_text() and "Left eye" in page.extract_text()

    window.press("e")
    pick(folder / "inside.csv")
    window.press("Return")
    window.see("Choose one outside it")
