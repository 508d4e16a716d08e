"""Chooses the calls that must throw, each with the nearest call that must not."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from webnn_spec.loading import Reference
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Trial
from webnn_spec.suite.checks import Check, Checks
from webnn_spec.suite.choosing import cover
from webnn_spec.suite.edits import Edit
from webnn_spec.suite.goals import beyond_the_table
from webnn_spec.suite.pool import Pool

_TRIES_PER_GOAL = 4
_MOST_TOLD_APART = 3


@dataclass(frozen=True)
class Refusal:
    """`is_alone` is false where every call that trips this check would trip a later one too."""

    trial: Trial
    check: Check
    is_alone: bool
    neighbour: Trial | None


def choose_refusals(reference: Reference, pool: Pool, edits: Sequence[Edit]) -> list[Refusal]:
    checks = Checks(reference, pool.search.caller)
    made_by: dict[Call, Edit] = {}
    kinds: dict[Call, set[Hashable]] = defaultdict(set)
    for edit in edits:
        made_by.setdefault(edit.rejected.call, edit)
        kinds[edit.rejected.call].add(_kind(edit))
    passing = set().union(*(trial.record.features for trial in pool.trials.values() if trial.is_accepted))

    def essential_goals(trial: Trial) -> set[Hashable]:
        check = checks.check_of(trial)
        marks: set[Hashable] = {None, *beyond_the_table(trial.call, pool.signature)}
        for context, site, outcome in trial.record.features - passing:
            # A comparison that fails narrowly also stands for one that fails widely.
            marks |= {
                (context, site, max(-1, min(outcome, 1)), is_wide) for is_wide in (True, abs(outcome) > 1)
            }
        return set() if check.site is None else {(check, mark) for mark in marks}

    def goals_of(trial: Trial) -> set[Hashable]:
        return essential_goals(trial) | kinds.get(trial.call, set())

    rejected = [trial for trial in pool.trials.values() if trial.is_rejected]
    rejected.sort(key=lambda trial: (trial.call not in made_by, trial.call.size))
    goals = {trial: goals_of(trial) for trial in rejected}
    reached: set[Hashable] = set()

    def trips_alone(trial: Trial) -> bool:
        return checks.trips_alone(trial.call, checks.check_of(trial))

    alone = list(cover(goals, reached, trips_alone))
    isolated = {trial: goals_of(trial) for trial in _isolated(pool, checks, goals, reached, made_by)}
    alone += cover(isolated, reached, trips_alone)
    # Which edit it was matters little when a later check would refuse the call anyway.
    others = list(cover({trial: essential_goals(trial) for trial in rejected}, reached))
    neighbours = _Neighbours(pool, made_by)
    return [Refusal(t, checks.check_of(t), t in alone, neighbours.nearest(t)) for t in alone + others]


def _kind(edit: Edit) -> Hashable:
    """The later items of a long list are much like each other."""
    return tuple(
        min(key, _MOST_TOLD_APART) if isinstance(key, int) and n else key for n, key in enumerate(edit.path)
    ), edit.kind


def _isolated(
    pool: Pool,
    checks: Checks,
    goals: dict[Trial, set[Hashable]],
    reached: set[Hashable],
    made_by: dict[Call, Edit],
) -> Iterator[Trial]:
    """For the goals that only calls with several faults reach, those calls with their other faults repaired."""
    tries: dict[Hashable, int] = defaultdict(int)
    for trial, found in goals.items():
        if wanted := [goal for goal in found - reached if tries[goal] < _TRIES_PER_GOAL]:
            tries.update({goal: tries[goal] + 1 for goal in wanted})
            edit = made_by.get(trial.call)
            call = checks.isolated(trial.call, checks.check_of(trial), edit.path or None if edit else None)
            if (repaired := pool.attempt(call)) and repaired.is_rejected:
                yield repaired


class _Neighbours:
    def __init__(self, pool: Pool, made_by: dict[Call, Edit]) -> None:
        self._made_by = made_by
        accepted = sorted((t for t in pool.trials.values() if t.is_accepted), key=lambda t: t.call.size)
        self._accepted = {trial: _leaves(trial.call) for trial in accepted}

    def nearest(self, trial: Trial) -> Trial | None:
        """The call that it was made from, or else the accepted call that differs in the fewest places."""
        if edit := self._made_by.get(trial.call):
            return edit.accepted
        leaves = _leaves(trial.call)
        return min(self._accepted, key=lambda other: len(leaves ^ self._accepted[other]), default=None)


def _leaves(call: Call) -> set[Hashable]:
    return {
        (path, len(value) if type(value) is tuple else value)
        for path, value in call.parts
        if type(value) in (int, float, str, bool, tuple)
    }
