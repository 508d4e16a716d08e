"""What the words of a step refer to."""

import pytest

from tests.generator.support import helper, resolved_helper
from webnn_generator.model.expressions import Invalid, Invoke
from webnn_generator.model.walk import find

HALVE = helper("1. Return |n| / 2.", title="halve", given="integer |n|")

# Each pair means the same.
PAIRS = [
    ("1. If |n| is 1 or it is 2, return.", "1. If |n| is 1 or |n| is 2, return."),
    ("1. Let |v| be 2.\n1. If it is 2, return.", "1. Let |v| be 2.\n1. If |v| is 2, return."),
    ("1. Let |v| be 2. If that returns failure, return.", "1. Let |v| be 2. If |v| is failure, return."),
    (
        "1. If |s|'s SIZE is 1 or any of its items is 0, return.",
        "1. If |s|'s SIZE is 1 or any item in |s| is 0, return.",
    ),
    (
        "1. If |s| exists:\n    1. If |n| is 1, return.\n    1. If it is empty, return.",
        "1. If |s| exists:\n    1. If |n| is 1, return.\n    1. If |s| is empty, return.",
    ),
    (
        "1. Let |v| be 2.\n1. For each |d| of |s|:\n    1. If it is 0, return.",
        "1. Let |v| be 2.\n1. For each |d| of |s|:\n    1. If |d| is 0, return.",
    ),
    (
        "1. Let |v| be 2.\n1. *Look:*\n    1. Let |w| be 3.\n    1. If it is 0, return.",
        "1. Let |v| be 2.\n1. *Look:*\n    1. Let |w| be 3.\n    1. If |w| is 0, return.",
    ),
    ("1. If any of |s| or |n| is not 0, return.", "1. If |s| is not 0 or |n| is not 0, return."),
    ("1. If |n| is not 1 or 2, return.", "1. If |n| is not 1 and |n| is not 2, return."),
    ("1. If |n| differs from either 1 or 2, return.", "1. If |n| is not 1 and |n| is not 2, return."),
    ("1. If |s| and |n| are not both 0, return.", "1. If |s| is not 0 or |n| is not 0, return."),
    ("1. Return unless |s| or |n| is 0.", "1. If |s| is not 0 and |n| is not 0, return."),
    (
        "1. If |n| is 1, return 1.\n1. Otherwise, return 2.",
        "1. If |n| equals 1, return 1.\n1. Else return 2.",
    ),
    ("1. Return the result of [=halving=] |n|.", "1. Return [=halve=](|n|)."),
]


@pytest.mark.parametrize(("short", "spelled_out"), PAIRS)
def test_a_step_means_what_it_would_spelled_out(short, spelled_out):
    resolved = resolved_helper(short, HALVE)
    assert resolved == resolved_helper(spelled_out, HALVE)
    assert "Unparsed" not in repr(resolved) and not any(find(resolved, Invalid))


def test_a_helper_that_uses_this_gets_it_from_its_caller():
    inner = helper("1. Return [=this=].", title="look up", given="integer |n|")
    (call,) = find(resolved_helper("1. Return [=looking up=](|n|).", inner), Invoke)
    assert [getattr(argument, "word", None) for argument in call.arguments] == ["this", None]


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        ("1. Return |typo|.", "undefined-name"),
        ("1. Return [=double=](|n|).", "unknown-term"),
        ("1. Return a new {{MLNothing}}.", "unknown-term"),
        ("1. Return [=halve=](|n|, |n|).", "arity"),
        ("1. If it is 0, return.", "no-antecedent"),
        ("1. If that returns failure, return.", "no-antecedent"),
        ("1. Return the item at the same index in |s|.", "no-antecedent"),
        ("1. If |n| is not one of its [=/allowed ranks=], return.", "no-limit"),
        ("1. Otherwise, return.", "structure"),
        ("1. [=iteration/Break=].", "structure"),
        ("1. If |n| is 0, then:", "structure"),
        ("1. Set |s|'s SIZE to 0.", "structure"),
        ("1. If any item in |s| is greater than any item in |n|, return.", "structure"),
    ],
)
def test_what_refers_to_nothing_is_marked(steps, kind):
    assert next(find(resolved_helper(steps, HALVE), Invalid)).kind == kind
