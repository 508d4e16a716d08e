"""Cases beyond what a conformance suite may ask: long axes and lists, huge values, and open results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from webnn_runtime.data_types import DATA_TYPES
from webnn_spec.engine.cases import Case
from webnn_spec.engine.values import SMALL_ELEMENTS, Tensor
from webnn_spec.search.mutators import lengthened
from webnn_spec.search.trials import Trial
from webnn_spec.suite.data import Style, draw, filled
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.results import Computer, Values

# Just past the sizes of common blocks, and past what a byte counts.
_LONG_SIZES = (67, 261, 1031)
# A back end has a vector kernel for each data type, and each must deal with what is left over.
_WITH_LONG_TAIL = 31
_LONG_LISTS = (5, 9, 17, 35)
_MOST_BASES = 4


def extreme_cases(pool: Pool, computer: Computer, trials: Sequence[Trial]) -> Iterator[Case]:
    """Around the plainest call, and the first few of `trials`."""
    bases = list(dict.fromkeys([pool.bases[0], *trials]))[:_MOST_BASES]
    sizes = _LONG_SIZES[: -1 if computer.numerics.is_recurrent else None]
    for position, base in enumerate(bases):
        yield from (values.case() for values in _long(pool, computer, base, sizes[: 1 if position else None]))
    yield from (values.case() for values in _long_lists(pool, computer, bases[0]))
    for trial in pool.search.with_each_type(bases[0]):
        yield from (values.case() for values in _long(pool, computer, trial, [_WITH_LONG_TAIL]))
        if pool.is_required(trial) and computer.can_compute(trial):
            yield from (values.case() for values in _huge(computer, trial))
            yield from (values.case() | {"open": True} for values in _open(pool, computer, trial))


def _long(pool: Pool, computer: Computer, base: Trial, sizes: Sequence[int]) -> Iterator[Values]:
    """Each axis in turn. The others keep their sizes if there is room, and else become as short as can be."""
    starts = base, pool.search.least(base)
    for axis in range(sum(len(tensor.shape) for tensor in base.call.tensors()[:1])):
        for size in sizes:
            trials = (
                pool.search.repair(*one) for start in starts for one in lengthened(start.call, axis, size)
            )
            found = (computer.ordinary(trial, most=SMALL_ELEMENTS) for trial in trials if trial)
            yield from filter(None, [next(filter(None, found), None)])


def _long_lists(pool: Pool, computer: Computer, base: Trial) -> Iterator[Values]:
    """Lists of more operands than a back end takes at once."""
    for path, items in base.call.values_of(tuple).items():
        for length in _LONG_LISTS if items and type(items[0]) is Tensor else ():
            operands = tuple(replace(items[0], name=f"item{n}") for n in range(length))
            trial = pool.search.attempt(base.call.with_value(path, operands))
            yield from filter(None, [computer.ordinary(trial, most=SMALL_ELEMENTS)])


def _huge(computer: Computer, trial: Trial) -> Iterator[Values]:
    """Values whose sum, whose squares or whose exponentials overflow, wherever the result does not.

    All are positive, so no order of adding them up overflows where another does not.
    """
    for known in (DATA_TYPES[tensor.data_type] for tensor in trial.call.tensors()[:1]):
        exponent = 2 - known.least_exponent if known.is_float else 0  # of the first power of 2 that overflows
        for gain in (2.0 ** (exponent - 3), 2.0 ** (exponent // 2), 64.0) if exponent else ():
            yield from filter(None, [computer.ordinary(trial, [Style(positive=True, gain=gain)])])


def _open(pool: Pool, computer: Computer, trial: Trial) -> Iterator[Values]:
    """Edge values in every operand, indices and divisors too. Any result will do, but there must be one."""
    data = draw(trial.call, pool.signature, computer.numerics, Style())
    data = filled(data, data, ("nan", "infinity", "zero", "limits"))
    if outputs := computer.compute(trial.call, data):
        yield Values(trial, data, outputs, [{"metric": "ULP", "value": 0}] * len(outputs))
