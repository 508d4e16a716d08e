"""Tells a result that the spec settles from one that is only our kernel's choice."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from webnn_runtime.kernels.arguments import Array
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.values import NAN
from webnn_spec.suite.data import Data
from webnn_spec.suite.numerics import Numerics
from webnn_spec.suite.signature import Signature, takes_any_number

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
        return next(iter(self.data.values()))


@np.errstate(all="ignore")
def is_settled(result: Result) -> bool:
    rules = (_is_subnormal, _overflows, _depends_on_inert_options, *_OPEN.get(result.signature.operator, ()))
    return not any(rule(result) for rule in rules)


def _is_subnormal(result: Result) -> bool:
    """Hardware may flush these to zero. An absolute tolerance allows for that."""
    floats = (o for o in result.outputs if o.dtype.kind == "f" and not result.numerics.of_largest)
    return any(((o != 0) & (np.abs(o) < np.finfo(o.dtype).tiny)).any() for o in floats)


def _overflows(result: Result) -> bool:
    """Whether an integer result is not the one that floats give: it has wrapped, or been rounded somehow."""
    dtype = result.outputs[0].dtype
    if dtype.kind == "f" or not result.data or any(array.dtype != dtype for array in result.data.values()):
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
        np.allclose(output, np.trunc(twin) if result.numerics.truncates else twin, rtol=1e-6, atol=0)
        for output, twin in zip(result.outputs, twins, strict=True)
    )


def _depends_on_inert_options(result: Result) -> bool:
    call = result.call
    for path in filter(None, map(result.signature.path_of, result.numerics.inert)):
        call = call.with_value(path, None)
    if call == result.call:
        return False
    plain = result.compute(call, result.data)
    return plain is None or not np.array_equal(plain[0], result.outputs[0], equal_nan=True)


def _has_tie(result: Result) -> bool:
    axis = result.value("axis")
    axis = axis if type(axis) is int else None
    winners = (result.first == extreme(result.first, axis, keepdims=True) for extreme in (np.min, np.max))
    return any(bool((marks.sum(axis) > 1).any()) for marks in winners)


def _is_out_of_range(result: Result) -> bool:
    target = result.outputs[0].dtype
    if result.first.dtype.kind != "f" or target.kind == "f":
        return False
    wide, limits = result.first.astype(np.float64), np.iinfo(target)
    return not ((limits.min <= wide) & (wide < limits.max)).all()


def _saturates(result: Result) -> bool:
    limits = np.iinfo(result.outputs[0].dtype)
    return bool(np.isin(result.outputs[0], [limits.min, limits.max]).any())


def _has_nan_bound(result: Result) -> bool:
    return result.first.dtype.kind == "f" and NAN in (result.value("minValue"), result.value("maxValue"))


def _has_window_of_padding(result: Result) -> bool:
    """The data has no zeros, so a zero comes from padding."""
    return bool((result.outputs[0] == 0).any())


def _pads_negative_values(result: Result) -> bool:
    may_pad = any(result.call.at(path) for name in _WIDENING if (path := result.signature.path_of(name)))
    return may_pad and bool((result.outputs[0] <= 0).any())


def _updates_twice(result: Result) -> bool:
    """Numbers the updates, and sees whether each one arrives."""
    target, *_, updates = result.data
    marks = np.arange(1, result.data[updates].size + 1).astype(updates.data_type).reshape(updates.shape)
    marked = result.compute(result.call, result.data | {target: np.zeros_like(result.first), updates: marks})
    return marked is None or int(np.count_nonzero(marked[0])) < marks.size


def _has_backward_sequence(result: Result) -> bool:
    is_backward = result.value("direction") != "forward" and result.value("steps") != 1
    return is_backward and result.value("returnSequence") is True


_WIDENING = ("padding", "outputSizes", "outputShapeRounding", "roundingType")
_OPEN: dict[str, tuple[Callable[[Result], bool], ...]] = {
    "argMax": (_has_tie,),
    "argMin": (_has_tie,),
    "cast": (_is_out_of_range,),
    "clamp": (_has_nan_bound,),
    "gru": (_has_backward_sequence,),
    "l2Pool2d": (_has_window_of_padding,),
    "lstm": (_has_backward_sequence,),
    "maxPool2d": (_pads_negative_values,),
    "quantizeLinear": (_saturates,),
    "scatterElements": (_updates_twice,),
    "scatterND": (_updates_twice,),
}
