"""Value cases for each setting of an option or a number, and for each pair of the options' settings."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any

from webnn_spec.search.calls import Call, Path
from webnn_spec.search.trials import Trial
from webnn_spec.suite.options import ABSENT, is_paired, rivals_of, setting_of, values_to_try
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.results import Computer, Values
from webnn_spec.suite.signature import choices, names_data_type

Setting = tuple[Path, Hashable]
Goal = tuple[Setting, ...]

_TRIES_PER_GOAL = 3


class Pairs:
    """A case counts for a setting only if its result tells that setting from the rival values.

    Where no such case is found, as when one option overrides another, any case with the settings will do.
    """

    def __init__(self, pool: Pool, computer: Computer, candidates: Sequence[Trial]) -> None:
        self._pool, self._computer, self._candidates = pool, computer, candidates
        members = pool.signature.members
        self._members = {
            path: member
            for path, member in members.items()
            if (not member.required or values_to_try(member)) and not names_data_type(member)
        }
        self._claims = cache(self._claimed)
        self._reached: set[Goal] = set()
        self._weakly: dict[Goal, Values] = {}

    def missing_from(self, chosen: Iterable[Values]) -> Iterator[Values]:
        taken = list(chosen)
        for earlier in taken:
            self._gains(earlier)
        examples = self._examples()
        by_goal: dict[Goal, list[Trial]] = defaultdict(list)
        for trial in self._candidates:
            for goal in self._claims(trial.call):
                by_goal[goal].append(trial)
        goals = self._goals(sorted(examples, key=lambda setting: list(self._members).index(setting[0])))
        for goal in goals:
            if goal in self._reached:
                continue
            # Of the richest calls with these settings, first those that have most else to add.
            found = sorted(by_goal[goal][:50], key=lambda t: -len(self._claims(t.call) - self._reached))
            for trial in self._tried(goal, found[:_TRIES_PER_GOAL], by_goal, examples):
                if (values := self._computer.ordinary(trial)) and goal in self._shown(values):
                    self._gains(values)
                    taken.append(values)
                    yield values
                    break
                if values:
                    self._weakly.setdefault(goal, values)
        had = {
            goal
            for values in taken
            if self._is_required(values.trial)
            for goal in self._claims(values.trial.call)
        }
        for goal in goals:
            if goal not in had and goal in self._weakly:
                had |= self._claims(self._weakly[goal].trial.call)
                yield self._weakly[goal]

    def _tried(
        self, goal: Goal, found: list[Trial], by_goal: dict[Goal, list[Trial]], examples: dict[Setting, Any]
    ) -> Iterator[Trial]:
        """The calls that have the settings, and then others that are given them."""
        yield from found
        starts = [trial for setting in goal for trial in by_goal[setting,][:1]]
        simplest = min(self._candidates, key=lambda trial: len(trial.call.options()))
        for start in dict.fromkeys([*starts, self._candidates[0], simplest]):
            trial: Trial | None = start
            for path, setting in goal:
                if trial and ((path, setting),) not in self._claims(trial.call):
                    trial = self._pool.accepted(trial.call.with_value(path, examples[path, setting]), path)
            if trial and trial not in found and goal in self._claims(trial.call) and self._is_required(trial):
                yield trial

    def _examples(self) -> dict[Setting, Any]:
        """A value for each setting that some accepted call has."""
        examples: dict[Setting, Any] = {}
        for path, member in self._members.items():
            for value in values_to_try(member):
                calls = (trial.call.with_value(path, value) for trial in self._candidates[:2])
                if any((t := self._pool.accepted(call, path)) and t.call.at(path) == value for call in calls):
                    examples.setdefault(self._setting(path, value), value)
            for trial in self._candidates:
                examples.setdefault(self._setting(path, value := trial.call.at(path)), value)
        return examples

    def _setting(self, path: Path, value: Any) -> Setting:
        member = self._members[path]
        return path, setting_of(member, member.default if value is None and choices(member.type) else value)

    def _goals(self, settings: Sequence[Setting]) -> list[Goal]:
        """Pairs first, since they leave few single settings over."""
        options = [(path, setting) for path, setting in settings if is_paired(self._members[path], setting)]
        pairs = [(first, second) for first, second in combinations(options, 2) if first[0] != second[0]]
        return [*pairs, *((setting,) for setting in settings)]

    def _claimed(self, call: Call) -> set[Goal]:
        return set(self._goals([self._setting(path, call.at(path)) for path in self._members]))

    def _shown(self, values: Values) -> set[Goal]:
        if not (self._is_required(values.trial) and values.is_telling):
            return set()
        wanted = self._claims(values.trial.call) - self._reached
        settings = {setting for goal in wanted for setting in goal}
        told = {(path, s) for path, s in settings if s == ABSENT or self._tells(values, path)}
        return {goal for goal in wanted if told.issuperset(goal)}

    def _gains(self, values: Values) -> None:
        self._reached |= self._shown(values)

    def _tells(self, values: Values, path: Path) -> bool:
        call = values.trial.call
        rivals = rivals_of(self._members[path], call.at(path))
        return all(self._computer.tells_apart(values, call.with_value(path, rival)) for rival in rivals)

    def _is_required(self, trial: Trial) -> bool:
        return self._pool.signature.is_required(trial.call, trial.outputs)
