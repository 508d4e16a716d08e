"""Runs jobs in a child process, so that one which never ends can be stopped."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, Protocol, TypeVar

_Job = TypeVar("_Job")
_WATCH_SECONDS = 0.1
_OUT_OF_TIME = 124


@dataclass(frozen=True)
class Stopped:
    """The last report of a job that did not end by itself."""

    is_out_of_time: bool


class Worker(Protocol):
    """Made once in each child. It does a job, and may report as often as it likes."""

    def __call__(self, job: Any, report: Callable[[Any], None], /) -> None: ...


def run_isolated(
    start: Callable[[], Worker], jobs: Sequence[_Job], cpu_seconds: Callable[[_Job], float]
) -> Iterator[tuple[_Job, list[Any]]]:
    """Each job with its reports. `cpu_seconds` is the most that it may take from one report to the next.

    `start`, the jobs and the reports must be picklable. After a job is stopped, a new child does the rest.
    """
    done = 0
    while done < len(jobs):
        receiver, sender = multiprocessing.Pipe(duplex=False)
        limited = [(job, cpu_seconds(job)) for job in jobs[done:]]
        child = multiprocessing.Process(target=_serve, args=(start, limited, sender), daemon=True)
        reports: list[Any] = []
        child.start()
        try:
            sender.close()
            for kind, content in _messages(receiver):
                if kind == "failure":
                    raise content
                if kind == "report":
                    reports.append(content)
                else:
                    yield jobs[done], reports
                    done, reports = done + 1, []
            child.join()
            if done < len(jobs):
                yield jobs[done], [*reports, Stopped(child.exitcode == _OUT_OF_TIME)]
                done += 1
        finally:
            child.kill()
            child.join()
            receiver.close()


def _messages(receiver: Connection) -> Iterator[tuple[str, Any]]:
    while True:
        try:
            yield receiver.recv()
        except (EOFError, OSError):
            return


class _Watchdog(threading.Thread):
    """Counts CPU time, so that a busy machine changes no result. QuickJS releases the GIL as it runs."""

    deadline = float("inf")

    def run(self) -> None:
        parent = multiprocessing.parent_process()
        while parent and parent.is_alive() and time.process_time() < self.deadline:
            time.sleep(_WATCH_SECONDS)
        os._exit(_OUT_OF_TIME)


def _serve(start: Callable[[], Worker], jobs: Iterable[tuple[Any, float]], sender: Connection) -> None:
    # The parent gets the same Ctrl-C, and ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    watchdog = _Watchdog(daemon=True)
    watchdog.start()
    seconds = 0.0

    def report(content: Any) -> None:
        sender.send(("report", content))
        watchdog.deadline = time.process_time() + seconds

    try:
        work = start()
        for job, seconds in jobs:
            watchdog.deadline = time.process_time() + seconds
            work(job, report)
            watchdog.deadline = float("inf")
            sender.send(("end", None))
    except Exception as error:
        sender.send(("failure", error))
