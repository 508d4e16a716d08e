"""Finds what an erratum's changes point at in a model, and parses their corrections."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from webnn_generator.core.resolve.terms import Terms
from webnn_generator.core.resolve.variables import bound_names
from webnn_generator.errata.alignment import Alignment
from webnn_generator.errata.erratum import Change, Erratum
from webnn_generator.parse.fragments import Fragment
from webnn_generator.pin import pinned_model
from webnn_generator.problems import UnusableInput
from webnn_generator.syntax.actions import Step, Unparsed
from webnn_generator.syntax.digests import digest
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.expressions import Limit, TableLink, Term, Variable
from webnn_generator.syntax.idl import Field, IdlMember
from webnn_generator.syntax.printer.idl import print_member
from webnn_generator.syntax.printer.steps import print_clause
from webnn_generator.syntax.printer.tables import print_cell
from webnn_generator.syntax.tables import Entry, UnparsedCell
from webnn_generator.syntax.walk import find, rewrite

Target = Step | Entry | IdlMember

ALREADY_CORRECTED = "the text already has its correction"


@dataclass(frozen=True)
class Match:
    """`target` is the very node of the model, and `correction` the nodes of the change's text."""

    erratum: Erratum
    change: Change
    target: Target
    correction: tuple[Any, ...]
    algorithm: str = ""


class Mismatch(Exception):
    """The model does not hold what the erratum corrects."""


def digest_of(target: Target) -> str:
    """The name of a step's own clause, a cell or an IDL member: a hash of its printed form."""
    if isinstance(target, Entry):
        cell = target.cell
        return cell.digest if isinstance(cell, UnparsedCell) else digest(print_cell(cell, target.column))
    return _digest_of_clause(target.clause) if isinstance(target, Step) else digest(print_member(target))


@lru_cache(maxsize=4096)
def _digest_of_clause(clause: tuple[Any, ...]) -> str:
    if isinstance(clause[0], Unparsed):
        return clause[0].digest

    def without_table_id(node: Any) -> Any:
        return (
            replace(node, table="")
            if isinstance(node, Limit)
            else TableLink("")
            if isinstance(node, TableLink)
            else node
        )

    return digest(print_clause([rewrite(action, without_table_id) for action in clause]))


def match_erratum(erratum: Erratum, model: Model) -> list[Match]:
    """A match for each change that the text has not taken over. Raises `Mismatch`.

    Variables may have other names than in the pin.
    """
    if erratum.corrects_words:
        raise UnusableInput(f"erratum {erratum.id}: only an editorial erratum can correct a section's words")
    try:
        return _match_changes(erratum, erratum.changes, model)
    except Mismatch:
        if (renamed := _with_own_names(erratum, model)) == erratum.changes:
            raise
    return _match_changes(erratum, renamed, model)


def _match_changes(erratum: Erratum, changes: Sequence[Change], model: Model) -> list[Match]:
    matches = [match for change in changes if (match := _match_change(erratum, change, model))]
    # A step that the text has moved as the erratum does is still there to be deleted.
    if len(matches) < len(changes) and all(match.change.verb == "delete" for match in matches):
        raise Mismatch(ALREADY_CORRECTED)
    for name in {match.algorithm for match in matches} - {""}:
        corrections = tuple(match.correction for match in matches if match.algorithm == name)
        known = bound_names((model.by_name[name], corrections))
        if unknown := sorted({variable.name for variable in find(corrections, Variable)} - known):
            raise Mismatch(f"{name} has no variable |{unknown[0]}|")
        if undefined := next((term for term in find(corrections, Term) if _is_undefined(term, model)), None):
            raise Mismatch(f'it needs "{undefined.text}", which this text does not define')
        # A correction that is written for the pin's descriptors would refuse an input's other kind.
        roles, used = model.roles, {variable.name for variable in find(corrections, Variable)}
        takes = {parameter.type for parameter in model.by_name[name].parameters if parameter.name in used}
        if roles.descriptor in takes - {roles.input_descriptor} and roles.input_descriptor:
            raise Mismatch(
                f"it is about an {roles.descriptor}, and an input now has an {roles.input_descriptor}"
            )
    return matches


def _is_undefined(term: Term, model: Model) -> bool:
    link = _pinned_terms().link(term)
    return bool(link and link.algorithm not in model.by_name and not Terms(model.algorithms).link(term))


@cache
def _pinned_terms() -> Terms:
    return Terms(pinned_model().algorithms)


def _with_own_names(erratum: Erratum, model: Model) -> tuple[Change, ...]:
    def renamed(match: Match) -> Change:
        new = algorithm_named(model, match.algorithm)
        if new is None:
            return match.change
        return renamed_change(match, Alignment(pinned_model().by_name[match.algorithm], new), new)

    try:
        return tuple(map(renamed, _match_changes(erratum, erratum.changes, pinned_model())))
    except Mismatch:
        return erratum.changes


def renamed_change(match: Match, alignment: Alignment, new: Algorithm) -> Change:
    """The change with the names of `new`. A variable of its own gives way to a name that was taken."""
    assert isinstance(match.target, Step)
    taken = set(alignment.renamed.values()) - alignment.renamed.keys()
    names = {name: f"{name}2" for name in taken} | alignment.renamed
    text = re.sub(r"\|(\w+)\|", lambda found: f"|{names.get(found[1], found[1])}|", match.change.text)
    change, step = replace(match.change, text=text), alignment.counterpart(match.target)
    is_moved = step and alignment.renamed and alignment.is_only_renamed(match.target)
    return pointed_at(step, new, change) if step and is_moved else change


def pointed_at(step: Step, algorithm: Algorithm, change: Change) -> Change:
    alike = [other.number for other in algorithm.all_steps() if digest_of(other) == digest_of(step)]
    return replace(change, digest=digest_of(step), parent="", nth=alike.index(step.number) + 1)


def steps_with_parents(
    steps: Sequence[Step], parent: Step | None = None
) -> Iterator[tuple[Step, Step | None]]:
    for step in steps:
        yield step, parent
        yield from steps_with_parents(step.substeps, step)


def without_articles(name: str) -> str:
    return re.sub(r" (an?|the) ", " ", name)


def algorithm_named(model: Model, name: str) -> Algorithm | None:
    alike = (found for found in model.algorithms if without_articles(found.name) == without_articles(name))
    return model.by_name.get(name) or next(alike, None)


def _match_change(erratum: Erratum, change: Change, model: Model) -> Match | None:
    """None if the text already has the correction. Raises `Mismatch`."""
    return (_match_step if change.algorithm else _match_declaration)(erratum, change, model)


def _match_step(erratum: Erratum, change: Change, model: Model) -> Match | None:
    algorithm = algorithm_named(model, change.algorithm)
    if algorithm is None:
        raise Mismatch(f"there is no algorithm {change.algorithm}")
    candidates = [
        step
        for step, parent in steps_with_parents(algorithm.steps)
        if digest_of(step) == change.digest
        and (not change.parent or (parent and digest_of(parent) == change.parent))
    ]
    correction = _correction(erratum, change)
    if not candidates and _is_in(correction, algorithm.steps):
        return None
    if len(candidates) < max(change.nth, 1) or (len(candidates) > 1 and not change.nth):
        raise Mismatch(f"{algorithm.name} has {len(candidates)} steps named {change.digest}")
    target = candidates[max(change.nth, 1) - 1]
    # The step that an insertion points at is still there once the text has taken the insertion over.
    if change.verb in ("precede", "follow"):
        parent = next(parent for step, parent in steps_with_parents(algorithm.steps) if step is target)
        if _is_in(correction, parent.substeps if parent else algorithm.steps):
            return None
    return Match(erratum, change, target, correction, algorithm.name)


def _is_in(correction: Sequence[Step], steps: Sequence[Step]) -> bool:
    wanted, present = ([digest_of(s) for s, _ in steps_with_parents(part)] for part in (correction, steps))
    return bool(wanted) and any(present[n : n + len(wanted)] == wanted for n in range(len(present)))


def candidates_for(change: Change, model: Model) -> Sequence[Entry | IdlMember]:
    """The cell, or the overloads of the member, that a change is about."""
    if change.table:
        table = model.table_for(change.table)
        row = table.row(change.row) if table else None
        return [entry for entry in (row.entries if row else ()) if entry.column == change.column]
    owner, _, name = change.idl.partition(".")
    container = model.index.interfaces.get(owner) or model.index.dictionaries.get(owner)
    return [member for member in (container.members if container else ()) if member.name == name]


def _match_declaration(erratum: Erratum, change: Change, model: Model) -> Match | None:
    present = {digest_of(found): found for found in candidates_for(change, model)}
    target = present.get(change.digest)
    if present and target is None and change.verb == "replace":
        correction = _correction(erratum, change, next(iter(present.values())))
        if all(digest_of(node) in present for node in correction):
            return None
    if target is None and change.table:
        raise Mismatch(f"{change.place} has no cell {change.digest} for the {change.column} of {change.row}")
    if target is None:
        raise Mismatch(f"the IDL has no member {change.idl} named {change.digest}")
    nodes = _correction(erratum, change, target)
    return Match(erratum, change, target, tuple(replace(new, span=target.span) for new in nodes))


def fragment_of(change: Change, target: Target | None = None) -> Fragment:
    if change.algorithm:
        return Fragment("steps", change.algorithm, change.text)
    if change.table:
        return Fragment("cell", change.column, change.text)
    return Fragment("members", "dictionary" if isinstance(target, Field) else "interface", change.text)


def _correction(erratum: Erratum, change: Change, target: Target | None = None) -> tuple[Any, ...]:
    try:
        return fragment_of(change, target).nodes()
    except UnusableInput as error:
        raise UnusableInput(f"erratum {erratum.id}: {error}") from None
