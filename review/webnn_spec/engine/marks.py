"""The digest of a run's events, for searches and coverage, where a whole log would take too long."""

from array import array
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from webnn_generator.syntax.immutable import cached_property
from webnn_runtime.infra import List
from webnn_runtime.probe import COMPARISONS, PASS_ON, Listener

Feature = tuple[int, int, int]

NUMBERS = (int, float, Fraction)
_NEAR = 2
_LONGEST_KEPT = 2000

# An event is a step's site, or else the negative of a site times `_CODES`, plus a code for what happened.
_CODES = 32
_ENTER, _LEAVE, _FAILS, _HOLDS, _OF_TWO_LISTS = -30, -31, 0, 1, 2
# A comparison has one of these codes if it fails, and the next if it holds. Numbers have two for a distance.
_OF_OTHERS, _OF_EQUAL_NUMBERS = 4, 16


class Marks:
    """The way that a run took. Runs that took the same way may share it, so nothing changes it.

    `steps` says how often it took each step, by its site. A context stands for the chain of steps that has
    called the current algorithm. `compared_at` has the context and the site of each comparison of values.

    A feature is a context, a site and an outcome. For numbers that are compared, the outcome is also
    their distance, up to `_NEAR`, under the site's negative.
    """

    def __init__(self, events: Iterable[int] = ()) -> None:
        steps: dict[int, int] = {}
        features: list[Feature] = []
        self.compared_at: list[tuple[int, int]] = []
        context, step, callers = 0, 0, []
        for event in events:
            if event > 0:
                step, steps[event] = event, steps.get(event, 0) + 1
            elif event == _ENTER:
                callers.append((context, step))
                context = (context * 8191 + step) % (2**61 - 1)
            elif event == _LEAVE:
                context, step = callers.pop()
            else:
                shown, compared_at = _meaning(context, event)
                features += shown
                self.compared_at += compared_at
        self.steps, self.features, self.work = steps, frozenset(features), sum(steps.values())

    @cached_property
    def outcomes(self) -> frozenset[tuple[int, bool]]:
        return outcomes_in(self.features)


def outcomes_in(features: Iterable[Feature]) -> frozenset[tuple[int, bool]]:
    """How each condition came out, by its site."""
    return frozenset([(site, bool(outcome)) for _, site, outcome in features if site > 0])


@lru_cache(maxsize=2**14)
def _meaning(context: int, event: int) -> tuple[list[Feature], list[tuple[int, int]]]:
    """An event's features, and its place if it compares values."""
    site, code = divmod(-event, _CODES)
    features = [] if code == _OF_TWO_LISTS else [(context, site, code % 2)]
    if code > _OF_OTHERS + 1:
        features.append((context, -site, (code - _OF_EQUAL_NUMBERS) // 2))
    return features, [(context, site)] * (code > _HOLDS)


@lru_cache(maxsize=1024)
def _kept_marks(events: bytes) -> Marks:
    return Marks(array("q", events))


class Tape(Listener):
    """Only lists a run's events, since most runs of a search take a way whose `Marks` are known already.

    `compared` has the two values of each comparison, one after the other.
    """

    assign = PASS_ON

    def __init__(self) -> None:
        self._events: list[int] = []
        self.step = self._events.append  # type: ignore[method-assign]
        self.compared: list[Any] = []

    def marks(self) -> Marks:
        events = self._events
        return Marks(events) if len(events) > _LONGEST_KEPT else _kept_marks(array("q", events).tobytes())

    def enter(self, site: int, arguments: tuple[Any, ...]) -> None:
        self._events.append(_ENTER)
        if len(arguments) == 2 and type(arguments[0]) is List and type(arguments[1]) is List:
            # An algorithm of two lists compares them in some way: for equality, or to broadcast them.
            self._events.append(-site * _CODES - _OF_TWO_LISTS)
            self.compared += tuple(arguments[0]), tuple(arguments[1])

    def leave(self, result: Any, error: BaseException | None) -> None:
        self._events.append(_LEAVE)

    def branch(self, site: int, value: Any) -> bool:
        if value:
            self._events.append(-site * _CODES - _HOLDS)
            return True
        self._events.append(-site * _CODES)
        return False

    condition = branch

    def compare(self, site: int, left: Any, relation: str, right: Any) -> bool:
        holds, kind, code = bool(COMPARISONS[relation](left, right)), type(left), _FAILS
        if kind in NUMBERS and type(right) in NUMBERS:
            if left > right:
                distance = 1 if left <= right + 1 else _NEAR
            else:
                distance = 0 if left == right else -1 if left >= right - 1 else -_NEAR
            code = _OF_EQUAL_NUMBERS + 2 * distance
            self.compared += left, right
        elif kind is type(right) and (kind is str or kind is List):
            code = _OF_OTHERS
            self.compared += (left, right) if kind is str else (tuple(left), tuple(right))
        self._events.append(-site * _CODES - code - holds)
        return holds
