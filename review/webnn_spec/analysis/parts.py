"""A model as the smallest parts that can be edited, and which of them two models differ in."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, Literal

from webnn_generator.errata.targets import without_articles
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.idl import Container, IdlMember
from webnn_generator.syntax.printer.idl import print_definition, print_member
from webnn_generator.syntax.printer.steps import print_clause
from webnn_generator.syntax.printer.tables import print_cell
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.tables import Entry, Row
from webnn_spec.analysis.footprints import with_depths
from webnn_spec.analysis.hunks import EDITS
from webnn_spec.rendering.steps import plain

PartKind = Literal["step", "heading", "idl", "cell", "slot", "table", "prose", "unread"]


@dataclass(frozen=True)
class Part:
    """Equal parts read the same. `name` is its algorithm, IDL member, operator, slot or section."""

    kind: PartKind
    reading: Hashable
    name: str = field(compare=False)
    span: Span = field(compare=False)
    node: Any = field(compare=False)

    @property
    def text(self) -> str:
        """For a step, a cell, a row or IDL."""
        match self.node:
            case Step(clause):
                return plain(print_clause(clause))
            case Entry(column, cell):
                return f"{column}: {plain(print_cell(cell, column))}"
            case Row(name):
                return f"the row {name}"
        return print_member(self.node) if isinstance(self.node, IdlMember) else print_definition(self.node)


@dataclass(frozen=True)
class Pair:
    """A part that came, went or changed. One that went stood before, or else after, the new part `near`."""

    old: Part | None
    new: Part | None
    near: Part | None = None

    @property
    def part(self) -> Part:
        part = self.new or self.old
        assert part
        return part


Parts = dict[Hashable, list[Part]]


def parts_of(model: Model) -> Parts:
    """In groups whose order matters, such as an algorithm's steps."""
    parts: Parts = defaultdict(list)
    for found in model.algorithms:
        heading = found.kind, found.scope, without_articles(found.title), found.parameters, found.aliases
        parts["steps", without_articles(found.name)] = [
            Part("heading", heading, found.name, found.heading, found),
            *(
                Part("step", (depth, s.clause), found.name, s.span, s)
                for depth, s in with_depths(found.steps)
            ),
        ]
    for block in model.idl:
        for definition in block.definitions:
            for part in _idl_parts(definition):
                parts["idl", part.name].append(part)
    for table in model.tables:
        tag = replace(table.span, end_line=table.span.line)
        for operator in table.operators:
            parts["id", operator].append(Part("table", table.id, operator, tag, table))
            for row in table.rows:
                parts["rows", operator].append(
                    Part("cell", replace(row, entries=()), operator, row.span, row)
                )
                for entry in row.entries:
                    parts["cell", operator, row.name, entry.column].append(
                        Part("cell", entry, operator, entry.span, entry)
                    )
    for slot in model.slots:
        parts["slot", slot.interface, slot.name].append(
            Part("slot", slot, f"{slot.interface}.[[{slot.name}]]", slot.span, slot)
        )
    for pairs in model.pair_tables:
        parts["table", pairs.section].append(Part("table", pairs, pairs.section, pairs.span, pairs))
    _add_passages(parts, model)
    return parts


def _idl_parts(definition: Any) -> Iterator[Part]:
    name, span = definition.name, definition.span
    if not isinstance(definition, Container):
        yield Part("idl", definition, name, span, definition)
        return
    if not definition.partial or definition.attributes:
        last = definition.members[0].span.line - 1 if definition.members else span.end_line
        head = replace(definition, members=())
        yield Part("idl", head, name, replace(span, end_line=max(last, span.line)), head)
    yield from (
        Part("idl", member, f"{name}.{member.name}", member.span, member) for member in definition.members
    )


def _add_passages(parts: Parts, model: Model) -> None:
    """Each is grouped by the algorithm or member that it stands in, since a proposal has other sections."""
    holders = {
        (part.span.in_proposal, line): part.name
        for group in parts.values()
        for part in group
        for line in lines_of(part.node.span if part.kind == "heading" else part.span)
    }

    def add(kind: PartKind, reading: Hashable, node: Any) -> None:
        holder = holders.get((node.span.in_proposal, node.span.line)) or model.section_at(node.span)
        parts[kind, without_articles(holder)].append(Part(kind, reading, holder, node.span, node))

    for passage in model.passages:
        add(passage.kind, passage.digest, passage)
    for mistake in model.mistakes:
        add("unread", (mistake.kind, mistake.name), mistake)


def differing_parts(old: Parts, new: Parts) -> Iterator[Pair]:
    for group in new | old:
        if (before := old.get(group, [])) != (after := new.get(group, [])):
            yield from _differing(before, after)


def _differing(before: list[Part], after: list[Part]) -> Iterator[Pair]:
    """A part that has moved is one pair, and not two."""
    pairs = [
        Pair(old, new, after[min(j_end, len(after) - 1)] if after else None)
        for verb, i, i_end, j, j_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        if verb in EDITS
        for old, new in zip_longest(before[i:i_end], after[j:j_end])
    ]
    gone = [pair for pair in pairs if not pair.new]
    for pair in (pair for pair in pairs if pair.new):
        moved = next((n for n, other in enumerate(gone) if not pair.old and other.old == pair.new), None)
        yield pair if moved is None else replace(pair, old=gone.pop(moved).old)
    yield from gone


def lines_of(span: Span) -> range:
    return range(span.line, span.end_line + 1)
