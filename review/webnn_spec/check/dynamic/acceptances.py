"""The findings about calls that the steps accept."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from webnn_generator.ratings import Rating, Severity, Theme
from webnn_generator.syntax.expressions import Column
from webnn_generator.syntax.tables import Ranks
from webnn_runtime.errors import Place
from webnn_spec.check.blame.history import History
from webnn_spec.check.blame.places import in_table, location_of
from webnn_spec.check.blame.settlement import Suspicion
from webnn_spec.check.blame.suspects import Suspects
from webnn_spec.check.dynamic.obstacles import stuck_calls
from webnn_spec.check.dynamic.survey import Survey
from webnn_spec.check.dynamic.symptoms import DEFAULT, Symptom, listed, symptoms_of
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import AFTERWARDS, Call, followed_by_use
from webnn_spec.search.shrinker import shrink
from webnn_spec.search.trials import Trial

_MOST_COMPLAINTS = 8
_SAMPLE = 15
# What may be the doing of a check that has been left out, and what may be that of any other step.
_BEHIND_A_CHECK = ("not-computable", "foreign-operand", "closed-builder")
_BEHIND_ANY_STEP = (*_BEHIND_A_CHECK, "wrong-shape", "wrong-type", "wrong-values", "not-recorded")


def accepted_calls(survey: Survey) -> list[Suspicion]:
    showing: dict[Symptom, list[Trial]] = {}
    for trial in survey.found.trials:
        for symptom in _symptoms(survey, trial):
            showing.setdefault(symptom, []).append(trial)
    simplest = {
        symptom: min(trials, key=lambda trial: (survey.is_masked(trial), trial.call.size))
        for symptom, trials in showing.items()
    }
    # A call that lacks a check may get stuck instead, and that has been reported.
    told = {survey.oracle.meaning(trial.call).complaint for trial in stuck_calls(survey) if trial.is_made}
    symptoms = [s for s in simplest if s.rule != "not-computable" or s.detail not in told]
    rules = {symptom.rule for symptom in symptoms}
    return [
        _from_symptom(survey, symptom, simplest[symptom])
        for symptom in symptoms[:_MOST_COMPLAINTS]
        if not _is_consequence(survey, symptom, simplest[symptom], rules)
    ]


def beyond_table(survey: Survey) -> Iterator[Suspicion]:
    """Calls that the steps and the kernel agree on, and that the table says cannot be; and the reverse."""
    yield from _needless_scalars(survey)
    simplest: dict[tuple[str, Column], Call] = {}
    for trial in sorted(survey.found.accepted, key=lambda trial: trial.call.size):
        for cell in _exceeded(survey, trial):
            simplest.setdefault(cell, trial.call)
    # An operand that is beyond its row takes those that are the same as it along.
    for (row, column), first in {cell[1]: (cell, call) for cell, call in reversed(simplest.items())}.values():
        call = shrink(first, partial(_exceeds, survey, (row, column)))
        trial = survey.search.attempt(call)
        tensor = _exceeded(survey, trial)[row, column]
        message = f"the steps let {row} be {tensor}, which is outside the table's {column}"
        fields = (
            "a TypeError, or a table that allows it",
            listed(trial.outputs),
            survey.witness(call, None),
        )
        finding = survey.suspicion([Place("", "")], "beyond-table", message, *fields).finding
        yield Suspicion(in_table(finding, survey.model, row, column))


def _needless_scalars(survey: Survey) -> Iterator[Suspicion]:
    """Operands that the table allows to be scalars, where neither the steps nor the kernel take one."""
    table, found = survey.model.table_for(survey.method), survey.found
    for row in table.rows if table and found.accepted and not survey.skipped else ():
        cell = row.cell("allowed ranks")
        if row.is_output or not (isinstance(cell, Ranks) and cell.low == 0):
            continue
        tried = [
            (trial, (*path, "shape"))
            for trial in sorted(found.trials, key=lambda trial: trial.call.size)
            for path, value in trial.call.parts
            if type(value) is Tensor
            and row.name in (value.name, value.name.rstrip("0123456789"))
            and not value.shape
        ]
        if not tried or any(trial.is_accepted or survey.is_valid(trial) for trial, _ in tried):
            continue
        repairs = ((survey.search.repair(trial.call, path), path) for trial, path in tried[:_SAMPLE])
        if not any(repair and repair.call.at(path) == () for repair, path in repairs):
            trial = max((trial for trial, _ in tried[:_SAMPLE]), key=lambda trial: len(trial.record.steps))
            message = f"the table allows {row.name} to have rank 0, but no such call is accepted"
            fields = (
                "a table that starts at the lowest rank that works",
                trial.reason,
                survey.witness(trial.call, None),
            )
            finding = survey.suspicion([Place("", "")], "rejects-valid", message, *fields).finding
            finding = replace(finding, rated=Rating(Severity.MINOR, Theme.DECLARATIONS))
            yield Suspicion(in_table(finding, survey.model, row.name, "allowed ranks"))


def _exceeds(survey: Survey, cell: tuple[str, Column], call: Call) -> bool:
    return cell in _exceeded(survey, survey.search.attempt(call))


def _exceeded(survey: Survey, trial: Trial) -> dict[tuple[str, Column], Tensor]:
    domain, call = survey.search.domain, trial.call
    if not trial.is_accepted or survey.is_behind_skip(trial) or call.is_odd:
        return {}
    cells = dict(domain.exceeded([*call.tensors(), *domain.named(trial.outputs)]))
    meaning = survey.oracle.meaning(call)
    return cells if meaning.gap or meaning.outputs == trial.outputs else {}


def _symptoms(survey: Survey, trial: Trial) -> Iterator[Symptom]:
    skipped = [is_a_check for site, is_a_check in survey.skipped.items() if site in trial.record.steps]
    doubtful = () if not skipped else _BEHIND_A_CHECK if all(skipped) else _BEHIND_ANY_STEP
    for symptom in symptoms_of(trial, survey.search.caller, survey.oracle):
        if symptom.rule not in doubtful and not (skipped and (_is_empty(trial) or symptom.detail == DEFAULT)):
            yield symptom


def _from_symptom(survey: Survey, symptom: Symptom, first: Trial) -> Suspicion:
    def is_alike(call: Call) -> bool:
        trial = survey.search.attempt(call)
        return symptom in _symptoms(survey, trial) and survey.is_masked(trial) <= survey.is_masked(first)

    call = survey.shrunk(first.call, is_alike)
    symptom = next(found for found in _symptoms(survey, survey.search.attempt(call)) if found == symptom)
    blame = Suspects(History(survey.search.caller, call))
    stack = _weak_check(survey, symptom) or symptom.cause(blame)
    witness = survey.witness(call, symptom.intended, edges=symptom.needs_edge_data)
    found = survey.suspicion(stack, symptom.rule, symptom.message, symptom.expected, symptom.actual, witness)
    changed = survey.search.attempt(call).changed
    if not changed:
        return found
    related = tuple(location_of(survey.model, place) for place in filter(None, [blame.sharing()]))
    witness = witness and _with_later_use(witness, call, changed[0][0])
    return Suspicion(replace(found.finding, witness=witness, related=related))


def _weak_check(survey: Survey, symptom: Symptom) -> list[Place]:
    """The step that rejects other calls of which the kernel has the same complaint."""
    if symptom.rule != "not-computable":
        return []
    by_step: dict[tuple[Place, ...], list[Trial]] = {}
    for trial in survey.found.trials:
        if trial.error and trial.record.steps and trial.call.is_small and not trial.call.is_odd:
            by_step.setdefault(trial.stack, []).append(trial)
    for trials in sorted(by_step.values(), key=lambda trials: -min(len(t.record.steps) for t in trials)):
        sample = sorted(trials, key=lambda trial: trial.call.size)[:_SAMPLE]
        alike = [t for t in sample if survey.oracle.meaning(t.call).complaint == symptom.detail]
        if 4 * len(alike) > 3 * len(sample):
            return Suspects(History(survey.search.caller, alike[0].call)).rejection()
    return []


def _is_consequence(survey: Survey, symptom: Symptom, trial: Trial, rules: set[str]) -> bool:
    if symptom.rule == "not-computable":
        # A check that compares with a wrong size lets the wrong calls through.
        return "wrong-shape" in rules and bool(_weak_check(survey, symptom))
    if symptom.rule != "invalid-output":
        return False
    if _is_empty(trial):
        return "wrong-shape" in rules
    can_grow = any(other.growth > 1 and survey.is_valid(other) for other in survey.found.accepted)
    return "not-computable" in rules and not can_grow


def _is_empty(trial: Trial) -> bool:
    """Whether an output is empty though no operand is."""
    has_empty = any(0 in tensor.sizes for tensor in trial.call.tensors())
    return not has_empty and any(size < 1 for output in trial.outputs for size in output.sizes)


def _with_later_use(case: Case, call: Call, tensor: Tensor) -> Case:
    program = Program.of(case)
    program = followed_by_use(program, call.operand_names(program.results)[tensor])
    return program.case(call.method) | {"expect": {"outputs": {AFTERWARDS: tensor.descriptor()}}}
