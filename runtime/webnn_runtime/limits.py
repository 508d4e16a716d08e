"""The tensor limits tables, and the `MLOpSupportLimits` that they add up to."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from webnn_runtime.infra import Between
from webnn_runtime.objects import Record
from webnn_runtime.webidl import types

if TYPE_CHECKING:
    from webnn_runtime.api import Api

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


def declared_limits(api: "Api", *, required: bool) -> Record:
    """All that the spec allows, or only what it requires, in the shape of the IDL's dictionary."""
    rows = [row for operator in api.operators.values() for row in operator.table.values()]
    # No table covers a graph's own inputs and outputs; they need whatever some operator needs.
    anything = TensorLimits(
        api.data_types,
        Between(0),
        tuple(name for name in api.data_types if any(name in row.required_data_types for row in rows)),
        Between(0, max((row.required_ranks.high or 0 for row in rows), default=None)),
    )
    limits = Record()
    declared = api.dictionaries.get("MLOpSupportLimits")
    for member in declared.__members__ if declared else ():
        if member.name in api.operators and isinstance(member.type, types.Dictionary):
            table = api.operators[member.name].table
            operands = (operand.name for operand in member.type.kind.__members__)
            limits[member.name] = Record({n: _entry(table.get(n, anything), required) for n in operands})
        elif member.name in GRAPH_ENDS:
            limits[member.name] = _entry(anything, required)
        elif member.name == "maxTensorByteLength":
            limits[member.name] = MAX_BYTE_LENGTH
        elif isinstance(member.type, types.Enum):
            limits[member.name] = member.type.values[0]
    return limits


def as_record(value: Any) -> Any:
    """A deep copy that the caller may change."""
    if isinstance(value, dict):
        return Record({key: as_record(item) for key, item in value.items()})
    return list(value) if isinstance(value, list) else value


def _entry(row: TensorLimits, required: bool) -> Record:
    data_types = row.required_data_types if required else row.allowed_data_types
    ranks = row.required_ranks if required else row.allowed_ranks
    rank_range = Record(min=ranks.low, max=MAX_RANK if ranks.high is None else ranks.high)
    return Record(dataTypes=list(data_types), rankRange=rank_range)
