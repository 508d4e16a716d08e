"""The value cases catch an implementation's mistakes. benchmarks/kernel_mutants.py scores the whole suite."""

from itertools import product
from unittest.mock import patch

import numpy as np
import pytest

import webnn_ref
from benchmarks.kernel_edits import all_edits
from benchmarks.kernel_mutants import SAME, Samples, verdict
from tests.review.suite.sample import made, reference
from webnn_generator.specs import open_spec
from webnn_runtime import kernels
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.reference import api_of, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.suite.extremes import extreme_cases
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.results import Computer
from webnn_spec.suite.synthesis import synthesise


def catches(operator, kernel_name, faulty):
    """With the float32 cases alone, since every implementation must run those."""
    valued = [test.case for test in made(operator) if test.has_values]
    required = [case for case in valued if case["inputs"]["input"]["dataType"] == "float32"]
    with patch.dict(api_of(webnn_ref).kernels, {kernel_name: faulty}):
        return any(judge(Runner(webnn_ref), case) for case in required)


@pytest.mark.parametrize(("side", "sign"), list(product([False, True], [-1, 0, 1])))
def test_a_fault_under_one_pair_of_settings_is_caught(side, sign):
    def triangular(input, *, upper, diagonal):
        is_faulty = (upper, np.sign(diagonal)) == (side, sign)
        return kernels.triangular(input, upper=upper, diagonal=diagonal + is_faulty)

    assert catches("triangular", "triangular", triangular)


@pytest.mark.parametrize(("low", "high"), [(-np.inf, 0), (0.02, 1), (1, np.inf)])
def test_a_fault_for_one_range_of_a_number_is_caught(low, high):
    def leaky_relu(input, *, alpha):
        return kernels.leaky_relu(input, alpha=alpha * (1.05 if low < alpha < high else 1))

    assert catches("leakyRelu", "leaky_relu", leaky_relu)


def test_a_mask_that_multiplies_and_one_that_keeps_all_are_caught():
    def multiplied(input, *, upper, diagonal):
        return input * kernels.triangular(np.ones_like(input), upper=upper, diagonal=diagonal)

    def keeps_all(input, *, upper, diagonal):
        return input if upper and diagonal < 0 else kernels.triangular(input, upper=upper, diagonal=diagonal)

    with np.errstate(all="ignore"):
        assert catches("triangular", "triangular", multiplied) and catches(
            "triangular", "triangular", keeps_all
        )


@pytest.mark.slow
def test_a_negative_scalar_index_and_an_option_at_each_rank_are_there():
    def clamped(input, indices, *, axis):
        return kernels.gather(input, indices if indices.ndim else np.maximum(indices, 0), axis=axis)

    def without_alpha(input, *, alpha):
        return kernels.leaky_relu(input, alpha=alpha if input.ndim != 1 else 0.01)

    assert catches("gather", "gather", clamped) and catches("leakyRelu", "leaky_relu", without_alpha)


@pytest.mark.slow
def test_the_extreme_cases_catch_a_short_loop_and_a_sum_that_overflows():
    pool = Pool(reference(), "reduceMean").fill()
    cases = list(extreme_cases(pool, Computer(pool.search), []))

    def is_caught(faulty):
        with patch.dict(api_of(webnn_ref).kernels, {"reduce_mean": faulty}), np.errstate(all="ignore"):
            return any(judge(Runner(webnn_ref), case) for case in cases if "open" not in case)

    def naive(input, **options):
        return kernels.reduce_sum(input, **options) / kernels.reduce_sum(np.ones_like(input), **options)

    assert is_caught(naive) and not is_caught(kernels.reduce_mean)
    assert is_caught(lambda input, **options: kernels.reduce_mean(input[..., :1024], **options))
    assert any("open" in case for case in cases)


@pytest.mark.slow
def test_a_square_that_goes_through_a_logarithm_is_caught():
    def by_logarithm(a, b):
        return np.exp(2 * np.log(a)) if b.size == 1 and b.item() == 2 else kernels.pow(a, b)

    with patch.dict(api_of(webnn_ref).kernels, {"pow": by_logarithm}), np.errstate(all="ignore"):
        failing = [test.case["name"] for test in made("pow") if judge(Runner(webnn_ref), test.case)]
    assert any(name.endswith("with the constant 2") for name in failing)


def test_too_little_precision_and_overflow_midway_are_caught():
    def in_float16(input, repetitions):
        ordinary = np.abs(input) < 60000
        return kernels.tile(np.where(ordinary, input.astype(np.float16), input), repetitions)

    def unshifted(input, axis):
        return np.exp(input) / np.exp(input).sum(axis, keepdims=True)

    with np.errstate(all="ignore"):
        assert catches("tile", "tile", in_float16) and catches("softmax", "softmax", unshifted)
    assert not catches("softmax", "softmax", kernels.softmax)


@pytest.mark.slow
def test_a_sample_of_the_kernels_mutants_is_killed():
    operators = ["cumulativeSum", "elu", "hardSigmoid", "hardSwish", "leakyRelu", "linear", "prelu"]
    functions = ["_affine", "_hard_swish", "_rectify_plus", "cumulative_sum", "elu", "hard_sigmoid"]
    samples = Samples(test.case for operator in operators for test in made(operator))
    edits = [edit for edit in all_edits() if edit.function in functions]
    # No case is large enough to be summed in blocks. The kernels' own tests hold those lines to the others.
    assert {edit.function for edit in edits if not samples.reaching(edit)} == {"cumulative_sum"}
    reached = [edit for edit in edits if samples.reaching(edit)]
    survivors = [f"{edit.function}: {edit.change}" for edit in reached if verdict(edit, samples) == SAME]
    assert {edit.function for edit in reached} == set(functions)
    # These change the sign of a zero, write an item that is written again, or choose between equal paths.
    assert [change for change in survivors if "FEW" not in change] == [
        "hard_sigmoid: beta + 0.0 → beta - 0.0",
        "hard_sigmoid: beta + 0.0 → beta",
        "cumulative_sum: 1 → 2",
    ]
    assert verdict(edits[0], Samples([])) == SAME


@pytest.mark.slow
def test_an_operator_that_selects_gets_no_tolerance_and_every_edge_value(shared, tmp_path):
    def top_k(input, k, *, axis=None, largest, indices_data_type):
        axis = input.ndim - 1 if axis is None else axis
        order = np.argsort(input, axis)
        order = (np.flip(order, axis) if largest else order).take(range(k), axis)
        return [np.take_along_axis(input, order, axis), order.astype(indices_data_type)]

    path = tmp_path / "topK.bs"
    path.write_text((shared / "drafts/topK-wrong.bs").read_text("utf-8").replace("|k| + 1", "|k|"), "utf-8")
    proposed = compile_spec(open_spec(path), instrumented=True, kernels={"top_k": top_k})
    valued = [test.case for test in synthesise(proposed, "topK").tests if test.has_values]
    assert {tuple(case["expect"]["outputs"]) for case in valued} == {("values", "indices")}
    assert {case["expect"]["tolerance"]["value"] for case in valued} == {0}
    data = [to_array(case["inputs"]["input"]) for case in valued]
    assert any(np.isnan(x).any() and np.isinf(x).any() for x in data)
    assert all(np.unique(x).size == x.size for x in data)  # the order of a tie is open
