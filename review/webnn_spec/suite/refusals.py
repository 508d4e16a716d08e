"""Chooses the calls that must throw, each with the nearest call that must not."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, nullcontext

from webnn_generator.core import nodes as n
from webnn_generator.syntax.immutable import cached_method
from webnn_runtime.errors import Place
from webnn_spec.analysis.coverage.points import algorithms_of
from webnn_spec.analysis.mutation.changes import FALSE
from webnn_spec.analysis.mutation.mutants import with_node
from webnn_spec.analysis.mutation.recompiled import Patch
from webnn_spec.engine.marks import Marks
from webnn_spec.search.calls import Call
from webnn_spec.search.corpus import cover
from webnn_spec.search.domain import DOWN, UP, Change
from webnn_spec.search.explorer import HASTY
from webnn_spec.search.repairing import repair
from webnn_spec.search.trials import Trial
from webnn_spec.suite.goals import beyond_the_table
from webnn_spec.suite.pool import Pool

_TRIES_PER_GOAL = 4
_MOST_TOLD_APART = 3


class Refusals:
    """A call's check is the single condition that refuses it. Without one, Web IDL's conversion does."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._caller, trials = pool, pool.search.caller, pool.trials()
        self._reference = reference = self._caller.reference
        self._rejected = sorted((t for t in trials if t.is_rejected), key=lambda t: t not in pool.mistakes)
        self._accepted = {trial: _leaves(trial.call) for trial in trials if trial.is_accepted}
        self._passing = set().union(*(way.features for way in {trial.record for trial in self._accepted}))
        self._sites: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
        reached = {place.algorithm for trial in self._rejected for place in trial.stack}
        reached |= algorithms_of(reference.spec.resolved, [pool.signature.method])
        deciding: dict[tuple[str, str], list[n.Expr]] = defaultdict(list)
        for position, site in enumerate(reference.sites):
            if site.algorithm not in reached:
                continue
            if site.kind == "branch":
                deciding[site.algorithm, site.step] += _single(site.core)
            if site.kind in ("branch", "condition") and site.core in deciding[site.algorithm, site.step]:
                self._sites[site.algorithm, site.step].append(position)

    def choose(self) -> list[Trial]:
        ways = {trial: self._ways_to_trip(trial) for trial in self._rejected}
        goals = {t: ways[t] | {_kind(one.change) for one in self._pool.mistakes.get(t, ())} for t in ways}
        reached: set[Hashable] = set()
        chosen = list(cover(goals, reached, self.trips_alone))
        isolated = {trial: self._ways_to_trip(trial) for trial in self._isolated(goals, reached)}
        chosen += cover(isolated, reached, self.trips_alone)
        # Which mistake it was matters little when a later check would refuse the call anyway.
        return [*chosen, *cover(ways, reached)]

    def check_of(self, trial: Trial) -> int | None:
        """Its site."""
        return self._deciding_site(trial.record, trial.stack[-1])

    @cached_method
    def _deciding_site(self, way: Marks, last: Place) -> int | None:
        """Evaluation stops at the condition that decides, so that is the last one to hold."""
        sites = self._sites[last.algorithm, last.step]
        return max((site for site in sites if (site, True) in way.outcomes), default=None)

    @cached_method
    def trips_alone(self, trial: Trial) -> bool:
        """Whether nothing else would refuse the call if its check were gone."""
        with self._without_check(trial):
            return (
                self.check_of(trial) is None
                or not self._caller.attempt(trial.call, is_recorded=False).is_rejected
            )

    def neighbour(self, trial: Trial) -> Trial | None:
        """The call that it was made from, or else the accepted call that differs in the fewest places."""
        if trial in self._pool.mistakes:
            return self._pool.mistakes[trial][0].accepted
        leaves = _leaves(trial.call)
        return min(self._accepted, key=lambda other: len(leaves ^ self._accepted[other]), default=None)

    def _ways_to_trip(self, trial: Trial) -> set[Hashable]:
        """A check, together with each thing about the call that no accepted call has."""
        if (check := self.check_of(trial)) is None:
            return (
                {"too few arguments"}
                if len(trial.call.arguments) < len(self._pool.signature.arguments)
                else set()
            )
        beyond = {(trial.stack, check, mark) for mark in beyond_the_table(trial.call, self._pool.signature)}
        return self._unusual_in(trial.record, trial.stack, check) | beyond

    @cached_method
    def _unusual_in(self, way: Marks, stack: tuple[Place, ...], check: int) -> set[Hashable]:
        marks: set[Hashable] = {None}
        for context, site, outcome in way.features - self._passing:
            # A comparison that fails narrowly also stands for one that fails widely.
            marks |= {
                (context, site, max(-1, min(outcome, 1)), is_wide) for is_wide in (True, abs(outcome) > 1)
            }
        return {(stack, check, mark) for mark in marks}

    def _isolated(self, goals: dict[Trial, set[Hashable]], reached: set[Hashable]) -> Iterator[Trial]:
        """For the goals that only calls with several faults reach, such calls with the others repaired."""
        tries: Counter[Hashable] = Counter()
        for trial, found in goals.items():
            if wanted := [goal for goal in found - reached if tries[goal] < _TRIES_PER_GOAL]:
                tries.update(wanted)
                keep = next((mistake.change.path for mistake in self._pool.mistakes.get(trial, ())), None)
                with self._without_check(trial):
                    call = repair(self._caller.attempt, trial.call, keep, 2 * HASTY).call
                if (repaired := self._pool.search.attempt(call)).is_rejected and self._pool.can_assert(
                    repaired
                ):
                    yield repaired

    def _without_check(self, trial: Trial) -> AbstractContextManager[None]:
        return (
            nullcontext() if (check := self.check_of(trial)) is None else self._patch_without(check).applied()
        )

    @cached_method
    def _patch_without(self, check: int) -> Patch:
        site = self._reference.sites[check]
        function = self._reference.spec.core.functions[site.algorithm]
        return Patch(self._reference, with_node(function, site.core, FALSE), instrumented=True)


def _single(condition: n.Expr) -> list[n.Expr]:
    match condition:
        case n.Primitive(n.Op.AND | n.Op.OR, parts) if all(part.source for part in parts):
            return [one for part in parts for one in _single(part)]
    return [condition]


def _kind(change: Change) -> Hashable:
    """The later items of a long list are much like each other, and so are a larger size and a smaller."""
    first, *rest = change.path
    place = first, *(min(key, _MOST_TOLD_APART) if isinstance(key, int) else key for key in rest)
    return place, ("shape" in place and change.kind in (UP, DOWN)) or change.kind


def _leaves(call: Call) -> set[Hashable]:
    plain = ((path, v) for path, v in call.parts if type(v) in (int, float, str, bool, tuple))
    return {(path, len(value) if type(value) is tuple else value) for path, value in plain}
