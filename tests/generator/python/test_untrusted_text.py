"""Whatever a spec calls things, the package that comes out is ours and behaves the same."""

import ast

import numpy as np
import pytest

from tests.support import PROPOSAL, evaluate, new_builder, operand
from webnn_generator.python import names
from webnn_generator.python.formatter import tidy
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_runtime import vocabulary
from webnn_spec.engine.reference import compile_spec, import_files

NASTY = "x'); raise SystemExit('\\\\') # */ :: {0} %s"


def compiled(*replacements, operators=("spaceToDepth",), **options):
    source = PROPOSAL.read_text("utf-8")
    for old, new in replacements:
        assert old in source
        source = source.replace(old, new)
    return compile_spec(parse_spec(Source("proposal.bs", source)), operators=operators, **options)


def shape_from(reference, method="spaceToDepth", options=None):
    builder = new_builder(reference.module)
    return reference.api.call(builder, method, operand(builder, [1, 3, 4, 6]), 2, options).shape


def test_the_emitter_knows_the_runtimes_vocabulary():
    assert set(vocabulary.__all__) == names.VOCABULARY


@pytest.mark.parametrize(
    "name", ["lambda", "None", "len", "invalid", "this", "block_size", "BlockSize", "größe", "深", "_probe"]
)
@pytest.mark.parametrize("instrumented", [False, True])
def test_a_variable_may_have_any_name(name, instrumented):
    assert shape_from(compiled(("|depth|", f"|{name}|"), instrumented=instrumented)) == (1, 12, 2, 3)


@pytest.mark.parametrize(
    "name", ["class", "self", "returned", "block_size", "input", "Label", "label_", "max"]
)
def test_an_option_may_have_any_name(name):
    reference = compiled(("Layout layout", f"Layout {name}"), ("Options/layout", f"Options/{name}"))
    assert shape_from(reference) == (1, 12, 2, 3)
    with pytest.raises(reference.module.ValidationError, match=r"height \(3\) % blockSize"):
        shape_from(reference, options={name: "nhwc"})


def test_two_options_with_one_python_name_stay_apart():
    reference = compiled(('layout = "nchw";', 'layout = "nchw"; DOMString layout_ = "nhwc";'))
    assert shape_from(reference) == shape_from(reference, options={"layout_": "other"}) == (1, 12, 2, 3)


@pytest.mark.parametrize("name", ["import", "compute", "property", "Relu", "conv_transpose2d", "int"])
def test_an_operator_may_have_any_name(name):
    kernels = {name: lambda input, block_size, layout: input.reshape(1, 4, 1, 1)}
    reference = compiled(("spaceToDepth", name), kernels=kernels, operators=None)
    assert shape_from(reference, name) == (1, 12, 2, 3)
    image = -np.ones((1, 1, 2, 2), np.float32)
    folded = evaluate(lambda b, x: b.relu(reference.api.call(b, name, x, 2)), image, webnn=reference.module)
    assert folded.tolist() == [[[[0]]] * 4]


@pytest.mark.parametrize(
    "place", ['layout = "nchw"', '"{{InvalidStateError}}"', '"spaceToDepth" op', "-spacetodepth"]
)
def test_a_string_stays_a_string(place):
    word = next(
        word for word in ("nchw", "InvalidStateError", "spaceToDepth", "spacetodepth") if word in place
    )
    files = compiled((place, place.replace(word, NASTY))).package.files
    changed = tidy({name: code for name, code in files.items() if "SystemExit" in code})
    names = {
        node.id
        for code in changed.values()
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Name)
    }
    assert "SystemExit" not in names
    assert import_files(files | changed).ml.create_context()
