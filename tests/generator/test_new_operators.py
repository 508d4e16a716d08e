"""Operators that the grammar has never seen compile from their text alone."""

from itertools import count

import pytest

from tests.generator.operators import CALLS, SECTIONS
from tests.generator.support import proposal
from webnn_generator.parse.document import parse_document
from webnn_generator.syntax.expressions import Invalid
from webnn_generator.syntax.printer.document import print_document
from webnn_generator.syntax.walk import find
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.generation import unread_parts

TEXT = "\n".join(SECTIONS)


def as_case(method, arguments):
    inputs, numbers = {}, count()

    def encoded(value):
        if isinstance(value, tuple):
            data_type, *shape = value if value[:1] and isinstance(value[0], str) else ("float32", *value)
            inputs[name := f"x{next(numbers)}"] = {"dataType": data_type, "shape": shape}
            return {"operand": name}
        if isinstance(value, dict):
            return {key: encoded(item) for key, item in value.items()}
        return list(map(encoded, value)) if isinstance(value, list) else value

    return {
        "calls": [{"method": method, "arguments": encoded(arguments), "outputs": ["y"]}],
        "inputs": inputs,
    }


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "instrumented"])
def runner(request):
    return Runner(compile_spec(proposal(TEXT), instrumented=request.param).module)


def test_every_step_has_one_reading_and_refers_to_something():
    spec = proposal(TEXT)
    assert unread_parts(spec) == []
    assert list(find(spec.resolved.algorithms, Invalid)) == []


@pytest.mark.parametrize(("method", "arguments", "shape"), CALLS)
def test_a_call_does_what_the_steps_say(runner, method, arguments, shape):
    expected = (
        {"outputs": {"y": {"dataType": "float32", "shape": shape}}} if shape else {"error": "TypeError"}
    )
    assert runner.observe(as_case(method, arguments)) == expected


def test_they_print_as_text_that_parses_back():
    model = parse_document(TEXT)
    assert parse_document(print_document(model)) == model
