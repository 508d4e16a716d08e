"""The rules for contexts, tensors, build() and dispatch()."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from webnn_generator.core.resolve.model import operation_of
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax.document import Model
from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import Cause, Place
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.analysis.repairs import LEFT_OUT, Repair
from webnn_spec.check.dynamic.guessing import Guesser, Stop, fixes_at, suspects
from webnn_spec.check.dynamic.reach import Seen, seen_in
from webnn_spec.check.dynamic.refusals import REJECTS_VALID
from webnn_spec.check.dynamic.stuck import STUCK
from webnn_spec.check.dynamic.symptoms import CLOSED_BUILDER
from webnn_spec.check.finding import Finding
from webnn_spec.check.places import is_check, location_of
from webnn_spec.check.request import Examination
from webnn_spec.check.rule import Rule
from webnn_spec.engine.cases import Case, Expectation
from webnn_spec.engine.marks import Tape
from webnn_spec.engine.outcomes import Unsettled
from webnn_spec.engine.programs import Program, Statement
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.values import Options, Tensor
from webnn_spec.engine.verdicts import judge
from webnn_spec.rendering.steps import plain
from webnn_spec.search.calls import Call
from webnn_spec.search.corpus import Exploration
from webnn_spec.search.fixtures import is_possible
from webnn_spec.search.trials import Caller, Trial
from webnn_spec.search.uses import Use, Uses
from webnn_spec.search.values import EDGE_SHAPES

INVALID_DESCRIPTOR = Rule(
    "invalid-descriptor",
    Severity.MINOR,
    Theme.VALIDATION,
    "A method accepts a descriptor that input() would refuse.",
)
UNUSABLE_OBJECT = Rule(
    "unusable-object",
    Severity.MINOR,
    Theme.LIFE_CYCLE,
    "A method accepts an object that is destroyed, or that belongs to another context.",
)
NEVER_SETTLES = Rule(
    "never-settles",
    Severity.MAJOR,
    Theme.LIFE_CYCLE,
    "A promise is still pending when no step is left to run.",
)
EXPONENTIAL_WORK = Rule(
    "exponential-work",
    Severity.MAJOR,
    Theme.BUILDING,
    "A step of build() runs once for each path through the graph.",
)

_RULE_OF_FAULT = {rule.id: rule for rule in (CLOSED_BUILDER, UNUSABLE_OBJECT, INVALID_DESCRIPTOR)}
_ITERATIONS = 20_000
_DEPTH = 6
_WITNESS_DEPTH = 24
_PROPER = "as it is meant to be called"


@dataclass(frozen=True)
class _Attempt:
    interface: str
    member: str
    overload: Overload | None
    use: Use
    trial: Trial

    @property
    def names(self) -> tuple[str, ...]:
        """What a missing check is about."""
        if self.use.fault == CLOSED_BUILDER.id:
            return ("this",)
        members = self.overload.arguments if self.overload and self.use.fault else ()
        return tuple(member.name for member in members if type(member.type) is types.Dictionary)


def examine_life_cycle(written: Reference) -> tuple[Examination, Seen]:
    uses, guesser, attempts = Uses(written), Guesser(written, ()), list[_Attempt]()

    def search() -> Iterator[Stop]:
        model = guesser.reference.spec.resolved
        attempts[:] = _attempts(guesser.reference, uses)
        for attempt in attempts:
            # A call that should have been refused lacks a check, whether it then gets stuck or not.
            outcome, is_unchecked = attempt.trial.last, attempt.use.fault and attempt.trial.is_made
            if outcome.is_stuck and outcome.stack and not is_unchecked:
                places = suspects(model, outcome.stack, outcome.cause)
                fixes, report = (
                    fixes_at(model, places, may_leave_out=True),
                    partial(_stuck, model, attempt, places[0]),
                )
                yield Stop(outcome, attempt.use.call, places[0], fixes, report)

    guesser.get_past(search)
    findings = [
        *guesser.findings,
        *_verdicts(guesser.reference, uses, attempts),
        *_growth(guesser.reference, uses),
    ]
    with iteration_limit(_ITERATIONS):
        runner = Runner(written.module)
        shown = [f if f.witness and judge(runner, f.witness) else replace(f, witness=None) for f in findings]
    if not any(t.member == uses.roles.build and t.trial.last.is_accepted for t in attempts):
        message = "no graph can be built, so the methods that run one were not examined"
        guesser.gaps.append(Gap(Reason.NO_CALL, message, (uses.roles.build,)))
    found = Exploration(tuple(attempt.trial for attempt in attempts))
    return Examination(shown, guesser.gaps), seen_in(guesser.reference, found)


def _attempts(reference: Reference, uses: Uses) -> Iterator[_Attempt]:
    api = reference.api
    members: list[tuple[str, str, Overload | None]] = [
        (interface, name, overload)
        for (interface, name), overloads in api.methods.items()
        if interface != uses.roles.builder or name not in api.operators
        for overload in overloads
    ]
    caller, data_type = Caller(reference), dict(uses.descriptor.entries)[uses.roles.data_type]
    refused = [shape for shape in EDGE_SHAPES if not caller.can_make(Tensor(data_type, shape))]
    for interface, name, overload in [*members, *((*getter, None) for getter in api.getters)]:
        for call in uses.plain_calls(interface, name, overload):
            yield _Attempt(interface, name, overload, Use(call, _PROPER), proper := caller.attempt(call))
            if proper.is_accepted:
                for use in (*uses.histories(call, overload), *_misuses(uses, call, overload, refused)):
                    yield _Attempt(interface, name, overload, use, caller.attempt(use.call))


def _misuses(
    uses: Uses, call: Call, overload: Overload | None, refused: list[tuple[int, ...]]
) -> Iterator[Use]:
    """The call with an argument that it must refuse."""
    members = overload.arguments if overload and call.verb == "method" else ()
    for position, (member, value) in enumerate(zip(members, call.arguments, strict=False)):
        if (foreign := Call("", (value,)).with_objects(uses.foreign).arguments[0]) != value:
            how = f"with {member.name} of another context"
            yield Use(call.with_value((position,), foreign), how, "unusable-object")
        for shape in refused if type(value) is Options and call.at((position, uses.roles.shape)) else ():
            how = f"with the shape {list(shape)}, which {uses.roles.input}() refuses"
            yield Use(call.with_value((position, uses.roles.shape), shape), how, "invalid-descriptor")


def _witness(attempt: _Attempt, expected: Expectation | None = None) -> Case:
    return attempt.trial.case() | ({"expect": expected} if expected else {})


def _stuck(model: Model, attempt: _Attempt, place: Place, guess: Repair | None) -> Finding:
    outcome, how = attempt.trial.last, attempt.use.how
    method = outcome.stack[0].algorithm.partition(".")[2].partition("(")[0] or attempt.member
    when = f"{attempt.member}() is called {how}, and " * bool(attempt.trial.is_made and how != _PROPER)
    message = f"{when}the steps get stuck: {plain(outcome.reason)}"
    if guess and guess.kind != LEFT_OUT:
        place, message = guess.place, f"{message}; {guess.kind}"
    return STUCK.at(
        location_of(model, place),
        message,
        operations=(method,),
        expected="an outcome",
        actual="no answer",
        witness=_witness(attempt),
        names=(".".join(outcome.subject),) if outcome.cause is Cause.UNSET else (),
        causes=tuple(location_of(model, step) for step in reversed(outcome.stack)),
    )


def _verdicts(reference: Reference, uses: Uses, attempts: list[_Attempt]) -> Iterator[Finding]:
    model = reference.spec.resolved
    working = {id(t.overload) for t in attempts if t.use.how == _PROPER and not t.trial.last.is_rejected}
    can_read = any(t.member == uses.roles.read_tensor and t.trial.last.is_accepted for t in attempts)
    for attempt in attempts:
        use, outcome, call = attempt.use, attempt.trial, f"{attempt.member}()"
        if not outcome.is_made or outcome.is_unsupported:
            continue
        is_own = (
            outcome.stage == (0 if use.call.waits else len(use.call.after)) if outcome.error else can_read
        )
        if isinstance(attempt.trial.last.error, Unsettled) and is_own:
            rule, place, witness = NEVER_SETTLES, _checks_end(model, attempt), _witness(attempt)
            message = f"{call}, called {use.how}, returns a promise that is never settled"
            message = message if outcome.error else f"{call} leaves a pending read unsettled for ever"
            expected = actual = ""
        elif use.fault and not outcome.is_rejected:
            is_state = use.fault == "closed-builder" or any(end.on == uses.context for end in use.call.before)
            witness = _witness(attempt, {"error": "InvalidStateError" if is_state else "TypeError"})
            rule, place = _RULE_OF_FAULT[use.fault], _checks_end(model, attempt)
            message = f"{call} does not refuse a call {use.how}"
            expected, actual = "an error", "no answer" if outcome.error else "success"
        elif use.how == _PROPER and id(attempt.overload) not in working:
            working.add(id(attempt.overload))
            rule, place = REJECTS_VALID, suspects(model, outcome.stack, None)[0]
            message = f"{call} rejects its plainest call: {outcome.reason}"
            expected, actual, witness = "", "", _witness(attempt, {"outputs": {}})
        else:
            continue
        taken = (reference.sites[number] for number in reversed(outcome.record.steps))
        yield rule.at(
            location_of(model, place),
            message,
            operations=(attempt.member,),
            expected=expected,
            actual=actual,
            witness=witness,
            names=attempt.names,
            causes=tuple(location_of(model, Place(site.algorithm, site.step)) for site in taken),
        )


def _checks_end(model: Model, attempt: _Attempt) -> Place:
    """The last of a method's checks, after which a missing one belongs."""
    names = [member.name for member in attempt.overload.arguments] if attempt.overload else []
    for algorithm in model.algorithms:
        operation = operation_of(algorithm, model.index) if algorithm.scope == attempt.interface else None
        if operation and (operation.name, [a.name for a in operation.arguments]) == (attempt.member, names):
            checks = [step for step in algorithm.all_steps() if is_check(step)] or algorithm.steps[:1]
            return Place(algorithm.name, checks[-1].number if checks else "")
    return Place(f"{attempt.interface}.{attempt.member}", "")


def _stacked(uses: Uses, times: int) -> Case:
    """An operand combined with itself, and then that result with itself, and so on."""
    names = ["x", *(f"y{n}" for n in range(1, times + 1))]
    statements = [
        Statement(uses.roles.combining, [{"operand": source}] * 2, [result])
        for source, result in pairwise(names)
    ]
    statements.append(Statement(uses.roles.build, [{"y": {"operand": names[-1]}}]))
    tensor = Tensor(dict(uses.descriptor.entries)[uses.roles.data_type], (2,)).descriptor()
    return Program(statements, {"x": tensor}).case(uses.roles.build) | {"expect": {"outputs": {}}}


def _growth(reference: Reference, uses: Uses) -> Iterator[Finding]:
    """Each operand here is used twice, so a walk along every path takes twice as long with each one."""
    counts = []
    for times in (_DEPTH, _DEPTH + 2) if is_possible(uses.graph) else ():
        with iteration_limit(_ITERATIONS):
            if not Runner(reference.module).run(_stacked(uses, times), listener=(tape := Tape())).error:
                counts.append(tape.marks().steps)
    if len(counts) == 2 and (
        doubling := [s for s, n in counts[1].items() if n > max(2**_DEPTH, 3 * counts[0].get(s, 0))]
    ):
        site = reference.sites[max(doubling)]
        yield EXPONENTIAL_WORK.at(
            location_of(reference.spec.resolved, Place(site.algorithm, site.step)),
            "this step runs once for every path through the graph, not once for every operand",
            operations=(uses.roles.build,),
            expected=f"about {2 * (_DEPTH + 2)} times for {_DEPTH + 2} stacked {uses.roles.combining}(x, x)",
            actual=f"{counts[1][max(doubling)]} times",
            witness=_stacked(uses, _WITNESS_DEPTH),
        )
