"""Bounds the work of one call, since the steps may come from anyone's pull request."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def iteration_limit(iterations: int) -> Iterator[None]:
    """Sets the budget of each call that this thread makes."""
    previous, _budget.limit = _budget.limit, iterations
    try:
        yield
    finally:
        _budget.limit = previous
