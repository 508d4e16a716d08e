"""What WebNN leaves to frameworks, made only of builder calls."""

from webnn_runtime.recipes.contraction import einsum
from webnn_runtime.recipes.reshaping import flatten, squeeze, unsqueeze

__all__ = ["einsum", "flatten", "squeeze", "unsqueeze"]
