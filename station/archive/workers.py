"""Running tasks on this computer's cores, or on a Dask cluster. Results come in the order of finishing."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator
from multiprocessing.connection import wait

from calibration.errors import InputError
from station.archive.analysing import Result, Task, analyse
from station.worker import DIED, Worker

Results = Generator[tuple[Task, Result], None, None]

CONNECT_S = 10
MOST_JOBS = 60  # Windows waits for at most 63 pipes at once
_CRASHED = Result(
    None, failure="It ended the process that read it, more than once. It may be damaged or too large."
)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, MOST_JOBS)


def on_cores(tasks: list[Task], jobs: int) -> Results:
    waiting, crashed_once = deque(tasks), set()
    busy: dict[object, Worker[Task, Result]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                worker = Worker(analyse)
                busy[worker.link] = worker
                worker.give(waiting.popleft())
            for link in wait([worker.link for worker in busy.values()]):
                worker, task = busy[link], busy[link].given
                try:
                    result = worker.take()
                except DIED:
                    busy.pop(link).end()
                    if task in crashed_once:
                        yield task, _CRASHED
                    else:
                        crashed_once.add(task)
                        waiting.append(task)
                    continue
                if waiting:
                    worker.give(waiting.popleft())
                else:
                    busy.pop(link).end()
                yield task, result
    finally:
        for worker in busy.values():
            worker.end()


def on_cluster(tasks: list[Task], address: str, say: Callable[[str], None]) -> Results:
    """The scheduler gives a lost worker's tasks to the others."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("--scheduler needs Dask. Install Interblink with its `cluster` extra.") from None
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Check it, as in tcp://HOST:8786."
        ) from None
    with client:
        if not client.nthreads():
            say("The scheduler has no workers yet. Waiting for one.")
        futures = {
            client.submit(analyse, task, pure=False, priority=-place): task
            for place, task in enumerate(tasks)
        }
        for future in as_completed(list(futures), loop=client.loop):
            try:
                result = future.result()
            except KilledWorker:
                result = _CRASHED
            except Exception as error:  # `analyse` raises nothing, so this is the cluster's
                raise InputError(
                    f"The cluster failed ({type(error).__name__}). Check that its scheduler is up and that"
                    " every worker has this version of Interblink, then run the batch again."
                ) from None
            yield futures.pop(future), result
