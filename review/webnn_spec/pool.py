"""The one process pool. A job that never ends can be stopped, and no worker outlives its parent."""

import gc
import math
import multiprocessing
import os
import pickle
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any

from webnn_spec.signals import leave_requests_to_parent

MOST_WORKERS = 8
_WATCH_SECONDS = 0.1
_OUT_OF_TIME = 124


@dataclass(frozen=True)
class Stopped:
    """The last report of a job whose process ended before it did."""

    is_out_of_time: bool


class Channel:
    """A worker's line to its parent."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._deadline = math.inf

    def report(self, content: Any) -> None:
        self._connection.send(("report", content))

    @contextmanager
    def limited(self, cpu_seconds: float) -> Iterator[None]:
        """CPU time is counted, so that a busy machine changes no result."""
        self._deadline = time.process_time() + cpu_seconds
        try:
            yield
        finally:
            self._deadline = math.inf

    def watch(self) -> None:
        """For a thread. It gets its turn because QuickJS and z3 release the GIL."""
        parent = multiprocessing.parent_process()
        while parent and parent.is_alive() and time.process_time() < self._deadline:
            time.sleep(_WATCH_SECONDS)
        os._exit(_OUT_OF_TIME)


Start = Callable[[Channel], Callable[[Any], None]]


class Pool:
    """Starts its first jobs on entry. `start` runs once in each worker, and returns what does a job.

    `start`, the jobs and the reports must be picklable.
    """

    def __init__(self, start: Start, jobs: Sequence[Any], workers: int) -> None:
        # Pickled once, and unpickled only after a worker has started, so that they all start at once.
        is_forked = multiprocessing.get_start_method() == "fork"
        self._start = start if is_forked or not jobs else pickle.dumps(start)
        self._size, self._count = min(workers, MOST_WORKERS), len(jobs)
        self._waiting = list(reversed(list(enumerate(jobs))))
        self._workers: dict[Any, _Worker] = {}

    def __enter__(self) -> "Pool":
        self._fill()
        return self

    def __exit__(self, *_error: object) -> None:
        for worker in self._workers.values():
            worker.end()

    def reports(
        self, *, may_stop: bool, until: Callable[[], bool] = bool
    ) -> Generator[list[Any], None, None]:
        """Those of each job, in the order of the jobs. An exception in any worker is raised at once.

        It gives up as soon as `until` holds.
        """
        finished: dict[int, list[Any]] = {}
        for due in range(self._count):
            while due not in finished:
                if until():
                    return
                # With a timeout, since a signal that another thread receives does not wake this one.
                for connection in wait(list(self._workers), _WATCH_SECONDS):
                    worker = self._workers[connection]
                    if worker.receive(may_stop):
                        finished[worker.position] = worker.reports
                        self._go_on(worker)
            yield finished.pop(due)

    def reports_read_ahead(self, most: int) -> Generator[list[Any], None, None]:
        """A thread takes up to so many, and hands out jobs while the caller is busy."""
        is_closed, reader = threading.Event(), ThreadPoolExecutor(1)
        reports = self.reports(may_stop=False, until=is_closed.is_set)
        asked = (reader.submit(next, reports) for _ in range(self._count))
        pending = deque(islice(asked, most))
        try:
            while pending:
                pending += islice(asked, 1)
                yield pending.popleft().result()
        finally:
            is_closed.set()
            reader.shutdown(cancel_futures=True)

    def _go_on(self, worker: "_Worker") -> None:
        if self._waiting and worker.process.is_alive():
            worker.begin(*self._waiting.pop())
        else:
            self._workers.pop(worker.connection).end()
        self._fill()

    def _fill(self) -> None:
        while self._waiting and len(self._workers) < self._size:
            worker = _Worker(self._start)
            self._workers[worker.connection] = worker
            worker.begin(*self._waiting.pop())


def run_isolated(start: Start, jobs: Sequence[Any], workers: int) -> Iterator[list[Any]]:
    """The reports of each job. A job may end its process, and is then `Stopped`."""
    with Pool(start, jobs, workers) as pool:
        yield from pool.reports(may_stop=True)


class _Worker:
    def __init__(self, start: Start | bytes) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=_serve, args=(start, theirs))
        with _without_working_folder():
            self.process.start()
        theirs.close()

    def begin(self, position: int, job: Any) -> None:
        self.position = position
        self.reports: list[Any] = []
        with suppress(ConnectionError):  # `receive` tells that it has died
            self.connection.send(job)

    def receive(self, may_stop: bool) -> bool:
        """Takes one message, and tells whether the job is over."""
        try:
            kind, content = self.connection.recv()
        except (EOFError, OSError):
            if not may_stop:
                raise BrokenExecutor from None
            self.process.join()
            self.reports.append(Stopped(self.process.exitcode == _OUT_OF_TIME))
            return True
        if kind == "failure":
            raise content
        if kind == "report":
            self.reports.append(content)
        return bool(kind == "end")

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


@contextmanager
def _without_working_folder() -> Iterator[None]:
    """Unless forked, a worker starts as `python -c`, which would import from a pull request's files."""
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before


def _serve(start: Start | bytes, connection: Connection) -> None:
    leave_requests_to_parent()
    channel = Channel(connection)
    threading.Thread(target=channel.watch, daemon=True).start()
    try:
        job = connection.recv()
        work = (pickle.loads(start) if isinstance(start, bytes) else start)(channel)
        # Most garbage is operands, and is cheapest to find while it is still in the processor's cache.
        gc.freeze()
        gc.set_threshold(2000, 1000, 100)
        while True:
            work(job)
            connection.send(("end", None))
            job = connection.recv()
    except (EOFError, ConnectionError):
        return
    except Exception as error:
        # A traceback is not pickled.
        error.add_note(traceback.format_exc())
        connection.send(("failure", error))
