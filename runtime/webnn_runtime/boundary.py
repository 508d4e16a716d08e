"""Runs steps, so that text which makes no sense ends as `Stuck` and never as Python's own TypeError."""

import re
from collections.abc import Callable
from typing import Any

from webnn_runtime import budget
from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, SpecError, Stuck
from webnn_runtime.objects import Dictionary, Interface
from webnn_runtime.places import stack_of
from webnn_runtime.promises import pending_tasks

_ILL_TYPED = (ArithmeticError, AttributeError, LookupError, NameError, RecursionError, TypeError, ValueError)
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
    except _ILL_TYPED as error:
        causes = {
            NameError: Cause.UNBOUND,
            UnboundLocalError: Cause.UNBOUND,
            RecursionError: Cause.ENDLESS,
            ZeroDivisionError: Cause.ARITHMETIC,
        }
        raise Stuck(
            _reason(error), stack_of(error), cause=causes.get(type(error), Cause.WRONG_KIND)
        ) from error


def _reason(error: Exception) -> str:
    match error:
        case AttributeError(name=str(name), obj=owner):
            member = f"[[{name[1:]}]]" if name.startswith("_") else name
            if isinstance(owner, Interface | Dictionary):
                return f"{member} of this {type(owner).__name__} is read, but has no value"
            return f"{describe(owner)} has no {member}"
        case NameError() if quoted := re.search(r"'(\w+)'", str(error)):
            return f"{quoted[1]} is read before it has a value"
        case RecursionError():
            return "the steps call themselves without end"
        case ZeroDivisionError():
            return "a number is divided by zero"
    return f"a value is not of the kind that this step needs: {error}"
