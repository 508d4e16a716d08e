"""Bikeshed builds the pin with the proposal for named dimensions in place of what it replaces."""

import re

import pytest

from tests.bikeshed import Published
from tests.support import PROPOSAL
from webnn_generator.sources import Source
from webnn_generator.specs import open_spec, parse_spec, pinned_model
from webnn_generator.syntax.idl import Container

NAMED = PROPOSAL.with_name("named-dimensions.bs")


def applied(source):
    pin, merged, proposal = pinned_model(), open_spec(NAMED).written, NAMED.read_text("utf-8")
    lines = source.split("\n")

    def remove(first, last):
        lines[first - 1 : last] = [""] * (last - first + 1)

    for old in (old for old in pin.algorithms if merged.by_name[old.name].span.in_proposal):
        first = max(n for n in range(old.span.line) if "<details" in lines[n])
        remove(first + 1, min(n for n in range(first, len(lines)) if "</details>" in lines[n]) + 1)
    for old in (one for block in pin.idl for one in block.definitions if isinstance(one, Container)):
        members = merged.index.interfaces[old.name].members if old.name in merged.index.interfaces else ()
        replaced = {member.name for member in members if member.span.in_proposal}
        for member in (member for member in old.members if member.name in replaced):
            remove(member.span.line, member.span.end_line)
    text = "\n".join(lines)
    for described in re.findall(r'<div dfn-for="[^"]*" dfn-type=argument>', proposal):
        text = re.sub(re.escape(described) + ".*?</div>", "", text, count=1, flags=re.S)
    examples = re.search(r"^(Examples \{|#+ Examples)", text, re.M).start()
    return f"{text[:examples]}{proposal}\n{text[examples:]}"


def complaints(path, text):
    path.write_text(text, "utf-8")
    kinds = ("fatal", "link", "lint")
    return {
        re.sub(r"\d+", "", one["text"]) for one in Published(path).messages if one["messageType"] in kinds
    }


@pytest.mark.slow
def test_the_pin_with_named_dimensions_has_no_new_error(pin_source, tmp_path):
    text = applied(pin_source)
    whole = parse_spec(Source("index.bs", text)).written
    assert whole.by_name == open_spec(NAMED).written.by_name
    assert complaints(tmp_path / "new.bs", text) - complaints(tmp_path / "old.bs", pin_source) == set()
