"""Compares two whole models with the locked Chromium: Whisper-tiny's encoder in float16, and distilgpt2.

Run as `python -m benchmarks.browser_models FOLDER [MODEL...]`. It builds each from its published weights,
saves it in FOLDER, and runs `compare --cases` on it.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

import webnn_ref as webnn
import webnn_spec
from benchmarks.suite import report_of
from webnn_runtime.data_types import Array

Graph = tuple[Any, dict[str, Array]]  # the output, and the inputs' values


class Layers:
    def __init__(self, builder: Any, repository: str, data_type: str) -> None:
        self.builder, self._data_type = builder, data_type
        self.weights = load_file(hf_hub_download(repository, "model.safetensors"))

    def constant(self, values: Any) -> Any:
        values = self.weights[values] if isinstance(values, str) else values
        return self.builder.constant(np.array(values, self._data_type, order="C"))

    def dense(self, x: Any, name: str, *, is_transposed: bool = False) -> Any:
        weight = self.weights[f"{name}.weight"]
        y = self.builder.matmul(x, self.constant(weight.T if is_transposed else weight))
        return self.builder.add(y, self.constant(f"{name}.bias")) if f"{name}.bias" in self.weights else y

    def norm(self, x: Any, name: str) -> Any:
        scale, bias = self.constant(f"{name}.weight"), self.constant(f"{name}.bias")
        return self.builder.layer_normalization(x, scale=scale, bias=bias, axes=[1])

    def attention(self, parts: list[Any], mask: Any = None) -> Any:
        builder, (length, width) = self.builder, parts[0].shape
        q, k, v = (
            builder.transpose(builder.reshape(part, [length, width // 64, 64]), permutation=order)
            for part, order in zip(parts, ([1, 0, 2], [1, 2, 0], [1, 0, 2]), strict=True)
        )
        scores = builder.matmul(builder.mul(q, self.constant(1 / 8)), k)
        mixed = builder.matmul(builder.softmax(scores if mask is None else builder.add(scores, mask), 2), v)
        return builder.reshape(builder.transpose(mixed, permutation=[1, 0, 2]), [length, width])


def whisper_encoder(builder: Any) -> Graph:
    """Its input stands in for speech: smooth bands with some noise, in the range of a log-mel spectrum."""
    layers, prefix = Layers(builder, "openai/whisper-tiny", "float16"), "model.encoder"
    bands, times = np.mgrid[:80, :3000]
    noise = np.random.default_rng(0).normal(0, 0.1, bands.shape)
    features = (
        (0.6 * np.sin(times / 17) * np.cos(bands / 9) + noise).astype(np.float32).reshape(1, 80, 1, 3000)
    )
    x = builder.cast(builder.input("features", data_type="float32", shape=features.shape), "float16")
    for name, stride in ((f"{prefix}.conv1", 1), (f"{prefix}.conv2", 2)):
        weight, bias = (
            layers.constant(layers.weights[f"{name}.weight"][:, :, None]),
            layers.constant(f"{name}.bias"),
        )
        x = builder.gelu(builder.conv2d(x, weight, bias=bias, padding=[0, 0, 1, 1], strides=[1, stride]))
    x = builder.transpose(builder.reshape(x, [384, 1500]))
    x = builder.add(x, layers.constant(f"{prefix}.embed_positions.weight"))
    for layer in (f"{prefix}.layers.{number}" for number in range(4)):
        y = layers.norm(x, f"{layer}.self_attn_layer_norm")
        y = layers.attention(
            [layers.dense(y, f"{layer}.self_attn.{n}_proj", is_transposed=True) for n in "qkv"]
        )
        x = builder.add(x, layers.dense(y, f"{layer}.self_attn.out_proj", is_transposed=True))
        y = layers.dense(layers.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1", is_transposed=True)
        x = builder.add(x, layers.dense(builder.gelu(y), f"{layer}.fc2", is_transposed=True))
    return builder.cast(layers.norm(x, f"{prefix}.layer_norm"), "float32"), {"features": features}


def distilgpt2(builder: Any) -> Graph:
    layers, tokens = (
        Layers(builder, "distilbert/distilgpt2", "float32"),
        np.int32([464, 3139, 286, 4881, 318]),
    )
    words = layers.constant("transformer.wte.weight")
    x = builder.gather(words, builder.input("tokens", data_type="int32", shape=tokens.shape))
    x = builder.add(x, layers.constant(layers.weights["transformer.wpe.weight"][: tokens.size]))
    mask = layers.constant(np.triu(np.full((tokens.size, tokens.size), np.finfo(np.float32).min), 1))
    for layer in (f"transformer.h.{number}" for number in range(6)):
        parts = builder.split(
            layers.dense(layers.norm(x, f"{layer}.ln_1"), f"{layer}.attn.c_attn"), 3, axis=1
        )
        x = builder.add(x, layers.dense(layers.attention(list(parts), mask), f"{layer}.attn.c_proj"))
        y = layers.dense(layers.norm(x, f"{layer}.ln_2"), f"{layer}.mlp.c_fc")
        inner = builder.add(y, builder.linear(builder.mul(y, builder.mul(y, y)), alpha=0.044715))
        gate = builder.linear(builder.tanh(builder.linear(inner, alpha=0.7978845608)), alpha=0.5, beta=0.5)
        x = builder.add(x, layers.dense(builder.mul(y, gate), f"{layer}.mlp.c_proj"))
    return builder.gemm(layers.norm(x, "transformer.ln_f"), words, b_transpose=True), {"tokens": tokens}


MODELS: dict[str, Callable[[Any], Graph]] = {"whisper-encoder": whisper_encoder, "distilgpt2": distilgpt2}


def save(model: str, path: Path) -> None:
    with webnn_spec.Recording(webnn) as recording:
        context = webnn.ml.create_context()
        output, inputs = MODELS[model](builder := webnn.MLGraphBuilder(context))
        context.compute(builder.build({"y": output}), inputs)
    recording.save(path)


def main(folder: str, *models: str) -> int:
    failures = 0
    for model in models or MODELS:
        if not (path := Path(folder, f"{model}.json")).exists():
            save(model, path)
        report = report_of("compare", "--browser", ".tools/chromium/chromium", "--cases", str(path))
        problems = [entry["message"] for entry in (*report["disagreements"], *report["not_examined"])]
        print(f"{model}: {'; '.join([*problems, *report['lacks']]) or 'agrees'}", flush=True)
        failures += bool(problems) or report["agree"] != 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
