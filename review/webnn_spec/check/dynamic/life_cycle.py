"""The rules for contexts, tensors, build() and dispatch()."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from webnn_generator.core.resolve.model import operation_of
from webnn_generator.syntax import actions as a
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.idl_index import BUILDER
from webnn_generator.syntax.walk import find
from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import Place, Stuck
from webnn_runtime.objects import folded
from webnn_runtime.probe import Listener
from webnn_spec.check.dynamic.misuse import PROPER, Misuse, Play, misuses, play
from webnn_spec.check.dynamic.operators import Examination
from webnn_spec.check.dynamic.places import finding_at, is_check, is_definition, step_at
from webnn_spec.check.dynamic.recovery import Guess, guarding, guesses, initialising, mended, skipping
from webnn_spec.check.dynamic.scenarios import DESCRIPTOR, Scenario, scenarios
from webnn_spec.check.dynamic.survey import Suspicion
from webnn_spec.check.finding import Finding
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

_MOST_REPAIRS = 24
_DEPTH = 6
_WITNESS_DEPTH = 24
_ITERATIONS = 20_000
_UNSET_SLOT = re.compile(r"\[\[(\w+)\]\] of this (\w+) is read")


def examine_life_cycle(reference: Reference) -> Examination:
    written, findings, hopeless = reference, list[Finding](), set[Place]()
    told: set[str] = set()
    for _ in range(_MOST_REPAIRS):
        plays = list(_plays(reference))
        stuck = ((s, misuse, result) for s, misuse, result in plays if _is_stuck(misuse, result))
        first = next((p for p in stuck if _place_of(p[2], reference) not in hopeless), None)
        if first is None:
            break
        scenario, misuse, result = first
        assert result.error
        place, unset = _place_of(result, reference), _initialisations(reference, result.error.reason)
        if result.error.reason not in told:
            told.add(result.error.reason)
            findings += [_stuck(written, *first, cause) for cause in [g.place for g in unset] or [place]]
        repaired = None if unset else _repaired(reference, scenario, misuse, place)
        for guess in unset:
            repaired = _mended(repaired or reference, guess)
        hopeless |= set() if repaired else {place}
        reference = repaired or reference
    found = [*findings, *_verdicts(reference, plays), *_growth(reference)]
    is_built = any(scenario.method == "build" and result.succeeds for scenario, _, result in plays)
    not_run = "" if is_built else "no graph can be built, so dispatch() was not examined"
    return Examination(list(_proved(found, written, reference)), not_run=not_run, calls=len(plays))


def _is_stuck(misuse: Misuse, result: Play) -> bool:
    """A call that should have been refused lacks a check, whether it then gets stuck or not."""
    return isinstance(result.error, Stuck) and not (misuse.rule and result.is_made)


def doubling_case(times: int) -> Case:
    """x + x, and then that sum plus itself, and so on."""
    names = ["x", *(f"y{n}" for n in range(1, times + 1))]
    calls = [
        {"method": "add", "arguments": [{"operand": source}] * 2, "outputs": [result]}
        for source, result in pairwise(names)
    ]
    inputs = {"x": DESCRIPTOR | {"data": [1, 2]}}
    outputs = {names[-1]: DESCRIPTOR | {"data": [2**times, 2 * 2**times]}}
    return {"name": "build", "inputs": inputs, "calls": calls, "expect": {"outputs": outputs}}


def _plays(reference: Reference) -> Iterator[tuple[Scenario, Misuse, Play]]:
    for choices in scenarios(reference):
        for scenario in choices:
            proper = play(reference, scenario, PROPER)
            yield scenario, PROPER, proper
            for misuse in misuses(scenario) if proper.succeeds else ():
                yield scenario, misuse, play(reference, scenario, misuse)


def _place_of(result: Play, reference: Reference) -> Place:
    assert result.error
    algorithms = reference.spec.resolved.by_name
    stack = [replace(place, section="") for place in result.error.stack] or [Place("", "")]
    own = [p for p in stack if p.algorithm in algorithms and not is_definition(algorithms[p.algorithm])]
    return (own or stack)[-1]


def _stuck(reference: Reference, scenario: Scenario, misuse: Misuse, result: Play, place: Place) -> Finding:
    assert result.error
    model = reference.spec.resolved
    method = result.error.stack[0].algorithm.partition(".")[2].partition("(")[0] if result.error.stack else ""
    when = f"{scenario.method}() is called {misuse.description}, and " * (result.is_made and misuse != PROPER)
    message = f"{when}the steps get stuck: {result.error.reason}"
    fields = {"operations": (method or scenario.method,), "expected": "an outcome", "actual": "no answer"}
    return finding_at(model, place, "stuck", message, **fields)


def _initialisations(reference: Reference, reason: str) -> list[Guess]:
    """If no step at all sets the slot that is read, the fault is with the steps that make its object."""
    unset, model = _UNSET_SLOT.match(reason), reference.spec.corrected.model
    slots = (
        s for s in model.slots if unset and (folded(s.name), s.interface) == (folded(unset[1]), unset[2])
    )
    return [guess for slot in slots for guess in initialising(model, slot)]


def _mended(reference: Reference, guess: Guess) -> Reference:
    def is_needed(algorithm: Algorithm) -> bool:
        is_operator = algorithm.scope == BUILDER and algorithm.title in reference.api.operators
        return algorithm.kind != "helper" and (algorithm.title == "add" or not is_operator)

    return mended(reference, guess, is_needed)


def _repaired(reference: Reference, scenario: Scenario, misuse: Misuse, place: Place) -> Reference | None:
    step = step_at(reference.spec.corrected.model, place)
    may_skip = step and (is_check(step) or any(find(step.clause, a.Unparsed)))
    skip = [skipping(reference, place)] if may_skip else []
    for guess in [*guarding(reference, place), *guesses(reference, place), *skip]:
        candidate = _mended(reference, guess)
        result = play(candidate, scenario, misuse)
        if not isinstance(result.error, Stuck) or _place_of(result, candidate) != place:
            return candidate
    return None


def _verdicts(reference: Reference, plays: list[tuple[Scenario, Misuse, Play]]) -> Iterator[Finding]:
    model = reference.spec.resolved
    working = {id(s.overload) for s, misuse, result in plays if misuse == PROPER and not _is_refused(result)}
    for scenario, misuse, result in plays:
        call, fields = f"{scenario.method}()", {"operations": (scenario.method,)}
        if result.is_pending:
            message = f"{call}, called {misuse.description}, returns a promise that is never settled"
            yield finding_at(model, _checks_end(model, scenario), "never-settles", message, **fields)
        elif misuse.rule and result.is_made and not _is_refused(result):
            message = f"{call} does not refuse a call {misuse.description}"
            place, actual = _checks_end(model, scenario), "no answer" if result.error else "success"
            yield finding_at(model, place, misuse.rule, message, expected="an error", actual=actual, **fields)
        elif misuse == PROPER and id(scenario.overload) not in working and result.error:
            working.add(id(scenario.overload))
            message = f"{call} rejects its plainest call: {result.error.reason}"
            yield finding_at(model, _place_of(result, reference), "rejects-valid", message, **fields)


def _is_refused(result: Play) -> bool:
    return result.error is not None and not isinstance(result.error, Stuck)


def _checks_end(model: Model, scenario: Scenario) -> Place:
    """The last of a method's checks, after which a missing one belongs."""
    names = [member.name for member in scenario.overload.arguments]
    for algorithm in model.algorithms:
        operation = operation_of(algorithm, model.index) if algorithm.scope == scenario.interface else None
        if operation and (operation.name, [a.name for a in operation.arguments]) == (scenario.method, names):
            checks = [step for step in algorithm.all_steps() if is_check(step)] or algorithm.steps[:1]
            return Place(algorithm.name, checks[-1].number if checks else "")
    return Place(f"{scenario.interface}.{scenario.method}", "")


class _Counter(Listener):
    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()

    def step(self, site: int) -> None:
        self.counts[site] += 1


def _growth(reference: Reference) -> Iterator[Finding]:
    """Each operand here is used twice, so a walk along every path takes twice as long with each one."""
    counts = []
    for times in (_DEPTH, _DEPTH + 2):
        with reference.probe.listening(counter := _Counter()), iteration_limit(_ITERATIONS):
            run = Runner(reference.module).run(doubling_case(times), compute=[f"y{times}"])
        counts.append(counter.counts if not run.error else Counter())
    doubling = [site for site, count in counts[1].items() if count > max(2**_DEPTH, 3 * counts[0][site])]
    if doubling:
        site = reference.sites[max(doubling)]
        yield finding_at(
            reference.spec.resolved,
            Place(site.algorithm, site.step),
            "exponential-work",
            "this step runs once for every path through the graph, not once for every operand",
            operations=("build",),
            expected=f"about {2 * (_DEPTH + 2)} times for {_DEPTH + 2} stacked add(x, x)",
            actual=f"{counts[1][max(doubling)]} times",
            witness=doubling_case(_WITNESS_DEPTH),
        )


def _proved(findings: list[Finding], written: Reference, repaired: Reference) -> Iterator[Suspicion]:
    """A case can only build and compute, so that is the one witness to try, for the steps that it takes."""
    case = doubling_case(1)
    with iteration_limit(_ITERATIONS):
        fails = judge(Runner(written.module), case)
        with repaired.probe.listening(counter := _Counter()):
            judge(Runner(repaired.module), case)
    taken = {(repaired.sites[site].algorithm, repaired.sites[site].step) for site in counter.counts}
    for finding in findings:
        is_shown = finding.rule in ("stuck", "rejects-valid") and (finding.algorithm, finding.step) in taken
        yield Suspicion(replace(finding, witness=case) if fails and is_shown else finding)
