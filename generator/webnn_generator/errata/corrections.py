"""Applies errata to a model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from string import ascii_lowercase
from typing import Any, TypeVar

from webnn_generator.errata.erratum import Erratum
from webnn_generator.errata.targets import Match, Mismatch, match_erratum
from webnn_generator.problems import UnusableInput
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.idl import Container, IdlBlock
from webnn_generator.syntax.tables import LimitsTable, Row
from webnn_generator.syntax.walk import map_children

T = TypeVar("T")
_ByTarget = dict[int, list[Match]]


@dataclass(frozen=True)
class Corrected:
    """`stale` gives the reason for each erratum that was left out."""

    model: Model
    applied: tuple[Erratum, ...]
    matches: tuple[Match, ...]
    stale: dict[str, str]


def apply_errata(model: Model, errata: Iterable[Erratum]) -> Corrected:
    """Each erratum is matched against the text as written, and applied whole or not at all."""
    applied, matches, stale = [], [], {}
    for erratum in errata:
        try:
            matches += match_erratum(erratum, model)
            applied.append(erratum)
        except Mismatch as reason:
            stale[erratum.id] = str(reason)
    by_target: _ByTarget = defaultdict(list)
    for match in matches:
        by_target[id(match.target)].append(match)
    touched = {match.algorithm for match in matches}

    def correct(node: Any) -> Any:
        match node:
            case Algorithm() if node.name in touched:
                return replace(node, steps=_correct_steps(node.steps, "", by_target))
            case Row(entries=entries) if not by_target.keys().isdisjoint(map(id, entries)):
                return replace(node, entries=_splice(entries, by_target))
            case Container(members=members) if not by_target.keys().isdisjoint(map(id, members)):
                return replace(node, members=_splice(members, by_target))
        return map_children(node, correct) if isinstance(node, LimitsTable | IdlBlock) else node

    corrected = map_children(model, correct)
    return Corrected(corrected, tuple(applied), tuple(matches), stale)


def _in_order(node: object, by_target: _ByTarget) -> list[Match | None]:
    """The matches on a node in the order of their text. None is the node itself, if it stays."""
    matches = by_target.get(id(node), [])
    in_place: list[Match | None] = [match for match in matches if match.change.verb in ("replace", "delete")]
    if len(in_place) > 1:
        raise UnusableInput(
            f"errata {' and '.join(m.erratum.id for m in in_place if m)} correct the same place"
        )
    before = [match for match in matches if match.change.verb == "precede"]
    after = [match for match in matches if match.change.verb == "follow"]
    return [*before, *(in_place or [None]), *after]


def _splice(nodes: Sequence[T], by_target: _ByTarget) -> tuple[T, ...]:
    return tuple(
        new
        for node in nodes
        for match in _in_order(node, by_target)
        for new in (match.correction if match else [node])
    )


def _correct_steps(steps: Sequence[Step], prefix: str, by_target: _ByTarget) -> tuple[Step, ...]:
    """Steps keep their numbers. One that is inserted after step 4 is 4a."""
    result: list[Step] = []
    last_number = f"{prefix}0"

    def inserted_number() -> str:
        taken = {step.number for step in result}
        suffixes = (letter * length for length in count(1) for letter in ascii_lowercase)
        return next(last_number + suffix for suffix in suffixes if last_number + suffix not in taken)

    for step in steps:
        substeps = _correct_steps(step.substeps, f"{step.number}.", by_target)
        for match in _in_order(step, by_target):
            if match is None:
                result.append(replace(step, substeps=substeps))
                last_number = step.number
                continue
            for position, new in enumerate(match.correction):
                takes_over = match.change.verb == "replace" and position == 0
                last_number = step.number if takes_over else last_number
                placed = _placed(new, step.number if takes_over else inserted_number(), match)
                result.append(
                    replace(placed, substeps=substeps) if takes_over and not new.substeps else placed
                )
    return tuple(result)


def _placed(step: Step, number: str, match: Match) -> Step:
    substeps = tuple(_placed(child, f"{number}.{n}", match) for n, child in enumerate(step.substeps, 1))
    return Step(step.clause, substeps, number, match.target.span, match.erratum.id)
