"""The model as JSON."""

import pytest

from tests.generator.operators import SECTIONS
from webnn_generator.parse.document import parse_document
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import open_spec, pinned_model
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.storage import model_from_json, model_to_json
from webnn_generator.syntax.walk import find

MODELS = {
    "written": pinned_model,
    "resolved": lambda: open_spec().resolved,
    "new operators": lambda: parse_document("\n".join(SECTIONS)),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_comes_back_with_its_places(name):
    model = MODELS[name]()
    again = model_from_json(model_to_json(model))
    assert again == model
    assert list(find(again, Span)) == list(find(model, Span))


def test_the_spec_s_javascript_is_not_stored():
    model = parse_document(SECTIONS[1] + '<pre highlight="js">\nfunction f() { return 42; }\n</pre>')
    assert "42" in model.scripts[0].code
    assert [(script.functions, script.code) for script in model_from_json(model_to_json(model)).scripts] == [
        (("f",), "")
    ]


def test_another_format_is_refused():
    with pytest.raises(UnusableInput, match="has format 99"):
        model_from_json('{"format": 99, "idl": []}')
