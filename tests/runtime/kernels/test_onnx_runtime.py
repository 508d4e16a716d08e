"""Kernels against ONNX Runtime, wherever it has the same operator."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper

from tests.runtime.kernels.support import (
    CONV,
    CONV_TRANSPOSE,
    POOL,
    assert_close,
    assert_equal,
    lists_of,
    normal,
    shapes,
    some_axes,
)
from webnn_runtime import kernels

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

onnxruntime = pytest.importorskip("onnxruntime", reason="it has no wheel for this Python or platform")

PAIRS = lists_of(2, 1, 3)


def onnx(operator, *inputs, outputs=1, **attributes):
    """Runs one node. An input that is None is left out."""
    names = ["" if value is None else f"x{index}" for index, value in enumerate(inputs)]
    feeds = {name: np.asarray(value) for name, value in zip(names, inputs, strict=True) if name}
    results = [f"y{index}" for index in range(outputs)]
    graph = helper.make_graph(
        [helper.make_node(operator, names, results, **attributes)],
        operator,
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
            for name, value in feeds.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in results],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    values = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)
    return values if outputs > 1 else values[0]


def pads(padding):
    top, bottom, left, right = padding
    return [top, left, bottom, right]


def onnx_name(name):
    renamed = {
        "lesser": "Less",
        "lesser_or_equal": "LessOrEqual",
        "prelu": "PRelu",
        "reduce_product": "ReduceProd",
        "round_even": "Round",
    }
    return renamed.get(name) or name.removeprefix("logical_").title().replace("_", "")


@pytest.mark.parametrize(
    ("name", "options"),
    [(name, {}) for name in ("abs", "ceil", "cos", "erf", "exp", "floor", "gelu", "hard_swish", "log", "neg")]
    + [(name, {}) for name in ("reciprocal", "relu", "round_even", "sigmoid", "sign", "sin", "softplus")]
    + [(name, {}) for name in ("softsign", "sqrt", "tan", "tanh")]
    + [
        ("elu", {"alpha": 0.7}),
        ("leaky_relu", {"alpha": 0.3}),
        ("hard_sigmoid", {"alpha": 0.3, "beta": 0.4}),
    ],
)
def test_unary(name, options):
    x = np.append(normal(200) * 3, np.float32([-2.5, -0.5, 0, 0.5, 1.5]))
    assert_close(getattr(kernels, name)(x, **options), onnx(onnx_name(name), x, **options))


def test_linear_and_clamp():
    x, low, high = normal(50), np.float32(-0.5), np.float32(0.25)
    assert_close(kernels.linear(x, alpha=-0.5, beta=0.25), onnx("Add", onnx("Mul", x, low), high))
    assert_equal(kernels.clamp(x, min_value=-0.5, max_value=0.25), onnx("Clip", x, low, high))


@pytest.mark.parametrize("name", ["add", "sub", "mul", "div", "max", "min", "pow", "prelu"])
def test_binary(name):
    a, b = normal(2, 3, 4), normal(3, 1)
    assert_close(getattr(kernels, name)(a, b), onnx(onnx_name(name), a, b))


@pytest.mark.parametrize("name", ["equal", "greater", "greater_or_equal", "lesser", "lesser_or_equal"])
def test_comparison(name):
    x = np.float32([-1, 0, 1, np.inf, np.nan])
    assert_equal(getattr(kernels, name)(x, x[:, None]), onnx(onnx_name(name), x, x[:, None]).astype(np.uint8))


@pytest.mark.parametrize("name", ["logical_and", "logical_or", "logical_xor", "logical_not"])
def test_logic(name):
    operands = [np.uint8([0, 1, 2]), np.uint8([[0], [1], [255]])][: 1 if name == "logical_not" else 2]
    expected = onnx(onnx_name(name), *(operand != 0 for operand in operands))
    assert_equal(getattr(kernels, name)(*operands), expected.astype(np.uint8))


@given(
    st.sampled_from([name for name in kernels.__all__ if name.startswith("reduce_")]),
    some_axes(3),
    st.booleans(),
)
def test_reduction(name, axes, keep):
    x, axes = normal(2, 3, 4), axes or [0, 1, 2]
    expected = onnx(onnx_name(name), x, np.int64(axes), keepdims=keep)
    assert_close(getattr(kernels, name)(x, axes=axes, keep_dimensions=keep), expected)


@given(shapes(min_rank=1), st.booleans(), st.booleans(), st.data())
def test_operators_along_one_axis(shape, first, second, data):
    x, axis = normal(*shape), data.draw(st.integers(0, len(shape) - 1))
    assert_close(kernels.softmax(x, axis), onnx("Softmax", x, axis=axis))
    expected = onnx("CumSum", x, np.int64(axis), exclusive=first, reverse=second)
    assert_close(kernels.cumulative_sum(x, axis, exclusive=first, reversed=second), expected)
    kernel, operator = (kernels.arg_max, "ArgMax") if first else (kernels.arg_min, "ArgMin")
    expected = onnx(operator, x, axis=axis, keepdims=second)
    assert_equal(kernel(x, axis, keep_dimensions=second, output_data_type="int64"), expected)
    indices = np.int64([[0, -1], [shape[axis] // 2, -shape[axis]]])
    assert_equal(kernels.gather(x, indices, axis=axis), onnx("Gather", x, indices, axis=axis))
    indices = normal(*shape).argsort(axis).astype(np.int64)[:2, ...]
    assert_equal(
        kernels.gather_elements(x, indices, axis=axis), onnx("GatherElements", x, indices, axis=axis)
    )


@given(lists_of(4, 0, 4), PAIRS, lists_of(2, 1, 2), PAIRS, st.integers(1, 3), st.sampled_from([5, 24]))
def test_conv2d(padding, strides, dilations, taps, groups, width):
    x, filter, bias = normal(2, 2 * groups, 6, width), normal(3 * groups, 2, *taps), normal(3 * groups)
    shared = {"strides": strides, "dilations": dilations}
    y = kernels.conv2d(x, filter, bias=bias, padding=padding, **shared, **CONV | {"groups": groups})
    assert_close(y, onnx("Conv", x, filter, bias, pads=pads(padding), group=groups, **shared))


@pytest.mark.parametrize("groups", [1, 48])
def test_conv2d_that_takes_several_blocks(groups):
    x, filter, bias = normal(1, 48, 50, 51), normal(48, 48 // groups, 3, 3), normal(48)
    y = kernels.conv2d(x, filter, bias=bias, padding=[1] * 4, **CONV | {"groups": groups})
    assert_close(y, onnx("Conv", x, filter, bias, pads=[1] * 4, group=groups))


@given(lists_of(4, 0, 2), PAIRS, PAIRS, PAIRS, st.integers(1, 3), st.data())
def test_conv_transpose2d(padding, strides, dilations, taps, groups, data):
    x, filter, bias = normal(2, 2 * groups, 5, 6), normal(2 * groups, 3, *taps), normal(3 * groups)
    extra = [data.draw(st.integers(0, stride - 1)) for stride in strides]
    shared = {"strides": strides, "dilations": dilations, "output_padding": extra}
    y = kernels.conv_transpose2d(
        x, filter, bias=bias, padding=padding, **shared, **CONV_TRANSPOSE | {"groups": groups}
    )
    assert_close(y, onnx("ConvTranspose", x, filter, bias, pads=pads(padding), group=groups, **shared))


@given(lists_of(4, 0, 1), lists_of(2, 1, 2), lists_of(2, 1, 2), lists_of(2, 3, 4), st.booleans())
def test_pooling(padding, strides, dilations, taps, ceil):
    x = normal(2, 2, 8, 9)
    shared = {"strides": strides, "dilations": dilations}
    ours = POOL | shared | {"window_dimensions": taps, "padding": padding}
    ours["output_shape_rounding"] = "ceil" if ceil else "floor"
    theirs = shared | {"kernel_shape": taps, "pads": pads(padding), "ceil_mode": ceil}
    assert_close(kernels.average_pool2d(x, **ours), onnx("AveragePool", x, **theirs))
    assert_close(kernels.l2_pool2d(x, **ours), onnx("LpPool", x, **theirs))
    assert_equal(kernels.max_pool2d(x, **ours), onnx("MaxPool", x, **theirs))


@given(st.booleans(), st.booleans(), st.sampled_from([(), (4,), (2, 1), (2, 4)]))
def test_gemm(a_transpose, b_transpose, c_shape):
    a, b = normal(3, 2) if a_transpose else normal(2, 3), normal(4, 3) if b_transpose else normal(3, 4)
    c, factors = normal(*c_shape), {"alpha": 0.5, "beta": -2.0}
    y = kernels.gemm(a, b, c=c, a_transpose=a_transpose, b_transpose=b_transpose, **factors)
    assert_close(y, onnx("Gemm", a, b, c, transA=a_transpose, transB=b_transpose, **factors))


def test_matmul_broadcasts():
    a, b = normal(2, 1, 3, 4), normal(5, 4, 2)
    assert_close(kernels.matmul(a, b), onnx("MatMul", a, b))


def test_normalization():
    x, mean, variance = normal(2, 3, 40, 300), normal(3), abs(normal(3, seed=1))
    options = {"scale": normal(3, seed=2), "bias": normal(3, seed=3), "epsilon": 0.25}
    factors = options["scale"], options["bias"]
    expected = onnx("BatchNormalization", x, *factors, mean, variance, epsilon=0.25)
    assert_close(kernels.batch_normalization(x, mean, variance, axis=1, **options), expected)
    expected = onnx("InstanceNormalization", x, *factors, epsilon=0.25)
    assert_close(kernels.instance_normalization(x, layout="nchw", **options), expected)
    scale, bias = normal(40, 300), normal(40, 300, seed=1)
    expected = onnx("LayerNormalization", x, scale, bias, axis=2, epsilon=0.25)
    assert_close(kernels.layer_normalization(x, scale=scale, bias=bias, axes=[2, 3], epsilon=0.25), expected)


@given(lists_of(2, 1, 12))
def test_resample2d(sizes):
    # With odd input sizes, only the centre can lie on a tie, which a float32 peer might misjudge.
    x, shape = normal(1, 2, 5, 7), np.int64([1, 2, *sizes])
    assert_close(
        kernels.resample2d(x, mode="linear", sizes=sizes), onnx("Resize", x, None, None, shape, mode="linear")
    )
    assert_equal(
        kernels.resample2d(x, mode="nearest-neighbor", sizes=sizes), onnx("Resize", x, None, None, shape)
    )


@given(lists_of(2, 0, 2), lists_of(2, 0, 2), PAIRS, st.sampled_from(["constant", "edge", "reflection"]))
def test_pad_and_slice(before, after, strides, mode):
    x = normal(6, 7)
    expected = onnx("Pad", x, np.int64(before + after), np.float32(9), mode=mode.removesuffix("ion"))
    assert_equal(kernels.pad(x, before, after, mode=mode, value=9), expected)
    expected = onnx("Slice", x, np.int64(before), np.int64(before) + 4, None, np.int64(strides))
    assert_equal(kernels.slice(x, before, [4, 4], strides=strides), expected)


@given(st.booleans(), st.integers(-5, 5))
def test_triangular(upper, diagonal):
    x = normal(2, 3, 4)
    assert_equal(
        kernels.triangular(x, upper=upper, diagonal=diagonal),
        onnx("Trilu", x, np.int64(diagonal), upper=upper),
    )


def test_blockwise_quantization():
    x, scale, zero_point = normal(2, 6) * 50, abs(normal(2, 2)), np.int8([[-3, 0], [5, 100]])
    levels = kernels.quantize_linear(x, scale, zero_point)
    assert_equal(levels, onnx("QuantizeLinear", x, scale, zero_point, block_size=3))
    expected = onnx("DequantizeLinear", levels, scale, zero_point, block_size=3)
    assert_equal(kernels.dequantize_linear(levels, scale, zero_point), expected)


@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
@pytest.mark.parametrize(("operator", "reset_after"), [("GRU", False), ("GRU", True), ("LSTM", None)])
def test_recurrent_networks(operator, reset_after, direction):
    count, rows = 2 if direction == "both" else 1, 15 if operator == "GRU" else 20
    operands = normal(4, 2, 3), normal(count, rows, 3), normal(count, rows, 5)
    bias, recurrent_bias, state = normal(count, rows), normal(count, rows, seed=1), normal(count, 2, 5)
    ours = {"bias": bias, "recurrent_bias": recurrent_bias, "initial_hidden_state": state}
    ours |= {"direction": direction, "return_sequence": True}
    inputs = *operands, np.hstack([bias, recurrent_bias]), None, state
    theirs = {
        "hidden_size": 5,
        "direction": {"backward": "reverse", "both": "bidirectional"}.get(direction, direction),
    }
    if operator == "GRU":
        actual = kernels.gru(*operands, 4, 5, reset_after=reset_after, layout="zrn", **ours)
        sequence, *finals = onnx("GRU", *inputs, outputs=2, linear_before_reset=reset_after, **theirs)
    else:
        # The output gate's peephole is zero, because the two standards define it differently.
        peepholes = normal(count, 15) * np.float32([1, 0, 1]).repeat(5)
        actual = kernels.lstm(
            *operands, 4, 5, initial_cell_state=-state, peephole_weight=peepholes, layout="iofg", **ours
        )
        sequence, *finals = onnx("LSTM", *inputs, -state, peepholes, outputs=3, **theirs)
    for result, expected in zip(actual, [*finals, sequence], strict=True):
        assert_close(result, expected)
