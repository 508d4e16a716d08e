"""Where an edited step is proved to compute the number that it did before, the old term takes its place.

All that follows from that number is then the same term on both sides, and cancels out.
"""

from collections.abc import Hashable, Mapping

from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.solver import BUDGET, NoValues, solve
from webnn_spec.prover.terms import Bool
from webnn_spec.prover.values import Number

_MOST_FAILURES = 5
_BUDGET = BUDGET // 16


class Alignment:
    """`stored` has the numbers that went into each place, in order. `earlier` has the other side's."""

    def __init__(self, earlier: Mapping[Hashable, list[Number]] | None = None, assumed: Bool = True) -> None:
        self.stored: dict[Hashable, list[Number]] = {}
        self._earlier, self._assumed = earlier or {}, assumed
        self._failed: set[Hashable] = set()

    def aligned(self, place: Hashable, value: Number, here: Bool) -> Number:
        own = self.stored.setdefault(place, [])
        for other in self._earlier.get(place, [])[len(own) : len(own) + 1]:
            is_worth_asking = place not in self._failed and len(self._failed) < _MOST_FAILURES
            if is_worth_asking and other != value and other.is_float == value.is_float:
                differs = t.both(self._assumed, here, t.negation(ar.is_same(value, other)))
                if solve(differs, _BUDGET, 0) is NoValues.IMPOSSIBLE:
                    value = other
                else:
                    self._failed.add(place)
        own.append(value)
        return value
