"""A batch from its recordings to `summary.csv`. Its only state is the exams that it has finished."""

import contextlib
import itertools
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from analysis.tables import table_bytes
from calibration.errors import InputError
from calibration.files import make_folder, write_atomically
from calibration.locks import locked
from station.archive.analysing import Result, Task, name_key
from station.archive.recordings import Recording
from station.archive.renaming import Orphans
from station.archive.workers import on_cluster, on_cores, usable_cores
from station.exams.catalogue import first_spellings
from station.exams.erasing import SummaryRecord
from station.exams.jobs import load_method
from station.exams.journal import Journal, sha256, utc_now
from station.exams.measurements.break_up import BREAK_UP
from station.exams.overview import read_overview
from station.exams.people import acting_person
from station.exams.records import Test
from station.exports.columns import EXAM_COLUMNS
from station.places import BATCH_DRAFTS, BATCH_LOG, BATCH_SUMMARY
from station.text import subject_key

EXAMS = "exams"
_FIRST = ("recording", "status", "grade", "reason", "subject", "eye", "visit", "date", "remark", "exam")
HEADING = tuple(dict.fromkeys([*_FIRST, *(column.name for column in EXAM_COLUMNS)]))

Row = dict[str, str | float]


@dataclass(frozen=True)
class Batch:
    instrument: str
    out: Path
    model: Path | None = None  # None: the starter model
    profile: Path | None = None
    operator: str = ""
    jobs: int | None = None  # None: one for each core
    scheduler: str | None = None
    test: Test = "lipid"


def run_batch(
    batch: Batch,
    recordings: list[Recording],
    finished: Callable[[Row, bool], None] = lambda row, worked: None,
    say: Callable[[str], None] = lambda text: None,
) -> list[Row]:
    """The summary's rows. `finished` gets each as it comes, and whether it took any work this time."""
    out = batch.out.resolve()
    method = load_method(batch.instrument, batch.model, batch.profile)
    operator = acting_person(batch.operator)
    # The log's lock keeps a second batch out of this folder.
    with locked(make_folder(out) / BATCH_LOG), Journal[SummaryRecord](out / BATCH_LOG, create=True) as log:
        shutil.rmtree(out / BATCH_DRAFTS, ignore_errors=True)
        drafts = make_folder(out / BATCH_DRAFTS / secrets.token_hex(4))
        try:
            # Workers read these copies: they may not see the originals, which may also change meanwhile.
            files = {role: drafts / name for role, (name, _) in method.files().items()}
            for name, data in method.files().values():
                write_atomically(drafts / name, data)
            earlier = defaultdict(list)
            for folder in sorted(make_folder(out / EXAMS).iterdir()):
                earlier[folder.name.partition("-")[0]].append(folder)
            shared = (batch.instrument, files["model"], files.get("profile"), operator, out / EXAMS, drafts)
            # The longest go first, so that no core is left alone with one at the end.
            tasks = [
                Task(recording, *shared, tuple(earlier[name_key(recording)]), batch.test)
                for recording in sorted(recordings, key=lambda recording: -recording.size_bytes)
            ]
            results = (
                on_cluster(tasks, batch.scheduler, say)
                if batch.scheduler
                else on_cores(tasks, batch.jobs or usable_cores())
            )
            done, rows = {}, {}
            with contextlib.closing(results):
                for task, result in results:
                    done[task] = result
                    rows[task.recording] = _row(task.recording, result)
                    finished(rows[task.recording], result.worked)
            claimed = {folder for task in tasks for folder in task.earlier}
            unclaimed = [folder for group in earlier.values() for folder in group if folder not in claimed]
            orphans = Orphans(
                unclaimed, {place for one in recordings for place in (one.path, one.path.parent)}, batch.test
            )
            for task in sorted(done, key=lambda task: bool(task.earlier)) if unclaimed else ():
                done[task] = orphans.settle(task, done[task])
                rows[task.recording] = _row(task.recording, done[task])
        finally:
            shutil.rmtree(out / BATCH_DRAFTS, ignore_errors=True)
        for row in (rows[task.recording] for task in tasks if done[task].corrected):
            whose = ", ".join(str(row[key]) for key in ("subject", "eye", "date") if row[key])
            say(f"Corrected {row['recording']}: it is now {whose}.")
        in_order = _spelt_alike([rows[recording] for recording in recordings])
        _write_summary(out / BATCH_SUMMARY, in_order, log, say)
    return in_order


def labels_row(recording: Recording) -> Row:
    labels = {key: getattr(recording, key) or "" for key in ("subject", "eye", "visit", "date", "remark")}
    return {"recording": recording.name, **labels}


def _row(recording: Recording, result: Result) -> Row:
    row: Row = dict.fromkeys(HEADING, "") | labels_row(recording) | {"date": recording.date[:10]}
    if result.exam is None:
        return row | {
            "status": "unreadable",
            "reason": result.failure.encode(errors="backslashreplace").decode(),
        }
    exam = read_overview(result.exam)
    row |= {column.name: column.cell(exam) for column in EXAM_COLUMNS}
    notices = " ".join([recording.remark, *(notice["text"] for notice in exam["notices"])]).strip()
    row |= {"status": "graded" if exam["grade"] else "ungradable", "remark": notices}
    if exam["test"] == "break-up":
        status = (
            "timed" if exam["break_up"]["breaks"] else "no break" if exam["break_up"]["tries"] else "untimed"
        )
        row |= {"status": status, "reason": BREAK_UP.words(exam) or ""}
    if exam["void"]:
        row |= {"status": "void", "grade": "", "reason": exam["void"]["reason"]}
    return row | {"exam": f"{EXAMS}/{result.exam.name}"}


def _spelt_alike(rows: list[Row]) -> list[Row]:
    """As in an export, or a spreadsheet would take p1 and P1 for two subjects."""
    named = [(subject_key(str(row["subject"])), str(row["exam_id"]), str(row["subject"])) for row in rows]
    spellings = first_spellings(one for one in named if one[1])
    return [
        row | {"subject": spellings.get(key, own)} for row, (key, _, own) in zip(rows, named, strict=True)
    ]


def _write_summary(
    file: Path, rows: list[Row], log: Journal[SummaryRecord], say: Callable[[str], None]
) -> None:
    """A summary that no batch wrote, or that someone has added to, is set aside and not overwritten."""
    table = table_bytes([HEADING, *([row[name] for name in HEADING] for row in rows)])
    try:
        if file.exists() and sha256(file.read_bytes()) not in (record["sha256"] for record in log.records):
            names = (file.with_stem(f"{file.stem}-kept-{number}") for number in itertools.count(1))
            kept = file.rename(next(name for name in names if not name.exists()))
            say(f"The {BATCH_SUMMARY} that was there is not as a batch left it, and is kept as {kept.name}.")
        log.append({"kind": "summary", "utc": utc_now(), "sha256": sha256(table)})
        write_atomically(file, table)
    except OSError as error:
        raise InputError(
            f"{file} cannot be written ({error.strerror}). The exams are kept: close it and run again."
        ) from None
