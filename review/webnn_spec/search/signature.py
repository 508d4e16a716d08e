"""The places in a method's calls, and what its IDL and its table say of them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from webnn_generator.syntax.expressions import Column
from webnn_generator.syntax.tables import SameAs
from webnn_runtime.infra import Between
from webnn_runtime.limits import TensorLimits
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member, Type
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path

TYPES: Column = "allowed data types"
RANKS: Column = "allowed ranks"


class Signature:
    """`arguments` are by default those of the builder's method that need no buffer.

    `members` holds each argument and each option but the label, which no result depends on.
    """

    def __init__(self, reference: Reference, method: str, arguments: Sequence[Member] | None = None) -> None:
        self.method, api = method, reference.api
        self.data_types, self.label = api.data_types, reference.spec.written.roles.label
        if arguments is None:
            overloads = [overload.arguments for overload in api.methods[api.roles.builder, method]]
            arguments = min(overloads, key=lambda members: not all(_fits_a_case(m.type) for m in members))
        self.arguments = arguments
        self.members: dict[Path, Member] = {}
        for position, argument in enumerate(arguments):
            if isinstance(argument.type, types.Dictionary):
                options = argument.type.kind.__members__
                self.members |= {(position, m.name): m for m in options if m.name != self.label}
            else:
                self.members[position,] = argument
        self._paths = {member.name: path for path, member in reversed(self.members.items())}
        self._table = api.operators[method].table if method in api.operators else {}
        self.result_names = api.operators[method].result_names if method in api.operators else ()
        rows = table.rows if (table := reference.spec.resolved.table_for(method)) else ()
        self._outputs = self.result_names or [row.name for row in rows if row.is_output] or ["output"]
        cells = ((row.name, entry) for row in rows for entry in row.entries)
        self.same_as = {(row, e.column): e.cell.row for row, e in cells if isinstance(e.cell, SameAs)}

    def path_of(self, name: str) -> Path | None:
        return self._paths.get(name)

    def value(self, call: Call, name: str) -> Any:
        """What is given for an argument or option, else its default, else None."""
        if (path := self.path_of(name)) is None:
            return None
        return self.members[path].default if (given := call.at(path)) is None else given

    def operands(self, call: Call) -> list[tuple[str, Tensor]]:
        """Each operand with the name of its row in the table."""
        found = []
        for path, member in self.members.items():
            if type(value := call.at(path)) is Tensor:
                found.append((member.name, value))
            elif type(value) is tuple and Tensor in map(type, value):
                found += [(member.name, item) for item in dict.fromkeys(value) if type(item) is Tensor]
        return found

    def named(self, outputs: Iterable[Tensor]) -> Iterator[Tensor]:
        """Each output under the name of its row. The last row stands for all that are left."""
        last = len(self._outputs) - 1
        return (Tensor(o.data_type, o.shape, name=self._outputs[min(n, last)]) for n, o in enumerate(outputs))

    def limits(self, name: str) -> TensorLimits:
        row = self._table.get(name) or self._table.get(name.rstrip("0123456789"))
        return row or TensorLimits(self.data_types, Between(0), self.data_types, Between(0))

    def exceeded(self, tensors: Sequence[Tensor]) -> Iterator[tuple[tuple[str, Column], Tensor]]:
        """The cells of the table that do not allow a tensor."""
        for tensor in tensors:
            limits, rank = self.limits(tensor.name), len(tensor.shape)
            typed, ranked = self.same_as.get((tensor.name, TYPES)), self.same_as.get((tensor.name, RANKS))
            if tensor.data_type not in limits.allowed_data_types or (
                typed and any(twin.name == typed and twin.data_type != tensor.data_type for twin in tensors)
            ):
                yield (tensor.name, TYPES), tensor
            if rank not in limits.allowed_ranks or (
                ranked and any(t.name == ranked and len(t.shape) != rank for t in tensors)
            ):
                yield (tensor.name, RANKS), tensor

    def is_within_table(self, tensors: Sequence[Tensor]) -> bool:
        return not any(self.exceeded(tensors))

    def is_required(self, call: Call, outputs: Sequence[Tensor]) -> bool:
        """Whether every implementation must support the data types and ranks of an accepted call."""
        named = (*self.operands(call), *((output.name, output) for output in self.named(outputs)))
        rows = ((self.limits(name), tensor) for name, tensor in named)
        return all(
            t.data_type in row.required_data_types and len(t.shape) in row.required_ranks for row, t in rows
        )


def choices(type_: Type) -> tuple[Any, ...]:
    """All values of an enum or a boolean."""
    return type_.values if isinstance(type_, types.Enum) else (False, True) * isinstance(type_, types.Boolean)


def item_type(type_: Type, value: Any) -> Type:
    """The type of a value in a place, or of its items if it is a list."""
    lists = [inner for inner in type_.alternatives() if isinstance(inner, types.Sequence)]
    others = [inner for inner in type_.alternatives() if inner not in lists]
    return lists[0].item if lists and (type(value) is tuple or not others) else others[-1]


def takes_any_number(member: Member) -> bool:
    """Whether a place takes a number or a bigint, to be cast to a data type."""
    return any(isinstance(inner, types.BigInteger) for inner in member.type.alternatives())


def is_operand(type_: Type) -> bool:
    return isinstance(type_, types.Interface) and type_.kind.__name__ == type_.kind.__roles__.operand


def _fits_a_case(type_: Type) -> bool:
    return is_operand(type_) or not isinstance(type_, types.External | types.Interface)
