"""Operands and comparisons for the kernels' tests."""

import numpy as np
from hypothesis import strategies as st

from webnn_runtime.kernels.casting import DATA_TYPES

ALL_TYPES = list(DATA_TYPES)
FLOAT_TYPES = ["float32", "float16"]
INTEGER_TYPES = [name for name in ALL_TYPES if name not in FLOAT_TYPES]
HUGE = 2**32 - 1

CONV = {"groups": 1, "input_layout": "nchw", "filter_layout": "oihw"}
CONV_TRANSPOSE = CONV | {"filter_layout": "iohw"}
POOL = {"layout": "nchw", "output_shape_rounding": "floor"}


def normal(*shape, seed=0):
    return np.asarray(np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32))


def random_bits(shape, data_type, seed=0):
    """Any bit patterns: for floats that includes subnormals and NaNs with payloads."""
    count = int(np.prod(shape)) * np.dtype(data_type).itemsize
    return np.frombuffer(np.random.default_rng(seed).bytes(count), data_type).reshape(shape)


def lists_of(length, low, high):
    return st.lists(st.integers(low, high), min_size=length, max_size=length)


def shapes(min_rank=0, max_rank=4):
    return st.lists(st.integers(1, 4), min_size=min_rank, max_size=max_rank)


def tensors(min_rank=0):
    return st.builds(random_bits, shapes(min_rank), st.sampled_from(ALL_TYPES), st.integers(0, 99))


def some_axes(rank):
    """Distinct axes in any order."""
    return st.tuples(st.permutations(range(rank)), st.integers(0, rank)).map(lambda pair: pair[0][: pair[1]])


def assert_same_bits(actual, expected):
    assert type(actual) is np.ndarray
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def assert_equal(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def assert_close(actual, expected):
    """Agreement with a peer that rounds to float32 at every step."""
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4, strict=True)
