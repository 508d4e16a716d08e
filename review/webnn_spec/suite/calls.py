"""Gathers an operator's calls around a few rich ones, from which the edits start."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from webnn_spec.search.enlarging import growth
from webnn_spec.search.trials import Trial
from webnn_spec.suite.choosing import cover
from webnn_spec.suite.edits import Edit, edits_of, try_growing
from webnn_spec.suite.goals import ways
from webnn_spec.suite.pool import Pool, variety

_PLAIN_RANKS = (2, 3, 4)
_MOST_GROWN = 6


@dataclass(frozen=True)
class Gathered:
    """`bases` take every way through the steps between them, with sizes that differ. The plainest is first.

    `typed` is the plainest call with each combination of data types.
    """

    bases: list[Trial]
    typed: list[Trial]
    edits: list[Edit]


def gather(pool: Pool) -> Gathered:
    ordinary = pool.ordinary()
    if not ordinary:
        return Gathered([], [], [])
    usual = [trial for trial in ordinary if _has_plain_rank(trial)] or ordinary
    plain = pool.with_distinct_sizes(pool.add(pool.search.plainest()) or usual[0])
    fullest = pool.with_distinct_sizes(max(usual, key=lambda trial: len(trial.call.options())))
    starts = list(dict.fromkeys([plain, fullest]))
    variants = [variant for start in starts for variant in pool.vary_choices(start)]
    reached: set[Hashable] = ways(plain) | ways(fullest)
    variants.sort(key=variety, reverse=True)
    others = cover({t: ways(t) for t in (*variants, *usual, *ordinary) if _same_types(t, plain)}, reached)
    bases = list(dict.fromkeys([*starts, *map(pool.with_distinct_sizes, others)]))
    typed = pool.vary_types(plain)
    for start in starts:
        pool.vary_types(start)
        pool.vary_ranks(start)
    for base in bases:
        pool.vary_numbers(base)
    for trial in [*bases, *sorted(pool.ordinary(), key=growth, reverse=True)[:_MOST_GROWN]]:
        try_growing(pool, trial)
    longest = max((t for t in pool.trials.values() if t.is_accepted), key=lambda trial: trial.record.work)
    try_growing(pool, longest)
    edits = [*_edits_of_options(pool, usual), *(edit for base in bases for edit in edits_of(pool, base))]
    return Gathered(bases, typed, edits)


def _edits_of_options(pool: Pool, usual: list[Trial]) -> Iterator[Edit]:
    """An option's checks read best in a call that has little else."""
    for path in dict.fromkeys(path for trial in usual for path in trial.call.options()):
        having = [trial for trial in usual if trial.call.at(path) not in (None, ())]
        for base in having[:1]:
            edits = edits_of(pool, pool.with_distinct_sizes(base))
            yield from (edit for edit in edits if edit.path[: len(path)] == path)


def _has_plain_rank(trial: Trial) -> bool:
    return all(len(tensor.shape) in _PLAIN_RANKS for tensor in trial.call.tensors()[:1])


def _same_types(trial: Trial, other: Trial) -> bool:
    return {t.data_type for t in trial.call.tensors()} <= {t.data_type for t in other.call.tensors()}
