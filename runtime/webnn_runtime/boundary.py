"""Runs steps. An exception that is no `SpecError` is a fault of our own, and passes through as it is."""

from collections.abc import Callable
from typing import Any

from webnn_runtime import budget
from webnn_runtime.errors import Cause, Stuck
from webnn_runtime.promises import pending_tasks
from webnn_runtime.throwing import forget_reasons

_DEEPEST_CALLS = 50
_MOST_TASKS = 100_000


def run_steps(steps: Callable[..., Any], *arguments: Any) -> Any:
    budget.refill()
    return _guarded(steps, arguments)


def run_tasks() -> None:
    """Runs all that is queued. If a task raises, those behind it stay queued."""
    queue = pending_tasks()
    budget.refill()
    for _ in range(_MOST_TASKS + len(queue)):
        if not queue:
            return
        _guarded(queue.popleft(), ())
    queue.clear()
    raise Stuck(f"the steps have not ended after queuing {_MOST_TASKS:,} tasks", cause=Cause.ENDLESS)


def _guarded(steps: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return steps(*arguments)
    except RecursionError as error:
        if len(stack := tuple(reversed(vars(error).get("places", ())))) < _DEEPEST_CALLS:
            raise
        raise Stuck("the steps call themselves without end", stack, cause=Cause.ENDLESS) from None
    finally:
        forget_reasons()
