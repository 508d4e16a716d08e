"""One review of a change."""

import json

import pytest

from tests.review.check.samples import SOUND, THROW, WRONG_SHAPE, replaced, spec_of, with_steps
from tests.support import PROPOSAL_KERNELS, run_command
from webnn_spec.analysis.callers import effects_on_callers
from webnn_spec.check.checker import check
from webnn_spec.pull_request.formats import render
from webnn_spec.pull_request.review import review
from webnn_spec.rendering.javascript import call_text

LAYOUT = 'MLInputOperandLayout layout = "nchw";'


@pytest.fixture(scope="module")
def reviewed():
    """It drops an option and a dead step, and gets the shape wrong."""
    base = replaced(LAYOUT, f"{LAYOUT} boolean fast = true;", with_steps(f"If |blockSize| is 0, {THROW}"))
    return review(spec_of(base), spec_of(replaced(*WRONG_SHAPE)), kernels=PROPOSAL_KERNELS)


@pytest.mark.slow
@pytest.mark.parametrize("format_", ["text", "markdown"])
def test_callers_come_first_then_what_breaks_then_what_is_fixed(reviewed, format_):
    statuses, _, text = render(reviewed, format_).replace("\\", "").partition("What changes for existing")
    assert "changed lines: " in statuses
    said = [
        "`fast: false` is now ignored",
        "now gives another shape",
        "wrong-shape",
        "What it fixes",
        "dead-step",
    ]
    assert sorted(said, key=text.index) == said
    assert not reviewed.passes()


@pytest.mark.slow
def test_programs_get_the_same(reviewed):
    printed = json.loads(render(reviewed, "json"))
    assert [finding["rule"] for finding in printed["check"]["findings"]] == ["wrong-shape"]
    assert [finding["rule"] for finding in printed["fixed"]] == ["undescribed", "dead-step"]
    assert [line.split()[0] for line in render(reviewed, "github").split("\n")[:-1]] == [
        "::notice",
        "::warning",
        *["::notice"] * (1 + len(printed["diff"]["changes"])),
        "::error",
    ]


@pytest.mark.parametrize(
    ("edit", "effect"),
    [
        ((LAYOUT, 'MLInputOperandLayout order = "nchw";'), '`layout: "nhwc"` is now ignored'),
        (('= "nchw"', '= "nhwc"'), '`layout` is now "nhwc" where it is left out, and was "nchw"'),
        ((LAYOUT, "required MLInputOperandLayout layout;"), "`layout` can no longer be left out"),
        ((LAYOUT, f"{LAYOUT} required long n;"), "`n` is new, and a call without it throws a TypeError"),
        (
            ("dictionary", 'enum MLInputOperandLayout { "nchw" }; dictionary'),
            '`layout: "nhwc"` now throws a TypeError',
        ),
        ((LAYOUT, f"{LAYOUT} long n = 1;"), None),
    ],
)
def test_what_the_idl_does_to_a_caller(edit, effect):
    old, new = (spec_of(text).written.index for text in (SOUND, replaced(*edit)))
    effects = [str(found) for found in effects_on_callers(old, new) if "spaceToDepth" in found.methods]
    assert effects == [effect] * bool(effect)


@pytest.mark.slow
def test_a_changed_cell_names_its_operator_and_no_erratum_is_mentioned_unasked(tmp_path, capsys):
    old, new = tmp_path / "old.bs", tmp_path / "new.bs"
    old.write_text(SOUND, "utf-8")
    new.write_text(replaced("<td>4</td>", "<td>4 to 5</td>"), "utf-8")
    _, out, errors = run_command(capsys, "review", new, "--base", old)
    assert "allowed ranks of input in spaceToDepth" in out
    assert out.startswith("1 changed line: 1 different") and "not examined: " in out
    assert errors == ""


def test_many_operands_that_are_alike_are_counted():
    call = {"method": "concat", "arguments": [[{"operand": "x"}] * 8193, 0]}
    case = {"inputs": {"x": {"dataType": "float32", "shape": [1, 1]}}, "calls": [call]}
    assert call_text(case) == "concat([8,193 \N{MULTIPLICATION SIGN} float32[1, 1]], 0)"


@pytest.mark.slow
def test_a_cell_that_leaves_the_types_to_the_steps_promises_none(pin_source):
    at = pin_source.index("<td>[=/any data type|any=]", pin_source.index("{#api-mlgraphbuilder-clamp}"))
    text = pin_source[:at] + pin_source[at:].replace(
        "[=/any data type|any=]", "specified as part of operation steps", 1
    )
    refusal = f"""If |input|'s [=MLOperand/dataType=] is {{{{MLOperandDataType/"int64"}}}}, {THROW}"""
    head = spec_of(text.replace("    1. Let |minValue|", f"    1. {refusal}\n    1. Let |minValue|"))
    assert "rejects-valid" not in [finding.rule for finding in check(head, base=spec_of(text)).findings]


@pytest.mark.slow
def test_an_editorial_finding_alone_fails_only_a_strict_review():
    idle = spec_of(with_steps(f"If |blockSize| is 0, {THROW}"))
    result = review(spec_of(SOUND), idle, kernels=PROPOSAL_KERNELS)
    assert [finding.rating.severity for finding in result.check.findings] == ["editorial"]
    assert (result.passes(), result.passes(strict=True)) == (True, False)
