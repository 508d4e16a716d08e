"""From formulas to an answer. A proof covers every gap, and a counterexample has been replayed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import Cause, Place
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.engine.programs import Program
from webnn_spec.engine.runner import Runner, Session
from webnn_spec.prover import terms as t
from webnn_spec.prover.behaviours import Behaviour
from webnn_spec.prover.evaluator import FAULTS_OF_TEXT
from webnn_spec.prover.host import OUR_LIMITS
from webnn_spec.prover.paths import Ending
from webnn_spec.prover.primitives import EXCESS
from webnn_spec.prover.records import is_recorded_as
from webnn_spec.prover.shrinking import smallest
from webnn_spec.prover.solver import BUDGET, QUICK_BUDGET, SPLITS, NoValues, solve
from webnn_spec.prover.terms import Bool, Valuation

Result = Literal["proved", "refuted", "unknown"]

NO_SOLVER = "z3 cannot be loaded here"
OUT_OF_BUDGET = "the solver ran out of its budget"
LONGER_LISTS = "the answer may change with longer lists or higher ranks"
OTHER_LIMITS = "the answer depends on an implementation's largest rank or byte length"
NOT_REPLAYED = "the solver's counterexample shows nothing when it is run"
NOT_INPUTS = "the answer depends on where an operand comes from"

_REPLAY_ITERATIONS = 400_000


class Effort(Enum):
    """The solver's budget for one question, and how often it may split that into cases."""

    FULL = BUDGET, SPLITS
    HASTY = BUDGET // 2, 0
    QUICK = QUICK_BUDGET, 0


@dataclass(frozen=True)
class Witness:
    """`fault` says what the call does wrong. `place` is where it gets stuck."""

    program: Program
    fault: str
    place: Place | None = None


@dataclass(frozen=True)
class Decision:
    """`witnesses` refute it. `reason` says why all or part of it is unknown. `leads` are worth trying."""

    result: Result
    bounds: str = ""
    reason: str = ""
    witnesses: tuple[Witness, ...] = ()
    leads: tuple[Program, ...] = ()


def bounds_of(*sides: Behaviour) -> str:
    longest = sides[0].longest
    has_overrun = any(overrun != 0 for side in sides for overrun in side.overruns)
    return f"ranks{', ranges' * has_overrun} and list lengths up to {longest}"


def replay(side: Behaviour, program: Program) -> Outcome:
    with iteration_limit(_REPLAY_ITERATIONS):
        return Runner(side.compiled.module).run(program)


def is_fault_of_text(outcome: Outcome) -> bool:
    """Whether a call is stuck through a fault of the text, and not for want of a reading or of time."""
    if outcome.cause is Cause.UNRESOLVED:
        return any(reason.value in outcome.subject for reason in FAULTS_OF_TEXT)
    return outcome.is_stuck and outcome.cause not in (Cause.UNPARSED, Cause.ENDLESS)


def is_as_predicted(side: Behaviour, at: Valuation) -> bool:
    """Whether the compiled steps end, and record, as the formulas say. Past a gap they say nothing."""
    session, program = Session(Runner(side.compiled.module)), side.program(at)
    with iteration_limit(_REPLAY_ITERATIONS):
        outcome = session.run(program)
    if ending := side.ending_at(at):
        if ending.kind != "throw":
            return ending.kind == "stuck" and outcome.is_stuck
        return outcome.as_json() == {"error": ending.detail} and outcome.stack[-1:] == (ending.place,)
    outputs = [output.operand for output in side.outputs if at(output.when)]
    predicted = [side.tensor_at(at, output) for output in outputs]
    made = [(one.data_type, [n if type(n) is int else None for n in one.shape]) for one in outcome.outputs]
    return (
        outcome.is_accepted
        and outcome.output_count == len(predicted)
        and made[len(made) - len(predicted) :] == predicted
        and all(
            is_recorded_as(side, at, output, session.objects[name], session.objects)
            for output, name in zip(outputs, program.results, strict=False)
        )
    )


def decide(
    sides: Sequence[Behaviour],
    violations: Mapping[Bool, str],
    confirmed: Callable[[Program, Valuation], Witness | None] | None,
    *,
    more_gaps: Sequence[Ending] = (),
    effort: Effort = Effort.FULL,
    most_witnesses: int | None = None,
) -> Decision:
    """That no call meets a violation. `confirmed` runs a counterexample, to see if it does.

    Each violation comes with the reason to give if its counterexample is not confirmed. Without `confirmed`,
    only a proof is wanted. Once there is a witness, the other violations get only a quick try.
    """
    assumed = t.both(*(side.assumed for side in sides))
    replayable = t.both(*(side.is_replayable for side in sides))
    gaps = [ending for side in sides for ending in (*side.endings, *more_gaps) if ending.kind == "gap"]
    at_gap = t.either(*(gap.when for gap in gaps))
    reasons, witnesses, leads = list[str](), list[Witness](), list[Program]()
    questions = [(t.both(one, t.negation(at_gap)), reason) for one, reason in violations.items()]
    for violation, unconfirmed in [*questions, (at_gap, "")]:
        if len(witnesses) == most_witnesses:
            break
        formula = t.both(assumed, violation)
        effort = Effort.QUICK if witnesses else effort
        (budget, splits), is_quick = effort.value, effort is Effort.QUICK
        if (anyhow := solve(formula, budget, splits, is_quick=is_quick)) is NoValues.IMPOSSIBLE:
            continue
        if confirmed is None:
            return Decision("unknown", reason=NOT_REPLAYED)
        if isinstance(anyhow, NoValues) and is_quick:
            reasons.append(OUT_OF_BUDGET)
            continue
        unreal = {variable.data[0] for variable in t.variables(replayable)}
        hint = None if isinstance(anyhow, NoValues) else {k: v for k, v in anyhow.items() if k not in unreal}
        values = smallest(t.both(formula, replayable), budget if hint is not None else budget // 8, 0, hint)
        if not isinstance(values, NoValues):
            program = sides[-1].program(Valuation(values))
            witness = confirmed(program, Valuation(values))
            witnesses += [witness] if witness else []
            if witness and unconfirmed:
                continue
            leads += [] if witness else [program]
        if isinstance(anyhow, NoValues):
            reasons.append(OUT_OF_BUDGET)
        elif not unconfirmed:
            gap = next(gap for gap in gaps if Valuation(anyhow)(gap.when))
            reasons.append(
                f"the prover does not model {gap.detail} ({gap.place.algorithm}, step {gap.place.step})"
            )
        else:
            reasons.append(
                _why_not_replayable(formula, budget) if isinstance(values, NoValues) else unconfirmed
            )
    if witnesses:
        return Decision(
            "refuted", reason=next(iter(reasons), ""), witnesses=tuple(witnesses), leads=tuple(leads)
        )
    if reasons:
        return Decision("unknown", reason=reasons[0], leads=tuple(leads))
    return Decision("proved", bounds_of(*sides))


def _why_not_replayable(formula: Bool, budget: int) -> str:
    within = t.equal(EXCESS, 0)
    for condition, reason in ((within, LONGER_LISTS), (t.both(within, OUR_LIMITS), OTHER_LIMITS)):
        if isinstance(answer := solve(t.both(formula, condition), budget, 0), NoValues):
            return reason if answer is NoValues.IMPOSSIBLE else OUT_OF_BUDGET
    return NOT_INPUTS


def why_doubted(*sides: Behaviour) -> str:
    """Why a proof about accepted calls would mean nothing: there is none, or the real steps do otherwise."""
    first = sides[0]
    if any(solve(t.both(first.assumed, kind)) is NoValues.IMPOSSIBLE for kind in first.kinds_of_dimension):
        return f"{first.roles.input}() refuses a kind of dimension that its IDL has"
    parts = ((s.assumed, s.is_replayable, s.returns, s.is_open, t.negation(s.when("gap"))) for s in sides)
    is_accepted = t.both(*(condition for part in parts for condition in part))
    # On a scalar, all of an operator's lists are empty, and one could not be told from another.
    values = solve(t.both(is_accepted, *(when for when, _ in first.first_dimensions)))
    if isinstance(values, NoValues) and isinstance(values := solve(is_accepted), NoValues):
        return "the steps accept no call" if values is NoValues.IMPOSSIBLE else OUT_OF_BUDGET
    agree = all(is_as_predicted(side, Valuation(values)) for side in sides)
    return "" if agree else "the prover and the compiled steps disagree on a call"
