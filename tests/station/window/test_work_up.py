from dataclasses import replace
from pathlib import Path

import pytest

from calibration.pictures import jpeg_bytes
from capture.simulator.meniscus import SimulatedMeniscus
from station.exams.catalogue import list_exams
from station.exams.corrections import Entry, enter_all
from station.exams.findings import findings
from station.exams.overview import read_overview
from station.exams.stored import open_exam
from station.rulers import Ruler, save_ruler
from station.settings import StationSettings, load_settings, save_settings
from station.window.review.subject import SubjectView
from station.window.session import recording
from station.window.session.recording import Step
from station.window.session.sheet import Sheet
from tests.mjpeg import MjpegServer
from tests.station.made_up import SIMULATION, simulated_jpegs, write_exam
from tests.station.window.driver import opened
from tests.station.window.test_calliper import lay_by_eye

EYES = {"right": 0.16, "left": 0.31}


def lid(height_mm):
    eye = SimulatedMeniscus(size=SIMULATION["size"], field_mm=12, height_mm=height_mm, duration_s=0.4)
    return eye, [jpeg_bytes(frame.image) for frame in eye.read()]


def pedal(window, step=None):
    """When the window is ready for it, and as a foot would: no sooner than a held key repeats."""
    session = window.session
    if step:
        window.until(lambda: session.recording.step is step and session.recording.live.image is not None)
    window.run(recording.LATE_S + 0.05)
    window.press("F9")


@pytest.fixture
def camera(display, monkeypatch):
    monkeypatch.setattr(recording, "HELD_S", 0.1)
    monkeypatch.setattr(recording, "LATE_S", 0.4)
    with MjpegServer(lid(0.2)[1], fps=10) as server:
        save_settings(StationSettings(camera=server.url, work_up=True, good_interblinks=1))
        yield server


def test_a_whole_visit_of_both_eyes_takes_under_twenty_presses(camera, data_folder):
    save_ruler(Ruler(16, lid(0.2)[0].px_per_mm, *SIMULATION["size"], "", "2024-01-05"))
    save_settings(replace(load_settings(), meniscus_magnification=16, lipid_magnification=16))
    with opened() as window:
        pressed, press, session = [], window.press, window.session
        window.press = lambda *keys: (pressed.extend(keys), press(*keys))

        def check():
            assert window.faults() == [] and window.text().lower().count("diagnos") == 1  # "Not a diagnosis"

        pedal(window, Step.CONFIRM)
        window.type("P-017")
        window.press("Tab")
        window.type("27,1")
        check()
        window.press("Return")
        for side, height_mm in EYES.items():
            eye, pictures = lid(height_mm)
            camera.show(pictures)
            window.see(f"{side.capitalize()} eye")
            window.see("Focus on the lower lid")
            check()
            pedal(window, Step.START)
            window.see("Click the meniscus")
            lay_by_eye(window, window.context.form, eye)
            check()
            pedal(window)
        camera.show(simulated_jpegs(10.0, 6.8))
        for place in (2, 3):
            window.until(lambda place=place: session.visiting.place == place)
            window.see("Focus on the film")
            check()
            pedal(window, Step.START)
        for place in (4, 5):
            window.until(lambda place=place: session.visiting.place == place)
            window.see("Put the grid or rings in")
            pedal(window, Step.START)
            window.see("Blink twice, then stare")
            check()
            exam, blinks = session.station.exam, 0
            for _ in range(3):
                window.until(lambda exam=exam, blinks=blinks: len(exam.by_kind()["blink"]) > blinks)
                pedal(window, Step.MARK_BREAK)
                window.until(lambda exam=exam: exam.records[-1]["kind"] != "blink")
                blinks = len(exam.by_kind()["blink"])
        window.see("1 visit")
        check()
        assert len(pressed) == 17 and set(pressed) == {"F9", "Tab", "Return"}
        shown = window.text()
        for text in (
            "27.1 !",
            "13.0 or more",
            "under 0.20 mm",
            "±0.12 mm",
            "Colour fringe*",
            "PMID 39542770",
        ):
            assert text in shown
        pedal(window)
        assert "Not confirmed" in window.text() and not session.recording.plan.subject

    exams = list_exams(data_folder).history("P-017")
    order = [(test, eye) for test in ("meniscus", "lipid", "break-up") for eye in EYES]
    assert [(exam["test"], exam["eye"]) for exam in exams] == order
    assert [exam["symptoms"] for exam in exams] == [{"osdi": 27.1}, *[{}] * 5]
    heights = [exam["meniscus"]["heights_mm"]["centre"] for exam in exams[:2]]
    assert heights == pytest.approx(list(EYES.values()), abs=0.02)
    assert all(exam["grade"] and exam["scale"]["magnification"] == 16 for exam in exams[2:4])
    assert all(one.key != "mark" for one in findings(open_exam(Path(exams[-1]["exam"])).summary()))
    assert [(exam["break_up"]["breaks"], exam["good_interblinks"]) for exam in exams[4:]] == [(3, 3)] * 2


def test_steps_are_skipped_and_a_visit_that_was_left_asks_again_whose_it_is(camera, data_folder):
    with opened() as window:
        pedal(window, Step.CONFIRM)
        window.fill(Subject="P1", Symptom="101")
        assert "from 0 to 100" in window.text()
        window.fill(Symptom="12")
        assert "saved only with" in window.session.loss_on_closing
        window.press("e")
        assert "neither was the symptom score" in window.text()

        pedal(window, Step.CONFIRM)
        window.fill(Subject="P2", Symptom="30")
        window.press("n")
        assert "Meniscus, right\nSkipped" in window.text()
        pedal(window, Step.START)
        window.see("No scale yet")
        window.press("a")
        pedal(window, Step.START)
        window.see("No scale yet")
        pedal(window)
        window.see("Focus on the film")
        window.press("a")
        assert window.session.visiting.place == 1
        window.press("n")
        window.see("Focus on the film")
        pedal(window, Step.START)
        window.until(lambda: window.session.recording.live.result)
        pedal(window, Step.STOP)
        window.see("Lipid, right\nNo grade")
        window.settle()
        assert window.session.recording.step is Step.GO_ON and window.faults() == []
        window.press("F2", "F1")
        pedal(window, Step.CONFIRM)
        window.fill(Symptom="31")
        assert "Focus on the film" in window.text() and "Left eye" in window.text()
        window.press("s")
        window.fill(Subject="P3")
        assert "typed for P2" in window.text()
        window.fill(Symptom="")
        assert "Focus on the lower lid" in window.text() and "Skipped" not in window.text()
        window.press("e")

        window.choose("Doane")
        pedal(window, Step.CONFIRM)
        assert "Whose eye is this?" in window.text() and "Symptom" not in window.text()
    found = [(one["subject"], one["eye"], one["symptoms"]) for one in list_exams(data_folder).exams]
    assert found == [("P2", "left", {"osdi": 31}), ("P2", "left", {}), ("P2", "right", {})]


def visit(folder, day, height_mm, eye="right", *more):
    exam = write_exam(folder, recorded=day, subject="P1", eye=eye)
    return enter_all(exam, [Entry("meniscus", "centre", height_mm), *more], "AB").folder


def test_a_subjects_page_marks_only_changes_beyond_the_noise_and_corrects_a_score(window, data_folder):
    visit(data_folder, "2024-01-05", 0.15, "right", Entry("symptoms", "deq_5", 11))
    visit(data_folder, "2024-02-05", 0.22)
    last = visit(data_folder, "2024-03-05", 0.36)
    write_exam(data_folder, kind="simulator", subject="P1", eye="left")
    window.press("F2", "Down", "Down", "Control-s")
    lines = window.text().splitlines()
    assert {"0.15 mm !", "0.22 mm", "0.36 mm ↑", "11 !", "none known", "Wave*", "5 Feb 2024"} <= set(lines)
    assert "left" not in lines and window.faults() == []
    window.press("y")
    window.fill(Symptom="8")
    assert "8.0" in window.text().splitlines() and read_overview(last)["symptoms"] == {"osdi": 8}

    exam = read_overview(last)
    many = [exam | {"id": str(n), "recorded": f"{1900 + n}-01-05"} for n in range(200)]
    window.context.view(SubjectView).canvas.show(Sheet(many), 199)
    assert "5 Jan 2099" in window.text() and "5 Jan 2090" not in window.text()
    window.press("Home")
    assert "5 Jan 1900" in window.text()


def test_settings_choose_the_steps_and_the_reports_heading(window):
    window.press("F5")
    window.context.current.rows["Work-up"][1].invoke()
    for step in ("Meniscus", "Lipid", "Break-up"):
        window.context.form.fields[step].set("out")
    window.fill()
    assert "needs a test" in window.text() and window.faults() == []
    window.context.form.fields["Lipid"].set("in")
    window.fill()
    window.context.current.rows["Report"][1].invoke()
    window.fill(Clinic="Eye Clinic", Address="1 High St | 555 0100")
    window.until(lambda: load_settings().clinic == "Eye Clinic\n1 High St\n555 0100")
    assert load_settings().work_up_steps == "symptoms, lipid"


def test_the_steps_keep_their_order_however_they_are_typed(tmp_path):
    file = tmp_path / "settings.toml"
    for steps in ('"Break up; Meniscus"', '["break-up", "meniscus"]'):
        file.write_text(f'work_up = "yes"\nwork_up_steps = {steps}\nlipid_magnification = "16×"', "utf-8")
        now = load_settings(file)
        assert (now.work_up, now.work_up_steps, now.lipid_magnification) == (True, "meniscus, break-up", 16)


def test_a_recording_can_be_opened_as_a_break_up_test(window, pick, tmp_path, data_folder):
    (tmp_path / "0.jpg").write_bytes(lid(0.2)[1][0])
    pick(tmp_path)
    window.choose("Open a folder of frames")
    window.choose("Break-up")
    assert window.faults() == []
    window.fill()
    window.see("The exam is saved")
    assert [exam["test"] for exam in list_exams(data_folder).exams] == ["break-up"]
