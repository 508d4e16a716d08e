"""Promises, and the one queue that stands for every timeline and task source.

Running all queued steps in the order of their queuing is one of the schedules that the spec allows.
"""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from webnn_runtime.errors import Cause, Stuck

Task = Callable[[], object]


class _Tasks(threading.local):
    def __init__(self) -> None:
        self.queue: deque[Task] = deque()


_tasks = _Tasks()


class Promise:
    """A result that may not be there yet. Only the first attempt to settle it counts."""

    def __init__(self, _realm: object = None) -> None:
        self.is_settled = False
        self.value: Any = None
        self.error: Exception | None = None

    def resolve(self, value: Any) -> None:
        if not self.is_settled:
            self.is_settled, self.value = True, value

    def reject(self, error: Exception) -> None:
        if not self.is_settled:
            self.is_settled, self.error = True, error

    def result(self) -> Any:
        """The value, or the error raised. Nothing runs in the background, so there is no waiting."""
        if not self.is_settled:
            raise Stuck("the promise is pending, and no step is left to settle it", cause=Cause.NO_RESULT)
        if self.error is not None:
            raise self.error
        return self.value

    def __repr__(self) -> str:
        state = "pending" if not self.is_settled else "rejected" if self.error else "resolved"
        return f"<Promise {state}>"


def rejected(error: Exception, realm: object = None) -> Promise:
    promise = Promise(realm)
    promise.reject(error)
    return promise


def enqueue(task: Task, _timeline: object = None) -> None:
    _tasks.queue.append(task)


def pending_tasks() -> deque[Task]:
    return _tasks.queue
