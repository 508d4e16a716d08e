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
