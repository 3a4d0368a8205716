"""The display side of a live station, for the window and the headless commands alike."""

import contextlib
import math
import time
from collections import deque
from collections.abc import Iterator
from typing import Literal, cast

from calibration.errors import InputError
from station.exams.plan import ExamPlan
from station.exams.requests import Mark, Stop
from station.exams.stored import StoredExam, open_exam
from station.live import events, messages
from station.live.link import Child
from station.text import tidy_name

State = Literal["closed", "opening", "open", "starting", "recording", "finishing"]

_MOST_MESSAGES = 100  # in one poll
_LEAVING_S = 5.0  # a little over the capture process's own grace


class LiveStation:
    """Nothing here blocks but `close`. Call `poll` every 20 to 50 ms, all from one thread.

        closed -open()-> opening -Opened-> open
        open -start()-> starting -Began-> recording -stop()-> finishing -Ended-> open

    `start` also works when closed. `exam` is the exam under way, or else the last one. A live source goes
    back to its preview after an exam; a recording or the simulator rests until the next `start` or `open`.
    """

    def __init__(self, preview_width: int | None = 800) -> None:
        self.preview_width = preview_width  # may be changed at any time; None asks for no previews
        self.state: State = "closed"
        self.exam: StoredExam | None = None
        self._capture: Child | None = None
        self._leaving: list[tuple[Child, float]] = []
        self._equipment: tuple[object, ...] = ()
        self._outbox: deque[object] = deque()
        self._preview_asked = self._explained = False
        self._kill_at = math.inf  # for a capture process that does not heed an interruption

    @property
    def busy(self) -> bool:
        """From `start` until `Ended`."""
        return self.state in ("starting", "recording", "finishing")

    def open(self, plan: ExamPlan) -> None:
        """Preview the plan's source, with guidance. This replaces any other, even one still opening."""
        self._launch(plan)
        self._request(messages.Open(plan, start=False))

    def start(self, plan: ExamPlan) -> None:
        """Begin an exam. Opens anew if the source, instrument, model, profile or a port is another."""
        if self.busy or self.state == "closed" or plan.equipment != self._equipment:
            self._launch(plan)
        self.state, self.exam, self._kill_at = "starting", None, math.inf
        self._request(messages.Open(plan, start=True))

    def stop(self, interrupt: bool = False) -> None:
        """End the exam. `Ended` follows its last result; with `interrupt`, soon and incomplete."""
        if self.busy:
            self.state = "finishing"
            self._request(Stop(interrupt))
            if interrupt:
                self._kill_at = min(self._kill_at, time.monotonic() + _LEAVING_S)

    def mark(self, text: str = "") -> None:
        """Mark the latest kept frame of the exam under way."""
        self._request(Mark(tidy_name(text, "mark")))

    def release(self) -> None:
        """Let go of the source, even as it opens, without waiting. An exam is kept, but gives no `Ended`."""
        if self._capture:
            self._capture.release()
            self._leaving.append((self._capture, time.monotonic() + _LEAVING_S))
        self._capture, self.state = None, "closed"
        self._outbox.clear()

    def close(self) -> None:
        """Release, and wait until no process is left: a moment usually, and a few seconds at most."""
        self.release()
        while self._reap():
            time.sleep(0.01)

    def poll(self, wait_s: float = 0) -> list[events.Event]:
        """What has happened since the last call. If nothing has, waits at most `wait_s`."""
        source_is_free = not self._reap()
        if not (capture := self._capture):
            time.sleep(wait_s)
            return []
        if self.preview_width and not self._preview_asked:
            # One picture at a time, so that a slow display sees fewer pictures and never older ones.
            self._outbox.append(messages.WantPreview(self.preview_width))
            self._preview_asked = True
        if source_is_free:
            self._flush()
        happened: list[events.Event] = []
        if self.busy and time.monotonic() > self._kill_at:
            capture.process.kill()
        ended = capture.ended
        for count in range(_MOST_MESSAGES):
            if not (message := capture.receive(0.02 if ended else 0 if count else wait_s)):
                return happened + (list(self._lost(capture)) if ended else [])
            happened += self._events(message)
        return happened

    def _launch(self, plan: ExamPlan) -> None:
        if self.busy:
            raise InputError("An exam is under way. Stop it first.")
        self.release()
        self._capture, self._equipment = Child("station.live.capture_process"), plan.equipment
        self.state, self._preview_asked, self._explained = "opening", False, False

    def _request(self, request: object) -> None:
        if self._capture:
            self._outbox.append(request)
            if not self._leaving:
                self._flush()

    def _flush(self) -> None:
        while self._capture and self._outbox and self._capture.send(self._outbox[0]):
            self._outbox.popleft()

    def _reap(self) -> bool:
        """True while an earlier capture process may still hold its camera."""
        for child, deadline in list(self._leaving):
            if child.ended or time.monotonic() > deadline:
                child.kill()
                self._leaving.remove((child, deadline))
        return bool(self._leaving)

    def _events(self, message: object) -> Iterator[events.Event]:
        match message:
            case messages.Started():
                if not self._leaving:
                    self._flush()
                return
            case events.Opened() if self.state == "opening":
                self.state = "open"
            case events.Preview():
                self._preview_asked = False
            case events.Began(exam):
                self.state, self.exam = "recording" if self.state == "starting" else self.state, exam
            case events.Recorded(record) if self.exam:
                self.exam.records.append(record)
            case events.Ended():
                self.state, message = "open", events.Ended(self.exam)
            case events.Failed(last=True) if self._capture:
                self._explained = True
                self._capture.release()
        yield cast(events.Event, message)
        if isinstance(message, events.Recorded) and message.record["kind"] == "notice":
            yield events.Noticed(message.record["what"], message.record["text"])

    def _lost(self, capture: Child) -> Iterator[events.Event]:
        was_busy = self.busy
        capture.kill()
        self._capture, self.state = None, "closed"
        self._outbox.clear()
        if not self._explained:
            kept = " What was recorded is kept." if was_busy and self.exam else ""
            yield events.Failed(f"The capture process ended unexpectedly.{kept} Open the source again.")
        if was_busy:
            if self.exam:  # its last records may have reached the disk and not us
                with contextlib.suppress(InputError, OSError):
                    self.exam.records += open_exam(self.exam.folder).records[len(self.exam.records) :]
            yield events.Ended(self.exam)
