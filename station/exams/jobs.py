"""The work that an exam hands to analysis, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from analysis.settings import MOST_AT_ONCE
from calibration.errors import InputError
from calibration.source_facts import SourceFacts
from station.exams.files import Files
from station.exams.records import Calibrated, ClipRecord, FrameRecord, Test, which_test
from station.exams.stored import StoredExam

Role = Literal["picture", "clip"]

JOBS_AHEAD = 3 * MOST_AT_ONCE  # so that the next is at hand, also while the exam is being flushed


@dataclass(frozen=True)
class Method:
    """The model and instrument profile of a run, as the bytes of their files."""

    instrument: str
    model: bytes
    profile: bytes | None
    identities: Calibrated

    def files(self, folder: str = "") -> Files:
        contents = {"model": self.model, "profile": self.profile}
        return {role: (f"{folder}{role}.npz", data) for role, data in contents.items() if data}


def load_method(instrument: str, model_file: Path | None = None, profile_file: Path | None = None) -> Method:
    from analysis.model import load_model

    model, profile = load_model(instrument, model_file), None
    if profile_file:
        from calibration.profile import load_profile

        if (profile := load_profile(profile_file)).instrument != instrument:
            raise InputError(
                f"{profile_file} is a {profile.instrument} profile. Choose one for the {instrument}."
            )
    identities = Calibrated(model=model.identity(), profile=None)
    if profile:
        from station.checks import passed_days

        identities |= {"profile": profile.identity(), "profile_passed": passed_days(profile)}
    return Method(instrument, model.to_bytes(), profile.to_bytes() if profile else None, identities)


@dataclass(frozen=True)
class Moment:
    """Where a picture stands in its exam."""

    time_s: float = 0.0
    first: bool = True  # of those that are analysed
    after_break: bool = False  # a blink or a stall came since the one before
    drifted: bool = False  # the camera's exposure or colour had changed since the exam began


@dataclass(frozen=True)
class Question:
    """A job with all that a process without the exam needs."""

    role: Role
    data: bytes  # a picture's file, or a clip's address
    source: SourceFacts
    test: Test
    moment: Moment


@dataclass(frozen=True, eq=False)
class Job:
    """A stored picture or clip. It names its file, so that a long queue takes no memory."""

    exam: StoredExam
    role: Role
    number: int
    moment: Moment = Moment()

    @classmethod
    def of(cls, exam: StoredExam, record: FrameRecord | ClipRecord) -> "Job":
        if record["kind"] == "clip":
            return cls(exam, "clip", record["clip"])
        first, after_break = True, False
        for place in reversed(range(record.get("n", len(exam.records)) - 1)):  # a new record has no number
            before = exam.records[place]
            if before["kind"] == "frame" and before["selected"]:
                first = False
                break
            after_break |= before["kind"] == "blink" or (
                before["kind"] == "notice" and before["what"] == "stalled"
            )
        return cls(
            exam, "picture", record["frame"], Moment(record["time_s"], first, after_break, record["drifted"])
        )

    def question(self) -> Question:
        if self.role == "clip":
            from station.exams.film import clip_address

            data = clip_address(self.exam.folder, self.exam.clip(self.number))
        else:
            data = self.exam.file("picture", self.number) or b""
        return Question(
            self.role, data, self.exam.manifest["source"], which_test(self.exam.manifest), self.moment
        )


@dataclass(frozen=True)
class Outcome:
    facts: Mapping[str, object]  # keys of a result, or of a spread
    files: dict[str, bytes] = field(default_factory=dict)  # by role: `map`, `thickness`


def failed_outcome(role: Role) -> Outcome:
    reason = f"The analysis failed on this {role}, so it was passed over."
    return Outcome({"status": "ungradable", "reason": reason} if role == "picture" else {"reason": reason})


class Analyser(Protocol):
    """Each job that is submitted comes back from `collect` exactly once. An exam's pictures go in order."""

    @property
    def waiting(self) -> int:
        """How many jobs may still come back."""

    def submit(self, job: Job) -> None: ...

    def collect(self, wait_s: float) -> list[tuple[Job, Outcome]]:
        """What is done. If nothing is, waits at most `wait_s` for something."""
