"""Bikeshed is the oracle: our steps, their numbers and the IDL are as it publishes them, or we say so."""

import re
import shutil

import pytest

from tests.bikeshed import Published
from tests.generator.read.mistakes import HARMLESS, HERE, MISTAKES
from webnn_generator.parse.document import parse_document
from webnn_generator.sources import read_source

pytestmark = pytest.mark.slow

HEADER = """<pre class=metadata>
Title: A proposal
Shortname: proposal
Level: None
Status: DREAM
URL: https://example.org/
Editor: None
Abstract: None
Indent: 4
Markup Shorthands: markdown yes, css no
</pre>
"""


def compare(path):
    """Our mistakes, and whether Bikeshed publishes what we read."""
    source = read_source(path)
    model, lines = parse_document(source.text, included=dict(source.included)), source.text.split("\n")

    def variables(step):
        return re.findall(r"\|(\w+)\|", " ".join(lines[step.span.line - 1 : step.span.end_line]))

    listed = [found for found in model.algorithms if found.steps[0].span.line > found.span.line]
    steps = [[(step.number, variables(step)) for step in found.all_steps()] for found in listed]
    published_steps, published_idl = Published(path).read()
    idl = parse_document("".join(f"<script type=idl>{block}</script>" for block in published_idl)).idl
    return model.mistakes, steps == published_steps and model.idl == idl


def test_the_pin(shared, tmp_path):
    assert compare(shutil.copy(shared / "spec/index.bs", tmp_path / "index.bs")) == ((), True)


def test_the_shared_files(shared, tmp_path):
    shutil.copy(shared / "markup/more.bs", tmp_path)
    differing = set()
    for path in (path for path in (shared / "markup").glob("*.bs") if path.stem != "more"):
        (tmp_path / "index.bs").write_text(HEADER + path.read_text("utf-8"), "utf-8")
        mistakes, agrees = compare(tmp_path / "index.bs")
        assert mistakes or agrees, path.name
        differing |= set() if agrees else {path.stem}
    assert differing >= {"no-space-after-number", "wrapped-at-star"}


def test_harmless_markup(tmp_path):
    """One build serves for all, so each copy gets names of its own."""
    copies = (re.sub(r"(?i)spaceToDepth", rf"\g<0>{n}", text) for n, text in enumerate(HARMLESS.values()))
    (tmp_path / "index.bs").write_text(HEADER + "\n\n".join(copies), "utf-8")
    assert compare(tmp_path / "index.bs") == ((), True)


@pytest.mark.parametrize("way", [way for way in MISTAKES if way[0] == "numbering"], ids=lambda way: way[1])
def test_a_mistake_in_numbering_is_real(tmp_path, way):
    (tmp_path / "index.bs").write_text(HEADER + MISTAKES[way].replace(HERE, ""), "utf-8")
    assert not compare(tmp_path / "index.bs")[1]
