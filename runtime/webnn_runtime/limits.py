"""The rows of the tensor limits tables, and this host's own limits."""

from dataclasses import dataclass
from typing import Any

from webnn_runtime.infra import Between
from webnn_runtime.objects import Record

MAX_RANK = 32
MAX_BYTE_LENGTH = 2**31 - 1
GRAPH_ENDS = ("input", "constant", "output")


@dataclass(frozen=True)
class TensorLimits:
    """One row of a table."""

    allowed_data_types: tuple[str, ...]
    allowed_ranks: Between
    required_data_types: tuple[str, ...]
    required_ranks: Between


Table = dict[str, TensorLimits]


def as_record(value: Any) -> Any:
    """A deep copy that the caller may change."""
    if isinstance(value, dict):
        return Record({key: as_record(item) for key, item in value.items()})
    return list(value) if isinstance(value, list) else value
