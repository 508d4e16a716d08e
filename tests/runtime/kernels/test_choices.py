"""The values that the spec leaves open, as the manual's page on numerics states them."""

from math import inf, nan

import ml_dtypes
import numpy as np
import pytest

from tests.runtime.kernels.support import (
    CONV,
    CONV_TRANSPOSE,
    FLOAT_TYPES,
    HUGE,
    INTEGER_TYPES,
    POOL,
    array_of,
    assert_equal,
    assert_same_bits,
    normal,
)
from webnn_runtime import kernels

f32 = np.float32
POOLS = [kernels.average_pool2d, kernels.l2_pool2d, kernels.max_pool2d]


@pytest.mark.parametrize("data_type", INTEGER_TYPES)
def test_float_to_integer_truncates_and_saturates(data_type):
    limits = ml_dtypes.iinfo(data_type)
    x = f32([2.9, -2.9, nan, inf, -inf, limits.max + 1, 1e30])
    expected = [2, max(-2, limits.min), 0, limits.max, limits.min, limits.max, limits.max]
    assert_equal(kernels.cast(x, data_type), np.array(expected, data_type))


def test_nan_wins_every_minimum_and_maximum():
    x = f32([1, nan, 3, nan])
    for kernel in (kernels.max, kernels.min):
        assert_equal(kernel(x, x[::-1]), f32([nan] * 4))
    for kernel in (kernels.reduce_max, kernels.reduce_min):
        assert np.isnan(kernel(x, keep_dimensions=False))
    for kernel in (kernels.arg_max, kernels.arg_min):
        assert kernel(x, 0, keep_dimensions=False, output_data_type="int32") == 1
    assert np.isnan(kernels.max_pool2d(x.reshape(1, 1, 2, 2), **POOL))
    assert_equal(kernels.relu(x), x)
    assert_equal(kernels.clamp(x, min_value=2, max_value=2), f32([2, nan, 2, nan]))


def test_the_first_of_equal_extremes_is_chosen():
    x = f32([1, 5, 5, 1])
    assert kernels.arg_max(x, 0, keep_dimensions=False, output_data_type="int64") == 1
    assert kernels.arg_min(x, 0, keep_dimensions=False, output_data_type="int64") == 0


def test_clamp_bounds_are_cast_first():
    assert_equal(kernels.clamp(f32([-inf, 5]), min_value=nan, max_value=nan), f32([-inf, 5]))
    assert kernels.clamp(array_of([2], "float8"), min_value=1000).tolist() == [2]  # it rounds to NaN
    assert_equal(kernels.clamp(np.int8([-5, 5]), min_value=nan), np.int8([0, 5]))
    assert_equal(kernels.clamp(np.uint8([0, 255]), min_value=2.5, max_value=1000), np.uint8([2, 255]))
    assert_equal(kernels.clamp(np.uint64([2**64 - 1]), max_value=2**64 - 2), np.uint64([2**64 - 2]))


@pytest.mark.parametrize("data_type", FLOAT_TYPES)
@pytest.mark.parametrize("length", [1, 2, 70_000])
def test_only_a_sum_of_negative_zeros_is_negative_zero(data_type, length):
    x = np.stack([array_of([-0.0] * length, data_type)] * 3)
    x[1, 0], x[2, 0] = 0.0, 1
    x[2, -1] = -1 if length > 1 else 0
    for kernel in (kernels.reduce_sum, kernels.reduce_mean):
        assert_same_bits(kernel(x, axes=[1], keep_dimensions=False), array_of([-0.0, 0, 0], data_type))
        assert_same_bits(kernel(x.T, axes=[0], keep_dimensions=False), array_of([-0.0, 0, 0], data_type))
        assert_same_bits(kernel(x[0], keep_dimensions=False), array_of(-0.0, data_type))
    assert_same_bits(kernels.cumulative_sum(x[0], 0, exclusive=False, reversed=False), x[0])
    assert_same_bits(kernels.reduce_sum(x[0, :0], keep_dimensions=False), array_of(0, data_type))


def test_special_values():
    x = f32([nan, inf, -inf, -0.0])
    assert_equal(kernels.is_nan(x), np.uint8([1, 0, 0, 0]))
    assert_equal(kernels.is_infinite(x), np.uint8([0, 1, 1, 0]))
    assert_equal(kernels.is_nan(np.int32([1])), np.uint8([0]))
    assert_equal(kernels.not_equal(x, x), np.uint8([1, 0, 0, 0]))
    assert_equal(kernels.sign(x), f32([0, 1, -1, 0]))
    assert_equal(kernels.erf(x), f32([nan, 1, -1, 0]))
    assert_same_bits(kernels.erf(x[3:]), x[3:])
    assert_equal(kernels.tanh(x), f32([nan, 1, -1, 0]))
    assert_equal(kernels.gelu(x), f32([nan, inf, nan, 0]))
    assert_equal(kernels.gelu(f32([3e38, -3e38])), f32([3e38, 0]))
    assert_equal(kernels.hard_swish(x), f32([nan, inf, nan, 0]))
    assert_equal(kernels.softsign(x), f32([nan, nan, nan, 0]))
    assert_same_bits(kernels.pow(x[1:], np.array(0.5, f32)), f32([inf, inf, 0]))
    assert_equal(kernels.pow(f32([0, nan, -2]), f32([0, 0, 0.5])), f32([1, 1, nan]))
    assert_equal(
        kernels.softmax(f32([[0, -inf], [-inf, -inf], [inf, 0]]), 1), f32([[1, 0], [nan, nan], [nan, nan]])
    )
    rows = f32([[-inf, -inf], [inf, 0], [-inf, 0], [nan, 0]])
    assert_equal(kernels.reduce_log_sum_exp(rows, axes=[1], keep_dimensions=False), f32([-inf, inf, 0, nan]))


def test_indices_count_from_the_end_and_are_clamped():
    x = f32([10, 11, 12])
    indices = np.int64([-1, -3, -4, 3, -(2**63), 2**63 - 1])
    expected = f32([12, 10, 10, 12, 10, 12])
    assert_equal(kernels.gather(x, indices, axis=0), expected)
    assert_equal(kernels.gather_elements(x, indices, axis=0), expected)
    assert_equal(kernels.gather_nd(x, indices[:, None]), expected)
    assert_equal(kernels.gather(x, np.uint32([HUGE]), axis=0), f32([12]))


def test_the_last_duplicate_update_wins():
    x, indices, updates = f32([0, 0, 0]), np.int32([2, 0, -1, 7, -9]), f32([1, 2, 3, 4, 5])
    assert_equal(kernels.scatter_elements(x, indices, updates, axis=0), f32([5, 0, 4]))
    assert_equal(kernels.scatter_nd(x, indices[:, None], updates), f32([5, 0, 4]))


@pytest.mark.parametrize("pool", POOLS)
def test_a_window_wholly_in_the_padding_gives_zero(pool):
    x = f32([[[[-3, -4]]]])
    options = POOL | {"output_shape_rounding": "ceil"}
    y = pool(x, window_dimensions=[1, 2], padding=[0, 0, 1, 2], strides=[1, 2], **options)
    assert_equal(y, f32([[[[3, 4, 0] if pool is kernels.l2_pool2d else [-3, -4, 0]]]]))


def test_convolution_multiplies_its_padding():
    y = kernels.conv2d(f32([[[[1]]]]), f32([[[[inf]]]]), padding=[0, 0, 1, 0], **CONV)
    assert_equal(y, f32([[[[nan, inf]]]]))


def test_huge_options_with_small_outputs():
    x = normal(1, 1, 2, 2)
    far = {"padding": [HUGE] * 4, "strides": [HUGE] * 2}
    centred = np.pad(x[:, :, :1, :1], [(0, 0), (0, 0), (1, 1), (1, 1)])
    one = np.ones((1, 1, 1, 1), f32)
    assert_equal(kernels.conv2d(x, one, **far, **CONV), centred)
    assert_equal(kernels.conv_transpose2d(centred, one, **far, **CONV_TRANSPOSE), x[:, :, :1, :1])
    assert_equal(
        kernels.max_pool2d(x, window_dimensions=[HUGE] * 2, **far, **POOL), f32([[[[0, 0], [0, x.max()]]]])
    )
    assert_equal(kernels.slice(x, [0] * 4, x.shape, strides=[HUGE] * 4), x[:, :, :1, :1])
    assert_equal(kernels.triangular(x, upper=True, diagonal=-(2**31)), x)


def test_resampling_ties():
    row = np.uint8([[[[0, 1, 1, 2]]]])
    assert_equal(kernels.resample2d(row, mode="nearest-neighbor", sizes=[1, 2]), np.uint8([[[[0, 1]]]]))
    assert_equal(kernels.resample2d(row, mode="linear", sizes=[1, 2]), np.uint8([[[[0, 2]]]]))
    assert_equal(kernels.resample2d(f32([[[[inf, 1]]]]), mode="linear"), f32([[[[inf, 1]]]]))


@pytest.mark.parametrize("data_type", INTEGER_TYPES)
def test_quantization_rounds_to_even_and_saturates(data_type):
    limits = ml_dtypes.iinfo(data_type)
    y = kernels.quantize_linear(f32([1, 3, nan, inf, -inf]), f32([2]), np.array([3], data_type))
    assert_equal(y, np.array([3, 5, 3, limits.max, limits.min], data_type))
    extremes = np.array([limits.min, limits.max], data_type)
    assert_equal(
        kernels.dequantize_linear(extremes[:1], f32([1]), extremes[1:]), f32([limits.min - limits.max])
    )


def test_the_output_peephole_sees_the_old_cell_state():
    ones, zeros = np.ones((4, 1), f32), np.zeros((4, 1), f32)
    options = {"peephole_weight": f32([2, 3, 5]), "layout": "iofg", "activations": ["relu"] * 3}
    hidden, cell = kernels.lstm_cell(f32([[1]]), ones, zeros, f32([[0]]), f32([[10]]), 1, **options)
    assert cell.item() == (1 + 5 * 10) * 10 + (1 + 2 * 10) * 1
    assert hidden.item() == (1 + 3 * 10) * cell.item()
