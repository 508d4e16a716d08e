"""The settings of an operator's options and numbers, and the values that stand for each."""

from collections.abc import Hashable
from typing import Any

from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member
from webnn_spec.engine.values import Tagged
from webnn_spec.suite.signature import choices, item_type, takes_any_number

ABSENT, GIVEN, ODD = "absent", "given", "tiny or not a number"
_LEAST_TELLING = 2**-4
_WHOLE = (-2, -1, 0, 1, 2, 3)
_REAL = (-1.5, -0.125, 0, 0.375, 1, 2.5)
_REAL_LISTS = ((0.5, 2.5), (1.5, 0.75), (0.75, 0.5), (2, 1.5))


def setting_of(member: Member, value: Any) -> Hashable:
    """Values with one setting are alike: words are their own, and numbers are sorted by `_magnitude`."""
    if value is None or choices(member.type):
        return ABSENT if value is None else value
    if type(value) is tuple and value and _is_real(member, value):
        return _magnitude(value[0]), _magnitude(value[-1])
    return _magnitude(value) if type(value) in (int, float, Tagged) else GIVEN


def is_paired(member: Member, setting: Hashable) -> bool:
    """Whether it is wanted with each setting of the other options. A factor of 0 would hide those."""
    is_plain_real = _is_real(member, 0) and setting in ("0", "1", "below 0", ODD)
    return not (member.required or is_plain_real)


def values_to_try(member: Member) -> tuple[Any, ...]:
    """For a choice or a number. Other members take their values from calls that have them."""
    if choices(member.type):
        return choices(member.type)
    if isinstance(member.type, types.Sequence):
        return _REAL_LISTS if _is_real(member, ()) else ()
    return _REAL if _is_real(member, 0) else _WHOLE if isinstance(member.type, types.Integer) else ()


def rivals_of(member: Member, given: Any) -> list[Any]:
    """What an implementation could mistake a member's value for."""
    value = member.default if given is None else given
    if choices(member.type):
        return [other for other in choices(member.type) if other != value]
    left_out = [None] * (given is not None and given != member.default and not member.required)
    if type(value) not in (int, float):
        return left_out
    near = [value + 1, value - 1] if isinstance(member.type, types.Integer) else [value * 1.1 or 0.01]
    return left_out + ([] if takes_any_number(member) else near)


def _is_real(member: Member, value: Any) -> bool:
    return takes_any_number(member) or isinstance(item_type(member.type, value), types.Floating)


def _magnitude(number: Any) -> str:
    if type(number) not in (int, float) or 0 < abs(number) < _LEAST_TELLING:
        return ODD
    if number in (0, 1):
        return str(int(number))
    return "below -1" if number < -1 else "below 0" if number < 0 else "below 1" if number < 1 else "above 1"
