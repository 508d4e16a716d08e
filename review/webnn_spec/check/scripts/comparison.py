"""Compares the values of an emulation with its operator's, on data of several kinds."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from webnn_runtime.kernels.arguments import Array
from webnn_spec.check.scripts.faults import DIFFERS, NAMES, Fault
from webnn_spec.engine.case_values import encode_data, to_array
from webnn_spec.engine.cases import Case
from webnn_spec.search.data import with_data

Feeds = dict[str, Array]
Computation = Callable[[Feeds], list[Array]]

# An emulation rounds after every call, and the operator once. A wrong formula is off by far more.
_TOLERANCE = 1e-3
# A small result beside large ones may be what is left of large terms.
_CANCELLATION = 1e-5
# Past the bends of activations, past 8 bits, and past where exp() overflows float32.
_LARGE = [130, -130, 6.5, -6.5, 300, -300, 20, -20]


def differences(operator: Computation, emulation: Computation, witness: Case, line: int) -> Iterator[Fault]:
    """`witness` is the emulation's call with the operator's outputs, as yet without data."""
    ordinary = list(_ordinary_data(witness))
    lost = "gives NaN or an infinity for finite data, where the operator's result is finite"
    spoilt = "lets a NaN or an infinity that the operator does not use spoil the result"
    for data, not_finite in ((ordinary, lost), (_with_unused_nan(ordinary[0], operator), spoilt)):
        for feeds in data:
            expected = operator(feeds)
            if difference := _first_difference(expected, emulation(feeds)):
                where, wanted, got = difference
                yield Fault(
                    DIFFERS,
                    line,
                    f"gives other {NAMES} values than the operator" if np.isfinite(got) else not_finite,
                    (wanted.dtype.name,),
                    expected=f"{where} is {wanted!s}",
                    actual=f"{where} is {got!s}",
                    witness=_with_values(witness, feeds, expected),
                )
                break


def _ordinary_data(case: Case) -> Iterator[Feeds]:
    """Positive values, values of both signs, and then zeros and large values in the first operand."""
    for positive in (True, False):
        feeds = {name: to_array(t) for name, t in with_data(case, positive=positive)["inputs"].items()}
        yield feeds
    for name, array in list(feeds.items())[:1]:
        yield feeds | {name: array * np.resize(np.array([0, 1], array.dtype), array.shape)}
        if array.dtype.kind == "f":
            yield feeds | {name: np.resize(np.array(_LARGE, array.dtype), array.shape)}


def _with_unused_nan(feeds: Feeds, operator: Computation) -> Iterator[Feeds]:
    """The data with a NaN in an item that has no effect on the operator's result."""
    expected = operator(feeds)
    for name, array in feeds.items():
        if array.dtype.kind == "f" and len(feeds) > 1:
            changed = feeds | {name: array.copy()}
            changed[name].flat[0] = np.nan
            results = zip(operator(changed), expected, strict=True)
            if all(np.array_equal(*pair) and pair[0].dtype.kind == "f" for pair in results):
                yield changed


@np.errstate(all="ignore")
def _first_difference(expected: list[Array], actual: list[Array]) -> tuple[str, Any, Any] | None:
    """Its place and the two values. Only finite results of the operator count."""
    for position, (wanted, got) in enumerate(zip(expected, actual, strict=True)):
        counts = np.isfinite(wanted)
        is_close = got == wanted
        if wanted.dtype.kind == "f":
            cancellation = _CANCELLATION * np.abs(wanted).max(initial=0, where=counts)
            is_close = np.isclose(got, wanted, _TOLERANCE, _TOLERANCE + cancellation)
        if (wrong := np.flatnonzero(counts & ~is_close)).size:
            where = f"item {wrong[0]}" + (f" of output {position}" if len(expected) > 1 else "")
            return where, wanted.flat[wrong[0]], got.flat[wrong[0]]
    return None


def _with_values(witness: Case, feeds: Feeds, results: list[Array]) -> Case:
    inputs = {name: tensor | {"data": encode_data(feeds[name])} for name, tensor in witness["inputs"].items()}
    described = zip(witness["expect"]["outputs"].items(), results, strict=True)
    outputs = {name: tensor | {"data": encode_data(result)} for (name, tensor), result in described}
    expect = {"outputs": outputs, "tolerance": {"metric": "ATOL", "value": _TOLERANCE}}
    return witness | {"inputs": inputs, "expect": expect}
