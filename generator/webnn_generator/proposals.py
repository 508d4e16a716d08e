"""Adds a proposal to a model."""

from dataclasses import replace

from webnn_generator.parse.document import name_overloads
from webnn_generator.problems import UnusableInput
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.idl import Container, Definition


def add_proposal(base: Model, proposal: Model) -> Model:
    """What the proposal defines replaces what has the same name, and the rest is added."""
    _refuse_unrelated(base, proposal)
    idl = tuple(
        replace(block, definitions=tuple(filter(None, (_kept(old, proposal) for old in block.definitions))))
        for block in base.idl
    )
    merged = Model(idl=tuple(block for block in idl if block.definitions) + proposal.idl)
    added = name_overloads(proposal.algorithms, merged.index)
    kept = {found.name: found for found in name_overloads(base.algorithms, merged.index)}
    new_operators = {operator for table in proposal.tables for operator in table.operators}
    new_tables = {table.id for table in proposal.tables}
    tables = [
        replace(table, operators=tuple(name for name in table.operators if name not in new_operators))
        for table in base.tables
        if table.id not in new_tables
    ]
    return replace(
        merged,
        algorithms=tuple((kept | {found.name: found for found in added}).values()),
        tables=(*(table for table in tables if table.operators), *proposal.tables),
        pair_tables=tuple(
            {table.section: table for table in base.pair_tables + proposal.pair_tables}.values()
        ),
        slots=tuple({(slot.interface, slot.name): slot for slot in base.slots + proposal.slots}.values()),
        scripts=base.scripts + proposal.scripts,
        sections=tuple({section.id: section for section in base.sections + proposal.sections}.values()),
    )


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
        raise UnusableInput("this is not a WebNN spec, nor a proposal that adds to one")
