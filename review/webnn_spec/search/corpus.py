"""What a search has found, and the few trials that stand for all of it."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from webnn_spec.engine.values import SMALL_NUMBER, Tagged, Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Trial


@dataclass(frozen=True)
class Exploration:
    trials: tuple[Trial, ...]

    @cached_property
    def accepted(self) -> tuple[Trial, ...]:
        return tuple(trial for trial in self.trials if trial.is_accepted)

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
