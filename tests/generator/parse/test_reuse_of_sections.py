"""A reused section is what parsing it again would give, lines included."""

import pytest

from tests.generator.operators import SECTIONS
from webnn_generator.parse import document, reuse
from webnn_generator.parse.document import parse_document
from webnn_generator.reuse import Recent
from webnn_generator.syntax.storage import model_to_json

EXAMPLE = '<pre highlight="js">\nfunction f() {}\n</pre>\n'
TEXT = "\n".join([SECTIONS[1], SECTIONS[2], EXAMPLE])


@pytest.fixture
def parsed(monkeypatch, tmp_path):
    """The ids of the sections that get parsed, starting from empty stores."""
    ids, read = [], document.refuse_oversized
    monkeypatch.delenv("WEBNN_SPEC_NO_CACHE", raising=False)
    monkeypatch.setattr(reuse, "_in_memory", Recent())
    monkeypatch.setattr(reuse, "_folder", lambda: tmp_path)
    monkeypatch.setattr(document, "refuse_oversized", lambda section: ids.append(section.id) or read(section))
    parse_document(TEXT)
    ids.clear()
    return ids


def assert_as_if_fresh(model, text):
    fresh = parse_document(text, reuse=False)
    assert model_to_json(model) == model_to_json(fresh)
    assert [script.code for script in model.scripts] == ["function f() {}"]


@pytest.mark.parametrize("from_disk", [False, True])
def test_only_the_edited_section_is_parsed_again(parsed, monkeypatch, from_disk):
    if from_disk:
        monkeypatch.setattr(reuse, "_in_memory", Recent())
    edited = TEXT.replace("    1. Otherwise:", "    1. Otherwise:\n        1. Let |extra| be 1.")
    model = parse_document(edited)
    assert parsed == ["api-mlgraphbuilder-dropones"]
    assert_as_if_fresh(model, edited)


def test_a_damaged_entry_is_parsed_again(parsed, monkeypatch, tmp_path):
    for entry in tmp_path.iterdir():
        entry.write_text(entry.read_text().replace("shape", "shame")[:-1])
    monkeypatch.setattr(reuse, "_in_memory", Recent())
    model = parse_document(TEXT)
    assert len(parsed) == 3
    assert_as_if_fresh(model, TEXT)


def test_reuse_can_be_turned_off(parsed, monkeypatch):
    monkeypatch.setenv("WEBNN_SPEC_NO_CACHE", "1")
    parse_document(TEXT)
    assert len(parsed) == 3
