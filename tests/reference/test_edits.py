"""Behaviour comes from the text: an edit of the spec changes what a call does."""

import pytest

import webnn_ref
from benchmarks.labels import edited_spec, labels
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

SHARES = 4


@pytest.mark.slow
@pytest.mark.parametrize("share", range(SHARES))
def test_each_edit_gives_its_old_outcome_before_and_its_new_one_after(shared, pin_source, share):
    edits = labels(shared, "edits.json")[share::SHARES]
    assert edits
    for edit in edits:
        edited = compile_spec(edited_spec(pin_source, edit)).module
        assert judge(Runner(webnn_ref), edit["case"] | {"expect": edit["old"]}) is None, edit["id"]
        assert judge(Runner(edited), edit["case"] | {"expect": edit["new"]}) is None, edit["id"]
