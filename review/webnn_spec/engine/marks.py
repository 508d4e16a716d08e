"""The digest of a run's events, for searches and coverage, where a whole log would take too long."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from webnn_runtime.infra import List
from webnn_runtime.probe import Listener

Feature = tuple[int, int, int]
Comparison = tuple[int, int, Any, Any]

NUMBERS = (int, float, Fraction)
_NEAR = 2


class Marks(Listener):
    """The way that a run took. `steps` says how often it took each, by its site.

    A context stands for the chain of steps that has called the current algorithm.

    A feature is a context, a site and an outcome. For numbers that are compared, the outcome is also
    their distance, up to `_NEAR`, under the site's negative.
    """

    def __init__(self) -> None:
        self.steps: dict[int, int] = {}
        self.features: set[Feature] = set()
        self.comparisons: list[Comparison] = []
        self._context = 0
        self._step = 0
        self._callers: list[tuple[int, int]] = []

    @property
    def outcomes(self) -> set[tuple[int, bool]]:
        return outcomes_in(self.features)

    @property
    def work(self) -> int:
        return sum(self.steps.values())

    def enter(self, site: int, arguments: tuple[Any, ...]) -> None:
        self._callers.append((self._context, self._step))
        self._context = (self._context * 8191 + self._step) % (2**61 - 1)
        if len(arguments) == 2 and type(arguments[0]) is List and type(arguments[1]) is List:
            # An algorithm of two lists compares them in some way: for equality, or to broadcast them.
            self.comparisons.append((self._context, site, tuple(arguments[0]), tuple(arguments[1])))

    def leave(self, site: int, result: Any, error: BaseException | None) -> None:
        self._context, self._step = self._callers.pop()

    def step(self, site: int) -> None:
        self._step = site
        self.steps[site] = self.steps.get(site, 0) + 1

    def branch(self, site: int, taken: bool) -> None:
        self.features.add((self._context, site, taken))

    def condition(self, site: int, holds: bool) -> None:
        self.features.add((self._context, site, holds))

    def compare(self, site: int, left: Any, right: Any, holds: bool) -> None:
        self.features.add((self._context, site, holds))
        if type(left) in NUMBERS and type(right) in NUMBERS:
            self.features.add((self._context, -site, distance(left, right)))
            self.comparisons.append((self._context, site, left, right))
        elif type(left) is List and type(right) is List:
            self.comparisons.append((self._context, site, tuple(left), tuple(right)))
        elif type(left) is str and type(right) is str:
            self.comparisons.append((self._context, site, left, right))


def outcomes_in(features: Iterable[Feature]) -> set[tuple[int, bool]]:
    """How each condition came out, by its site."""
    return {(site, bool(outcome)) for _, site, outcome in features if site > 0}


def distance(left: Any, right: Any) -> int:
    if left == right:
        return 0
    if left > right:
        return 1 if left <= right + 1 else _NEAR
    return -1 if left >= right - 1 else -_NEAR
