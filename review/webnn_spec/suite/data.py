"""The data of a value case: numbers in several styles, valid indices, and edge values."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import Any

import numpy as np

from webnn_runtime.data_types import DATA_TYPES, Array
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.data import edge_values, small_values
from webnn_spec.search.signature import Signature
from webnn_spec.suite.numerics import Numerics

Data = dict[Tensor, Array]


@dataclass(frozen=True)
class Style:
    """By default, floats are quarters up to 4 and integers have one digit, so most sums are exact."""

    seed: int = 0
    positive: bool = False
    negative: bool = False
    descending: bool = False  # the first operand's integers are above all the others'
    distinct: bool = False
    nonzero: bool = False
    whole: bool = False  # of either sign, in every operand
    halving: bool = False  # the divisors are powers of two
    scale: float = 1  # of every float operand
    gain: float = 1  # of the first operand, if it holds floats
    precise: int = 0  # so many operands use every bit of a float, or more bits than a float of their size has


# From the most telling to the most likely to have a settled result.
STYLES = (
    Style(), Style(seed=1, nonzero=True), Style(positive=True), Style(distinct=True),
    Style(descending=True, positive=True),
)  # fmt: skip
# Small enough for a default such as an epsilon of 1e-5 to show.
TINY = Style(scale=2**-10)
# Each kind of data, with the styles to try for it. Every operator gets the first two.
KINDS_OF_DATA = {
    "precise": [Style(precise=n, positive=positive) for n in (99, 1) for positive in (False, True)],
    "large": [Style(gain=gain, positive=positive) for gain in (512, 8) for positive in (False, True)],
    "negative": [Style(negative=True), Style(negative=True, distinct=True)],
    "positive": [Style(positive=True), Style(distinct=True)],
    "whole": [Style(seed, whole=True) for seed in range(3)],
    "negative zero": [Style(negative=True, scale=0)],
    "angular": [Style(scale=math.pi)],
    "halving": [Style(halving=True, gain=2)],
    "saturating": [Style(halving=True, gain=512)],
}
FOR_EVERY_OPERATOR = ("precise", "large")


def draw(call: Call, signature: Signature, numerics: Numerics, style: Style) -> Data:
    random = Random(style.seed)
    data: Data = {}
    for name, tensor in signature.operands(call):
        known, count = DATA_TYPES[tensor.data_type], math.prod(tensor.shape)
        if name == numerics.indices and data and not known.is_float:
            values = _indices(tensor, next(iter(data)).shape, signature.value(call, numerics.axis), random)
        elif signature.limits(name).allowed_data_types == ("uint8",):  # truth values, which need zeros
            values = _small(tensor, random, positive=True) % 3
        elif style.halving and name in numerics.divisors:
            values = 2.0 ** np.array([random.randint(0, 2) for _ in range(count)])
        else:
            is_positive = name in numerics.positive and not style.whole
            own = replace(style, positive=True, negative=False) if is_positive else style
            values = _numbers(tensor, own, len(data), random)
        data[tensor] = known.stored(values.reshape(tensor.shape))
    return data


def _small(tensor: Tensor, random: Random, *, positive: bool) -> Array:
    values = small_values(tensor.data_type, list(tensor.shape), random, positive, False)
    return np.resize(values, math.prod(tensor.shape))


def _numbers(tensor: Tensor, style: Style, position: int, random: Random) -> Array:
    known, count = DATA_TYPES[tensor.data_type], math.prod(tensor.shape)
    if style.distinct:
        values = np.array(random.sample(range(1, count + 1), count), int)
    elif style.descending and not known.is_float:
        values = np.array(
            [random.randint(1, 2) if position else random.randint(2, 7) for _ in range(count)], int
        )
    else:
        values = _small(tensor, random, positive=style.positive or style.negative)
    if style.nonzero:
        values = np.where(values == 0, -1, values)
    if style.negative and known.kind != "u":
        values = -values
    if not known.is_float:
        is_wide = position < style.precise and known.bits >= 32
        return values.astype(np.int64) + is_wide * 2 ** (24 if known.bits == 32 else 53)
    if position < style.precise:
        values = values * np.array([random.uniform(0.9, 1.1) for _ in range(count)])
    values = np.sign(values) * np.ceil(np.abs(values)) if style.whole else values
    return np.asarray(values * style.scale * (1 if position else style.gain), float)


def _indices(tensor: Tensor, bounds: tuple[int, ...], axis: Any, random: Random) -> Array:
    """In range, and repeated as seldom as they can be: along `axis`, or as coordinates if there is none."""
    shape = tensor.shape
    sizes: Any
    if 0 in (*shape, *bounds):
        return np.zeros(shape, int)
    if type(axis) is int and axis < len(bounds):
        along, sizes = axis if axis < len(shape) else -1, bounds[axis]
        lines = np.moveaxis(np.zeros(shape or (1,), int), along, -1)
        for line in np.ndindex(lines.shape[:-1]):
            lines[line] = _seldom_repeated(sizes, lines.shape[-1], random)
        indices = np.moveaxis(lines, -1, along).reshape(shape)
    elif shape and shape[-1] <= len(bounds):
        sizes = np.array(bounds[: shape[-1]])
        places = _seldom_repeated(int(sizes.prod()), math.prod(shape[:-1]), random)
        indices = np.stack(np.unravel_index(places, sizes), -1).reshape(shape)
    else:
        return np.zeros(shape, int)
    from_end = np.arange(indices.size).reshape(shape) % 3 == 0
    return np.where(from_end & (DATA_TYPES[tensor.data_type].kind == "i"), indices - sizes, indices)


def _seldom_repeated(bound: int, count: int, random: Random) -> list[int]:
    """A lone index is the last, which no clamping gives by chance."""
    if count == 1:
        return [bound - 1]
    return [n for _ in range(0, count, bound) for n in random.sample(range(bound), bound)][:count]


def filled(data: Data, tensors: Iterable[Tensor], kinds: Collection[str]) -> Data:
    """With nothing but edge values in these operands, so that each region of a result meets one."""
    cycles = {tensor: edge_values(DATA_TYPES[tensor.data_type], kinds) for tensor in tensors}
    data = {tensor: array.copy() for tensor, array in data.items()}
    for turn, (tensor, values) in enumerate(cycles.items()):
        for position in range(data[tensor].size if values else 0):
            # Each further operand moves on by one after a round, so that all pairs of values meet.
            data[tensor].flat[position] = values[(position + turn * (position // len(values))) % len(values)]
    return data


def edge_operands(call: Call, signature: Signature, numerics: Numerics) -> list[Tensor]:
    operands = [tensor for name, tensor in signature.operands(call) if name != numerics.indices]
    return operands if numerics.every_operand else operands[:1]


def insertions(
    call: Call, signature: Signature, numerics: Numerics
) -> Iterator[list[tuple[Tensor, int, Any]]]:
    """Where each edge value goes: in one operand at a time, and then in all of one type at once."""
    operands = edge_operands(call, signature, numerics)
    groups = [[tensor] for tensor in operands]
    if len(alike := [tensor for tensor in operands if tensor.data_type == operands[-1].data_type]) > 1:
        groups.append(alike)
    planned = [
        (group, value)
        for group in groups
        for value in edge_values(DATA_TYPES[group[0].data_type], numerics.edges)
    ]
    for turn, (group, value) in enumerate(planned):
        counts = [math.prod(tensor.shape) for tensor in group]
        if turn < min(counts):
            yield [
                (t, turn * max(1, count // len(planned)), value)
                for t, count in zip(group, counts, strict=True)
            ]
