"""The compiled helper algorithms against oracles that owe nothing to the text."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import webnn_ref as webnn
from tests.support import evaluate, new_builder, operand

many = settings(max_examples=settings.default.max_examples * 6)
shapes = st.lists(st.integers(1, 4), max_size=3).map(tuple)
numbers = (
    st.floats()
    | st.floats(-70_000, 70_000)
    | st.integers(-(2**70), 2**70)
    | st.integers(-600, 600).map(lambda n: n / 2)
)


def shape_or_none(make, refusal):
    try:
        return make().shape
    except refusal:
        return None


@many
@given(shapes, shapes)
def test_bidirectional_broadcasting_is_numpys(a, b):
    builder = new_builder()
    compiled = shape_or_none(
        lambda: builder.add(operand(builder, a), operand(builder, b, name="b")), TypeError
    )
    assert compiled == shape_or_none(lambda: np.empty(a) + np.zeros(b), ValueError)


@many
@given(shapes, shapes)
def test_unidirectional_broadcasting_is_numpys(source, target):
    builder = new_builder()
    compiled = shape_or_none(lambda: builder.expand(operand(builder, source), target), webnn.ValidationError)
    assert compiled == shape_or_none(lambda: np.broadcast_to(np.empty(source), target), ValueError)


@many
@given(st.lists(st.tuples(st.integers(1, 6), st.integers(1, 3)), max_size=3))
def test_blockwise_broadcasting_is_repeat(sizes):
    shape, blocks = tuple(size for size, _ in sizes), tuple(count for _, count in sizes)
    repeated = scale = np.arange(math.prod(blocks), dtype=np.float32).reshape(blocks)
    for axis, (size, count) in enumerate(sizes):
        repeated = repeated.repeat(size // count, axis)
    arrays = np.ones(shape, np.int8), scale, np.zeros(blocks, np.int8)
    if repeated.shape == shape:
        np.testing.assert_array_equal(evaluate(webnn.MLGraphBuilder.dequantize_linear, *arrays), repeated)
    else:
        with pytest.raises(webnn.ValidationError):
            evaluate(webnn.MLGraphBuilder.dequantize_linear, *arrays)


@many
@given(st.integers(0, 4), st.integers(1, 7), st.integers(1, 8))
def test_strides_are_pythons(start, size, stride):
    result = evaluate(
        lambda builder, x: builder.slice(x, [start], [size], strides=[stride]), np.int8(range(11))
    )
    assert result.tolist() == list(range(11))[start : start + size : stride]


def cast(number, data_type):
    return evaluate(lambda builder: builder.identity(builder.constant(data_type, number)))[()]


@many
@given(numbers, st.sampled_from(["int8", "uint8", "int32", "uint32", "int64", "uint64"]))
def test_casting_to_an_integer_clamps_and_rounds_to_even(number, data_type):
    limits = np.iinfo(data_type)
    exact = 0 if number != number else round(Fraction(min(max(number, limits.min), limits.max)))
    assert int(cast(number, data_type)) == exact


@many
@given(numbers.filter(math.isfinite), st.sampled_from([np.float16, np.float32]))
@example(2**60 + 2**36 + 1, np.float32)
@example(65519.999, np.float16)
@example(65520, np.float16)
@example(2.0**-25, np.float16)
@np.errstate(over="ignore")
def test_casting_to_a_float_takes_the_nearest_and_ties_to_even(number, dtype):
    def distance(candidate):
        value = (
            float(candidate)
            if np.isfinite(candidate)
            else math.copysign(2.0 ** np.finfo(dtype).maxexp, candidate)
        )
        return abs(Fraction(value) - Fraction(number)), int(candidate.view(f"u{candidate.itemsize}")) % 2

    result = cast(number, dtype.__name__)
    assert all(distance(result) <= distance(np.nextafter(result, dtype(end))) for end in (-np.inf, np.inf))
