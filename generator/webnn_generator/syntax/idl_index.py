"""The IDL of a model by name, with partial definitions merged."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import chain

from webnn_generator.problems import MAX_INHERITANCE, MAX_TYPE_NODES, UnusableInput
from webnn_generator.syntax.idl import (
    Container,
    Enum,
    Field,
    IdlBlock,
    IdlMember,
    Includes,
    Operation,
    Type,
    Typedef,
)

BUILDER = "MLGraphBuilder"
OPERAND = "MLOperand"
DATA_TYPE = "MLOperandDataType"
SUPPORT_LIMITS = "MLOpSupportLimits"


class BadDefinition(UnusableInput):
    def __init__(self, definition: Container | Typedef, problem: str) -> None:
        super().__init__(f"line {definition.span.line}: {problem}")
        self.name, self.problem = definition.name, problem


class IdlIndex:
    def __init__(self, blocks: Iterable[IdlBlock]) -> None:
        self.interfaces: dict[str, Container] = {}
        self.dictionaries: dict[str, Container] = {}
        self.enums: dict[str, Enum] = {}
        self.typedefs: dict[str, Typedef] = {}
        mixins: dict[str, Container] = {}
        definitions = [definition for block in blocks for definition in block.definitions]
        for definition in definitions:
            match definition:
                case Enum():
                    self.enums[definition.name] = definition
                case Typedef():
                    self.typedefs[definition.name] = definition
                case Container(kind="interface"):
                    _merge(self.interfaces, definition)
                case Container(kind="dictionary"):
                    _merge(self.dictionaries, definition)
                case Container():
                    _merge(mixins, definition)
        for found in definitions:
            if isinstance(found, Includes) and found.name in self.interfaces and found.mixin in mixins:
                _merge(self.interfaces, replace(mixins[found.mixin], name=found.name, partial=True))
        for typedef in self.typedefs.values():
            self._refuse_endless(typedef)
        self._refuse_self_containing()

    def _refuse_endless(self, typedef: Typedef) -> None:
        pending = [typedef.type]
        for _ in range(MAX_TYPE_NODES):
            if not pending:
                return
            if (type_ := pending.pop()).name == typedef.name:
                raise BadDefinition(typedef, f"typedef {typedef.name} is defined by itself")
            pending += [self.typedefs[type_.name].type] if type_.name in self.typedefs else type_.parameters
        problem = f"typedef {typedef.name} is made of more than the limit of {MAX_TYPE_NODES} types"
        raise UnusableInput(f"line {typedef.span.line}: {problem}")

    def _refuse_self_containing(self) -> None:
        def names_in(type_: Type) -> set[str]:
            return {type_.name}.union(*map(names_in, type_.parameters))

        parts = {
            name: {part for field in self.fields(name) for part in names_in(self.expand(field.type))}
            for name in self.dictionaries
        }
        try:
            TopologicalSorter(parts).prepare()
        except CycleError as cycle:
            found = self.dictionaries[min(cycle.args[1])]
            raise BadDefinition(found, f"dictionary {found.name} contains itself") from None

    def expand(self, type_: Type) -> Type:
        """The type with every typedef in it replaced."""
        if type_.name in self.typedefs:
            inner = self.expand(self.typedefs[type_.name].type)
            attributes = type_.attributes + inner.attributes
            return replace(inner, attributes=attributes, nullable=type_.nullable or inner.nullable)
        if not type_.parameters:
            return type_
        return replace(type_, parameters=tuple(map(self.expand, type_.parameters)))

    def ancestry(self, dictionary: str) -> list[Container]:
        """The dictionary and those that it inherits from, least derived first."""
        found: list[Container] = []
        current = self.dictionaries.get(dictionary)
        while current is not None:
            if any(current is earlier for earlier in found):
                raise BadDefinition(current, f"{current.name} inherits from itself")
            if len(found) > MAX_INHERITANCE:
                problem = f"dictionaries inherit deeper than the limit of {MAX_INHERITANCE}"
                raise UnusableInput(f"line {current.span.line}: {problem}")
            found.insert(0, current)
            current = self.dictionaries.get(current.parent)
        return found

    def fields(self, dictionary: str) -> list[Field]:
        """All members of a dictionary, inherited ones first."""
        members = (member for container in self.ancestry(dictionary) for member in container.members)
        return list({member.name: member for member in members if isinstance(member, Field)}.values())

    def fields_as_converted(self, dictionary: str) -> list[Field]:
        """Web IDL converts the least derived members first, and those of one dictionary alphabetically."""
        fields = {field.name: field for field in self.fields(dictionary)}
        names = (sorted(member.name for member in one.members) for one in self.ancestry(dictionary))
        return [fields[name] for name in dict.fromkeys(chain(*names))]

    def operations(self, interface: str) -> dict[str, list[Operation]]:
        """The overloads of each method."""
        return dict(self._operations.get(interface, {}))

    def overloads(self, interface: str, method: str) -> list[Operation]:
        return self._operations.get(interface, {}).get(method, [])

    @cached_property
    def _operations(self) -> dict[str, dict[str, list[Operation]]]:
        found: dict[str, dict[str, list[Operation]]] = {}
        for name, container in self.interfaces.items():
            for member in container.members:
                if isinstance(member, Operation):
                    found.setdefault(name, {}).setdefault(member.name, []).append(member)
        return found

    @cached_property
    def types(self) -> Hashable:
        """All but the methods and the values of defaults, as a key.

        Steps depend on no method but their own.
        """

        def typed(member: IdlMember) -> IdlMember:
            return replace(member, default="") if isinstance(member, Field) and member.default else member

        containers = (
            (one.kind, one.name, one.parent, *(typed(m) for m in one.members if not isinstance(m, Operation)))
            for one in (*self.interfaces.values(), *self.dictionaries.values())
        )
        return *containers, *self.enums.values(), *self.typedefs.values()

    def holds_operands(self, type_: Type) -> bool:
        expanded = self.expand(type_)
        return expanded.name == OPERAND or (
            expanded.name == "sequence" and expanded.parameters[0].name == OPERAND
        )

    def operand_members(self, type_: Type) -> list[str]:
        """The names of the operands in a dictionary; none for another type."""
        return [m.name for m in self.fields(self.expand(type_).name) if self.expand(m.type).name == OPERAND]

    @cached_property
    def operators(self) -> dict[str, Operation]:
        """The builder's methods that make operands, other than the graph's own inputs and constants."""
        return {
            name: overloads[0]
            for name, overloads in self.operations(BUILDER).items()
            if name not in ("input", "constant")
            and (self.holds_operands(overloads[0].returns) or self.operand_members(overloads[0].returns))
        }


def _merge(containers: dict[str, Container], new: Container) -> None:
    old = containers.get(new.name)
    if old is None:
        containers[new.name] = new
    else:
        main = old if new.partial else new
        containers[new.name] = replace(main, members=old.members + new.members)
