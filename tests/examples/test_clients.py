"""Real frameworks on the binding. `computed` counts what our kernels ran."""

import json
import subprocess
import sys

import pytest
from huggingface_hub import hf_hub_download
from PIL import Image

from benchmarks import onnx_nodes
from tests.review.js.support import EXAMPLES, node

pytestmark = pytest.mark.slow


def example(*arguments):
    return json.loads(node(*arguments).stdout)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    subprocess.run([sys.executable, EXAMPLES / "small_models.py", folder], check=True)
    return folder


@pytest.fixture
def resnet(tmp_path):
    """Xenova/resnet-50 where it can be had, and otherwise a model made from Microsoft's weights."""
    folder = tmp_path / "resnet"
    try:
        for name in ("config.json", "preprocessor_config.json", "onnx/model_fp16.onnx"):
            hf_hub_download("Xenova/resnet-50", name, local_dir=folder)
    except OSError:
        subprocess.run([sys.executable, EXAMPLES / "resnet_to_onnx.py", folder], check=True)
    return folder


def test_the_smallest_example():
    assert node("graph.js").stdout == "Float32Array(3) [ 0, 1, 6 ]\n"


@pytest.mark.parametrize(
    ("model", "values", "operators"),
    [
        ("einsum", 144, {"matmul", "neg"}),
        ("pad-float16", 30, {"pad"}),
        ("dequantize-blocks", 16, {"dequantizeLinear"}),
    ],
)
def test_onnx_runtime_gives_what_its_wasm_provider_does(models, model, values, operators):
    result = example("onnx-model.js", models / f"{model}.onnx")
    assert (result["values"], result["difference"]) == (values, 0)
    assert operators <= result["computed"].keys()


@pytest.mark.parametrize("model", ["dequantize-int4", "matmul-4-bits"])
def test_one_option_makes_four_bit_models_run_on_webnn(models, model):
    result = example("onnx-model.js", models / f"{model}.onnx", "--spec", "proposal:4-bit-quantization")
    assert (result["difference"], result["computed"]["dequantizeLinear"]) == (0, 1)


def test_without_it_a_browsers_limits_let_them_fall_back(models, shared):
    limits = shared / "chromium-158-limits.json"
    result = example("onnx-model.js", models / "dequantize-int4.onnx", "--limits", limits)
    assert (result["difference"], result["computed"]) == (0, {"mul": 1})


def test_a_sample_of_onnx_node_tests_fails_only_as_classed():
    found = onnx_nodes.verdicts(onnx_nodes.node_tests()[::20])
    assert onnx_nodes.surprises(found) == []
    assert list(found.values()).count(onnx_nodes.PASSED) >= 15


@pytest.mark.parametrize(("withheld", "kept"), [("neg", "matmul"), ("matmul", "neg")])
def test_onnx_runtime_falls_back_to_wasm_for_a_withheld_operator(models, withheld, kept):
    result = example("onnx-model.js", models / "einsum.onnx", "--without", withheld)
    assert (result["values"], result["difference"]) == (144, 0)
    assert kept in result["computed"]
    assert withheld not in result["computed"]


def test_minilm_embeds_as_on_wasm():
    result = example("embed.js")
    assert result["values"] == 384
    assert result["difference"] is not None
    assert result["difference"] <= 1e-5
    # Six layers, each with one softmax and eight products of matrices.
    computed = result["computed"]
    assert (computed["softmax"], computed["matmul"] + computed.get("gemm", 0)) == (6, 48)


def test_resnet_in_float16_has_the_top_five_of_onnx_runtime(resnet, tmp_path):
    Image.effect_mandelbrot((224, 224), (-2, -1.5, 1, 1.5), 60).convert("RGB").save(tmp_path / "image.png")
    ours, theirs = (
        example("classify.js", tmp_path / "image.png", "--model", resnet, "--device", device)
        for device in ("webnn-cpu", "wasm")
    )
    labels = [[found["label"] for found in result["classes"]] for result in (ours, theirs)]
    assert labels[0] == labels[1]
    assert len(set(labels[0])) == 5
    assert (ours["computed"]["conv2d"], theirs["computed"]) == (53, {})
