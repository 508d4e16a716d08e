"""Spoils accepted calls, one edit at a time, to find the calls just beyond each check."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from webnn_runtime.numbers import INTEGER_RANGES
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Type
from webnn_spec.engine.values import SMALL_LENGTH, Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import resized
from webnn_spec.search.trials import Trial
from webnn_spec.search.values import NAN
from webnn_spec.suite.bounds import MOST_RANK
from webnn_spec.suite.pool import Pool, integer_paths
from webnn_spec.suite.signature import item_type

_LONGEST_WALK = 12


@dataclass(frozen=True)
class Edit:
    """A rejected call, the accepted one that it was made from, and what sets the edit apart from others."""

    rejected: Trial
    accepted: Trial
    path: Path
    kind: Hashable


def edits_of(pool: Pool, base: Trial) -> Iterator[Edit]:
    for path in integer_paths(base.call):
        for direction in (-1, 1):
            yield from _walk(pool, base, path, direction)
    for path, kind, call in _spoiled(pool, base.call):
        if (trial := pool.attempt(call)) and trial.is_rejected:
            yield Edit(trial, base, path, kind)


def overlong(pool: Pool) -> Iterator[Edit]:
    """For each list, the accepted call in which it is longest, with one item more."""
    accepted = [trial for trial in pool.trials.values() if trial.is_accepted]
    for path in pool.signature.members:
        lists = {trial: items for trial in accepted if type(items := trial.call.at(path)) is tuple}
        base = max(lists, key=lambda trial: len(lists[trial]), default=None)
        if base and len(items := lists[base]) > SMALL_LENGTH:
            trial = pool.attempt(base.call.with_value(path, (*items, items[-1])))
            if trial and trial.is_rejected:
                yield Edit(trial, base, path, "overlong")


def _walk(pool: Pool, base: Trial, path: Path, direction: int) -> Iterator[Edit]:
    """Counts a number up or down until the call is rejected."""
    last = base
    for _ in range(_LONGEST_WALK):
        trial = pool.attempt(last.call.with_value(path, last.call.at(path) + direction))
        if trial is None:
            return
        if trial.is_rejected:
            if trial.steps:  # and not by Web IDL, whose limits have edits of their own
                yield Edit(trial, last, path, "other size" if "shape" in path else direction)
            return
        last = trial


def _spoiled(pool: Pool, call: Call) -> Iterator[tuple[Path, Hashable, Call]]:
    yield (), "built", replace(call, builder="built")
    required = sum(argument.required for argument in pool.signature.arguments)
    yield (), "missing", replace(call, arguments=call.arguments[: max(required - 1, 0)])
    yield (0,), "no operand", call.with_value((0,), 1)
    for path, value in call.parts:
        for kind, new in _other_forms(pool, value, path):
            yield path, kind, call.with_value(path, new)
    for path, member in pool.signature.members.items():
        value = call.at(path)
        if member.required and len(path) > 1:
            yield path, "missing", call.with_value(path, None)
        value = member.default if value is None else value
        place, item = ((*path, 0), value[0]) if type(value) is tuple and value else (path, value)
        if item is not None and type(item) is not tuple:
            for kind, new in _beyond_the_type(item_type(member.type, value), item):
                yield place, kind, call.with_value(place, new)


def _other_forms(pool: Pool, value: Any, path: Path) -> Iterator[tuple[Hashable, Any]]:
    if type(value) is Tensor:
        yield "foreign", replace(value, foreign=True)
        yield from (("type", replace(value, data_type=other)) for other in pool.search.domain.data_types)
    elif type(value) is tuple and len(value) < SMALL_LENGTH:
        is_shape = path[-1] == "shape"
        if value:
            yield from (("shorter", value[:-1]), ("shorter", value[1:]))
        if not is_shape or len(value) < MOST_RANK:
            yield "longer", (*value, 1) if is_shape else resized(value, len(value) + 1)
        if all(type(item) is int for item in value):
            yield from (("longer", longer) for longer in ((1, *value), (*value, 0), (*value, len(value))))
            if not is_shape and len(value) > 1:
                yield "repeated", (*value[:-1], value[0])
        elif all(type(item) is float for item in value):
            for position in range(len(value)):
                for new in (0.0, -value[position], 2.0**-10):
                    yield (position, new > 0, new < 0), (*value[:position], new, *value[position + 1 :])
        if not is_shape:
            yield "shorter", ()


def _beyond_the_type(type_: Type, value: Any) -> Iterator[tuple[Hashable, Any]]:
    """Values that Web IDL refuses, where wrapping or clamping them would give a valid call."""
    match type_:
        case types.Integer(name) if type(value) is int:
            low, high = INTEGER_RANGES[name]
            yield "below", low - 1
            yield "wraps", value + (high - low + 1) if value >= 0 else value - (high - low + 1)
        case types.Floating():
            yield "NaN", NAN
        case types.Enum():
            yield "unknown", "unknown"
