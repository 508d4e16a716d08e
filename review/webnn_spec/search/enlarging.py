"""Calls whose operands are as large as they may be, and whose output would be larger."""

from collections.abc import Iterator

from webnn_runtime.limits import MAX_BYTE_LENGTH
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.trials import Trial


def growth(trial: Trial) -> float:
    """The bytes of the largest output for each byte of the largest operand."""
    largest = max((tensor.byte_length for tensor in trial.call.tensors()), default=1)
    return max((output.byte_length for output in trial.outputs), default=0) / largest


def width(trial: Trial) -> int:
    return sum(tensor.element_size for tensor in trial.call.tensors())


def ranks(call: Call) -> list[int]:
    return [len(tensor.shape) for tensor in call.tensors()]


def has_sizes(call: Call) -> bool:
    return all(ranks(call)[:1])


def enlargements(call: Call) -> Iterator[tuple[Call, Path]]:
    """One number, or one axis of every operand, is multiplied by as much as the operands can bear."""
    factor = MAX_BYTE_LENGTH // max((tensor.byte_length for tensor in call.tensors()), default=1)
    larger = {path: max(value, 1) * factor for path, value in call.parts if type(value) is int}
    by_axis: dict[Path, Call] = {}
    for path, value in larger.items():
        yield call.with_value(path, min(value, MAX_BYTE_LENGTH)), path
        if "shape" in path:
            by_axis[path[-2:]] = by_axis.get(path[-2:], call).with_value(path, value)
            yield by_axis[path[-2:]], path
