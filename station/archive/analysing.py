"""Bringing one recording's exam up to date. Every worker, here or on a cluster, runs this one function."""

import functools
import hashlib
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path

import cv2

from calibration.errors import InputError
from calibration.files import move
from station.archive.recordings import Recording, fingerprint
from station.exams.corrections import move_exam, set_date, void_exam
from station.exams.jobs import Method, load_method
from station.exams.overview import read_overview
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.reanalysis import reanalyse
from station.exams.records import Change, Test
from station.exams.stored import open_exam
from station.exams.summary import Overview

RELABELLED = "A later batch gave another subject or eye."
REDATED = "A later batch gave another date."
SUPERSEDED = "A later batch took this recording again, as it or its settings had changed."


@dataclass(frozen=True)
class Task:
    recording: Recording
    instrument: str
    model: Path
    profile: Path | None
    operator: str
    exams: Path  # where finished exams go
    drafts: Path  # where an exam grows, so that one cut short is never taken for a result
    earlier: tuple[Path, ...]  # the exams that other batches made of a recording of this name
    test: Test = "lipid"


@dataclass(frozen=True)
class Result:
    exam: Path | None
    worked: bool = True  # false if all was done before
    failure: str = ""
    corrected: bool = False  # its subject, eye or date


def name_key(recording: Recording) -> str:
    """An exam's folder is called `<name key>-<content and settings>-<visit and date>`."""
    return _key(recording.name)


def _key(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


_method = functools.lru_cache(maxsize=2)(load_method)


def analyse(task: Task) -> Result:
    """Safe to run twice, as a cluster may."""
    cv2.setNumThreads(1)  # the other cores have recordings of their own
    try:
        if not task.model.is_file():
            raise InputError(f"A worker cannot see {task.exams.parent}. Put it on storage that all share.")
        return _analyse(task, _method(task.instrument, task.model, task.profile))
    except InputError as error:
        return Result(None, failure=str(error))
    except OSError as error:
        return Result(None, failure=f"It could not be read or stored: {error}.")
    except Exception as error:  # one recording must not end a night's work
        return Result(None, failure=f"Its analysis failed ({type(error).__name__}: {error}).")


def _analyse(task: Task, method: Method) -> Result:
    recording = task.recording
    settings = (fingerprint(recording), task.instrument, recording.fps, method.identities["profile"])
    test = () if task.test == "lipid" else (task.test,)  # so lipid exams keep the names that they have
    stem = f"{name_key(recording)}-{_key(*settings, *test)}"
    own = task.exams / f"{stem}-{_key(recording.visit, recording.date)[:4]}"
    fitting = (exam for exam in task.earlier if exam.name.startswith(stem) and _fits(exam, recording))
    folder = next(fitting, own)
    worked = not folder.exists()
    if worked:
        _take(task, method, folder)
    if is_superseded(folder):
        void_exam(folder, task.operator, "A later batch went back to it.", void=False, by_batch=True)
    exam = read_overview(folder)
    if exam["model"]["sha256"] != method.identities["model"]["sha256"]:
        reanalyse(folder, task.operator, method, "A batch was run with another model.")
        worked = True
    _relabel(folder, task, exam)
    for other in task.earlier:
        if (
            other != folder
            and read_overview(other)["test"] == task.test
            and _is_current_exam_of(other, recording, stem)
        ):
            supersede(other, folder, task.operator)
    now = read_overview(folder)
    corrected = (now["subject"], now["eye"], now["recorded"]) != (
        exam["subject"],
        exam["eye"],
        exam["recorded"],
    )
    return Result(folder, worked, corrected=corrected and bool(task.earlier))


def _by_batch(record: Change) -> bool:
    """Exams from before that key tell it only by their reason."""
    return record.get("by_batch", record["reason"] in (RELABELLED, SUPERSEDED))


def is_superseded(folder: Path) -> bool:
    return bool(read_overview(folder)["void"]) and _by_batch(open_exam(folder).by_kind()["void"][-1])


def supersede(old: Path, new: Path, operator: str, same_eye: bool = True) -> None:
    """Where a person said whose eye it really is, that holds for the new exam too."""
    exam = open_exam(old)
    said = {"subject": exam.summary()["subject"]} | ({"eye": exam.summary()["eye"] or ""} if same_eye else {})
    for field, now in said.items():
        moves = [one for one in exam.by_kind()["move"] if one["old"].get(field) != one["new"].get(field)]
        if (
            moves
            and not _by_batch(moves[-1])
            and moves[-1]["old"].get(field) == read_overview(new).get(field)
        ):
            subject, eye = (now, None) if field == "subject" else (None, now)
            move_exam(new, subject, eye, moves[-1]["who"], moves[-1]["reason"])
    void_exam(old, operator, SUPERSEDED, by_batch=True)


def _fits(folder: Path, recording: Recording) -> bool:
    """A stored visit cannot be changed, but leaving it out of a later batch changes nothing."""
    return recording.visit in ("", read_overview(folder)["visit"]) and not is_superseded(folder)


def _take(task: Task, method: Method, folder: Path) -> None:
    from station.exams.running import take_exam

    recording = task.recording
    plan = ExamPlan(
        SourceChoice("recording", str(recording.path), recording.fps),
        task.instrument,
        task.drafts / secrets.token_hex(6),
        subject=recording.subject,
        eye=recording.eye,
        visit=recording.visit,
        operator=task.operator,
        recorded=recording.date or None,
        fast=True,
        test=task.test,
    )
    try:
        exam = take_exam(plan, method)
        if not exam.summary()["frames"]:
            raise InputError("None of its frames could be read.")
        if not folder.exists():
            move(exam.folder, folder)
    finally:
        shutil.rmtree(plan.folder, ignore_errors=True)


def _relabel(folder: Path, task: Task, now: Overview) -> None:
    """Only what changed since the last batch is applied, so that a person's correction stands."""
    given = task.recording
    if (
        given.subject in ("", now["subject"])
        and given.eye in (None, now["eye"])
        and given.date in ("", now["recorded"])
    ):
        return
    exam = open_exam(folder)
    subject, eye, date = exam.manifest["subject"], exam.manifest["eye"], exam.manifest["recorded"]
    for old, new in ((one["old"], one["new"]) for one in exam.by_kind()["move"] if _by_batch(one)):
        subject = subject if old["subject"] == new["subject"] else new["subject"]
        eye = eye if old["eye"] == new["eye"] else new["eye"]
    date = [date, *(one["new"] for one in exam.by_kind()["date"] if _by_batch(one))][-1]
    changed = (
        None if given.subject in ("", subject) else given.subject,
        None if given.eye == eye else given.eye,
    )
    move_exam(folder, *changed, task.operator, RELABELLED, by_batch=True)
    if given.date not in ("", date):
        set_date(folder, given.date, task.operator, REDATED, by_batch=True)


def _is_current_exam_of(folder: Path, recording: Recording, stem: str) -> bool:
    """Another archive may have a recording of the same name, whose exam is none of our business."""
    if read_overview(folder)["void"]:
        return False
    return folder.name.startswith(stem) or open_exam(folder).manifest["source"]["location"] == str(
        recording.path
    )
