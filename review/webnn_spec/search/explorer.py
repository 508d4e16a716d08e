"""The search for one method's calls. Budgets count steps, not time, so a seed always gives the same calls."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, pairwise
from random import Random

from webnn_spec.engine.marks import Feature
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.corpus import Exploration
from webnn_spec.search.dimensions import dynamic_kinds, empty, probe, variants
from webnn_spec.search.domain import Change, Domain
from webnn_spec.search.haste import SHARE_OF_BUDGET
from webnn_spec.search.hints import Hints, is_whole
from webnn_spec.search.largest import (
    enlargements,
    growth,
    has_sizes,
    is_nearly_too_large,
    is_step_up,
    ranks,
    width,
    without_extras,
)
from webnn_spec.search.repairing import repair
from webnn_spec.search.shrinker import shrink
from webnn_spec.search.trials import Caller, Trial

_FIRST_GUESSES = [(rank, number) for rank in (2, 1, 3, 4) for number in (1, 0, 2)]
_PATIENT, _HASTY = 80, 14
_STEPS_PER_CALL = 30  # what making a call costs, beyond the steps that it runs
_PHASE_STEPS = 90_000
_RESTARTS = 60
_HIGH_RANK = 4


class Search:
    """`reference` must be instrumented. Only with `dynamic` may a shape hold other things than sizes."""

    def __init__(self, reference: Reference, method: str, seed: int = 0, *, dynamic: bool = False) -> None:
        self.caller = Caller(reference)
        self.domain = Domain(reference, method)
        self._random, self._dynamic = Random(seed), dynamic
        self._trials: dict[Call, Trial] = {}
        self._features: set[Feature] = set()
        self._passed: set[Feature] = set()
        self._novel: deque[Trial] = deque()
        self._places = lru_cache(maxsize=4)(self.domain.ordinary_changes)
        self._work = 0

    @property
    def failures(self) -> list[Trial]:
        """The trials in which the builder or an operand could not be made."""
        return [trial for trial in self._trials.values() if not trial.is_made]

    def attempt(self, call: Call) -> Trial:
        trial = self._trials.get(call)
        if trial is None:
            trial = self._trials[call] = self.caller.attempt(call)
            self._work += _STEPS_PER_CALL + trial.record.work
            self._features |= trial.record.features
            if trial.is_accepted and not trial.record.features <= self._passed:
                self._passed |= trial.record.features
                self._novel.append(trial)
        return trial

    def repair(self, call: Call, keep: Path | None = None, patience: int = _PATIENT) -> Trial | None:
        trial = repair(self.attempt, call, keep, patience)
        return trial if trial.is_accepted else None

    def plainest(self) -> Trial | None:
        """An accepted call with as few options as possible."""
        for _, guess in zip(self._phase(), self._first_guesses(), strict=False):
            if trial := self.repair(guess):
                return trial
        return None

    def neighbours(self, call: Call) -> Iterator[Call]:
        changes = sorted(self.domain.changes(call), key=lambda change: not change.is_ordinary)
        others = [call.with_value(change.path, change.value) for change in changes]
        others += [replace(call, builder=state) for state in self.caller.states]
        others += [replace(call, arguments=call.arguments[:-count]) for count in (1, 2)]
        return (other for other in dict.fromkeys(others) if other != call)

    def explore(self, effort: int = 1) -> Exploration:
        plain = self.plainest()
        if plain is None:
            for _, call in zip(self._phase(), self.neighbours(self.domain.plain(2, 1)), strict=False):
                self.attempt(call)
        else:
            fullest = self._vary(plain)
            self._try_least(plain)
            deep = self.repair(self.domain.plain(_HIGH_RANK, 1), patience=_HASTY) or plain
            self._walk([plain, fullest, deep], effort)
            self._nudge(deep, effort)
            self._try_extreme_numbers()
            self._probe_boundaries()
            self._enlarge(plain, fullest)
            self._try_dimensions([plain, fullest, deep])
        return Exploration(tuple(trial for trial in self._trials.values() if trial.is_made))

    def _phase(self, effort: float = 1) -> Iterator[None]:
        """Goes on until a share of the budget is spent."""
        end = self._work + _PHASE_STEPS * effort * SHARE_OF_BUDGET.get()
        while self._work < end:
            yield

    def _first_guesses(self) -> Iterator[Call]:
        guesses = [self.domain.plain(rank, number) for rank, number in _FIRST_GUESSES]
        yield from dict.fromkeys(guesses)
        if not any(trial.is_rejected for trial in self._trials.values()):
            return
        for restart in range(_RESTARTS):
            call = self._random.choice(guesses)
            for _ in range(1 + restart % 4):
                call, _ = self._mutated(call)
            yield call

    def _mutated(self, call: Call) -> tuple[Call, Path | None]:
        """Each place is as likely as any other, however many values it can have."""
        if not (places := self._places(call)):
            return call, None
        change = self._random.choice(self._random.choice(places))
        return call.with_value(change.path, change.value), change.path

    def _vary(self, plain: Trial) -> Trial:
        """Tries every single change, and every change of each option. Returns a call with all options."""
        with_option: dict[Path, Trial] = {}
        fullest = plain
        for _, change in zip(self._phase(2), self.domain.changes(plain.call), strict=False):
            trial = self._changed(plain, change)
            if trial and plain.call.at(change.path) is None:
                with_option.setdefault(change.path, trial)
                if fullest.call.at(change.path) is None:
                    fullest = self._changed(fullest, change) or fullest
            elif trial and type(plain.call.at(change.path)) is not type(change.value):
                with_option.setdefault(change.path, trial)
        for call in self.neighbours(plain.call):
            self.attempt(call)
        inner = (
            (trial, change)
            for path, trial in with_option.items()
            for change in self.domain.changes(trial.call)
            if change.path[: len(path)] == path
        )
        for _, (trial, change) in zip(self._phase(2), inner, strict=False):
            self._changed(trial, change)
        return fullest

    def _try_least(self, plain: Trial) -> None:
        """Around the smallest call every rank and size is at its limit at once."""
        least = shrink(plain.call, lambda call: self.attempt(call).is_accepted)
        for change in chain(*self._places(least)):
            self.attempt(least.with_value(change.path, change.value))

    def _changed(self, trial: Trial, change: Change) -> Trial | None:
        call = trial.call.with_value(change.path, change.value)
        if not change.is_ordinary:
            return self.repair(call, patience=0)
        if trial.call.at(change.path) is None:
            return self._added(call, change.path, _PATIENT)
        is_item = isinstance(change.path[-1], int) and len(change.path) > 1
        return self.repair(call, change.path, _HASTY // 2 if is_item else _HASTY * 2)

    def _added(self, call: Call, path: Path, patience: int) -> Trial | None:
        """A new operand or list is only a guess, so it is the first thing to repair."""
        return self.repair(call, None if type(call.at(path)) in (Tensor, tuple) else path, patience)

    def _try_extreme_numbers(self) -> None:
        """What becomes of a number depends on the way through the steps, such as its data type's."""
        pairs = ((trial, c) for trial in list(self._novel) for c in self.domain.changes(trial.call))
        for _, (trial, change) in zip(self._phase(), pairs, strict=False):
            if change.is_extreme_number:
                self._changed(trial, change)

    def _walk(self, starts: list[Trial], effort: int) -> None:
        """Wanders among the accepted calls, where options meet and sizes differ."""
        places = max(len(self._places(start.call)) for start in starts)
        current = starts[0]
        for turn, _ in zip(range(effort * (places**2 // 2 + 4 * places)), self._phase(effort), strict=False):
            if turn % 25 == 0:
                current = self._random.choice([*starts, self._random.choice(self._novel or starts)])
            call, path = self._mutated(current.call)
            is_added = path and current.call.at(path) is None
            trial = self._added(call, path, _HASTY) if path and is_added else self.repair(call, path, _HASTY)
            current = trial if trial and trial.is_small else current

    def _nudge(self, first: Trial, effort: int) -> None:
        """Moves each number of the most varied calls by one, which shows a check that reads the wrong one."""
        small = [trial for trial in self._trials.values() if trial.is_accepted and trial.is_small]
        by_variety = sorted(small, key=lambda trial: -_variety(trial.call))
        by_options = {frozenset(trial.call.options()): trial for trial in reversed(by_variety)}
        chosen = [first, *sorted(by_options.values(), key=by_variety.index), *by_variety[: 4 * effort]]
        nudged = (
            trial.call.with_value(path, value + step)
            for trial in chosen
            for path, value in reversed(trial.call.parts)
            for step in ((1, -1) if type(value) is int else ())
            if value + step >= ("shape" in path)
        )
        for _, call in zip(self._phase(effort / 2), nudged, strict=False):
            self.attempt(call)

    def _probe_boundaries(self) -> None:
        """Aims at each comparison of numbers that has not been seen just below, at and just above."""
        aimed: Counter[Feature] = Counter()
        phase = self._phase(2)
        while self._novel:
            trial = self._novel.popleft()
            for context, site, left, right in dict.fromkeys(
                trial.record.comparisons if trial.is_small else ()
            ):
                for offset in (1, 0, -1) if is_whole(left) and is_whole(right) else ():
                    feature = context, -site, offset
                    if feature not in self._features and aimed[feature] < 2 and next(phase, False) is None:
                        aimed[feature] += 1
                        self._aim(trial.call, feature, left, right)

    def _aim(self, call: Call, feature: Feature, left: int, right: int) -> None:
        hints, offset = Hints(call), feature[2]
        guesses = chain(
            hints.substituted(left, right + offset),
            hints.substituted(right, left - offset),
            hints.indirect(left, right + offset),
        )
        for guess in islice(guesses, _HASTY):
            if feature in self.attempt(guess).record.features:
                changed = (path for path, value in reversed(guess.parts) if call.at(path) != value)
                self.repair(guess, next(changed, None), _HASTY)
                return

    def _enlarge(self, plain: Trial, fullest: Trial) -> None:
        """Scales small calls up to the limit of their operands, and then tries to make the output grow."""
        small = [t for t in self._trials.values() if t.is_accepted and t.is_small and has_sizes(t.call)]
        tiny = self._tiny(plain.call)
        narrow, *others = self._retyped(tiny)
        bases = [
            narrow,
            self._tiny(without_extras(fullest.call)),
            max(small, key=growth, default=plain).call,
            *others,
        ]
        for _, (call, path) in zip(
            self._phase(2), chain(*map(enlargements, dict.fromkeys(bases))), strict=False
        ):
            huge = self.repair(call, path, _HASTY // 2)
            if huge and is_nearly_too_large(huge):
                for change in chain(*self._places(huge.call)):
                    if is_step_up(huge.call, change):
                        self.repair(huge.call.with_value(change.path, change.value), change.path, _HASTY // 2)

    def _try_dimensions(self, starts: list[Trial]) -> None:
        """Puts each kind of dimension that input() takes in each place of calls that take every way."""
        kinds = [empty, *(dynamic_kinds(self.caller) if self._dynamic else ())]
        kinds = [kind for kind in kinds if self.caller.can_make(probe(self.caller, kind))]
        corpus = Exploration(tuple(self._trials.values())).corpus if kinds else ()
        ways = {frozenset(t.record.steps): t for t in reversed(corpus) if t.is_accepted and t.is_small}
        calls = [trial.call for trial in (*starts, *reversed(ways.values()))]
        for kind in kinds:
            changed = (
                v for call in dict.fromkeys([self._tiny(calls[0]), *calls]) for v in variants(call, kind)
            )
            for _, (call, path) in zip(self._phase(2), changed, strict=False):
                self.repair(call, path, _HASTY // 2 if kind is empty else 0)

    def _tiny(self, call: Call) -> Call:
        """The call with the least sizes, at the same ranks and with as many outputs."""
        outputs = len(self.attempt(call).outputs)
        return shrink(call, lambda c: ranks(c) == ranks(call) and len(self.attempt(c).outputs) == outputs > 0)

    def _retyped(self, call: Call) -> list[Call]:
        """The call with its narrowest data types, which allow the most elements, and the widest result."""
        start = self.attempt(call)
        changes = [change for change in chain(*self._places(call)) if change.path[-1] == "data_type"]
        retyped = [start, *filter(None, (self._changed(start, change) for change in changes))]
        narrow, wide = min(retyped, key=width), max(retyped, key=growth)
        nearby = (
            self.attempt(narrow.call.with_value(c.path, c.value)) for c in chain(*self._places(narrow.call))
        )
        grown = max((t for t in nearby if t.is_accepted and has_sizes(t.call)), key=growth, default=narrow)
        return [narrow.call, wide.call, grown.call]


def _variety(call: Call) -> int:
    """How many items differ from the one before them, so that taking one for the other shows."""
    lists = (value for _, value in call.parts if type(value) is tuple)
    return sum(first != second for items in lists for first, second in pairwise(items))
