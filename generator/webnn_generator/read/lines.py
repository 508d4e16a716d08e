"""Turns HTML elements back into the numbered lines of Markdown that Bikeshed would see."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bs4.element import Comment, NavigableString, PageElement, Tag

ASIDE_MARK = "\ue002"  # where a note, a table or the like was left out
ITEM_MARK = "\ue003"  # for the "1." of a step that is written as <li>
_MARKS = re.compile("[\ue000-\ue003]")  # the text itself must not hold them

_INFORMATIVE = {"note", "example", "non-normative", "informative"}
_REMARK_CLASSES = {*_INFORMATIVE, "issue", "advisement"}
_BLOCK_TAGS = {"p", "div", "details", "summary", "section", "dl", "ul", "ol", "li"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_SWITCH_MARKS = {"dt": ": ", "dd": ":: "}
_SCRIPT_MARKS = {"sup": "^", "sub": "_"}
# Any other element is left out of the text.
_TEXT_TAGS = {
    *_BLOCK_TAGS, *_HEADINGS, *_SWITCH_MARKS, *_SCRIPT_MARKS, "html", "head", "body", "main", "article",
    "nav", "header", "footer", "blockquote", "dfn", "var", "a", "l", "span", "i", "em", "b", "strong", "u",
    "small", "ins", "mark", "code", "tt", "kbd", "samp", "abbr", "cite", "nobr", "br", "wbr", "hr",
}  # fmt: skip


@dataclass(frozen=True)
class TextBlock:
    text: str
    line: int
    end_line: int
    column: int = 0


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
    """In `lines`, each <dfn> is a `DFN_MARK` that holds its index in `dfns`. `asides` were left out."""

    lines: list[Line] = field(default_factory=list)
    dfns: list[Dfn] = field(default_factory=list)
    asides: list[Tag] = field(default_factory=list)


def is_algorithm(element: Tag) -> bool:
    is_marked = element.has_attr("algorithm") or element.has_attr("data-algorithm")
    return (is_marked or "algorithm" in element.get_attribute_list("class")) and element.name not in _HEADINGS


def is_normative(element: Tag) -> bool:
    for holder in (element, *element.parents):
        classes = holder.get_attribute_list("class")
        if _INFORMATIVE.intersection(classes) or "normative" in classes:
            return _INFORMATIVE.isdisjoint(classes)
    return True


def flatten(element: Tag) -> Flattened:
    """The element's own prose and steps: no notes, tables, code or nested algorithms."""
    flattened = Flattened()
    number = element.sourceline or 1
    text = ""
    for piece in _pieces(element, flattened):
        if isinstance(piece, int):
            if text.strip().endswith(ITEM_MARK):
                number = max(number, piece)
                continue
            if text.replace("\u200b", "").strip():
                flattened.lines.append(Line(number, text.replace("\u200b", "").rstrip()))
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


def _pieces(element: Tag, flattened: Flattened) -> Iterator[str | int]:
    """Text, or at the edge of a block the line number from which text goes on."""
    dfns = flattened.dfns
    for child in element.children:
        if isinstance(child, NavigableString):
            yield "" if isinstance(child, Comment) else _MARKS.sub("\ufffd", child)
        elif not isinstance(child, Tag):
            continue
        elif _is_aside(child):
            flattened.asides.append(child)
            yield ASIDE_MARK
            yield last_line(child)
        elif child.name == "dfn":
            dfns.append(Dfn(child.get_text(), {name: str(value) for name, value in child.attrs.items()}))
            yield f"\ue000{len(dfns) - 1}\ue001" + "\u200b\n" * child.get_text().count("\n")
        elif child.name in _SCRIPT_MARKS:
            yield f"{_SCRIPT_MARKS[child.name]}("
            yield from _pieces(child, flattened)
            yield ")"
        elif child.name == "var":
            yield f"|{child.get_text()}|"
        elif child.name in _BLOCK_TAGS:
            yield child.sourceline or 0
            if child.name == "li" and element.name == "ol":
                yield "    " * len(child.find_parents("ol")) + f"{ITEM_MARK} "
            yield from _pieces(child, flattened)
            yield 0
        else:
            yield _SWITCH_MARKS.get(child.name, "")
            yield from _pieces(child, flattened)


def is_remark(element: Tag) -> bool:
    return not _REMARK_CLASSES.isdisjoint(element.get_attribute_list("class"))


def _is_aside(element: Tag) -> bool:
    return (
        element.name not in _TEXT_TAGS
        or element.has_attr("hidden")
        or is_algorithm(element)
        or is_remark(element)
        or (element.name == "dl" and "switch" not in element.get_attribute_list("class"))
    )


def last_line(element: Tag) -> int:
    line = element.sourceline or 0
    nodes: list[PageElement] = [element, *element.descendants]
    for node in nodes:
        if isinstance(node, Tag):
            line = max(line, node.sourceline or 0)
        else:
            line += str(node).count("\n")
    return line
