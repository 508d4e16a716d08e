"""Looks for calls whose operands are within a limit, and whose output is too large."""

from collections.abc import Callable, Iterator

from webnn_runtime.limits import MAX_BYTE_LENGTH
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.trials import Trial

Repair = Callable[[Call, Path], Trial | None]

_FACTORS = (1024, 32, 2)


def enlargements(start: Trial, repair: Repair, most_bytes: int) -> Iterator[Trial]:
    """Raises each number of a tiny call in turn, for as long as the output grows. Yields after each try."""
    # One operand that is given many times is still only one operand.
    repeats = 2 * MAX_BYTE_LENGTH // most_bytes
    lists = {
        p: items[:1] * repeats
        for p, items in start.call.values_of(tuple).items()
        if Tensor in map(type, items)
    }
    paths = list(start.call.values_of(int))
    for order in (paths, paths[::-1]):
        current = (lists and repair(start.call.with_values(lists), next(iter(lists)))) or start
        for path in order:
            factors = list(_FACTORS)
            while factors and type(current.call.at(path)) is int and _output(current) <= MAX_BYTE_LENGTH:
                call = _multiplied(current.call, path, factors[0])
                grown = repair(call, path) if _fits(call, most_bytes) else None
                if not (grown and _fits(grown.call, most_bytes)):
                    del factors[0]
                elif _output(grown) > _output(current):
                    current = grown
                else:
                    break
                yield current


def _fits(call: Call, most_bytes: int) -> bool:
    return all(tensor.byte_length <= most_bytes for tensor in call.tensors())


def _output(trial: Trial) -> int:
    return max((output.byte_length for output in trial.outputs), default=0)


def _multiplied(call: Call, path: Path, factor: int) -> Call:
    grown = call.with_value(path, max(call.at(path), 1) * factor)
    if not call.is_size(path):
        return grown
    old, new = call.at(path[:-2]), grown.at(path[:-2])
    return call.with_objects(lambda tensor: new if tensor == old else tensor)
