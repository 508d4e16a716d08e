"""A proposal replaces what has the same name in the pin, and adds the rest."""

import pytest

from tests.generator.operators import SECTIONS
from tests.generator.support import algorithm, load, proposal
from tests.support import new_builder, operand
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import pinned_model
from webnn_generator.syntax.printer.document import print_section
from webnn_generator.syntax.tables import Ranks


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


def cells(operators, header, *rows):
    caption = ", ".join("{{MLGraphBuilder/" + name + "()}}" for name in operators)
    body = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    return f"<table><caption>{caption}</caption><tr><th>operand<th>{'<th>'.join(header)}{body}</table>"


def test_an_enum_gains_a_value():
    text = '<script type=idl>enum MLPaddingMode { "...", "wrap" };</script>'
    old = pinned_model().index.enums["MLPaddingMode"].values
    assert proposal(text).written.index.enums["MLPaddingMode"].values == (*old, "wrap")


def test_values_cannot_be_added_to_an_enum_that_is_not_there():
    text = '<script type=idl>enum MLPadMode { "...", "wrap" }; partial dictionary MLPadOptions {};</script>'
    with pytest.raises(UnusableInput, match="line 1: the pin has no enum MLPadMode"):
        proposal(text)


def test_one_cell_changes_in_each_table_of_the_caption():
    header = ["[=/allowed ranks=]", "[=/allowed data types=]"]
    text = cells(["matmul", "sub"], header, ["{{a}}", "3", ""])
    pin, model = pinned_model(), proposal(text).written
    for name in ("matmul", "sub"):
        (old, *old_others), (new, *others) = pin.table_for(name).rows, model.table_for(name).rows
        assert others == old_others
        changed = [entry for entry in new.entries if entry not in old.entries]
        assert [(e.column, e.cell, e.span.in_proposal) for e in changed] == [
            ("allowed ranks", Ranks(3, 3), True)
        ]
    assert model.table_for("add").rows == pin.table_for("add").rows


def test_the_steps_follow_a_changed_cell():
    builder = new_builder(load(cells(["gemm"], ["[=/allowed data types=]"], ["{{a}}", '{{"float16"}}'])))
    with pytest.raises(TypeError):
        builder.gemm(operand(builder, [2, 2]), operand(builder, [2, 2]))


def test_a_row_joins_a_table_of_pairs():
    (old,) = pinned_model().pair_tables
    text = f"""<script type=idl>enum MLOperandDataType {{ "...", "int16" }};</script>
## Views ## {{#{old.section}}}
<table><tr><td>{{{{MLOperandDataType/int16}}}}<td>{{{{Int16Array}}}}</table>"""
    (new,) = proposal(text).written.pair_tables
    assert new.pairs == (*old.pairs, ("int16", "Int16Array"))


def test_a_helper_is_replaced_for_all_its_callers():
    heading = "To <dfn>bidirectionally broadcast the shapes</dfn> |shapeA| and |shapeB|, run these steps:"
    builder = new_builder(load(algorithm(heading, "1. Return |shapeA|.")))
    assert builder.add(operand(builder, [2]), operand(builder, [3], name="y")).shape == (2,)
