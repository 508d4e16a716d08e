"""What holds of every kernel, whatever its data type and however its tensors are cut into blocks."""

import numpy as np
import pytest

from tests.runtime.kernels.calls import ArbitraryCall, results_of
from tests.runtime.kernels.support import (
    CONV,
    CONV_TRANSPOSE,
    POOL,
    array_of,
    as_if_large,
    assert_equal,
    normal,
)
from webnn_runtime import kernels
from webnn_runtime.data_types import DATA_TYPES, type_of

KEPT = {"keep_dimensions": True}
LSTM = {"return_sequence": True, "direction": "both", "layout": "iofg"}
GEMM = {"alpha": 2.0, "beta": 0.5, "a_transpose": False, "b_transpose": False}
WINDOW = {"padding": [3, 1, 0, 4], "strides": [2, 1], "dilations": [1, 2]}
IMAGES, INDICES = normal(2, 4, 5, 6), np.int32([[1, -1, 1, 0, 1, 9, 0]]).T

# Calls that arbitrary arguments seldom make.
CALLS = [
    ("average_pool2d", [IMAGES], POOL | WINDOW | {"window_dimensions": [2, 3]}),
    (
        "batch_normalization",
        [IMAGES, normal(5), normal(5) ** 2],
        {"bias": normal(5), "axis": 2, "epsilon": 0.1},
    ),
    ("conv2d", [IMAGES, normal(6, 2, 2, 3)], CONV | WINDOW | {"groups": 2, "bias": normal(6)}),
    ("conv2d", [IMAGES, normal(4, 1, 3, 3)], CONV | {"groups": 4, "padding": [1] * 4}),
    ("conv_transpose2d", [IMAGES, normal(4, 3, 2, 3)], CONV_TRANSPOSE | WINDOW | {"groups": 2}),
    ("gemm", [normal(3, 4), normal(4, 5)], GEMM | {"c": normal(5)}),
    ("instance_normalization", [IMAGES], {"scale": normal(6), "epsilon": 0.1, "layout": "nhwc"}),
    ("l2_pool2d", [IMAGES], POOL | {"layout": "nhwc", "padding": [9, 9, 0, 0]}),
    ("lstm", [normal(3, 5, 2), normal(2, 12, 2), normal(2, 12, 3), 3, 3], LSTM),
    ("max_pool2d", [IMAGES], POOL | WINDOW | {"window_dimensions": [2, 3]}),
    ("reduce_log_sum_exp", [IMAGES], KEPT | {"axes": [3, 1]}),
    ("resample2d", [IMAGES], {"mode": "linear", "sizes": [9, 3], "axes": [3, 1]}),
    ("scatter_nd", [normal(3, 2), INDICES, normal(7, 2)], {}),
    ("triangular", [IMAGES], {"upper": False, "diagonal": -1}),
]


def converted(value, convert):
    if isinstance(value, dict):
        return {key: converted(item, convert) for key, item in value.items()}
    if isinstance(value, list):
        return [converted(item, convert) for item in value]
    return convert(value) if isinstance(value, np.ndarray) else value


def run(name, arguments, options, convert=np.asarray):
    result = getattr(kernels, name)(*converted(arguments, convert), **converted(options, convert))
    return result if isinstance(result, list) else [result]


@pytest.mark.parametrize(("name", "arguments", "options"), CALLS)
@pytest.mark.parametrize("size", [1, 13, 200])
def test_the_size_of_a_block_changes_nothing(size, name, arguments, options):
    whole = run(name, arguments, options)
    with as_if_large(size):
        in_blocks = run(name, arguments, options)
    for actual, expected in zip(in_blocks, whole, strict=True):
        assert_equal(actual, expected)


@pytest.mark.parametrize(("name", "arguments", "options"), CALLS)
@pytest.mark.parametrize("data_type", ["bfloat16", "float8", "float8e5m2"])
def test_a_narrow_result_is_the_wide_one_rounded(data_type, name, arguments, options):
    known = DATA_TYPES[data_type]
    narrow = converted([arguments, options], lambda a: known.stored(a) if a.dtype == "f4" else a)
    wide = run(name, *narrow, lambda a: a.astype(float) if a.dtype == known.dtype else a)
    for actual, expected in zip(run(name, *narrow), wide, strict=True):
        assert_equal(actual, known.stored(expected))


@pytest.mark.parametrize("name", sorted(set(kernels.__all__) - {"cast", "quantize_linear"}))
def test_four_bit_integers_compute_as_wider_ones_wrapped(name):
    for seed, known in enumerate([DATA_TYPES["int4"], DATA_TYPES["uint4"]] * 4):
        arguments = ArbitraryCall(name, seed).arguments
        arguments |= {key: 2.5 for key in ("value", "min_value", "max_value") if key in arguments}
        narrow = converted(arguments, lambda a, to=known: to.stored(a.view(f"u{a.itemsize}")))
        wide = results_of(name, converted(narrow, lambda a, to=known: a.astype(f"{to.kind}2")))
        for actual, expected in zip(results_of(name, narrow), wide, strict=True):
            assert_equal(actual, type_of(actual).stored(expected))
            assert actual.dtype in (known.dtype, expected.dtype)


@pytest.mark.parametrize(
    ("name", "arguments", "options", "expected"),
    [
        ("add", [normal(0), normal(1)], {}, normal(0)),
        ("concat", [[normal(0), normal(2)], 0], {}, normal(2)),
        ("conv2d", [normal(1, 0, 2, 2), normal(1, 0, 2, 2)], CONV | {"bias": normal(1)}, [[[normal(1)]]]),
        ("conv2d", [normal(0, 1, 3, 3), normal(2, 1, 2, 2)], CONV, normal(0, 2, 2, 2)),
        ("conv_transpose2d", [normal(1, 0, 1, 1), normal(0, 1, 1, 2)], CONV_TRANSPOSE, [[[[0, 0]]]]),
        ("dequantize_linear", [np.int8([]), normal(0), np.int8([])], {}, normal(0)),
        ("expand", [normal(1), [2, 0]], {}, normal(2, 0)),
        ("gather", [normal(0, 2), np.int32([])], {"axis": 0}, normal(0, 2)),
        ("gather_nd", [normal(2), np.int32([[]])], {}, [normal(2)]),
        ("matmul", [normal(2, 0), normal(0, 1)], {}, [[0], [0]]),
        ("max_pool2d", [normal(0, 1, 2, 2)], POOL, normal(0, 1, 1, 1)),
        ("pad", [normal(0), [1], [1]], {"mode": "constant", "value": 7}, [7, 7]),
        ("reduce_log_sum_exp", [normal(0)], KEPT, [-np.inf]),
        ("reduce_max", [normal(0, 2)], KEPT | {"axes": [1]}, normal(0, 1)),
        ("reduce_product", [normal(0)], KEPT, [1]),
        ("reduce_sum", [normal(0)], KEPT, [0]),
        ("scatter_nd", [normal(2), np.zeros((0, 1), "i4"), normal(0)], {}, normal(2)),
        ("slice", [normal(2), [2], [0]], {}, normal(0)),
        ("softmax", [normal(2, 0), 1], {}, normal(2, 0)),
        ("tile", [normal(1, 1), [2**31, 0]], {}, np.empty((2**31, 0))),
    ],
)
def test_empty_operands_and_results(name, arguments, options, expected):
    assert_equal(run(name, arguments, options)[0], array_of(expected, "float32"))


def test_a_recurrent_network_of_no_steps_gives_its_initial_states():
    state = {"initial_cell_state": normal(2, 5, 3)}
    hidden, cell, sequence = kernels.lstm(
        normal(0, 5, 2), normal(2, 12, 2), normal(2, 12, 3), 0, 3, **LSTM | state
    )
    assert not hidden.any() and sequence.shape == (0, 2, 5, 3)
    assert_equal(cell, normal(2, 5, 3))
