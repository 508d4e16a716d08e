"""What one generated package defines, by the IDL's names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import get_annotations
from typing import Any, NamedTuple

from webnn_runtime import kernels
from webnn_runtime.infra import Between
from webnn_runtime.limits import GRAPH_ENDS, MAX_BYTE_LENGTH, MAX_RANK, Table, TensorLimits
from webnn_runtime.objects import Dictionary, Interface, Record
from webnn_runtime.roles import Roles
from webnn_runtime.storage import Storage
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload
from webnn_runtime.webidl.types import Member, Type


@dataclass(frozen=True)
class Getter:
    type: Type
    steps: Callable[[Any], Any]


class Input(NamedTuple):
    """The operator's input at this position or, `with_rest`, the list of those from there on."""

    position: int
    with_rest: bool


class Binding(NamedTuple):
    """Where an operator that was given these `keywords` has each argument of its kernel, if anywhere."""

    keywords: list[str]
    arguments: list[str | Input | None]
    options: str | None


@dataclass(frozen=True)
class OperatorEntry:
    """What execution and the limits need to know of an operator. `kernel` is its name in Python."""

    kernel: str
    signature: Overload
    table: Table
    bindings: tuple[Binding, ...]

    @cached_property
    def result_names(self) -> tuple[str, ...]:
        """If it returns a dictionary: the operands in it, in the order of their declaration."""
        if not isinstance(returns := self.signature.returns, types.Dictionary):
            return ()
        members = {
            m.attribute: m.name for m in returns.kind.__members__ if isinstance(m.type, types.Interface)
        }
        declared = (name for kind in reversed(returns.kind.__mro__) for name in get_annotations(kind))
        return tuple(members[name] for name in declared if name in members)


class Catalog:
    def __init__(self, roles: Roles, storage: Storage) -> None:
        self.roles, self.storage = roles, storage
        self.interfaces: dict[str, type[Interface]] = {}
        self.dictionaries: dict[str, type[Dictionary]] = {}
        self.methods: dict[tuple[str, str], list[Overload]] = {}
        self.getters: dict[tuple[str, str], Getter] = {}
        self.operators: dict[str, OperatorEntry] = {}
        self.data_types: tuple[str, ...] = ()
        self.kernels: dict[str, Callable[..., Any]] = {n: getattr(kernels, n) for n in kernels.__all__}
        self.emulated: tuple[str, ...] = ()  # the operators whose kernel runs their emulation

    @cached_property
    def dimension(self) -> Type:
        """The type of an item of the shape that an input is given."""
        descriptor = self.methods[self.roles.builder, self.roles.input][0].arguments[1].type
        members = descriptor.kind.__members__ if isinstance(descriptor, types.Dictionary) else ()
        shape = next((member.type for member in members if member.name == self.roles.shape), Type())
        return shape.item if isinstance(shape, types.Sequence) else shape

    @cached_property
    def has_dynamic_dimensions(self) -> bool:
        has_inputs = (self.roles.builder, self.roles.input) in self.methods
        return has_inputs and any(form.category != "numeric" for form in self.dimension.alternatives())

    def add_interface(self, interface: type[Interface]) -> None:
        interface.__api__, interface.__roles__ = self, self.roles
        self.interfaces[interface.__name__] = interface

    def add_dictionary(self, dictionary: type[Dictionary], *members: Member) -> None:
        """`members` are in Web IDL's order of conversion, inherited ones included."""
        dictionary.__members__, dictionary.__roles__ = members, self.roles
        dictionary.__storage__ = self.storage
        self.dictionaries[dictionary.__name__] = dictionary

    def add_method(self, interface: str, name: str, overload: Overload) -> None:
        self.methods.setdefault((interface, name), []).append(overload)

    def add_getter(self, interface: str, name: str, type_: Type, steps: Callable[[Any], Any]) -> None:
        self.getters[interface, name] = Getter(type_, steps)

    def add_operator(self, name: str, kernel: str, table: Table, *bindings: Binding) -> None:
        signature = self.methods[self.roles.builder, name][0]
        self.operators[name] = OperatorEntry(kernel, signature, table, bindings)


def declared_limits(api: Catalog, *, required: bool) -> Record:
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


def _entry(row: TensorLimits, required: bool) -> Record:
    data_types = row.required_data_types if required else row.allowed_data_types
    ranks = row.required_ranks if required else row.allowed_ranks
    rank_range = Record(min=ranks.low, max=MAX_RANK if ranks.high is None else ranks.high)
    return Record(dataTypes=list(data_types), rankRange=rank_range)
