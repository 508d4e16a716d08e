"""A file gives the same model however an editor has saved it."""

import re
from itertools import count

import pytest

from tests.generator.operators import SECTIONS
from tests.generator.support import helper, load, proposal
from webnn_generator.parse.document import is_proposal, parse_document

CLEAN = "\n".join([SECTIONS[0], SECTIONS[3], SECTIONS[7]])


def renumbered(text):
    numbers = count(7)
    return re.sub(r"(?m)^( *)1\. ", lambda step: f"{step[1]}{next(numbers)}. ", text)


def wrapped_at_the_end(text):
    return re.sub(r"(?m)^( *)(1\. .* .*) ", r"\1\2\n\1    ", text)


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: f"\ufeff{text}",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no final newline": str.rstrip,
    "tabs": lambda text: re.sub(r"(?m)^(    )+", lambda indent: "\t" * (len(indent[0]) // 4), text),
    "renumbered": renumbered,
    "wrapped before the last word": wrapped_at_the_end,
    "wrapped without an indent": lambda text: text.replace(", then ", ",\nthen "),
    "blank lines between steps": lambda text: re.sub(r"(?m)^( *1\. )", r"\n\1", text),
    "comments": lambda text: re.sub(r"(?m)^( *1\. )", r"<!-- Größe → 大小\n1. Return. -->\n\1", text),
    "comments in IDL": lambda text: text.replace("};\n", "}; // déjà vu\n"),
    "no-break spaces": lambda text: text.replace(" be ", "\xa0be\xa0"),
    "curly apostrophes": lambda text: text.replace("'s", "’s"),
    "notes": lambda text: text.replace("    1. Return |o", "\n    Note: mind the gap.\n\n    1. Return |o"),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_model_is_the_same(way):
    saved = SAVED[way](CLEAN)
    assert saved != CLEAN
    assert parse_document(saved) == parse_document(CLEAN)


@pytest.mark.parametrize("way", ["CRLF", "CR", "byte-order mark"])
def test_the_whole_spec_is_still_the_whole_spec(pin_source, way):
    saved = SAVED[way](pin_source)
    assert not is_proposal(saved)
    assert parse_document(saved) == parse_document(pin_source)


def test_a_builder_in_a_comment_does_not_make_a_whole_spec():
    assert is_proposal("<!--\ninterface MLGraphBuilder {\n-->\n// interface MLGraphBuilder {\n" + CLEAN)


def test_a_wrapped_number_is_no_new_step():
    (found,) = parse_document(helper("1. Let |v| be\n    2.\n1. Return |v|.")).algorithms
    assert [(step.span.line, step.span.end_line) for step in found.steps] == [(5, 6), (7, 7)]


@pytest.mark.parametrize("way", SAVED)
def test_each_step_knows_its_line(way):
    saved = SAVED[way](CLEAN)
    spec = proposal(saved)
    steps = [step for found in parse_document(saved).algorithms for step in found.all_steps()]
    assert all(re.match(r"\s*(\d+\.|::?) ", spec.text_of(step.span)) for step in steps)


def test_names_need_not_be_ascii():
    webnn = load(
        SECTIONS[3].replace("|rows|", "|größe|").replace("|columns|", "|größé|").replace("|rank|", "|秩|")
    )
    builder = webnn.MLGraphBuilder(webnn.ml.create_context())
    assert builder.to_matrix(builder.input("x", data_type="float32", shape=[2, 3, 4]), 1).shape == (2, 12)
