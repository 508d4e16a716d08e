"""What the package offers a Python programmer beyond the IDL."""

import inspect
import pydoc
import re
from importlib.metadata import version

import numpy as np
import pytest

import webnn_ref as webnn
from tests.support import new_builder, operand
from webnn_generator.core.docs import summary_of
from webnn_generator.specs import pinned_model

PROGRAM = """
import numpy as np
import webnn_ref as webnn

builder = webnn.MLGraphBuilder(webnn.ml.create_context())
kind: webnn.MLOperandDataType = "int8"
x = builder.input("x", data_type=np.float32, shape=[1])
builder.cast(builder.cast(x, kind), np.zeros(1).dtype)
builder.constant(x.data_type, 1)
builder.input("y", data_type="flaot32", shape=[1])
builder.pad(x, [1], [1], mode="edges")
builder.constant("flaot32", 1)
"""


@pytest.mark.slow
def test_a_type_checker_finds_each_misspelt_enum_value(tmp_path):
    from mypy import api

    (path := tmp_path / "program.py").write_text(PROGRAM, "utf-8")
    report = api.run(["--strict", str(path)])[0]
    assert re.findall(r":(\d+): error:", report) == ["10", "11", "12"]


def test_every_method_says_what_it_does():
    index = pinned_model().index
    methods = [(name, method) for name in index.interfaces for method in index.operations(name)]
    assert [method for method in methods if not summary_of(*method)] == []
    text = inspect.getdoc(webnn.MLGraphBuilder.gemm)
    assert "a: float32, float16; rank 2\nb: the data type of a; rank 2" in text


def test_help_shows_each_overload():
    text = pydoc.render_doc(webnn.MLGraphBuilder.constant, renderer=pydoc.plaintext)
    assert "*arguments" not in text
    assert all(f"constant({form})" in text for form in ("descriptor, buffer", "data_type, value", "array"))


@pytest.mark.parametrize("data_type", [np.int8, np.dtype("int8")])
def test_a_dtype_names_a_data_type(data_type):
    builder = new_builder()
    made = [
        builder.input("first", data_type=data_type, shape=[1]),
        builder.cast(operand(builder, [1]), data_type),
        builder.constant(data_type, 0),
        builder.constant(data_type=data_type, value=0),
        builder.constant({"data_type": data_type, "shape": [1]}, buffer=bytes(1)),
    ]
    assert {one.data_type for one in made} == {"int8"}


def test_a_graph_shows_its_inputs_and_outputs():
    builder = new_builder()
    graph = builder.build({"y": builder.arg_max(builder.input("x", data_type="float16", shape=[2, 3]), 0)})
    assert graph.inputs == {"x": {"dataType": "float16", "shape": (2, 3)}}
    assert (graph.outputs["y"].data_type, graph.outputs["y"].shape) == ("int32", (3,))


def test_the_package_has_its_version():
    assert webnn.__version__ == version("webnn-spec")
    assert not hasattr(webnn, "version")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            lambda b: b.build(b.relu(operand(b, [1]))),
            "outputs must be a mapping with names as keys",
        ),
        (lambda b: b.build([operand(b, [1])]), "outputs must be a mapping"),
        (lambda b: b.constant([1, 2]), "needs a data type for [1, 2]: pass np.array([1, 2], dtype)"),
        (lambda b: b.constant(1.5), "needs a data type for 1.5"),
        (lambda b: b.input("x", data_type="int8", shape=[None, 3]), "shape[0]: a fixed number is needed"),
        (lambda b: b.input("x", data_type=np.float64, shape=[]), "float64'> is not in MLOperandDataType"),
        (lambda b: b.input("x", data_type=np.floating, shape=[]), "is not in MLOperandDataType"),
    ],
)
def test_a_common_mistake_is_named(call, words):
    with pytest.raises(webnn.ValidationError) as caught:
        call(new_builder())
    assert words in str(caught.value)
