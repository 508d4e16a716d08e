"""Seeded value cases of one operator, whose shapes, options, data and constants are all drawn at random."""

import math
from collections.abc import Iterator
from dataclasses import replace
from random import Random

import numpy as np

from webnn_runtime.data_types import Array, plain
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.trials import Trial
from webnn_spec.suite.pool import MOST_RANK
from webnn_spec.suite.random_calls import RandomCalls, Wish
from webnn_spec.suite.random_data import ordinary_data, unusual_data
from webnn_spec.suite.random_values import random_shape
from webnn_spec.suite.results import Computer, Values

# An operator gets so many calls, and so many more for each operand or argument after the first.
_CALLS, _CALLS_FOR_A_MEMBER, _MOST_CALLS = 60, 50, 320
_RANKS = (0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, MOST_RANK)
_MOST_ELEMENTS = (60, 150, 150, 400)
_MOST_GROWTH = 8
_SHARE_OF_LONG = 0.2


def random_cases(reference: Reference, operator: str) -> Iterator[Values]:
    """Each call comes with ordinary data, even if that leaves its result open, and with unusual data."""
    calls, random = RandomCalls(reference, operator), Random(operator)
    count = min(_CALLS + _CALLS_FOR_A_MEMBER * (len(calls.signature.members) - 1), _MOST_CALLS)
    count, share_of_long = (
        (count // 3, 0) if calls.computer.numerics.is_recurrent else (count, _SHARE_OF_LONG)
    )
    for _ in range(count if calls.places else 0):
        if (trial := calls.draw(random, _wish(random, calls, share_of_long))) is not None:
            yield from (_with_constants(random, calls, values) for values in _computed(random, calls, trial))


def _wish(random: Random, calls: RandomCalls, share_of_long: float) -> Wish:
    row, most, is_required = calls.rows[calls.places[0]], random.choice(_MOST_ELEMENTS), random.random() < 0.8
    data_types = (is_required and row.required_data_types) or row.allowed_data_types
    ranks = [rank for rank in _RANKS if rank in (row.required_ranks if is_required else row.allowed_ranks)]
    shape = random_shape(random, random.choice(ranks or _RANKS), most, share_of_long)
    return Wish(
        {calls.places[0]: Tensor(random.choice([*data_types, *data_types[:1]]), shape)},
        is_required=is_required,
        is_widely_supported=random.random() < 0.85,
        most_elements=4 * most + 200,
        share_of_long=share_of_long,
    )


def _computed(random: Random, calls: RandomCalls, trial: Trial) -> Iterator[Values]:
    computer, context = calls.computer, (trial.call, calls.signature, calls.computer.numerics)
    data = ordinary_data(random, *context)
    if random.random() < 0.6 or len(calls.signature.members) > 3:
        outputs = computer.compute(trial.call, data)
        if outputs and all(map(_is_finite, outputs)):
            ordinary = computer.with_tolerances(trial, data, outputs)
            if _is_sound(computer, ordinary):
                yield ordinary
    for _ in range(2 if len(calls.signature.members) < 3 else 1):
        unusual = unusual_data(random, data, *context)
        values = computer.settled(trial, unusual)
        # After an overflow, any order of operations gives another result.
        is_finite = values and (
            all(map(_is_finite, values.outputs)) or not all(map(_is_finite, unusual.values()))
        )
        if values and (is_finite or computer.numerics.is_exact) and _is_sound(computer, values):
            yield values


def _is_sound(computer: Computer, values: Values) -> bool:
    """Where errors grow from step to step, a large result shows that they have."""
    most = _MOST_GROWTH * computer.numerics.most
    has_grown = most < math.inf and any(np.abs(plain(output)).max() > most for output in values.outputs)
    return not has_grown and computer.is_well_conditioned(values)


def _with_constants(random: Random, calls: RandomCalls, values: Values) -> Values:
    """Mostly none, or all but the first, as in a model. Few back ends take indices that are not constant."""
    tensors = list(values.data)
    chosen = random.choice(
        [[], [], tensors[1:], tensors[1:], [one for one in tensors if random.random() < 0.5]]
    )
    indices = [
        one for one in tensors if one.name == calls.computer.numerics.indices and random.random() < 0.6
    ]
    return replace(values, constants=(*chosen, *indices))


def _is_finite(values: Array) -> bool:
    return bool(np.isfinite(plain(values)).all())
