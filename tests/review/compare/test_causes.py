"""Which disagreements count as one cause."""

import pytest

from webnn_spec.compare.answers import Answer
from webnn_spec.compare.causes import Departure, Finding, by_cause
from webnn_spec.compare.steps import Decision

STEP = Decision("operator", "shared", "5")


def finding(method, kind, message, options=None, step=STEP, data_type="float32"):
    call = {"method": method, "arguments": [{"operand": "x"}, options or {}]}
    case = {"inputs": {"x": {"dataType": data_type, "shape": [1]}}, "calls": [call]}
    return Finding(Departure(case, Answer(kind, message)), step)


OFF = "y[0] is 2, not 1 (1 of 1 differ)"


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        (
            finding("elu", "refuses", "elu: 'alpha' is 7, for [2, 3]", {"alpha": 7}),
            finding("gemm", "refuses", "gemm: 'beta' is 1e+39, for [1]", {"beta": 1e39}),
            1,
        ),
        (
            finding("abs", "build", "internal error", data_type="int8"),
            finding("neg", "build", "internal error", data_type="uint64"),
            2,
        ),
        (finding("abs", "value", OFF), finding("neg", "value", OFF), 2),
        (finding("abs", "value", OFF, data_type="int8"), finding("neg", "value", OFF, data_type="int8"), 1),
        (finding("abs", "value", OFF), finding("abs", "value", "y[0] is 0, not NaN (1 of 1 differ)"), 2),
        (finding("abs", "accepts", ""), finding("neg", "accepts", "", data_type="int8"), 1),
        (
            finding("abs", "accepts", ""),
            finding("abs", "accepts", "", step=Decision("throws", "abs", "2")),
            2,
        ),
    ],
)
def test_two_findings(first, second, count):
    assert len(by_cause([first, second])) == count


def test_an_overflow_in_float32_does_not_hide_one_in_float16():
    def overflow(data_type):
        found = finding(
            "reduceMean", "value", "y[0] is Infinity, not 40000 (1 of 1 differ)", data_type=data_type
        )
        found.shrunk.case["inputs"]["x"]["data"] = [40000]
        return found

    wide, narrow = overflow("float32"), overflow("float16")
    assert not wide.shrunk.explains(narrow.shrunk) and len(by_cause([wide, narrow])) == 2


def test_one_option_that_is_wrong_by_more_or_by_less_is_one_cause():
    messages = (OFF, "y[0] is NaN, not 1 (1 of 1 differ)")
    assert len(by_cause([finding("elu", "value", message, {"alpha": 2}) for message in messages])) == 1


def test_a_case_with_the_traits_of_two_causes_does_not_join_them():
    options = [{"alpha": 2, "beta": 2}, {"alpha": 2}, {"beta": 2}]
    both, *each = (finding("gemm", "value", OFF, one) for one in options)
    assert by_cause([both, *each]) == [[both, each[0]], [each[1]]]


def test_an_option_that_is_wrong_on_plain_data_is_the_same_cause_on_large_data():
    plain = finding("cumulativeSum", "value", OFF, {"exclusive": True})
    large = finding("cumulativeSum", "value", "y[0] is 16777216, not 0 (1 of 1 differ)", {"exclusive": True})
    large.shrunk.case["inputs"]["x"]["data"] = [16777216]
    assert by_cause([plain, large]) == [[plain, large]]
