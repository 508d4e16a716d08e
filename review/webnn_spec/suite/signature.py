"""The places in an operator's calls, by what its IDL and table say of them."""

from collections.abc import Iterator, Sequence
from typing import Any

from webnn_generator.syntax import tables as t
from webnn_generator.syntax.expressions import Column
from webnn_generator.syntax.idl_index import DATA_TYPE
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member, Type
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path


class Signature:
    """`members` holds each argument and each option but the label, which no result depends on."""

    def __init__(self, reference: Reference, operator: str) -> None:
        self.operator = operator
        self._entry = reference.api.operators[operator]
        self.arguments, self.result_names = self._entry.signature.arguments, self._entry.result_names
        self.members: dict[Path, Member] = {}
        for position, argument in enumerate(self.arguments):
            if isinstance(argument.type, types.Dictionary):
                options = argument.type.kind.__members__
                self.members |= {(position, m.name): m for m in options if m.name != "label"}
            else:
                self.members[position,] = argument
        self._table = reference.spec.resolved.table_for(operator)

    def path_of(self, name: str) -> Path | None:
        return next((path for path, member in self.members.items() if member.name == name), None)

    def value(self, call: Call, name: str) -> Any:
        """What is given for an argument or option, else its default, else None."""
        path = self.path_of(name)
        if path is None:
            return None
        return self.members[path].default if (given := call.at(path)) is None else given

    def operands(self, call: Call) -> Iterator[tuple[str, Tensor]]:
        """Each operand with the name of its row in the table."""
        for path, member in self.members.items():
            value = call.at(path)
            items = dict.fromkeys(value) if type(value) is tuple else (value,)
            yield from ((member.name, item) for item in items if type(item) is Tensor)

    def output_row(self, position: int) -> str:
        """The name of an output's row in the table, and of its member in opSupportLimits()."""
        names = (*self.result_names[position:][:1], f"output{position}", "outputs")
        return next((name for name in names if name in self._entry.table), "output")

    def is_required(self, call: Call, outputs: Sequence[Tensor]) -> bool:
        """Whether every implementation must support the data types and ranks of an accepted call."""
        named = (*self.operands(call), *((self.output_row(n), output) for n, output in enumerate(outputs)))
        return all(
            tensor.data_type in row.required_data_types and len(tensor.shape) in row.required_ranks
            for name, tensor in named
            if (row := self._entry.table.get(name))
        )

    def cell(self, row: str, column: Column) -> t.Cell | None:
        found = self._table.row(row) if self._table else None
        return found.cell(column) if found else None


def choices(type_: Type) -> tuple[Any, ...]:
    """All values of an enum or a boolean."""
    if isinstance(type_, types.Enum):
        return type_.values
    return (False, True) if isinstance(type_, types.Boolean) else ()


def item_type(type_: Type, value: Any) -> Type:
    """The type of a value in a place, or of its items if it is a list."""
    lists = [inner for inner in type_.alternatives() if isinstance(inner, types.Sequence)]
    others = [inner for inner in type_.alternatives() if inner not in lists]
    return lists[0].item if lists and (type(value) is tuple or not others) else others[-1]


def names_data_type(member: Member) -> bool:
    return isinstance(member.type, types.Enum) and member.type.name == DATA_TYPE


def takes_any_number(member: Member) -> bool:
    """Whether a place takes a number or a bigint, to be cast to a data type."""
    return any(isinstance(inner, types.BigInteger) for inner in member.type.alternatives())
