"""Makes a float16 model for classify.js from the weights of microsoft/resnet-50.

Run `python resnet_to_onnx.py FOLDER`, and then `node classify.js IMAGE --model ./FOLDER`.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

REPOSITORY = "microsoft/resnet-50"
NORMALIZATION_EPSILON = 1e-5


class Network:
    def __init__(self, weights: dict[str, Any]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, values: Any) -> str:
        name = f"constant{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(values.astype(np.float16), name))
        return name

    def convolve(self, x: str, layer: str, stride: int = 1) -> str:
        """A convolution, with its batch normalization folded in."""
        gain, bias, mean, variance = (
            self.weights[f"{layer}.normalization.{name}"]
            for name in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + NORMALIZATION_EPSILON)
        kernel = self.weights[f"{layer}.convolution.weight"] * scale[:, None, None, None]
        inputs = x, self.constant(kernel), self.constant(bias - mean * scale)
        return self.node("Conv", *inputs, pads=[kernel.shape[-1] // 2] * 4, strides=[stride] * 2)

    def bottleneck(self, x: str, block: str, stride: int) -> str:
        y = self.node("Relu", self.convolve(x, f"{block}.layer.0"))
        y = self.node("Relu", self.convolve(y, f"{block}.layer.1", stride))
        y = self.convolve(y, f"{block}.layer.2")
        if f"{block}.shortcut.convolution.weight" in self.weights:
            x = self.convolve(x, f"{block}.shortcut", stride)
        return self.node("Relu", self.node("Add", y, x))

    def classify(self, depths: list[int]) -> None:
        x = self.node("Cast", "pixel_values", to=TensorProto.FLOAT16)
        x = self.node("Relu", self.convolve(x, "resnet.embedder.embedder", 2))
        x = self.node("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
        for stage, depth in enumerate(depths):
            for block in range(depth):
                stride = 2 if stage > 0 and block == 0 else 1
                x = self.bottleneck(x, f"resnet.encoder.stages.{stage}.layers.{block}", stride)
        x = self.node("Flatten", self.node("GlobalAveragePool", x))
        weight, bias = (self.constant(self.weights[f"classifier.1.{name}"]) for name in ("weight", "bias"))
        self.node("Cast", self.node("Gemm", x, weight, bias, transB=1), to=TensorProto.FLOAT, output="logits")


def write_model(folder: Path) -> None:
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    config, preprocessor = (
        json.loads(Path(hf_hub_download(REPOSITORY, name)).read_bytes())
        for name in ("config.json", "preprocessor_config.json")
    )
    # Transformers.js reads only the newer form of the size.
    preprocessor["size"] = {"shortest_edge": preprocessor["size"]}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessor))
    network = Network(load_file(hf_hub_download(REPOSITORY, "model.safetensors")))
    network.classify(config["depths"])
    pixels = helper.make_tensor_value_info(
        "pixel_values", TensorProto.FLOAT, ["batch_size", 3, "height", "width"]
    )
    logits = helper.make_tensor_value_info(
        "logits", TensorProto.FLOAT, ["batch_size", len(config["id2label"])]
    )
    graph = helper.make_graph(network.nodes, "resnet-50", [pixels], [logits], network.initializers)
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
    onnx.save(model, folder / "onnx/model_fp16.onnx")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write_model(parser.parse_args().folder)
