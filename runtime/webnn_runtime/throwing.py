"""The errors that steps make, and the reasons that go with them.

A step passes the code of its reason and the values that it is about. The words are in `webnn_ref.reasons`.
"""

import re
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from traceback import walk_tb
from types import TracebackType
from typing import Any, NoReturn, TypeVar

from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, DOMException, Place, SpecError, Stuck, ValidationError
from webnn_runtime.infra import FAILURE, Failure
from webnn_runtime.probe import NOBODY, Probe

_Error = TypeVar("_Error", bound=SpecError)
_MOST_REASONS = 16


class Words(str):
    """Part of a message, as opposed to a string that the steps handle."""


class _Record(threading.local):
    """Why helpers have lately returned false, and failure."""

    def __init__(self) -> None:
        self.reasons: dict[object, deque[Callable[[], str]]] = defaultdict(
            partial(deque, maxlen=_MOST_REASONS)
        )


_record = _Record()


class Section:
    """Makes the errors of one module of steps, and gives them their places."""

    def __init__(self, anchor: str, probe: Probe | None = None) -> None:
        self.reasons: dict[str, Callable[..., str]] = {}
        self._anchor, self._probe = anchor, probe

    def invalid(self, code: str, *values: object) -> ValidationError:
        return ValidationError(self._words(code, values), cause=Cause.THROWN, code=code)

    def dom_exception(self, name: str, code: str, *values: object) -> DOMException:
        return DOMException(self._words(code, values), name, cause=Cause.THROWN, code=code)

    def failed_assertion(self, code: str, *values: object) -> Stuck:
        return Stuck(f"the assertion fails: {self._words(code, values)}", cause=Cause.ASSERTION, code=code)

    def false(self, code: str, *values: object) -> bool:
        _record.reasons[False].append(partial(self._words, code, values))
        return False

    def failure(self, code: str, *values: object) -> Failure:
        _record.reasons[FAILURE].append(partial(self._words, code, values))
        return FAILURE

    def placed(self, error: _Error, algorithm: str, step: str) -> _Error:
        error.stack = (Place(algorithm, step, self._anchor), *error.stack)
        return error

    def passing(self, error: Exception, algorithm: str, step: str) -> None:
        """An exception leaves an algorithm. One that is our own fault stays as it is."""
        if isinstance(error, SpecError):
            self.placed(error, algorithm, step)
        elif isinstance(error, RecursionError):  # `run_steps` tells whether the steps are its cause
            vars(error).setdefault("places", []).append(Place(algorithm, step, self._anchor))
        elif isinstance(error, NameError) and (unbound := self._unbound(error)):
            stuck = Stuck(f"{unbound} is read before it has a value", cause=Cause.UNBOUND, subject=(unbound,))
            raise self.placed(stuck, algorithm, step) from None

    def _unbound(self, error: NameError) -> str:
        """The variable that has no value yet, if it is the steps' and not one of our own code."""
        *_, (origin, _) = walk_tb(error.__traceback__)
        quoted = re.search(r"variable '(\w+)'", str(error))
        return quoted[1] if quoted and origin.f_globals.get("section") is self else ""

    def _words(self, code: str, values: tuple[object, ...]) -> str:
        if code not in self.reasons:
            return "the steps end in this error"
        try:
            with self._probe.listening(NOBODY) if self._probe else nullcontext():  # it calls steps again
                return str(self.reasons[code](*values))
        except (SpecError, StopIteration):  # the steps have changed what the condition was about
            return "the step's condition held"


def say(template: str, *values: object) -> Words:
    return Words(
        template.format(*(value if isinstance(value, Words) else describe(value) for value in values))
    )


def followed(result: object) -> Words:
    """Where false or failure has just come from, and why."""
    reasons = _record.reasons[result]
    return Words(reasons.pop()() if reasons else f"the result is {describe(result)}")


def forget_reasons() -> None:
    """They hold a call's values."""
    _record.reasons.clear()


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
