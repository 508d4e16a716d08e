"""The errors that steps make. Each names its step, and the condition that led to it with its values."""

import math
import re
import sys
from types import FrameType, TracebackType
from typing import Any, NoReturn

from webnn_runtime.data_types import DATA_TYPES
from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, DOMException, Stuck, ValidationError
from webnn_runtime.infra import FAILURE
from webnn_runtime.limits import MAX_BYTE_LENGTH, MAX_RANK
from webnn_runtime.objects import Dictionary, Interface
from webnn_runtime.places import stack_at
from webnn_runtime.roles import type_and_shape

_PATH = re.compile(r'"[^"]*"|(?<![\w.])([a-z]\w*(?:\.\w+)*)')
_ABSENT = object()


def invalid(condition: str = "") -> ValidationError:
    frame = sys._getframe(1)
    return ValidationError(_with_values(condition, frame), stack_at(frame), cause=Cause.THROWN)


def dom_exception(name: str, condition: str = "") -> DOMException:
    frame = sys._getframe(1)
    return DOMException(_with_values(condition, frame), name, stack_at(frame), cause=Cause.THROWN)


def failed_assertion(condition: str) -> Stuck:
    return Stuck(f"the assertion fails: {_with_values(condition, sys._getframe(1))}", cause=Cause.ASSERTION)


def no_answer(reason: str, *_evaluated: object) -> Any:
    """Stands where a value should, for a phrase that has none."""
    raise Stuck(reason, cause=Cause.UNRESOLVED)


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


def _with_values(condition: str, frame: FrameType) -> str:
    variables = frame.f_locals
    values = {}
    for path in filter(None, _PATH.findall(condition)):
        name, *members = path.split(".")
        value = variables.get(name, _ABSENT)
        for member in members:
            value = getattr(value, member, _ABSENT)
        if value is not _ABSENT and name != "this" and not callable(value):
            values[path] = describe(value) + _limit_passed_by(value)
        if value is FAILURE:  # which says nothing, so show what the algorithm was given
            given = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            values |= {
                n: describe(variables[n]) for n in given if isinstance(variables.get(n), Interface | list)
            }
            values.pop("this", None)
    listed = ", ".join(f"{path} = {value}" for path, value in values.items())
    return f"{condition}, where {listed}" if listed else condition or "the steps end in this error"


def _limit_passed_by(value: object) -> str:
    """The steps only learn that a descriptor is unsupported. Its reader also wants to know our limit."""
    data_type, shape = type_and_shape(value if isinstance(value, Dictionary) else None)
    known = DATA_TYPES.get(str(data_type))
    if not (isinstance(shape, list) and known is not None):
        return ""
    if len(shape) > MAX_RANK:
        return f", whose rank is above the limit of {MAX_RANK}"
    is_large = math.prod(size for size in shape if type(size) is int) * known.bits > 8 * MAX_BYTE_LENGTH
    return f", whose size is above the limit of {MAX_BYTE_LENGTH:,} bytes" if is_large else ""
