"""A proposal replaces what has the same name in the pin, and adds the rest."""

import pytest

from tests.generator.operators import SECTIONS
from tests.generator.support import load, proposal
from tests.support import new_builder, operand
from webnn_generator.specs import pinned_model
from webnn_generator.syntax.printer.document import print_section


def section_of(operator):
    return print_section(pinned_model(), pinned_model().by_name[f"MLGraphBuilder.{operator}"].section)


def test_a_new_operator_is_added_and_the_rest_stays():
    pin, model = pinned_model(), proposal(SECTIONS[1]).written
    assert list(model.index.operators) == [*pin.index.operators, "dropOnes"]
    assert model.algorithms[:-1] == pin.algorithms
    assert [found.span.in_proposal for found in model.algorithms[-2:]] == [False, True]


@pytest.mark.parametrize("operator", ["triangular", "add", "constant(descriptor, buffer)"])
def test_a_section_as_it_is_changes_nothing(operator):
    pin, model = pinned_model(), proposal(section_of(operator)).written
    assert model.by_name == pin.by_name
    assert model.index.operations("MLGraphBuilder") == pin.index.operations("MLGraphBuilder")
    assert all(model.table_for(name) == pin.table_for(name) for name in pin.index.operators)


def test_a_table_alone_changes_only_the_operators_in_its_caption():
    builder = new_builder(load("""<table><caption>{{MLGraphBuilder/sigmoid()}}</caption>
        <tr><th>operand<th>[=/allowed data types=]<th>[=/allowed ranks=]
        <tr><td>{{input}}<td>{{MLOperandDataType/"int8"}}<td>1</table>"""))  # fmt: skip
    x = operand(builder, [2], "int8")
    assert builder.sigmoid(x).data_type == "int8"
    with pytest.raises(TypeError):
        builder.tanh(x)


def test_a_partial_dictionary_replaces_one_member():
    text = "<script type=idl>partial dictionary MLEluOptions { double alpha = 2; long extra; };</script>"
    fields = proposal(text).written.index.fields("MLEluOptions")
    assert {field.name: field.default for field in fields} == {"label": '""', "alpha": "2", "extra": None}
