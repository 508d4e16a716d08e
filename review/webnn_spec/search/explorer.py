"""The search for one method's calls. Budgets count steps, not time, so a seed always gives the same calls."""

from collections import Counter, deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice
from random import Random

from webnn_runtime.limits import MAX_BYTE_LENGTH
from webnn_spec.engine.marks import Feature, Marks
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.corpus import Exploration, variety
from webnn_spec.search.dimensions import dynamic_kinds, empty, probe, variants
from webnn_spec.search.domain import EXTREME, Change, Domain
from webnn_spec.search.haste import SHARE_OF_BUDGET
from webnn_spec.search.largest import enlargements
from webnn_spec.search.mutators import Variant, nudged, other_origins, other_types
from webnn_spec.search.repairing import Hints, is_whole, repair
from webnn_spec.search.shrinker import shrink
from webnn_spec.search.trials import Caller, Trial

PATIENT, HASTY = 80, 14
_FIRST_GUESSES = [(rank, number) for rank in (2, 1, 3, 4) for number in (1, 0, 2)]
_STEPS_PER_CALL = 30  # what making a call costs, beyond the steps that it runs
_PHASE_STEPS = 90_000
_RESTARTS = 60
_HIGH_RANK = 4
_DISTINCT_SIZES = range(2, 8)
_LONGEST_LIST = 10_000


class Search:
    """`reference` must be instrumented. Only with `dynamic` may a shape hold other things than sizes."""

    def __init__(self, reference: Reference, method: str, seed: int = 0, *, dynamic: bool = False) -> None:
        self.caller = Caller(reference)
        self.domain = Domain(reference, method)
        self._random, self._dynamic = Random(seed), dynamic
        self._trials: dict[Call, Trial] = {}
        self._ways: set[tuple[Marks, bool]] = set()
        self._features: set[Feature] = set()
        self._passed: set[Feature] = set()
        self._novel: deque[Trial] = deque()
        self._places = lru_cache(maxsize=4)(self.domain.ordinary_changes)
        self._work = 0

    @property
    def found(self) -> Exploration:
        """All the calls that have been made so far."""
        return Exploration(tuple(trial for trial in self._trials.values() if trial.is_made))

    @property
    def failures(self) -> list[Trial]:
        """The trials in which an open builder or an operand could not be made."""
        return [t for t in self._trials.values() if not t.is_made and t.call.builder == "open"]

    def attempt(self, call: Call) -> Trial:
        trial = self._trials.get(call)
        if trial is None:
            trial = self._trials[call] = self.caller.attempt(call)
            self._work += _STEPS_PER_CALL + trial.record.work
            if (way := (trial.record, trial.error is None)) not in self._ways:
                self._ways.add(way)
                self._features |= trial.record.features
                if trial.is_accepted and not trial.record.features <= self._passed:
                    self._passed |= trial.record.features
                    self._novel.append(trial)
        return trial

    def forget_beyond(self, count: int) -> bool:
        """Drops the trials if there are more than so many, for a caller that only wants their outcomes."""
        if is_full := len(self._trials) > count:
            self._trials, self._ways, self._novel = {}, set(), deque()
        return is_full

    def repair(self, call: Call, keep: Path | None = None, patience: int = PATIENT) -> Trial | None:
        trial = repair(self.attempt, call, keep, patience)
        return trial if trial.is_accepted else None

    def try_each(self, changed: Iterable[Variant], patience: int = 0, effort: float = 1) -> None:
        """Makes and repairs each call, until a share of the budget is spent."""
        for _, (call, keep) in zip(self._phase(effort), changed, strict=False):
            self.repair(call, keep, patience)

    def plainest(self) -> Trial | None:
        """An accepted call with as few options as possible."""
        guesses = zip(self._phase(), self._first_guesses(), strict=False)
        return next(filter(None, (self.repair(guess) for _, guess in guesses)), None)

    def neighbours(self, call: Call) -> Iterator[Call]:
        changes = sorted(self.domain.changes(call), key=lambda change: not change.is_ordinary)
        others = [call.with_value(change.path, change.value) for change in changes]
        others += other_types(call, self.domain.data_types)
        others += [replace(call, builder="built"), replace(call, builder="lost")]
        others += [replace(call, arguments=call.arguments[:-count]) for count in (1, 2)]
        return (other for other in dict.fromkeys(others) if other != call)

    def explore(self, effort: int = 1, most_bytes: int = MAX_BYTE_LENGTH) -> Exploration:
        """Operands grow up to `most_bytes`, in search of an output that is too large."""
        if (plain := self.plainest()) is None:
            self.try_each((call, None) for call in self.neighbours(self.domain.plain(2, 1)))
            return self.found
        fullest = self._vary(plain)
        # Around the smallest call every rank and size is at its limit at once.
        least = shrink(plain.call, lambda call: self.attempt(call).is_accepted)
        self.try_each(change.made(least) for change in chain(*self._places(least)))
        deep = self.repair(self.domain.plain(_HIGH_RANK, 1), patience=HASTY) or plain
        self.walk([plain, fullest, deep], effort)
        self.try_each(chain(*(nudged(t.call) for t in (deep, *self._most_varied(effort)))), effort=effort / 2)
        # What becomes of a number depends on the way through the steps, such as its data type's.
        ways = [trial.call for trial in self._novel]
        self.try_each(c.made(call) for call in ways for c in self.domain.changes(call) if c.kind == EXTREME)
        self._probe_boundaries()
        growing = max((t for t in self.found.accepted if t.is_small), key=_growth_of_sizes, default=plain)
        self.enlarge([plain, fullest, growing], most_bytes)
        self._try_dimensions([plain, fullest, deep])
        return self.found

    def walk(self, starts: list[Trial], effort: float) -> None:
        """Wanders among the accepted calls, where options meet and sizes differ."""
        places = max(len(self._places(start.call)) for start in starts)
        current, turns = starts[0], int(effort * (places**2 // 2 + 4 * places))
        for turn, _ in zip(range(turns), self._phase(effort), strict=False):
            if turn % 25 == 0:
                current = self._random.choice([*starts, self._random.choice(self._novel or starts)])
            trial = (change := self._random_change(current.call)) and self.changed(current, change)
            current = trial if trial and trial.is_small else current

    def changed(self, trial: Trial, *changes: Change) -> Trial | None:
        """The call with each of the changes in turn, and repaired around it."""
        found: Trial | None = trial
        for change in changes:
            found = found and self._changed(found, change, HASTY)
        return found

    def with_distinct_sizes(self, trial: Trial) -> Trial:
        """A call like this one whose numbers differ wherever they can, so that no two can be confused."""
        for path in trial.call.values_of(int):
            numbers, form = [*trial.call.values_of(int).values()], dict(trial.call.parts).keys()
            if (number := trial.call.at(path)) <= 1 or numbers.count(number) > 1:
                rarest = sorted(_DISTINCT_SIZES, key=numbers.count)[:3]
                others = (self.changed(trial, Change(path, size, is_ordinary=True)) for size in rarest)
                alike = (t for t in others if t and t.is_small and dict(t.call.parts).keys() == form)
                trial = next((other for other in alike if variety(other) > variety(trial)), trial)
        return trial

    def vary_origins(self, sites: Container[int]) -> list[Trial]:
        """The new trials on operands that are no fresh inputs, and around those that make a site differ."""
        self.plainest()
        known, seen, small = (
            len(self._trials),
            set(self._features),
            [t for t in self.found.accepted if t.is_small],
        )
        fullest = max(small, key=lambda trial: len(trial.call.objects), default=None)
        pending = [*small[:1], *(self.least(trial) for trial in (*small[:1], fullest) if trial)]
        for _, start in zip(self._phase(), pending, strict=False):
            for trial in map(self.attempt, other_origins(start.call)):
                if any(site in sites for _, site, _ in trial.record.features - seen):
                    seen |= trial.record.features
                    pending.append(trial)
                    self._vary(trial)
        return list(self._trials.values())[known:]

    def with_each_type(self, trial: Trial) -> list[Trial]:
        """The call with each combination of data types that is accepted."""
        found = [trial]
        for one in found:
            retyped = map(self.attempt, other_types(one.call, self.domain.data_types))
            found += [other for other in dict.fromkeys(retyped) if other.is_accepted and other not in found]
        return found

    def enlarge(self, bases: Iterable[Trial], most_bytes: int, effort: float = 1) -> None:
        """From the least sizes of each call: in its narrowest data types, and with its widest result."""

        def starts(base: Trial) -> list[Trial]:
            retyped = self.with_each_type(self.least(base))
            retyped.sort(key=lambda trial: sum(tensor.element_size for tensor in trial.call.tensors()))
            return list(dict.fromkeys([retyped[0], max(retyped, key=lambda trial: trial.growth)]))

        repaired = partial(self.repair, patience=HASTY // 2)
        tries = (
            enlargements(one, repaired, most_bytes) for base in dict.fromkeys(bases) for one in starts(base)
        )
        deque(zip(self._phase(effort), chain.from_iterable(tries), strict=False), maxlen=0)

    def _phase(self, effort: float = 1) -> Iterator[None]:
        """Goes on until a share of the budget is spent."""
        end = self._work + _PHASE_STEPS * effort * SHARE_OF_BUDGET.get()
        while self._work < end:
            yield

    def _first_guesses(self) -> Iterator[Call]:
        guesses = [self.domain.plain(rank, number) for rank, number in _FIRST_GUESSES]
        yield from dict.fromkeys(guesses)
        for restart in range(_RESTARTS if any(trial.is_rejected for trial in self._trials.values()) else 0):
            call = self._random.choice(guesses)
            for _ in range(1 + restart % 4):
                call = change.made(call)[0] if (change := self._random_change(call)) else call
            yield call

    def _random_change(self, call: Call) -> Change | None:
        """Each place is as likely as any other, however many values it can have."""
        places = self._places(call)
        return self._random.choice(self._random.choice(places)) if places else None

    def _vary(self, plain: Trial) -> Trial:
        """Tries every single change, and every change of each option. Returns a call with all options."""
        with_option: dict[Path, Trial] = {}
        fullest = plain
        for _, change in zip(self._phase(2), self.domain.changes(plain.call), strict=False):
            trial = self._changed(plain, change)
            if trial and type(plain.call.at(change.path)) is not type(change.value):
                with_option.setdefault(change.path, trial)
                if fullest.call.at(change.path) is None:
                    fullest = self._changed(fullest, change) or fullest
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

    def _changed(self, trial: Trial, change: Change, patience: int = 0) -> Trial | None:
        call, path = change.made(trial.call)
        if not change.is_ordinary:
            return self.repair(call, patience=0)
        if trial.call.at(path) is None:
            # A new operand or list is only a guess, so it is the first thing to repair.
            return self.repair(
                call, None if type(change.value) in (Tensor, tuple) else path, patience or PATIENT
            )
        is_item = isinstance(path[-1], int) and len(path) > 1
        return self.repair(call, path, patience or (HASTY // 2 if is_item else HASTY * 2))

    def _most_varied(self, effort: int) -> list[Trial]:
        """For each set of options the call with the most different numbers, and some more."""
        small = (trial for trial in self.found.accepted if trial.is_small)
        by_variety = sorted(small, key=lambda trial: variety(trial)[::-1], reverse=True)
        by_options = {frozenset(trial.call.options()): trial for trial in reversed(by_variety)}
        return [*sorted(by_options.values(), key=by_variety.index), *by_variety[: 4 * effort]]

    def _probe_boundaries(self) -> None:
        """Aims at each comparison of numbers that has not been seen just below, at and just above."""
        aimed: Counter[Feature] = Counter()
        phase = self._phase(2)
        while self._novel:
            trial = self._novel.popleft()
            for (context, site), (left, right) in dict.fromkeys(trial.comparisons if trial.is_small else ()):
                for offset in (1, 0, -1) if is_whole(left) and is_whole(right) else ():
                    feature = context, -site, offset
                    if feature not in self._features and aimed[feature] < 2 and next(phase, False) is None:
                        aimed[feature] += 1
                        self._aim(trial.call, feature, left, right)

    def _aim(self, call: Call, feature: Feature, left: int, right: int) -> None:
        hints, offset = Hints(call), feature[2]
        guesses = chain(
            hints.substituted(left, right + offset, _LONGEST_LIST),
            hints.substituted(right, left - offset, _LONGEST_LIST),
            hints.indirect(left, right + offset),
        )
        for guess in islice(guesses, HASTY):
            if feature in self.attempt(guess).record.features:
                changed = (path for path, value in reversed(guess.parts) if call.at(path) != value)
                self.repair(guess, next(changed, None), HASTY)
                return

    def _try_dimensions(self, starts: list[Trial]) -> None:
        """Puts each kind of dimension that input() takes in each place of calls that take every way."""
        kinds = [empty, *(dynamic_kinds(self.caller) if self._dynamic else ())]
        for kind in (kind for kind in kinds if self.caller.can_make(probe(self.caller, kind))):
            small = (t for t in reversed(self.found.corpus) if t.is_accepted and t.is_small)
            varied = [trial for trial in self._most_varied(1) if not trial.call.is_dynamic][-4:]
            ways = {trial.steps: trial for trial in small if not trial.call.is_dynamic}
            trials = dict.fromkeys([self.least(starts[0]), *starts, *reversed(ways.values()), *varied])
            changed = (variant for trial in trials for variant in variants(trial.call, kind))
            self.try_each(changed, HASTY // 2 if kind is empty else 0, effort=2)

    def least(self, trial: Trial) -> Trial:
        """The call with the least sizes, at the same ranks and with as many outputs."""

        def is_alike(call: Call) -> bool:
            ranks = ([len(tensor.shape) for tensor in one.tensors()] for one in (call, trial.call))
            return next(ranks) == next(ranks) and len(self.attempt(call).outputs) == len(trial.outputs)

        return self.attempt(shrink(trial.call, is_alike))


def _growth_of_sizes(trial: Trial) -> float:
    """A scalar has no size that could be raised."""
    return trial.growth * all(tensor.shape for tensor in trial.call.tensors()[:1])
