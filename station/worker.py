"""A process that does one kind of work, on one core, and ends with its parent."""

import contextlib
import ctypes
import multiprocessing
import os
import pickle  # noqa: TID251  # as `multiprocessing` does itself, and only from our own child
import signal
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import _ConnectionBase as Link

Given = TypeVar("Given")
Made = TypeVar("Made")

DIED = (EOFError, ConnectionError)
_ALIGNED_BYTES = 64
_ONE_CORE = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONSAFEPATH": "1",
}


class Worker(Generic[Given, Made]):
    """Arrays in an answer come back through `shared_bytes` of memory, as far as they fit.

    They are not copied out of it, so they last only until the next `give`.
    """

    def __init__(self, work: Callable[[Given], Made], shared_bytes: int = 0) -> None:
        context = multiprocessing.get_context("spawn")  # OpenCV can hang after a fork
        self.link, other_end = context.Pipe()
        self._shared = context.RawArray(ctypes.c_uint8, shared_bytes)
        self._process = context.Process(target=_serve, args=(work, other_end, self._shared), daemon=True)
        added = {name: value for name, value in _ONE_CORE.items() if name not in os.environ}
        os.environ.update(added)
        try:
            self._process.start()
        finally:
            for name in added:
                del os.environ[name]
        other_end.close()

    def give(self, given: Given) -> None:
        self.given = given
        with contextlib.suppress(ConnectionError):  # its end is noticed when its answer is awaited
            self.link.send(given)

    def take(self) -> Made:
        """Waits for the answer. Raises one of `DIED` if the work raised anything or crashed."""
        pickled, places = self.link.recv()
        memory = memoryview(self._shared).cast("B")
        return pickle.loads(pickled, buffers=[memory[place] for place in places])  # noqa: S301

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.link.close()


def _serve(work: Callable[[Given], Made], link: "Link", shared: "ctypes.Array[ctypes.c_uint8]") -> None:
    from analysis.threads import take_one_core

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us
    threading.Thread(target=end_with_parent, daemon=True).start()
    take_one_core()
    with contextlib.suppress(*DIED):
        while True:
            link.send(_pickled(work(link.recv()), memoryview(shared).cast("B")))


def _pickled(answer: object, memory: memoryview) -> tuple[bytes, list[slice]]:
    places: list[slice] = []

    def stays_in_pickle(array: pickle.PickleBuffer) -> bool:
        start = -(-places[-1].stop // _ALIGNED_BYTES) * _ALIGNED_BYTES if places else 0
        if (stop := start + array.raw().nbytes) > len(memory):
            return True
        memory[start:stop] = array.raw()
        places.append(slice(start, stop))
        return False

    return pickle.dumps(answer, 5, buffer_callback=stays_in_pickle), places
