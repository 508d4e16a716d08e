"""Identities between kernels, which need no oracle."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.runtime.kernels.support import (
    CONV,
    CONV_TRANSPOSE,
    INTEGER_TYPES,
    POOL,
    assert_close,
    assert_equal,
    assert_same_bits,
    lists_of,
    normal,
    random_bits,
    shapes,
    some_axes,
    tensors,
)
from webnn_runtime import kernels
from webnn_runtime.data_types import name_of


def relaid(tensor, source, target):
    return np.einsum(f"{source}->{target}", tensor)


@given(tensors(), st.data())
def test_reverse_and_transpose_are_undone(x, data):
    axes = data.draw(st.none() | some_axes(x.ndim))
    assert_same_bits(kernels.reverse(kernels.reverse(x, axes=axes), axes=axes), x)
    order = data.draw(st.permutations(range(x.ndim)))
    inverse = np.argsort(order).tolist()
    assert_same_bits(kernels.transpose(kernels.transpose(x, permutation=order), permutation=inverse), x)


@given(tensors(), st.sampled_from(["constant", "edge", "reflection"]), st.data())
def test_slice_undoes_pad(x, mode, data):
    before, after = ([data.draw(st.integers(0, size - 1)) for size in x.shape] for _ in range(2))
    assert_same_bits(kernels.slice(kernels.pad(x, before, after, mode=mode, value=1), before, x.shape), x)


@given(tensors(min_rank=1), st.integers(1, 3), st.data())
def test_concat_tile_and_split_agree(x, count, data):
    axis = data.draw(st.integers(0, x.ndim - 1))
    tiled = kernels.tile(x, [count if other == axis else 1 for other in range(x.ndim)])
    assert_same_bits(kernels.concat([x] * count, axis), tiled)
    for splits in (count, [x.shape[axis]] * count):
        assert_same_bits(
            np.stack(kernels.split(tiled, splits, axis=axis)), kernels.expand(x, [count, *x.shape])
        )


@given(tensors(min_rank=1), st.data())
def test_gather_elements_reads_what_was_scattered(x, data):
    axis = data.draw(st.integers(0, x.ndim - 1))
    indices = normal(*x.shape).argsort(axis).astype(np.int32) - data.draw(st.sampled_from([0, x.shape[axis]]))
    scattered = kernels.scatter_elements(np.zeros_like(x), indices, x, axis=axis)
    assert_same_bits(kernels.gather_elements(scattered, indices, axis=axis), x)


@given(tensors(min_rank=1), st.data())
def test_gather_nd_reads_what_was_scattered(x, data):
    depth = data.draw(st.integers(1, x.ndim))
    coordinates = st.sampled_from(list(np.ndindex(x.shape[:depth])))
    indices = np.uint32(data.draw(st.lists(coordinates, min_size=1, unique=True)))
    updates = random_bits((len(indices), *x.shape[depth:]), name_of(x.dtype), seed=100)
    scattered = kernels.scatter_nd(x, indices, updates)
    assert_same_bits(kernels.gather_nd(scattered, indices), updates)
    assert_same_bits(kernels.scatter_nd(scattered, indices, kernels.gather_nd(x, indices)), x)


def test_every_float16_bit_pattern_survives_being_moved():
    x = np.arange(2**16, dtype=np.uint16).view(np.float16).reshape(1, 1, 256, 256)
    for moved in [
        kernels.identity(x),
        kernels.cast(x, "float16"),
        kernels.reshape(x, x.shape),
        kernels.where(np.uint8([2]), x, np.float16([0])),
        kernels.triangular(x, upper=True, diagonal=-256),
        kernels.gather(x, np.arange(256, dtype=np.int32), axis=3),
        kernels.resample2d(x, mode="nearest-neighbor", scales=[2, 1])[:, :, ::2],
    ]:
        assert_same_bits(moved, x)


@given(shapes(), st.sampled_from(INTEGER_TYPES), st.data())
def test_quantize_undoes_dequantize_block_by_block(blocks, data_type, data):
    repeats = data.draw(lists_of(len(blocks), 1, 3))
    levels = np.asarray(random_bits(np.multiply(blocks, repeats).tolist(), "uint8") // 2, data_type)
    scale = np.asarray(abs(normal(*blocks)) + 0.1)
    zero_point = np.asarray(random_bits(blocks, "uint8", seed=1) // 2, data_type)
    real = kernels.dequantize_linear(levels, scale, zero_point)
    assert_equal(kernels.quantize_linear(real, scale, zero_point), levels)
    for axis, count in enumerate(repeats):
        scale, zero_point = scale.repeat(count, axis), zero_point.repeat(count, axis)
    assert_equal(real, np.asarray((levels.astype(np.float64) - zero_point) * scale, np.float32))


@pytest.mark.parametrize(
    ("kernel", "options", "layout"),
    [(kernels.conv2d, CONV, layout) for layout in ("hwio", "ohwi", "ihwo")]
    + [(kernels.conv_transpose2d, CONV_TRANSPOSE, layout) for layout in ("hwoi", "ohwi")],
)
def test_convolution_layouts_agree(kernel, options, layout):
    x, filter = normal(2, 6, 7, 8), normal(6, 3, 2, 4)
    options = options | {"groups": 2, "bias": normal(6), "padding": [1, 0, 2, 1], "strides": [2, 1]}
    layouts = {"input_layout": "nhwc", "filter_layout": layout}
    y = kernel(
        relaid(x, "nchw", "nhwc"), relaid(filter, options["filter_layout"], layout), **options | layouts
    )
    assert_equal(relaid(y, "nhwc", "nchw"), kernel(x, filter, **options))


@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        (pool, POOL | {"window_dimensions": [2, 3], "padding": [1, 0, 4, 1], "strides": [2, 1]})
        for pool in (kernels.average_pool2d, kernels.l2_pool2d, kernels.max_pool2d)
    ]
    + [
        (
            kernels.instance_normalization,
            {"layout": "nchw", "epsilon": 1e-5, "scale": normal(3), "bias": normal(3)},
        )
    ],
)
def test_image_layouts_agree(kernel, options):
    x = normal(2, 3, 5, 6)
    y = kernel(relaid(x, "nchw", "nhwc"), **options | {"layout": "nhwc"})
    assert_equal(relaid(y, "nhwc", "nchw"), kernel(x, **options))


@given(lists_of(4, 0, 3), lists_of(2, 1, 3), lists_of(2, 1, 2), st.integers(1, 2))
def test_transposed_convolution_is_the_adjoint(padding, strides, dilations, groups):
    options = {"padding": padding, "strides": strides, "dilations": dilations, "groups": groups}
    x, filter = normal(2, 2 * groups, 6, 7), normal(4, 2, 3, 2)
    forward = kernels.conv2d(x, filter, **CONV | options)
    y = normal(*forward.shape, seed=1)
    backward = kernels.conv_transpose2d(y, filter, output_sizes=[6, 7], **CONV_TRANSPOSE | options)
    assert_close(np.vdot(forward.astype(float), y), np.vdot(x.astype(float), backward))


@given(st.permutations(range(4)), st.sampled_from(["linear", "nearest-neighbor"]), lists_of(2, 1, 9))
def test_resampling_any_axes_is_resampling_the_last_two(order, mode, sizes):
    x = normal(2, 3, 4, 5)
    y = kernels.resample2d(x, mode=mode, sizes=sizes, axes=order[2:])
    assert_equal(y.transpose(order), kernels.resample2d(x.transpose(order), mode=mode, sizes=sizes))


@given(some_axes(4))
def test_layer_normalization_takes_its_factors_in_the_order_of_axes(axes):
    x = normal(2, 3, 4, 5)
    scale = normal(*(x.shape[axis] for axis in axes))
    y = kernels.layer_normalization(x, scale=scale, bias=scale, axes=axes, epsilon=0.5)
    standard = (x - x.mean(tuple(axes), keepdims=True)) / np.sqrt(x.var(tuple(axes), keepdims=True) + 0.5)
    assert_close(y, np.einsum(standard + 1, range(4), scale, axes, range(4)))


def test_a_cell_is_one_step_in_any_gate_layout():
    x, state = normal(1, 2, 3), normal(1, 2, 5)
    one_step = {"return_sequence": False, "direction": "forward", "initial_hidden_state": state}

    def reordered(weight, source, target):
        gates = dict(zip(source, np.split(weight[0], len(source)), strict=True))
        return np.concatenate([gates[letter] for letter in target])

    weights = normal(1, 15, 3), normal(1, 15, 5)
    (expected,) = kernels.gru(x, *weights, 1, 5, reset_after=True, layout="zrn", **one_step)
    cell_weights = (reordered(weight, "zrn", "rzn") for weight in weights)
    assert_equal(
        kernels.gru_cell(x[0], *cell_weights, state[0], 5, reset_after=True, layout="rzn"), expected[0]
    )

    weights = normal(1, 20, 3), normal(1, 20, 5)
    expected = kernels.lstm(x, *weights, 1, 5, initial_cell_state=-state, layout="iofg", **one_step)
    cell_weights = (reordered(weight, "iofg", "ifgo") for weight in weights)
    states = kernels.lstm_cell(x[0], *cell_weights, state[0], -state[0], 5, layout="ifgo")
    assert_equal(np.stack(states), np.concatenate(expected))


@pytest.mark.parametrize("value", [np.float32(-3), np.int32(-3)])
def test_a_numpy_scalar_is_reduced_like_an_array(value):
    assert kernels.reduce_sum_square(value, keep_dimensions=False) == 9
    assert kernels.reduce_l1(value, keep_dimensions=False) == 3
