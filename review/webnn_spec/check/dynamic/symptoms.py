"""What is wrong with one call that the steps accept."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from webnn_generator.ratings import Severity, Theme
from webnn_runtime.data_types import DATA_TYPES, Array, plain, type_of
from webnn_runtime.errors import Stuck
from webnn_runtime.numbers import is_number
from webnn_runtime.wiring import KernelCall, recorded_call
from webnn_spec.check.dynamic.history import History, Stack
from webnn_spec.check.dynamic.meaning import Meaning, Oracle
from webnn_spec.check.dynamic.survey import TYPE_ERROR, Survey
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.places import cell_of
from webnn_spec.check.rule import Rule
from webnn_spec.engine.case_values import encode_data
from webnn_spec.engine.cases import Expectation
from webnn_spec.engine.programs import Program
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import AFTERWARDS, followed_by_use
from webnn_spec.search.trials import Caller, Stage, Trial, outcome_of

WRONG_SHAPE = Rule(
    "wrong-shape",
    Severity.MAJOR,
    Theme.RESULTS,
    "The steps and the kernel disagree on an output's shape.",
    "It stands at the step that worked the size out.",
)
WRONG_TYPE = Rule(
    "wrong-type", Severity.MAJOR, Theme.RESULTS, "The steps and the kernel disagree on an output's data type."
)
EMULATION_MISMATCH = Rule(
    "emulation-mismatch",
    Severity.MAJOR,
    Theme.RESULTS,
    "An operator's steps and its emulation disagree on an output's shape or data type.",
    "It is for an operator without a kernel, where nothing tells which of the two is right.",
)
WRONG_VALUES = Rule(
    "wrong-values",
    Severity.MAJOR,
    Theme.RESULTS,
    "What the steps record on an operator computes something other than the call.",
    "The steps may round a number to the operand's floating-point type. This needs a kernel.",
)
CHANGES_ARGUMENT = Rule(
    "changes-argument",
    Severity.MAJOR,
    Theme.RESULTS,
    "A call changes the data type or the shape of an operand that it is given.",
)
NOT_RECORDED = Rule(
    "not-recorded",
    Severity.MAJOR,
    Theme.WIRING,
    "An operator lacks an argument, an input or an output of its call.",
    "This needs a kernel.",
)
NOT_COMPUTABLE = Rule(
    "not-computable",
    Severity.MINOR,
    Theme.VALIDATION,
    "The steps accept a call that has no result.",
    """The kernel refuses it, or fails on it. It stands at a check that refuses other calls with that fault,
    or else at the step that makes the output.""",
)
INVALID_OUTPUT = Rule(
    "invalid-output",
    Severity.MINOR,
    Theme.OUTPUT_SIZE,
    "The steps make an operand that input() would refuse.",
    """It is empty, too large, or of too high a rank. A size such as 3/2, which only an erratum's check
    refuses, is major.""",
)
BEYOND_TABLE = Rule(
    "beyond-table",
    Severity.MINOR,
    Theme.DECLARATIONS,
    "The steps accept or make an operand whose data type or rank the table does not allow.",
)
FOREIGN_OPERAND = Rule(
    "foreign-operand", Severity.MINOR, Theme.VALIDATION, "The steps accept an operand of another builder."
)
CLOSED_BUILDER = Rule(
    "closed-builder",
    Severity.MINOR,
    Theme.LIFE_CYCLE,
    "The steps accept a call after build(), or on a lost context.",
)

# A rule's id, a symptom's detail, and whether the base gives the call another outcome.
_Key = tuple[str, Hashable, bool]

_MOST_SYMPTOMS = 8
_SAMPLE = 15
_ROUNDING = 1e-4


@dataclass(frozen=True)
class Symptom:
    """Those with one rule and `detail` are taken to have one cause. `intended` is the outcome to expect."""

    rule: Rule
    message: str
    expected: str
    actual: str
    intended: Expectation | None
    blame: Callable[[History], Stack | Location]
    detail: Hashable = ""
    names: tuple[str, ...] = ()
    needs_edge_data: bool = False


def accepted_calls(survey: Survey) -> Iterator[Finding]:
    showing: dict[_Key, list[Trial]] = {}
    for trial in survey.found.trials:
        for key in _symptoms(survey, trial):
            showing.setdefault(key, []).append(trial)
    for key in sorted(showing, key=lambda key: not key[-1])[:_MOST_SYMPTOMS]:
        yield _finding(survey, key, showing[key])


def listed(tensors: tuple[Tensor, ...]) -> str:
    return " and ".join(map(str, tensors[:3])) + " and more" * (len(tensors) > 3) or "no output"


def _finding(survey: Survey, key: _Key, trials: list[Trial]) -> Finding:
    trial = survey.shrunk(min(trials, key=lambda t: t.call.size), lambda t: key in _symptoms(survey, t))
    symptom = _symptoms(survey, trial)[key]
    witness = survey.witness(trial.call, symptom.intended, edges=symptom.needs_edge_data)
    for tensor, _ in trial.changed[:1]:
        program = Program.of(witness)
        witness = followed_by_use(program, trial.call.operand_names(program.results)[tensor]).case(
            survey.method
        )
        witness["expect"] = {"outputs": {AFTERWARDS: tensor.descriptor()}}
    # Where sizes differ, the wrong one is not taken for another.
    if symptom.rule in (WRONG_SHAPE, EMULATION_MISMATCH):
        trial = max(trials, key=lambda t: len({size for output in t.outputs for size in output.shape}))
    history = History(survey.caller, trial.call)
    return survey.finding(
        symptom.rule,
        _symptoms(survey, trial)[key].blame(history),
        symptom.message,
        history.slice if symptom.rule.severity is Severity.MAJOR else history.visits,
        expected=symptom.expected,
        actual=symptom.actual,
        witness=witness,
        names=symptom.names,
        related=(survey.emulation,) * (symptom.rule is EMULATION_MISMATCH),
    )


def _symptoms(survey: Survey, trial: Trial) -> dict[_Key, Symptom]:
    found = list(_all_symptoms(survey, trial)) if trial.is_accepted or trial.changed else []
    if not (found and survey.is_examined(trial)):
        return {}
    is_changed = survey.is_changed(trial)
    return {(one.rule.id, one.detail, is_changed): one for one in found}


def _all_symptoms(survey: Survey, trial: Trial) -> Iterator[Symptom]:
    call = trial.call
    if trial.changed:
        before, after = trial.changed[0]
        message = f"the call changes its argument {before.name}"
        intended = outcome_of(outputs) if (outputs := survey.oracle.meaning(call).outputs) else None
        yield Symptom(CHANGES_ARGUMENT, message, str(before), str(after), intended, History.changed_argument)
    elif call.builder != "open":
        state = "has built its graph" if call.builder == "built" else "has lost its context"
        message, error = f"a builder that {state} accepts the call", "InvalidStateError"
        yield Symptom(
            CLOSED_BUILDER,
            message,
            f"an {error}",
            listed(trial.outputs),
            {"error": error},
            History.start,
            "",
            ("this",),
        )
    elif foreign := [tensor.name for tensor in call.tensors() if tensor.foreign]:
        message, name = f"{foreign[0]} may come from another builder", foreign[0].rstrip("0123456789")
        yield Symptom(
            FOREIGN_OPERAND,
            message,
            "a TypeError",
            listed(trial.outputs),
            TYPE_ERROR,
            History.start,
            name,
            (name,),
        )
    else:
        meaning = survey.oracle.meaning(call)
        wiring = (
            [] if call.is_dynamic else list(_wiring_symptoms(trial, meaning, survey.caller, survey.oracle))
        )
        yield from wiring
        if not any(symptom.rule is WRONG_VALUES for symptom in wiring):
            yield from _output_symptoms(survey, trial, meaning)


def _output_symptoms(survey: Survey, trial: Trial, meaning: Meaning) -> Iterator[Symptom]:
    actual, domain = listed(trial.outputs), survey.search.domain
    if meaning.arrays:
        found = _disagreements(trial.outputs, meaning.outputs)
        yield from map(_blaming_neither, found) if survey.emulation else found
    elif invalid := [n for n, output in enumerate(trial.outputs[:3]) if not _is_valid(output, survey.caller)]:
        message, blame = (
            "the output is an operand that input() would refuse",
            partial(History.creation, output=invalid[0]),
        )
        yield Symptom(INVALID_OUTPUT, message, "a TypeError", actual, TYPE_ERROR, blame)
    elif complaint := meaning.complaint:
        message = f"the steps accept a call that has no result: {meaning.refusal}"
        blame = partial(_weak_check, survey, complaint)
        yield Symptom(NOT_COMPUTABLE, message, "a TypeError", actual, TYPE_ERROR, blame, complaint, complaint)
    if (meaning.gap or meaning.outputs == trial.outputs) and survey.left_out.isdisjoint(trial.record.steps):
        # An operand that is beyond its row takes those that are the same as it along.
        exceeded = domain.exceeded([*trial.call.tensors(), *domain.named(trial.outputs)])
        for (row, column), tensor in reversed(list(exceeded)):
            message = f"the steps let {row} be {tensor}, which is outside the table's {column}"
            cell, expected = (
                cell_of(survey.model, survey.method, row, column),
                "a TypeError, or a table that allows it",
            )
            yield Symptom(BEYOND_TABLE, message, expected, actual, None, partial(_at, cell), column)


def _at(cell: Location, _history: History) -> Location:
    return cell


def _weak_check(survey: Survey, complaint: tuple[str, ...], history: History) -> Stack:
    """A check that only refuses calls of which the kernel has this complaint, or else where one belongs."""
    for stack, trials in survey.refusals.items():
        if all(survey.oracle.meaning(trial.call).complaint == complaint for trial in trials[:_SAMPLE]):
            return list(stack)
    return history.creation()


def _is_valid(output: Tensor, caller: Caller) -> bool:
    return (output.is_small and all(output.sizes) and not output.is_dynamic) or caller.can_make(output)


def _disagreements(promised: tuple[Tensor, ...], computed: tuple[Tensor, ...]) -> Iterator[Symptom]:
    if promised == computed:
        return
    sides = listed(computed), listed(promised), outcome_of(computed)
    if len(promised) != len(computed):
        message = "the steps return another number of outputs than the operation has"
        yield Symptom(WRONG_SHAPE, message, *sides, History.ending, "count")
        return
    for said, made in zip(reversed(promised), reversed(computed), strict=True):
        # The kernel cannot tell what a dynamic dimension of the output should be called, or its bound.
        wrong = [a for a, b in zip(said.shape, made.shape, strict=False) if type(a) is int and a != b]
        if wrong or len(said.shape) != len(made.shape):
            is_size = len(said.shape) == len(made.shape) and sorted(said.sizes) != sorted(made.sizes)
            blame = partial(History.shape, shape=said.shape, wrong=wrong[0] if is_size else None)
            yield Symptom(
                WRONG_SHAPE, "the steps give the output another shape than the operation does", *sides, blame
            )
        if said.data_type != made.data_type:
            message = "the steps give the output another data type than the operation does"
            yield Symptom(WRONG_TYPE, message, *sides, partial(History.data_type, name=said.data_type))


def _blaming_neither(symptom: Symptom) -> Symptom:
    return replace(
        symptom,
        rule=EMULATION_MISMATCH,
        message="the steps and the emulation disagree on the output, and no kernel tells which is right",
        expected=f"by the emulation, {symptom.expected}",
        actual=f"by the steps, {symptom.actual}",
        detail="",
    )


def _wiring_symptoms(trial: Trial, meaning: Meaning, caller: Caller, oracle: Oracle) -> Iterator[Symptom]:
    """Sets what the steps record on the operator against what the caller passed."""
    if not (meaning.arrays or meaning.refusal):
        return
    stage, direct = oracle.staged(trial.call)
    results = caller.perform(trial.call, stage)
    if direct is None or not results:
        return
    try:
        operator = results[0]._operator if all(hasattr(result, "_operator") for result in results) else None
        if operator is None or list(operator.outputs) != results:
            raise Stuck("the steps do not connect the operator and its outputs")
        recorded = recorded_call(caller.api, operator)
    except Stuck as error:
        if meaning.arrays:
            sides = "a result", "no answer", _with_values(meaning)
            yield Symptom(NOT_RECORDED, error.reason, *sides, History.operator, error.subject, error.subject)
        return
    if recorded != direct:
        yield from _other_values(direct, recorded, stage, oracle, meaning)


def _other_values(
    direct: KernelCall, recorded: KernelCall, stage: Stage, oracle: Oracle, meaning: Meaning
) -> Iterator[Symptom]:
    given, direct = direct, _rounded_alike(direct, recorded, stage)
    if direct == recorded:
        return
    changed = {name: v for name, v in recorded.keywords.items() if direct.keywords.get(name) != v}
    # A default that the steps work out and round is only near the one that the kernel works out.
    is_rounded = any(
        name not in direct.keywords and is_number(v) and v % 1 > 0 for name, v in changed.items()
    )
    # A bound or a fill value may matter only at the limits of a type.
    edges = not is_rounded and any(map(is_number, changed.values()))
    meant = meaning if direct is given and not edges else oracle.run(direct, stage, edges=edges)
    made = oracle.run(recorded, stage, edges=edges)
    if not made.arrays or not (meant.arrays or meant.refusal) or _is_same(meant, made, is_rounded):
        return

    def matters(name: str) -> bool:
        other = replace(direct, keywords=direct.keywords | {name: changed[name]})
        return not _is_same(meant, oracle.run(other, stage, edges=edges), is_rounded)

    name = next(filter(matters, changed), "")
    what = f"{name} = {recorded.keywords[name]}" if name else "other operands or another operation"
    yield Symptom(
        WRONG_VALUES,
        f"the operator is given {what}, and so it does not compute what the call asks for",
        _shown(meant) if meant.arrays else "a TypeError",
        _shown(made),
        _with_values(meant) if meant.arrays else TYPE_ERROR,
        partial(History.option, name=name),
        (name, bool(meant.arrays)),
        needs_edge_data=edges,
    )


def _rounded_alike(direct: KernelCall, recorded: KernelCall, stage: Stage) -> KernelCall:
    """The steps are free to round a number to the floating-point type of an operand."""
    types = [
        known for tensor in stage.operands if (known := DATA_TYPES.get(tensor.data_type)) and known.is_float
    ]
    rounded = {
        name: recorded.keywords[name]
        for name, value in direct.keywords.items()
        if is_number(value) and is_number(recorded.keywords.get(name))
        for known in types
        if plain(known.nearest(float(value))).item() == recorded.keywords[name]
    }
    return replace(direct, keywords=direct.keywords | rounded) if rounded else direct


def _is_same(first: Meaning, second: Meaning, is_rounded: bool) -> bool:
    """In a narrow float type, the rounding of an argument can explain any difference."""

    def is_alike(a: Array, b: Array) -> bool:
        if is_rounded and type_of(a).is_float:
            return type_of(a).bits < 32 or np.allclose(a, b, _ROUNDING, _ROUNDING, equal_nan=True)
        return np.array_equal(plain(a), plain(b), equal_nan=True)

    return first.outputs == second.outputs and all(map(is_alike, first.arrays, second.arrays))


def _shown(meaning: Meaning) -> str:
    values = plain(meaning.arrays[0]).ravel()
    return f"{listed(meaning.outputs)} holding {values[:6].tolist()}" + " and more" * (values.size > 6)


def _with_values(meaning: Meaning) -> Expectation:
    outcome = outcome_of(meaning.outputs)
    for output, array in zip(outcome["outputs"].values(), meaning.arrays, strict=True):
        output["data"] = encode_data(array)
    return outcome
