"""Doing an exam's jobs. Only the process that analyses imports this, since it is slow to load."""

import json
import logging
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import NamedTuple, TypeVar

import numpy as np

from analysis.following import FilmFollower
from analysis.grading import Film, Grading, find_film, grade_film, warm_up
from analysis.model import Model, model_from_bytes
from analysis.threads import frames_at_once, one_blas_thread
from calibration.pictures import decode_picture
from calibration.profile import Profile, profile_from_bytes
from station.exams.film import clip_at
from station.exams.helpers import Helpers
from station.exams.jobs import JOBS_AHEAD, Job, Method, Moment, Outcome, Question, failed_outcome
from station.exams.measurement import Filmed, Mapped, Step, Values
from station.exams.measurements import FRAME_STEPS, clip_steps

Input = TypeVar("Input")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Turn:
    """A picture's turn with the follower."""

    come: Event
    over: Event


class _Found(NamedTuple):
    image: np.ndarray
    mismatch: str | None  # why the profile does not hold for it
    film: Film | Grading


def _find(model: Model, profile: Profile | None, question: Question) -> _Found:
    image = decode_picture(question.data)
    mismatch = profile.mismatch((image.shape[1], image.shape[0]), question.source) if profile else None
    corrected = profile.correct(image) if profile and not mismatch else image
    return _Found(image, mismatch, find_film(corrected, model))


class DirectAnalyser:
    """An `Analyser` that works in the calling process. One can serve many exams in turn.

    Pictures that are begun together are read, searched and packed side by side, on as many threads as OpenCV
    has. They take turns only for the part that rests on the frames before, so the results are the same.
    """

    def __init__(self, method: Method) -> None:
        self.method = method
        self.model = model_from_bytes(method.model)
        self._profile = profile_from_bytes(method.profile) if method.profile else None
        self._done: list[tuple[Job, Outcome]] = []
        self._follower = FilmFollower()
        self._all_followed = Event()
        self._all_followed.set()
        self._finders = Helpers(partial(_find, self.model, self._profile))
        self._cores = frames_at_once()
        self._pools = {
            "picture": ThreadPoolExecutor(self._cores),
            "clip": ThreadPoolExecutor(1),  # as slow as several frames, which must not wait for it
        }
        warm_up(self.model)

    @property
    def waiting(self) -> int:
        return len(self._done)

    def submit(self, job: Job) -> None:
        self._done.append((job, self.answer(job.question())))

    def collect(self, wait_s: float) -> list[tuple[Job, Outcome]]:
        done, self._done = self._done, []
        if wait_s and not done:
            time.sleep(wait_s)
        return done

    def answer(self, question: Question) -> Outcome:
        return self._answer(question, self._next_turn(question))

    def begin(self, question: Question) -> Future[Outcome]:
        return self._pools[question.role].submit(self._answer, question, self._next_turn(question))

    def hire_helpers(self, rehearsal: Question) -> None:
        """Read and search pictures in further processes, which last as long as this one."""
        if self._cores > 1:
            self._finders.hire(self._cores, rehearsal)

    def answers(self, questions: Iterable[Question]) -> Iterator[Outcome]:
        """In order, with the next few already under way."""
        begun: deque[Future[Outcome]] = deque()
        with one_blas_thread:
            for question in questions:
                begun.append(self.begin(question))
                if len(begun) == JOBS_AHEAD:
                    yield begun.popleft().result()
            yield from (outcome.result() for outcome in begun)

    def _next_turn(self, question: Question) -> _Turn | None:
        if question.role == "clip":
            return None
        turn = _Turn(self._all_followed, Event())
        self._all_followed = turn.over
        return turn

    def _answer(self, question: Question, turn: _Turn | None) -> Outcome:
        try:
            outcome = self._grade(question, turn) if turn else self._measure(question)
            json.dumps(outcome.facts, allow_nan=False)  # raises for what the journal could not hold
            return outcome
        except Exception:  # one frame must not end an exam
            _log.exception("A %s could not be analysed", question.role)
            return failed_outcome(question.role)
        finally:
            if turn:
                turn.come.wait()
                turn.over.set()

    def _measure(self, question: Question) -> Outcome:
        filmed = Filmed(clip_at(question.data), self.method.instrument, {})
        return Outcome(_computed(clip_steps(question.test), filmed), filmed.files)

    def _grade(self, question: Question, turn: _Turn) -> Outcome:
        with self._finders.made_of(question) as found:
            return self._graded(found, question.moment, turn)

    def _graded(self, found: _Found, moment: Moment, turn: _Turn) -> Outcome:
        (image, mismatch, film), profile = found, self._profile
        turn.come.wait()
        if moment.first:
            self._follower = FilmFollower()
        self._follower.advance(image, moment.time_s, moment.after_break)
        grading = grade_film(film, self.model, follower=self._follower)
        turn.over.set()
        if profile and moment.drifted and not mismatch:
            mismatch = "The camera's exposure or colour drifted during the exam."
        facts = {**grading.summary(), **vars(grading.motion), "profile_mismatch": mismatch}
        if (film_map := grading.film_map) is None:
            return Outcome(facts)
        mapped = Mapped(image, film_map, None if mismatch else profile, {"map": film_map.to_bytes()})
        return Outcome(facts | _computed(FRAME_STEPS, mapped), mapped.files)


def _computed(steps: Iterable[Step[Input, Values]], given: Input) -> dict[str, object]:
    return {key: value for step in steps for key, value in (step.compute(given) or {}).items()}
