from itertools import islice

import pytest

from benchmarks.dynamic import TOKENS, onnx_runtime_tokens
from examples.distilgpt2 import PROMPT, compiled, generate, load_weights


@pytest.mark.slow
def test_one_graph_with_a_growing_cache_gives_the_tokens_of_onnx_runtime():
    weights = load_weights()
    assert list(islice(generate(*compiled(weights), PROMPT), TOKENS)) == onnx_runtime_tokens(weights)
