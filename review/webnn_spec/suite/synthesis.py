"""The cases of one operator."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from webnn_spec.analysis.coverage.points import Hit
from webnn_spec.analysis.coverage.recorder import judge_and_record
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner
from webnn_spec.search.trials import Trial
from webnn_spec.suite import goals
from webnn_spec.suite.calls import Gathered, gather
from webnn_spec.suite.cover import cover
from webnn_spec.suite.killers import sharpen
from webnn_spec.suite.names import name_of
from webnn_spec.suite.pool import Pool, variety
from webnn_spec.suite.refusals import Refusal, RefusalChooser
from webnn_spec.suite.results import Computer
from webnn_spec.suite.signature import Signature
from webnn_spec.suite.values import ValueChooser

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
    """`reference` is instrumented. The cases of one operator do not depend on any other's.

    A new `pool` may be given, to see afterwards which calls the cases were chosen from.
    """
    runner = Runner(reference.module)
    pool = pool or Pool(reference, Signature(reference, operator))
    gathered = gather(pool)
    chooser = RefusalChooser(reference, pool, gathered.edits)
    refusals = chooser.choose()
    valued, problem = _value_cases(runner, pool, gathered)
    names = {trial: case["name"] for trial, case in valued}
    accepted = _acceptances(pool, [*names, *gathered.bases, *gathered.casts, *_neighbours(refusals)])
    sharper = sharpen(reference, pool, [*accepted, *(refusal.trial for refusal in refusals)])
    refusals += (chooser.described(trial) for trial in sharper if trial.is_rejected)
    passing = list(valued)
    for trial in sorted({*accepted, *sharper, *_neighbours(refusals)} - names.keys(), key=_order):
        if trial.is_accepted:
            passing.append((trial, _acceptance(trial)))
            names[trial] = passing[-1][1]["name"]
    is_counted = any(len(trial.outputs) != 1 for trial, _ in passing)
    cases = [case | {"outputCount": len(trial.outputs)} if is_counted else case for trial, case in passing]
    refusals.sort(key=lambda refusal: (refusal.check.site or 0, _order(refusal.trial)))
    cases += (_refusal(refusal, names) for refusal in refusals)
    return Synthesised(list(_passing(reference, runner, operator, cases)), problem)


def _order(trial: Trial) -> tuple[tuple[int, ...], str]:
    return trial.call.size, repr(trial.call)


def _neighbours(refusals: list[Refusal]) -> list[Trial]:
    return [refusal.neighbour for refusal in refusals if refusal.neighbour]


def _value_cases(
    runner: Runner, pool: Pool, gathered: Gathered
) -> tuple[list[tuple[Trial, Case]], str | None]:
    if not gathered.bases:
        stuck = (
            trial.error for trial in pool.search.explore().trials if not trial.is_rejected and trial.error
        )
        return [], str(next(stuck, "no call was found that the steps accept"))
    computer = Computer(runner, pool, *gathered.bases)
    valued = [
        (trial, case | {"name": name_of(trial.call, words)})
        for trial, words, case in ValueChooser(pool, computer, gathered).cases()
    ]
    return valued, None if valued else computer.problem or "no small call has a settled result"


def _acceptances(pool: Pool, taken: list[Trial]) -> list[Trial]:
    """The accepted calls that are taken already, and those that the remaining goals need."""
    signature = pool.signature

    def goals_of(trial: Trial) -> set[Hashable]:
        found = goals.ways(trial) | goals.boundaries(trial)
        for aim in (goals.settings, goals.ranks, goals.data_types, goals.magnitudes, goals.relations):
            found |= aim(trial, signature)
        return found

    others = sorted((trial for trial in pool.trials.values() if trial.is_accepted), key=variety, reverse=True)
    others.sort(key=lambda trial: trial.call.size[:2])
    reached = set().union(*map(goals_of, taken))
    return [*dict.fromkeys(taken), *cover({trial: goals_of(trial) - reached for trial in others}, reached)]


def _acceptance(trial: Trial) -> Case:
    case = trial.call.case(min(len(trial.outputs), _MOST_NAMED_OUTPUTS))
    outputs = dict(list(trial.as_json()["outputs"].items())[:_MOST_NAMED_OUTPUTS])
    return case | {"name": name_of(trial.call, "is accepted"), "expect": {"outputs": outputs}}


def _refusal(refusal: Refusal, names: dict[Trial, str]) -> Case:
    trial, place = refusal.trial, refusal.check.stack[-1]
    case: Case = trial.case() | {"name": name_of(trial.call, "throws"), "expect": trial.as_json()}
    case["calls"][-1].pop("outputs")
    case["check"] = str(place) if place.step else f"{place}, Web IDL"
    if not refusal.is_alone:
        case["alone"] = False
    if refusal.neighbour:
        case["neighbour"] = names[refusal.neighbour]
    return case


def _passing(reference: Reference, runner: Runner, operator: str, cases: list[Case]) -> Iterator[Test]:
    """A case can fail where its call did not: the search does not run build(), which a spec may get wrong."""
    seen: Counter[str] = Counter()
    for case in cases:
        problem, hits = judge_and_record(runner, case)
        if not problem:
            seen[name := case["name"]] += 1
            yield Test(
                operator, case | {"name": name + f" #{seen[name]}" * (seen[name] > 1)}, frozenset(hits)
            )
