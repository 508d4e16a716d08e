"""Texts that spell the API otherwise, or that add kinds of operands and results."""

import re

import numpy as np
import pytest

from benchmarks.answers import answer, patched
from tests.review.check.dynamic.test_operator_rules import DEFECTS
from tests.review.check.samples import SOUND, WRONG_SHAPE, replaced
from tests.support import PROPOSAL_KERNELS
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec, pinned_model
from webnn_generator.syntax.printer.steps import print_algorithm
from webnn_spec.analysis.change import change_of
from webnn_spec.check.checker import check
from webnn_spec.check.dynamic.rules import check_dynamically
from webnn_spec.check.novelty import gaps_at_errata
from webnn_spec.check.static import check_statically
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.formats import as_json
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

pytestmark = pytest.mark.slow


def spec_of(text):
    return parse_spec(Source("index.bs", text))


def found(spec, *operations, kernels=None):
    """Each finding's rule and operations. Its witness must fail."""
    findings = [
        finding for finding in check_dynamically(spec, operations, kernels).findings if finding.witness
    ]
    runner = Runner(compile_spec(spec, kernels=kernels).module)
    assert all(judge(runner, finding.witness) for finding in findings)
    return findings


def renamed(text):
    for old, new in (("shape", "extents"), ("dataType", "elementType"), ("float32", "single")):
        text = re.sub(rf"\b{old}\b", new, text)
    return text


@pytest.mark.parametrize("rule", ["wrong-shape", "wrong-type", "wrong-values"])
def test_defects_are_found_whatever_the_members_and_the_types_are_called(pin_source, rule):
    text = renamed(f"{pin_source}\n{DEFECTS[rule][0]}")
    result = check_dynamically(spec_of(text), ["spaceToDepth"], PROPOSAL_KERNELS)
    findings = [finding for finding in result.findings if finding.rule != "invalid-output"]
    assert ([finding.rule for finding in findings], result.gaps) == ([rule], [])
    assert all(renamed(DEFECTS[rule][1]) in text.split("\n")[finding.span.line - 1] for finding in findings)


def test_a_change_is_found_whatever_they_are_called(pin_source):
    old, new = (spec_of(renamed(f"{pin_source}\n{text}")) for text in (SOUND, replaced(*WRONG_SHAPE)))
    assert "shape" in [change.kind for change in compare(old, new).changes]


def test_each_step_that_a_dynamic_dimension_breaks_is_told_once(shared):
    spec = spec_of(patched(shared, "dynamic-dimensions.patch"))
    findings = [f for f in found(spec, "reshape", "slice", "relu") if f.rule != "invalid-output"]
    assert [(f.rule, *f.operations) for f in findings] == [("stuck", name) for name in ("reshape", "slice")]
    runner = Runner(compile_spec(spec).module)
    assert all(runner.run(finding.witness).is_stuck for finding in findings)
    (gap,) = gaps_at_errata(change_of(None, spec))
    assert gap.message.startswith("our erratum output-size would break")


def test_a_helper_that_only_meets_a_dynamic_dimension_is_not_said_to_have_changed(shared):
    report = compare(open_spec(), spec_of(patched(shared, "dynamic-dimensions.patch")), only=["input"])
    changed = [algorithm["name"] for algorithm in as_json(report)["algorithms"]]
    assert "MLGraphBuilder.input" in changed
    assert [name for name in changed if "pooling" in name or "blockwise" in name] == []


def test_a_step_that_only_an_erratum_has_is_not_cited():
    steps = print_algorithm(pinned_model().by_name["MLGraphBuilder.input"])
    (finding,) = found(spec_of(re.sub(".*dimensions.*\n", "", steps)), "input")[:1]
    assert (finding.rule, finding.step, finding.erratum) == ("rejects-valid", None, "output-size")
    assert "not in the text" in finding.message


def test_what_empty_tensors_break(shared):
    spec = spec_of(patched(shared, "empty-tensors.patch"))
    assert {(f.rule, *f.operations) for f in found(spec, "add", "argMax", "dequantizeLinear")} == {
        ("wrong-shape", "add"),
        ("not-computable", "argMax"),
        ("stuck", "dequantizeLinear"),
    }


def test_a_proof_says_that_it_leaves_out_empty_operands(shared):
    report = compare(open_spec(), spec_of(patched(shared, "empty-tensors.patch")), only=["add"])
    (proof,) = (one.proof for one in report.comparisons if one.proof.result == "same")
    assert proof.bounds.endswith("up to 6, on operands that both texts can make")


def test_an_empty_constant_is_a_change(shared):
    spec = spec_of(patched(shared, "empty-tensors.patch"))
    report = compare(open_spec(), spec, only=["constant", "createConstantTensor"])
    assert {(change.operation, change.kind) for change in report.changes} == {
        ("MLContext.createConstantTensor", "accepted"),
        ("MLGraphBuilder.constant", "accepted"),
    }


def test_an_added_data_type_is_a_change_and_is_sound(shared):
    spec = spec_of(patched(shared, "int4.patch"))
    changes = {
        change.kind: change for change in compare(open_spec(), spec, only=["dequantizeLinear"]).changes
    }
    assert changes.keys() == {"accepted", "result"}  # the second is that of opSupportLimits()
    assert "int4" in changes["accepted"].witness["inputs"]["input"]["dataType"]
    assert found(spec, "input", "constant", "dequantizeLinear") == []


def test_what_an_added_data_type_lacks_is_found(shared):
    arm, row = (
        r""" +: {{MLOperandDataType/"uint4"}}\n.*\n""",
        r"  <tr>\n +<td>{{MLOperandDataType/uint4}}</td>\n.*\n",
    )
    spec = spec_of(re.sub(f"{arm}|{row}", "", patched(shared, "int4.patch")))
    (finding,) = found(spec, "constant")
    assert (finding.algorithm, "uint4" in str(finding.witness)) == ("cast", True)
    assert "the table has no row for uint4" in [
        finding.message for finding in check_statically(spec, ["constant"])
    ]


def top_k(input, k, *, axis=None, largest=True, indices_data_type=None):
    """It takes no notice of the type of the indices, so it is more lenient than the table."""
    axis = -1 if axis is None else axis
    order = np.argsort(input, axis=axis).take(range(k), axis)
    return np.take_along_axis(input, order, axis), order.astype(
        "int64" if indices_data_type == "int64" else "int32"
    )


def test_an_operator_that_returns_a_dictionary_is_examined(shared):
    (finding,) = found(open_spec(shared / "drafts/topK-wrong.bs"), "topK", kernels={"topK": top_k})
    assert (finding.rule, finding.step, finding.witness["calls"][0]["outputs"]) == (
        "wrong-shape",
        "9",
        ["values", "indices"],
    )


def test_a_refusal_that_the_table_demands_is_no_finding(shared):
    findings = found(open_spec(shared / "drafts/topK.bs"), "topK", kernels={"topK": top_k})
    assert "rejects-valid" not in [finding.rule for finding in findings]


def test_what_lies_behind_an_old_revisions_unread_step_is_not_examined(shared):
    result = check_dynamically(open_spec(shared / "spec/fixes/8350576-before.bs"), ["prelu"])
    assert "no call of prelu() gets through the steps" in result.gaps[-1].message


@pytest.mark.parametrize("command", ["check", "diff"])
def test_an_old_revision_gets_an_answer(shared, command):
    status, errors = answer(command, shared / "spec/fixes/55fbe15-before.bs", "--only", "relu,build")
    assert status in (0, 1), errors


@pytest.mark.slow
def test_a_dynamic_rule_is_held_to_the_static_one(shared):
    spec, holes = spec_of(patched(shared, "dynamic-shapes.patch")), ["conv2d", "reshape", "slice"]
    findings = check(spec, only=[*holes, "relu"], families=["dynamic"]).findings
    differing = [finding for finding in findings if finding.rule == "differs-from-static"]
    assert sorted(name for finding in differing for name in finding.operations) == holes
    assert all(any("sizes" in x for x in finding.witness["inputs"].values()) for finding in differing)
