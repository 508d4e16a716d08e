import json

import pytest

import webnn_ref as webnn
from tests.support import operand


def builder_held_to(limits):
    return webnn.MLGraphBuilder(webnn.with_limits(webnn.ml.create_context(), limits))


def test_the_default_context_supports_all_that_the_tables_allow():
    limits = webnn.ml.create_context().op_support_limits()
    assert limits["conv2d"]["input"] == {
        "dataTypes": ["float32", "float16"],
        "rankRange": {"min": 4, "max": 4},
    }
    assert len(limits["add"]["a"]["dataTypes"]) == 8
    assert set(webnn.bindings.API.operators) < set(limits)


def test_the_required_profile_names_the_limit():
    builder = builder_held_to("required")
    x, small = operand(builder, [2]), operand(builder, [2], "int8", "small")
    assert builder.add(x, x).shape == (2,)
    with pytest.raises(
        webnn.ValidationError, match=r"\[sum\].*int8 is not in the context's limit add\.a\.dataTypes"
    ):
        builder.add(small, small, label="sum")
    with pytest.raises(webnn.ValidationError, match=r"rank 6 is not in the context's limit reshape\.output"):
        builder.reshape(x, [1, 1, 1, 1, 1, 2])


def test_a_browsers_dump_is_a_profile(tmp_path):
    dump = webnn.ml.create_context().op_support_limits()
    del dump["neg"]
    dump["gemm"]["c"]["rankRange"]["max"] = 1
    dump["input"]["dataTypes"] = ["float32", "int4"]
    dump["futureOperator"] = {}
    (tmp_path / "limits.json").write_text(json.dumps(dump), "utf-8-sig")
    builder = builder_held_to(tmp_path / "limits.json")
    with pytest.raises(webnn.ValidationError, match=r"limit input\.dataTypes"):
        operand(builder, [2, 2], "int8")
    x = operand(builder, [2, 2])
    with pytest.raises(webnn.ValidationError, match="no neg"):
        builder.neg(x)
    with pytest.raises(webnn.ValidationError, match=r"limit gemm\.c\.rankRange"):
        builder.gemm(x, x, c=x)


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"cases": []}, "no member is known"),
        ({"add": {"a": {"dataTypes": "int8"}}}, r"add\.a\.dataTypes must be"),
    ],
)
def test_what_is_no_profile_is_refused(limits, words):
    with pytest.raises(ValueError, match=words):
        builder_held_to(limits)


def test_a_profile_offers_only_what_the_spec_has(shared):
    context = webnn.with_limits(webnn.ml.create_context(), shared / "chromium-158-limits.json")
    limits = context.op_support_limits()
    assert "int4" not in json.dumps(limits)
    assert limits["add"]["a"] == {
        "dataTypes": ["float32", "float16", "int32", "int64"],
        "rankRange": {"min": 0, "max": 6},
    }
    builder = webnn.MLGraphBuilder(context)
    assert all(operand(builder, [1], name, name).data_type == name for name in limits["input"]["dataTypes"])


def test_a_profile_holds_tensors_too():
    limits = {
        "input": {"dataTypes": ["float32"], "rankRange": {"max": 2}},
        "output": {"dataTypes": ["uint8"]},
        "constant": {"dataTypes": ["int8"]},
        "maxTensorByteLength": 16,
    }
    context = webnn.with_limits(webnn.ml.create_context(), limits)
    assert context.create_tensor(data_type="float32", shape=[4]).shape == (4,)
    assert context.create_tensor(data_type="uint8", shape=[1, 1, 1]).shape == (1, 1, 1)
    for data_type, shape, words in [
        ("int32", [1], r"input\.dataTypes"),
        ("float32", [1, 1, 1], r"input\.rankRange"),
        ("float32", [5], "maxTensorByteLength"),
    ]:
        with pytest.raises(webnn.ValidationError, match=words):
            context.create_tensor(data_type=data_type, shape=shape)
    with pytest.raises(webnn.ValidationError, match=r"constant\.dataTypes"):
        context.create_constant_tensor({"dataType": "uint8", "shape": [1]}, b"0")
