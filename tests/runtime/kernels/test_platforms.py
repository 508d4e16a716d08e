"""Results in which NumPy would follow the platform: its widest float, its pointers and its choice of zero."""

import math
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from tests.runtime.kernels.support import CONV, FLOAT_TYPES, HUGE, POOL, array_of, assert_same_bits, normal
from tests.runtime.kernels.test_exactness import rounded
from webnn_runtime import kernels
from webnn_runtime.kernels.patches import patches_of
from webnn_runtime.kernels.windows import Window


def products_beside_a_tie(bits):
    """Integers below 2^bits and float32 scales whose product is one off a tie of float32."""
    for significand in range(2**24 - 1, 2**24 - 4000, -2):
        for offset in (1, -1):
            level = (2 ** (bits - 1) + offset) * pow(significand, -1, 2**bits) % 2**bits
            if (level * significand).bit_length() == bits + 24:
                yield level, significand / 2**30


@pytest.mark.parametrize("real", ["float32", "float64"])
@pytest.mark.parametrize("quantized", ["int32", "uint32", "int64", "uint64"])
def test_dequantization_rounds_a_long_product_once(quantized, real):
    limits = np.iinfo(quantized)
    differences, scales = zip(*list(products_beside_a_tie(limits.bits))[:100], strict=True)
    levels, lowest = (
        np.array([limits.min + d for d in differences], quantized),
        np.full(100, limits.min, quantized),
    )
    expected = rounded([d * Fraction(s) for d, s in zip(differences, scales, strict=True)], real)
    scale = np.array(scales, real)
    assert_same_bits(kernels.dequantize_linear(levels, scale, lowest), expected)
    assert_same_bits(kernels.dequantize_linear(lowest, scale, levels), -expected)
    if real == "float32":
        assert (np.float32(np.array(differences, float) * scales) != expected).any()


@pytest.mark.parametrize("quantized", ["int8", "int32", "int64"])
def test_dequantization_by_special_scales(quantized):
    levels, scale = (
        np.array([3, -3, 0, 0, 3, 3], quantized),
        np.float32([math.inf, 0, -1, math.inf, math.nan, 3e38]),
    )
    y = kernels.dequantize_linear(levels, scale, np.zeros_like(levels))
    assert list(map(str, y)) == ["inf", "-0.0", "-0.0", "nan", "nan", "inf"]


@pytest.mark.parametrize("data_type", FLOAT_TYPES)
@pytest.mark.parametrize("count", [1, 5000])
def test_negative_zero_is_below_positive_zero(data_type, count):
    def tiled(*values):
        return np.tile(array_of(values, data_type), count)

    a, b = tiled(0.0, -0.0, 0.0, -0.0, -1, 1), tiled(-0.0, 0.0, 0.0, -0.0, -0.0, 0.0)
    greater, lesser = tiled(0.0, 0.0, 0.0, -0.0, -0.0, 1), tiled(-0.0, -0.0, 0.0, -0.0, -1, 0.0)
    assert_same_bits(kernels.max(a, b), greater)
    assert_same_bits(kernels.min(a, b), lesser)
    for axis in (0, 1):
        pairs = np.stack([a, b], axis)
        assert_same_bits(kernels.reduce_max(pairs, axes=[axis], keep_dimensions=False), greater)
        assert_same_bits(kernels.reduce_min(pairs, axes=[axis], keep_dimensions=False), lesser)
        window = {"window_dimensions": [2 - axis, 1 + axis]}
        assert_same_bits(kernels.max_pool2d(pairs[None, None], **POOL | window).ravel(), greater)
    assert_same_bits(kernels.relu(a), tiled(0.0, 0.0, 0.0, 0.0, 0.0, 1))
    for low, high in product([-1, -0.0, 0.0], [-0.0, 0.0, 1]):
        expected = kernels.min(kernels.max(a, array_of(low, data_type)), array_of(high, data_type))
        assert_same_bits(kernels.clamp(a, min_value=low, max_value=high), expected)


def test_a_step_that_is_never_taken_fits_a_32_bit_stride():
    window = Window(taps=1, stride=HUGE, dilation=HUGE, before=0, after=0)
    assert max(patches_of(normal(1, 1, 2, 2), window, window, (1, 1)).strides) < 2**31
    far = {"strides": [HUGE] * 2, "dilations": [HUGE] * 2}
    assert kernels.conv2d(np.float32([[[[2, 5]]]]), np.float32([[[[3]]]]), **CONV | far).tolist() == [[[[6]]]]


def test_the_runtime_has_no_use_for_long_double():
    sources = list(Path(kernels.__file__).parents[1].rglob("*.py"))
    assert sources and not [path for path in sources if "longdouble" in path.read_text("utf-8")]
