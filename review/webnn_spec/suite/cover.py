"""Picks few candidates that reach all goals between them."""

import heapq
from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from typing import TypeVar

T = TypeVar("T")
Goals = Set[Hashable]


def cover(
    goals: Mapping[T, Goals], reached: set[Hashable], accept: Callable[[T], bool] = lambda _: True
) -> Iterator[T]:
    """Each time, the candidate that adds most to `reached`; of equals, the first. `accept` may refuse it."""
    candidates = list(goals)
    queue = [(-len(goals[candidate]), position) for position, candidate in enumerate(candidates)]
    heapq.heapify(queue)
    while queue:
        promised, position = heapq.heappop(queue)
        candidate = candidates[position]
        gain = len(goals[candidate] - reached)
        if 0 < gain < -promised:
            heapq.heappush(queue, (-gain, position))
        elif gain and accept(candidate):
            reached |= goals[candidate]
            yield candidate
