"""Generates text with distilgpt2, from one WebNN graph whose key and value cache grows.

    python examples/distilgpt2.py

It needs `huggingface-hub`, and downloads 350 MB once. The graph uses the proposal for named dimensions.
"""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

import webnn_spec

MODEL = "distilbert/distilgpt2"
LAYERS, HEADS, HEAD_SIZE, WIDTH, MOST_TOKENS = 6, 12, 64, 768, 1024
PROMPT = [464, 3139, 286, 4881, 318]  # "The capital of France is"
NEW, PAST, ALL = ({"name": name, "maxSize": MOST_TOKENS} for name in ("new", "past", "all"))
CACHES = [f"{kind}{layer}" for layer in range(LAYERS) for kind in ("keys", "values")]

Arrays = dict[str, NDArray[Any]]


def load_weights() -> Arrays:
    stored = load_file(hf_hub_download(MODEL, "model.safetensors"))
    return {name.removeprefix("transformer."): array for name, array in stored.items()}


def build(builder: Any, weights: Arrays) -> Any:
    """From `tokens` and the caches so far to the last token's `logits` and the longer caches."""

    def weight(name: str) -> Any:
        return builder.constant(weights[name])

    def times(x: Any, factor: float) -> Any:
        return builder.linear(x, alpha=factor)

    def dense(x: Any, name: str) -> Any:
        return builder.gemm(x, weight(f"{name}.weight"), c=weight(f"{name}.bias"), label=name)

    def normalized(x: Any, name: str) -> Any:
        return builder.layer_normalization(x, scale=weight(f"{name}.weight"), bias=weight(f"{name}.bias"))

    def gelu(x: Any) -> Any:
        """GPT-2 was trained with this approximation."""
        cubic = builder.add(x, times(builder.mul(x, builder.mul(x, x)), 0.044715))
        gate = builder.tanh(times(cubic, math.sqrt(2 / math.pi)))
        return builder.mul(x, builder.linear(gate, alpha=0.5, beta=0.5))

    def by_head(x: Any) -> Any:
        return builder.transpose(builder.reshape(x, [NEW, HEADS, HEAD_SIZE]), permutation=[1, 0, 2])

    def cached(name: str, new: Any) -> Any:
        past = builder.input(name, data_type="float32", shape=[HEADS, PAST, HEAD_SIZE])
        outputs[name] = builder.concat([past, new], 1)
        return outputs[name]

    def attention(x: Any, layer: int) -> Any:
        queries, keys, values = map(by_head, builder.split(dense(x, f"h.{layer}.attn.c_attn"), 3, axis=1))
        keys = builder.transpose(cached(f"keys{layer}", keys), permutation=[0, 2, 1])
        scores = builder.add(builder.matmul(times(queries, HEAD_SIZE**-0.5), keys), mask)
        mixed = builder.matmul(builder.softmax(scores, 2), cached(f"values{layer}", values))
        joined = builder.reshape(builder.transpose(mixed, permutation=[1, 0, 2]), [NEW, WIDTH])
        return dense(joined, f"h.{layer}.attn.c_proj")

    outputs: dict[str, Any] = {}
    tokens, positions = (builder.input(n, data_type="int32", shape=[NEW]) for n in ("tokens", "positions"))
    mask = builder.input("mask", data_type="float32", shape=[NEW, ALL])
    embeddings = weight("wte.weight")
    x = builder.add(builder.gather(embeddings, tokens), builder.gather(weight("wpe.weight"), positions))
    for layer in range(LAYERS):
        x = builder.add(x, attention(normalized(x, f"h.{layer}.ln_1"), layer))
        hidden = gelu(dense(normalized(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc"))
        x = builder.add(x, dense(hidden, f"h.{layer}.mlp.c_proj"))
    last = normalized(builder.gather(x, builder.constant(np.int32([-1]))), "ln_f")
    return builder.build(outputs | {"logits": builder.gemm(last, embeddings, b_transpose=True)})


def feeds_for(tokens: list[int], caches: Arrays) -> Arrays:
    """No dimension can be 0, so each cache starts with one entry, which the mask hides."""
    start = caches[CACHES[0]].shape[1] - 1
    positions = np.arange(start, start + len(tokens), dtype=np.int32)
    entries = np.arange(-1, start + len(tokens))
    mask = np.where((entries >= 0) & (entries <= positions[:, None]), 0, -np.inf).astype(np.float32)
    return caches | {"tokens": np.array(tokens, np.int32), "positions": positions, "mask": mask}


def empty_caches() -> Arrays:
    return dict.fromkeys(CACHES, np.zeros((HEADS, 1, HEAD_SIZE), np.float32))


def generate(context: Any, graph: Any, tokens: list[int]) -> Iterator[int]:
    """The likeliest token each time."""
    caches = empty_caches()
    while True:
        caches = context.compute(graph, feeds_for(tokens, caches))
        tokens = [int(caches.pop("logits").argmax())]
        yield tokens[0]


def compiled(weights: Arrays) -> tuple[Any, Any]:
    """The context and the graph."""
    webnn = webnn_spec.load("proposal:named-dimensions")
    context = webnn.ml.create_context()
    return context, build(webnn.MLGraphBuilder(context), weights)


if __name__ == "__main__":
    vocabulary = json.loads(Path(hf_hub_download(MODEL, "vocab.json")).read_text("utf-8"))
    words = {token: word.replace("Ġ", " ").replace("Ċ", "\n") for word, token in vocabulary.items()}
    generated = generate(*compiled(load_weights()), PROMPT)
    print("".join(words[token] for token in [*PROMPT, *(next(generated) for _ in range(10))]))
