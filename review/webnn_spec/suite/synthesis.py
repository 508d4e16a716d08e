"""The cases of one operator."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cache

from webnn_spec.analysis.coverage.points import Hit
from webnn_spec.analysis.coverage.recorder import judge_and_record
from webnn_spec.engine.cases import Case
from webnn_spec.engine.marks import Marks
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import SMALL_LENGTH
from webnn_spec.rendering.javascript import call_text
from webnn_spec.search.calls import Call
from webnn_spec.search.corpus import cover
from webnn_spec.search.trials import Trial
from webnn_spec.suite.dynamic import dynamic_cases
from webnn_spec.suite.goals import data_types
from webnn_spec.suite.killers import killers
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.refusals import Refusals
from webnn_spec.suite.results import Computer
from webnn_spec.suite.tags import tags_of
from webnn_spec.suite.values import ValueChooser

# Stands for the operator of a test that has several.
GRAPHS = "graphs"
_MOST_NAMED_OUTPUTS = 8


@dataclass(frozen=True)
class Test:
    """A case of an operator, and what it reaches."""

    operator: str
    case: Case
    hits: frozenset[Hit]

    @property
    def has_values(self) -> bool:
        return "tolerance" in self.case["expect"]


@dataclass(frozen=True)
class Synthesised:
    """`problem` says why the operator has no value cases."""

    tests: list[Test]
    problem: str | None


def synthesise(reference: Reference, operator: str, pool: Pool | None = None) -> Synthesised:
    """`reference` is instrumented. The cases of one operator do not depend on any other's."""
    pool = pool or Pool(reference, operator).fill()
    passing, problem = _value_cases(pool)
    names = {trial: case["name"] for trial, case in passing}
    refusals = Refusals(pool)
    refused = refusals.choose()
    neighbours = {trial: refusals.neighbour(trial) for trial in refused}
    accepted = _acceptances(pool, [*names, *pool.bases, *pool.casts, *filter(None, neighbours.values())])
    more = killers(pool, [*accepted, *refused])
    neighbours |= {trial: refusals.neighbour(trial) for trial in more if trial.is_rejected}
    for trial in sorted({*accepted, *more, *filter(None, neighbours.values())} - names.keys(), key=_order):
        if trial.is_accepted:
            passing.append((trial, case := _acceptance(trial)))
            names[trial] = case["name"]
    is_counted = any(len(trial.outputs) != 1 for trial, _ in passing)
    cases = [case | {"outputCount": len(trial.outputs)} if is_counted else case for trial, case in passing]
    for trial in sorted(neighbours, key=lambda trial: (refusals.check_of(trial) or 0, _order(trial))):
        cases.append(case := _refusal(trial))
        case |= {} if refusals.trips_alone(trial) else {"alone": False}
        case |= {"neighbour": names[neighbour]} if (neighbour := neighbours[trial]) else {}
    return Synthesised(list(_passing(pool, [*cases, *dynamic_cases(pool)])), problem)


def _order(trial: Trial) -> tuple[tuple[int, ...], str]:
    return trial.call.size, repr(trial.call)


def _name(call: Call, outcome: str) -> str:
    """The call and what comes of it, so that it stays the same when other cases come and go."""
    long = {path: items for path, items in call.values_of(tuple).items() if len(items) > SMALL_LENGTH}
    text = call_text(
        Call(call.method, call.with_values({p: items[:1] for p, items in long.items()}).arguments).case()
    )
    lengths = "".join(f" with a list of {len(items)}" for items in long.values())
    return f"{text}{lengths}{' after build()' * (call.builder == 'built')} {outcome}".rstrip()


def _value_cases(pool: Pool) -> tuple[list[tuple[Trial, Case]], str | None]:
    if not pool.bases:
        stuck = (trial.error for trial in pool.search.found.trials if trial.error and not trial.is_rejected)
        return [], str(next(stuck, "no call was found that the steps accept"))
    computer = Computer(pool.search, *pool.bases)
    valued = [
        (trial, values.case() | {"name": _name(trial.call, f"computes {words}")})
        for (trial, words), values in ValueChooser(pool, computer).choose().items()
    ]
    return valued, None if valued else computer.problem or "no small call has a settled result"


def _acceptances(pool: Pool, taken: list[Trial]) -> list[Trial]:
    """The accepted calls that are taken already, and those that the remaining goals need."""

    reached: set[Hashable] = set()

    @cache
    def of_way(way: Marks) -> set[Hashable]:
        return set[Hashable](way.outcomes).union(one for one in way.features if one[1] < 0) - reached

    def goals(trial: Trial) -> set[Hashable]:
        of_call = pool.settings.goals(trial.call), data_types(trial, pool.signature), pool.forms(trial)
        return of_way(trial.record).union(*(own - reached for own in of_call))

    others = sorted((trial for trial in pool.trials() if trial.is_accepted), key=pool.variety, reverse=True)
    others.sort(key=lambda trial: trial.call.size[:2])
    reached.update(*map(goals, taken))
    of_way.cache_clear()
    return [*dict.fromkeys(taken), *cover({trial: goals(trial) for trial in others}, reached)]


def _acceptance(trial: Trial) -> Case:
    case = trial.call.case(trial.names[:_MOST_NAMED_OUTPUTS])
    outputs = dict(list(trial.descriptors.items())[:_MOST_NAMED_OUTPUTS])
    return case | {"name": _name(trial.call, "is accepted"), "expect": {"outputs": outputs}}


def _refusal(trial: Trial) -> Case:
    case, place = trial.case(), trial.stack[-1]
    case["calls"][-1].pop("outputs")
    check = str(place) if place.step else f"{place}, Web IDL"
    return case | {"name": _name(trial.call, "throws"), "expect": trial.as_json(), "check": check}


def _passing(pool: Pool, cases: list[Case]) -> Iterator[Test]:
    """A case can fail where its call did not, as where a spec gets the getters of an operand wrong."""
    seen: Counter[str] = Counter()
    for case in cases:
        problem, hits = judge_and_record(pool.search.caller.runner, case)
        if not problem:
            seen[name := case["name"]] += 1
            notes = {
                "name": name + f" #{seen[name]}" * (seen[name] > 1),
                "tags": tags_of(pool.search.caller.api, case),
            }
            yield Test(pool.signature.method, case | notes, frozenset(hits))
