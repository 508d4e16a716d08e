"""The rules for contexts, tensors, build() and dispatch()."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from webnn_generator.core.resolve.model import operation_of
from webnn_generator.syntax import actions as a
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.walk import find
from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import Cause, Place
from webnn_runtime.webidl.overloads import Overload
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.analysis.repairs import Repair, guarding, guesses, initialising, repaired, skipping
from webnn_spec.check.blame.places import finding_at, is_check, is_definition, step_at
from webnn_spec.check.blame.settlement import Suspicion
from webnn_spec.check.dynamic.operators import Examination
from webnn_spec.check.finding import Finding
from webnn_spec.engine.cases import Case, Expectation
from webnn_spec.engine.marks import Marks
from webnn_spec.engine.outcomes import Outcome, Unsettled
from webnn_spec.engine.programs import Program, Statement
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.values import Options, Tensor
from webnn_spec.engine.verdicts import judge
from webnn_spec.search.calls import Call
from webnn_spec.search.fixtures import is_possible
from webnn_spec.search.trials import Caller, Trial
from webnn_spec.search.uses import Use, Uses
from webnn_spec.search.values import EDGE_SHAPES

ITERATIONS = 20_000
_MOST_REPAIRS = 24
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
    def is_stuck(self) -> bool:
        """A call that should have been refused lacks a check, whether it then gets stuck or not."""
        last = self.trial.last
        return last.is_stuck and bool(last.stack) and not (self.use.fault and self.trial.is_made)


def examine_life_cycle(reference: Reference) -> Examination:
    written, uses = reference, Uses(reference)
    findings, hopeless, told = list[Finding](), set[Place](), set[object]()
    for _ in range(_MOST_REPAIRS):
        attempts = list(_attempts(reference, uses))
        stuck = (t for t in attempts if t.is_stuck and _place_of(t.trial.last, reference) not in hopeless)
        if (first := next(stuck, None)) is None:
            break
        outcome = first.trial.last
        place, unset = _place_of(outcome, reference), _initialisations(reference, outcome)
        # A slot that has no value is one defect, wherever it is read.
        if (defect := outcome.subject if outcome.cause is Cause.UNSET else place) not in told:
            told.add(defect)
            findings += [_stuck(written, first, cause) for cause in [g.place for g in unset] or [place]]
        mended = _mended(reference, unset) if unset else _got_past(reference, first.use, place)
        hopeless |= set() if mended else {place}
        reference = mended or reference
    findings += [*_verdicts(reference, uses, attempts), *_growth(reference, uses)]
    with iteration_limit(ITERATIONS):
        shown = [
            f if f.witness and judge(Runner(written.module), f.witness) else replace(f, witness=None)
            for f in findings
        ]
    result = Examination(list(map(Suspicion, shown)), calls=len(attempts))
    if not any(t.member == uses.roles.build and t.trial.last.is_accepted for t in attempts):
        message = "no graph can be built, so the methods that run one were not examined"
        result.gaps.append(Gap(Reason.NO_CALL, message, (uses.roles.build,)))
    return result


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


def _place_of(outcome: Outcome, reference: Reference) -> Place:
    algorithms = reference.spec.resolved.by_name
    own = [
        p for p in outcome.stack if p.algorithm in algorithms and not is_definition(algorithms[p.algorithm])
    ]
    is_unread = outcome.cause in (Cause.UNPARSED, Cause.UNRESOLVED)
    return [Place("", ""), *(outcome.stack if is_unread else own or outcome.stack)][-1]


def _witness(attempt: _Attempt, expected: Expectation | None = None) -> Case:
    return attempt.trial.case() | ({"expect": expected} if expected else {})


def _stuck(reference: Reference, attempt: _Attempt, place: Place) -> Finding:
    outcome, how = attempt.trial.last, attempt.use.how
    method = outcome.stack[0].algorithm.partition(".")[2].partition("(")[0] or attempt.member
    when = f"{attempt.member}() is called {how}, and " * bool(attempt.trial.is_made and how != _PROPER)
    fields = {"operations": (method,), "expected": "an outcome", "actual": "no answer"}
    message, witness = f"{when}the steps get stuck: {outcome.reason}", _witness(attempt)
    return finding_at(reference.spec.resolved, place, "stuck", message, witness=witness, **fields)


def _initialisations(reference: Reference, outcome: Outcome) -> list[Repair]:
    """If no step at all sets the slot that is read, the fault is with the steps that make its object."""
    model, layout = reference.spec.resolved, reference.package.layout
    slots = (
        slot for slot in model.slots if (slot.interface, layout.attribute(slot.name, True)) == outcome.subject
    )
    return [repair for slot in slots if outcome.cause is Cause.UNSET for repair in initialising(model, slot)]


def _mended(reference: Reference, repairs: list[Repair]) -> Reference:
    return reference.recompiled(repaired(reference.spec, repairs), ())


def _got_past(reference: Reference, use: Use, place: Place) -> Reference | None:
    model = reference.spec.resolved
    if (step := step_at(model, place)) is None:
        return None
    skip = [skipping(step, place)] if is_check(step) or any(find(step.clause, a.Unparsed)) else []
    for repair in [*guarding(step, place), *guesses(model, place), *skip]:
        candidate = _mended(reference, [repair])
        outcome = Caller(candidate).attempt(use.call).last
        if not outcome.is_stuck or _place_of(outcome, candidate) != place:
            return candidate
    return None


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
            rule, place, witness = "never-settles", _checks_end(model, attempt), _witness(attempt)
            message = f"{call}, called {use.how}, returns a promise that is never settled"
            message = message if outcome.error else f"{call} leaves a pending read unsettled for ever"
            expected = actual = ""
        elif use.fault and not outcome.is_rejected:
            is_state = use.fault == "closed-builder" or any(end.on == uses.context for end in use.call.before)
            witness = _witness(attempt, {"error": "InvalidStateError" if is_state else "TypeError"})
            rule, place = use.fault, _checks_end(model, attempt)
            message = f"{call} does not refuse a call {use.how}"
            expected, actual = "an error", "no answer" if outcome.error else "success"
        elif use.how == _PROPER and id(attempt.overload) not in working:
            working.add(id(attempt.overload))
            rule, place = "rejects-valid", _place_of(outcome, reference)
            message = f"{call} rejects its plainest call: {outcome.reason}"
            expected, actual, witness = "", "", _witness(attempt, {"outputs": {}})
        else:
            continue
        fields = {"operations": (attempt.member,), "expected": expected, "actual": actual, "witness": witness}
        yield finding_at(model, place, rule, message, **fields)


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
        with iteration_limit(ITERATIONS):
            if not Runner(reference.module).run(_stacked(uses, times), listener=(marks := Marks())).error:
                counts.append(marks.steps)
    if len(counts) == 2 and (
        doubling := [s for s, n in counts[1].items() if n > max(2**_DEPTH, 3 * counts[0].get(s, 0))]
    ):
        site = reference.sites[max(doubling)]
        yield finding_at(
            reference.spec.resolved,
            Place(site.algorithm, site.step),
            "exponential-work",
            "this step runs once for every path through the graph, not once for every operand",
            operations=(uses.roles.build,),
            expected=f"about {2 * (_DEPTH + 2)} times for {_DEPTH + 2} stacked {uses.roles.combining}(x, x)",
            actual=f"{counts[1][max(doubling)]} times",
            witness=_stacked(uses, _WITNESS_DEPTH),
        )
