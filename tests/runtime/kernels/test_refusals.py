"""Kernels refuse what has no meaning, and fail in no other way."""

import numpy as np
import pytest
from hypothesis import settings

from tests.runtime.kernels.calls import ArbitraryCall, results_of
from tests.runtime.kernels.support import ALL_TYPES, CONV, CONV_TRANSPOSE, HUGE, POOL, normal
from webnn_runtime import kernels
from webnn_runtime.data_types import name_of
from webnn_runtime.kernels.arguments import Meaningless, TooLarge, element_limit

IMAGE, FILTER, MATRIX, ROW = normal(1, 2, 4, 4), normal(2, 2, 3, 3), normal(2, 3), normal(3)
INDICES = np.zeros((2, 3), np.int32)
GEMM = {"alpha": 1.0, "beta": 1.0, "a_transpose": False, "b_transpose": True}
GRU = {"reset_after": True, "return_sequence": False, "direction": "forward", "layout": "zrn"}
GRU_OPERANDS = normal(2, 1, 3), normal(1, 6, 3), normal(1, 6, 2)

REFUSALS = [
    ("add", [MATRIX, normal(2)], {}, "do not broadcast"),
    ("add", [MATRIX, INDICES], {}, "data types differ"),
    ("arg_max", [normal(300), 0], {"keep_dimensions": False, "output_data_type": "uint8"}, "cannot index"),
    (
        "batch_normalization",
        [MATRIX, ROW, normal(1)],
        {"axis": 1, "epsilon": 0.0},
        "variance must have shape",
    ),
    ("clamp", [ROW], {"min_value": 2, "max_value": 1}, "above max_value"),
    ("concat", [[], 0], {}, "nothing to concatenate"),
    ("concat", [[MATRIX, normal(2)], 1], {}, "differ off axis"),
    ("conv2d", [IMAGE, FILTER], CONV | {"groups": 2}, "filter reads 2 × 2"),
    ("conv2d", [IMAGE, normal(3, 1, 1, 1)], CONV | {"groups": 2}, "do not divide into 2 groups"),
    ("conv2d", [IMAGE, FILTER], CONV | {"strides": [0, 1]}, "strides must all be 1 or more"),
    ("conv2d", [IMAGE, FILTER], CONV | {"padding": [1, 1]}, "padding must have length 4"),
    ("conv2d", [IMAGE, FILTER], CONV | {"dilations": [3, 1]}, "no operand can have"),
    ("conv2d", [IMAGE, FILTER], CONV | {"bias": normal(1)}, "bias must have shape"),
    ("conv_transpose2d", [IMAGE, FILTER], CONV_TRANSPOSE | {"groups": 3}, "do not divide into 3 groups"),
    ("conv_transpose2d", [IMAGE, FILTER], CONV_TRANSPOSE | {"output_padding": [1, 0]}, "not between 6 and 6"),
    ("conv_transpose2d", [IMAGE, FILTER], CONV_TRANSPOSE | {"output_sizes": [5, 6]}, "not between 6 and 6"),
    ("dequantize_linear", [INDICES, normal(2, 2), INDICES[:, :2]], {}, "does not divide"),
    ("exp", [INDICES], {}, "must be floating-point"),
    ("expand", [MATRIX, [2, 1]], {}, "cannot stretch"),
    ("gather", [MATRIX, ROW], {"axis": 0}, "must hold integers"),
    ("gather_elements", [normal(2, 1), INDICES], {"axis": 0}, "input has only 1"),
    ("gather_nd", [MATRIX, INDICES], {}, "3 coordinates"),
    ("gemm", [MATRIX, MATRIX], GEMM | {"c": normal(1, 2, 2)}, "cannot stretch"),
    ("gru", [*GRU_OPERANDS, 1, 2], GRU, "input must have shape"),
    ("gru", [*GRU_OPERANDS, 2, HUGE], GRU, "weight must have shape"),
    ("gru", [*GRU_OPERANDS, 2, 2], GRU | {"direction": "both"}, "weight must have shape"),
    ("gru", [*GRU_OPERANDS, 2, 2], GRU | {"activations": ["relu"]}, "must have length 2"),
    (
        "layer_normalization",
        [MATRIX],
        {"scale": MATRIX, "axes": [1, 0], "epsilon": 0.0},
        "scale must have shape",
    ),
    ("matmul", [MATRIX, ROW], {}, "rank 2 or more"),
    ("matmul", [MATRIX, MATRIX], {}, "3 columns"),
    ("max_pool2d", [IMAGE], POOL | {"window_dimensions": [6, 1]}, "no operand can have"),
    ("max_pool2d", [IMAGE], POOL | {"output_sizes": [2, 1]}, "not the number of windows"),
    ("pad", [ROW, [3], [0]], {"mode": "reflection", "value": 0}, "to mirror"),
    ("quantize_linear", [MATRIX, ROW, INDICES[0]], {}, "scale must have rank 2"),
    ("reduce_sum", [MATRIX], {"axes": [1, 1], "keep_dimensions": False}, "twice"),
    ("resample2d", [IMAGE], {"mode": "linear", "scales": [0.0, 1]}, "cannot be scaled"),
    ("reshape", [MATRIX, [5]], {}, "do not fill"),
    ("scatter_nd", [MATRIX, INDICES[:, :1], ROW], {}, "updates must have shape"),
    ("slice", [ROW, [1], [3]], {}, "run past"),
    ("softmax", [MATRIX, 2], {}, "no axis 2"),
    ("split", [ROW, 2], {"axis": 0}, "equal parts"),
    ("split", [ROW, [3, 1]], {"axis": 0}, "parts of sizes"),
    ("tile", [MATRIX, [2]], {}, "must have length 2"),
    ("transpose", [MATRIX], {"permutation": [0]}, "must have length 2"),
    ("triangular", [ROW], {"upper": True, "diagonal": 0}, "rank 2 or more"),
    ("arg_max", [normal(2, 0), 1], {"keep_dimensions": False, "output_data_type": "int32"}, "no position"),
    ("average_pool2d", [normal(1, 1, 0, 2)], POOL, "covers nothing"),
    ("dequantize_linear", [INDICES, normal(2, 0), INDICES[:, :0]], {}, "does not divide"),
    ("gather", [normal(0), INDICES], {"axis": 0}, "no element to index"),
    ("pad", [normal(0), [1], [0]], {"mode": "edge", "value": 0}, "no element to pad with"),
    ("reduce_max", [normal(0)], {"keep_dimensions": False}, "no maximum"),
    ("reduce_mean", [normal(0)], {"keep_dimensions": False}, "no mean"),
    ("resample2d", [normal(1, 1, 0, 1)], {"mode": "linear", "sizes": [1, 1]}, "no element to sample"),
]


@pytest.mark.parametrize(("name", "arguments", "options", "message"), REFUSALS)
def test_refusal(name, arguments, options, message):
    with pytest.raises(Meaningless, match=message):
        getattr(kernels, name)(*arguments, **options)


def test_a_result_too_large_is_refused_before_it_is_allocated():
    with pytest.raises(TooLarge):
        kernels.tile(MATRIX, [HUGE, HUGE])
    with pytest.raises(TooLarge, match="rank 66"):
        kernels.reshape(ROW, [3] + [1] * 65)
    with element_limit(5), pytest.raises(TooLarge, match="more than 5 elements"):
        kernels.tile(ROW, [2])
    assert kernels.tile(ROW, [2]).shape == (6,)


def test_an_unknown_enum_value_is_not_implemented():
    with pytest.raises(NotImplementedError, match="'wrap'"):
        kernels.pad(ROW, [1], [1], mode="wrap", value=0)


def test_kernels_leave_numpy_settings_alone():
    before = np.geterr(), np.getbufsize()
    kernels.softmax(normal(2, 1000), 1)
    assert (np.geterr(), np.getbufsize()) == before


@pytest.mark.parametrize("name", kernels.__all__)
def test_arbitrary_arguments_give_arrays_or_a_refusal(name):
    # A call is far cheaper than a Hypothesis example, but the profile still sets how many are made.
    for seed in range(4 * settings().max_examples):
        call = ArbitraryCall(name, seed, sizes=(1, 1, 2, 3) if seed % 3 else (0, 1, 2))
        for output in results_of(name, call.arguments):
            assert type(output) is np.ndarray, seed
            assert name_of(output.dtype) in ALL_TYPES, seed
