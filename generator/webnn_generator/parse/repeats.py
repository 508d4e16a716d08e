"""Finds what a file defines twice. The first definition counts, and a later one is reported and left out."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any, TypeVar, cast

from webnn_generator.syntax.document import Algorithm, Mistake, Model
from webnn_generator.syntax.idl import Container, Definition, Enum, IdlMember, Includes, Operation
from webnn_generator.syntax.printer.idl import print_type
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.tables import LimitsTable, PairTable
from webnn_generator.syntax.walk import find

T = TypeVar("T")


def without_repeats(model: Model) -> Model:
    repeats = _Repeats(model)
    kept = replace(
        model,
        idl=tuple(replace(block, definitions=repeats.definitions(block.definitions)) for block in model.idl),
        algorithms=repeats.algorithms(),
        tables=tuple(table for table in map(repeats.table, model.tables) if table),
        pair_tables=tuple(map(repeats.pair_table, model.pair_tables)),
        slots=repeats.firsts(model.slots, lambda slot: f"the slot [[{slot.name}]] of {slot.interface}"),
    )
    return replace(kept, mistakes=(*model.mistakes, *repeats.mistakes)) if repeats.mistakes else model


class _Repeats:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._lines: dict[Hashable, int] = {}
        self.mistakes: list[Mistake] = []

    def firsts(
        self, nodes: Iterable[T], title: Callable[[T], str], within: Hashable = "", at: Span | None = None
    ) -> tuple[T, ...]:
        """Nodes `within` one owner repeat each other if they have one `title`, unless that is empty."""
        kept = []
        for node in nodes:
            name, span = title(node), at or cast(Any, node).span
            if name and (within, name) in self._lines:
                message = f"{name} is defined twice; the one on line {self._lines[within, name]} counts"
                self.mistakes.append(Mistake("repeated", message, span=_all_lines(node, span)))
            else:
                self._lines[within, name] = span.line
                kept.append(node)
        return tuple(kept)

    def definitions(self, definitions: Iterable[Definition]) -> tuple[Definition, ...]:
        return tuple(map(self._definition, self.firsts(definitions, _definition_title)))

    def _definition(self, found: Definition) -> Definition:
        if isinstance(found, Enum):
            values = self.firsts(
                found.values, lambda one: f'the value "{one}" of {found.name}', at=found.span
            )
            return replace(found, values=values)
        if not isinstance(found, Container):
            return found
        parents = self._model.index.ancestry(found.name)[:-1]
        for member in (member for parent in parents for member in parent.members):
            self._lines["", _member_title(found, member)] = member.span.line
        return replace(found, members=self.firsts(found.members, lambda one: _member_title(found, one)))

    def algorithms(self) -> tuple[Algorithm, ...]:
        """Of two with one heading, that in the section of the method's IDL is the method's."""
        model = self._model

        def is_apart(algorithm: Algorithm) -> bool:
            overloads = model.index.overloads(algorithm.scope, algorithm.title)
            return all(model.section_at(operation.span) != algorithm.section for operation in overloads)

        if len(set(map(_algorithm_title, model.algorithms))) == len(model.algorithms):
            return model.algorithms
        kept = set(map(id, self.firsts(sorted(model.algorithms, key=is_apart), _algorithm_title)))
        return tuple(algorithm for algorithm in model.algorithms if id(algorithm) in kept)

    def table(self, table: LimitsTable) -> LimitsTable | None:
        operators = self.firsts(dict.fromkeys(table.operators), "the table for {}()".format, at=table.span)
        if table.operators and not operators:
            return None
        rows = self.firsts(table.rows, lambda row: f"the row {row.name}", id(table))
        return replace(table, operators=operators, rows=rows)

    def pair_table(self, table: PairTable) -> PairTable:
        pairs = self.firsts(table.pairs, lambda pair: f"the row {' '.join(pair)}", id(table), table.span)
        return replace(table, pairs=pairs)


def _all_lines(node: object, span: Span) -> Span:
    return replace(span, end_line=max(one.end_line for one in (span, *find(node, Span))))


def _definition_title(definition: Definition) -> str:
    if isinstance(definition, Includes):
        return f"{definition.name} includes {definition.mixin}"
    return "" if isinstance(definition, Container) and definition.partial else definition.name


def _member_title(owner: Container, member: IdlMember) -> str:
    """Overloads differ in the types of their arguments."""
    if not isinstance(member, Operation):
        return f"{owner.name}.{member.name}"
    return f"{owner.name}.{member.name}({', '.join(print_type(one.type) for one in member.arguments)})"


def _algorithm_title(algorithm: Algorithm) -> str:
    names = ", ".join(parameter.name for parameter in algorithm.parameters)
    return f"the algorithm {algorithm.name}" + f"({names})" * (algorithm.kind == "method")
