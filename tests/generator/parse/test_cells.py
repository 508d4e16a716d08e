"""The cells of limits tables."""

import pytest

from webnn_generator.parse.tables import parse_cell
from webnn_generator.syntax import tables as t
from webnn_generator.syntax.printer.tables import print_cell

TYPES, RANKS = "allowed data types", "allowed ranks"
CELLS = [
    (TYPES, "[=/any data type|any=]", t.AnyType()),
    (TYPES, '{{MLOperandDataType/"int8"}}', t.DataTypes(("int8",))),
    (TYPES, '{{MLOperandDataType/"int8"}} or {{MLOperandDataType/"int32"}}', t.DataTypes(("int8", "int32"))),
    (TYPES, "[=/same type as|same as=] {{input}}", t.SameAs("input")),
    (TYPES, "{{MLFooOptions/outputDataType}}", t.LeftToSteps()),
    (RANKS, "3", t.Ranks(3, 3)),
    (RANKS, "1 to 4", t.Ranks(1, 4)),
    (RANKS, "3, 4, or 5", t.Ranks(3, 5)),
    (RANKS, "[=/any rank|N=]", t.Ranks(0, None)),
    (RANKS, "2 to [=/any rank|N=]", t.Ranks(2, None)),
    (RANKS, "2 or [=/any rank|N=]", t.Ranks(2, None)),
    (RANKS, "2 or higher", t.Ranks(2, None)),
    (RANKS, "{{a}}'s [=MLOperand/rank=] and {{b}}'s [=MLOperand/shape=]", t.LeftToSteps()),
]


@pytest.mark.parametrize(("column", "text", "cell"), CELLS)
def test_a_cell_is_read_and_printed(column, text, cell):
    assert parse_cell(text, column) == cell
    assert parse_cell(print_cell(cell, column), column) == cell


@pytest.mark.parametrize(
    ("column", "text"), [(TYPES, "3"), (RANKS, '{{MLOperandDataType/"int8"}}'), (RANKS, "")]
)
def test_a_cell_must_fit_its_column(column, text):
    assert isinstance(parse_cell(text, column), t.UnparsedCell)
