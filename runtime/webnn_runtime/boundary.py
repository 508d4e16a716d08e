"""Runs steps. An exception that is no `SpecError` is a fault of our own, and passes through as it is."""

import re
from collections.abc import Callable
from traceback import walk_tb
from typing import Any

from webnn_runtime import budget
from webnn_runtime.errors import Cause, SpecError, Stuck
from webnn_runtime.places import stack_of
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
    except SpecError as error:
        error.stack = error.stack or stack_of(error)
        raise
    except NameError as error:  # how Python says that a variable has no value yet
        *_, (frame, _) = walk_tb(error.__traceback__)
        code, quoted = frame.f_code, re.search(r"'(\w+)'", str(error))
        variables = code.co_varnames + code.co_cellvars + code.co_freevars
        if "ALGORITHMS" not in frame.f_globals or not quoted or quoted[1] not in variables:
            raise
        problem = f"{quoted[1]} is read before it has a value"
        raise Stuck(problem, stack_of(error), cause=Cause.UNBOUND, subject=(quoted[1],)) from None
    except RecursionError as error:
        if len(stack := stack_of(error)) < _DEEPEST_CALLS:
            raise
        raise Stuck("the steps call themselves without end", stack, cause=Cause.ENDLESS) from None
    finally:
        forget_reasons()
