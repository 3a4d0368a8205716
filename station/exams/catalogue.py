"""The exams under a folder, found by looking: there is no index to fall out of step with a copied folder."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TypeVar

from calibration.errors import InputError
from station.exams.overview import read_overview
from station.exams.stored import is_exam
from station.exams.summary import Overview
from station.text import subject_key

Exam = TypeVar("Exam", bound=Overview)
Person = TypeVar("Person")


@dataclass(frozen=True)
class Catalogue:
    exams: list[Overview]  # from `read_overview`; oldest first, and undated ones before all others
    unreadable: dict[Path, str]  # an exam's folder, and why

    def history(self, subject: str, eye: str | None = None) -> list[Overview]:
        """A subject's exams as they now stand: never a simulated or a void one."""
        key = subject_key(subject)
        return [
            exam
            for exam in self._of_patients()
            if subject_key(exam["subject"]) == key and eye in (None, exam["eye"])
        ]

    def subjects(self) -> list[str]:
        spellings = {subject_key(exam["subject"]): exam["subject"] for exam in self._of_patients()}
        return [spellings[key] for key in sorted(spellings)]

    def _of_patients(self) -> Iterator[Overview]:
        return (exam for exam in self.exams if exam["subject"] and not exam["simulated"] and not exam["void"])


def find_exams(folder: Path) -> Iterator[Path]:
    """The folder itself if it is an exam, else every exam at any depth below it."""
    if is_exam(folder):
        yield folder
    elif folder.is_dir():
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
        for name in names:
            if not name.startswith("."):
                with contextlib.suppress(PermissionError):  # another user's private exam, or lost+found
                    yield from find_exams(folder / name)


def by_date(exams: Iterable[Exam]) -> list[Exam]:
    def moment(exam: Overview) -> tuple[float, str]:
        if not exam["recorded"]:
            return float("-inf"), exam["id"]
        when = datetime.fromisoformat(exam["recorded"])
        return when.replace(tzinfo=when.tzinfo or UTC).timestamp(), exam["id"]

    return sorted(exams, key=moment)


def first_spellings(exams: Iterable[tuple[Person, str, str]]) -> dict[Person, str]:
    """From each exam's person, id and subject. An id begins with the time."""
    in_order = sorted(exams, key=lambda exam: (exam[1].rpartition("-")[0], exam[2]))
    return {person: subject for person, _, subject in reversed(in_order)}


def list_exams(folder: Path, read: Callable[[Path], Overview] = read_overview) -> Catalogue:
    """Reads no picture."""
    exams, unreadable = [], {}
    for exam in find_exams(folder):
        try:
            exams.append(read(exam))
        except (InputError, OSError) as error:
            unreadable[exam] = str(error)
    return Catalogue(by_date(exams), unreadable)


def list_data_folder(folder: Path) -> Catalogue:
    """The same, and it leaves the next listing quick."""
    return list_exams(folder, partial(read_overview, renew=True))
