"""Taking an exam: one function of a source, an analyser and a store, which knows no sockets."""

import contextlib
import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Protocol

from calibration.errors import InputError
from calibration.pictures import png_bytes
from capture.frames import Frame, Notice, Reading, Skipped, Source
from capture.selection import Blink, Seen, watch
from station.exams.clips import SLOW_STEP_S, FilmCutter
from station.exams.jobs import JOBS_AHEAD, Analyser, Job, Method, load_method
from station.exams.measurements import clip_steps
from station.exams.plan import LONGEST_EXAM_S, ExamPlan, room_conditions
from station.exams.records import ClipRecord, EndRecord, FilmRecord, FrameRecord, NoticeRecord, Room, Why
from station.exams.requests import Mark, NoteRoom, Request, Stop
from station.exams.store import ExamStore, create_exam, free_bytes
from station.exams.stored import StoredExam

_STILL_EVERY_S = 1.0  # in a break-up test, which is judged from the film
_TICK_S = 0.02
_LAST_INTERBLINK_S = 6.0  # with enough in hand, wait this long for the last one's film to settle
_LAST_RESULTS_S = 2.0  # how long an interrupted exam waits for results, which can be computed later
_NOTICES_WITHOUT_NAMES = {
    "stalled": "The camera stopped giving new frames.",
    "resumed": "The camera is giving frames again.",
    "drift": "The camera's exposure or colour drifted.",
    "cut_short": "The recording ends earlier than it says.",
    "cut": "The recording cuts to another eye. The rest is left out.",
    "simulated": "The pictures are simulated.",
}


class Attendant(Protocol):
    """Whoever watches the exam being taken."""

    def show(self, seen: Seen) -> None: ...

    def requests(self) -> Iterable[Request]: ...


def take_exam(plan: ExamPlan, method: Method | None = None) -> StoredExam:
    """The whole exam in this process. Pass `method` to load a model once for many exams."""
    from station.exams.analyser import DirectAnalyser

    method = method or load_method(plan.instrument, plan.model, plan.profile)
    with contextlib.closing(plan.source.open(plan.instrument, plan.test)) as source:
        analyser = DirectAnalyser(method)
        with create_exam(plan, source.describe(), method) as store:
            run_exam(source, analyser, store, plan)
    return store.exam


def run_exam(
    source: Source, analyser: Analyser, store: ExamStore, plan: ExamPlan, attendant: Attendant | None = None
) -> None:
    """Fill a new exam. If the disk or the source fails, the exam is ended and then InputError is raised."""
    exam = _Exam(source.live, analyser, store, plan, attendant)
    try:
        exam.take(source.read())
    except BaseException as error:
        with contextlib.suppress(OSError, InputError):
            exam.film.cut()
        with contextlib.suppress(OSError):
            exam.end("interrupted" if isinstance(error, KeyboardInterrupt) else "failed")
        store.require_in_place()
        if isinstance(error, OSError):
            raise InputError(
                f"The exam was stopped: {error.strerror or error}. The frames before that are kept."
                " Check the disk, or choose another folder."
            ) from None
        raise
    store.require_in_place()
    if exam.why == "disk_full":
        raise InputError("The exam was stopped because the disk is full. The frames before that are kept.")


class _Exam:
    def __init__(
        self, live: bool, analyser: Analyser, store: ExamStore, plan: ExamPlan, attendant: Attendant | None
    ) -> None:
        self._live, self._analyser, self._store, self._plan = live, analyser, store, plan
        self._attendant = attendant
        self._unpaced = store.gathering = plan.fast and not live
        self.film = FilmCutter(self._keep_piece)
        self._open_s: list[float] = []  # when the lids were seen open, since the last clip
        self._origin = time.monotonic()  # what the clock read at the first frame
        self._arrivals: dict[int, float] = {}
        self._frames = self._clip_count = 0
        self._time_s = self._prompt_s = 0.0
        self._last_kept: int | None = None
        self._kept_s = -math.inf
        self._drifted = self._ended = False
        self._give_up_at = float("inf")
        self.why: Why | None = None

    def take(self, readings: Iterator[Reading]) -> None:
        self._note_room(
            self._plan.who, room_conditions(self._plan.temperature_c, self._plan.humidity_percent)
        )
        for event in watch(self._timed(readings)):
            if isinstance(event, Seen):
                self._see(event)
            elif isinstance(event, Blink):
                start_s, end_s = round(event.start_s, 6), round(event.end_s, 6)
                self._store.append(
                    {"kind": "blink", "start_s": start_s, "end_s": end_s, "partial": bool(event.partial)}
                )
                self._end_clip(event.start_s, event.end_s)
            elif isinstance(event, Skipped):
                named = not self._plan.anonymous
                event = event if named else Skipped("(name withheld)", "It could not be read.")
                self._store.append({"kind": "skipped", "file": event.file, "reason": event.reason})
            elif isinstance(event, Notice):
                self._note(event)
        self._end_clip()
        why = self.why or "source_ended"
        while self._analyser.waiting and time.monotonic() < self._give_up_at:
            self._attend(_TICK_S)
        self.end("interrupted" if self._analyser.waiting else why)

    def end(self, why: Why) -> None:
        if self._ended:
            return
        self._ended = True
        at_will = why == "stopped" and self._plan.source.kind != "recording"
        complete = self._frames > 0 and (at_will or why in ("source_ended", "time_up", "enough"))
        end = EndRecord(kind="end", why=why, complete=complete, frames=self._frames, duration_s=self._time_s)
        self._store.act(self._plan.who, end)

    def _timed(self, readings: Iterator[Reading]) -> Iterator[Reading]:
        """The readings of the exam alone, timed from its first frame, and paced."""
        first_s = None
        limit_s = self._plan.duration_s or LONGEST_EXAM_S
        for reading in readings:
            self._attend(0)
            now_s = time.monotonic() - self._origin if self._live else self._time_s
            if isinstance(reading, Frame):
                if first_s is None:
                    first_s, self._origin = reading.time_s, time.monotonic()
                now_s = max(round(reading.time_s - first_s, 6), self._time_s)
                reading = replace(reading, time_s=now_s)
                self._wait_for(now_s)
            elif isinstance(reading, Notice):
                since_first_s = 0.0 if first_s is None else round(reading.time_s - first_s, 6)
                reading = replace(reading, time_s=max(since_first_s, self._time_s))
            if now_s >= limit_s:
                self._stop("time_up" if self._plan.duration_s else "too_long")
            if self.why:
                return
            yield reading

    def _wait_for(self, time_s: float) -> None:
        if self._live:
            self._origin = min(self._origin, time.monotonic() - time_s)
        elif self._unpaced:
            # Where results end the exam, running ahead of them would end it later than a paced one.
            ahead = 1 if self._plan.good_interblinks else 2 * JOBS_AHEAD
            while self._analyser.waiting >= ahead and not self.why:
                self._attend(_TICK_S)
        else:
            while (early_s := self._origin + time_s - time.monotonic()) > 0 and not self.why:
                self._attend(min(early_s, _TICK_S))

    def _see(self, seen: Seen) -> None:
        frame, number = seen.frame, self._frames
        slow = number > 0 and frame.time_s - self._time_s >= SLOW_STEP_S
        self._frames, self._time_s = number + 1, frame.time_s
        arrival = frame.arrived_s or (time.monotonic() if self._unpaced else self._origin + frame.time_s)
        if self._attendant:
            self._attendant.show(seen)
        if self._plan.prompt_every_s and frame.time_s >= self._prompt_s:
            self._store.append({"kind": "prompt", "time_s": frame.time_s})
            self._prompt_s = frame.time_s + self._plan.prompt_every_s
        selected = bool(seen.due and seen.lids_open) and self._plan.test == "lipid"
        rested = self._plan.test != "break-up" or frame.time_s >= self._kept_s + _STILL_EVERY_S
        if seen.due and rested and (seen.lids_open or self._live):
            self._keep_frame(number, frame, selected, arrival)
        if not (selected and slow):
            self.film.add(number, frame, bool(seen.lids_open))
        if seen.lids_open:
            self._open_s.append(frame.time_s)

    def _keep_frame(self, number: int, frame: Frame, selected: bool, arrival: float) -> None:
        if frame.file_bytes and not self._plan.anonymous:  # a source's own file may name anyone
            file = (f"frames/{number:06}{frame.file_suffix.lower()}", frame.file_bytes)
        else:
            file = (f"frames/{number:06}.png", png_bytes(frame.image))
        record = FrameRecord(
            kind="frame", frame=number, time_s=frame.time_s, selected=selected, drifted=self._drifted
        )
        self._store.append(record, {"picture": file})
        self._last_kept, self._kept_s = number, frame.time_s
        if selected:
            self._arrivals[number] = arrival
            self._analyser.submit(Job.of(self._store.exam, record))
        if free_bytes(self._store.exam.folder) < 0:
            self._stop("disk_full")

    def _keep_piece(self, piece: FilmRecord, data: bytes) -> None:
        self._store.append(piece, {"film": (f"film/{piece['first']:06}.zip", data)})

    def _end_clip(self, start_s: float = math.inf, end_s: float = math.inf) -> None:
        """The interblink before a break from `start_s` to `end_s`. Later frames begin the next."""
        self.film.cut()
        before = [time_s for time_s in self._open_s if time_s < start_s]
        self._open_s = [time_s for time_s in self._open_s if time_s >= end_s]
        if before:
            number, self._clip_count = self._clip_count, self._clip_count + 1
            middle_s = before[len(before) // 2]
            record = ClipRecord(
                kind="clip", clip=number, middle_s=middle_s, start_s=before[0], end_s=before[-1]
            )
            self._store.append(record)
            if clip_steps(self._plan.test):
                self._analyser.submit(Job.of(self._store.exam, record))

    def _note(self, notice: Notice) -> None:
        text = _NOTICES_WITHOUT_NAMES[notice.kind] if self._plan.anonymous else notice.text
        self._store.append(
            NoticeRecord(
                kind="notice", what=notice.kind, time_s=notice.time_s, last_frame_s=self._time_s, text=text
            )
        )
        self._drifted |= notice.kind == "drift"
        if notice.kind == "cut":
            self._stop("cut")
        if notice.kind == "stalled":
            self._end_clip()

    def _note_room(self, who: str, room: Room) -> None:
        if any(value is not None for value in room.values()):
            self._store.act(who, {"kind": "room", "time_s": self._time_s, **room})

    def _stop(self, why: Why) -> None:
        self.why = self.why or why
        if why == "interrupted":
            self._give_up_at = min(self._give_up_at, time.monotonic() + _LAST_RESULTS_S)

    def _attend(self, wait_s: float) -> None:
        done = self._analyser.collect(wait_s)
        self._store.flush_if_due()
        for job, outcome in done:
            arrival = self._arrivals.pop(job.number) if job.role == "picture" else time.monotonic()
            self._store.keep_outcome(
                1, job, outcome, latency_ms=round(1000 * (time.monotonic() - arrival), 1)
            )
        if done and self._has_enough():
            self._stop("enough")
        for request in self._attendant.requests() if self._attendant else ():
            match request:
                case Mark(text):
                    self._store.act(
                        self._plan.who,
                        {"kind": "mark", "time_s": self._time_s, "frame": self._last_kept, "text": text},
                    )
                case NoteRoom(who, room):
                    self._note_room(who, room)
                case Stop(interrupt):
                    self._stop("interrupted" if interrupt else "stopped")

    def _has_enough(self) -> bool:
        if not self._plan.good_interblinks:
            return False
        over = [
            interblink["before_blink"] or self._time_s - interblink["start_s"] >= _LAST_INTERBLINK_S
            for interblink in self._store.exam.summary()["interblinks"]
            if interblink["good"]
        ]
        return sum(over) >= self._plan.good_interblinks
