"""The cases of a fixed sample of operators. benchmarks/suite.py makes them all."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import webnn_ref
from benchmarks.labels import edited_spec
from benchmarks.suite import behavioural_edits, catches
from tests.review.suite.sample import cases, made, reference, values
from tests.support import PROPOSAL, PROPOSAL_KERNELS
from webnn_generator.specs import open_spec
from webnn_spec.analysis.coverage.measures import Coverage
from webnn_spec.engine.case_files import parse_cases
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.site.suite import branches_by_operator
from webnn_spec.suite.case_files import case_files
from webnn_spec.suite.numerics import listed_numerics
from webnn_spec.suite.pool import MOST_BYTES, MOST_RANK
from webnn_spec.suite.suites import hits_of
from webnn_spec.suite.synthesis import synthesise

SAMPLE = ["argMin", "cast", "gatherND", "leakyRelu", "softmax", "tile", "triangular"]


@pytest.mark.parametrize("operator", SAMPLE)
def test_the_written_cases_pass_and_take_every_branch_that_is_not_listed(operator):
    written = [case for name, text in case_files(made(operator)).items() for case in parse_cases(text, name)]
    assert len({case["name"] for case in written}) == len(made(operator))
    assert [judge(Runner(webnn_ref), case) for case in written] == [None] * len(written)
    coverage = Coverage(reference(), hits_of(made(operator)), [operator])
    for point in (point for point in coverage.points if point.kind == "branch"):
        assert (point.hit in coverage.hits) != bool(coverage.reason(point)), point


@pytest.mark.parametrize("operator", SAMPLE)
def test_each_refusal_names_a_neighbour_that_passes_and_no_operand_is_large(operator):
    by_name = {case["name"]: case for case in cases(operator)}
    for case in by_name.values():
        assert "outputs" in by_name[case.get("neighbour", case["name"])]["expect"]
        for tensor in (*case["inputs"].values(), *case["expect"].get("outputs", {}).values()):
            assert len(tensor["shape"]) <= MOST_RANK
            assert math.prod(tensor["shape"]) * np.dtype(tensor["dataType"]).itemsize <= MOST_BYTES


def test_a_refusal_says_so_if_a_later_check_would_refuse_it_too():
    alone = {case["check"]: case.get("alone", True) for case in cases("tile") if "check" in case}
    assert alone["create an MLOperand, step 2a"]
    assert not alone["MLGraphBuilder.tile, step 4"]


def test_every_data_type_is_computed_or_refused():
    computed = {inputs[0].dtype.name for inputs, _ in values("softmax")}
    refusals = [case for case in cases("softmax") if case.get("check", "").endswith("step 3")]
    assert computed == {"float32", "float16"}
    assert {case["inputs"]["input"]["dataType"] for case in refusals} == set(
        reference().api.data_types
    ) - computed
    assert len({(inputs[0].dtype, output.dtype) for inputs, output in values("cast")}) == 64


def test_edge_values_are_there():
    data = [inputs[0] for inputs, _ in values("tile")]
    floats = np.concatenate([array.ravel() for array in data if array.dtype == np.float16])
    assert np.isnan(floats).any() and {np.inf, -np.inf, 65504} <= set(floats.tolist())
    assert np.signbit(floats[floats == 0]).any()
    assert any(2**64 - 1 in array.ravel().tolist() for array in data)
    assert any(array.ndim == 0 for array in data)


def test_the_same_cases_come_again():
    assert json.dumps([test.case for test in synthesise(reference(), "tile").tests]) == json.dumps(
        cases("tile")
    )


@pytest.mark.parametrize("operator", ["argMin", "gatherND", "leakyRelu", "softmax", "tile", "triangular"])
def test_the_labelled_edits_are_caught(shared, pin_source, operator):
    edits = [edit for edit in behavioural_edits(shared) if edit["operation"] == operator]
    assert edits
    for edit in edits:
        runner = Runner(compile_spec(edited_spec(pin_source, edit)).module)
        assert catches(cases(operator), runner, operator), edit["id"]


@pytest.mark.slow
def test_a_proposal_gets_values_only_from_its_kernel():
    spec = open_spec(PROPOSAL)
    proposed = compile_spec(spec, instrumented=True, kernels=PROPOSAL_KERNELS)
    tests = synthesise(proposed, "spaceToDepth").tests
    branches = Coverage(proposed, hits_of(tests), ["spaceToDepth"]).tally("branch")
    assert branches.covered == branches.total > 10
    # Its kernel is found to move data only, so every value is settled and exact.
    valued = [test.case for test in tests if test.has_values]
    assert {case["expect"]["tolerance"]["value"] for case in valued} == {0}
    assert any({"number": "NaN"} in case["expect"]["outputs"]["y"]["data"] for case in valued)

    del proposed.api.kernels["space_to_depth"]
    without = synthesise(proposed, "spaceToDepth")
    assert "has no kernel" in without.problem
    assert without.tests and not any(test.has_values for test in without.tests)


def test_every_operator_has_a_stated_tolerance():
    assert [name for name in reference().api.operators if not listed_numerics(name)] == []
    cancelling = replace(listed_numerics("matmul"), ulp=(4, 2), of_largest=True)
    assert cancelling.tolerance([np.float16([0, -5, np.inf])]) == {"metric": "ATOL", "value": 0.00781}
    assert cancelling.tolerance([np.int8([100])]) == {"metric": "ULP", "value": 0}


def test_the_coverage_per_operator_leaves_out_only_what_is_listed():
    tallies = branches_by_operator(reference().spec)
    assert tallies.keys() == reference().api.operators.keys()
    assert tallies["relu"].total - tallies["relu"].covered == 1  # the lost context
    assert tallies["slice"].total - tallies["slice"].covered == 2


@pytest.mark.slow
def test_an_output_too_many_fails_a_case():
    case = next(case for case in cases("split") if case.get("outputCount") == 2)
    assert judge(Runner(webnn_ref), case) is None
    assert "outputs is 2, not 1" in judge(Runner(webnn_ref), case | {"outputCount": 1})
