"""Kernels against arbitrary-precision arithmetic: every result is the correctly rounded one."""

import math
import operator
from fractions import Fraction

import ml_dtypes
import mpmath
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.runtime.kernels.support import (
    CONV,
    FLOAT_TYPES,
    INTEGER_TYPES,
    array_of,
    assert_equal,
    normal,
    random_bits,
)
from webnn_runtime import kernels
from webnn_runtime.data_types import DATA_TYPES, plain, type_of
from webnn_runtime.kernels.gaussian import error_function, normal_distribution
from webnn_runtime.kernels.unary import _cosine, _sine

ALMOST_TIES = [2**60 + 2**36 + 1, 2**60 + 2**52 + 1, -(2**60) - 2**52 - 1, 2**30 + 2**22 + 1]
FUNCTIONS = {
    "cos": mpmath.cos,
    "erf": mpmath.erf,
    "exp": mpmath.exp,
    "gelu": lambda x: x * mpmath.ncdf(x),
    "hard_swish": lambda x: x * max(0, min(6, x + 3)) / 6,
    "log": mpmath.log,
    "reciprocal": lambda x: 1 / x,
    "sigmoid": lambda x: 1 / (1 + mpmath.exp(-x)),
    "sin": mpmath.sin,
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "softsign": lambda x: x / (1 + abs(x)),
    "sqrt": mpmath.sqrt,
    "tan": mpmath.tan,
    "tanh": mpmath.tanh,
}


@pytest.fixture(autouse=True, scope="module")
def high_precision():
    with mpmath.workprec(200):
        yield


def limits_of(data_type):
    return (ml_dtypes.finfo if data_type in FLOAT_TYPES else ml_dtypes.iinfo)(DATA_TYPES[data_type].dtype)


def finite(array):
    """Without zeros too, so that it can divide."""
    with np.errstate(invalid="ignore"):
        return array[np.isfinite(plain(array)) & (plain(array) != 0)]


def assert_rounded(actual, values, steps=1):
    """float64 has no wider type to compute in, so a result in that may be the next one."""
    known = type_of(actual)
    expected = rounded(values, known.name)
    if known.name == "float64":
        assert known.distances(actual, expected).max() <= steps
    else:
        assert_equal(actual, expected)


def nearest(value, data_type):
    """Rounds a Fraction or an mpf to a binary floating-point type, ties to even, in exact arithmetic."""
    if not isinstance(value, Fraction):
        mantissa, exponent = mpmath.frexp(value)
        value = int(mpmath.ldexp(mantissa, 200)) * Fraction(2) ** (exponent - 200)
    limits = limits_of(data_type)
    exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
    exponent -= abs(value) < Fraction(2) ** exponent
    spacing = Fraction(2) ** (max(exponent, limits.minexp) - limits.nmant)
    rounded = round(value / spacing) * spacing
    if abs(rounded) > Fraction(float(limits.max)):
        return array_of(math.inf if rounded > 0 else -math.inf, data_type).item()  # NaN, if it has none
    return float(rounded)


def rounded(values, data_type):
    return array_of([nearest(value, data_type) for value in values], data_type)


def exact(array):
    return [mpmath.mpf(value) for value in array.tolist()]


def wrapped(number, data_type):
    limits = limits_of(data_type)
    return (number - limits.min) % 2**limits.bits + limits.min


@pytest.mark.parametrize("data_type", FLOAT_TYPES)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_function_is_correctly_rounded(name, data_type):
    magnitudes = np.concatenate([np.geomspace(1e-7, 120, 40), np.linspace(0.1, 16, 40)])
    x = magnitudes if name in ("log", "sqrt") else np.append(magnitudes, -magnitudes)
    x = np.unique(finite(DATA_TYPES[data_type].stored(x)))
    # In float64, gelu has the error of C's erfc besides that of its own product.
    assert_rounded(getattr(kernels, name)(x), map(FUNCTIONS[name], exact(x)), 2 if name == "gelu" else 1)


def test_gaussian_integrals_have_float64_precision():
    midway_between_nodes = (np.arange(-14 * 2048, 9 * 2048, 199) + 0.5) / 2048
    x = np.concatenate([midway_between_nodes, np.geomspace(1e-30, 1, 50), normal(100)])
    np.testing.assert_allclose(error_function(x), [float(mpmath.erf(v)) for v in exact(x)], rtol=5e-16)
    expected = [float(mpmath.ncdf(v)) for v in exact(x)]
    np.testing.assert_allclose(normal_distribution(x), expected, rtol=0, atol=2.3e-16)
    np.testing.assert_allclose(normal_distribution(x), expected, rtol=5e-14)


def test_sines_and_cosines_from_a_tangent_keep_their_precision_beside_every_root():
    roots = np.arange(-40, 40) * (np.pi / 2)
    x = np.float32([*roots, *(roots + 2**-6 + 1e-6), *np.geomspace(1e-40, 3e38, 100), *normal(100)]).astype(
        float
    )
    for formula, function in (_sine, mpmath.sin), (_cosine, mpmath.cos):
        np.testing.assert_allclose(formula(x.copy()), [float(function(v)) for v in exact(x)], rtol=2e-14)


@pytest.mark.parametrize("offset", [0, -700, -5000, 700, 5000])
def test_softmax_and_log_sum_exp_do_not_overflow(offset):
    x = normal(20) * 20 + offset
    powers = [mpmath.exp(value) for value in exact(x)]
    assert_equal(kernels.softmax(x, 0), rounded([power / sum(powers) for power in powers], "float32"))
    assert_equal(
        kernels.reduce_log_sum_exp(x, keep_dimensions=True), rounded([mpmath.log(sum(powers))], "float32")
    )


def test_log_sum_exp_keeps_a_tiny_result():
    expected = rounded([mpmath.log1p(mpmath.exp(-50))], "float32")
    assert_equal(kernels.reduce_log_sum_exp(np.float32([0, -50]), keep_dimensions=True), expected)


def test_normalization_survives_a_large_mean():
    x = normal(32) + 100_000
    mean = sum(exact(x)) / 32
    deviation = mpmath.sqrt(sum((value - mean) ** 2 for value in exact(x)) / 32 + 1e-5)
    expected = rounded([(value - mean) / deviation for value in exact(x)], "float32")
    assert_equal(kernels.layer_normalization(x, axes=[0], epsilon=1e-5), expected)


@pytest.mark.parametrize("data_type", FLOAT_TYPES)
def test_sums_of_products_are_rounded_once(data_type):
    a, b = (DATA_TYPES[data_type].stored(normal(500, seed=seed) / np.float64(3)) for seed in (0, 1))
    expected = [mpmath.fdot(exact(a), exact(b))]
    assert_rounded(kernels.matmul(a[None], b[:, None]).ravel(), expected)
    assert_rounded(kernels.conv2d(a.reshape(1, 5, 10, 10), b.reshape(1, 5, 10, 10), **CONV).ravel(), expected)
    assert_rounded(kernels.reduce_sum(a, keep_dimensions=True), [sum(exact(a))])


@given(st.integers(-(2**140), 2**140) | st.floats(allow_nan=False, allow_infinity=False))
@example(2**60 + 2**36 + 1)  # float() would make this a tie
@example(2**128 - 2**103 - 1)
@example(-(10**400))
@example(1 + 2**-11 + 2**-30)  # so would float32, for float16
@example(65519.999)
@example(2.5)
@example(2**1024 - 2**970 - 1)
@example(2**53 + 1)
@example(2**64 - 2)
@example(2.0**63)
def test_numbers_are_cast_to_the_nearest_value(number):
    for data_type in FLOAT_TYPES:
        assert_equal(
            DATA_TYPES[data_type].nearest(number)[None], plain(rounded([Fraction(number)], data_type))
        )
    for data_type in INTEGER_TYPES:
        limits = limits_of(data_type)
        expected = min(max(round(Fraction(number)), limits.min), limits.max)
        assert DATA_TYPES[data_type].nearest(number).item() == expected


@pytest.mark.parametrize("source", INTEGER_TYPES)
def test_casts_from_integers(source):
    x = array_of(random_bits([20], source).tolist() + [wrapped(n, source) for n in ALMOST_TIES], source)
    for target in INTEGER_TYPES:
        assert kernels.cast(x, target).tolist() == [wrapped(value, target) for value in x.tolist()]
    for target in FLOAT_TYPES:
        assert_equal(kernels.cast(x, target), rounded(map(Fraction, x.tolist()), target))


@pytest.mark.parametrize("data_type", INTEGER_TYPES)
def test_integer_arithmetic_is_exact_and_wraps(data_type):
    limits = limits_of(data_type)
    values = [wrapped(value, data_type) for value in (0, 1, -1, 2, -2, 7, -7, limits.min, limits.max)]
    values += random_bits([4], data_type).tolist()
    a, b = array_of(values, data_type)[:, None], array_of(values, data_type)
    for kernel, operation in [
        (kernels.add, lambda x, y: x + y),
        (kernels.sub, lambda x, y: x - y),
        (kernels.mul, lambda x, y: x * y),
        (kernels.div, lambda x, y: math.trunc(Fraction(x, y)) if y else 0),
        (kernels.pow, lambda x, y: pow(x, abs(y), 2**64) if y >= 0 or abs(x) == 1 else 0),
        (kernels.prelu, lambda x, y: x if x >= 0 else x * y),
    ]:
        assert kernel(a, b).dtype == a.dtype
        assert kernel(a, b).tolist() == [
            [wrapped(operation(x, y), data_type) for y in values] for x in values
        ]
    for kernel, total in [
        (kernels.reduce_sum, sum(values)),
        (kernels.reduce_l1, sum(map(abs, values))),
        (kernels.reduce_sum_square, sum(value**2 for value in values)),
    ]:
        assert kernel(b, keep_dimensions=False).item() == wrapped(total, data_type)
    assert kernels.reduce_product(b[-4:], keep_dimensions=False).item() == wrapped(
        math.prod(values[-4:]), data_type
    )
    assert kernels.cumulative_sum(b, 0, exclusive=False, reversed=False).tolist()[-1] == wrapped(
        sum(values), data_type
    )


@pytest.mark.parametrize("source", FLOAT_TYPES)
def test_casts_from_floats(source):
    above_ties = [1 + 2.0**-bits + 2.0**-extra for bits in (3, 4, 8, 11, 24) for extra in (10, 23, 52)]
    x = finite(np.concatenate([random_bits([60], source), rounded(map(Fraction, above_ties), source)]))
    for target in FLOAT_TYPES:
        assert_equal(kernels.cast(x, target), rounded(map(Fraction, x.tolist()), target))
    for target in INTEGER_TYPES:
        limits = limits_of(target)
        expected = [min(max(math.trunc(value), limits.min), limits.max) for value in x.tolist()]
        assert kernels.cast(x, target).tolist() == expected


@pytest.mark.parametrize("data_type", FLOAT_TYPES)
@settings(max_examples=settings().max_examples // 5)
@given(st.integers(0, 2**32))
def test_float_arithmetic_is_correctly_rounded(data_type, seed):
    a, b = (finite(random_bits([60], data_type, seed + side))[:25] for side in (0, 1))
    pairs = [(Fraction(x), Fraction(y)) for x, y in zip(a.tolist(), b.tolist(), strict=True)]
    for kernel, operation in [
        (kernels.add, operator.add),
        (kernels.sub, operator.sub),
        (kernels.mul, operator.mul),
        (kernels.div, operator.truediv),
        (kernels.max, max),
        (kernels.prelu, lambda x, y: x if x >= 0 else x * y),
    ]:
        assert_equal(kernel(a, b), rounded([operation(*pair) for pair in pairs], data_type))
    assert kernels.lesser(a, b).tolist() == [x < y for x, y in pairs]


def test_a_sum_just_past_a_tie_is_not_rounded_through_float32():
    x = array_of([1, 2**-8, 2**-40], "bfloat16")
    assert kernels.reduce_sum(x, keep_dimensions=False).item() == 1 + 2**-7
    assert kernels.matmul(x[None], np.ones_like(x)[:, None]).item() == 1 + 2**-7


@pytest.mark.parametrize(
    ("factors", "data_type", "product"),
    [
        ([60000] * 65 + [0], "float16", 0),
        ([2] * 1100 + [0.5] * 1100, "float32", 1),
        ([0.5] * 3000 + [-2] * 3001, "bfloat16", -2),
        ([2.0**1000] * 40 + [2.0**-1000] * 40, "float64", 1),
        ([2.0**-100] * 20 + [math.inf], "float32", math.inf),
        ([2] * 1100, "float32", math.inf),
    ],
)
def test_only_the_whole_product_can_overflow(factors, data_type, product):
    assert kernels.reduce_product(array_of(factors, data_type), keep_dimensions=False).item() == product


def test_float64_does_not_overflow_midway():
    large = np.array([3, 4]) * 2.0**1021
    assert kernels.reduce_l2(large, keep_dimensions=False) == 5 * 2.0**1021
    assert kernels.reduce_mean(np.tile(large, 2), keep_dimensions=False) == 3.5 * 2.0**1021
    assert kernels.layer_normalization(large, axes=[0], epsilon=0.0).tolist() == [-1, 1]


@pytest.mark.parametrize("quantized", ["int4", "uint4", "int8", "uint16", "int32", "float8", "float8e5m2"])
@pytest.mark.parametrize("real", ["float32", "bfloat16", "float16"])
def test_quantization_by_blocks(real, quantized):
    x, scale = (DATA_TYPES[real].stored(values) for values in (normal(12) * 9, normal(3) + 4))
    zero, levels = finite(random_bits([30], quantized))[:3], finite(random_bits([40], quantized, 1))[:12]
    steps, zeros = ([Fraction(value) for value in np.repeat(a.tolist(), 4).tolist()] for a in (scale, zero))
    expected = [(Fraction(q) - z) * s for q, s, z in zip(levels.tolist(), steps, zeros, strict=True)]
    assert_equal(kernels.dequantize_linear(levels, scale, zero), rounded(expected, real))

    limits, is_float = limits_of(quantized), quantized in FLOAT_TYPES
    quotients = [Fraction(nearest(Fraction(v) / s, real)) for v, s in zip(x.tolist(), steps, strict=True)]
    sums = [(q if is_float else round(q)) + z for q, z in zip(quotients, zeros, strict=True)]
    clamped = [min(max(total, Fraction(float(limits.min))), Fraction(float(limits.max))) for total in sums]
    expected = rounded(clamped, quantized) if is_float else array_of(list(map(int, clamped)), quantized)
    assert_equal(kernels.quantize_linear(x, scale, zero), expected)


def test_the_quotient_of_quantization_is_rounded_to_the_type_of_the_input():
    assert kernels.quantize_linear(np.float32([0.5]), np.float32([5 / 255]), np.uint8([153])) == 179
