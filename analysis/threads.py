"""Frames go side by side on threads, and each keeps its matrix products on its own."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator
from functools import cache
from typing import TypeVar

import cv2
import numpy as np
from threadpoolctl import LibController, ThreadpoolController

from analysis.settings import MOST_AT_ONCE

Item = TypeVar("Item")
Result = TypeVar("Result")


def frames_at_once() -> int:
    """As many as OpenCV has threads."""
    return min(max(cv2.getNumThreads(), 1), MOST_AT_ONCE)


def keep_memory() -> None:
    """Having seen a block this large freed, glibc keeps a frame's memory for the next frame."""
    np.empty(30 << 20, np.uint8)


def take_one_core() -> None:
    """For a process that handles frames beside others."""
    cv2.setNumThreads(1)
    keep_memory()


@cache
def _libraries() -> list[LibController]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


class _OneBlasThread(ContextDecorator):
    """Each of the many small products would wait for a second core, which on a busy computer takes long.

    The limit is the whole process's, so it holds until the last thread inside has left. Threadpoolctl
    heeds only the first thread that ever sets it, so whoever hands frames to a pool must be inside too.
    """

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0
        self._before: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._before = [library.num_threads for library in _libraries()]
                for library in _libraries():
                    library.set_num_threads(1)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                for library, count in zip(_libraries(), self._before, strict=True):
                    library.set_num_threads(count)


one_blas_thread = _OneBlasThread()


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """The results in order."""
    with one_blas_thread:
        yield from ThreadPoolExecutor(frames_at_once()).map(work, items)
