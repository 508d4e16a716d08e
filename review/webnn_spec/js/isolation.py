"""Does jobs in child processes, so that one which never ends can be stopped."""

import math
import multiprocessing
import os
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from webnn_spec.signals import leave_requests_to_parent

_WATCH_SECONDS = 0.1
_OUT_OF_TIME = 124


@dataclass(frozen=True)
class Stopped:
    """The last report of a job whose process ended before it did."""

    is_out_of_time: bool


class Channel:
    """A child's line to its parent."""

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
        """For a thread. It gets its turn because QuickJS releases the GIL."""
        parent = multiprocessing.parent_process()
        while parent and parent.is_alive() and time.process_time() < self._deadline:
            time.sleep(_WATCH_SECONDS)
        os._exit(_OUT_OF_TIME)


Start = Callable[[Channel], Callable[[Any], None]]


def run_isolated(start: Start, jobs: Sequence[Any], workers: int) -> Iterator[list[Any]]:
    """The reports of each job, in the order of the jobs. An exception in a child is raised here.

    `start` runs once in each child, and returns the function that does a job. All must be picklable.
    """
    waiting = list(reversed(list(enumerate(jobs))))
    children: dict[Any, _Child] = {}
    finished: dict[int, list[Any]] = {}
    try:
        for position in range(len(jobs)):
            while position not in finished:
                while waiting and len(children) < workers:
                    child = _Child(start)
                    children[child.connection] = child
                    child.begin(*waiting.pop())
                for child in [children[connection] for connection in wait(list(children))]:
                    if not child.receive():
                        continue
                    finished[child.position] = child.reports
                    if waiting and child.process.is_alive():
                        child.begin(*waiting.pop())
                    else:
                        children.pop(child.connection).end()
            yield finished.pop(position)
    finally:
        for child in children.values():
            child.end()


class _Child:
    def __init__(self, start: Start) -> None:
        self.connection, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=_serve, args=(start, theirs), daemon=True)
        self.process.start()
        theirs.close()

    def begin(self, position: int, job: Any) -> None:
        self.position = position
        self.reports: list[Any] = []
        self.connection.send(job)

    def receive(self) -> bool:
        """Takes one message, and tells whether the job is over."""
        try:
            kind, content = self.connection.recv()
        except (EOFError, OSError):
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


def _serve(start: Start, connection: Connection) -> None:
    leave_requests_to_parent()
    channel = Channel(connection)
    threading.Thread(target=channel.watch, daemon=True).start()
    try:
        job = connection.recv()
        work = start(channel)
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
