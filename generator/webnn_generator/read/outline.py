"""Groups the lines of an algorithm into its heading and a tree of steps.

Where Bikeshed would publish other steps than the writer meant, they are read as meant, and that is a mistake.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from webnn_generator.read.lines import ASIDE_MARK, ITEM_MARK, Line
from webnn_generator.read.text import DFN_MARK
from webnn_generator.syntax.document import MistakeKind

_MARKER = re.compile(rf"\s*(?:(?P<step>-?\d+\.|{ITEM_MARK})|(?P<body>::)|(?P<label>:))(?:\s+|$)")
_BAD_MARKER = re.compile(r"\s*(?P<step>\d+\.(?=[^\s\d])|\d+\)\s)")
_UNNUMBERED = re.compile(r"(?:[*+-]\s+)?(?:\[=\w+/)?(?:Let|If|Set|Return|For each|Assert|Throw)\b.*(\||\[=)")
_OTHER_BLOCK = re.compile(r"\s*([*+-](?!\S)|>|\#{1,5}(?=\s)|-?\d+\.$|[=-]{3,}$)")
_REMARK = re.compile(rf"(note|issue|advisement)(\([^)]*\))?:|{ASIDE_MARK}$", re.IGNORECASE)
_ESCAPE = re.compile(rf"\\(?=[*_+>#:.-])|{ASIDE_MARK}")
_INDENT = 4

Kind = Literal["step", "label", "body", "prose"]
LineMistake = tuple[MistakeKind, int, str]


@dataclass
class Paragraph:
    """`label` and `body` are the two halves of a switch arm. `position` counts from 1 among its siblings."""

    kind: Kind
    marker: str
    lines: list[Line]
    parts: list[str]
    position: int = 0
    children: list[Paragraph] = field(default_factory=list)

    @property
    def text(self) -> str:
        return _ESCAPE.sub("", " ".join(self.parts)).strip()

    @property
    def line(self) -> int:
        return self.lines[0].number

    @property
    def end_line(self) -> int:
        return self.lines[-1].number

    @property
    def last_line(self) -> int:
        """With all that stands under it."""
        paragraph = self
        while paragraph.children:
            paragraph = paragraph.children[-1]
        return paragraph.end_line

    @property
    def column(self) -> int:
        return _column(self.lines[0])

    @property
    def is_remark(self) -> bool:
        text = " ".join(self.parts).strip()
        return bool(_REMARK.match(text)) or text.lower().startswith("note,")


@dataclass
class Outline:
    """`before` has the paragraphs before the first step. It lacks the `remarks` that take no number."""

    before: list[Paragraph] = field(default_factory=list)
    steps: list[Paragraph] = field(default_factory=list)
    remarks: list[Paragraph] = field(default_factory=list)
    mistakes: list[LineMistake] = field(default_factory=list)


def paragraphs(lines: Iterable[Line]) -> list[Paragraph]:
    """Wrapped lines joined."""
    found: list[Paragraph] = []
    is_open = False
    for line in lines:
        is_unfinished = is_open and not found[-1].parts[-1].endswith((".", ":", "*"))
        marker = _MARKER.match(line.text) or (None if is_unfinished else _BAD_MARKER.match(line.text))
        if is_unfinished and marker and marker["step"] == line.text.strip() != ITEM_MARK:
            marker = None  # a number by itself is the wrapped end of the sentence
        text = line.text[marker.end() if marker else 0 :].strip()
        is_bulleted_step = not is_unfinished and text[:1] in "*+-" and _UNNUMBERED.match(text)
        if not line.text:
            is_open = False
        elif is_open and not (marker or is_bulleted_step or _REMARK.match(text)):
            found[-1].lines.append(line)
            found[-1].parts.append(text)
        else:
            found.append(Paragraph(_kind(marker), marker[0].lstrip() if marker else "", [line], [text]))
            is_open = True
    return found


def outline(found: Iterable[Paragraph]) -> Outline:
    """Prose between steps that is not a note counts as a step, so that it is never dropped unread."""
    result = Outline()
    ancestors: list[tuple[float, Paragraph]] = []
    remark = None
    for paragraph in found:
        is_first = paragraph.kind == "step" or (
            _UNNUMBERED.match(paragraph.text) and result.before and not DFN_MARK.search(paragraph.text)
        )
        if not ancestors and not is_first:
            (result.remarks if paragraph.is_remark else result.before).append(paragraph)
        elif paragraph.kind == "prose" and paragraph.is_remark:
            result.remarks.append(paragraph)
            remark = min(remark or paragraph, paragraph, key=lambda either: either.column)
        elif paragraph.kind != "body" or paragraph.text:
            # As in Bikeshed, a partial indent does not count. An arm's body lies under its label.
            level = paragraph.column // _INDENT + {"label": 0.25, "body": 0.5}.get(paragraph.kind, 0)
            while ancestors and ancestors[-1][0] >= level:
                ancestors.pop()
            siblings = ancestors[-1][1].children if ancestors else result.steps
            siblings.append(paragraph)
            paragraph.position = len(siblings)
            ancestors.append((level, paragraph))
            if remark and _ends_list(remark, [step for _, step in ancestors]):
                message = "this ends the list, so Bikeshed numbers the next step 1; indent it under a step"
                result.mistakes.append(("numbering", remark.line, message))
            result.mistakes += _mistakes_in(paragraph)
            remark = None
    return result


def _ends_list(remark: Paragraph, path: list[Paragraph]) -> bool:
    """Whether a remark stands outside the list that the next step goes on with. `path` leads to that step."""
    holders = path if path[-1].position > 1 else path[:-1]
    return any(remark.column // _INDENT <= step.column // _INDENT for step in holders[-1:])


def _mistakes_in(paragraph: Paragraph) -> Iterator[LineMistake]:
    marker = paragraph.marker.strip()
    if paragraph.kind == "prose":
        yield "numbering", paragraph.line, 'this is no numbered step, and no note; start it with "1. "'
    elif _BAD_MARKER.match(paragraph.lines[0].text):
        yield "markup", paragraph.line, 'Bikeshed makes no step of this; start it with "1." and a space'
    elif paragraph.position == 1 and marker.endswith(".") and marker != "1.":
        yield "numbering", paragraph.line, f"Bikeshed numbers this list from {marker[:-1]}, and we from 1"
    is_list = paragraph.is_remark
    for before, line in zip(paragraph.parts, paragraph.lines[1:], strict=False):
        is_list = is_list or before.endswith(":")
        if (block := _OTHER_BLOCK.match(line.text)) and not is_list:
            message = (
                f'Bikeshed ends the step before this line, which starts with "{block[1]}"; wrap after it'
            )
            yield "markup", line.number, message
        elif marker.endswith(".") and _column(line) // _INDENT <= paragraph.column // _INDENT:
            yield "numbering", line.number, "Bikeshed needs this line to be indented under its step"


def _column(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip(" "))


def _kind(marker: re.Match[str] | None) -> Kind:
    if marker is None:
        return "prose"
    return "step" if marker["step"] else "body" if marker["body"] else "label"
