"""The arguments of a builder call by their IDL names, and guesses at what a wrong one was meant to be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice, product
from typing import Any

from webnn_generator.syntax.idl_index import BUILDER, OPERAND
from webnn_runtime.api import Api
from webnn_runtime.buffers import Buffer
from webnn_runtime.kernels.casting import DATA_TYPES
from webnn_runtime.objects import Interface
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member
from webnn_runtime.webidl.values import NULL
from webnn_spec.check.scripts.faults import NAMES
from webnn_spec.engine.values import Tensor

Named = list[tuple[str, Interface]]

_MOST_GUESSES = 16


def operands_in(value: Any) -> Iterator[Interface]:
    if type(value).__name__ == OPERAND:
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from operands_in(item)


def tensor_of(operand: Interface) -> Tensor:
    return Tensor(operand.__api__.get(operand, "dataType"), operand.__api__.get(operand, "shape"))


def takes_operand(member: Member) -> bool:
    return isinstance(member.type, types.Interface) and member.type.kind.__name__ == OPERAND


def _padded(shape: tuple[int, ...], rank: int) -> list[tuple[int, ...]]:
    places = combinations(range(rank), len(shape))
    shapes = (
        tuple(shape[kept.index(axis)] if axis in kept else 1 for axis in range(rank)) for kept in places
    )
    return list(dict.fromkeys(islice(shapes, _MOST_GUESSES)))


@dataclass(frozen=True, eq=False)
class Arguments:
    """`call` makes the further builder calls that a guess needs."""

    api: Api
    call: Callable[..., Any]
    builder: Interface
    method: str
    values: list[Any]

    def invoke(self) -> Any:
        return self.api.invoke(self.builder, self.method, self.values)

    def members(self) -> Iterator[tuple[Member, Any]]:
        """An operator's arguments and options, each with its value. None is undefined."""
        operator = self.api.operators.get(self.method)
        for member, value in zip(operator.signature.arguments if operator else (), self.values, strict=False):
            if isinstance(member.type, types.Dictionary) and isinstance(value, dict):
                yield from ((inner, value.get(inner.name)) for inner in member.type.kind.__members__)
            else:
                yield member, value

    def operands(self) -> Named:
        return [(member.name, value) for member, value in self.members() if type(value).__name__ == OPERAND]

    def with_members(self, changes: dict[str, Any]) -> "Arguments":
        parameters = self.api.methods[BUILDER, self.method][0].arguments
        values = [
            {key: changes.get(key, item) for key, item in value.items()}
            if isinstance(value, dict)
            else changes.get(parameter.name, value)
            for parameter, value in zip(parameters, self.values, strict=False)
        ]
        return replace(self, values=values)

    def converted(self) -> tuple["Arguments", list[tuple[str, str]]]:
        """The call without the slips whose meaning is plain, and a statement and a name for each."""
        if self.method == "constant":
            return self._with_fitting_buffer()
        changes: dict[str, Any] = {}
        slips = []
        data_type = next((tensor_of(operand).data_type for _, operand in self.operands()), None)
        for member, value in self.members():
            if value is NULL and not member.required and member.type.category in ("interface", "sequence"):
                changes[member.name] = None
                slips.append(
                    (f"passes null to {self.method}() as {NAMES}, which is not nullable", member.name)
                )
            elif isinstance(value, int | float) and takes_operand(member) and data_type:
                changes[member.name] = self.call(self.builder, "constant", data_type, value)
                slips.append(
                    (f"passes a number to {self.method}() as {NAMES}, which must be an operand", member.name)
                )
        return self.with_members(changes) if changes else self, slips

    def undefined_operands(self) -> tuple[str, ...]:
        return tuple(
            m.name for m, value in self.members() if value is None and m.required and takes_operand(m)
        )

    def of_wrong_rank(self) -> Named:
        return [
            (name, operand)
            for name, operand in self.operands()
            if (row := self.api.operators[self.method].table.get(name))
            and len(tensor_of(operand).shape) not in row.allowed_ranks
        ]

    def reshapings(self) -> Iterator["Arguments"]:
        """The call with each operand of too low a rank given sizes of 1, in each way that there is."""
        table = self.api.operators[self.method].table
        choices = [
            [(name, self.call(self.builder, "reshape", operand, shape)) for shape in shapes]
            for name, operand in self.of_wrong_rank()
            if (shapes := _padded(tensor_of(operand).shape, table[name].allowed_ranks.low))
        ]
        return (self.with_members(dict(choice)) for choice in islice(product(*choices), _MOST_GUESSES))

    def retypings(self) -> Iterator[tuple[Named, "Arguments"]]:
        """The call with some operands cast to the type of another: one of them, or all of one type."""
        by_type: dict[str, Named] = {}
        # What the script was given is more likely right than what it has made.
        for name, operand in sorted(self.operands(), key=lambda named: not hasattr(named[1], "_name")):
            by_type.setdefault(tensor_of(operand).data_type, []).append((name, operand))
        for wanted in by_type:
            for others in (named for data_type, named in by_type.items() if data_type != wanted):
                for group in [*([one] for one in others), others]:
                    yield group, self.with_members({name: self._cast(o, wanted) for name, o in group})

    def _cast(self, operand: Interface, data_type: str) -> Any:
        # A negative number that was put into an unsigned array is got back by reading it as signed.
        signed = self.call(self.builder, "cast", operand, tensor_of(operand).data_type.removeprefix("u"))
        return self.call(self.builder, "cast", signed, data_type)

    def _with_fitting_buffer(self) -> tuple["Arguments", list[tuple[str, str]]]:
        match self.values:
            case [{"dataType": str(data_type)} as descriptor, Buffer(kind, array)] if (
                data_type in DATA_TYPES and array.dtype != DATA_TYPES[data_type] and kind.endswith("Array")
            ):
                numbers = array.view(array.dtype.str.replace("u", "i")).astype(DATA_TYPES[data_type])
                statement = f"fills a constant of type {data_type} from a {NAMES}, which constant() refuses"
                is_fit = kind == "Uint8Array" or (kind, data_type) == ("Uint16Array", "float16")
                if not is_fit:
                    return replace(self, values=[descriptor, numbers]), [(statement, kind)]
        return self, []
