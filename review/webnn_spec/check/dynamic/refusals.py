"""Calls that the steps refuse and should not."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from webnn_generator.ratings import Rating, Severity, Theme
from webnn_generator.syntax.tables import LeftToSteps, LimitsTable, Ranks, SameAs
from webnn_runtime.describing import describe
from webnn_runtime.numbers import is_integer, is_number
from webnn_runtime.objects import Dictionary
from webnn_runtime.roles import data_type_of, shape_of
from webnn_runtime.webidl.types import exported
from webnn_spec.check.dynamic.history import History, Stack
from webnn_spec.check.dynamic.survey import Survey
from webnn_spec.check.dynamic.symptoms import INVALID_OUTPUT, listed
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.places import cell_of, step_at
from webnn_spec.check.rule import Rule
from webnn_spec.engine.cases import Case
from webnn_spec.engine.values import Tensor, frozen
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.trials import Trial, outcome_of

REJECTS_VALID = Rule(
    "rejects-valid",
    Severity.MAJOR,
    Theme.REFUSALS,
    "The steps always reject the plainest call, an option, or what the table allows.",
    """It stands at the check, or at the table's cell. Unless every call is rejected, this needs a kernel. It
    also reports a helper that refuses an output which `input()` would take, and, as minor, a table that
    allows a scalar where no call can have one.""",
)

_MOST_CANDIDATES = 400
_SAMPLE = 15


class Offer(NamedTuple):
    """Something that some call should be able to do. `row` and `column` are set if the table says so."""

    description: str
    path: Path | None = None
    row: str = ""
    column: str = ""
    is_scalar: bool = False


PLAIN = Offer("without options")


def refused_calls(survey: Survey) -> Iterator[Finding]:
    trials = survey.found.trials
    offers = list(_refused_offers(survey))
    yield from offers
    yield from _refused_outputs(survey)
    if trials and not offers and all(trial.is_rejected for trial in trials):
        trial = min(trials, key=_furthest_first)
        if trial.stack and not survey.oracle.meaning(trial.call).refusal:  # or else the search has failed
            message = "the steps reject every call that the search has tried; none gets further than this"
            yield _refusal(survey, trial, message, "an operand", witness=survey.witness(trial.call, None))


def _offers_in(call: Call, label: str) -> Iterator[Offer]:
    options = [path for path in call.options() if path[-1] != label]
    if len(options) < 2:
        yield Offer(f"that gives only {options[0][-1]}", options[0]) if options else PLAIN
    for path, value in call.parts:
        if type(value) is Tensor:
            yield from _offers_of_operand(path, value.name, value.data_type, len(value.shape))
        elif len(path) > 1 and type(value) in (bool, str) and path in options:
            yield Offer(f"with {path[-1]} = {json.dumps(value)}", path)


@lru_cache(maxsize=1024)
def _offers_of_operand(path: Path, name: str, data_type: str, rank: int) -> tuple[Offer, Offer]:
    row = name.rstrip("0123456789") if len(path) > 1 else name
    return (
        Offer(f"in which {row} is {data_type}", (*path, "data_type"), row, "allowed data types"),
        Offer(f"in which {row} has rank {rank}", (*path, "shape"), row, "allowed ranks", not rank),
    )


def _is_left_to_steps(table: LimitsTable, offer: Offer) -> bool:
    """Such a cell promises nothing, and nor does one that is the same as it."""
    cells = {row.name: e.cell for row in table.rows for e in row.entries if e.column == offer.column}
    cell = cells.get(offer.row)
    return isinstance(cells.get(cell.row) if isinstance(cell, SameAs) else cell, LeftToSteps)


def _refused_offers(survey: Survey) -> Iterator[Finding]:
    """A call that is stuck takes its offers out of the question."""
    domain, table = survey.search.domain, survey.model.table_for(survey.method)
    met = {one for t in survey.found.trials if not t.is_rejected for one in _offers_in(t.call, domain.label)}
    candidates: dict[Offer, list[Trial]] = {}
    for trial in sorted((t for trials in survey.refusals.values() for t in trials), key=_furthest_first):
        unmet = [offer for offer in _offers_in(trial.call, domain.label) if offer not in met]
        if unmet and not trial.call.is_dynamic and domain.is_within_table(trial.call.tensors()):
            for offer in unmet:
                if (table or not offer.row) and (offer == PLAIN or survey.found.accepted):
                    candidates.setdefault(offer, []).append(trial)

    def can_be_met(offer: Offer, trial: Trial) -> bool:
        repaired = survey.search.repair(trial.call, offer.path)
        return repaired is not None and offer in _offers_in(repaired.call, domain.label)

    reported = set()
    for offer, trials in sorted(candidates.items(), key=lambda item: (item[0] != PLAIN, bool(item[0].row))):
        if table and _is_left_to_steps(table, offer):
            continue
        if valid := next(filter(survey.is_valid, trials[:_MOST_CANDIDATES]), None):
            if valid.stack not in reported and not can_be_met(offer, valid):
                reported.add(valid.stack)
                yield _refused_offer(survey, offer, valid)
            continue
        row = table and table.row(offer.row)
        is_needless = row and offer.is_scalar and isinstance(row.cell("allowed ranks"), Ranks)
        if is_needless and not any(can_be_met(offer, trial) for trial in trials[:_SAMPLE]):
            yield survey.finding(
                REJECTS_VALID,
                cell_of(survey.model, survey.method, offer.row, offer.column),
                f"the table allows {offer.row} to have rank 0, but no such call is accepted",
                History(survey.caller, trials[0].call).slice,
                expected="a table that starts at the lowest rank that works",
                actual=trials[0].reason,
                witness=survey.witness(trials[0].call, None),
                rating=Rating(Severity.MINOR, Theme.DECLARATIONS),
            )


def _refused_offer(survey: Survey, offer: Offer, first: Trial) -> Finding:
    label = survey.search.domain.label
    trial = survey.shrunk(
        first, lambda t: t.stack == first.stack and offer in _offers_in(t.call, label) and survey.is_valid(t)
    )
    outputs = survey.oracle.meaning(trial.call).outputs
    if not offer.row:
        witness = survey.witness(trial.call, outcome_of(outputs))
        return _refusal(
            survey, trial, f"the steps reject every call {offer.description}", listed(outputs), witness
        )
    # Either of the two may be the one that is right, so the witness expects nothing.
    message = f"the table allows what {trial.stack[-1]} rejects: a call {offer.description}"
    cell = cell_of(survey.model, survey.method, offer.row, offer.column)
    return _refusal(survey, trial, message, listed(outputs), survey.witness(trial.call, None), cell)


def _refusal(
    survey: Survey,
    trial: Trial,
    message: str,
    expected: str,
    witness: Case,
    at: Stack | Location | None = None,
) -> Finding:
    causes, actual = History(survey.caller, trial.call).slice, f"a TypeError: {trial.reason}"
    return survey.finding(
        REJECTS_VALID, at or trial.stack, message, causes, expected=expected, actual=actual, witness=witness
    )


def _refused_outputs(survey: Survey) -> Iterator[Finding]:
    """A helper says no to a descriptor that input() takes, or to one with a size that is not whole."""

    def fault_in(trial: Trial) -> tuple[Stack, Any] | None:
        """The step at fault, and the size if it is not whole."""
        if not (trial.is_made and trial.is_rejected) or survey.oracle.meaning(trial.call).refusal:
            return None
        history = History(survey.caller, trial.call)
        for frame in (
            frame for frame in history.frames if frame.result is False and len(frame.arguments) == 1
        ):
            descriptor = frame.arguments[0]
            if not (isinstance(descriptor, Dictionary) and isinstance(shape := shape_of(descriptor), list)):
                continue
            for size in (size for size in shape if is_number(size) and not is_integer(size)):
                return history.shape(tuple(shape), size), size
            if survey.caller.can_make(Tensor(data_type_of(descriptor), frozen(exported(shape), {}))):
                return frame.stack(), None
        return None

    for stack, trials in survey.refusals.items():
        is_ours = any((step := step_at(survey.model, place)) and step.erratum for place in stack)
        doubtful = (t for t in trials if is_ours or (t.call.is_dynamic and survey.is_valid(t)))
        first = next(filter(fault_in, islice(doubtful, _MOST_CANDIDATES if is_ours else 1)), None)
        if first and (fault := fault_in(trial := survey.shrunk(first, fault_in))):
            (at, size), outputs = fault, survey.oracle.meaning(trial.call).outputs
            if size is None:
                message = "this step refuses an output with a dimension that an input may have"
                yield _refusal(
                    survey, trial, message, "an operand", survey.witness(trial.call, {"outputs": {}}), at
                )
                continue
            yield survey.finding(
                INVALID_OUTPUT,
                at,
                f"the output would have a size of {describe(size)}, which is no integer",
                History(survey.caller, trial.call).slice,
                expected=listed(outputs)
                if outputs
                else "whole sizes, or a TypeError from a step of the text",
                actual=f"a TypeError from {stack[-1]}" + ", which only our erratum has" * is_ours,
                witness=survey.witness(trial.call, outcome_of(outputs) if outputs else None),
                rating=Rating(Severity.MAJOR, Theme.UNDEFINED),
            )


def _furthest_first(trial: Trial) -> tuple[int, tuple[int, ...]]:
    return -len(trial.record.steps), trial.call.size
