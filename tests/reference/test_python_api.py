import subprocess
import sys
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import webnn_ref as webnn
from tests.support import evaluate, new_builder, operand


def test_a_strided_slice_times_a_constant():
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    y = builder.slice(builder.input("x", data_type="float32", shape=[5]), [0], [5], strides=[2])
    assert (y.data_type, y.shape) == ("float32", (3,))
    graph = builder.build({"y": builder.mul(y, builder.constant(np.float32([2, 2, 2])))})
    assert context.compute(graph, {"x": np.arange(5, dtype=np.float32)})["y"].tolist() == [0, 4, 8]


def test_blockwise_dequantization_then_a_strided_slice():
    def build(builder, x, scale, zero_point):
        return builder.slice(builder.dequantize_linear(x, scale, zero_point), [0], [6], strides=[2])

    result = evaluate(build, np.int8([1, 2, 3, 4, 5, 6]), np.float32([2, 0.5]), np.int8([1, 0]))
    assert result.tolist() == [0, 4, 2.5]


def test_an_error_has_the_label_the_step_the_values_and_a_link():
    builder = new_builder()
    with pytest.raises(TypeError) as raised:
        builder.slice(operand(builder, [5]), [3], [4], label="crop\n")
    message = str(raised.value)
    assert message.startswith("[crop\\u000A] MLGraphBuilder.slice, step 9.7: ")
    assert "inputSliceSize (4) is greater than inputSize (5)" in message
    assert message.endswith("(https://www.w3.org/TR/webnn/#api-mlgraphbuilder-slice)")


def test_a_wrong_keyword_is_pythons_own_error():
    builder = new_builder()
    with pytest.raises(TypeError, match="stride") as raised:
        builder.slice(operand(builder, [5]), [0], [5], stride=[2])
    assert not isinstance(raised.value, webnn.ValidationError)


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ({}, "'x' is missing"),
        ({"x": np.float32([1, 2]), "z": np.float32([1])}, "no input 'z'"),
        ({"x": np.float64([1, 2])}, "'x' must be float32, and is float64"),
        ({"x": np.float32([[1, 2]])}, r"'x' must have shape \[2\], and has \[1, 2\]"),
        ({"x": [[1], [1, 2]]}, "'x' is not an array"),
    ],
)
def test_compute_names_the_wrong_input(inputs, words):
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    graph = builder.build({"y": builder.neg(operand(builder, [2]))})
    with pytest.raises(webnn.ValidationError, match=words):
        context.compute(graph, inputs)


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_a_result_is_its_own_array_whatever_the_inputs_layout(dtype):
    x = np.arange(6, dtype=dtype).reshape(2, 3).T
    result = evaluate(lambda builder, x: builder.identity(x), x)
    assert result.tolist() == x.tolist()
    result[:] = -1
    assert x.min() == 0


def test_a_constant_is_copied_when_it_is_made():
    values = np.float32([1, 2])

    def build(builder):
        constant = builder.constant(values)
        values[:] = 0
        return builder.neg(constant)

    assert evaluate(build).tolist() == [-1, -2]


@pytest.mark.parametrize(
    ("data_type", "value", "expected"),
    [("int64", 2**63 - 1, 2**63 - 1), ("uint8", 300, 255), ("int8", 2.5, 2), ("float16", 1e6, np.inf)],
)
def test_a_scalar_constant_is_cast_by_the_steps(data_type, value, expected):
    assert evaluate(lambda builder: builder.identity(builder.constant(data_type, value))).item() == expected


def test_an_oversized_tensor_is_refused_before_it_is_allocated():
    context = webnn.ml.create_context()
    with pytest.raises(webnn.ValidationError):
        context.create_tensor(data_type="float32", shape=[2**15, 2**15])


def test_execution_is_iterative():
    def chain(builder, x):
        for _ in range(3 * sys.getrecursionlimit()):
            x = builder.neg(x)
        return x

    assert evaluate(chain, np.float32([1])).tolist() == [1]


def test_each_diamond_is_computed_once():
    def diamonds(builder, x):
        for _ in range(200):
            x = builder.max(builder.neg(x), builder.abs(x))
        return x

    assert evaluate(diamonds, np.float32([-3])).tolist() == [3]


def test_an_intermediate_is_freed_after_its_last_use():
    x = np.ones(2**18, np.int32)

    def chain(builder, x):
        for _ in range(100):
            x = builder.neg(x)
        return x

    tracemalloc.start()
    try:
        evaluate(chain, x)
        assert tracemalloc.get_traced_memory()[1] < 50 * x.nbytes
    finally:
        tracemalloc.stop()


def test_the_reference_imports_only_numpy():
    program = (
        "import sys; before = set(sys.modules); import webnn_ref;"
        "print(*sorted({n.partition('.')[0] for n in set(sys.modules) - before} - sys.stdlib_module_names))"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert loaded.stdout.split() == ["numpy", "webnn_ref", "webnn_runtime"]


@pytest.mark.parametrize("half", [Fraction(1, 2), Decimal("0.5"), np.float32([0.5]), np.array(0.5)], ids=repr)
def test_any_real_number_is_a_number(half):
    assert evaluate(lambda builder, x: builder.clamp(x, max_value=half), np.float32([1])).tolist() == [0.5]


def test_an_integer_array_without_dimensions_keeps_every_bit():
    large = np.array(2**62 + 1)
    assert evaluate(lambda builder: builder.identity(builder.constant("int64", large))) == large


def test_a_failed_helper_is_explained_by_the_operands():
    builder = new_builder()
    with pytest.raises(webnn.ValidationError, match=r"a is <MLOperand float32 \[2\]> and b is .* \[3\]>"):
        builder.add(operand(builder, [2]), operand(builder, [3], name="y"))


@pytest.mark.parametrize(("shape", "limit"), [([1] * 33, "32"), ([2**30], "2,147,483,647 bytes")])
def test_a_refusal_names_our_limit(shape, limit):
    with pytest.raises(webnn.ValidationError, match=f"above the limit of {limit}"):
        operand(new_builder(), shape)


def test_results_share_no_memory_with_inputs_constants_or_each_other():
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    x, constant = operand(builder, [2]), builder.constant(np.float32([3, 4]))
    total = builder.add(x, constant)
    outputs = {
        "a": total,
        "b": builder.identity(total),
        "c": builder.identity(x),
        "d": builder.identity(constant),
    }
    graph, fed = builder.build(outputs), np.float32([1, 2])
    for _ in range(2):
        results = context.compute(graph, {"x": fed})
        for name, expected in {"a": [4, 6], "b": [4, 6], "c": [1, 2], "d": [3, 4]}.items():
            assert results[name].tolist() == expected
            results[name][:] = 0
