"""Random data for a call, in the many styles that each show some back end's shortcut."""

import math
from collections.abc import Callable
from dataclasses import replace
from random import Random

import numpy as np

from webnn_runtime.data_types import DATA_TYPES, Array, DataType, plain
from webnn_spec.search.calls import Call
from webnn_spec.search.data import edge_values
from webnn_spec.search.signature import Signature
from webnn_spec.suite.data import Data, Style, draw
from webnn_spec.suite.numerics import Numerics

# Makes an operand's values from ordinary ones.
Change = Callable[[np.random.Generator, Array, DataType], Array]

_STYLES = (
    Style(), Style(), Style(nonzero=True), Style(positive=True), Style(negative=True), Style(whole=True),
    Style(distinct=True), Style(precise=9), Style(precise=9), Style(precise=9, positive=True),
)  # fmt: skip


def ordinary_data(random: Random, call: Call, signature: Signature, numerics: Numerics) -> Data:
    style = replace(random.choice(_STYLES), seed=random.getrandbits(32))
    style = replace(style, whole=style.whole and (not numerics.positive or "whole" in numerics.styles))
    return _within(numerics.most, draw(call, signature, numerics, style))


def unusual_data(
    random: Random, ordinary: Data, call: Call, signature: Signature, numerics: Numerics
) -> Data:
    """With one kind of change in the first operand, in another, or in all. Indices stay in range."""
    generator, data = np.random.default_rng(random.getrandbits(32)), dict(ordinary)
    operands = signature.operands(call)
    chosen = random.choice([operands[:1], operands[:1], operands, operands, [random.choice(operands)]])
    kinds = {True: random.choice(_OF_FLOATS), False: random.choice(_OF_INTEGERS)}
    has_edges = random.random() < 0.15
    for name, tensor in chosen:
        known, values = DATA_TYPES[tensor.data_type], plain(data[tensor])
        if name == numerics.indices and not known.is_float:
            values = _repeated_indices(
                generator, values, is_along_axis=bool(signature.path_of(numerics.axis))
            )
        elif has_edges and (numerics.every_operand or tensor == operands[0][1]):
            values = _with_edges(generator, values, known, numerics)
        else:
            values = kinds[known.is_float](
                generator, values.astype(float) if known.is_float else values, known
            )
            values = np.abs(values) + (values == 0) if name in numerics.positive else values
        with np.errstate(all="ignore"):
            data[tensor] = known.stored(np.asarray(values))
    if len(data) == 2 and random.random() < 0.25:
        first, second = data
        if first.data_type == second.data_type and operands[1][0] not in (
            numerics.indices,
            *numerics.positive,
        ):
            data[second] = _neighbours(generator, np.resize(data[first], second.shape))
    return _within(numerics.most, data)


def _within(most: float, data: Data) -> Data:
    """Each operand is scaled down by a power of 2, if need be."""
    for tensor, values in data.items() if most < math.inf else ():
        if most < (largest := float(np.abs(plain(values)).max())) < math.inf:
            scaled = plain(values).astype(float) / 2.0 ** math.ceil(math.log2(largest / most))
            data[tensor] = DATA_TYPES[tensor.data_type].stored(np.asarray(scaled))
    return data


def _with_edges(generator: np.random.Generator, values: Array, known: DataType, numerics: Numerics) -> Array:
    """One or two kinds of edge value: here and there, in most places, or along whole rows."""
    edges, changed = edge_values(known, numerics.edges), values.copy()
    for position in generator.permutation(len(edges))[:2]:
        places = (
            _for_each_slice(generator, values, generator.random)
            if generator.random() < 0.3
            else generator.random(values.shape)
        )
        changed[np.broadcast_to(places < generator.choice([0.1, 0.3, 0.6]), values.shape)] = edges[position]
    return changed


def _repeated_indices(generator: np.random.Generator, indices: Array, *, is_along_axis: bool) -> Array:
    """Drawn again from among themselves, or sorted."""
    rows = indices.reshape(-1, 1 if is_along_axis or not indices.ndim else indices.shape[-1])
    drawn = (
        np.sort(rows, 0) if generator.random() < 0.4 else rows[generator.integers(0, len(rows), len(rows))]
    )
    return drawn.reshape(indices.shape)


def _neighbours(generator: np.random.Generator, values: Array) -> Array:
    """Each is the same, or the next value of its type on either side. Zeros and limits stay."""
    bits = values.view(f"u{values.itemsize}")
    magnitudes = bits & (256**values.itemsize // 2 - 1)
    is_inner = (magnitudes > 1) & (magnitudes < 256**values.itemsize // 2 - 1) & np.isfinite(plain(values))
    steps = generator.integers(-1, 2, values.shape) * is_inner
    return np.asarray(np.add(bits, steps.astype(bits.dtype))).view(values.dtype)


def _for_each_slice(
    generator: np.random.Generator, values: Array, drawn: Callable[[list[int]], Array]
) -> Array:
    axis = generator.integers(values.ndim or 1)
    return drawn([size if other == axis else 1 for other, size in enumerate(values.shape)])


def _exponent(known: DataType) -> int:
    """Of the first power of 2 that overflows."""
    return 2 - known.least_exponent


def _spread(generator: np.random.Generator, values: Array, _known: DataType) -> Array:
    return np.asarray(
        generator.uniform(-1, 1, values.shape) * generator.choice([0.001, 0.1, 1, 8, 20, 100, 300])
    )


def _scaled(generator: np.random.Generator, values: Array, known: DataType) -> Array:
    share = generator.choice([-0.8, -0.55, -0.3, -0.15, -0.08, 0.08, 0.15, 0.3, 0.45, 0.55, 0.8])
    return np.asarray(values * 2.0 ** round(share * _exponent(known)))


def _of_many_sizes(generator: np.random.Generator, values: Array, known: DataType) -> Array:
    most = generator.choice([6, 12, min(34, _exponent(known) - 3), _exponent(known) - 4])
    return np.asarray(values * 2.0 ** generator.integers(-most, most + 1, values.shape))


def _offset(generator: np.random.Generator, values: Array, known: DataType) -> Array:
    """Far from 0, for how little they differ."""
    offset = generator.choice([12, 30, 100, 1000, min(2**known.fraction_bits / 256, 10_000)])
    return np.asarray(values + offset * generator.choice([-1, 1]))


def _offset_by_slice(generator: np.random.Generator, values: Array, _known: DataType) -> Array:
    return values + _for_each_slice(
        generator, values, lambda shape: generator.choice([-200, -20, 0, 20, 200], shape)
    )


def _halves(generator: np.random.Generator, values: Array, known: DataType) -> Array:
    """Ties for any rounding, or just beside them."""
    most = generator.choice([4, 4, 300, 2**known.fraction_bits])
    ties = generator.integers(-2 * most, 2 * most, values.shape) / 2
    return np.asarray(
        ties * (1 + generator.choice([0, 0, 0, -1, 1], values.shape) * 2.0**-known.fraction_bits)
    )


def _few_values(generator: np.random.Generator, values: Array, _known: DataType) -> Array:
    """Mostly zeros, or with many repeats, or all the same."""
    pool = [[0, 0, 0, values.flat[0]], [0, 1], [*values.flat[:3]], [values.flat[0]], [0], [1], [2]]
    return np.asarray(generator.choice(pool[generator.integers(len(pool))], values.shape))


def _sorted(generator: np.random.Generator, values: Array, _known: DataType) -> Array:
    return np.sort(values, None)[:: generator.choice([-1, 1])].reshape(values.shape)


def _any_integers(generator: np.random.Generator, values: Array, known: DataType) -> Array:
    """Up to a size at which some narrower type, or a float, or their product, no longer holds them."""
    most = 2 ** int(generator.choice([7, 9, 12, 15, 17, 26, 31, 33, 54, known.bits]))
    low, high = max(-most, int(known.lowest)), min(most, int(known.highest))
    return np.asarray(generator.integers(low, high, values.shape, known.plain_dtype, endpoint=True))


def _close_integers(generator: np.random.Generator, values: Array, known: DataType) -> Array:
    """Large, and only a few apart."""
    middles = [sign * 2**bits for bits in (7, 8, 11, 15, 16, 24, 25, 31, 32, 53) for sign in (1, -1)]
    middles = [one for one in middles if known.lowest + 9 < one < known.highest - 9]
    middles += [int(known.highest) - 4, int(known.lowest) + 4]
    middle = middles[generator.integers(len(middles))]
    return np.asarray(
        generator.integers(middle - 4, middle + 4, values.shape, known.plain_dtype, endpoint=True)
    )


_OF_FLOATS: tuple[Change, ...] = (
    *(_spread, _spread, _scaled, _scaled, _of_many_sizes),
    *(_offset, _offset, _offset_by_slice, _halves, _few_values, _sorted),
)
_OF_INTEGERS: tuple[Change, ...] = (*[_any_integers] * 3, *[_close_integers] * 2, _few_values)
