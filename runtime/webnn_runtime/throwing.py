"""The errors that steps make, and the reasons that go with them.

A step passes the key of its reason and the values that it is about. The words are in `webnn_ref.reasons`.
"""

import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from types import FrameType, ModuleType, TracebackType
from typing import Any, NamedTuple, NoReturn

from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, DOMException, SpecError, Stuck, ValidationError
from webnn_runtime.infra import FAILURE, Failure
from webnn_runtime.places import function_of, stack_at


class Words(str):
    """Part of a message, as opposed to a string that the steps handle."""


class _Reason(NamedTuple):
    module: dict[str, Any]
    function: str
    key: str
    values: tuple[Any, ...]

    def __str__(self) -> str:
        words = self.module.get("REASONS", {}).get(self.function, {}).get(self.key)
        if words is None:
            return "the steps end in this error"
        try:
            # It calls steps again, which a trace must not show.
            with self.module["probe"].muted() if "probe" in self.module else nullcontext():
                return str(words(*self.values))
        except (SpecError, StopIteration):  # the steps have changed what the condition was about
            return "the step's condition held"


class _Latest(threading.local):
    """Why a helper last returned false, and failure."""

    def __init__(self) -> None:
        self.reasons: dict[object, _Reason] = {}


_latest = _Latest()


def explain(steps: ModuleType, reasons: dict[str, dict[str, Callable[..., str]]]) -> None:
    vars(steps)["REASONS"] = reasons


def say(template: str, *values: object) -> Words:
    return Words(
        template.format(*(value if isinstance(value, Words) else describe(value) for value in values))
    )


def _reason(frame: FrameType, key: str, values: tuple[Any, ...]) -> _Reason:
    return _Reason(frame.f_globals, function_of(frame), key, values)


def invalid(key: str, *values: object) -> ValidationError:
    frame = sys._getframe(1)
    return ValidationError(str(_reason(frame, key, values)), stack_at(frame), cause=Cause.THROWN)


def dom_exception(name: str, key: str, *values: object) -> DOMException:
    frame = sys._getframe(1)
    return DOMException(str(_reason(frame, key, values)), name, stack_at(frame), cause=Cause.THROWN)


def failed_assertion(key: str, *values: object) -> Stuck:
    return Stuck(f"the assertion fails: {_reason(sys._getframe(1), key, values)}", cause=Cause.ASSERTION)


def false(key: str, *values: object) -> bool:
    _latest.reasons[False] = _reason(sys._getframe(1), key, values)
    return False


def failure(key: str, *values: object) -> Failure:
    _latest.reasons[FAILURE] = _reason(sys._getframe(1), key, values)
    return FAILURE


def followed(result: object) -> Words:
    """Where false or failure has just come from, and why."""
    if (reason := _latest.reasons.get(result)) is None:
        return Words(f"the result is {describe(result)}")
    title, step = reason.module["ALGORITHMS"][reason.function].split("/", 1)[-1], reason.key.partition("/")[0]
    return Words(f'"{title}" returns {describe(result)} at step {step}, as {reason}')


def forget_reasons() -> None:
    """They hold a call's values."""
    _latest.reasons.clear()


def unparsed() -> Stuck:
    return Stuck("this step could not be parsed", cause=Cause.UNPARSED)


def no_result() -> Stuck:
    return Stuck("the steps end without a result", cause=Cause.NO_RESULT)


def unresolved(kind: str, problem: str) -> Stuck:
    return Stuck(problem, cause=Cause.UNRESOLVED, subject=(kind,))


def no_answer(error: Stuck) -> Any:
    """Stands where a value should, for a phrase that has none."""
    raise error


class Attempt:
    """Holds back a step's error, for the step after it that asks how it went."""

    def __init__(self, *kinds: type[Exception]) -> None:
        self._kinds = kinds or (ValidationError, DOMException)
        self.error: BaseException | None = None

    def __enter__(self) -> "Attempt":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        self.error = error if isinstance(error, self._kinds) else None
        return self.failed

    @property
    def failed(self) -> bool:
        return self.error is not None

    def rethrow(self) -> NoReturn:
        raise self.error or Stuck("there is no error to throw again")
