"""Tells a result that the spec settles from one that is only our kernel's choice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from webnn_runtime.data_types import Array, plain, type_of
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.signature import Signature, takes_any_number
from webnn_spec.search.values import NAN
from webnn_spec.suite.data import Data
from webnn_spec.suite.numerics import Numerics

Compute = Callable[[Call, Data], list[Array] | None]
_FLOAT = "float32"


@dataclass(frozen=True)
class Result:
    """`compute` gives the outputs of another call, or None if it has none."""

    call: Call
    data: Data
    outputs: list[Array]
    signature: Signature
    numerics: Numerics
    compute: Compute

    def value(self, name: str) -> Any:
        """An argument or option; an operand's data."""
        value = self.signature.value(self.call, name)
        return self.data[value] if type(value) is Tensor else value

    @property
    def first(self) -> Array:
        return plain(next(iter(self.data.values())))

    @property
    def output(self) -> Array:
        return plain(self.outputs[0])


@np.errstate(all="ignore")
def is_settled(result: Result) -> bool:
    rules = (
        _is_subnormal,
        _overflows,
        _depends_on_inert_options,
        _saturates,
        _is_too_fine,
        _has_open_options,
    )
    return not any(rule(result) for rule in (*rules, *(_OPEN[name] for name in result.numerics.open)))


def _is_subnormal(result: Result) -> bool:
    """Hardware may flush these to zero. An absolute tolerance allows for that."""
    numerics = result.numerics
    is_absolute = numerics.of_largest or numerics.terms or any(numerics.near_zero)
    floats = (o for o in result.outputs if type_of(o).is_float and not is_absolute)
    return any(
        ((plain(o) != 0) & (np.abs(plain(o)) < 2.0 ** type_of(o).least_exponent)).any() for o in floats
    )


def _overflows(result: Result) -> bool:
    """Whether an integer result is not the one that floats give: it has wrapped, or been rounded somehow."""
    known = type_of(result.outputs[0])
    if known.is_float or {array.dtype for array in result.data.values()} != {known.dtype}:
        return False
    if any(map(takes_any_number, result.signature.members.values())):
        return False  # the steps cast such a number to the data type, so floats say nothing
    call, data = result.call, {}
    for path, value in result.call.parts:
        if type(value) is Tensor:
            call = call.with_value((*path, "data_type"), _FLOAT)
            data[call.at(path)] = result.data[value].astype(_FLOAT)
    twins = result.compute(call, data)
    return twins is not None and not all(
        np.allclose(
            plain(output), np.trunc(twin) if result.numerics.truncates else plain(twin), rtol=1e-6, atol=0
        )
        for output, twin in zip(result.outputs, twins, strict=True)
    )


def _depends_on_inert_options(result: Result) -> bool:
    call = result.call
    for path in filter(None, map(result.signature.path_of, result.numerics.inert)):
        call = call.with_value(path, None)
    if call == result.call:
        return False
    without = result.compute(call, result.data)
    return without is None or not np.array_equal(plain(without[0]), result.output, equal_nan=True)


def _saturates(result: Result) -> bool:
    known = type_of(result.outputs[0])
    limits = [known.lowest, known.highest]
    return list(result.numerics.saturates_at) not in ([], limits) and bool(
        np.isin(result.output, limits).any()
    )


def _is_too_fine(result: Result) -> bool:
    """Whether an integer that is rounded from a float has more bits than that float."""
    source = type_of(result.first)
    is_rounded = result.numerics.levels and source.is_float
    return bool(is_rounded and (np.abs(result.output.astype(float)) > 2 ** (source.fraction_bits - 2)).any())


def _has_open_options(result: Result) -> bool:
    numerics, paths = result.numerics, map(result.signature.path_of, result.numerics.padded_by)
    if any(path and result.call.at(path) for path in paths) and (result.output <= 0).any():
        return True
    if result.output.dtype.kind == "f" and NAN in map(result.value, numerics.not_nan):
        return True
    return bool(numerics.settled_if) and all(result.value(n) != v for n, v in numerics.settled_if.items())


def _has_tie(result: Result) -> bool:
    axis = result.value(result.numerics.axis)
    axis = axis if type(axis) is int else None
    winners = (result.first == extreme(result.first, axis, keepdims=True) for extreme in (np.min, np.max))
    return any(bool((marks.sum(axis) > 1).any()) for marks in winners)


def _is_out_of_range(result: Result) -> bool:
    target, wide = type_of(result.outputs[0]), result.first.astype(np.float64)
    if target.has_infinity or not (target.is_float or result.first.dtype.kind == "f"):
        return False
    return not ((target.lowest <= wide) & (wide < target.highest)).all()


def _updates_twice(result: Result) -> bool:
    """Marks the updates, and sees whether each one arrives."""
    target, *_, updates = result.data
    marks = {target: np.zeros_like(result.data[target]), updates: np.ones_like(result.data[updates])}
    marked = result.compute(result.call, result.data | marks)
    return marked is None or int(np.count_nonzero(plain(marked[0]))) < marks[updates].size


_OPEN: dict[str, Callable[[Result], bool]] = {
    "tie": _has_tie,
    "out of range": _is_out_of_range,
    "repeated update": _updates_twice,
    "repeated value": lambda result: np.unique(result.first).size < result.first.size,
    # The data has no zeros, so a zero comes from padding.
    "zero result": lambda result: bool((result.output == 0).any()),
}
