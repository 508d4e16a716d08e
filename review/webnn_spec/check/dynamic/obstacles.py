"""The findings that keep calls from getting through the steps."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from webnn_generator.ratings import Rating, Severity, Theme
from webnn_generator.syntax.document import Model
from webnn_runtime.errors import Cause, Place
from webnn_runtime.objects import Dictionary
from webnn_runtime.roles import data_type_of, shape_of
from webnn_runtime.webidl.types import exported
from webnn_spec.analysis.repairs import Repair
from webnn_spec.check.blame.history import History
from webnn_spec.check.blame.places import finding_at, in_table
from webnn_spec.check.blame.settlement import Suspicion
from webnn_spec.check.blame.suspects import Suspects
from webnn_spec.check.dynamic.refusals import Offer, is_valid, offers_in
from webnn_spec.check.dynamic.survey import Survey
from webnn_spec.check.dynamic.symptoms import TYPE_ERROR, listed
from webnn_spec.engine.cases import Case
from webnn_spec.engine.values import Tensor, frozen
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Caller, Trial, outcome_of

_MOST_SIMILAR = 300
_SUCCESS: Case = {"expect": {"outputs": {}}}


def stuck_calls(survey: Survey) -> list[Trial]:
    """For each step that gets stuck, a call that shows it: one that has a result, if there is one."""
    by_stack: dict[tuple[Place, ...], list[Trial]] = {}
    # That an operand cannot be made is a defect of input(), unless it keeps most calls from being tried.
    unmade = [trial for trial in survey.search.failures if trial.is_stuck]
    for trial in [*(unmade if len(unmade) > len(survey.found.accepted) else ()), *survey.found.trials]:
        is_cut_short = trial.cause is Cause.ENDLESS and not trial.call.is_small
        if trial.is_stuck and not trial.changed and not is_cut_short:
            by_stack.setdefault(trial.stack, []).append(trial)
    chosen = []
    for trials in by_stack.values():
        trials.sort(key=lambda trial: trial.call.size)
        valid = next((trial for trial in trials[:_MOST_SIMILAR] if survey.is_valid(trial)), None)
        if valid or not survey.is_behind_skip(trials[0]):
            chosen.append(valid or trials[0])
    return chosen


def stuck_at(caller: Caller, call: Call) -> list[Place]:
    """The steps under way where a call gets stuck; none if it does not."""
    trial = caller.attempt(call)
    if not trial.is_stuck:
        return []
    stack = list(trial.stack)
    if (stack and stack[-1].step) or not trial.is_made:
        return stack
    return Suspects(History(caller, call)).bad_result() or stack


def is_in_the_way(survey: Survey, call: Call) -> bool:
    return not survey.found.accepted or is_valid(call, survey.search, survey.oracle)


def is_meaningless(survey: Survey, trial: Trial) -> bool:
    return trial.is_made and bool(survey.oracle.meaning(trial.call).refusal)


def stuck(survey: Survey, caller: Caller, call: Call, place: Place, guess: Repair | None) -> Suspicion:
    first = caller.attempt(call)
    stack, is_meaningful = first.stack, survey.is_valid(first)

    def is_alike(other: Call) -> bool:
        trial = caller.attempt(other)
        is_stuck = trial.is_stuck and trial.stack == stack
        return is_stuck and (survey.is_valid(trial) or not is_meaningful)

    trial = caller.attempt(survey.shrunk(call, is_alike))
    meaning = survey.oracle.meaning(trial.call) if trial.is_made else None
    intended = TYPE_ERROR if meaning and meaning.refusal else None
    expected = "a TypeError" if intended else "an outcome"
    if meaning and survey.is_valid(trial) and not trial.call.is_dynamic:
        intended, expected = outcome_of(meaning.outputs), listed(meaning.outputs)
    witness = survey.witness(trial.call, intended)
    when = " on a dynamic dimension" * trial.call.is_dynamic
    message = f"the steps get stuck{when}: {trial.reason}" + (f"; {guess.kind}" if guess else "")
    outer = list(takewhile(lambda step: step.algorithm != place.algorithm, stack))
    found = survey.suspicion([*outer, place], "stuck", message, expected, "no answer", witness)
    return replace(found, cause=trial.cause)


def unwhole_output(survey: Survey, unchecked: Caller, calls: list[Call], erratum: str) -> Iterator[Suspicion]:
    """`unchecked` lacks the erratum's check, which refuses `calls`."""

    def shows_it(call: Call) -> bool:
        trial = survey.search.attempt(call)
        if not (trial.is_made and trial.is_rejected) or survey.oracle.meaning(call).refusal:
            return False
        return unchecked.attempt(call).cause is Cause.NO_SHAPE

    if first := next(filter(shows_it, sorted(calls, key=lambda call: call.size)[:_MOST_SIMILAR]), None):
        call = survey.shrunk(first, shows_it)
        outputs = survey.oracle.meaning(call).outputs
        found = survey.suspicion(
            stuck_at(unchecked, call),
            "invalid-output",
            unchecked.attempt(call).reason,
            listed(outputs) if outputs else "whole sizes, or a TypeError from a step of the text",
            f"a TypeError, but only from our erratum {erratum}",
            survey.witness(call, outcome_of(outputs) if outputs else None),
        )
        yield replace(found, finding=replace(found.finding, rated=Rating(Severity.MAJOR, Theme.UNDEFINED)))


def refusal(survey: Survey, offer: Offer, first: Trial) -> Suspicion:
    stack = first.stack

    def is_alike(call: Call) -> bool:
        trial = survey.search.attempt(call)
        is_thrown = trial.error is not None and trial.stack == stack
        return is_thrown and offer in offers_in(call, survey.search.domain.label) and survey.is_valid(trial)

    trial = survey.search.attempt(survey.shrunk(first.call, is_alike))
    outputs = survey.oracle.meaning(trial.call).outputs
    message = f"the steps reject every call {offer.description}"
    witness = survey.witness(trial.call, outcome_of(outputs))
    actual = f"a TypeError: {trial.reason}"
    finding = survey.suspicion(
        list(stack), "rejects-valid", message, listed(outputs), actual, witness
    ).finding
    if offer.row:
        message = f"the table allows what {stack[-1]} rejects: a call {offer.description}"
        # Either of the two may be the one that is right.
        finding = replace(finding, message=message, witness=survey.witness(trial.call, None))
        finding = in_table(finding, survey.model, offer.row, offer.column)
    return Suspicion(finding)


def refused_dimensions(survey: Survey) -> Iterator[Suspicion]:
    """A helper that says no to a dynamic descriptor which input() takes."""
    caller, by_stack = survey.search.caller, dict[tuple[Place, ...], Call]()

    def refusing(call: Call) -> list[Place]:
        trial = survey.search.attempt(call)
        for frame in History(caller, call).frames if trial.is_made and trial.is_rejected else ():
            descriptors = [
                d for d in frame.arguments if isinstance(d, Dictionary) and shape_of(d) is not None
            ]
            if frame.result is False and len(descriptors) == len(frame.arguments) == 1:
                tensor = Tensor(data_type_of(descriptors[0]), frozen(exported(shape_of(descriptors[0])), {}))
                if tensor.is_dynamic and caller.can_make(tensor):
                    return frame.stack()
        return []

    for trial in sorted(survey.found.trials, key=lambda trial: trial.call.size):
        if trial.is_rejected and trial.call.is_dynamic and survey.is_valid(trial):
            by_stack.setdefault(trial.stack, trial.call)
    for first in by_stack.values():
        if stack := refusing(first):
            trial = survey.search.attempt(survey.shrunk(first, lambda call: refusing(call) == stack))
            message = "this step refuses an output with a dynamic dimension, which an input may have"
            witness = survey.witness(trial.call, None) | _SUCCESS
            actual = f"a TypeError: {trial.reason}"
            yield survey.suspicion(stack, "rejects-valid", message, "an operand", actual, witness)


def refusal_by_erratum(model: Model, trial: Trial, place: Place) -> Suspicion:
    message = "it refuses a dimension that the text allows; the other rules ran without it"
    fields = {"expected": "an operand", "actual": trial.reason, "operations": (trial.call.method,)}
    witness = trial.case() | _SUCCESS
    return Suspicion(finding_at(model, place, "rejects-valid", message, witness=witness, **fields))


def refusal_of_everything(survey: Survey) -> Iterator[Suspicion]:
    """This needs no kernel, and so it cannot say which call is the valid one."""
    trials = survey.found.trials
    if trials and all(trial.is_rejected for trial in trials):
        trial = min(trials, key=lambda trial: (-len(trial.record.steps), trial.call.size))
        if is_meaningless(survey, trial):  # so the search has failed, and not the steps
            return
        message = "the steps reject every call that the search has tried; none gets further than this"
        actual, witness = f"a TypeError: {trial.reason}", survey.witness(trial.call, None)
        yield survey.suspicion([trial.stack[-1]], "rejects-valid", message, "an operand", actual, witness)
