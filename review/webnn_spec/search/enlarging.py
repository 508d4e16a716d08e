"""Calls whose operands are as large as they may be, and whose output would be larger."""

from collections.abc import Iterator

from webnn_runtime.limits import MAX_BYTE_LENGTH
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.trials import Trial


def growth(trial: Trial) -> float:
    """The bytes of the largest output for each byte of the largest operand."""
    largest = max((tensor.byte_length for tensor in trial.call.tensors()), default=1)
    return max((output.byte_length for output in trial.outputs), default=0) / largest


def enlargements(trial: Trial) -> Iterator[tuple[Call, Path]]:
    """One number at a time is multiplied by as much as the operands can bear."""
    call = trial.call
    factor = MAX_BYTE_LENGTH // max((tensor.byte_length for tensor in call.tensors()), default=1)
    for path, value in call.parts:
        if type(value) is int:
            yield call.with_value(path, min(max(value, 1) * factor, MAX_BYTE_LENGTH)), path
