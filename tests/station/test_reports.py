import re
import subprocess
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from calibration.errors import InputError
from calibration.pictures import read_picture
from station.exams.catalogue import list_exams
from station.exams.corrections import add_note, exclude_frame, move_exam, set_grade, void_exam
from station.reports.report import write_report
from station.reports.sheet import Sheet
from station.reports.table import MARGIN
from station.reports.visits import Histories, pages
from tests.station.pictured import pictured_exam

TOMORROW = str(date.today() + timedelta(days=1))


@pytest.fixture
def exams(tmp_path):
    return tmp_path / "exams"


@pytest.fixture
def report(tmp_path):
    def texts(*places, **options):
        write_report(places, tmp_path / "report.pdf", overwrite=True, **options)
        return [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages]

    return texts


def test_a_full_visit_fits_one_letter_page_and_follows_corrections(exams, report, tmp_path):
    pictured_exam(exams, "debris", instrument="doane", model="d", recorded="2023-05-01")
    pictured_exam(exams, None, recorded="2023-09-01", eye="left")
    pictured_exam(exams, "open_meshwork", recorded="2023-12-01", model="b")
    right = pictured_exam(exams, temperature_c=21.5, profile="matching", model="b")
    left = pictured_exam(exams, subject="P9", profile="matching", model="b")
    move_exam(left, "p1", "left", "AB", "mistyped")
    set_grade(right, "wave", "Dr Müller")
    set_grade(left, "amorphous", "Dr Ó", "Even and blue-white.")
    exclude_frame(right, 3, "AB", "lash")
    add_note(right, "Drops at noon.", "AB")

    (text,) = report(left, right, paper="Letter")

    assert [round(side) for side in PdfReader(tmp_path / "report.pdf").pages[0].mediabox[2:]] == [612, 792]
    assert text.index("Right eye (OD)") < text.index("Left eye (OS)")
    for expected in [
        *(
            "Tear film report",
            "1 Mar 2024",
            "Confirmed by Dr Müller",
            "Overridden by Dr Ó",
            "model put wave first",
        ),
        *("Even and blue-white.", "Drops at noon.", "21.5 °C, 40% humidity", "5 frames", "1 excluded"),
        *("Best frame, at 1.0 s", "64 nm", "55–73 nm", "trained on simulation", "for a clinician to weigh"),
        *("1 May 2023", "instrument changed", "model changed"),
    ]:
        assert expected in text
    assert "P9" not in text


def test_an_ungradable_undated_exam_says_so_and_no_nanometres_appear_without_a_matching_profile(
    exams, report
):
    pictured_exam(exams, None, recorded=None, visit="first")
    pictured_exam(exams, recorded=None, eye="left", profile="other", visit="First")
    (text,) = report(exams)
    for expected in ("Undated", "No grade", "too dark", "Computed, unreviewed", "does not hold"):
        assert expected in text
    assert not re.search(r"\bnm\b|mm²|\d [A-Z][a-z]{2} 20\d\d", text)


@pytest.mark.parametrize(("exact", "levels"), [(True, 0), (False, 2)])
def test_a_picture_is_printed_upright_unmirrored_and_in_its_place(tmp_path, exact, levels):
    corners = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]], np.uint8)
    sheet = Sheet("A4")
    sheet.add_page()
    sheet.picture(40, 100, 200, 120, corners.repeat(30, 0).repeat(50, 1), exact)
    (tmp_path / "page.pdf").write_bytes(sheet.document.to_bytes())
    subprocess.run(
        ["pdftoppm", "-r", "72", "-png", "-singlefile", "page.pdf", "page"], cwd=tmp_path, check=True
    )
    printed = read_picture(tmp_path / "page.png")[np.ix_((105, 215), (45, 235))]
    assert np.abs(printed.astype(int) - corners).max() <= levels


def test_hebrew_runs_backwards_around_its_numbers():
    runs = Sheet("A4").type.runs("Dr אב 12.5 (גד), 3 x", bold=False)
    assert "".join(glyph.text for _, run in runs for glyph in run) == "Dr 3 ,)דג( 12.5 בא x"


def test_pages_never_mix_subjects_visits_or_simulations(exams):
    plans = [
        {"subject": "A"},
        {"subject": "a", "eye": "left"},
        {"subject": "A", "recorded": "2024-03-01T11:00"},
        {"subject": "A", "eye": "left", "recorded": "2024-04-01"},
        {"subject": "A", "eye": "left", "visit": "after drops"},
        {"subject": "A", "eye": None},
        {"subject": "B", "eye": "left"},
        {"subject": ""},
        {"subject": "", "eye": "left"},
    ]
    names = [pictured_exam(exams, **plan).name for plan in plans]
    found = list_exams(exams).exams
    found.append(found[0] | {"simulated": True, "id": "simulated", "subject": "B", "eye": "right"})
    laid_out = [[exam["id"] for exam in page] for page in pages(found)]
    alone = [names[0], *names[3:], "simulated"]
    assert sorted(laid_out) == sorted([names[1:3], *([name] for name in alone)])
    assert laid_out.index(names[1:3]) < laid_out.index(names[:1])


def test_a_trend_holds_only_the_subjects_earlier_real_dated_exams(exams):
    def days(exam):
        catalogue = list_exams(exams)
        page = [one for one in catalogue.exams if one["id"] == exam.name]
        return [(visit.day, visit.graded("right")["grade"]) for visit in Histories(catalogue).trend(page)]

    set_grade(pictured_exam(exams, recorded="2023-01-01"), "amorphous", "AB", "even")
    pictured_exam(exams, None, recorded="2023-01-01T12:00")
    void_exam(pictured_exam(exams, recorded="2023-02-01"), "AB", "wrong patient")
    move_exam(pictured_exam(exams, recorded="2023-03-01"), "P2", "right", "AB", "wrong patient")
    move_exam(pictured_exam(exams, recorded="2023-04-01", subject="P2"), "P1", "right", "AB", "mistyped")
    pictured_exam(exams, recorded="2023-05-01", trial={"title": "Drops"})
    undated, simulated = pictured_exam(exams, recorded=None), pictured_exam(exams, kind="simulator")
    now, later = pictured_exam(exams), pictured_exam(exams, recorded=TOMORROW)
    assert days(now) == [("2023-01-01", "amorphous"), ("2023-04-01", "wave"), ("2024-03-01", "wave")]
    assert days(later) == [*days(now), (TOMORROW, "wave")]
    assert days(undated) == days(simulated) == []


def test_long_text_goes_on_to_further_pages_and_stays_inside_them(exams, report, tmp_path, system_tool):
    exam = pictured_exam(exams, kind="simulator", subject="W" * 200, visit="week " * 40, operator="M" * 200)
    set_grade(exam, None, "Dr " + "W" * 190, "x" * 300)
    add_note(exam, " ".join(f"word{number}" for number in range(700)), "AB")
    texts = report(exam)
    assert len(texts) > 1
    assert all("Simulated exam" in text and f"of {len(texts)}" in text for text in texts)
    assert re.findall(r"word(\d+)", " ".join(texts)) == [str(number) for number in range(700)]
    command = [system_tool("pdftotext"), "-bbox", tmp_path / "report.pdf", "-"]
    boxes = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < 595.3 - MARGIN + 2


def test_text_is_never_mathematics_and_other_scripts_print(exams, tmp_path, system_tool):
    exam = pictured_exam(exams, subject="Zoë Νίκος 王小明 김민수")
    add_note(exam, "$\\frac{ for $5, $x^2$ {nb} **a**\x00 \U0010fffd\nمحمد", "AB")
    output = write_report([exam], tmp_path / "r.pdf")
    command = [system_tool("pdftotext"), "-enc", "UTF-8", tmp_path / "r.pdf", "-"]
    text = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    for expected in ("Zoë Νίκος", "$\\frac{ for $5, $x^2$ {nb} **a**", "محمد", "[U+10FFFD]"):
        assert expected in text
    assert "U+10FFFD" in output.remarks[0]
    if "U+738B" in output.remarks[0]:
        pytest.skip("no Chinese font is installed")
    assert "王小明" in text


@settings(deadline=None, max_examples=30)
@given(st.text("aW é王.\n", max_size=80), st.integers(20, 200))
def test_wrapping_loses_no_letter_and_keeps_the_width(text, width):
    sheet = Sheet("A4")
    sheet.add_page()
    lines = sheet.lines(text, width)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(sheet.measure(line) <= width + 2 or len(line) == 1 for line in lines)


def test_a_void_or_damaged_exam_gives_no_file(exams, tmp_path):
    void, damaged = pictured_exam(exams), pictured_exam(exams)
    void_exam(void, "AB", "wrong patient")
    (damaged / "frames" / "3.png").unlink()
    for exam, why in ((void, "it is void"), (damaged, "is missing"), (tmp_path / "no", "does not exist")):
        with pytest.raises(InputError, match=why):
            write_report([exam], tmp_path / "out" / "r.pdf")
    assert not (tmp_path / "out").exists()


def test_the_command_writes_a4_and_overwrites_nothing(exams, tmp_path, interblink):
    command = ("report", pictured_exam(exams), "--out", tmp_path / "r.pdf")
    assert interblink(*command).returncode == 0
    assert round(PdfReader(tmp_path / "r.pdf").pages[0].mediabox.height) == 842
    first, again = (tmp_path / "r.pdf").read_bytes(), interblink(*command, "--paper", "letter")
    assert (again.returncode, "--overwrite" in again.stderr) == (1, True)
    assert (tmp_path / "r.pdf").read_bytes() == first
