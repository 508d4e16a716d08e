"""Compares the values of an emulation with its operator's, on data of several kinds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from webnn_runtime.kernels.arguments import Array
from webnn_spec.cases import Case
from webnn_spec.cases.values import to_array
from webnn_spec.search.data import with_data

Feeds = dict[str, Array]

# An emulation rounds after every call, and the operator once. A wrong formula is off by far more.
TOLERANCE = 1e-3
# Past the bends of activations, past 8 bits, and past where exp() overflows float32.
_LARGE = [130, -130, 6.5, -6.5, 300, -300, 20, -20]


class Computation:
    """The graph of some operands."""

    def __init__(self, context: Any, builder: Any, outputs: list[Any]) -> None:
        self._context = context
        # An input or a constant cannot itself be an output.
        self._graph = builder.build({str(n): builder.identity(output) for n, output in enumerate(outputs)})

    def __call__(self, feeds: Feeds) -> list[Array]:
        needed = {name: feeds[name] for name in self._graph._input_descriptors}
        results = self._context.compute(self._graph, needed)
        return [results[str(position)] for position in range(len(results))]


@dataclass(frozen=True)
class Difference:
    """`where` names the first item that differs."""

    is_finite: bool
    data_type: str
    where: str
    expected: float
    actual: float


def ordinary_data(case: Case) -> Iterator[Feeds]:
    """Positive values, values of both signs, and then zeros and large values in the first operand."""
    for positive in (True, False):
        feeds = {name: to_array(t) for name, t in with_data(case, positive=positive)["inputs"].items()}
        yield feeds
    for name, array in list(feeds.items())[:1]:
        yield feeds | {name: array * np.resize(np.array([0, 1], array.dtype), array.shape)}
        if array.dtype == np.float32:
            yield feeds | {name: np.resize(np.array(_LARGE, array.dtype), array.shape)}


def with_unused_nan(feeds: Feeds, operator: Computation) -> Iterator[Feeds]:
    """The data with a NaN in an item that has no effect on the operator's result."""
    expected = operator(feeds)
    for name, array in feeds.items():
        if array.dtype == np.float32 and len(feeds) > 1:
            changed = feeds | {name: array.copy()}
            changed[name].flat[0] = np.nan
            results = zip(operator(changed), expected, strict=True)
            if all(np.array_equal(*pair) and pair[0].dtype.kind == "f" for pair in results):
                yield changed


@np.errstate(all="ignore")
def first_difference(expected: list[Array], actual: list[Array], feeds: Feeds) -> Difference | None:
    """Only finite results of the operator count. With float16, rounding alone can explain any finite one."""
    is_coarse = any(array.dtype == np.float16 for array in (*feeds.values(), *expected))
    for position, (wanted, got) in enumerate(zip(expected, actual, strict=True)):
        lost = np.isfinite(wanted) & ~np.isfinite(got)
        is_close = (
            np.isclose(got, wanted, TOLERANCE, TOLERANCE) if wanted.dtype.kind == "f" else got == wanted
        )
        off = np.isfinite(wanted) & np.isfinite(got) & ~is_close & (not is_coarse)
        for wrong in (off, lost):
            if wrong.any():
                index = int(np.flatnonzero(wrong)[0])
                where = f"item {index}" + (f" of output {position}" if len(expected) > 1 else "")
                return Difference(wrong is off, wanted.dtype.name, where, wanted.flat[index], got.flat[index])
    return None
