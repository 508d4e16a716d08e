"""A section from the cache is what parsing it again would give, lines included."""

import pytest

from tests.generator.operators import SECTIONS
from webnn_generator import cache
from webnn_generator.parse import document
from webnn_generator.parse.document import parse_document
from webnn_generator.specs import pinned_model
from webnn_generator.syntax.storage import model_to_json

EXAMPLE = '<pre highlight="js">\n  function f() { return 1 &lt; 2; }\n</pre>\n'
TEXT = "\n".join([SECTIONS[1], SECTIONS[2], EXAMPLE])


@pytest.fixture
def parsed(monkeypatch, tmp_path):
    """The ids of the sections that get parsed, starting from a cache that has only `TEXT`."""
    ids, parse = [], document._parse_section
    monkeypatch.delenv("WEBNN_SPEC_NO_CACHE", raising=False)
    monkeypatch.setattr(cache, "_in_memory", {})
    monkeypatch.setattr(cache, "_folder", lambda: tmp_path)
    monkeypatch.setattr(
        document, "_parse_section", lambda part, *more: ids.append(part.id) or parse(part, *more)
    )
    parse_document(TEXT)
    ids.clear()
    return ids


def assert_as_if_fresh(model, text):
    assert model_to_json(model) == model_to_json(parse_document(text, reuse=False))
    assert [script.code for script in model.scripts] == ["function f() { return 1 < 2; }"]


@pytest.mark.parametrize("from_disk", [False, True])
def test_only_the_edited_section_is_parsed_again(parsed, from_disk):
    if from_disk:
        cache._in_memory.clear()
    edited = TEXT.replace("    1. Otherwise:", "    1. Otherwise:\n        1. Let |extra| be 1.")
    model = parse_document(edited)
    assert parsed == ["api-mlgraphbuilder-dropones"]
    assert_as_if_fresh(model, edited)


def test_a_damaged_entry_is_parsed_again(parsed, tmp_path):
    for entry in tmp_path.iterdir():
        entry.write_text(entry.read_text().replace("shape", "shame")[:-1])
    cache._in_memory.clear()
    model = parse_document(TEXT)
    assert len(parsed) == 3
    assert_as_if_fresh(model, TEXT)


def test_the_cache_can_be_turned_off(parsed, monkeypatch):
    monkeypatch.setenv("WEBNN_SPEC_NO_CACHE", "1")
    parse_document(TEXT)
    assert len(parsed) == 3


def test_a_section_that_equals_the_pin_s_is_never_parsed(parsed, pin_source):
    model = parse_document("\n\n" + pin_source)
    assert parsed == [""]
    assert model == pinned_model()
    assert [found.span.line - 2 for found in model.algorithms] == [
        found.span.line for found in pinned_model().algorithms
    ]
    assert all(script.code for script in model.scripts)


@pytest.mark.parametrize("changed", ["parser", "model"])
def test_the_pin_s_entries_do_not_outlive_what_made_them(monkeypatch, changed):
    assert cache.sealed_entries.__wrapped__()[0]
    read = cache.generated_text
    if changed == "parser":
        monkeypatch.setattr(cache, "_parser", lambda: "another")
    else:
        monkeypatch.setattr(cache, "generated_text", lambda name: read(name).replace('"conv2d"', '"conv"'))
    assert cache.sealed_entries.__wrapped__() == ({}, {})
