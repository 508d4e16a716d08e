"""Calls to which the steps give no answer."""

from collections.abc import Iterator
from functools import partial

from webnn_generator.ratings import Severity, Theme
from webnn_runtime.errors import Cause, Place
from webnn_runtime.numbers import is_integer
from webnn_runtime.roles import shape_of
from webnn_spec.analysis.repairs import LEFT_OUT, Repair
from webnn_spec.check.dynamic.guessing import Stop, fixes_at, suspects
from webnn_spec.check.dynamic.history import History, Stack
from webnn_spec.check.dynamic.survey import TYPE_ERROR, Survey
from webnn_spec.check.dynamic.symptoms import listed
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.search.trials import Trial, outcome_of

STUCK = Rule(
    "stuck",
    Severity.MAJOR,
    Theme.UNDEFINED,
    "The steps give a call no outcome.",
    """Such as an index out of range, a name without a value, or a loop without end. It stands at the step
    that gets stuck, or at the one that passed it a bad value.""",
)

_MOST_STEPS = 12
_MOST_SIMILAR = 300


def stuck_steps(survey: Survey) -> Iterator[Stop]:
    """For each step that gets stuck, a call that shows it: a valid one, if there is one."""
    by_stack: dict[tuple[Place, ...], list[Trial]] = {}
    # That an operand cannot be made is a defect of input(), unless it keeps most calls from being tried.
    unmade = [trial for trial in survey.search.failures if trial.is_stuck]
    for trial in [*(unmade if len(unmade) > len(survey.found.accepted) else ()), *survey.found.trials]:
        is_cut_short = trial.cause is Cause.ENDLESS and not trial.call.is_small
        if trial.is_stuck and not trial.changed and not is_cut_short:
            by_stack.setdefault(trial.stack, []).append(trial)
    for trials in list(by_stack.values())[:_MOST_STEPS]:
        trials = sorted(trials, key=lambda trial: trial.call.size)[:_MOST_SIMILAR]
        trials = list(filter(survey.is_changed, trials)) or trials
        valid = next(filter(survey.is_valid, trials), None)
        if not survey.is_examined(trial := valid or trials[0]):
            continue
        stack = list(trial.stack) if not trial.is_made or (trial.stack and trial.stack[-1].step) else []
        stack = stack or _bad_result(History(survey.caller, trial.call)) or list(trial.stack)
        places = suspects(survey.model, stack, trial.cause)
        # What a dynamic dimension meets next shows once the editors have seen to this step.
        is_in_the_way = bool(valid) or not survey.found.accepted
        fixes = () if trial.call.is_dynamic else fixes_at(survey.model, places, may_leave_out=is_in_the_way)
        report = partial(_finding, survey, trial, stack, places[0])
        yield Stop(trial, trial.call, places[0], fixes, report)


def _bad_result(history: History) -> Stack:
    """For a result that is no operand, or whose shape holds what is no integer."""
    for shape in (shape for shape in map(shape_of, history.results) if isinstance(shape, list)):
        for size in (size for size in shape if not is_integer(size)):
            return history.shape(tuple(shape), size)
    return history.ending()


def _finding(survey: Survey, first: Trial, stack: Stack, place: Place, guess: Repair | None) -> Finding:
    kept = [holds for holds in (survey.is_valid, survey.is_changed) if holds(first)]
    trial = survey.shrunk(
        first, lambda t: t.is_stuck and t.stack == first.stack and all(holds(t) for holds in kept)
    )
    call, meaning = trial.call, survey.oracle.meaning(trial.call) if trial.is_made else None
    intended, expected = (TYPE_ERROR, "a TypeError") if meaning and meaning.refusal else (None, "an outcome")
    if meaning and survey.is_valid(trial) and not call.is_dynamic:
        intended, expected = outcome_of(meaning.outputs), listed(meaning.outputs)
    message = f"the steps get stuck{' on a dynamic dimension' * call.is_dynamic}: {trial.reason}"
    if guess and guess.kind != LEFT_OUT:
        place, message = guess.place, f"{message}; {guess.kind}"
    return survey.finding(
        STUCK,
        [*stack[: stack.index(place)], place] if place in stack else [place],
        message,
        History(survey.caller, call).slice if trial.is_made else (),
        expected=expected,
        actual="no answer",
        witness=survey.witness(call, intended),
        names=meaning.complaint if meaning else (),
    )
