"""The digest of a run's events, for searches and coverage, where a whole log would take too long."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from webnn_runtime.infra import List
from webnn_runtime.probe import COMPARISONS, PASS_ON, Listener

Feature = tuple[int, int, int]

NUMBERS = (int, float, Fraction)
_NEAR = 2
_ENTER, _LEAVE = "enter", "leave"
_LONGEST_KEPT = 2000


class Marks:
    """The way that a run took. Runs that took the same way may share it, so nothing changes it.

    `steps` says how often it took each step, by its site. A context stands for the chain of steps that has
    called the current algorithm. `compared_at` has the context and the site of each comparison of values.

    A feature is a context, a site and an outcome. For numbers that are compared, the outcome is also
    their distance, up to `_NEAR`, under the site's negative.
    """

    def __init__(self, events: Iterable[Any] = ()) -> None:
        steps: dict[int, int] = {}
        features: set[Feature] = set()
        self.compared_at: list[tuple[int, int]] = []
        context, step, callers = 0, 0, []
        for event in events:
            if type(event) is int:
                step, steps[event] = event, steps.get(event, 0) + 1
            elif event is _ENTER:
                callers.append((context, step))
                context = (context * 8191 + step) % (2**61 - 1)
            elif event is _LEAVE:
                context, step = callers.pop()
            elif len(event) == 2:
                features.add((context, *event))
            else:
                site, holds, apart = event
                self.compared_at.append((context, site))
                if holds is not None:
                    features.add((context, site, holds))
                if apart is not None:
                    features.add((context, -site, apart))
        self.steps, self.features, self.work = steps, features, sum(steps.values())
        self.outcomes = frozenset([(site, bool(holds)) for _, site, holds in features if site > 0])


_kept_marks = lru_cache(maxsize=1024)(Marks)


class Tape(Listener):
    """Only lists a run's events, since most runs of a search take a way whose `Marks` are known already.

    `compared` has the two values of each comparison.
    """

    assign = PASS_ON

    def __init__(self) -> None:
        self._events: list[Any] = []
        self.step = self._events.append  # type: ignore[method-assign]
        self.compared: list[tuple[Any, Any]] = []

    def marks(self) -> Marks:
        events = self._events
        return Marks(events) if len(events) > _LONGEST_KEPT else _kept_marks(tuple(events))

    def enter(self, site: int, arguments: tuple[Any, ...]) -> None:
        self._events.append(_ENTER)
        if len(arguments) == 2 and type(arguments[0]) is List and type(arguments[1]) is List:
            # An algorithm of two lists compares them in some way: for equality, or to broadcast them.
            self._events.append((site, None, None))
            self.compared.append((tuple(arguments[0]), tuple(arguments[1])))

    def leave(self, result: Any, error: BaseException | None) -> None:
        self._events.append(_LEAVE)

    def branch(self, site: int, value: Any) -> bool:
        holds = bool(value)
        self._events.append((site, holds))
        return holds

    condition = branch

    def compare(self, site: int, left: Any, relation: str, right: Any) -> bool:
        holds, kind = bool(COMPARISONS[relation](left, right)), type(left)
        if kind in NUMBERS and type(right) in NUMBERS:
            if left > right:
                apart = 1 if left <= right + 1 else _NEAR
            else:
                apart = 0 if left == right else -1 if left >= right - 1 else -_NEAR
            self._events.append((site, holds, apart))
            self.compared.append((left, right))
        elif kind is type(right) and (kind is str or kind is List):
            self._events.append((site, holds, None))
            self.compared.append((left, right) if kind is str else (tuple(left), tuple(right)))
        else:
            self._events.append((site, holds))
        return holds
