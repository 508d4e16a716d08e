"""Bounds the work of one call, since the steps may come from anyone's pull request."""

import threading

from webnn_runtime.errors import Cause, Stuck

DEFAULT_ITERATIONS = 4_000_000


class _Budget(threading.local):
    limit = DEFAULT_ITERATIONS
    left = DEFAULT_ITERATIONS


_budget = _Budget()


def refill() -> None:
    _budget.left = _budget.limit


def spend(iterations: int = 1) -> bool:
    """Always true, so that it can stand in a loop's condition."""
    _budget.left -= iterations
    if _budget.left < 0:
        raise Stuck(f"the steps have not ended after {_budget.limit:,} iterations", cause=Cause.ENDLESS)
    return True


class iteration_limit:
    """Sets the budget of each call that this thread makes. A search enters it too often for a generator."""

    def __init__(self, iterations: int) -> None:
        self._iterations = iterations

    def __enter__(self) -> None:
        self._previous, _budget.limit = _budget.limit, self._iterations

    def __exit__(self, *_error: object) -> None:
        _budget.limit = self._previous
