"""What the words of a step refer to."""

import pytest

from tests.generator.support import helper, resolved_helper
from webnn_generator.syntax.expressions import Invalid, Invoke
from webnn_generator.syntax.walk import find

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
    ("1. If any of |s|[0] or |n| is not 0, return.", "1. If |s|[0] is not 0 or |n| is not 0, return."),
    ("1. If |n| is not 1 or 2, return.", "1. If |n| is not 1 and |n| is not 2, return."),
    ("1. If |n| differs from either 1 or 2, return.", "1. If |n| is not 1 and |n| is not 2, return."),
    ("1. If |s|[0] and |n| are not both 0, return.", "1. If |s|[0] is not 0 or |n| is not 0, return."),
    ("1. Return unless |s|[0] or |n| is 0.", "1. If |s|[0] is not 0 and |n| is not 0, return."),
    (
        "1. If |n| is 1, return 1.\n1. Otherwise, return 2.",
        "1. If |n| equals 1, return 1.\n1. Else return 2.",
    ),
    ("1. Return the result of [=halving=] |n|.", "1. Return [=halve=](|n|)."),
    ("1. If |n| exists and |s|'s SIZE < it, return.", "1. If |n| exists and |s|'s SIZE < |n|, return."),
    ("1. If |s| exists and |n| is its SIZE, return.", "1. If |s| exists and |n| is |s|'s SIZE, return."),
    ("1. If |n| exists and 0 < it < 4, return it.", "1. If |n| exists and 0 < |n| < 4, return |n|."),
    ("1. If |s|[0] is its SIZE, return.", "1. If |s|[0] is |s|'s SIZE, return."),
    (
        "1. If the number of elements in |s| is 1 or any of its items is 0, return.",
        "1. If the number of elements in |s| is 1 or any item in |s| is 0, return.",
    ),
    ("1. If |n| is odd or it is 0, return.", "1. If |n| is odd or |n| is 0, return."),
    (
        "1. If |n| is greater than |s|'s SIZE or equal to it, return.",
        "1. If |n| > |s|'s SIZE or |n| is |s|'s SIZE, return.",
    ),
    (
        "1. If |s| exists:\n    1. If « 1 »'s SIZE is not its SIZE, return.",
        "1. If |s| exists:\n    1. If « 1 »'s SIZE is not |s|'s SIZE, return.",
    ),
    (
        "1. If |s|[|n|] is 1, remove it from |s|.",
        "1. If |s|[|n|] is 1, remove the item at index |n| from |s|.",
    ),
    (
        "1. If |n| is 1:\n    1. Repeat 2 times, return it.",
        "1. If |n| is 1:\n    1. Repeat 2 times, return |n|.",
    ),
    ("1. If |s| does not contain |n| or 1, return.", "1. If |n| is not in |s| and 1 is not in |s|, return."),
    (
        "1. If the SIZE of either |s| or « » is 0, return.",
        "1. If |s|'s SIZE is 0 or « »'s SIZE is 0, return.",
    ),
    (
        "1. If |s| is empty, return.\n1. Set |n| to its SIZE.",
        "1. If |s| is empty, return.\n1. Set |n| to |n|'s SIZE.",
    ),
    (
        "1. If |n| is 1, return.\n1. Set |s| to its last item.",
        "1. If |n| is 1, return.\n1. Set |s| to |s|'s last item.",
    ),
    ("1. If |s| is not empty, set |n| to its SIZE.", "1. If |s| is not empty, set |n| to |s|'s SIZE."),
    (
        "1. If |s| exists:\n    1. Set |n| to a copy of it.",
        "1. If |s| exists:\n    1. Set |n| to a copy of |s|.",
    ),
    ("1. Let |v| be |s|.\n1. Let |w| be its SIZE.", "1. Let |v| be |s|.\n1. Let |w| be |v|'s SIZE."),
    (
        "1. Return the sum of the [=halves=] of |n| and |s|[0].",
        "1. Return |n|'s [=halve=] + |s|[0]'s [=halve=].",
    ),
    (
        "1. Return the larger of the [=halves=] of |n| and |s|[0].",
        "1. Return max(|n|'s [=halve=], |s|[0]'s [=halve=]).",
    ),
    (
        "1. Let |v| and |w| be the [=halves=] of |n| and |s|[0], respectively.",
        "1. Let « |v|, |w| » be « |n|'s [=halve=], |s|[0]'s [=halve=] ».",
    ),
    (
        "1. If |n| or any item of |s| is not 1, return.",
        "1. If |n| is not 1, or any item of |s| is not 1, return.",
    ),
    ("1. Return |n| <del>+ 1</del><ins>- 1</ins>.", "1. Return |n| - 1."),
    (
        "1. Set |n| to 1.\n<s>1. Set |n| to 2.\n1. Set |n| to 3.</s>\n1. Return.",
        "1. Set |n| to 1.\n1. Return.",
    ),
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
        ("1. If |s| is empty, return.\n1. Let |v| be its SIZE.", "no-antecedent"),
        ("1. If |s| is empty, return.\n1. If it is 0, return.", "no-antecedent"),
        ("1. Let |v| be |s|.\n1. Set |n| to its SIZE.", "no-antecedent"),
        ("1. If |s| exists:\n    1. Set |n| to its SIZE.", "no-antecedent"),
        ("1. Let |v| be |s|.\n1. Append its SIZE to |s|.", "no-antecedent"),
        ("1. If that returns failure, return.", "no-antecedent"),
        ("1. Return the item at the same index in |s|.", "no-antecedent"),
        ("1. If |n| is not one of its [=/allowed ranks=], return.", "no-limit"),
        ("1. If |n| exists and |n| is less than it, return.", "no-antecedent"),
        ("1. If |n| < |s|[0] and |s|[1] < it, return.", "no-antecedent"),
        ("1. If |n| exists and |s|[0] is its SIZE, return.", "no-antecedent"),
        ("1. If |n| divides |s|[0], return it.", "no-antecedent"),
        ("1. Let |t| be « ».\n1. If |t|[0] is 1, remove it from |s|.", "no-antecedent"),
        ("1. Otherwise, return.", "structure"),
        ("1. [=iteration/Break=].", "structure"),
        ("1. If |n| is 0, then:", "structure"),
        ("1. Set |s|'s SIZE to 0.", "structure"),
        ("1. If any item in |s| is greater than any item in |n|, return.", "structure"),
    ],
)
def test_what_refers_to_nothing_is_marked(steps, kind):
    assert next(find(resolved_helper(steps, HALVE), Invalid)).kind == kind
