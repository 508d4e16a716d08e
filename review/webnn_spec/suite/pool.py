"""The calls from which an operator's cases are chosen: the search's, with more around a few rich ones."""

from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import combinations, product, takewhile
from typing import NamedTuple

from webnn_generator.core.nodes import Effect, Intrinsic
from webnn_generator.syntax.immutable import cached_method
from webnn_generator.syntax.walk import find
from webnn_runtime.webidl import types
from webnn_spec.engine.reference import Reference
from webnn_spec.search.calls import Call
from webnn_spec.search.corpus import cover, variety
from webnn_spec.search.domain import DOWN, EXTREME, UP, Change
from webnn_spec.search.explorer import HASTY, Search
from webnn_spec.search.mutators import other_ranks, scaled
from webnn_spec.search.signature import item_type, takes_any_number
from webnn_spec.search.trials import Trial
from webnn_spec.suite.casts import alike_when_cast
from webnn_spec.suite.goals import forms
from webnn_spec.suite.options import Settings

# A suite keeps clear of the limits that each implementation sets for itself. The rank is one more than any
# table requires, so that a cell "to N" is told from a cell "to 5".
MOST_RANK = 6
MOST_BYTES = 2**24
_PLAIN_RANKS = (2, 3, 4)
_LONGEST_COUNT = 12
_SHORT = 2


class Mistake(NamedTuple):
    """The `change` that makes a rejected call of an `accepted` one."""

    accepted: Trial
    change: Change


class Pool:
    """`bases` take every way through the steps between them, with sizes that differ. The plainest is first.

    `casts` are calls with two numbers that become equal when they are cast.
    """

    def __init__(self, reference: Reference, operator: str) -> None:
        self.search = Search(reference, operator)
        self.signature, self.settings = self.search.domain, Settings(self.search.domain)
        self._refusals_by_host = _refusals_by_host(reference)
        self.variety = cache(variety)
        self.forms = cache(partial(forms, signature=self.signature))
        self.bases: list[Trial] = []
        self.casts: list[Trial] = []
        self.mistakes: dict[Trial, list[Mistake]] = {}

    def fill(self) -> "Pool":
        self.search.explore(most_bytes=MOST_BYTES)
        if ordinary := self.ordinary():
            self._widen(ordinary)
        return self

    @cached_method
    def can_assert(self, trial: Trial) -> bool:
        """Whether the text alone decides how the call ends, and a case can say so."""
        call = trial.call
        is_decided = trial.is_accepted or (
            trial.is_rejected and trial.covered.isdisjoint(self._refusals_by_host)
        )
        is_modest = all(
            len(t.shape) <= MOST_RANK and t.byte_length <= MOST_BYTES for t in (*call.objects, *trial.outputs)
        )
        has_label = call.at((len(call.arguments) - 1, self.signature.label)) is not None
        return trial.is_made and call.is_builder_only and is_decided and is_modest and not has_label

    def trials(self) -> list[Trial]:
        """Those that can be asserted, from the simplest."""
        return sorted(filter(self.can_assert, self.search.found.trials), key=lambda trial: trial.call.size)

    def ordinary(self) -> list[Trial]:
        """The small accepted calls with every argument and no odd number, from the simplest."""
        small = (t for t in self.search.found.accepted if t.is_small and self._is_ordinary(t.call))
        return sorted(filter(self.can_assert, small), key=lambda trial: trial.call.size)

    def is_required(self, trial: Trial) -> bool:
        return self.signature.is_required(trial.call, trial.outputs)

    def _is_ordinary(self, call: Call) -> bool:
        for path, member in self.signature.members.items():
            items = value if type(value := call.at(path)) is tuple else [value] * (value is not None)
            if any(type(n) is not int for n in items) and isinstance(
                item_type(member.type, value), types.Integer
            ):
                return False
        return len(call.arguments) == len(self.signature.arguments)

    def _widen(self, ordinary: list[Trial]) -> None:
        search = self.search
        usual = [
            t for t in ordinary if all(len(x.shape) in _PLAIN_RANKS for x in t.call.objects[:1])
        ] or ordinary
        plain = search.with_distinct_sizes(search.plainest() or usual[0])
        alike = [t for t in (*usual, *ordinary) if _types(t) <= _types(plain)]
        fullest = search.with_distinct_sizes(
            max(alike or usual, key=lambda t: (t in usual, len(t.call.options()), variety(t)))
        )
        others = cover({trial: trial.covered for trial in alike}, {*plain.covered, *fullest.covered})
        self.bases = bases = list(dict.fromkeys([plain, fullest, *map(search.with_distinct_sizes, others)]))
        wanted = list(self.settings.combinations(ordinary))
        for start in bases[:2]:
            search.try_each(other_ranks(start.call, MOST_RANK), HASTY)
            for changes in wanted:
                search.changed(start, *changes)
        for start in self._of_each_length():
            for changes in (changes for changes in wanted if len(changes) == 1):
                search.changed(start, *changes)
        # One list can override another, or pin its numbers down.
        lists = (path for path in fullest.call.options() if type(fullest.call.at(path)) is tuple)
        lacking = (search.changed(fullest, Change(path, None, is_ordinary=True)) for path in lists)
        rich = [*bases, *map(search.with_distinct_sizes, filter(None, lacking))]
        search.walk(rich, effort=1)
        for calls in (calls for base in bases for calls in scaled(base.call)):
            list(takewhile(self.can_assert, map(search.attempt, calls)))
        search.enlarge(bases, MOST_BYTES, effort=3)
        self.casts = [trial for trial in map(search.attempt, self._casts(plain)) if trial.is_accepted]
        # The checks of an option, or of two lists against each other, read best with little else.
        least = {path: t for t in reversed(usual) for path in t.call.options() if t.call.at(path) != ()}
        of_lists = (pair for pair in wanted if [type(change.value) for change in pair] == [tuple, tuple])
        few = [*least.values(), *filter(None, (search.changed(plain, *pair) for pair in of_lists))]
        for base in dict.fromkeys([*map(search.with_distinct_sizes, few), *rich]):
            self._make_mistakes(base)

    def _of_each_length(self) -> list[Trial]:
        """The simplest call with each short shape or list in each place, and with sizes that differ."""
        found = {
            (path, len(items)): trial
            for trial in reversed(self.ordinary())
            for path, items in trial.call.values_of(tuple).items()
            if len(items) <= _SHORT
        }
        return list(map(self.search.with_distinct_sizes, dict.fromkeys(found.values())))

    def _casts(self, plain: Trial) -> Iterator[Call]:
        paths = [path for path, member in self.signature.members.items() if takes_any_number(member)]
        for trial, pair in product(self.search.with_each_type(plain), combinations(paths, 2)):
            for numbers, order in product(alike_when_cast(trial.outputs[0].data_type), (pair, pair[::-1])):
                yield trial.call.with_values(dict(zip(order, numbers, strict=True)))

    def _make_mistakes(self, base: Trial) -> None:
        """A number is counted up or down until the call is rejected."""
        for change in (c for c in self.signature.changes(base.call) if c.kind not in ("", EXTREME)):
            accepted, step = base, (change.kind == UP) - (change.kind == DOWN)
            for count in range(_LONGEST_COUNT if step else 1):
                value = change.value + count * step if step else change.value
                trial = self.search.attempt(base.call.with_value(change.path, value))
                if trial.is_rejected and (trial.steps or not step):  # Web IDL's limits have their own kinds
                    self.mistakes.setdefault(trial, []).append(Mistake(accepted, change))
                if not (trial.is_accepted and self.can_assert(accepted := trial)):
                    break


@lru_cache(maxsize=1)
def _refusals_by_host(reference: Reference) -> set[tuple[int, bool]]:
    return {
        (position, True)
        for position, site in enumerate(reference.sites)
        if site.kind == "branch" and any(one.effect is Effect.HOST for one in find(site.core, Intrinsic))
    }


def _types(trial: Trial) -> set[str]:
    return {tensor.data_type for tensor in trial.call.tensors()}
