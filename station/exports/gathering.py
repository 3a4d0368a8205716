"""Which exams go into a report or an export, and which are kept with them."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from calibration.errors import InputError
from station.exams.catalogue import Catalogue, by_date, first_spellings, list_exams
from station.exams.overview import read_overview
from station.exams.stored import StoredExam, is_exam, open_exam
from station.exams.summary import Overview, Summary
from station.exports.columns import Column
from station.exports.disclosure import person
from station.settings import load_settings
from station.text import tidy_name

_WANTED = "Give an exam, a folder of exams or a trial."


class Keeper:
    """Reads the exams of one output. Whoever keeps exams by rules of their own adds these in a subclass."""

    def __init__(self) -> None:
        self.damage: list[str] = []  # to whatever else is kept with the exams that were read
        self._read: dict[Path, Overview] = {}

    def read(self, folder: Path) -> Overview:
        if (place := folder.resolve()) not in self._read:
            self._read[place] = read_overview(folder)
        return {**self._read[place], "exam": str(folder)}

    def home(self, folder: Path) -> Path | None:
        """The folder that holds all the exams kept with this one."""
        return None

    def columns(self, exams: Sequence[Overview]) -> list[Column[Overview]]:
        """Those that it adds to a table of these exams; for no exams, all that it may add."""
        return []

    def instance(self, exam: Overview) -> int | None:
        """A number among its subject's exams that this one will always keep."""
        return None

    def dicom_tags(self, exam: Overview) -> dict[str, str]:
        return {}

    def put_on_record(self, exams: Sequence[Overview], form: str, who: str) -> None:
        """Called before the files appear, which they do not if it raises."""
        if any(exam["trial"] for exam in exams):
            raise InputError(
                "A trial must log its outputs. Import this function from `station.trials.outputs`."
            )


@dataclass
class Output:
    exams: list[Overview] = field(default_factory=list)  # those that went in, oldest first
    files: list[Path] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # for the user to know, such as that an exam is void
    failures: list[str] = field(default_factory=list)  # why something that belongs there is missing
    filed: Catalogue = field(default_factory=lambda: Catalogue([], {}), repr=False)  # all kept with them

    def leave_out(self, objection: Callable[[Overview], str | None], failed: bool) -> None:
        """Drop each exam to which there is an objection. It is an InputError if none is left."""
        judged, told = (
            [(exam, objection(exam)) for exam in self.exams],
            self.failures if failed else self.remarks,
        )
        told += [f"{exam['exam']} is left out: {why}" for exam, why in judged if why]
        self.exams = [exam for exam, why in judged if not why]
        if not self.exams:
            raise InputError(f"Nothing was written. {told[-1]}")


def gather(places: Sequence[Path], keeper: Keeper, include_void: bool = False) -> Output:
    """Each exam at or under the places, once, with its subject as that was first spelt."""
    failures: list[str] = []
    found: dict[str, Overview] = {}
    for place in places:
        catalogue = list_exams(place, keeper.read)
        if not catalogue.exams and not catalogue.unreadable:
            raise InputError(f"{place} {'holds no exam' if place.exists() else 'does not exist'}. {_WANTED}")
        failures += catalogue.unreadable.values()
        for exam in catalogue.exams:
            first = found.setdefault(exam["id"], exam)
            if first != {**exam, "exam": first["exam"]}:
                raise InputError(f"{first['exam']} and {exam['exam']} are differing copies. Give only one.")
    if not found:
        raise InputError(failures[0] if failures else _WANTED)
    output = Output(by_date(found.values()), failures=list(dict.fromkeys(failures + keeper.damage)))
    output.filed = filed_with(output.exams, keeper)
    spellings = first_spellings((person(exam), exam["id"], exam["subject"]) for exam in output.filed.exams)
    output.exams = [{**exam, "subject": tidy_name(spellings[person(exam)])} for exam in output.exams]
    if not include_void:
        output.leave_out(lambda exam: "it is void." if exam["void"] else None, failed=False)
    return output


def filed_with(
    exams: Sequence[Overview], keeper: Keeper | None = None, under: Path | None = None
) -> Catalogue:
    """These exams and all those `under` a folder: by default their home, the data folder, or beside them."""
    keeper, data_folder = keeper or Keeper(), load_settings().data_folder.resolve()
    trees, shelves = set(), set()
    for folder in (Path(exam["exam"]).resolve() for exam in exams):
        if tree := under or keeper.home(folder) or (folder.is_relative_to(data_folder) and data_folder):
            trees.add(tree)
        else:  # only one level, as the folder above may be a whole disk
            shelves.add(folder.parent)
    for inner in (inner for shelf in shelves for inner in shelf.glob("[!.]*")):
        with contextlib.suppress(PermissionError):
            trees.update([inner] if is_exam(inner) else [])
    catalogues = [list_exams(tree, keeper.read) for tree in trees]
    once = {exam["id"]: exam for group in (*(one.exams for one in catalogues), exams) for exam in group}
    unreadable = {folder: why for one in catalogues for folder, why in one.unreadable.items()}
    return Catalogue(by_date(once.values()), unreadable)


def opened(exam: Overview) -> tuple[StoredExam, Summary]:
    """An exam as it was gathered, with its frames."""
    stored = open_exam(Path(exam["exam"]))
    return stored, {"selected": stored.summary(exam["run"])["selected"], **exam}
