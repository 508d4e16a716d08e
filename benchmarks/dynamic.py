"""Decodes with distilgpt2 on one dynamic graph, and sets it against ONNX Runtime.

It passes if both give the same ten tokens, and resolving the shapes takes under a tenth of a step.
"""

import statistics
import sys
import time
from itertools import islice

import numpy as np
import onnx
import onnx.parser
import onnxruntime

from examples.distilgpt2 import (
    LAYERS,
    PROMPT,
    Arrays,
    compiled,
    empty_caches,
    feeds_for,
    generate,
    load_weights,
)

TOKENS, STEPS, MOST_SHARE = 10, 30, 0.1

# The model as it is usually written: it has no cache, and reads the whole text each time.
_MODEL = """<ir_version: 10, opset_import: ["" : 21]>
gpt2 (int64[n] tokens, int64[n] positions, float[n, n] mask) => (float[n, 50257] logits)
<int64[3] heads = {{0, 12, 64}}, int64[2] width = {{0, 768}}, float scale = {{0.125}}> {{
    words = Gather (wte_weight, tokens)
    places = Gather (wpe_weight, positions)
    x0 = Add (words, places)
    {layers}
    last = LayerNormalization (x6, ln_f_weight, ln_f_bias)
    logits = Gemm <transB = 1> (last, wte_weight)
}}"""
_LAYER = """
    a# = LayerNormalization (x#, h_#_ln_1_weight, h_#_ln_1_bias)
    b# = Gemm (a#, h_#_attn_c_attn_weight, h_#_attn_c_attn_bias)
    q#, k#, v# = Split <axis = 1, num_outputs = 3> (b#)
    qs# = Reshape (q#, heads)
    ks# = Reshape (k#, heads)
    vs# = Reshape (v#, heads)
    c# = Einsum <equation = "ihd,jhd->hij"> (qs#, ks#)
    d# = Mul (c#, scale)
    e# = Add (d#, mask)
    f# = Softmax (e#)
    g# = Einsum <equation = "hij,jhd->ihd"> (f#, vs#)
    i# = Reshape (g#, width)
    j# = Gemm (i#, h_#_attn_c_proj_weight, h_#_attn_c_proj_bias)
    l# = Add (x#, j#)
    m# = LayerNormalization (l#, h_#_ln_2_weight, h_#_ln_2_bias)
    o# = Gemm (m#, h_#_mlp_c_fc_weight, h_#_mlp_c_fc_bias)
    p# = Gelu <approximate = "tanh"> (o#)
    r# = Gemm (p#, h_#_mlp_c_proj_weight, h_#_mlp_c_proj_bias)
    xNEXT = Add (l#, r#)"""


def onnx_runtime_tokens(weights: Arrays) -> list[int]:
    layers = "".join(_LAYER.replace("#", str(n)).replace("NEXT", str(n + 1)) for n in range(LAYERS))
    text = _MODEL.format(layers=layers)
    model = onnx.parser.parse_model(text)
    named = {name.replace(".", "_"): array for name, array in weights.items()}
    used = (onnx.numpy_helper.from_array(array, name) for name, array in named.items() if name in text)
    model.graph.initializer.extend(used)
    session, tokens = onnxruntime.InferenceSession(model.SerializeToString()), list(PROMPT)
    for count in range(len(PROMPT), len(PROMPT) + TOKENS):
        mask = np.triu(np.full((count, count), -np.inf, np.float32), 1)
        feeds = {"tokens": np.array(tokens, np.int64), "positions": np.arange(count), "mask": mask}
        tokens.append(int(session.run(None, feeds)[0][-1].argmax()))
    return tokens[len(PROMPT) :]


def main() -> int:
    weights = load_weights()
    context, graph = compiled(weights)
    generated, steps, resolving = generate(context, graph, PROMPT), [], []
    ours, theirs = list(islice(generated, TOKENS)), onnx_runtime_tokens(weights)
    for past in range(100, 100 + STEPS):
        start = time.thread_time()
        next(generated)
        steps.append(time.thread_time() - start)
        caches = {
            name: np.empty((cache.shape[0], past, cache.shape[2])) for name, cache in empty_caches().items()
        }
        shapes = {name: array.shape for name, array in feeds_for([0], caches).items()}
        start = time.thread_time()
        graph.compute_shapes(shapes)
        resolving.append(time.thread_time() - start)
    step, resolve = statistics.median(steps), statistics.median(resolving)
    print(f"tokens: {ours}, {'as' if ours == theirs else f'and {theirs} in'} ONNX Runtime")
    print(f"a step: {step * 1e3:.1f} ms; resolving new shapes: {resolve * 1e3:.1f} ms, {resolve / step:.1%}")
    return int(ours != theirs or resolve > MOST_SHARE * step)


if __name__ == "__main__":
    sys.exit(main())
