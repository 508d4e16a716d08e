"""The types that lowering infers, and the words whose meaning depends on them."""

import pytest

from tests.generator.support import helper
from webnn_generator.core import nodes as n
from webnn_generator.core.lowering import lower
from webnn_generator.core.resolve.model import resolve
from webnn_generator.core.types import described
from webnn_generator.parse.document import parse_document

SURROUNDINGS = """
<script type=idl>
dictionary MLO { boolean keep = false; boolean maybe;
  long axis; long step = 1; sequence<(long or MLNamed)> mixed; };
dictionary MLNamed { required DOMString name; };
enum MLKind { "a" };
dictionary MLD { required MLKind kind; required sequence<long> extent; };
interface MLOperand {};
interface MLB { MLOperand input(DOMString name, MLD d); };
</script>

An {{MLOperand}}'s <dfn for=MLOperand>rank</dfn> is its [=MLOperand/shape=]'s [=list/size=].

An {{MLOperand}}'s <dfn for=MLOperand>shape</dfn> is its {{MLOperand/[[d]]}}.{{MLD/extent}}.

<dl dfn-type=attribute dfn-for="MLOperand">
    : <dfn>\\[[d]]</dfn> of type {{MLD}}
    :: Its descriptor.
</dl>

"""
GIVEN = "{{MLOperand}} |x|, {{MLOperand}} |y|, [=/list=] |s|, [=/boolean=] |flag| and {{MLO}} |o|"


def lowered(*steps):
    text = SURROUNDINGS + helper("\n".join(f"1. {step}" for step in steps), given=GIVEN)
    function = lower(resolve(parse_document(text))).functions["probe"]
    assert n.Reason.UNPARSED not in {stuck.reason for stuck in function.all(n.Stuck)}
    return function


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
    assert lowered(f"If {short}, return.") == lowered(f"If {spelled_out}, return.")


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
    assert cause in lowered(steps).all(n.Stuck)[0].message


@pytest.mark.parametrize(
    ("steps", "result"),
    [
        (["Return |x|'s SHAPE."], "a list of numbers"),
        (
            ["Let |t| be « ».", 'For each |d| of |x|\'s SHAPE, append "a" to |t|.', "Return |t|."],
            "a list of strings",
        ),
        (["If |flag| is true, then return failure.", "Return |x|."], "failure or an MLOperand"),
        (["Let |t| be |s|.", "Set |t| to 1.", "Add 1 to |t|.", "Return |t|."], "a number"),
        (
            [
                "Let |t| be 1 and |u| be 1.",
                "While |flag| is true, set |u| to |t| and |t| to |x|.",
                "Return |u|.",
            ],
            "a number or an MLOperand",
        ),
    ],
)
def test_a_result_has_the_types_of_all_that_can_reach_it(steps, result):
    assert described(lowered(*steps).result) == result


ITEM = "Let |d| be |o|.{{MLO/mixed}}[0]."


@pytest.mark.parametrize(
    ("steps", "checks"),
    [
        (["Return |d| + 1."], 1),
        (["If |d| is a {{long}}, then return |d| + 1.", "Return |d|.{{MLNamed/name}}."], 0),
        (["If |d| is an {{MLNamed}}, then return |d|.{{MLNamed/name}}; otherwise, return |d| + 1."], 0),
        (["If |d| is not an {{MLNamed}} and |d| is greater than 1, then return true."], 0),
        (["If |d| is an {{MLNamed}} or |flag| is true, then return |d|.{{MLNamed/name}}."], 1),
    ],
)
def test_a_union_is_checked_when_it_runs_unless_a_test_has_narrowed_it(steps, checks):
    function = lowered(ITEM, *steps)
    assert (len(function.all(n.Expect)), function.misfits) == (checks, ())


def test_a_value_that_a_test_has_shown_to_be_wrong_is_a_misfit():
    (misfit,) = lowered(ITEM, "If |d| is an {{MLNamed}}, then return |d| + 1.").misfits
    assert (described(misfit.value.type), misfit.purpose, misfit.value.step) == (
        "an MLNamed",
        "arithmetic",
        "2",
    )
