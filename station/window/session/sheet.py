"""A subject's measurements: a row for each figure and eye, and a column for each visit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Never

from station.exams.findings import result_in_words
from station.exams.measurement import Figure
from station.exams.measurements import FIGURES, FOLLOWED, MEASUREMENTS
from station.exams.measurements.blinks import shown_rate
from station.exams.series import Series
from station.exams.summary import Overview
from station.exams.visits import Visit, visits_of
from station.text import Eye

_EYES: tuple[Eye | None, ...] = ("right", "left", None)
_BLINK_RATE = next(
    replace(one, value=shown_rate, series=Series(one.name, "Blinks a minute", ""))
    for one in FIGURES
    if one.name == "blinks_per_minute"
)


@dataclass(frozen=True)
class Cell:
    exam: Overview
    text: str
    value: float | None = None  # only one that may be compared
    flagged: bool = False
    change: Literal["", "↑", "↓"] = ""  # since the value before, by more than repeats differ
    unconfirmed: bool = False


@dataclass(frozen=True)
class Row:
    title: str
    eye: Eye | None
    cells: list[Cell | None]
    series: Series | None = None  # None for the grade
    key: str = ""  # of its measurement


def _figure_cells(
    figure: Figure[Never], key: str, eye: Eye | None, visits: list[Visit]
) -> Iterator[Cell | None]:
    series, before = figure.series, None
    assert series
    for visit in visits:
        if exam := visit.source(figure, eye):
            value = figure.comparable(exam)
            cell = Cell(exam, figure.written(exam) or "", value, unconfirmed=figure.is_unconfirmed(exam))
            if value is not None:
                moved = before is not None and series.differs(before, value)
                change: Literal["", "↑", "↓"] = "" if not moved else "↑" if value > (before or 0) else "↓"
                cell, before = replace(cell, flagged=series.flagged(value), change=change), value
            yield cell
        else:  # a test that gave no figure can still be opened
            tried = visit.taken(key.replace("_", "-"), eye)
            yield Cell(tried[-1], "not measured") if tried else None


def _grade_cell(exam: Overview | None) -> Cell | None:
    return exam and Cell(exam, result_in_words(exam), unconfirmed=exam["standing"] == "unreviewed")


class Sheet:
    """Rows with nothing in them are left out."""

    def __init__(self, exams: Sequence[Overview]) -> None:
        self.visits = visits = visits_of(exams)
        keys = {figure.name: one.key for one in MEASUREMENTS for figure in one.figures}
        figures = [
            Row(
                one.series.title,
                eye,
                list(_figure_cells(one, keys[one.name], eye, visits)),
                one.series,
                keys[one.name],
            )
            for one in (*FOLLOWED, _BLINK_RATE)
            if one.series
            for eye in (_EYES if one.series.of_eye else (None,))
        ]
        grades = [
            Row("Lipid pattern", eye, [_grade_cell(one.graded(eye)) for one in visits]) for eye in _EYES
        ]
        with_cut_off = [row for row in figures if row.series and row.series.cut_off]
        rest = [row for row in figures if not (row.series and row.series.cut_off)]
        self.rows = [row for row in (*with_cut_off, *grades, *rest) if any(row.cells)]
