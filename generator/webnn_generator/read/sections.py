"""Cuts a document at its headings, so that each section is read, and can be reused, by itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from webnn_generator.read.markup import scan

_HEADING = re.compile(
    r"^#{1,6} (?P<atx>.*)$|^(?P<setext>.*\{#[\w-]+\}) *\n(?:=+|-+) *$"
    r"|<(?P<code>pre|script|style)\b(?s:.*?)(?:</(?P=code)>|\Z)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class SectionText:
    id: str
    title: str
    text: str
    line: int


def normalise(source: str) -> str:
    return scan(source).text


def split_sections(source: str) -> Iterator[SectionText]:
    identifier, title, start, line = "", "", 0, 1
    for heading in (found for found in _HEADING.finditer(source) if not found["code"]):
        text = source[start : heading.start()]
        yield SectionText(identifier, title, text, line)
        line += text.count("\n")
        start = heading.start()
        identifier, title = _name(heading["atx"] or heading["setext"] or "")
    yield SectionText(identifier, title, source[start:], line)


def _name(heading: str) -> tuple[str, str]:
    explicit = re.search(r"\{#([\w-]+)\}", heading)
    title = heading[: explicit.start()] if explicit else heading
    title = re.sub(r"\{\{(?:\w+/)?([^{}]*)\}\}", r"\1", title).strip("# \u200b")
    return explicit[1] if explicit else re.sub(r"\W+", "-", title.lower()).strip("-"), title
