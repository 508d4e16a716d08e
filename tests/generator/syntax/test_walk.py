"""Visiting and rewriting."""

from tests.generator.support import helper
from webnn_generator.parse.document import parse_document
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.expressions import Number, Variable
from webnn_generator.syntax.walk import find, rewrite, walk

(PROBE,) = parse_document(helper("1. If |n| is 1:\n    1. Return |s|[2].\n1. Return 3.")).algorithms


def test_nodes_come_in_the_order_of_the_text_with_parents_first():
    names = "Step If Compare Variable Number Substeps Step Return Index Variable Number Span Span"
    assert [type(node).__name__ for node in walk(PROBE.steps[0])] == names.split()
    assert [step.number for step in find(PROBE, Step)] == ["1", "1.1", "2"]


def test_rewriting_keeps_the_very_nodes_that_do_not_change():
    changed = rewrite(PROBE, lambda node: Variable("n") if node == Number(3) else node)
    assert [number.value for number in find(changed, Number)] == [1, 2]
    assert changed.steps[0] is PROBE.steps[0]
    assert changed.steps[1].span == PROBE.steps[1].span
