"""What shows an erratum's defect: the text beside its correction, and what a witness gives."""

import re
from collections.abc import Iterator

from webnn_generator.errata.erratum import Change
from webnn_generator.errata.targets import Match, Target
from webnn_generator.specs import Spec
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.printer.idl import print_member
from webnn_generator.syntax.printer.steps import print_clause
from webnn_generator.syntax.printer.tables import print_cell
from webnn_generator.syntax.tables import Entry
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import outputs_with_values
from webnn_spec.rendering.outcomes import outcome_text
from webnn_spec.rendering.steps import plain


def step_source(spec: Spec, step: Step) -> str:
    # Of a clause that has no reading the model keeps only a digest, which tells a reader nothing.
    printed = re.sub(r"\(unparsed x\w+\)", "(words that cannot be read)", print_clause(step.clause))
    return (not step.erratum and spec.text_of(step.span)) or printed


def written(spec: Spec, target: Target) -> str:
    if isinstance(target, Step):
        return plain(step_source(spec, target)).strip("*")
    return (
        plain(print_cell(target.cell, target.column)) if isinstance(target, Entry) else print_member(target)
    )


def place_of(match: Match) -> str:
    change = match.change
    if isinstance(match.target, Step):
        return f"{match.algorithm}, step {match.target.number}"
    return f"the {change.column} of {change.row} in {change.place}" if change.table else change.idl


def difference(spec: Spec, match: Match) -> str:
    """As a diff, without markup."""
    new = (line[: len(line) - len(line.lstrip())] + plain(line) for line in match.change.text.splitlines())
    return "\n".join(_marked(match.change, written(spec, match.target), list(new)))


def difference_of_words(change: Change) -> str:
    old = f"{change.digest} … {change.through}" if change.through else change.digest
    return "\n".join(_marked(change, old, change.text.splitlines()))


def _marked(change: Change, old: str, new: list[str]) -> Iterator[str]:
    sign = "-" if change.verb in ("replace", "delete") else " "
    before, added = (f"{sign} {line}" for line in old.splitlines()), (f"+ {line}" for line in new)
    yield from (*added, *before) if change.verb == "precede" else (*before, *added)


def given_by(spec: Spec, witness: Case) -> str:
    called = [call.get("method", "") for call in witness["calls"]]
    outcome = Runner(compile_spec(spec, operators=called).module).run(witness, outputs_with_values(witness))
    text = outcome_text({"stuck": outcome.reason} if outcome.is_stuck else outcome.as_json())
    return f"{text}: {outcome.reason}" if outcome.is_rejected else text
