"""A fresh installation, in the order of a clinic's first day."""

import csv
import json
import os
import re
import subprocess
import time
from pathlib import Path

RELEASED_MODELS = Path("tests/fixtures/models-1").absolute()


def test_the_installer_is_under_160_mb():
    assert Path(os.environ["SETUP"]).stat().st_size < 160e6


def test_the_start_menu_opens_the_window_and_help_the_manual(pc, capsys):
    pc.set(r"HKCR\.html", "", "page")
    pc.set(r"HKCR\page\shell\open\command", "", r'cmd /c copy "%1" C:\browsed.html')
    began = time.monotonic()
    pc.open_station()
    with capsys.disabled():
        print(f"\nThe window was first up in {time.monotonic() - began:.1f} s.")
    assert pc.windows() == ["Interblink"]
    pc.until((browsed := pc.profile.parents[1] / "browsed.html").exists, "ctrl+h")
    pc.close_station()
    assert browsed.read_bytes() == (pc.runtime.parent / "manual/README.html").read_bytes()
    assert "interblink.ico".encode("utf-16-le") in (pc.menu / "Interblink.lnk").read_bytes()
    assert (pc.menu / "Interblink manual.lnk").is_file()


def test_no_first_patient_waits_for_a_kernel(pc):
    def kernels():
        return {file: file.stat().st_mtime_ns for file in pc.runtime.rglob("*.nbc")}

    compiled = kernels()
    assert pc.interblink("demo", "--headless", "--fast").count("trained on simulation") == 2
    for name in ("doane", "tearscope"):
        picture, model = (RELEASED_MODELS / f"{name}.{kind}" for kind in ("jpg", "npz"))
        printed = pc.interblink(
            "grade", f"Z:{picture}", "--instrument", name, "--model", f"Z:{model}", "--json"
        )
        assert json.loads(printed)["status"] == "graded"
    assert compiled and kernels() == compiled


def test_no_process_of_a_shortcut_shows_a_console(pc):
    exams, seen, programs = pc.profile.parents[1] / "demo", set(), set()

    def graded():
        seen.update(pc.windows())
        running = subprocess.check_output(["ps", "-eww", "-o", "args="], text=True, errors="replace")
        programs.update(re.findall(r"(\w+\.exe) -P -m station\.live\.(\w+)_process", running))
        return any(exams.glob("*/runs/1/*.npz"))

    pc.as_a_shortcut("demo", "--out", r"C:\demo")
    pc.until(graded)
    assert seen == {"Interblink"}
    assert programs == {("python.exe", "capture"), ("python.exe", "analysis")}


def test_a_console_would_be_seen(pc):
    pc.start("start", "/unix", pc.runtime / "python.exe", "-c", "import time; time.sleep(5)")
    pc.until(pc.windows)
    pc.until(lambda: not pc.windows())


def test_with_no_console_an_error_is_a_dialog(pc):
    process = pc.as_a_shortcut("show", "absent")
    pc.until(pc.windows)
    assert (pc.windows(), process.poll()) == (["Interblink"], None)
    pc.until(lambda: process.poll() is not None, "Return")
    assert process.returncode == 1


def test_a_replay_its_report_and_each_export_in_a_long_foreign_path(pc):
    """As long as the manual allows a data folder's. Wine has no limit, so letters are counted."""
    place = "/".join(["Οφθαλμολογία 眼科 Zoë's"] * 5 + ["1234567"])
    (folder := pc.profile / place).mkdir(parents=True)
    video, exams = f"{place}/œil.mp4", f"{place}/exams"
    eye = ("--instrument", "tearscope")
    pc.interblink("simulate", video, *eye, "--pattern", "colour_fringe", "--duration", "4", "--fps", "10")
    pc.interblink("replay", video, *eye, "--headless", "--subject", "李 1", "--eye", "left", "--out", exams)
    assert "intact" in pc.interblink("verify", exams)
    pc.interblink("report", exams, "--out", f"{place}/report.pdf")
    for form, name in {"csv": "all.csv", "redcap": "redcap", "dicom": "dicom", "video": "film.mp4"}.items():
        pc.interblink("export", exams, "--format", form, "--out", f"{place}/{name}")

    def said(*line):
        done = subprocess.run(line, cwd=folder, capture_output=True, text=True, check=True)
        return done.stdout + done.stderr

    (row,) = csv.DictReader((folder / "all.csv").read_text("utf-8-sig").splitlines())
    assert (row["subject"], row["grade"]) == ("李 1", "colour_fringe")
    assert "Colour fringe" in said("pdftotext", "report.pdf", "-")
    assert any("李 1" in file.read_text("utf-8") for file in folder.glob("redcap/*.csv"))
    assert "Error" not in said("dciodvfy", next(folder.glob("dicom/**/*.dcm")))
    assert "h264" in said("ffprobe", "film.mp4")
    lengths = [
        len(f"C:/{path.relative_to(pc.profile.parents[1])}")
        for path in (folder / "exams", *folder.rglob("*"))
    ]
    assert lengths[0] == 150 and max(lengths) < 248


def test_the_licences_of_x264_and_python_are_there(pc):
    def text(pattern):
        return next((pc.runtime.parent / "licences").glob(pattern)).read_text(errors="replace")

    assert "GPL-2" in text("libx264*") and "Version 2, June 1991" in text("common-licenses*")
    assert "Python Software Foundation" in text("python 3*")
