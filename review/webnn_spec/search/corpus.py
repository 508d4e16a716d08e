"""What a search has found, and the few trials that stand for all of it."""

import heapq
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from webnn_spec.engine.marks import Marks, outcomes_in
from webnn_spec.engine.values import SMALL_NUMBER, Tagged, Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Trial

T = TypeVar("T")


@dataclass(frozen=True)
class Exploration:
    trials: tuple[Trial, ...]

    @cached_property
    def accepted(self) -> tuple[Trial, ...]:
        return tuple(trial for trial in self.trials if trial.is_accepted)

    @cached_property
    def steps(self) -> set[int]:
        """The sites of the steps that some call has started."""
        return set().union(*(way.steps for way in self._ways))

    @cached_property
    def outcomes(self) -> frozenset[tuple[int, bool]]:
        """The site of each condition, with each way that it has come out."""
        return outcomes_in(set().union(*(way.features for way in self._ways)))

    @cached_property
    def _ways(self) -> list[Marks]:
        return list(dict.fromkeys(trial.record for trial in self.trials))

    @cached_property
    def corpus(self) -> tuple[Trial, ...]:
        """For each feature and trait, the simplest accepted trial that has it and the simplest other one."""
        seen: dict[bool, set[Hashable]] = {True: set(), False: set()}
        chosen = []
        for trial in sorted(self.trials, key=lambda trial: (not trial.is_small, trial.call.size)):
            marks = {*trial.record.features, *traits(trial.call)}
            if trial.call.is_builder_only and not marks <= seen[trial.is_accepted]:
                seen[trial.is_accepted] |= marks
                chosen.append(trial)
        return (*chosen, *[trial for trial in self.trials if not trial.call.is_builder_only][:1])


def cover(
    goals: Mapping[T, Set[Hashable]], reached: set[Hashable], accept: Callable[[T], bool] = lambda _: True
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


def variety(trial: Trial) -> tuple[int, int]:
    """How few of a call's numbers are 0, 1 or repeated in their list, and how many different ones it has."""
    shapes = [output.shape for output in trial.outputs[:1]]
    repeats = sum(len(items) - len(set(items)) for items in (*trial.call.values_of(tuple).values(), *shapes))
    numbers = [
        *trial.call.values_of(int).values(),
        *(size for output in trial.outputs[:1] for size in output.sizes),
    ]
    return -repeats - sum(number <= 1 for number in numbers), len(set(numbers))


def traits(call: Call) -> Iterator[Hashable]:
    """What sets a call apart besides its way through the steps: its types, ranks, options and odd values."""
    yield call.builder, len(call.arguments)
    for path, value in call.parts:
        place = (path[0], *(key for key in path[1:] if isinstance(key, str)))
        match value:
            case Tensor():
                yield place, value.foreign
            case tuple():
                yield place, "length", len(value)
            case bool() | str() | Tagged():
                yield place, value
            case int() if value > SMALL_NUMBER:
                yield place, "bits", max(value.bit_length(), 31)
            case int():
                yield place, "integer", max(-1, min(value, 2))
            case float():
                yield place, math.copysign(max(0, math.frexp(value)[1]) // 8 + 1, value)
