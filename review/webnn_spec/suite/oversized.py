"""Finds calls whose operands are modest and whose output would be too large."""

import math

from webnn_spec.engine.values import SMALL_LENGTH, Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.repairing import repair
from webnn_spec.search.shrinker import shrink
from webnn_spec.search.trials import Trial
from webnn_spec.suite.bounds import is_modest
from webnn_spec.suite.pool import Pool, integer_paths

_PATIENCE = 12
_FACTORS = (64, 8, 2)
_MOST_DOUBLINGS = 32
_REPEATS = 256


def scale_up(pool: Pool, base: Trial) -> None:
    """Doubles all sizes, or all items of one list, until the call is refused or an operand is too large."""
    call = base.call
    sizes = [path for path in integer_paths(call) if "shape" in path and call.at(path) > 1]
    numbers = [path for path in integer_paths(call) if "shape" not in path and call.at(path) > 0]
    lists = dict.fromkeys(path[:-1] for path in numbers if len(path) > 1 and type(path[-1]) is int)
    groups = [sizes, sizes + numbers, *([path for path in numbers if path[:-1] == owner] for owner in lists)]
    for paths in filter(None, groups):
        grown = call
        for _ in range(_MOST_DOUBLINGS):
            for path in paths:
                grown = grown.with_value(path, grown.at(path) * 2)
            if not _is_modest(grown) or ((trial := pool.attempt(grown)) and trial.is_rejected):
                break


def inflate(pool: Pool, base: Trial) -> None:
    """From the smallest call like `base`, raises each number for as long as the output grows faster."""

    def attempt(call: Call) -> Trial:
        pool.add(trial := pool.search.attempt(call))
        return trial

    def is_like_base(call: Call) -> bool:
        trial = pool.search.attempt(call)
        has_rank = all(
            rank >= min(own, 2) for rank, own in zip(_ranks(call), _ranks(base.call)[:1], strict=False)
        )
        return trial.is_accepted and len(trial.outputs) == len(base.outputs) and has_rank

    smallest = pool.search.attempt(shrink(base.call, is_like_base))
    lightest = min(pool.vary_types(smallest), key=lambda t: sum(x.element_size for x in t.call.tensors()))
    start = pool.search.attempt(_with_long_lists(lightest.call))
    paths = integer_paths(lightest.call) if start.is_accepted else []
    for order in (paths, paths[::-1]):
        current = start
        for path in order:
            for factor in _FACTORS:
                while type(current.call.at(path)) is int:
                    grown = repair(attempt, _multiplied(current.call, path, factor), path, _PATIENCE)
                    if not (
                        grown.is_accepted and _is_modest(grown.call) and _output(grown) > _output(current)
                    ):
                        break
                    current = grown


def _is_modest(call: Call) -> bool:
    return all(map(is_modest, call.tensors()))


def _ranks(call: Call) -> list[int]:
    return [len(tensor.shape) for tensor in call.tensors()]


def _output(trial: Trial) -> int:
    return max(math.prod(output.shape) for output in trial.outputs)


def _with_long_lists(call: Call) -> Call:
    """One operand that is given many times is still only one operand."""
    for path, value in call.parts:
        if type(value) is tuple and value and type(value[0]) is Tensor:
            call = call.with_value(path, value[:1] * _REPEATS)
    return call


def _multiplied(call: Call, path: Path, factor: int) -> Call:
    grown = call.with_value(path, max(call.at(path), 1) * factor)
    items = call.at(path[:-3]) if len(path) > 3 else None
    if type(items) is tuple and len(items) > SMALL_LENGTH:
        return grown.with_value(path[:-3], (grown.at(path[:-2]),) * len(items))
    return grown
