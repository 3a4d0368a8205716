"""The window shows the true record, and leaves none of it behind."""

import shutil
from pathlib import Path
from tkinter import filedialog

import pytest

from station.exams import corrections
from station.exams.catalogue import list_exams
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.stored import open_exam
from station.window.review.listing import open_review
from station.window.review.outputs import report_file
from tests.station.pictured import pictured_exam
from tests.station.window.driver import opened


@pytest.fixture
def review(window):
    def show(folder):
        open_review(window.context, folder)
        window.settle()

    return show


def test_a_damaged_exam_is_listed_as_damaged_and_shows_no_grade(window, data_folder):
    pictured_exam(data_folder, "amorphous", subject="Bo")
    folder = pictured_exam(data_folder, subject="Ann")
    corrections.move_exam(folder, "Cy", None, "AB", "wrong chart")
    lines = (folder / "journal.jsonl").read_bytes().splitlines(keepends=True)
    (folder / "journal.jsonl").write_bytes(b"".join(lines[:-1]))
    window.press("F2")
    window.type("Cy")
    assert "1 damaged" in window.text() and folder.name in window.text() and "Ann" not in window.text()
    window.press("Control-p", "Control-e")
    assert not window.context.form and not window.session.errands.running
    window.press("Return", "c")
    assert "cannot be opened" in window.text() and "journal" in window.text()
    assert "Ann" not in window.text() and "Rests on" not in window.text() and not window.context.form


@pytest.mark.parametrize("grade", ["wave", None])
def test_a_withheld_grade_is_called_so_everywhere(window, review, data_folder, grade):
    review(pictured_exam(data_folder, grade))
    window.press("g")
    window.press("0")
    window.fill(Reason="lashes", Your="AB")
    assert "Withheld by AB" in window.text() and "Withheld the grade" in window.text()
    assert "confirmed" not in window.text().lower()
    window.press("Escape")
    assert "Withheld" in window.text()


def test_a_confirmed_grade_stands_beside_a_new_run_that_differs(window, review, data_folder):
    folder = pictured_exam(data_folder)
    review(folder)
    window.press("c")
    window.fill(Your="AB")
    window.press("a")
    window.choose("Starter")
    window.press("Return")
    window.see("Analysis 2 now gives no grade")
    assert window.context.current.results.grade.cget("text") == "Wave"
    assert "Confirmed by AB" in window.text() and "agree" not in window.text() and window.faults() == []


def test_an_undated_recording_is_given_its_date(window, review, data_folder):
    folder = pictured_exam(data_folder, recorded=None)
    review(folder)
    assert "Undated" in window.text()
    window.press("t")
    window.fill(Date="soon", Reason="from the chart")
    assert "soon" in window.context.form.problem.cget("text")
    window.fill(Date="2023-05-17")
    assert "Changed the date from none to 2023-05-17" in window.text() and "Undated" not in window.text()
    assert open_exam(folder).summary()["recorded"].startswith("2023-05-17")


def test_moving_the_eye_keeps_a_subject_that_was_corrected_meanwhile(window, review, data_folder):
    review(folder := pictured_exam(data_folder))
    window.press("m")
    corrections.move_exam(folder, "P2", None, "CD", "wrong chart")
    window.press("Tab", "l")
    window.fill(Reason="wrong eye")
    assert [open_exam(folder).summary()[key] for key in ("subject", "eye")] == ["P2", "left"]


def test_typed_text_is_checked_and_an_invisible_letter_makes_no_new_subject(window, review, data_folder):
    pictured_exam(data_folder, subject="P2")
    review(folder := pictured_exam(data_folder))
    before = (folder / "journal.jsonl").read_bytes()
    limits = (("n", "Note", 10_000), ("a", "Reason", 10_000), ("c", "Your", 200), ("m", "Subject", 200))
    for key, field, most in limits:
        window.press(key)
        window.fill(**({"Reason": "why"} if key == "m" else {}) | {field: "x" * (most + 1)})
        assert "Use at most" in window.context.form.problem.cget("text")
        window.press("Escape")
    assert (folder / "journal.jsonl").read_bytes() == before
    window.press("m")
    window.fill(Subject="p\N{ZERO WIDTH SPACE}2 ", Reason="wrong chart")
    assert open_exam(folder).summary()["subject"] == "P2"


def test_a_report_is_offered_in_the_reports_folder_under_who_and_when(
    window, review, data_folder, monkeypatch
):
    monkeypatch.setattr(
        filedialog, "asksaveasfilename", lambda **offer: str(Path(offer["initialdir"], offer["initialfile"]))
    )
    review(pictured_exam(data_folder, subject="../Zoë O'Neil"))
    for name in ("Zoë-O-Neil_2024-03-01.pdf", "Zoë-O-Neil_2024-03-01_2.pdf"):
        window.press("p")
        window.see(f"Saved {data_folder / 'reports' / name}")
        assert (data_folder / "reports" / name).read_bytes().startswith(b"%PDF")
    pictured_exam(data_folder, subject="Bo")
    assert report_file(data_folder, list_exams(data_folder).exams).name == "Several-subjects_2024-03-01.pdf"


def test_a_data_folder_that_has_gone_is_named_and_never_made_anew(display, data_folder, pick, tmp_path):
    pictured_exam(data_folder)
    with opened() as window:
        window.press("F2")
        assert "1 of 1 exams" in window.text()
        data_folder.rename(tmp_path / "moved")
        for keys in (["Control-p"], ["F1"], ["F2"], ["F3", "Return"]):
            window.press("Escape", *keys)
            assert "has gone" in window.text() and "No exams yet" not in window.text()
    with opened(ExamPlan(SourceChoice("live", str(tmp_path)), "tearscope", data_folder)) as window:
        assert "has gone" in window.text()
        pick(tmp_path / "moved")
        window.press("F5")
        window.choose("Change")
        window.press("F2")
        assert "1 of 1 exams" in window.text()
    assert not data_folder.exists()


@pytest.mark.parametrize("chosen", ["None", "The station's", "From a file"])
def test_a_recording_uses_a_profile_only_if_it_is_chosen(window, tmp_path, monkeypatch, chosen):
    own, other = tmp_path / "own.npz", tmp_path / "other.npz"
    window.remember(profiles={"tearscope": own})
    monkeypatch.setattr(filedialog, "askdirectory", lambda **_: str(tmp_path))
    monkeypatch.setattr(filedialog, "askopenfilename", lambda **_: str(other))
    monkeypatch.setattr(window.session.station, "start", (started := []).append)
    window.choose("Open a folder of frames")
    window.choose(chosen)
    window.press("Return")
    assert [plan.profile for plan in started] == [{"The station's": own, "From a file": other}.get(chosen)]


def test_an_erasure_that_is_cut_short_is_finished_after_a_restart_and_takes_the_reports(
    display, data_folder, pick, monkeypatch
):
    def held_open(folder):
        raise PermissionError(13, "In use by another program", str(folder))

    folder, kept = pictured_exam(data_folder, subject="Zelda"), pictured_exam(data_folder, subject="Bo")
    with opened() as window, monkeypatch.context() as patch:
        open_review(window.context, folder)
        window.settle()
        pick(data_folder / "reports" / "renamed.pdf")
        window.press("p")
        window.see("Saved")
        patch.setattr(shutil, "rmtree", held_open)
        window.choose("More")
        window.choose("Erase")
        window.fill(Type="zelda", Reason="asked for it")
        assert "not finished" in window.text() and "Exams erased" not in window.text()
        window.press("Escape")
        assert "Zelda" not in window.text()
    with opened() as window:
        window.press("F2")
        assert "An erasure was cut short" in window.text()
        window.choose("Erase a subject")
        window.fill(Subject="Bo", Type="Zelda", Reason="asked for it")
        assert "That is not the subject" in window.text() and window.faults() == []
        window.fill(Subject="Zelda")
        assert "Exams erased: 1" in window.text() and "cut short" not in window.text()
    left = [file for file in data_folder.rglob("*") if file.is_file() and kept not in file.parents]
    assert [file.name for file in left if file.stat().st_size] == ["erasures.jsonl"] and kept.exists()
