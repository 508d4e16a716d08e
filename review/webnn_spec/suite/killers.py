"""Adds the calls that tell an operator's steps from a mutant of them, where the chosen calls do not."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice

from webnn_runtime.errors import Place
from webnn_spec.analysis.coverage.points import own_algorithms
from webnn_spec.analysis.mutation.mutants import mutants_of
from webnn_spec.analysis.mutation.recompiled import Patch
from webnn_spec.engine.marks import Marks
from webnn_spec.engine.reference import Reference
from webnn_spec.search.trials import Trial
from webnn_spec.suite.pool import Pool

_MOST_TRIED = 60


def killers(pool: Pool, chosen: Sequence[Trial]) -> list[Trial]:
    caller, reference = pool.search.caller, pool.search.caller.reference
    names = own_algorithms(reference.spec.resolved, [pool.signature.method])
    sites: dict[Place, set[int]] = defaultdict(set)
    for position, site in enumerate(reference.sites):
        if site.algorithm in names:
            sites[Place(site.algorithm, site.step)].add(position)
    varied = sorted((t for t in pool.trials() if t.is_small), key=pool.variety, reverse=True)
    way_of = cache(lambda record: frozenset((*record.steps.items(), *record.features)))
    spare = list(_distinct_first(varied, lambda trial: way_of(trial.record)))

    def reaching(place: Place, trials: Iterable[Trial]) -> Iterator[Trial]:
        own = sites[place]
        return (trial for trial in trials if not trial.record.steps.keys().isdisjoint(own))

    @cache
    def likely(place: Place) -> list[Trial]:
        return list(_likely_killers(list(reaching(place, spare)), place, sites[place]))

    def kills(trial: Trial) -> bool:
        mutated = caller.attempt(trial.call, is_recorded=False)
        if trial.is_accepted and mutated.is_accepted:
            return mutated.outputs != trial.outputs
        return mutated.as_json() != trial.as_json()

    known = sorted(chosen, key=lambda trial: trial.record.work)
    for name in (name for name in reference.spec.core.functions if name in names):
        for place, patch in _mutated(reference, name):
            with patch.applied():
                killer = next(filter(kills, reaching(place, known)), None)
                killer = killer or next((t for t in likely(place) if t not in known and kills(t)), None)
            # What kills one mutant of a step often kills the next.
            known = list(dict.fromkeys([killer, *known])) if killer else known
    return [trial for trial in known if trial not in chosen]


@lru_cache(maxsize=8)
def _mutated(reference: Reference, algorithm: str) -> list[tuple[Place, Patch]]:
    """Operators that share an algorithm follow one another."""
    mutants = mutants_of(reference.spec.core.functions[algorithm], reference.package.layout)
    return [(Place(algorithm, mutant.step), Patch(reference, mutant.function)) for mutant in mutants]


def _distinct_first(trials: Iterable[Trial], key: Callable[[Trial], Hashable]) -> Iterator[Trial]:
    seen, repeated = set(), []
    for trial in trials:
        if (own := key(trial)) in seen:
            repeated.append(trial)
        else:
            seen.add(own)
            yield trial
    yield from repeated


def _likely_killers(reaching: list[Trial], place: Place, sites: set[int]) -> Iterator[Trial]:
    """Some accepted calls that reach a step, and some rejected ones, first those that it rejects itself.

    Of each kind, first one call for each set of values that the step compares.
    """

    @cache
    def positions(record: Marks) -> list[tuple[int, tuple[int, int]]]:
        return [(position, at) for position, at in enumerate(record.compared_at) if at[1] in sites]

    def compared(trial: Trial) -> Hashable:
        return tuple(
            [
                (at, *trial.compared[2 * position : 2 * position + 2])
                for position, at in positions(trial.record)
            ]
        )

    def some(trials: Iterable[Trial], count: int) -> Iterator[Trial]:
        return islice(_distinct_first(trials, compared), count)

    own = dict.fromkeys(t for t in reaching if t.is_rejected and t.stack[-1:] == (place,))
    # Many checks repeat another, so that no call can kill their mutants. A formula is worth more tries.
    yield from some((t for t in reaching if t.is_accepted), _MOST_TRIED * (1 if own else 4))
    yield from some(own, _MOST_TRIED)
    yield from some((t for t in reaching if t.is_rejected and t not in own), max(0, _MOST_TRIED - len(own)))
