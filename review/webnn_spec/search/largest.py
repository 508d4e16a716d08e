"""Calls whose operands are as large as they may be, and whose output would be larger."""

from collections.abc import Iterator

from webnn_runtime.limits import MAX_BYTE_LENGTH
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import Change
from webnn_spec.search.trials import Trial


def growth(trial: Trial) -> float:
    """The bytes of the largest output for each byte of the largest operand."""
    largest = max((tensor.byte_length for tensor in trial.call.tensors()), default=1)
    return max((output.byte_length for output in trial.outputs), default=0) / max(largest, 1)


def width(trial: Trial) -> int:
    return sum(tensor.element_size for tensor in trial.call.tensors())


def ranks(call: Call) -> list[int]:
    return [len(tensor.shape) for tensor in call.tensors()]


def has_sizes(call: Call) -> bool:
    return all(ranks(call)[:1])


def without_extras(call: Call) -> Call:
    """Optional operands only limit how large the others can be."""
    for path in call.options():
        call = call.with_value(path, None) if type(call.at(path)) is Tensor else call
    return call


def enlargements(call: Call) -> Iterator[tuple[Call, Path]]:
    """One number, or one axis of every operand, is multiplied by as much as the operands can bear."""
    largest = max((tensor.byte_length for tensor in call.tensors()), default=1)
    by_axis: dict[Path, Call] = {}
    for path, value in call.parts:
        if type(value) is int:
            is_size = call.is_size(path)
            most = max(value, 1) * (
                MAX_BYTE_LENGTH // (call.at(path[:-2]).byte_length if is_size else largest)
            )
            yield call.with_value(path, min(most, MAX_BYTE_LENGTH)), path
            if is_size:
                shared = value * (MAX_BYTE_LENGTH // largest)
                by_axis[path[-2:]] = by_axis.get(path[-2:], call).with_value(path, shared)
                yield by_axis[path[-2:]], path


def is_nearly_too_large(trial: Trial) -> bool:
    return any(output.byte_length > MAX_BYTE_LENGTH // 2 for output in trial.outputs)


def is_step_up(call: Call, change: Change) -> bool:
    return (call.at(change.path), change.value) == (1, 2)
