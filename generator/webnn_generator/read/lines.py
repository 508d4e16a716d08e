"""Turns HTML elements back into the numbered lines of Markdown that Bikeshed would see."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bs4.element import Comment, NavigableString, PageElement, Tag

DFN_MARK = re.compile("\ue000(\\d+)\ue001")

_ASIDE_CLASSES = {"note", "issue", "example", "advisement"}
_ASIDE_TAGS = {"script", "style", "table", "pre", "figure", "svg"}
_BLOCK_TAGS = {"p", "div", "details", "summary", "dl", "ul", "ol", "li"}
_SWITCH_MARKS = {"dt": ": ", "dd": ":: "}


@dataclass(frozen=True)
class Dfn:
    text: str
    attributes: dict[str, str]


@dataclass(frozen=True)
class Line:
    """A line with no text separates paragraphs."""

    number: int
    text: str


@dataclass
class Flattened:
    """In `lines`, each <dfn> is a `DFN_MARK` that holds its index in `dfns`."""

    lines: list[Line] = field(default_factory=list)
    dfns: list[Dfn] = field(default_factory=list)


def flatten(element: Tag) -> Flattened:
    """The element's own prose and steps: no notes, tables, code or nested algorithms."""
    flattened = Flattened()
    number = element.sourceline or 1
    text = ""
    for piece in _pieces(element, flattened.dfns):
        if isinstance(piece, int):
            if text.strip():
                flattened.lines.append(Line(number, text.rstrip()))
            flattened.lines.append(Line(number, ""))
            number, text = max(number, piece), ""
            continue
        first, *others = piece.split("\n")
        text += first
        for other in others:
            visible = text.replace("\u200b", "").rstrip()
            if visible or "\u200b" not in text:
                flattened.lines.append(Line(number, visible))
            number, text = number + 1, other
    flattened.lines.append(Line(number, text.replace("\u200b", "").rstrip()))
    return flattened


def _pieces(element: Tag, dfns: list[Dfn]) -> Iterator[str | int]:
    """Text, or at the edge of a block the line number from which text goes on."""
    for child in element.children:
        if isinstance(child, NavigableString):
            yield "" if isinstance(child, Comment) else str(child)
        elif not isinstance(child, Tag):
            continue
        elif _is_aside(child):
            yield _last_line(child)
        elif child.name == "dfn":
            dfns.append(Dfn(child.get_text(), {name: str(value) for name, value in child.attrs.items()}))
            yield f"\ue000{len(dfns) - 1}\ue001" + "\u200b\n" * child.get_text().count("\n")
        elif child.name == "sup":
            yield f"^({child.get_text()})"
        elif child.name == "var":
            yield f"|{child.get_text()}|"
        elif child.name in _BLOCK_TAGS:
            yield child.sourceline or 0
            yield from _pieces(child, dfns)
            yield 0
        else:
            yield _SWITCH_MARKS.get(child.name, "")
            yield from _pieces(child, dfns)


def _is_aside(element: Tag) -> bool:
    classes = set(element.get_attribute_list("class"))
    return (
        element.name in _ASIDE_TAGS
        or element.has_attr("algorithm")
        or bool(classes & _ASIDE_CLASSES)
        or (element.name == "dl" and "switch" not in classes)
    )


def _last_line(element: Tag) -> int:
    line = element.sourceline or 0
    nodes: list[PageElement] = [element, *element.descendants]
    for node in nodes:
        if isinstance(node, Tag):
            # HTML drops the newline that follows <pre>.
            line = max(line, (node.sourceline or 0) + (node.name == "pre"))
        else:
            line += str(node).count("\n")
    return line
