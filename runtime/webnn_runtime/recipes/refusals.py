"""The error of a recipe, and the check that all of them make."""

from typing import Any

from webnn_runtime.describing import describe
from webnn_runtime.errors import ValidationError


class RecipeError(ValidationError, ValueError):
    """A TypeError as the builder's own errors are, and a ValueError as NumPy's are."""


def shape_of(recipe: str, operand: Any) -> tuple[int, ...]:
    if type(operand).__name__ != "MLOperand":
        raise RecipeError(f"{recipe}: {describe(operand)} is not an MLOperand")
    if not all(isinstance(size, int) for size in operand.shape):
        raise RecipeError(f"{recipe}: {describe(operand)} has a dynamic dimension")
    return tuple(operand.shape)
