"""Writing an exam's folder: each file is whole on the disk before the record that names it."""

import contextlib
import json
import secrets
import shutil
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Self, cast

from calibration.errors import InputError
from calibration.files import move
from calibration.locks import locked
from calibration.source_facts import SourceFacts
from station.exams.files import Files, NewFiles
from station.exams.jobs import Job, Method, Outcome
from station.exams.journal import Journal, utc_now
from station.exams.overview import write_overview
from station.exams.plan import LONGEST_EXAM_S, ExamPlan
from station.exams.records import ActRecord, Manifest, Record, StartRecord
from station.exams.stored import (
    FORMAT,
    FORMAT_VERSION,
    JOURNAL,
    MANIFEST,
    StoredExam,
    open_exam,
    require_exam,
)
from station.exams.summary import NO_RESULT, NO_SPREAD
from station.places import require_not_gone
from station.text import parse_eye

RESERVE_BYTES = 50_000_000  # an exam stops while there is still room for its last results
USUAL_SIZE = (1280, 1024)
USUAL_EXAM_S = 60.0
_GATHERED_S = 0.25
_MOST_OPEN = 64  # files


def _bytes_per_second(size: Sequence[int]) -> float:
    """Four PNG frames at a byte and a half a pixel, and thirty JPEGs at a tenth."""
    return (4 * 1.5 + 30 * 0.1) * size[0] * size[1]


def free_bytes(folder: Path) -> int:
    """Room for exams in a folder, which need not exist yet."""
    folder = folder.absolute()
    existing = next((place for place in (folder, *folder.parents) if place.exists()), folder)
    return shutil.disk_usage(existing).free - RESERVE_BYTES


def exams_that_fit(folder: Path) -> int:
    """How many more one-minute live exams there is room for."""
    return max(0, int(free_bytes(folder) / (_bytes_per_second(USUAL_SIZE) * USUAL_EXAM_S)))


class ExamStore:
    """An exam open for appending. No one else can write to it until this is closed."""

    def __init__(self, folder: Path) -> None:
        require_exam(folder)
        with contextlib.ExitStack() as held:
            held.enter_context(locked(folder / JOURNAL))
            manifest = open_exam(folder).manifest  # writing on would hide damage
            self._journal = held.enter_context(Journal[Record](folder / JOURNAL))
            self._held = held.pop_all()
        self.exam = StoredExam(folder, manifest, self._journal.records)
        self.listener: Callable[[Record], object] | None = None  # told of each record once it is on the disk
        self.gathering = False  # many records share a flush: for work that can be done again
        self._files, self._due_at = NewFiles(folder), 0.0

    def append(self, record: Record, files: Files | None = None) -> None:
        if files:
            self.require_in_place()
            record["files"] = self._files.write(files)
        self._journal.add(record)
        self.flush_if_due()

    def flush_if_due(self) -> None:
        if not self.gathering or time.monotonic() > self._due_at or len(self._files.unflushed) >= _MOST_OPEN:
            self.flush()

    def flush(self) -> None:
        self._due_at = time.monotonic() + _GATHERED_S
        for record in self._journal.flush(first=self._files.flush):
            if self.listener:
                self.listener(record)

    def act(self, who: str, record: ActRecord, files: Files | None = None) -> None:
        """Append something that a person did."""
        record["who"], record["utc"] = who, utc_now()
        self.append(record, files)
        self.flush()

    def keep_outcome(self, run: int, job: Job, outcome: Outcome, **timing: float) -> None:
        if job.role == "clip":
            stem, head = (
                f"clip{job.number:04}",
                {"kind": "spread", "run": run, "clip": job.number, **NO_SPREAD},
            )
        else:
            stem, head = (
                f"{job.number:06}",
                {"kind": "result", "run": run, "frame": job.number, **NO_RESULT, **timing},
            )
        files = {role: (f"runs/{run}/{stem}-{role}.npz", data) for role, data in outcome.files.items()}
        self.append(cast(Record, {**head, **outcome.facts}), files)

    def require_in_place(self) -> None:
        if not (self.exam.folder / JOURNAL).is_file():
            raise InputError(
                f"{self.exam.folder} was moved, renamed or deleted while it was being written, so the"
                " work was stopped. What came before that is kept in it."
            )

    def close(self) -> None:
        with self._held, contextlib.suppress(OSError):  # readers do without a current overview
            self.flush()
            write_overview(self.exam)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def create_exam(plan: ExamPlan, source_facts: SourceFacts, method: Method) -> ExamStore:
    """A new exam, whose folder appears whole or not at all and is not named after the subject."""
    if not plan.duration_s and (length_s := source_facts.get("duration_s") or 0) > LONGEST_EXAM_S:
        raise InputError(
            f"The recording lasts {length_s / 60:.0f} minutes, and an exam at most"
            f" {LONGEST_EXAM_S / 60:.0f}. Cut it, or give its true frame rate."
        )
    if at_home := plan.folder == plan.data_folder:
        require_not_gone(plan.folder)
    now = datetime.now(UTC)
    name = f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
    folder = plan.folder.absolute() / name
    draft = folder.with_name(f".{name}")
    manifest = _manifest(name, now, plan, source_facts)
    try:
        _require_room(plan, source_facts.get("size"))
        files = {"manifest": (MANIFEST, json.dumps(manifest, indent=1).encode()), **method.files()}
        start: StartRecord = {
            "kind": "start",
            "who": plan.who,
            "utc": utc_now(),
            "run": 1,
            **method.identities,
        }
        with contextlib.ExitStack() as afterwards:
            afterwards.callback((new := NewFiles(draft)).flush)
            start["files"] = new.write(files)
        with Journal[Record](draft / JOURNAL, create=True) as journal:
            journal.append(start)
        write_overview(StoredExam(draft, manifest, journal.records))
        move(draft, folder)
    except OSError as error:
        shutil.rmtree(draft, ignore_errors=True)
        raise InputError(
            f"Exams cannot be kept in {plan.folder} ({error.strerror}). Choose another folder."
        ) from None
    if at_home:
        require_not_gone(plan.folder)  # so that it is noted from its first exam on
    return ExamStore(folder)


def _require_room(plan: ExamPlan, size: list[int] | None) -> None:
    live = plan.source.kind == "live"  # anything else can be run again, so it may try
    needed = (
        _bytes_per_second(size or USUAL_SIZE) * (plan.duration_s or USUAL_EXAM_S) if live else RESERVE_BYTES
    )
    if (free := free_bytes(plan.folder)) < needed:
        raise InputError(
            f"The disk that holds {plan.folder} is too full for an exam. Free {(needed - free) / 1e6:.0f} MB"
            " or choose another folder."
        )


def _manifest(name: str, now: datetime, plan: ExamPlan, source_facts: SourceFacts) -> Manifest:
    if plan.source.kind == "recording":
        recorded = plan.recorded or source_facts["recorded"]
    else:
        recorded = now.astimezone().isoformat(timespec="seconds")
    source = source_facts.copy()
    if plan.anonymous:
        source.pop("location", None)
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "software": f"interblink {version('interblink')}",
        "id": name,
        "recorded": recorded,
        "simulated": plan.source.kind == "simulator" or source.get("simulated", False),
        "operator": plan.who,
        "instrument": plan.instrument,
        "subject": plan.subject,
        "eye": parse_eye(plan.eye),
        "visit": plan.visit,
        "trial": plan.trial,
        "anonymous": plan.anonymous,
        "duration_s": plan.duration_s,
        "good_interblinks": plan.good_interblinks,
        "prompt_every_s": plan.prompt_every_s,
        "source": source,
        "test": plan.test,
    }
