"""Taking the protocol's exams, for the window and the command line alike.

step = choose_step(...); departures_before(...); attempt = begin_exam(...); (take its plan); attempt.finish()
"""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from calibration.errors import InputError
from station.exams.measurements.break_up import LONGEST_TRY_S
from station.exams.people import refuse_identifiers, staff_code
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.records import Departure, Link, Room, Test, TrialFacts
from station.exams.stored import open_exam, read_manifest
from station.settings import StationSettings
from station.text import parse_eye
from station.trials import timing
from station.trials.departures import Departures, calibration_departures, check_age_h, room_departures
from station.trials.protocol import parse_test
from station.trials.records import Attempted, Explained, Outcome
from station.trials.schedule import Schedule, Step, Try
from station.trials.trail import EXAMS, Sitting, checked_reason, claimed, link, put_on_trail
from station.trials.trial import MODEL, Site, Trial, open_trial

FREEZE_S = 0.7
BETWEEN_TRIES_S = 20.0


def practice_source(seed: int) -> SourceChoice:
    return SourceChoice("simulator", simulation={"seed": seed, "fps": 10.0, "size": (640, 480)})


def site_plan(
    site: Site, source: SourceChoice, settings: StationSettings, operator: str = "", test: Test = "lipid"
) -> ExamPlan:
    """The protocol's exam on this station's equipment, for no subject yet: enough for a preview."""
    protocol, live = site.protocol, source.kind == "live"
    if source.simulated and not protocol.simulated:
        raise InputError("This is no practice run: simulated eyes need `simulated = true` in the protocol.")
    tries_s = protocol.break_up_tries * (LONGEST_TRY_S + BETWEEN_TRIES_S)
    duration_s = {"lipid": protocol.duration_s, "break-up": tries_s, "meniscus": FREEZE_S}[test]
    if source.kind == "simulator":
        source = replace(source, simulation=source.simulation | {"duration_s": duration_s})
    return ExamPlan(
        source,
        protocol.instrument,
        site.folder / EXAMS,
        operator=staff_code(operator or settings.operator),
        model=site.folder / MODEL,
        profile=settings.profiles.get(protocol.instrument) if live else None,
        test=test,
        duration_s=duration_s,
        good_interblinks=protocol.break_up_tries if test == "break-up" else None,
        prompt_every_s=protocol.blink_prompt_every_s
        if test == "lipid" and source.kind != "recording"
        else None,
        foot_switch_port=settings.foot_switch_port if live else "",
        room_probe_port=settings.room_probe_port if live else "",
        anonymous=True,
    )


def steps_of(steps: list[Step], visit: str | None, eye: str | None, test: str | None = None) -> list[Step]:
    """Those of a subject's steps that fit whichever of these is given."""
    protocol = steps[0].site.protocol
    visit, eye = protocol.parse_visit(visit) if visit else None, parse_eye(eye)
    if eye and eye not in protocol.eyes:
        raise InputError(f"This trial examines only the {protocol.eyes[0]} eye.")
    if (test := parse_test(test or "")) and test not in protocol.tests:
        raise InputError(f"This trial has no {test} test, only {', '.join(protocol.tests)}.")
    return [s for s in steps if visit in (None, s.visit) and eye in (None, s.eye) and test in (None, s.test)]


def choose_step(
    steps: list[Step], visit: str, eye: str, repeat: int | None = None, test: str | None = None
) -> Step:
    """The eye's next exam at that visit. If it has had them all, its last, to be retaken."""
    if not (visit.strip() and eye.strip()):
        raise InputError("Give the visit and the eye.")
    if (tests := steps[0].site.protocol.tests)[1:] and not parse_test(test or ""):
        raise InputError(f"Say which test this is, with --test: {', '.join(tests)}.")
    if not (found := [step for step in steps_of(steps, visit, eye, test) if repeat in (None, step.repeat)]):
        raise InputError(f"The protocol has repeats = {steps[0].site.protocol.repeats}, so no exam {repeat}.")
    return next((step for step in found if step.state in ("due", "missed")), found[-1])


def departures_before(steps: list[Step], step: Step, plan: ExamPlan) -> Departures:
    """How taking `step`, one of a subject's `steps`, with `plan` would leave the protocol."""
    protocol, found = step.site.protocol, {}
    place = steps.index(step)
    if step.tries or step.lost or step.abandoned:
        found["retake"] = f"This is a retake of {step.title}. Every earlier try is kept."
    elif waiting := [other for other in steps[:place] if other.state == "due"]:
        found["order"] = f"Out of order: {waiting[0].title} comes first."
    elif later := [other for other in steps[place + 1 :] if other.state == "done"]:
        found["order"] = f"Out of order: {later[-1].title} was taken already."
    room = Room(temperature_c=plan.temperature_c, humidity_percent=plan.humidity_percent)
    found |= room_departures(protocol, room, probed=bool(plan.room_probe_port))
    if protocol.visit_days:
        found |= _untimely(steps, step, plan)
    if protocol.calibration_within_h and step.test == "lipid":
        found |= calibration_departures(protocol, check_age_h(plan.profile))
    if protocol.blink_prompt_every_s and step.test == "lipid" and not plan.prompt_every_s:
        found["blink_prompt_every_s"] = "The station gave no prompts to blink, since this is a recording."
    return found


def _untimely(steps: list[Step], step: Step, plan: ExamPlan) -> Departures:
    """A recording's own date is known only afterwards. A day's reason is asked for only once."""
    if plan.source.kind == "recording" and not plan.recorded:
        return {}
    day = date.fromisoformat(plan.recorded[:10]) if plan.recorded else date.today()
    tries = (one for other in steps if other.visit == step.visit for one in other.tries)
    given = (it for one in tries if timing.day_of(one.exam) == day for it in one.departures if it["reason"])
    if any(it["rule"] == timing.RULE for it in given):
        return {}
    return dict(timing.timing_departures(step.visit, day, step.window))


@dataclass(frozen=True)
class Attempt:
    """A try that is on the trail. Until it is finished, nobody can begin another for its subject."""

    plan: ExamPlan
    _trial: Trial
    _site: Site
    _record: Link
    _claim: ExitStack

    def finish(self) -> Try | None:
        """Put the outcome on the trail, however it ended. None if no exam began."""
        with self._claim:
            folder = next(filter(self._began, sorted(self.plan.folder.glob("[0-9]*/"), reverse=True)), None)
            exams = [self._trial.read_exam(folder)] if folder else []
            outcome = Outcome(kind="outcome", attempt=self._record, exams=self._trial.links(exams))
            put_on_trail(self._site.part, self.plan.who, outcome)
        return Schedule(self._trial).try_of(exams[0]) if exams else None

    def _began(self, exam: Path) -> bool:
        with suppress(InputError):  # another, damaged exam
            return read_manifest(exam)["trial"] == self.plan.trial
        return False


def begin_exam(trial: Trial, step: Step, plan: ExamPlan, reason: str = "") -> Attempt:
    """Put the attempt on the trail, before anyone can know its result."""
    site, protocol = step.site, step.site.protocol
    if plan.test != step.test:
        raise InputError(f"That is the plan of a {plan.test} test, and this is {step.title}.")
    with claimed(site.part, step.subject, f"Another exam of {step.subject} is being taken.") as held:
        trial = trial if trial.is_current() else open_trial(trial.folder)
        steps = Schedule(trial).steps(site, step.subject)
        step = next(one for one in steps if one.place == step.place)
        departures, number = _departures(steps, step, plan, reason), len(step.tries) + len(step.lost) + 1
        _check_equipment(site, plan)
        attempt: Attempted = {"kind": "attempt", **step.place, "try": number, "departures": departures}
        attempt["exams"] = trial.unwitnessed(site)
        record = put_on_trail(site.part, plan.who, attempt)
        facts: TrialFacts = {
            "try": number,
            "departures": departures,
            "title": protocol.title,
            "protocol_sha256": protocol.sha256,
            "site": site.code,
            "site_id": site.id,
            "subject_ids": site.id_pattern,
            "repeat": step.repeat,
            "calibration_age_h": check_age_h(plan.profile),
            "follows": link(record["log"], record),
        }
        plan = replace(plan, subject=step.subject, visit=step.visit, eye=parse_eye(step.eye), trial=facts)
        return Attempt(plan, trial, site, facts["follows"], held.pop_all())


def _departures(steps: list[Step], step: Step, plan: ExamPlan, reason: str) -> list[Departure]:
    if owing := next((other for other in steps if other.state == "needs a reason"), None):
        texts = " ".join(one["text"] for attempt in owing.tries for one in attempt.unexplained)
        raise InputError(
            f"{step.subject}, {owing.title} still needs a reason: {texts} Give it first"
            " (`interblink trial explain`)."
        )
    if (found := departures_before(steps, step, plan)) and not reason.strip():
        raise InputError(f"{' '.join(found.values())} To go on all the same, give a reason.")
    return [Departure(rule=rule, text=text, reason=checked_reason(reason)) for rule, text in found.items()]


def _check_equipment(site: Site, plan: ExamPlan) -> None:
    site.check_model()
    if plan.profile:
        from calibration.profile import load_profile

        refuse_identifiers(load_profile(plan.profile).camera, "The instrument profile")


def explain(steps: list[Step], operator: str, reason: str) -> list[Try]:
    """Give the reason for what the steps' exams turned out to lack. Returns the tries that it explains."""
    if not (owing := [(step, one) for step in steps for one in step.tries if one.unexplained]):
        raise InputError("Nothing there needs a reason.")
    why = checked_reason(reason)
    with Sitting(steps[0].site.part, staff_code(operator)) as sitting:
        for step, one in owing:
            given = [Departure(rule=owed["rule"], text=owed["text"], reason=why) for owed in one.unexplained]
            end = link(name := one.exam["id"], open_exam(Path(one.exam["exam"])).records[-1])
            sitting.append(Explained(kind="explained", exam=name, departures=given, exams=end, **step.place))
    return [one for _, one in owing]


def skip(steps: list[Step], operator: str, reason: str) -> list[Step]:
    """Record that those of the steps that are due will not be taken. Returns them."""
    if not (due := [step for step in steps if step.state == "due"]):
        raise InputError("Nothing there is due.")
    why = checked_reason(reason)
    with Sitting(steps[0].site.part, staff_code(operator)) as sitting:
        for step in due:
            sitting.append({"kind": "missed", **step.place, "reason": why})
    return due
