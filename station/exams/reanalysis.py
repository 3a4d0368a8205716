"""Analysing a stored exam again, as a new run beside the earlier ones."""

from collections.abc import Callable
from pathlib import Path

from station.exams.jobs import Job, Method, load_method
from station.exams.people import acting_person, refuse_identifiers
from station.exams.records import Calibrated, RunRecord
from station.exams.store import ExamStore
from station.exams.stored import StoredExam
from station.text import checked_text


def reanalyse(
    folder: Path,
    who: str,
    model: Path | Method | None = None,
    reason: str = "",
    progress: Callable[[int, int], None] | None = None,
) -> StoredExam:
    """Grade every selected frame and measure every clip, in this process, keeping the exam's own profile.

    With no `model` the latest run's is used, which gives an interrupted exam its missing results.
    `progress` is told how many jobs are done, and of how many. A run that is cut short is never shown.
    """
    from calibration.profile import profile_from_bytes
    from station.checks import passed_days
    from station.exams.analyser import DirectAnalyser

    reason = checked_text(reason, what="reason")
    with ExamStore(folder) as store:
        exam = store.exam
        earlier, of = exam.summary(), exam.by_kind()
        if earlier["trial"]:
            refuse_identifiers(reason, "The reason")
        instrument, old = earlier["instrument"], earlier["model"]
        given = load_method(instrument, model) if isinstance(model, Path) else model
        data, new = (given.model, given.identities["model"]) if given else (exam.file("model") or b"", old)
        identities, profile = Calibrated(model=new, profile=earlier["profile"]), exam.file("profile")
        begun: list[Calibrated] = [*of["start"], *of["run"]]
        if profile and "profile_passed" in begun[-1]:  # the day's check may have come after the exam
            days = {*begun[-1]["profile_passed"], *passed_days(profile_from_bytes(profile))}
            identities["profile_passed"] = sorted(days)
        method = Method(instrument, data, profile, identities)
        analyser, run = DirectAnalyser(method), 2 + len(of["run"])
        change: RunRecord = {
            "kind": "run",
            "run": run,
            **method.identities,
            "old": old,
            "new": new,
            "reason": reason,
        }
        store.act(acting_person(who, earlier["anonymous"]), change, method.files(f"runs/{run}/"))
        jobs = [Job.of(exam, frame) for frame in of["frame"] if frame["selected"]]
        jobs += [Job.of(exam, clip) for clip in of["clip"]]
        store.gathering = True
        outcomes = analyser.answers(job.question() for job in jobs)
        for done, (job, outcome) in enumerate(zip(jobs, outcomes, strict=True), 1):
            store.keep_outcome(run, job, outcome)
            if progress:
                progress(done, len(jobs))
        store.append({"kind": "run_end", "run": run})
        store.flush()
    return exam
