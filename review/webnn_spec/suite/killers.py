"""Adds the calls that tell an operator's steps from a mutant of them, where the chosen calls do not."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import chain, islice

from webnn_runtime.errors import Place
from webnn_spec.analysis.coverage.points import own_algorithms
from webnn_spec.analysis.mutation.mutants import mutants_of
from webnn_spec.analysis.mutation.recompiled import Patch
from webnn_spec.search.corpus import variety
from webnn_spec.search.trials import Trial
from webnn_spec.suite.pool import Pool

_MOST_TRIED = 60


def killers(pool: Pool, chosen: Sequence[Trial]) -> list[Trial]:
    caller, reference = pool.search.caller, pool.search.caller.reference
    names = own_algorithms(reference.spec.resolved, [pool.signature.method])
    step_sites = {Place(s.algorithm, s.step): n for n, s in enumerate(reference.sites) if s.kind == "step"}
    spare = sorted((t for t in pool.trials() if t.is_small), key=variety, reverse=True)
    spare = _distinct_first(spare, lambda t: frozenset((*t.record.steps.items(), *t.record.features)))

    @cache
    def likely(place: Place) -> list[Trial]:
        """First one call for each set of values that the step compares."""
        own = {n for n, site in enumerate(reference.sites) if Place(site.algorithm, site.step) == place}
        reaching = [trial for trial in spare if step_sites.get(place) in trial.record.steps]
        ordered = _distinct_first(reaching, lambda t: tuple(c for c in t.record.comparisons if c[1] in own))
        return list(_likely_killers(ordered, place))

    known = sorted(chosen, key=lambda trial: trial.record.work)
    for function in (found for name, found in reference.spec.core.functions.items() if name in names):
        for mutant in mutants_of(function, reference.package.layout):
            site = step_sites.get(place := Place(function.name, mutant.step))
            tried = chain((t for t in known if site in t.record.steps), likely(place))
            with Patch(reference, mutant.function).applied():
                killer = next((t for t in tried if caller.attempt(t.call).as_json() != t.as_json()), None)
            # What kills one mutant of a step often kills the next.
            known = list(dict.fromkeys([killer, *known])) if killer else known
    return [trial for trial in known if trial not in chosen]


def _distinct_first(trials: list[Trial], key: Callable[[Trial], Hashable]) -> list[Trial]:
    firsts = set({key(trial): trial for trial in reversed(trials)}.values())
    return sorted(trials, key=lambda trial: trial not in firsts)


def _likely_killers(reaching: list[Trial], place: Place) -> Iterator[Trial]:
    """Some accepted calls that reach a step, and some rejected ones, first those that it rejects itself."""
    reaching.sort(key=lambda trial: trial.stack[-1:] != (place,))
    # Many checks repeat another, so that no call can kill their mutants. A formula is worth more tries.
    is_check = any(trial.stack[-1:] == (place,) for trial in reaching[:1])
    yield from islice((t for t in reaching if t.is_accepted), _MOST_TRIED * (1 if is_check else 4))
    yield from islice((t for t in reaching if t.is_rejected), _MOST_TRIED)
