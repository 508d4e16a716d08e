"""Finds a call of an operator on a given operand, as a graph needs it."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor, frozen
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import Change
from webnn_spec.search.explorer import HASTY, Search
from webnn_spec.search.trials import Trial
from webnn_spec.suite.results import Computer

_MOST_ELEMENTS = 400
_MOST_OUTPUTS = 3
_MOST_OPTIONS, _MOST_CHANGES = 3, 5


class OperatorCalls:
    """Its calls keep to required data types and ranks, and leave out the options that are `avoided`.

    Each of `usual` has arguments and options by name, as models give them.
    """

    def __init__(
        self,
        reference: Reference,
        operator: str,
        avoided: Collection[str],
        usual: Sequence[Mapping[str, Any]],
    ) -> None:
        self._search = Search(reference, operator)
        self.signature, self._avoided = self._search.domain, avoided
        self.computer = Computer(self._search, *filter(None, [self._search.plainest()]))
        self._usual = [
            {path: frozen(value, {}) for name, value in one.items() if (path := self.signature.path_of(name))}
            for one in usual
        ]

    def call_on(
        self,
        source: Tensor,
        random: Random,
        *,
        per_tensor: bool,
        as_second: bool,
        beside: tuple[int, ...] = (),
    ) -> tuple[Trial, Tensor] | None:
        """A call, and the operand in it that is like `source`: the first, or `as_second` if that can be.

        With `per_tensor`, the others have one element if they can. `beside` is the shape to try for them.
        """
        plain = self.signature.plain(len(source.shape), 1)
        if not (operands := plain.values_of(Tensor)):
            return None
        seconds = [path for path in list(operands)[1:2] if as_second and self._may_be(operands[path], source)]
        place = [*seconds, *operands][0]
        own, others = operands[place], [item for item in operands.items() if item[0] != place]
        shape = beside or random.choice([source.shape, tuple(random.randint(2, 3) for _ in source.shape)])
        fitted = {
            path: replace(
                other,
                data_type=source.data_type if self._is_typed_like(other, own) else self._first_type(other),
                shape=shape if other.shape == own.shape else other.shape,
            )
            for path, other in others
        }
        source = replace(source, name=own.name)
        trial = self._search.repair(plain.with_values(fitted | {place: source}), place, 2 * HASTY)
        if trial is None:
            return None
        trial = self._varied(trial, place, random)
        single = self._search.attempt(_with_single_elements(trial.call, place)) if per_tensor else trial
        return next(((one, source) for one in (single, trial) if self._fits(one)), None)

    def _varied(self, trial: Trial, kept: Path, random: Random) -> Trial:
        """With usual arguments or with some options, and then with a few changes anywhere."""

        def free(call: Call) -> list[list[Change]]:
            return [c for c in self.signature.ordinary_changes(call) if self._is_free(c[0], kept)]

        def changed(trial: Trial, changes: list[Change]) -> Trial:
            found = self._search.changed(trial, random.choice(changes))
            return (
                found if found and found.call.at(kept) == trial.call.at(kept) and self._fits(found) else trial
            )

        shuffled = random.sample(self._usual, len(self._usual)) if random.random() < 0.7 else []
        tried = (self._search.attempt(trial.call.with_values(values)) for values in shuffled)
        if usual := next(filter(self._fits, tried), None):
            trial, most_changes = usual, 1
        else:
            absent, most_changes = (
                [c for c in free(trial.call) if trial.call.at(c[0].path) is None],
                _MOST_CHANGES,
            )
            for changes in random.sample(absent, min(len(absent), random.randint(0, _MOST_OPTIONS))):
                trial = changed(trial, changes)
        for _ in range(random.randint(0, most_changes)):
            trial = changed(trial, random.choice(places)) if (places := free(trial.call)) else trial
        return trial

    def _may_be(self, operand: Tensor, source: Tensor) -> bool:
        """Indices, scales and the like hold only certain values, which no result is sure to have."""
        numerics, limits = self.computer.numerics, self.signature.limits(operand.name)
        is_allowed = (
            source.data_type in limits.required_data_types and len(source.shape) in limits.required_ranks
        )
        return is_allowed and operand.name not in (numerics.indices, *numerics.positive)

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
