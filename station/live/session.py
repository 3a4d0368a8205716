"""What the capture process does with one source: preview it, and take exams from it."""

import contextlib
import logging
import time
from collections.abc import Iterator

from analysis.threads import take_one_core
from calibration.errors import InputError
from capture.frames import Frame, Notice
from capture.selection import Seen
from station.exams.clips import reduced
from station.exams.jobs import load_method
from station.exams.plan import ExamPlan
from station.exams.requests import Mark, Request, Stop
from station.exams.running import run_exam
from station.exams.store import create_exam
from station.live import events, messages
from station.live.devices import Devices
from station.live.feed import Feed
from station.live.link import Child, Parent
from station.live.remote import RemoteAnalyser

_TICK_S = 0.02
_PREVIEW_EVERY_S = 0.05
_GUIDANCE_EVERY_S = 0.4

_log = logging.getLogger(__name__)


def serve(display: Parent, analysis: Child) -> None:
    take_one_core()
    while not isinstance(first := display.receive(_TICK_S), messages.Open):
        if display.gone.is_set():
            return
    with contextlib.closing(_Session(display, analysis, first.plan)) as session:
        session.run(first.start)


class _Session:
    """The `Attendant` of its exams."""

    def __init__(self, display: Parent, analysis: Child, plan: ExamPlan) -> None:
        self._display, self._plan = display, plan
        self._method = load_method(plan.instrument, plan.model, plan.profile)
        self._analyser = RemoteAnalyser(self._method, display.send, analysis)
        self._feed = self._new_feed()
        self._devices = Devices(plan, display.send)
        self._fresh = True  # nothing has been read from the feed
        self._next: ExamPlan | None = None
        self._preview_width: int | None = None  # set while the display is waiting for a picture
        self._shown_at = self._advised_at = 0.0

    def run(self, start: bool) -> None:
        self._next = self._plan if start else None
        self._await_feed()
        used = self._method.identities
        self._display.send(events.Opened(self._feed.describe(), used["model"], used["profile"]))
        previewing = True
        while not self._display.gone.is_set():
            if self._next:
                self._examine()
                previewing = self._feed.live
            elif previewing:
                self._preview()
            else:
                self._idle(_TICK_S)

    def close(self) -> None:
        self._analyser.close()
        self._feed.close()
        self._devices.close()

    def show(self, seen: Seen) -> None:
        if self._preview_width and time.monotonic() - self._shown_at >= _PREVIEW_EVERY_S:
            image = seen.frame.image
            small, size = reduced(image, self._preview_width), (image.shape[1], image.shape[0])
            self._display.send(events.Preview(small, size, seen.frame.time_s, bool(seen.lids_open)))
            self._preview_width, self._shown_at = None, time.monotonic()

    def requests(self) -> Iterator[Request]:
        while message := self._display.receive():
            match message:
                case messages.WantPreview(width):
                    self._preview_width = width
                case messages.Open(plan, start=True):
                    self._next = plan
                case Stop() | Mark():
                    yield message
        yield from self._devices.requests()
        if self._display.gone.is_set():
            yield Stop(interrupt=True)

    def _new_feed(self) -> Feed:
        plan = self._plan
        return Feed(lambda: plan.source.open(plan.instrument, plan.test), live=plan.source.kind == "live")

    def _await_feed(self) -> None:
        while not self._feed.wait_until_open(_TICK_S) and not self._display.gone.is_set():
            self._idle(0)

    def _rewind(self) -> None:
        self._feed.close()
        self._feed = self._new_feed()
        self._await_feed()

    def _idle(self, wait_s: float) -> None:
        self._analyser.collect(wait_s)
        for request in self.requests():
            if isinstance(request, Stop) and self._next:
                self._next = None
                self._display.send(events.Ended(None))

    def _preview(self) -> None:
        if self._feed.over:
            self._rewind()
        self._fresh, began = False, time.monotonic()
        for reading in self._feed.read():
            self._idle(0)
            if isinstance(reading, Notice):
                self._display.send(events.Noticed(reading.kind, reading.text))
            elif isinstance(reading, Frame):
                while not self._feed.live and time.monotonic() < began + reading.time_s and not self._next:
                    self._idle(0.005)
                self.show(Seen(reading, lids_open=True, due=False))
                if time.monotonic() - self._advised_at >= _GUIDANCE_EVERY_S:
                    self._advised_at = time.monotonic()
                    self._analyser.advise(reading.image)
            if self._next or self._display.gone.is_set():
                return

    def _examine(self) -> None:
        if self._feed.over or not (self._feed.live or self._fresh):
            self._rewind()
        # A patient is never kept waiting for the analysis to load, but a paced recording can be.
        analyser = self._analyser
        while self._next and not (self._feed.live or self._next.fast or analyser.ready or analyser.given_up):
            self._idle(_TICK_S)
        if not (plan := self._next):
            return
        self._next, self._fresh = None, False
        self._devices.repeat_room()
        try:
            with create_exam(plan, self._feed.describe(), self._method) as store:
                self._display.send(events.Began(store.exam))
                store.listener = lambda record: self._display.send(events.Recorded(record))
                _log.info("Exam %s began", store.exam.manifest["id"])
                run_exam(self._feed, analyser, store, plan, self)
        except InputError as error:
            _log.exception("An exam was refused or stopped")
            self._display.send(events.Failed(str(error)))
        self._display.send(events.Ended(None))
        if not self._display.gone.is_set():
            analyser.forget()
