"""Finds a call of an operator on a given operand, as a graph needs it."""

import math
from collections.abc import Collection
from dataclasses import replace
from random import Random

from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import Change
from webnn_spec.search.explorer import HASTY, Search
from webnn_spec.search.trials import Trial
from webnn_spec.suite.results import Computer

_MOST_ELEMENTS = 400
_MOST_OUTPUTS = 3
_MOST_CHANGES = 8


class OperatorCalls:
    """Its calls keep to required data types and ranks, and leave out the options that are `avoided`."""

    def __init__(self, reference: Reference, operator: str, avoided: Collection[str]) -> None:
        self._search = Search(reference, operator)
        self.signature, self._avoided = self._search.domain, avoided
        self.computer = Computer(self._search, *filter(None, [self._search.plainest()]))

    def call_on(self, source: Tensor, random: Random, *, per_tensor: bool) -> Trial | None:
        """`source` becomes its first operand. With `per_tensor`, the others have one element if they can."""
        plain = self.signature.plain(len(source.shape), 1)
        if not (operands := plain.values_of(Tensor)):
            return None
        (place, first), *others = operands.items()
        shape = random.choice([source.shape, tuple(random.randint(2, 3) for _ in source.shape)])
        fitted = {
            path: replace(
                other,
                data_type=source.data_type if self._is_typed_like(other, first) else self._first_type(other),
                shape=shape if other.shape == first.shape else other.shape,
            )
            for path, other in others
        }
        source = replace(source, name=first.name)
        trial = self._search.repair(plain.with_values(fitted | {place: source}), place, 2 * HASTY)
        if trial is None:
            return None
        for _ in range(random.randint(0, _MOST_CHANGES)):
            places = [c for c in self.signature.ordinary_changes(trial.call) if self._is_free(c[0], place)]
            changed = places and self._search.changed(trial, random.choice(random.choice(places)))
            trial = changed if changed and changed.call.at(place) == source and self._fits(changed) else trial
        single = self._search.attempt(_with_single_elements(trial.call, place)) if per_tensor else trial
        return next(filter(self._fits, (single, trial)), None)

    def _is_typed_like(self, other: Tensor, first: Tensor) -> bool:
        own, firsts = (self.signature.limits(tensor.name).allowed_data_types for tensor in (other, first))
        return own == firsts

    def _first_type(self, tensor: Tensor) -> str:
        return (*self.signature.limits(tensor.name).required_data_types, tensor.data_type)[0]

    def _is_free(self, change: Change, kept: Path) -> bool:
        return change.path[: len(kept)] != kept and not any(key in self._avoided for key in change.path)

    def _fits(self, trial: Trial) -> bool:
        tensors = (*trial.call.tensors(), *trial.outputs)
        is_small = all(
            tensor.is_small and 0 < math.prod(tensor.sizes) <= _MOST_ELEMENTS for tensor in tensors
        )
        is_plain = is_small and trial.call.is_small and 0 < len(trial.outputs) <= _MOST_OUTPUTS
        return is_plain and self.signature.is_required(trial.call, trial.outputs)


def _with_single_elements(call: Call, kept: Path) -> Call:
    others = {path: tensor for path, tensor in call.values_of(Tensor).items() if path != kept}
    return call.with_values({(*path, "shape"): (1,) * len(tensor.shape) for path, tensor in others.items()})
