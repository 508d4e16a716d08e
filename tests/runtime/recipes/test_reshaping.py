import numpy as np
import pytest

import webnn_ref as webnn
from tests.support import evaluate, new_builder, operand
from webnn_ref.recipes import flatten, squeeze, unsqueeze


@pytest.mark.parametrize(
    ("recipe", "shape", "arguments", "expected"),
    [
        (squeeze, (1, 2, 1, 3), [], (2, 3)),
        (squeeze, (1, 2, 1, 3), [[]], (2, 3)),
        (squeeze, (1, 2, 1, 3), [[-2]], (1, 2, 3)),
        (squeeze, (1, 2, 1, 3), [[0, 1]], (2, 1, 3)),
        (squeeze, (1,) * 10 + (2, 1), [[11, 2]], (1,) * 9 + (2,)),
        (squeeze, (1,), [], ()),
        (unsqueeze, (2, 3), [[3, 0]], (1, 2, 3, 1)),
        (unsqueeze, (2, 3), [np.array([-1])], (2, 3, 1)),
        (unsqueeze, (), [[0]], (1,)),
        (flatten, (2, 3, 4), [0], (1, 24)),
        (flatten, (2, 3, 4), [-1], (6, 4)),
        (flatten, (2, 3, 4), [3], (24, 1)),
        (flatten, (), [0], (1, 1)),
    ],
)
def test_only_the_shape_changes(recipe, shape, arguments, expected):
    values = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    result = evaluate(lambda builder, x: recipe(builder, x, *arguments), values)
    np.testing.assert_array_equal(result, values.reshape(expected), strict=True)


@pytest.mark.parametrize(
    ("recipe", "argument", "words"),
    [
        (squeeze, [2], "the axis 2 is not an integer from -2 to 1"),
        (squeeze, 0, "axes must be a list"),
        (unsqueeze, [0, -4], "names an axis twice"),
        (unsqueeze, [0.5], "the axis 0.5 is not an integer"),
        (flatten, 3, "the axis 3 is not an integer from -2 to 2"),
    ],
)
def test_bad_axes_are_refused(recipe, argument, words):
    builder = new_builder()
    with pytest.raises(webnn.ValidationError, match=words):
        recipe(builder, operand(builder, [1, 2]), argument)
