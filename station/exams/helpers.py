"""Processes that take work off an analyser's threads, which share one interpreter's lock."""

import contextlib
import logging
import queue
import threading
from collections.abc import Callable, Iterator
from typing import Generic

from station.worker import DIED, Given, Made, Worker

_SHARED_BYTES = 32 << 20  # a frame of 3840x2160 and its film

_log = logging.getLogger(__name__)


class Helpers(Generic[Given, Made]):
    """While none is free, as before they have loaded or after they have died, the caller does the work."""

    def __init__(self, work: Callable[[Given], Made]) -> None:
        self._work, self._hired = work, False
        self._free: queue.SimpleQueue[Worker[Given, Made]] = queue.SimpleQueue()

    def hire(self, count: int, rehearsal: Given) -> None:
        """Only the first call counts. It does not wait."""
        if not self._hired:
            self._hired = True
            threading.Thread(target=self._start, args=(count, rehearsal), daemon=True).start()

    @contextlib.contextmanager
    def made_of(self, given: Given) -> Iterator[Made]:
        """The work's result, whose arrays last only as long as the block."""
        with contextlib.ExitStack() as afterwards:
            try:
                helper = self._free.get_nowait()
                helper.give(given)
                made = helper.take()
                afterwards.callback(self._free.put, helper)
            except (queue.Empty, *DIED):
                made = self._work(given)
            yield made

    def _start(self, count: int, rehearsal: Given) -> None:
        try:
            for _ in range(count):
                helper = Worker(self._work, _SHARED_BYTES)
                helper.give(rehearsal)
                helper.take()
                self._free.put(helper)
        except (OSError, *DIED):
            _log.exception("A helper could not be started")
