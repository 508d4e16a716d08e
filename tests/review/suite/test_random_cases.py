from functools import cache

import numpy as np
import pytest

import webnn_ref
from tests.review.suite.sample import reference
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.suite.random_cases import random_cases


@cache
def cases(operator):
    return [values.case() for values in random_cases(reference(), operator)]


@pytest.mark.parametrize("operator", ["softmax", "slice", "gather"])
def test_the_reference_passes_them_through_its_whole_api(operator):
    runner = Runner(webnn_ref)
    assert len(cases(operator)) > 100 and not any(judge(runner, case) for case in cases(operator))


def test_they_are_the_same_each_time():
    assert [values.case() for values in random_cases(reference(), "softmax")] == cases("softmax")


def test_options_meet_ranks_and_long_axes():
    calls = [
        (case["inputs"]["input"]["shape"], case["calls"][0]["arguments"][1]) for case in cases("softmax")
    ]
    assert {(len(shape), axis) for shape, axis in calls} >= {(r, a) for r in range(1, 5) for a in range(r)}
    assert any(shape[axis] > 32 for shape, axis in calls)


def test_some_have_constants_and_some_unusual_data():
    assert {case["inputs"]["indices"].get("constant", False) for case in cases("gather")} == {False, True}
    sizes = [np.abs(to_array(case["inputs"]["input"]).astype(float)).max() for case in cases("softmax")]
    assert np.nanmin(sizes) < 0.1 and np.nanmax(sizes) > 100


@pytest.mark.parametrize("operator", ["quantizeLinear", "dequantizeLinear"])
def test_a_scale_is_positive_since_any_other_may_fail_to_build(operator):
    assert all((to_array(case["inputs"]["scale"]) > 0).all() for case in cases(operator))
