"""The findings that keep calls from getting through the steps."""

from collections.abc import Iterator
from dataclasses import replace

from webnn_runtime.errors import Cause, Place
from webnn_spec.analysis.repairs import Repair
from webnn_spec.check.blame.places import in_table
from webnn_spec.check.blame.settlement import Suspicion
from webnn_spec.check.dynamic.refusals import Offer, is_valid, offers_in
from webnn_spec.check.dynamic.survey import Survey
from webnn_spec.check.dynamic.symptoms import TYPE_ERROR, listed
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Caller, Trial, outcome_of

_MOST_SIMILAR = 300


def stuck_calls(survey: Survey) -> list[Trial]:
    """For each step that gets stuck, a call that shows it: one that has a result, if there is one."""
    by_stack: dict[tuple[Place, ...], list[Trial]] = {}
    for trial in survey.found.trials if survey.found.trials else survey.search.failures:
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
    if meaning and survey.is_valid(trial):
        intended, expected = outcome_of(meaning.outputs), listed(meaning.outputs)
    witness = survey.witness(trial.call, intended)
    message = f"the steps get stuck: {trial.reason}" + (f"; {guess.kind}" if guess else "")
    return replace(
        survey.suspicion([place], "stuck", message, expected, "no answer", witness), cause=trial.cause
    )


def refusal(survey: Survey, offer: Offer, first: Trial) -> Suspicion:
    stack = first.stack

    def is_alike(call: Call) -> bool:
        trial = survey.search.attempt(call)
        is_thrown = trial.error is not None and trial.stack == stack
        return is_thrown and offer in offers_in(call) and survey.is_valid(trial)

    trial = survey.search.attempt(survey.shrunk(first.call, is_alike))
    outputs = survey.oracle.meaning(trial.call).outputs
    message = f"the steps reject every call {offer.description}"
    witness = survey.witness(trial.call, outcome_of(outputs))
    actual = f"a TypeError: {trial.reason}"
    finding = survey.suspicion(
        [stack[-1]], "rejects-valid", message, listed(outputs), actual, witness
    ).finding
    if offer.row:
        message = f"the table allows what {stack[-1]} rejects: a call {offer.description}"
        # Either of the two may be the one that is right.
        finding = replace(finding, message=message, witness=survey.witness(trial.call, None))
        finding = in_table(finding, survey.model, offer.row, offer.column)
    return Suspicion(finding)


def refusal_of_everything(survey: Survey) -> Iterator[Suspicion]:
    """This needs no kernel, and so it cannot say which call is the valid one."""
    trials = survey.found.trials
    if trials and all(trial.is_rejected for trial in trials):
        trial = min(trials, key=lambda trial: (-len(trial.record.steps), trial.call.size))
        message = "the steps reject every call that the search has tried; none gets further than this"
        actual, witness = f"a TypeError: {trial.reason}", survey.witness(trial.call, None)
        yield survey.suspicion([trial.stack[-1]], "rejects-valid", message, "an operand", actual, witness)
