import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import webnn_ref as webnn
from tests.support import evaluate, new_builder, operand
from webnn_ref.recipes import einsum


def assert_like_numpy(equation, shapes, dtype=np.float32):
    random = np.random.default_rng(0)
    arrays = [random.integers(-3, 4, shape).astype(dtype) for shape in shapes]
    result = evaluate(lambda builder, *operands: einsum(builder, equation, *operands), *arrays)
    np.testing.assert_array_equal(result, np.asarray(np.einsum(equation, *arrays), dtype), strict=True)


@st.composite
def equations(draw):
    sizes = {label: draw(st.integers(1, 3)) for label in "abcZ"}
    hidden = draw(st.lists(st.integers(1, 3), max_size=2))
    terms, shapes = [], []
    for _ in range(draw(st.integers(1, 4))):
        own = {label: draw(st.sampled_from([size, size, size, 1])) for label, size in sizes.items()}
        parts = [(label, [own[label]]) for label in draw(st.lists(st.sampled_from("abcZ"), max_size=4))]
        if draw(st.booleans()):
            under = [draw(st.sampled_from([size, 1])) for size in hidden[draw(st.integers(0, 2)) :]]
            parts.insert(draw(st.integers(0, len(parts))), ("...", under))
        terms.append([label for label, _ in parts])
        shapes.append([size for _, part in parts for size in part])
    equation = ",".join(map("".join, terms))
    if draw(st.booleans()):
        labels = draw(st.permutations(sorted({label for term in terms for label in term})))
        equation += "->" + "".join(label for label in labels if label == "..." or draw(st.booleans()))
    return equation, shapes


@settings(max_examples=settings.default.max_examples * 8)
@given(equations())
def test_agrees_with_numpy(drawn):
    assert_like_numpy(*drawn)


@pytest.mark.parametrize(
    ("equation", "shapes", "dtype"),
    [
        ("bhwc,hkc->bhwk", [(2, 3, 4, 5), (3, 6, 5)], np.float32),
        (" i j , j k -> k i ", [(2, 3), (3, 4)], np.float16),
        ("iii->i", [(3, 3, 3)], np.int32),
        ("ij->ij", [(2, 3)], np.uint8),
        ("i,j", [(2,), (3,)], np.int64),
        (",->", [(), ()], np.float32),
    ],
)
def test_known_equations(equation, shapes, dtype):
    assert_like_numpy(equation, shapes, dtype)


def test_a_diagonal_ignores_the_other_elements():
    matrix = np.float32([[1, np.inf], [np.nan, 2]])
    assert evaluate(lambda builder, x: einsum(builder, "ii->i", x), matrix).tolist() == [1, 2]


@pytest.mark.parametrize("equation", ["ij,jk->ik", "ij,kl,jk->il", "i,j,ij->", "ij,kl->"])
def test_no_intermediate_is_an_outer_product(equation):
    builder, largest = new_builder(), []

    class Watched:
        def __getattr__(self, name):
            def call(*arguments, **keywords):
                result = getattr(builder, name)(*arguments, **keywords)
                largest.append(math.prod(result.shape))
                return result

            return call

    terms = equation.partition("->")[0].split(",")
    einsum(Watched(), equation, *(operand(builder, [50] * len(term), name=term) for term in terms))
    assert max(largest) <= 50 * 50


@pytest.mark.parametrize(
    ("equation", "shapes", "words", "column"),
    [
        ("i$->i", [(2, 2)], "'$' is not a letter", 1),
        ("i..j", [(2, 2)], "'.' is not a letter", 1),
        ("ij,jk->ik", [(2, 3), (4, 5)], "'j' has size 4 here, and 3 before", 3),
        ("ii", [(1, 3)], "the diagonal 'i' has sizes 1 and 3", 1),
        ("ij->ik", [(2, 3)], "'k' is in no operand", 5),
        ("ij->ii", [(2, 3)], "has 'i' twice", 5),
        ("i,jk", [(2,), (2,)], "operand 1 has rank 1", 2),
        ("i,j", [(2,)], "names 2 operands, and the call gives 1", 1),
        ("...i...", [(2,)], "at most one ellipsis", 4),
        ("i->i->i", [(2,)], "cannot follow", 4),
        ("...i->i", [(2, 2)], "the output needs '...'", 7),
        ("", [], "the call gives 0", 0),
    ],
)
def test_a_bad_equation_is_pointed_at(equation, shapes, words, column):
    builder = new_builder()
    operands = [operand(builder, shape, name=f"x{n}") for n, shape in enumerate(shapes)]
    with pytest.raises(webnn.ValidationError) as raised:
        einsum(builder, equation, *operands)
    problem, shown, caret = str(raised.value).split("\n")
    assert words in problem
    assert (shown, caret) == (f"  {equation}", " " * (2 + column) + "^")


def test_operands_share_a_data_type():
    builder = new_builder()
    with pytest.raises(webnn.ValidationError, match="float16 and float32"):
        einsum(builder, "i,i", operand(builder, [2]), operand(builder, [2], "float16", "h"))


def test_a_contraction_of_integers_is_refused_in_einsums_name():
    builder = new_builder()
    x = operand(builder, [2, 2], "int32")
    with pytest.raises(ValueError, match=r"einsum: 'ij,jk' on int32 needs a call that is refused: .*matmul"):
        einsum(builder, "ij,jk", x, x)
