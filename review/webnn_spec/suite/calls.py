"""Gathers an operator's calls around a few rich ones, from which the edits start."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations, product

from webnn_spec.search.calls import Path
from webnn_spec.search.corpus import cover
from webnn_spec.search.trials import Trial
from webnn_spec.suite.casts import alike_when_cast
from webnn_spec.suite.edits import Edit, edits_of, overlong
from webnn_spec.suite.goals import ways
from webnn_spec.suite.oversized import inflate, scale_up
from webnn_spec.suite.pool import Pool, variety
from webnn_spec.suite.signature import takes_any_number

_PLAIN_RANKS = (2, 3, 4)
_MOST_GROWN = 6


@dataclass(frozen=True)
class Gathered:
    """`bases` take every way through the steps between them, with sizes that differ. The plainest is first.

    `typed` is the plainest call with each combination of data types, and `casts` are such calls with
    numbers that become equal when they are cast to that type.
    """

    bases: list[Trial]
    typed: list[Trial]
    casts: list[Trial]
    edits: list[Edit]


def gather(pool: Pool) -> Gathered:
    ordinary = pool.first_found
    if not ordinary:
        return Gathered([], [], [], [])
    usual = [trial for trial in ordinary if _has_plain_rank(trial)] or ordinary
    plain = pool.with_distinct_sizes(pool.add(pool.search.plainest()) or usual[0])
    rich = _rich_calls(pool, plain, max(usual, key=lambda trial: len(trial.call.options())))
    fullest = rich[0]
    starts = list(dict.fromkeys([plain, fullest]))
    variants = [variant for start in (plain, *rich) for variant in pool.vary_choices(start)]
    reached: set[Hashable] = ways(plain) | ways(fullest)
    variants.sort(key=lambda trial: variety(trial)[::-1], reverse=True)
    others = [
        trial
        for trials in (variants, usual, ordinary)
        for trial in cover({t: ways(t) for t in trials if _same_types(t, plain)}, reached)
    ]
    bases = list(dict.fromkeys([*starts, *map(pool.with_distinct_sizes, others)]))
    typed = pool.vary_types(plain)
    pool.vary_types(fullest)
    for start in starts:
        pool.vary_ranks(start)
    for base in dict.fromkeys([*bases, *rich]):
        pool.vary_numbers(base)
    for trial in [*bases, *sorted(pool.ordinary(), key=lambda t: t.growth, reverse=True)[:_MOST_GROWN]]:
        scale_up(pool, trial)
    for base in {len(base.outputs): base for base in reversed(bases)}.values():
        inflate(pool, base)
    edits = [*_edits_of_options(pool, usual), *(edit for base in bases for edit in edits_of(pool, base))]
    edits += overlong(pool)
    return Gathered(bases, typed, list(_casts(pool, typed)), edits)


def _rich_calls(pool: Pool, plain: Trial, start: Trial) -> list[Trial]:
    """A call with every option, and then one without each list, since one option can override another."""
    paths = list(pool.signature.members)
    fullest = _with_options(pool, start, paths)
    lacking = []
    for path in (path for path in fullest.call.options() if type(fullest.call.at(path)) is tuple):
        fewer = pool.accepted(fullest.call.with_value(path, None), path)
        lacking.append(_with_options(pool, fewer or plain, [other for other in paths if other != path]))
    # Numbers that an option had pinned down were free to differ meanwhile.
    completed = [_with_options(pool, trial, paths) for trial in lacking]
    return [max([fullest, *completed], key=lambda t: (len(t.call.options()), variety(t))), *lacking]


def _with_options(pool: Pool, trial: Trial, paths: list[Path]) -> Trial:
    # Twice, since one option may only be valid along with a later one.
    for path in paths * 2:
        if trial.call.at(path) is None:
            trial = pool.with_option(trial, path) or trial
    return pool.with_distinct_sizes(trial)


def _edits_of_options(pool: Pool, usual: list[Trial]) -> Iterator[Edit]:
    """An option's checks read best in a call that has little else."""
    for path in dict.fromkeys(path for trial in usual for path in trial.call.options()):
        having = [trial for trial in usual if trial.call.at(path) not in (None, ())]
        for base in having[:1]:
            edits = edits_of(pool, pool.with_distinct_sizes(base))
            yield from (edit for edit in edits if edit.path[: len(path)] == path)


def _casts(pool: Pool, typed: list[Trial]) -> Iterator[Trial]:
    paths = [path for path, member in pool.signature.members.items() if takes_any_number(member)]
    for trial, (first, second) in product(typed, combinations(paths, 2)):
        for numbers in alike_when_cast(trial.outputs[0].data_type):
            calls = (
                trial.call.with_value(first, a).with_value(second, b) for a, b in (numbers, numbers[::-1])
            )
            found = [pool.attempt(call) for call in calls]
            yield from (other for other in found if other and other.is_accepted)


def _has_plain_rank(trial: Trial) -> bool:
    return all(len(tensor.shape) in _PLAIN_RANKS for tensor in trial.call.tensors()[:1])


def _same_types(trial: Trial, other: Trial) -> bool:
    return {t.data_type for t in trial.call.tensors()} <= {t.data_type for t in other.call.tensors()}
