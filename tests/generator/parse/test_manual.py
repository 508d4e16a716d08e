"""The phrases that the manual shows are in the grammar."""

import re

from tests.support import ROOT
from webnn_generator.parse.clauses import parse_clause
from webnn_generator.syntax.actions import Unparsed


def test_every_example_has_one_reading():
    blocks = re.findall(r"```text\n(.*?)```", (ROOT / "site/docs/grammar.md").read_text("utf-8"), re.DOTALL)
    steps = [step for block in blocks for step in block.splitlines()]
    assert len(steps) > 30
    assert [step for step in steps if isinstance(parse_clause(step)[0], Unparsed)] == []
