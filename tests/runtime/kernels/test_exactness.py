"""Kernels against arbitrary-precision arithmetic: every result is the correctly rounded one."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.runtime.kernels.support import (
    CONV,
    FLOAT_TYPES,
    INTEGER_TYPES,
    assert_equal,
    normal,
    random_bits,
)
from webnn_runtime import kernels
from webnn_runtime.kernels.casting import cast_number
from webnn_runtime.kernels.gaussian import error_function, normal_distribution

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


def nearest(value, data_type):
    """Rounds a Fraction or an mpf to a binary floating-point type, ties to even, in exact arithmetic."""
    if not isinstance(value, Fraction):
        mantissa, exponent = mpmath.frexp(value)
        value = int(mpmath.ldexp(mantissa, 200)) * Fraction(2) ** (exponent - 200)
    limits = np.finfo(data_type)
    exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
    exponent -= abs(value) < Fraction(2) ** exponent
    spacing = Fraction(2) ** (max(exponent, limits.minexp) - limits.nmant)
    rounded = round(value / spacing) * spacing
    if abs(rounded) > float(limits.max):
        return math.inf if rounded > 0 else -math.inf
    return float(rounded)


def rounded(values, data_type):
    return np.array([nearest(value, data_type) for value in values], data_type)


def exact(array):
    return [mpmath.mpf(value) for value in array.tolist()]


def wrapped(number, data_type):
    limits = np.iinfo(data_type)
    return (number - limits.min) % 2**limits.bits + limits.min


@pytest.mark.parametrize("data_type", FLOAT_TYPES)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_function_is_correctly_rounded(name, data_type):
    magnitudes = np.concatenate([np.geomspace(1e-7, 120, 40), np.linspace(0.1, 16, 40)])
    x = (magnitudes if name in ("log", "sqrt") else np.append(magnitudes, -magnitudes)).astype(data_type)
    assert_equal(getattr(kernels, name)(x), rounded(map(FUNCTIONS[name], exact(x)), data_type))


def test_gaussian_integrals_have_float64_precision():
    midway_between_nodes = (np.arange(-14 * 2048, 9 * 2048, 199) + 0.5) / 2048
    x = np.concatenate([midway_between_nodes, np.geomspace(1e-30, 1, 50), normal(100)])
    np.testing.assert_allclose(error_function(x), [float(mpmath.erf(v)) for v in exact(x)], rtol=5e-16)
    expected = [float(mpmath.ncdf(v)) for v in exact(x)]
    np.testing.assert_allclose(normal_distribution(x), expected, rtol=0, atol=2.3e-16)
    np.testing.assert_allclose(normal_distribution(x), expected, rtol=5e-14)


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
    a, b = normal(500).astype(data_type), normal(500, seed=1).astype(data_type)
    expected = rounded([mpmath.fdot(exact(a), exact(b))], data_type)
    assert_equal(kernels.matmul(a[None], b[:, None]).ravel(), expected)
    assert_equal(kernels.conv2d(a.reshape(1, 5, 10, 10), b.reshape(1, 5, 10, 10), **CONV).ravel(), expected)
    assert_equal(kernels.reduce_sum(a, keep_dimensions=True), rounded([sum(exact(a))], data_type))


@given(st.integers(-(2**140), 2**140) | st.floats(allow_nan=False, allow_infinity=False))
@example(2**60 + 2**36 + 1)  # float() would make this a tie
@example(2**128 - 2**103 - 1)
@example(-(10**400))
@example(1 + 2**-11 + 2**-30)  # so would float32, for float16
@example(65519.999)
@example(2.5)
@example(2**64 - 2)
@example(2.0**63)
def test_numbers_are_cast_to_the_nearest_value(number):
    for data_type in FLOAT_TYPES:
        assert cast_number(number, np.dtype(data_type)).item() == nearest(Fraction(number), data_type)
    for data_type in INTEGER_TYPES:
        limits = np.iinfo(data_type)
        expected = min(max(round(Fraction(number)), limits.min), limits.max)
        assert cast_number(number, np.dtype(data_type)).item() == expected


@pytest.mark.parametrize("source", INTEGER_TYPES)
def test_casts_from_integers(source):
    x = np.append(random_bits([20], source), np.uint64([2**60 + 2**36 + 1]).astype(source))
    for target in INTEGER_TYPES:
        assert kernels.cast(x, target).tolist() == [wrapped(value, target) for value in x.tolist()]
    for target in FLOAT_TYPES:
        assert_equal(kernels.cast(x, target), rounded(map(Fraction, x.tolist()), target))


@pytest.mark.parametrize("data_type", INTEGER_TYPES)
def test_integer_arithmetic_is_exact_and_wraps(data_type):
    limits = np.iinfo(data_type)
    values = [wrapped(value, data_type) for value in (0, 1, -1, 2, -2, 7, -7, limits.min, limits.max)]
    values += random_bits([4], data_type).tolist()
    a, b = np.array(values, data_type)[:, None], np.array(values, data_type)
    for kernel, operation in [
        (kernels.add, lambda x, y: x + y),
        (kernels.sub, lambda x, y: x - y),
        (kernels.mul, lambda x, y: x * y),
        (kernels.div, lambda x, y: math.trunc(Fraction(x, y)) if y else 0),
        (kernels.pow, lambda x, y: pow(x, abs(y), 2**64) if y >= 0 or abs(x) == 1 else 0),
        (kernels.prelu, lambda x, y: x if x >= 0 else x * y),
    ]:
        assert kernel(a, b).dtype == data_type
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
    assert kernels.cumulative_sum(b, 0, exclusive=False, reversed=False)[-1] == wrapped(
        sum(values), data_type
    )
