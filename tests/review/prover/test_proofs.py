"""Claims, dead steps, widths and sameness, on the example proposal and on edits of the pin."""

import json

import pytest

from benchmarks.labels import edited_spec, labels
from benchmarks.prove import compared, own_rewrites
from tests.review.check.samples import SHAPE, SOUND, THROW, replaced, spec_of, with_steps
from tests.review.prover.support import pinned
from tests.support import PROPOSAL_KERNELS, run_command
from webnn_generator.specs import open_spec
from webnn_spec.analysis import proofs
from webnn_spec.check.checker import check
from webnn_spec.diff import formats
from webnn_spec.diff.comparison import compare
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.prover import smt
from webnn_spec.prover.behaviours import Behaviour
from webnn_spec.prover.decisions import Effort
from webnn_spec.prover.equivalence import sameness
from webnn_spec.prover.summaries import summary_of
from webnn_spec.rendering.formats import render

OPERATOR = "spaceToDepth"
RARELY = "|channels| is 1009 and |blockSize| is 13"
slow = pytest.mark.slow


def decisions(text):
    summary = summary_of(compile_spec(spec_of(text), operators=[OPERATOR]), OPERATOR)
    return {claim.name: claim.decision for claim in summary.claims}


def dead_steps(*steps):
    findings = check(spec_of(with_steps(*steps)), families=["static"]).findings
    return [finding.message for finding in findings if finding.rule == "dead-step"]


def proof_of(new):
    (comparison,) = compare(spec_of(SOUND), spec_of(new), kernels=PROPOSAL_KERNELS).comparisons
    return comparison.proof


def test_prove_gives_each_claim_its_result_and_bounds(capsys):
    status, printed, _ = run_command(capsys, "prove", "--only", "clamp,softmax", "--format", "json")
    claims = json.loads(printed)["claims"]
    assert (status, len(claims)) == (0, 6)
    assert {(c["result"], c["bounds"], c["witness"]) for c in claims} == {
        ("proved", "ranks and list lengths up to 6", None)
    }


@slow
def test_prove_refutes_the_text_as_written(capsys):
    status, printed, _ = run_command(capsys, "prove", "--no-errata", "--only", "reverse")
    assert status == 1
    assert "Refuted for reverse: the steps always give an answer\n  call  reverse(float32[])" in printed
    assert "Unknown, since the steps accept no call" in printed


@slow
@pytest.mark.parametrize(
    ("claim", "rule", "step"),
    [
        ("always-answers", "stuck", f"If {RARELY}, then set |outputShape|[4] to 1."),
        ("outputs-as-in-table", "beyond-table", f"If {RARELY}, then [=list/append=] 1 to |outputShape|."),
    ],
)
def test_a_rare_defect_refutes_its_claim_and_is_a_finding(claim, rule, step):
    refuted = {name: one for name, one in decisions(with_steps(step)).items() if one.result == "refuted"}
    assert list(refuted) == [claim]
    assert sorted(refuted[claim].witnesses[0].program.inputs["input"]["shape"]) == [1, 13, 13, 1009]
    findings = check(spec_of(with_steps(step)), families=["dynamic"]).findings
    assert [(finding.rule, 1009 in finding.witness["inputs"]["input"]["shape"]) for finding in findings] == [
        (rule, True)
    ]


@slow
def test_nothing_is_proved_past_a_step_with_no_reading():
    found = decisions(with_steps(f"If {RARELY}, then:", ">Ponder |depth|."))
    assert {(one.result, "not understood" in one.reason) for one in found.values()} == {("unknown", True)}


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ([f"If |blockSize| is less than 1, {THROW}"], "step 4 has already"),
        pytest.param(
            [f"Let |n| be {SHAPE}'s [=list/size=].", f"If |n| is 7, {THROW}"], "step 3 has", marks=slow
        ),
        pytest.param([f"If |depth| is less than |channels|, {THROW}"], "proved for ranks", marks=slow),
        pytest.param(
            [f"If any [=list/item=] in |outputShape| is 7, {THROW}", f"If |outputShape|[1] is 7, {THROW}"],
            "step 11 has",
            marks=slow,
        ),
    ],
)
def test_a_dead_step_is_proved_dead(steps, why):
    (message,) = dead_steps(*steps)
    assert why in message


@slow
def test_a_step_that_only_a_rare_call_trips_is_not_dead():
    is_huge = "|blockSize| * |blockSize| is greater than 9007199254740992"
    early = f"    1. If {is_huge}, {THROW}\n    1. If |blockSize| is 0"
    assert not check(spec_of(replaced("    1. If |blockSize| is 0", early)), families=["static"]).findings
    assert not dead_steps(f"If {RARELY}, {THROW}")


def test_a_rewrite_is_proved_the_same_in_every_format():
    rewritten = replaced(
        "|channels| * |blockSize| * |blockSize|", "|blockSize| * ( |blockSize| * |channels| )"
    )
    report = compare(spec_of(SOUND), spec_of(rewritten))
    (proof,) = formats.as_json(report)["proofs"]
    assert (proof["operation"], proof["result"], proof["bounds"]) == (
        OPERATOR,
        "same",
        "ranks and list lengths up to 6",
    )
    for format_ in ("text", "markdown", "github"):
        said = render(formats.as_document(report), format_)
        assert f"Proved the same for ranks and list lengths up to 6: {OPERATOR}" in said


@slow
@pytest.mark.parametrize(
    ("new", "result"),
    [
        (with_steps(f"If {RARELY}, {THROW}"), "different"),
        (
            with_steps(
                f'If {RARELY}, then [=exception/throw=] an "{{{{InvalidStateError}}}}" {{{{DOMException}}}}.'
            ),
            "different",
        ),
        (with_steps(f"If {RARELY}, then set |blockSize| to 1."), "not the same"),  # only the kernel sees it
        (with_steps(f"If {RARELY}, then set {SHAPE}[0] to 2."), "not the same"),  # only a later call sees it
        (with_steps(f"If |input|.{{{{MLOperand/[[operator]]}}}} [=map/exists=], {THROW}"), "not the same"),
    ],
    ids=["refusal", "error", "record", "input", "origin"],
)
def test_a_rare_change_is_never_proved_the_same(new, result):
    assert proof_of(new).result in ([result] if result == "different" else ["different", "unknown"])


@slow
def test_the_shared_needles_are_found_and_the_rewrites_proved(shared, pin_source):
    for edit in labels(shared, "rewrites.json"):
        comparison = compared(pin_source, edit)
        assert comparison.proof.result == ("same" if edit["neutral"] else "different"), edit["id"]
        for change in comparison.changes:
            assert Runner(pinned().module).observe(change.witness) == change.old != change.new


@slow
def test_a_labelled_edit_is_proved_the_same_only_if_it_is_neutral(shared, pin_source):
    for edit in (edit for edit in labels(shared, "edits.json") if edit["kind"] != "new-operator"):
        operator = edit["operation"]
        new = compile_spec(edited_spec(pin_source, edit), operators=[operator])

        def sides(longest, operator=operator, new=new):
            old = Behaviour(pinned(), operator, longest)
            return old, Behaviour(new, operator, longest, like=old)

        is_proved = sameness(sides, Effort.HASTY, wants_witness=False).result == "proved"
        assert is_proved == (edit["kind"] == "neutral"), edit["id"]


def test_a_stored_result_serves_only_the_text_that_it_was_proved_for(monkeypatch):
    stored = {OPERATOR: {"key": proofs._key(spec_of(SOUND), OPERATOR)}}
    monkeypatch.setattr(proofs, "_stored", lambda: stored)
    assert proofs.stale(spec_of(SOUND), [OPERATOR]) == []
    for edit in [("is 0,", "is 1,"), ("<td>4</td>", "<td>5</td>"), ('layout = "nchw"', 'layout = "nhwc"')]:
        assert proofs.stale(spec_of(replaced(*edit)), [OPERATOR]) == [OPERATOR], edit
    monkeypatch.setattr(proofs, "_prover", lambda: "another prover")
    assert proofs.stale(spec_of(SOUND), [OPERATOR]) == [OPERATOR]


@slow
def test_a_change_beyond_the_usual_bounds_is_found(pin_source):
    for edit in own_rewrites(pin_source):
        if edit["operation"] in ("softmax", "cumulativeSum") and not edit["neutral"]:
            assert compared(pin_source, edit).proof.result == "different"


@slow
def test_each_step_gets_the_narrowest_type_and_a_call_that_overflows_the_next():
    sum_, size = summary_of(pinned(), "slice", with_widths=True).widths
    assert [(width.place.step, width.type) for width in (sum_, size)] == [("9.7", "int64"), ("9.9", "int32")]
    (overflow,) = sum_.overflows
    _, (start,), (extent,) = overflow.program.statements[0].arguments
    assert (overflow.type, overflow.value, start + extent) == ("uint32", 2**32, 2**32)


def test_without_z3_the_reports_say_so(monkeypatch, capsys):
    monkeypatch.setattr(smt, "_z3", lambda: None)
    (gap, *_) = check(open_spec(), only=["relu"], families=["static"]).not_examined
    assert "z3 cannot be loaded" in gap.message
    assert run_command(capsys, "prove", "--only", "relu")[0] == 2
