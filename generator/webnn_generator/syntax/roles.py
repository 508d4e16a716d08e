"""What the tools must know of the API, found by the part that it plays in the IDL and not by its name."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.actions import Return
from webnn_generator.syntax.idl import Field, Operation, Type

if TYPE_CHECKING:
    from webnn_generator.syntax.document import Model

_NO_FIELD = Field("", Type(""), required=False)


class Roles:
    """Each role is an IDL name, or "" where the spec has nothing in it.

    Interfaces: `root` makes a `context`, on which a `builder` makes each `operand` and then a `graph`.
    The context makes each `tensor`.
    An operand keeps a `descriptor` in its `descriptor_slot`. That has a `data_type`, which is one of the
    `data_types` of `data_type_enum`, and a `shape`, whose items are of the IDL type `dimension`.
    """

    def __init__(self, model: "Model") -> None:
        self._model, self._index = model, model.index
        interfaces = self._index.interfaces
        made = Counter(
            (name, self._result(operation))
            for name in interfaces
            for operation in self._operations(name)
            if self._result(operation) in interfaces
        )
        self.builder, self.operand = max(made, key=made.__getitem__, default=("", ""))

        making = self._method(self.builder, self.operand, _is_string, self._is_descriptor)
        self.input = making.name
        self.input_descriptor = making.arguments[1].type.name if making.name else ""
        slots = (s for s in model.slots if s.interface == self.operand and s.type)
        slot = next((s for s in slots if s.type and self._is_descriptor(s.type)), None)
        self.descriptor_slot = slot.name if slot else ""
        self.descriptor = slot.type.name if slot and slot.type else self.input_descriptor
        data_type, shape = self._descriptor_members(self.input_descriptor or self.descriptor)
        self.data_type, self.shape = data_type.name, shape.name
        self.data_type_enum = self._index.expand(data_type.type).name
        self.data_types = self._index.enums[self.data_type_enum].values if self.data_type else ()
        self.dimension = self._index.expand(shape.type).parameters[0] if self.shape else Type("")
        self.constant = self._method(self.builder, self.operand, self._is_descriptor, _anything).name

        building = self._method(self.builder, None, _named("record"))
        self.build, self.graph = building.name, self._result(building)
        constructors = self._index.overloads(self.builder, "constructor")
        self.context = next((found.type.name for c in constructors for found in c.arguments[:1]), "")
        creators = ((name, o) for name in interfaces for o in self._operations(name))
        self.root, self.create_context = next(
            ((name, o.name) for name, o in creators if self.context and self._result(o) == self.context),
            ("", ""),
        )
        creating = self._method(self.context, None, self._is_descriptor)
        self.create_tensor, self.tensor = creating.name, self._result(creating)
        self.create_constant = self._method(self.context, self.tensor, self._is_descriptor, _anything).name
        self.write_tensor = self._method(self.context, "undefined", _named(self.tensor), _anything).name
        self.read_tensor = self._method(self.context, None, _named(self.tensor)).name
        self.dispatch = self._method(self.context, "undefined", _named(self.graph), _anything, _anything).name
        self.destroy = self._method(self.context, "undefined").name

    def describing(self, data_type: str, shape: Sequence[Any]) -> dict[str, Any]:
        """A descriptor, as script passes it."""
        return {self.data_type: data_type, self.shape: list(shape)}

    @cached_property
    def combining(self) -> str:
        """The first operator that takes two operands, and no options but those that all operators have."""
        parents = {dictionary.parent for dictionary in self._index.dictionaries.values()}
        for name, operation in self._index.operators.items():
            types = [argument.type.name for argument in operation.arguments]
            if types[:2] == [self.operand] * 2 and parents.issuperset(types[2:]):
                return name
        return ""

    @cached_property
    def label(self) -> str:
        """The text among the options that operators share. It names a call, and bears on no outcome."""
        lasts = (last for found in self._operations(self.builder) for last in found.arguments[-1:])
        fields = (field for last in lasts for field in self._index.fields(last.type.name))
        texts = Counter(field.name for field in fields if _is_string(field.type))
        return max(texts, key=texts.__getitem__, default="")

    @property
    def data_type_term(self) -> x.Term:
        """The definition by which steps speak of an operand's data type."""
        return self._term(lambda node: isinstance(node, x.Member) and node.name == self.data_type)

    @property
    def shape_term(self) -> x.Term:
        return self._term(lambda node: isinstance(node, x.Member) and node.name == self.shape)

    @property
    def rank_term(self) -> x.Term:
        return self._term(lambda node: isinstance(node, x.Apply) and node.function == "size")

    def _term(self, is_its_value: Callable[[Any], bool]) -> x.Term:
        titles = (
            found.title
            for found in self._model.algorithms
            if (found.kind, found.scope, len(found.steps)) == ("helper", self.operand, 1)
            and any(isinstance(act, Return) and is_its_value(act.value) for act in found.steps[0].clause)
        )
        return x.Term(self.operand, next(titles, ""))

    def _operations(self, interface: str) -> Iterator[Operation]:
        return (found for overloads in self._index.operations(interface).values() for found in overloads)

    def _method(self, interface: str, result: str | None, *arguments: Callable[[Type], bool]) -> Operation:
        """The first with such arguments, and with this result if one is given."""
        for operation in self._operations(interface):
            types = [self._index.expand(argument.type) for argument in operation.arguments]
            fits = len(types) == len(arguments) and all(f(t) for f, t in zip(arguments, types, strict=True))
            if fits and operation.name != "constructor" and result in (None, self._result(operation)):
                return operation
        return Operation("", (), Type(""))

    def _result(self, operation: Operation) -> str:
        returns = self._index.expand(operation.returns)
        inner = returns.parameters[0].name if returns.name == "Promise" else "undefined"
        return returns.name if inner == "undefined" else inner

    def _is_descriptor(self, type_: Type) -> bool:
        return _NO_FIELD not in self._descriptor_members(type_.name)

    def _descriptor_members(self, dictionary: str) -> tuple[Field, Field]:
        types = [(field, self._index.expand(field.type).name) for field in self._index.fields(dictionary)]
        return (
            next((field for field, name in types if name in self._index.enums), _NO_FIELD),
            next((field for field, name in types if name == "sequence"), _NO_FIELD),
        )


def _named(name: str) -> Callable[[Type], bool]:
    return lambda type_: type_.name == name


def _is_string(type_: Type) -> bool:
    return type_.name.endswith("String")


def _anything(_type: Type) -> bool:
    return True
