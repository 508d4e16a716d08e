"""Operands and comparisons for the kernels' tests."""

import math
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import strategies as st

from webnn_runtime.data_types import DATA_TYPES, plain

ALL_TYPES = list(DATA_TYPES)
FLOAT_TYPES = [name for name in ALL_TYPES if DATA_TYPES[name].is_float]
INTEGER_TYPES = [name for name in ALL_TYPES if name not in FLOAT_TYPES]
HUGE = 2**32 - 1

CONV = {"groups": 1, "input_layout": "nchw", "filter_layout": "oihw"}
CONV_TRANSPOSE = CONV | {"filter_layout": "iohw"}
POOL = {"layout": "nchw", "output_shape_rounding": "floor"}


def normal(*shape, seed=0):
    return np.asarray(np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32))


def random_bits(shape, data_type, seed=0):
    """Any bit patterns: for floats that includes subnormals and NaNs with payloads."""
    known = DATA_TYPES[data_type]
    octets = np.frombuffer(np.random.default_rng(seed).bytes(math.prod(shape) * known.dtype.itemsize), "u1")
    return (octets & 15 if known.bits == 4 else octets).view(known.dtype).reshape(shape)


def array_of(numbers, data_type):
    """Numbers that the type holds exactly."""
    return np.array(numbers, DATA_TYPES[data_type].plain_dtype).astype(DATA_TYPES[data_type].dtype)


def lists_of(length, low, high):
    return st.lists(st.integers(low, high), min_size=length, max_size=length)


def shapes(min_rank=0, max_rank=4):
    return st.lists(st.integers(1, 4), min_size=min_rank, max_size=max_rank)


def tensors(min_rank=0):
    return st.builds(random_bits, shapes(min_rank), st.sampled_from(ALL_TYPES), st.integers(0, 99))


def some_axes(rank):
    """Distinct axes in any order."""
    return st.tuples(st.permutations(range(rank)), st.integers(0, rank)).map(lambda pair: pair[0][: pair[1]])


@contextmanager
def as_if_large(block):
    """Lowers the kernels' thresholds, so that small operands take the ways that large ones do."""
    lowered = {
        "BLOCK": block, "SMALL_BLOCK": block, "_PATCH_ELEMENTS": 4 * block, "_FED_ELEMENTS": 4 * block,
        "FEW": 1, "FEW_HALVES": 1, "SHORT_ROW": 2 + block % 5, "_MANY_LINES": 3, "MANY_CHANNELS": 2,
    }  # fmt: skip
    modules = [module for name, module in sys.modules.items() if name.startswith("webnn_runtime.kernels.")]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in lowered.items():
            holders = [module for module in modules if name in vars(module)]
            assert holders, name
            for module in holders:
                patch.setattr(module, name, value)
        yield


def assert_same_numbers(actual, expected):
    """The same bits, except in NaN."""
    assert_equal(actual, expected)
    with np.errstate(invalid="ignore"):
        is_number = plain(expected) == plain(expected)
    assert actual[is_number].tobytes() == expected[is_number].tobytes()


def assert_same_bits(actual, expected):
    assert type(actual) is np.ndarray
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def assert_equal(actual, expected):
    assert actual.dtype == expected.dtype
    np.testing.assert_array_equal(plain(actual), plain(expected), strict=True)


def assert_close(actual, expected):
    """Agreement with a peer that rounds to float32 at every step."""
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-4, strict=True)
