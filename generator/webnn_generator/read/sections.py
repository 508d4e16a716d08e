"""Cuts a document at its headings, so that each section is read, and can be reused, by itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_HEADING = re.compile(
    r"^#{1,6} (?P<atx>.*)$|^(?P<setext>.*\{#[\w-]+\}) *\n(?:=+|-+) *$",
    re.MULTILINE,
)
_COMMENT_OR_STRUCK = re.compile(
    r"<!--.*?(?:-->|\Z)|<(del|s|strike)(?=[\s>]).*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE
)


@dataclass(frozen=True)
class SectionText:
    id: str
    title: str
    text: str
    line: int


def plain_lines(source: str) -> str:
    """The same lines without a byte-order mark or carriage returns."""
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def normalise(source: str) -> str:
    """The same lines also without tabs, comments or text that is struck out."""
    text = plain_lines(source).expandtabs(4)
    # An invisible character keeps a commented-out line from ending the paragraph around it.
    return _COMMENT_OR_STRUCK.sub(lambda comment: "\u200b\n" * comment[0].count("\n") + "\u200b", text)


def split_sections(source: str) -> Iterator[SectionText]:
    identifier, title, start, line = "", "", 0, 1
    for heading in _HEADING.finditer(source):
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
