"""An algorithm is resolved, lowered and emitted again whenever anything that it depends on has changed."""

import pytest

from tests.generator.operators import SECTIONS
from tests.generator.support import proposal
from webnn_generator.core.lowering import lower
from webnn_generator.core.resolve.model import resolve
from webnn_generator.python.package import emit_package
from webnn_generator.syntax.storage import model_to_json

TEXT = "\n".join([SECTIONS[6], SECTIONS[7]])
EDITS = {
    "moved lines": ("### groupNorm", "\n\n\n### groupNorm"),
    "a table cell": ("<td>2 to", "<td>3 to"),
    "a table's row": ("<td>{{scale}}", "<td>{{scales}}"),
    "an argument": ("unsigned long groups", "unsigned long groups, long more"),
    "a result": ("MLOperand groupNorm(", "sequence<MLOperand> groupNorm("),
    "a default": ("momentum = 0.5", "momentum = 0.25"),
    "no default": ("momentum = 0.5", "momentum"),
    "a helper's name": ("<dfn>count windows", "<dfn>count panes"),
    "a helper's parameters": ("|window| and |stride|", "|window|, |extra| and |stride|"),
    "a helper's need of this": ("is at most |length|", "is [=this=]"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_the_result_is_as_if_nothing_were_reused(monkeypatch, edit):
    emit_package(proposal(TEXT).core, instrumented=True)
    before = proposal(TEXT).resolved
    edited = proposal(TEXT.replace(*EDITS[edit]))
    reusing, code = edited.resolved, emit_package(edited.core, instrumented=True).files
    monkeypatch.setenv("WEBNN_SPEC_NO_CACHE", "1")
    assert model_to_json(reusing) == model_to_json(resolve(edited.corrected.model)) != model_to_json(before)
    assert code == emit_package(lower(reusing), instrumented=True).files


def test_an_algorithm_that_an_edit_does_not_reach_is_reused(monkeypatch):
    monkeypatch.delenv("WEBNN_SPEC_NO_CACHE", raising=False)
    before, after = (proposal(text).resolved for text in (TEXT, TEXT.replace(*EDITS["a table cell"])))
    renewed = [
        old.name
        for old, new in zip(before.algorithms, after.algorithms, strict=True)
        if any(first.clause is not second.clause for first, second in zip(old.steps, new.steps, strict=True))
    ]
    assert renewed == ["MLGraphBuilder.groupNorm"]
