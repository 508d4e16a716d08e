"""Adds a proposal to a model."""

from collections.abc import Mapping
from dataclasses import replace

from webnn_generator.parse.document import NoSpec, name_overloads, parse_document, with_sound_idl
from webnn_generator.parse.tables import parse_cell
from webnn_generator.problems import UnusableInput
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.idl import Container, Definition, Enum
from webnn_generator.syntax.idl_index import BUILDER
from webnn_generator.syntax.tables import LimitsTable, PairTable, Row

# In an enum, this value stands for those that the pin has. Web IDL has no partial enums.
EXISTING_VALUES = "..."


def parse_proposal(base: Model, text: str, included: Mapping[str, str] = {}) -> Model:
    return add_proposal(base, parse_document(text, included=included, enums=base.index.enums))


def add_proposal(base: Model, proposal: Model) -> Model:
    """What the proposal defines replaces what has the same name, and the rest is added."""
    _refuse_unrelated(base, proposal)
    kept_idl = (
        replace(block, definitions=tuple(filter(None, (_kept(old, proposal) for old in block.definitions))))
        for block in base.idl
    )
    added_idl = (
        replace(block, definitions=tuple(_completed(new, base) for new in block.definitions))
        for block in proposal.idl
    )
    idl = (*(block for block in kept_idl if block.definitions), *added_idl)
    merged = with_sound_idl(Model(idl=idl, mistakes=base.mistakes + proposal.mistakes))
    added = name_overloads(proposal.algorithms, merged.index)
    kept = {found.name: found for found in name_overloads(base.algorithms, merged.index)}
    return replace(
        merged,
        algorithms=tuple((kept | {new.name: _in_place_of(kept, new) for new in added}).values()),
        tables=_limits_tables(base, proposal),
        pair_tables=_pair_tables(base, proposal),
        slots=tuple({(slot.interface, slot.name): slot for slot in base.slots + proposal.slots}.values()),
        scripts=base.scripts + proposal.scripts,
        passages=base.passages + proposal.passages,
        sections=tuple({section.id: section for section in base.sections + proposal.sections}.values()),
    )


def _in_place_of(kept: dict[str, Algorithm], new: Algorithm) -> Algorithm:
    """The pin's steps still link to it by its old link texts."""
    return replace(new, aliases=tuple(dict.fromkeys(kept.get(new.name, new).aliases + new.aliases)))


def _completed(new: Definition, base: Model) -> Definition:
    if not isinstance(new, Enum) or EXISTING_VALUES not in new.values:
        return new
    if (old := base.index.enums.get(new.name)) is None:
        raise UnusableInput(f"line {new.span.line}: the pin has no enum {new.name} to add values to")
    values = (each for value in new.values for each in (old.values if value == EXISTING_VALUES else [value]))
    return replace(new, values=tuple(dict.fromkeys(values)))


def _limits_tables(base: Model, proposal: Model) -> tuple[LimitsTable, ...]:
    """A table amends the pin's, unless the proposal declares its operator anew."""
    declared = proposal.index.operations(BUILDER)
    tables = list(base.tables)
    for new in proposal.tables:
        named = {name for name in new.operators if name not in declared}
        amended = [old for old in tables if named.intersection(old.operators)]
        made = [_amended(old, new, named, amended) for old in amended]
        covered = {name for table in made for name in table.operators}
        if (others := tuple(name for name in new.operators if name not in covered)) or not made:
            made.append(replace(new, operators=others))
        ids = {table.id for table in made}
        left = (
            replace(old, operators=tuple(name for name in old.operators if name not in new.operators))
            for old in tables
            if old.id not in ids
        )
        tables = [*(table for table in left if table.operators), *made]
    return tuple(tables)


def _amended(old: LimitsTable, new: LimitsTable, named: set[str], amended: list[LimitsTable]) -> LimitsTable:
    """A row that none of the `amended` tables has is added to each."""
    rows = [_amended_row(row, new.row(row.name)) for row in old.rows]
    rows += [row for row in new.rows if not any(table.row(row.name) for table in amended)]
    operators = tuple(name for name in old.operators if name in named)
    identifier = old.id if operators == old.operators else f"{old.id}-{operators[0]}"
    return replace(old, id=identifier, operators=operators, rows=tuple(rows), span=new.span)


def _amended_row(old: Row, new: Row | None) -> Row:
    if new is None:
        return old
    given = (entry for entry in new.entries if entry.cell != parse_cell("", entry.column))
    return replace(old, entries=tuple({entry.column: entry for entry in (*old.entries, *given)}.values()))


def _pair_tables(base: Model, proposal: Model) -> tuple[PairTable, ...]:
    tables = {table.section: table for table in base.pair_tables}
    for new in proposal.pair_tables:
        old = tables.get(new.section, new)
        changed = {left for left, _ in new.pairs}
        kept = (pair for pair in old.pairs if pair[0] not in changed)
        tables[new.section] = replace(new, pairs=(*kept, *new.pairs))
    return tuple(tables.values())


def _kept(old: Definition, proposal: Model) -> Definition | None:
    same = [new for block in proposal.idl for new in block.definitions if new.name == old.name]
    if not isinstance(old, Container):
        return None if same else old
    containers = [new for new in same if isinstance(new, Container)]
    if not old.partial and any(not new.partial for new in containers):
        return None
    redefined = {member.name for new in containers for member in new.members}
    members = tuple(member for member in old.members if member.name not in redefined)
    return replace(old, members=members) if members or not old.partial else None


def _refuse_unrelated(base: Model, proposal: Model) -> None:
    known = {definition.name for block in base.idl for definition in block.definitions}
    named = {definition.name for block in proposal.idl for definition in block.definitions}
    named |= {algorithm.scope for algorithm in proposal.algorithms}
    if not (known & named or proposal.tables or base.by_name.keys() & proposal.by_name.keys()):
        raise NoSpec(", nor a proposal that adds to one", proposal.mistakes)
