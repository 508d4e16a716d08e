"""Chooses the calls that must throw, each with the nearest call that must not."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from webnn_spec.engine.reference import Reference
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Trial
from webnn_spec.suite.checks import Check, Checks
from webnn_spec.suite.cover import cover
from webnn_spec.suite.edits import Edit
from webnn_spec.suite.goals import beyond_the_table
from webnn_spec.suite.pool import Pool

_TRIES_PER_GOAL = 4
_MOST_TOLD_APART = 3


@dataclass(frozen=True)
class Refusal:
    """`is_alone` is false if a later check would refuse the call too."""

    trial: Trial
    check: Check
    is_alone: bool
    neighbour: Trial | None


class RefusalChooser:
    def __init__(self, reference: Reference, pool: Pool, edits: Sequence[Edit]) -> None:
        self._pool, self._checks = pool, Checks(reference, pool.search.caller)
        self._made_by: dict[Call, Edit] = {}
        self._kinds: dict[Call, set[Hashable]] = defaultdict(set)
        for edit in edits:
            self._made_by.setdefault(edit.rejected.call, edit)
            self._kinds[edit.rejected.call].add(_kind(edit))
        accepted = sorted((t for t in pool.trials.values() if t.is_accepted), key=lambda t: t.call.size)
        self._accepted = {trial: _leaves(trial.call) for trial in accepted}
        self._passing = set().union(*(trial.record.features for trial in accepted))

    def choose(self) -> list[Refusal]:
        rejected = [trial for trial in self._pool.trials.values() if trial.is_rejected]
        rejected.sort(key=lambda trial: (trial.call not in self._made_by, trial.call.size))
        goals = {trial: self._goals(trial) for trial in rejected}
        reached: set[Hashable] = set()
        chosen = list(cover(goals, reached, self._trips_alone))
        isolated = {trial: self._goals(trial) for trial in self._isolated(goals, reached)}
        chosen += cover(isolated, reached, self._trips_alone)
        # Which edit it was matters little when a later check would refuse the call anyway.
        chosen += cover({trial: self._ways_to_trip(trial) for trial in rejected}, reached)
        return list(map(self.described, chosen))

    def described(self, trial: Trial) -> Refusal:
        return Refusal(trial, self._checks.check_of(trial), self._trips_alone(trial), self._nearest(trial))

    def _trips_alone(self, trial: Trial) -> bool:
        return self._checks.trips_alone(trial.call, self._checks.check_of(trial))

    def _goals(self, trial: Trial) -> set[Hashable]:
        return self._ways_to_trip(trial) | self._kinds.get(trial.call, set())

    def _ways_to_trip(self, trial: Trial) -> set[Hashable]:
        """A check, together with each thing about the call that no accepted call has."""
        check = self._checks.check_of(trial)
        marks: set[Hashable] = {None, *beyond_the_table(trial.call, self._pool.signature)}
        for context, site, outcome in trial.record.features - self._passing:
            # A comparison that fails narrowly also stands for one that fails widely.
            side = max(-1, min(outcome, 1))
            marks |= {(context, site, side, is_wide) for is_wide in (True, abs(outcome) > 1)}
        return set() if check.site is None else {(check, mark) for mark in marks}

    def _isolated(self, goals: dict[Trial, set[Hashable]], reached: set[Hashable]) -> Iterator[Trial]:
        """For the goals that only calls with several faults reach, such calls with the others repaired."""
        tries: Counter[Hashable] = Counter()
        for trial, found in goals.items():
            if wanted := [goal for goal in found - reached if tries[goal] < _TRIES_PER_GOAL]:
                tries.update(wanted)
                edit = self._made_by.get(trial.call)
                call = self._checks.isolated(
                    trial.call, self._checks.check_of(trial), edit.path if edit else None
                )
                if (repaired := self._pool.attempt(call)) and repaired.is_rejected:
                    yield repaired

    def _nearest(self, trial: Trial) -> Trial | None:
        """The call that it was made from, or else the accepted call that differs in the fewest places."""
        if edit := self._made_by.get(trial.call):
            return edit.accepted
        leaves = _leaves(trial.call)
        return min(self._accepted, key=lambda other: len(leaves ^ self._accepted[other]), default=None)


def _kind(edit: Edit) -> Hashable:
    """The later items of a long list are much like each other."""
    return tuple(
        min(key, _MOST_TOLD_APART) if isinstance(key, int) and n else key for n, key in enumerate(edit.path)
    ), edit.kind


def _leaves(call: Call) -> set[Hashable]:
    return {
        (path, len(value) if type(value) is tuple else value)
        for path, value in call.parts
        if type(value) in (int, float, str, bool, tuple)
    }
