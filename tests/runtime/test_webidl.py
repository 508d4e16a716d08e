"""The generic call converts as Web IDL says."""

import math

import pytest

import webnn_ref as webnn
from tests.support import new_builder, operand
from webnn_runtime.webidl.values import NULL, BigInt

API = webnn.bindings.API


@pytest.mark.parametrize(("given", "size"), [(2.9, 2), ("2", 2), (" 0x2 ", 2), (True, 1), ([3], 3)])
def test_an_integer_is_converted(given, size):
    assert API.call(new_builder(), "input", "x", {"dataType": "int8", "shape": [given]}).shape == (size,)


@pytest.mark.parametrize(
    ("method", "arguments", "words"),
    [
        ("reshape", [[-1]], "newShape"),
        ("reshape", [[2**32]], "newShape"),
        ("reshape", [[math.nan]], "newShape"),
        ("reshape", [[BigInt(2)]], "BigInt"),
        ("reshape", ["2"], "newShape"),
        ("reshape", [], "2 or more arguments"),
        ("elu", [{"alpha": math.inf}], "alpha"),
        ("elu", [7], "options"),
        ("cast", ["float64"], "float64"),
        ("add", [NULL], "MLOperand"),
        ("noSuchMethod", [], "no method noSuchMethod"),
    ],
)
def test_a_value_that_does_not_convert_is_a_type_error(method, arguments, words):
    builder = new_builder()
    with pytest.raises(webnn.ValidationError, match=words):
        API.call(builder, method, operand(builder, [2]), *arguments)


@pytest.mark.parametrize("rest", [[None], [NULL], [{"unknown": 1}], [{"alpha": None}], [{}, "extra"]])
def test_what_is_absent_or_unknown_is_ignored(rest):
    builder = new_builder()
    assert API.call(builder, "elu", operand(builder, [2]), *rest).shape == (2,)


def test_a_required_member_must_be_there():
    with pytest.raises(webnn.ValidationError, match="shape"):
        API.call(new_builder(), "input", "x", {"dataType": "int8"})


def test_overloads_and_unions_are_told_apart():
    builder = new_builder()
    assert API.call(builder, "constant", "int64", BigInt(1)).shape == ()
    x = API.call(builder, "constant", {"dataType": "int8", "shape": [4]}, bytes(4))
    assert [part.shape for part in API.call(builder, "split", x, 2)] == [(2,), (2,)]
    assert [part.shape for part in API.call(builder, "split", x, [1, 3])] == [(1,), (3,)]


def test_a_method_that_returns_a_promise_rejects_instead_of_throwing():
    assert API.invoke(new_builder(), "build", []).error.name == "TypeError"
