"""Words whose meaning depends on whether a value is an operand, a list or a boolean."""

import pytest

from tests.generator.support import helper
from webnn_generator.core.resolve.model import resolve
from webnn_generator.parse.document import parse_document
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.expressions import Invalid
from webnn_generator.syntax.walk import find

SURROUNDINGS = """
<script type=idl>
dictionary MLO { boolean keep = false; boolean maybe; long axis; long step = 1; };
</script>

An {{MLOperand}}'s <dfn for=MLOperand>rank</dfn> is 1.

An {{MLOperand}}'s <dfn for=MLOperand>shape</dfn> is « 1 ».

"""
GIVEN = "{{MLOperand}} |x|, {{MLOperand}} |y|, [=/list=] |s|, [=/boolean=] |flag| and {{MLO}} |o|"


def resolved(steps):
    algorithm = resolve(parse_document(SURROUNDINGS + helper(f"1. {steps}", given=GIVEN))).by_name["probe"]
    assert not any(find(algorithm, Unparsed))
    return algorithm


@pytest.mark.parametrize(
    ("short", "spelled_out"),
    [
        ("|flag| is set", "|flag| is true"),
        ("|o|.{{MLO/keep}} is not set", "|o|.{{MLO/keep}} is not true"),
        ("|o|.{{MLO/axis}} is set", "|o|.{{MLO/axis}} is given"),
        ("the number of elements in |x| is 1", "the product of the items in |x|'s SHAPE is 1"),
        ("the number of dimensions of |x| is 1", "|x|'s SHAPE's SIZE is 1"),
        ("the number of elements in |s| is 1", "|s|'s SIZE is 1"),
    ],
)
def test_the_kind_of_a_value_decides_what_a_word_means(short, spelled_out):
    assert resolved(f"If {short}, return.") == resolved(f"If {spelled_out}, return.")


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("If |o|.{{MLO/maybe}} is set, return.", "two senses"),
        ("If |o|.{{MLO/step}} is set, return.", "two senses"),
        ("Let |t| be a clone of |s|. Add 1 to |t|.", "|t| is a list; append to it"),
        ("If any of |x| or |y|'s RANK is 0, return.", "|x| is an operand, not a number"),
        ("If |s| is not |x|'s RANK, return.", "|s| is a list, not a number"),
    ],
)
def test_a_word_that_does_not_fit_its_value_is_marked(steps, cause):
    assert cause in next(find(resolved(steps), Invalid)).message


def test_a_variable_with_values_of_two_kinds_is_not_checked():
    assert not any(find(resolved("Let |t| be |s|. Set |t| to 1. Add 1 to |t|."), Invalid))
