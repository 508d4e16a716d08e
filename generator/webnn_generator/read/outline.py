"""Groups the lines of an algorithm into its heading and a tree of steps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from webnn_generator.read.lines import Line

_MARKER = re.compile(r"(?P<indent> *)(?:(?P<step>\d+\.)|(?P<body>::)|(?P<label>:))(?: +|$)")
_REMARK = re.compile(r" *(note|issue|advisement)(\([^)]*\))?:", re.IGNORECASE)
_INDENT = 4

Kind = Literal["step", "label", "body", "prose"]


@dataclass
class Paragraph:
    """`label` and `body` are the two halves of a switch arm."""

    kind: Kind
    text: str
    line: int
    end_line: int
    column: int
    children: list[Paragraph] = field(default_factory=list)


def paragraphs(lines: Iterable[Line]) -> Iterator[Paragraph]:
    """Wrapped lines joined, and notes and issues left out."""
    found: list[tuple[Paragraph, list[str]]] = []
    is_open = False
    for line in lines:
        marker = _MARKER.match(line.text)
        # A number by itself is the wrapped end of an unfinished sentence.
        if (
            is_open
            and marker
            and marker["step"] == line.text.strip()
            and not found[-1][1][-1].endswith((".", ":", "*"))
        ):
            marker = None
        text = line.text[marker.end() if marker else 0 :].strip()
        if not line.text:
            is_open = False
        elif is_open and not marker and not _REMARK.match(text):
            paragraph, texts = found[-1]
            texts.append(text)
            paragraph.end_line = line.number
        else:
            column = len(line.text) - len(line.text.lstrip())
            found.append((Paragraph(_kind(marker), "", line.number, line.number, column), [text]))
            is_open = True
    for paragraph, texts in found:
        paragraph.text = " ".join(texts).strip()
        if not _REMARK.match(paragraph.text):
            yield paragraph


def outline(lines: Iterable[Line]) -> tuple[list[Paragraph], list[Paragraph]]:
    """The paragraphs before the first step, and the top-level steps.

    Prose between steps that is not a note counts as a step, so that it is never dropped unread.
    """
    heading: list[Paragraph] = []
    steps: list[Paragraph] = []
    ancestors: list[tuple[float, Paragraph]] = []
    for paragraph in paragraphs(lines):
        if not steps and paragraph.kind != "step":
            heading.append(paragraph)
            continue
        if paragraph.kind == "body" and not paragraph.text:
            continue
        # As in Bikeshed, a partial indent does not count. An arm's body lies under its label.
        level: float = max(0, paragraph.column - (steps[0] if steps else paragraph).column) // _INDENT
        level += {"label": 0.25, "body": 0.5}.get(paragraph.kind, 0)
        while ancestors and ancestors[-1][0] >= level:
            ancestors.pop()
        (ancestors[-1][1].children if ancestors else steps).append(paragraph)
        ancestors.append((level, paragraph))
    return heading, steps


def _kind(marker: re.Match[str] | None) -> Kind:
    if marker is None:
        return "prose"
    return "step" if marker["step"] else "body" if marker["body"] else "label"
