"""Adds the calls that tell an operator's steps from a mutant of them, where the chosen calls do not."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from webnn_runtime.errors import Place
from webnn_spec.analysis.coverage.points import own_algorithms
from webnn_spec.analysis.mutation.mutants import mutants_of
from webnn_spec.analysis.mutation.recompiled import Patch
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
    spare = list(_distinct_first(varied, lambda t: frozenset((*t.record.steps.items(), *t.record.features))))

    def reaching(place: Place, trials: Iterable[Trial]) -> Iterator[Trial]:
        return (trial for trial in trials if not trial.record.steps.keys().isdisjoint(sites[place]))

    @cache
    def likely(place: Place) -> list[Trial]:
        return list(_likely_killers(list(reaching(place, spare)), place, sites[place]))

    def killer_among(trials: Iterable[Trial]) -> Trial | None:
        return next((t for t in trials if caller.attempt(t.call).as_json() != t.as_json()), None)

    known = sorted(chosen, key=lambda trial: trial.record.work)
    for function in (found for name, found in reference.spec.core.functions.items() if name in names):
        for mutant in mutants_of(function, reference.package.layout):
            place = Place(function.name, mutant.step)
            with Patch(reference, mutant.function).applied():
                killer = killer_among(reaching(place, known))
                killer = killer or killer_among(trial for trial in likely(place) if trial not in known)
            # What kills one mutant of a step often kills the next.
            known = list(dict.fromkeys([killer, *known])) if killer else known
    return [trial for trial in known if trial not in chosen]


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

    def some(trials: Iterable[Trial], count: int) -> Iterator[Trial]:
        ordered = _distinct_first(trials, lambda t: tuple(c for c in t.comparisons if c[0][1] in sites))
        return islice(ordered, count)

    own = dict.fromkeys(t for t in reaching if t.is_rejected and t.stack[-1:] == (place,))
    # Many checks repeat another, so that no call can kill their mutants. A formula is worth more tries.
    yield from some((t for t in reaching if t.is_accepted), _MOST_TRIED * (1 if own else 4))
    yield from some(own, _MOST_TRIED)
    yield from some((t for t in reaching if t.is_rejected and t not in own), max(0, _MOST_TRIED - len(own)))
