import json

import numpy as np
import pytest

import webnn_ref as webnn
import webnn_spec
from tests.support import run_command
from webnn_spec.engine.tensor_files import key_of

WEIGHTS = np.linspace(-1, 1, 5000, dtype=np.float32).reshape(2, 2500)
FED = np.float32([[0, 2]])
LABEL = 'a "log" \\ <b>'


def build(context):
    builder = webnn.MLGraphBuilder(context)
    x = builder.input("x", data_type="float32", shape=[1, 2])
    builder.neg(x, label="unused")
    product = builder.matmul(x, builder.constant(WEIGHTS), label="dense")
    first, _ = builder.split(builder.clamp(product, min_value=0, label="relu"), 2, axis=1)
    logarithm = builder.log(builder.sub(x, builder.constant("float32", 1)), label=LABEL)
    return builder.build({"x": builder.exp(logarithm, label="later"), "first": first})


@pytest.fixture(scope="module")
def recording():
    context = webnn.ml.create_context()
    with webnn_spec.Recording(webnn) as recording:
        graph = build(context)
        context.compute(graph, {"x": np.float32([[5, 5]])})
        context.compute(graph, {"x": FED})
        graph.destroy()
    build(context)
    return recording


@pytest.fixture
def saved(recording, tmp_path):
    recording.save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_a_saved_graph_is_a_case_with_the_calls_as_they_were_made(saved, capsys):
    (case,) = json.loads(saved.read_text())["cases"]
    assert [call["method"] for call in case["calls"]] == ["matmul", "clamp", "split", "sub", "log", "exp"]
    assert case["calls"][1]["arguments"][1] == {"label": "relu", "minValue": {"bigint": "0"}}
    assert case["inputs"]["x"]["data"] == [0, 2]
    assert case["inputs"]["constant"]["data"] == {"file": "model.safetensors", "tensor": key_of(WEIGHTS)}
    assert case["expect"]["outputs"]["x_2"]["data"] == [{"number": "NaN"}, 1]
    assert run_command(capsys, "run", saved)[:2] == (0, "1 passed, 0 failed, 0 skipped\n")
    assert run_command(capsys, "trace", saved)[0] == 0


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"file": "../model.safetensors", "tensor": "0"}, "must name a file beside"),
        ({"file": "model.json", "tensor": "0"}, "cannot be read from model.json"),
        ({"file": "gone.safetensors", "tensor": "0"}, "cannot be read from gone"),
        ({"file": "model.safetensors", "tensor": "9"}, "cannot be read"),
        ({"file": "model.safetensors", "tensor": key_of(WEIGHTS)}, "has the shape [2, 2500]"),
    ],
)
def test_a_bad_reference_to_a_tensor_is_refused(saved, capsys, data, words):
    saved.write_text(
        json.dumps({"inputs": {"x": {"dataType": "int8", "shape": [1], "data": data}}, "calls": []})
    )
    status, _, err = run_command(capsys, "run", saved)
    assert status == 2
    assert words in err


def test_an_intermediate_is_read_by_its_label(recording, saved, capsys):
    assert (recording.read("relu") == np.maximum(FED @ WEIGHTS, 0)).all()
    with pytest.raises(ValueError, match="did you mean 'dense'"):
        recording.read("dens")
    assert (
        run_command(capsys, "inspect", saved, "--read", "dense", "--out", saved.with_suffix(".npy"))[0] == 0
    )
    assert (np.load(saved.with_suffix(".npy")) == FED @ WEIGHTS).all()


def test_the_first_operator_to_make_a_nan_is_named(recording, saved, capsys):
    assert recording.first_non_finite() == {"call": 4, "method": "log", "label": LABEL}
    status, out, _ = run_command(capsys, "inspect", saved)
    assert status == 1
    assert "call 0, matmul [dense]: matmul float32 [1, 2500] 0.00040008 to 2\n" in out
    assert out.endswith(f"graph 1: call 4, log [{LABEL}] is the first to make a NaN or an infinity\n")


def test_a_drawing_has_labels_and_shapes_as_text(recording, tmp_path):
    recording.draw(tmp_path / "model.dot")
    lines = (tmp_path / "model.dot").read_text().splitlines()
    assert r'  call0 [label="matmul\ndense\nconstant float32 [2, 2500]"];' in lines
    assert '  call0 -> call1 [label="float32 [1, 2500]"];' in lines
    assert r'  call4 [label="log\na \"log\" \\ <b>"];' in lines


def test_a_graph_that_was_never_dispatched_is_saved_with_its_build(tmp_path, capsys):
    with webnn_spec.Recording(webnn) as recording:
        with pytest.raises(ValueError, match="no graph has been built"):
            recording.save(tmp_path / "model.json")
        build(webnn.ml.create_context())
        recording.draw(tmp_path / "model.dot")
    recording.save(tmp_path / "model.json")
    (case,) = json.loads((tmp_path / "model.json").read_text())["cases"]
    assert case["calls"][-1]["method"] == "build"
    assert run_command(capsys, "run", tmp_path / "model.json")[0] == 0
    with pytest.raises(ValueError, match="no graph has been dispatched"):
        recording.read("dense")


def test_strict_mode_warns_of_an_unknown_option(tmp_path, capsys):
    options = {"roundingType": "ceil", "stride": [1, 1], "colour": 1}
    call = {"method": "maxPool2d", "arguments": [{"operand": "x"}, options]}
    case = {"inputs": {"x": {"dataType": "float32", "shape": [1, 1, 1, 1]}}, "calls": [call]}
    (tmp_path / "case.json").write_text(json.dumps(case))
    assert run_command(capsys, "run", tmp_path / "case.json")[2] == ""
    warnings = run_command(capsys, "run", tmp_path / "case.json", "--strict")[2].splitlines()
    assert [warning.partition("has no option ")[2] for warning in warnings] == [
        "'roundingType', and ignores it; did you mean outputShapeRounding?",
        "'stride', and ignores it; did you mean strides?",
        "'colour', and ignores it",
    ]
