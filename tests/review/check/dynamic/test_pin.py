"""The dynamic rules on the pinned spec, whose real defects the errata correct."""

import pytest

import webnn_ref
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec
from webnn_runtime.budget import iteration_limit
from webnn_spec.check.dynamic.rules import RULES, check_dynamically
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

pytestmark = pytest.mark.slow

AS_WRITTEN = {
    "gather": [
        ("beyond-table", None), ("stuck", "11.2"), ("stuck", "14.1"), ("wrong-shape", "14.1"),
        ("invalid-output", "19.1"), ("stuck", "19.1"),
    ],
    "clamp": [("wrong-values", "6"), ("rejects-valid", "7")],
    "isNaN": [("rejects-valid", None)],
    "build": [
        ("invalid-descriptor", "3"), ("stuck", "2"), ("stuck", "2"), ("unusable-object", "4.4"),
        ("stuck", "9.3"), ("stuck", "9.5"), ("exponential-work", "9.5.1"), ("stuck", "11"), ("stuck", "11"),
    ],
}  # fmt: skip


@pytest.fixture(scope="module")
def written():
    return open_spec(errata=False)


def assert_witnesses_replay(findings, spec):
    """Each fails on the text as written, and holds once that is corrected."""
    runner = Runner(compile_spec(spec).module)
    for finding in findings:
        assert finding.rule in RULES
        if finding.witness and "expect" in finding.witness:
            with iteration_limit(100_000):
                assert judge(runner, finding.witness), finding
            # The conformance tests demand that convTranspose2d() accepts these groups.
            if (finding.rule, finding.operations) != ("not-computable", ("convTranspose2d",)):
                assert judge(Runner(webnn_ref), finding.witness) is None, finding


def edited(source, old, new):
    assert source.count(old) == 1
    return parse_spec(Source("index.bs", source.replace(old, new)))


@pytest.mark.parametrize("operation", AS_WRITTEN)
def test_defects_are_found_behind_one_another(written, operation):
    findings = check_dynamically(written, [operation]).findings
    assert [(finding.rule, finding.step) for finding in findings] == AS_WRITTEN[operation]
    assert all(finding.witness for finding in findings)
    assert_witnesses_replay(findings, written)


def test_the_corrected_text_is_clean():
    result = check_dynamically(open_spec(), list(AS_WRITTEN))
    assert (result.findings, result.gaps) == ([], [])


def test_a_defect_in_a_helper_is_reported_once_with_its_operators(pin_source):
    spec = edited(pin_source, "the maximum of |dimA| and |dimB|", "|dimA|")
    (finding,) = check_dynamically(spec, ["add", "prelu"]).findings
    assert (finding.algorithm, finding.step) == ("bidirectionally broadcast the shapes", "9.4")
    assert finding.operations == ("add", "prelu")


def test_a_missing_check_is_found(pin_source):
    spec = edited(pin_source, "If |colsA| is not equal to |rowsB|,", "If |colsA| is greater than |rowsB|,")
    (finding,) = check_dynamically(spec, ["matmul"]).findings
    assert (finding.rule, finding.step) == ("not-computable", "4.10")
    assert judge(Runner(webnn_ref), finding.witness) is None


def test_a_promise_that_no_step_settles_is_found(pin_source):
    spec = edited(
        pin_source, "[=resolve=] |promise| with |graph|", "set |graph|.{{MLGraph/[[isDestroyed]]}} to false"
    )
    findings = check_dynamically(spec, ["build"]).findings
    assert [(finding.rule, finding.operations) for finding in findings] == [("never-settles", ("build",))]


def test_the_bugs_of_pull_request_805_are_found(shared):
    spec = open_spec(shared / "spec/revisions/2025-02-26-658d493.bs")
    findings = check_dynamically(spec, ["slice", "tile"]).findings
    assert [f.operations for f in findings if f.rule == "wrong-shape"] == [("slice",), ("tile",)]


def test_the_witnesses_of_a_sample_replay(written):
    """`python -m benchmarks.defects SHARED known` replays all."""
    sample = ["argMax", "expand", "gatherElements", "matmul", "reverse", "scatterND", "tile", "where"]
    findings = check_dynamically(written, sample).findings
    assert sum(finding.witness is not None for finding in findings) >= len(sample)
    assert_witnesses_replay(findings, written)
