"""A build after an edit uses again what the edit cannot have changed, and gives the same site."""

import pytest

from webnn_generator import cache
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_spec.analysis import reuse
from webnn_spec.analysis.errata import settled
from webnn_spec.playground.document import Document
from webnn_spec.site import suite
from webnn_spec.site.builder import site_files

KEPT = ("add", "clamp", "relu", "softmax", "tile")
NEW_STEP = "1. If |input|'s [=MLOperand/rank=] is 3, then [=exception/throw=] a {{TypeError}}.\n    1. "


@pytest.fixture(scope="module")
def text():
    """The pin with the sections of a few operators, and none of the others."""
    document = Document.of(None)
    index, algorithms = document.written.index, document.written.algorithms
    sections = {one.title: one.section for one in algorithms if one.title in index.operators}
    dropped = {*sections.values()} - {sections[name] for name in KEPT}
    return document.edited(dict.fromkeys(dropped, "")).text


def spec_of(text, after="", old="", new=""):
    start = text.index(after)
    assert old in text[start:]
    return settled(parse_spec(Source("index.bs", text[:start] + text[start:].replace(old, new, 1))))


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_folder", lambda: tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (("", "", "\n\n"), ()),
        ((">relu(", "1. ", NEW_STEP), ("relu",)),
        (("{#api-mlgraphbuilder-softmax", "1 to 5", "1 to 4"), ("softmax",)),
        (("MLOperand softmax(", "[EnforceRange] ", ""), ("softmax",)),
        ((">input(", "is empty", "is not empty"), KEPT),
        ((">add(", "1. ", NEW_STEP.replace("|input|", "|a|")), KEPT),
    ],
    ids=["moved lines", "a step", "a required rank", "IDL", "input()", "the operator that makes operands"],
)
def test_a_key_changes_with_all_that_the_operators_programs_can_run(text, edit, changed):
    before, after = (reuse.operator_keys(spec, KEPT) for spec in (spec_of(text), spec_of(text, *edit)))
    assert tuple(name for name in KEPT if before[name] != after[name]) == changed


def test_only_what_is_missing_is_made_and_other_code_starts_afresh(monkeypatch):
    made = []

    def doubled(keys):
        return reuse.reused("test", keys, lambda names: [made.append(n) or (n, n) for n in names])

    assert (
        doubled({"a": "1", "b": "1"}) == doubled({"a": "1", "b": "2"}) == {"a": ["a", "a"], "b": ["b", "b"]}
    )
    monkeypatch.setattr(reuse, "_our_code", lambda: "another release")
    doubled({"a": "1"})
    assert made == ["a", "b", "b", "a"]


@pytest.mark.slow
def test_a_warm_build_equals_a_cold_one(text, monkeypatch):
    def built(*edit):
        return site_files(spec_of(text, *edit), with_playground=False, only=["relu"])

    made, streamed = [], suite.streamed
    monkeypatch.setattr(suite, "streamed", lambda *given: made.extend(given[2]) or streamed(*given))
    before = built()
    made.clear()
    warm = built(">relu(", "1. ", NEW_STEP)
    assert made == ["relu"]
    monkeypatch.setenv("WEBNN_SPEC_NO_CACHE", "1")
    cold = built(">relu(", "1. ", NEW_STEP)
    assert [name for name in warm | cold if warm.get(name) != cold.get(name)] == []
    assert warm["operators/relu/index.html"] != before["operators/relu/index.html"]
    assert warm["test/settings.json"] != before["test/settings.json"]
