"""The data of a value case: small numbers that every type holds exactly, valid indices, and edge values."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from webnn_runtime.kernels.arguments import Array
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.data import small_values
from webnn_spec.suite.numerics import Numerics
from webnn_spec.suite.signature import Signature

Data = dict[Tensor, Array]

INDICES = "indices"


@dataclass(frozen=True)
class Style:
    """With `descending`, the first operand's integers are above all the others'. `scale` is for floats."""

    seed: int = 0
    positive: bool = False
    descending: bool = False
    distinct: bool = False
    scale: float = 1


# From the most telling to the most likely to have a settled result.
STYLES = (
    Style(), Style(seed=1), Style(positive=True), Style(distinct=True), Style(descending=True, positive=True),
)  # fmt: skip
# Small enough for a default such as an epsilon of 1e-5 to show.
TINY = Style(scale=2**-10)


def draw(call: Call, signature: Signature, numerics: Numerics, style: Style) -> Data:
    random = Random(style.seed)
    data: Data = {}
    for name, tensor in signature.operands(call):
        dtype, count = np.dtype(tensor.data_type), math.prod(tensor.shape)
        is_positive = style.positive or name in numerics.positive
        if name == INDICES and data and dtype.kind != "f":
            values = _indices(tensor, next(iter(data)).shape, signature.value(call, "axis"), random)
        elif style.distinct:
            values = np.array(random.sample(range(1, count + 1), count))
        elif style.descending and dtype.kind != "f":
            values = np.array([random.randint(1, 2) if data else random.randint(2, 9) for _ in range(count)])
        else:
            values = np.array(small_values(tensor.data_type, list(tensor.shape), random, is_positive, False))
            if _is_condition(name, signature):
                values %= 3
        data[tensor] = (
            (values * style.scale if dtype.kind == "f" else values).astype(dtype).reshape(tensor.shape)
        )
    return data


def _is_condition(name: str, signature: Signature) -> bool:
    """An operand that can only be uint8 holds truth values, so it needs zeros."""
    return getattr(signature.cell(name, "allowed data types"), "names", ()) == ("uint8",)


def _indices(tensor: Tensor, bounds: tuple[int, ...], axis: Any, random: Random) -> Array:
    """In range, and repeated as seldom as they can be: along `axis`, or as coordinates if there is none."""
    shape = tensor.shape
    sizes: Any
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
    from_end = np.arange(indices.size).reshape(shape) % 3 == 1
    return np.where(from_end & (np.dtype(tensor.data_type).kind == "i"), indices - sizes, indices)


def _seldom_repeated(bound: int, count: int, random: Random) -> list[int]:
    return [n for _ in range(0, count, bound) for n in random.sample(range(bound), bound)][:count]


def edge_values(dtype: np.dtype[Any], kinds: Sequence[str]) -> list[Any]:
    if dtype.kind == "f":
        largest = float(np.finfo(dtype).max)
        values = {"nan": [math.nan], "infinity": [math.inf, -math.inf], "zero": [-0.0, 0.0]}
        values["limits"] = [largest, -largest]
    else:
        limits = np.iinfo(dtype)
        values = {"limits": [limits.max, limits.min], "zero": [0] * bool(limits.min or "limits" not in kinds)}
    return [value for kind, listed in values.items() if kind in kinds for value in listed]


def insertions(
    call: Call, signature: Signature, numerics: Numerics
) -> Iterator[list[tuple[Tensor, int, Any]]]:
    """Where each edge value goes: in one operand at a time, and then in all of one type at once."""
    operands = [tensor for name, tensor in signature.operands(call) if name != INDICES]
    operands = operands if numerics.every_operand else operands[:1]
    groups = [[tensor] for tensor in operands]
    if len(alike := [tensor for tensor in operands if tensor.data_type == operands[-1].data_type]) > 1:
        groups.append(alike)
    planned = [
        (group, value)
        for group in groups
        for value in edge_values(np.dtype(group[0].data_type), numerics.edges)
    ]
    for turn, (group, value) in enumerate(planned):
        counts = [math.prod(tensor.shape) for tensor in group]
        if turn < min(counts):
            yield [
                (t, turn * max(1, count // len(planned)), value)
                for t, count in zip(group, counts, strict=True)
            ]
