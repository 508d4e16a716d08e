"""Behaviour comes from the text: an edit of the spec changes what a call does."""

import json

import pytest

import webnn_ref
from webnn_spec.cases.judging import judge
from webnn_spec.cases.running import Runner
from webnn_spec.loading import compile_spec
from webnn_spec.sources import Source
from webnn_spec.specs import parse_spec

SHARES = 4


@pytest.mark.parametrize("share", range(SHARES))
def test_each_edit_gives_its_old_outcome_before_and_its_new_one_after(shared, pin_source, share):
    edits = json.loads((shared / "defects/edits.json").read_bytes())["edits"][share::SHARES]
    assert edits
    for edit in edits:
        lines = pin_source.split("\n")
        assert edit["find"] in lines[edit["line"] - 1]
        lines[edit["line"] - 1] = lines[edit["line"] - 1].replace(edit["find"], edit["replace"], 1)
        edited = compile_spec(parse_spec(Source("index.bs", "\n".join(lines)))).module
        assert judge(Runner(webnn_ref), edit["case"] | {"expect": edit["old"]}) is None, edit["id"]
        assert judge(Runner(edited), edit["case"] | {"expect": edit["new"]}) is None, edit["id"]
