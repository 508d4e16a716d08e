"""Each phrase has one reading, whichever way it is worded, and prints as text with that reading."""

import pytest

from tests.generator.parse.wordings import GROUPS
from tests.generator.support import helper
from webnn_generator.parse import earley
from webnn_generator.parse.actions import Actions
from webnn_generator.parse.clauses import parse_clause, parse_phrase
from webnn_generator.parse.document import parse_document
from webnn_generator.parse.tokens import sentences, tokenise
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.printer.steps import print_clause


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group[0])
def test_the_wordings_of_a_group_parse_alike(group):
    first = parse_clause(group[0])
    assert not isinstance(first[0], Unparsed), first[0].problem
    assert [wording for wording in group if parse_clause(wording) != first] == []


def test_no_two_groups_parse_alike():
    assert len({parse_clause(group[0]) for group in GROUPS}) == len(GROUPS)


def test_each_group_prints_as_text_that_parses_back():
    clauses = [parse_clause(group[0]) for group in GROUPS]
    text = helper("\n".join(f"1. {print_clause(clause)}\n    1. Return." for clause in clauses))
    assert [step.clause for step in parse_document(text).algorithms[0].steps] == clauses


def test_lookahead_changes_no_reading():
    for group in GROUPS[::8]:
        tokens = sentences(tokenise(group[-1]))[0]
        tree = earley.run_parser("sentence", earley.shape_of(tokens), look_ahead=False)
        assert Actions(tokens).node_of(tree) == parse_phrase("sentence", tokens).node
