"""Finds what an erratum's changes point at in a model, and parses their corrections."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from webnn_generator.core.resolve.variables import bound_names
from webnn_generator.errata.erratum import Change, Erratum
from webnn_generator.parse.clauses import digest
from webnn_generator.parse.document import parse_fragment
from webnn_generator.parse.idl import parse_idl
from webnn_generator.parse.tables import parse_cell
from webnn_generator.problems import UnusableInput
from webnn_generator.syntax.actions import Step, Unparsed
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.expressions import Limit, TableLink, Variable
from webnn_generator.syntax.idl import Container, IdlMember
from webnn_generator.syntax.printer.idl import print_member
from webnn_generator.syntax.printer.steps import print_clause
from webnn_generator.syntax.printer.tables import print_cell
from webnn_generator.syntax.span import Span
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
    """A match for every change. Raises `Mismatch`."""
    matches = []
    for change in erratum.changes:
        finder = _match_step if change.algorithm else _match_cell if change.table else _match_member
        matches.append(finder(erratum, change, model))
    for name in {match.algorithm for match in matches} - {""}:
        corrections = tuple(match.correction for match in matches if match.algorithm == name)
        known = bound_names((model.by_name[name], corrections))
        if unknown := sorted({variable.name for variable in find(corrections, Variable)} - known):
            raise Mismatch(f"{name} has no variable |{unknown[0]}|")
    return matches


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


def _match_step(erratum: Erratum, change: Change, model: Model) -> Match:
    algorithm = algorithm_named(model, change.algorithm)
    if algorithm is None:
        raise Mismatch(f"there is no algorithm {change.algorithm}")
    candidates = [
        step
        for step, parent in steps_with_parents(algorithm.steps)
        if digest_of(step) == change.digest
        and (not change.parent or (parent and digest_of(parent) == change.parent))
    ]
    correction = parse_fragment(change.text, algorithm.name)
    if change.text and not correction:
        raise UnusableInput(f'a correction of {algorithm.name} does not start with "1. "')
    if problem := next(find(correction, Unparsed), None):
        raise UnusableInput(f"erratum {erratum.id}: {problem.problem}")
    if not candidates and _is_in(correction, algorithm.steps):
        raise Mismatch(ALREADY_CORRECTED)
    if len(candidates) < max(change.nth, 1) or (len(candidates) > 1 and not change.nth):
        raise Mismatch(f"{algorithm.name} has {len(candidates)} steps named {change.digest}")
    target = candidates[max(change.nth, 1) - 1]
    # The step that an insertion points at is still there once the text has taken the insertion over.
    if change.verb in ("precede", "follow"):
        parent = next(parent for step, parent in steps_with_parents(algorithm.steps) if step is target)
        if _is_in(correction, parent.substeps if parent else algorithm.steps):
            raise Mismatch(ALREADY_CORRECTED)
    return Match(erratum, change, target, correction, algorithm.name)


def _is_in(correction: Sequence[Step], steps: Sequence[Step]) -> bool:
    wanted, present = ([digest_of(s) for s, _ in steps_with_parents(part)] for part in (correction, steps))
    return bool(wanted) and any(present[n : n + len(wanted)] == wanted for n in range(len(present)))


def _match_cell(erratum: Erratum, change: Change, model: Model) -> Match:
    table = model.table_for(change.table)
    row = table.row(change.row) if table else None
    for entry in row.entries if row else ():
        if entry.column == change.column and digest_of(entry) == change.digest:
            cell = parse_cell(change.text, entry.column)
            if isinstance(cell, UnparsedCell):
                raise UnusableInput(f"erratum {erratum.id}: {cell.problem}")
            return Match(erratum, change, entry, (replace(entry, cell=cell),))
    raise Mismatch(f"{change.place} has no cell {change.digest} for the {change.column} of {change.row}")


def _match_member(erratum: Erratum, change: Change, model: Model) -> Match:
    owner, _, name = change.idl.partition(".")
    container = model.index.interfaces.get(owner) or model.index.dictionaries.get(owner)
    for member in container.members if container else ():
        if container and member.name == name and digest_of(member) == change.digest:
            parsed, slips = parse_idl(f"{container.kind} {owner} {{ {change.text} }};", Span(1, 1))
            if slips:
                raise UnusableInput(f"erratum {erratum.id}: {slips[0].message}")
            assert isinstance(parsed[0], Container)
            return Match(
                erratum, change, member, tuple(replace(new, span=member.span) for new in parsed[0].members)
            )
    raise Mismatch(f"the IDL has no member {change.idl} named {change.digest}")
