"""What `compare` sends beyond the suite."""

import numpy as np
import pytest

from tests.review.suite.sample import reference
from webnn_spec.compare.calls import questions_for
from webnn_spec.engine.case_values import to_array

pytestmark = pytest.mark.slow


def computed(operator):
    cases = (question["case"] for question in questions_for(reference(), operator)[0])
    return [case for case in cases if all("data" in tensor for tensor in case.get("inputs", {}).values())]


def test_a_long_list_has_operands_that_differ():
    assert max(len(case.get("inputs", ())) for case in computed("concat")) > 32


def test_an_operators_own_kinds_of_data_come_in_float16_too():
    pairs = [list(map(to_array, case["inputs"].values())) for case in computed("pow") if case.get("inputs")]
    assert any(a.dtype == np.float16 and ((a < -1) & (b % 2 == 1)).any() for a, b in pairs)
