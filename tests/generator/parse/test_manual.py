"""The wordings that the manual shows, and that refusals suggest, are in the grammar."""

from webnn_generator.parse.clauses import parse_clause
from webnn_generator.parse.suggestions import phrasebook
from webnn_generator.parse.tables import parse_cell
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.tables import UnparsedCell


def test_every_example_has_one_reading():
    steps = [step for name, lines in phrasebook().items() if name != "cells" for step in lines]
    assert len(steps) > 60
    assert [step for step in steps if isinstance(parse_clause(step)[0], Unparsed)] == []


def test_every_example_of_a_cell_has_a_reading_in_one_column():
    for cell in phrasebook()["cells"]:
        readings = [parse_cell(cell, column) for column in ("allowed data types", "allowed ranks")]
        assert not all(isinstance(reading, UnparsedCell) for reading in readings), cell
