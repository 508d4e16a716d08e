"""The data types that a spec may add, and empty tensors, through the public API."""

import sys

import ml_dtypes
import numpy as np
import pytest

import webnn_ref
import webnn_spec
from tests.support import ROOT, evaluate, new_builder, operand
from webnn_runtime.data_types import DataType
from webnn_runtime.kernels.arguments import Meaningless
from webnn_runtime.wiring import KernelCall

FOUR_BITS = ROOT / "spec/proposals/4-bit-quantization.bs"
PACKING = "then return ceil(|count| / 2)"


@pytest.fixture(scope="module")
def four_bits():
    return webnn_spec.load(FOUR_BITS)


@pytest.fixture(scope="module")
def narrow_floats():
    return webnn_spec.load(ROOT / "spec/proposals/bfloat16-and-float8.bs")


def edited(tmp_path, old, new, original=FOUR_BITS):
    text = original.read_text("utf-8")
    assert old in text
    (tmp_path / "edited.bs").write_text(text.replace(old, new), "utf-8")
    return webnn_spec.load(tmp_path / "edited.bs")


def bytes_read(webnn, make):
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    output = make(builder)
    tensor = context.create_tensor(data_type=output.data_type, shape=output.shape, readable=True)
    context.dispatch(builder.build({"y": output}), {}, {"y": tensor})
    return bytes(context.read_tensor(tensor))


def three_int4(builder):
    return builder.cast(builder.constant(np.int8([1, -2, -8])), "int4")


def test_the_first_of_two_elements_has_the_low_bits(four_bits):
    assert bytes_read(four_bits, three_int4) == b"\xe1\x08"

    def dequantized(builder):
        levels = builder.constant({"data_type": "int4", "shape": [3]}, np.uint8([0xE1, 0xF8]))
        zero = builder.reshape(builder.constant("int4", -100), [1])
        return builder.dequantize_linear(levels, builder.constant(np.float32([0.5])), zero)

    assert evaluate(dequantized, webnn=four_bits).tolist() == [4.5, 3, 0]


def test_arrays_go_in_and_come_out_unpacked(four_bits):
    x = np.array([[1, 15, 7], [0, 8, 3]], ml_dtypes.uint4)
    y = evaluate(lambda b, fed: b.concat([b.transpose(fed), b.constant(x.T)], 1), x, webnn=four_bits)
    assert (y.dtype, y.tolist()) == (x.dtype, np.tile(x.T, 2).tolist())


@pytest.mark.parametrize(
    ("length", "expected"), [("|count|", b"\x01\xfe\xf8"), ("4 * ceil(|count| / 8)", b"\xe1\x08\0\0")]
)
@pytest.mark.slow
def test_the_layout_follows_the_byte_length(tmp_path, length, expected):
    assert bytes_read(edited(tmp_path, PACKING, f"then return {length}"), three_int4) == expected


@pytest.mark.parametrize("length", ["floor(|count| / 2)", "|count| / 2", "4 * |count|"])
@pytest.mark.slow
def test_a_byte_length_that_fits_no_layout_is_stuck(tmp_path, length):
    with pytest.raises(webnn_ref.Stuck, match="byte length of int4"):
        bytes_read(edited(tmp_path, PACKING, f"then return {length}"), three_int4)


def test_narrow_floats_compute_and_are_cast_once(narrow_floats):
    a = np.array([[1, 2**-8, 2**-40]], ml_dtypes.bfloat16)
    y = evaluate(lambda b, x: b.matmul(x, b.constant(np.ones_like(a.T))), a, webnn=narrow_floats)
    assert (y.dtype, y.item()) == (a.dtype, 1 + 2**-7)
    scalar = bytes_read(narrow_floats, lambda b: b.identity(b.constant("float8e4m3", 1 + 2**-4 + 2**-40)))
    assert scalar == b"\x39"
    assert new_builder(narrow_floats).constant({"data_type": "bfloat16", "shape": [1, 3]}, a).shape == (1, 3)


def test_another_name_validates_and_does_not_compute(tmp_path):
    webnn = edited(tmp_path, "uint4", "uint3")
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    graph = builder.build(
        {"y": builder.identity(builder.constant({"data_type": "uint3", "shape": [2]}, b"a"))}
    )
    with pytest.raises(NotImplementedError, match="data type uint3"):
        context.compute(graph, {})


def test_without_ml_dtypes_there_are_shapes_and_a_reason(monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    bfloat16 = DataType("bfloat16", "f", 16, 7, has_infinity=True, ml_dtype="bfloat16")
    assert bfloat16.nearest(1.005) == 1 + 2**-7
    with pytest.raises(NotImplementedError, match="bfloat16 values need the package ml_dtypes"):
        bfloat16.stored(np.ones(1))


@pytest.mark.slow
def test_empty_tensors_compute_where_a_spec_allows_them(shared, tmp_path):
    webnn = edited(
        tmp_path,
        "an integer greater than zero and in",
        "an integer greater than or equal to zero and in",
        shared / "spec/index.bs",
    )
    x = np.zeros((2, 0), np.float32)
    assert evaluate(lambda b, x: b.relu(x), x, webnn=webnn).shape == (2, 0)
    assert evaluate(lambda b, x: b.reduce_product(x, axes=[1]), x, webnn=webnn).tolist() == [1, 1]
    with pytest.raises(webnn.Stuck, match="an empty axis has no position"):
        evaluate(lambda b, x: b.arg_max(x, 1), x, webnn=webnn)


def test_elsewhere_an_empty_result_is_refused():
    builder = new_builder()
    call = KernelCall("slice", (operand(builder, [2]), [0], [0]), {})
    with pytest.raises(Meaningless, match=r"shape \[0\], which no operand can have"):
        call.run(builder.__api__, lambda _: np.ones(2, np.float32))
