"""Finds the blocks that matter in the HTML of one section. Lines count from the section's start."""

import re
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from bs4 import BeautifulSoup, Tag

from webnn_generator.read.lines import (
    Dfn,
    Flattened,
    TextBlock,
    flatten,
    is_algorithm,
    is_normative,
    last_line,
)
from webnn_generator.read.markup import INVISIBLE, scan
from webnn_generator.read.outline import LineMistake, Paragraph, outline, paragraphs
from webnn_generator.read.text import DFN_MARK, Block

_DEFINERS = ("script", "table", "dfn", "pre")
_HAS_BLOCKS = re.compile(rf"<({'|'.join(_DEFINERS)}|ol)\b|^ *\d+\.\s", re.IGNORECASE | re.MULTILINE)
_JAVASCRIPT = {f"{prefix}{name}" for prefix in ("", "lang-", "language-") for name in ("js", "javascript")}
_SLOT = re.compile(r"\\?\[\[\w+\]\]")
_VARIABLE = re.compile(r"\|\w+\|")
# Markdown starts a new block at a blank line or a step, and that closes a <p>.
_OPEN_PARAGRAPH = re.compile(r"<p\b[^<>]*>(?:(?!</?(?:p|div|details)\b).)*?(?=\n *(?:\n|\d+\.\s))", re.DOTALL)


@dataclass(frozen=True)
class AlgorithmBlock:
    """`is_marked` is false for a paragraph that has a <dfn> but no `algorithm` attribute.

    A numbered list that names no variable is no steps of such a paragraph, but only `follows` it.
    """

    heading: Paragraph
    dfn: Dfn | None
    steps: list[Paragraph]
    end_line: int
    is_marked: bool
    follows: Sequence[Paragraph] = ()


@dataclass(frozen=True)
class TableBlock:
    """`left_out` has the elements in it whose text no cell has, and the cells that span several places."""

    id: str
    caption: TextBlock
    header: list[TextBlock]
    rows: list[list[TextBlock]]
    line: int
    end_line: int
    left_out: list[Tag]


@dataclass(frozen=True)
class SlotBlock:
    """`heading` is the paragraph with its <dfn>."""

    interface: str
    name: str
    heading: Paragraph
    description: list[Paragraph]


@dataclass
class Blocks:
    """`remarks`, `strays` and `left_out` stand in an algorithm or a slot's definition, but are no step."""

    idl: list[TextBlock] = field(default_factory=list)
    algorithms: list[AlgorithmBlock] = field(default_factory=list)
    tables: list[TableBlock] = field(default_factory=list)
    slots: list[SlotBlock] = field(default_factory=list)
    examples: list[TextBlock] = field(default_factory=list)
    other_code: list[TextBlock] = field(default_factory=list)
    mistakes: list[LineMistake] = field(default_factory=list)
    remarks: list[Block] = field(default_factory=list)
    strays: list[Block] = field(default_factory=list)
    left_out: list[Tag] = field(default_factory=list)


def read_html(text: str) -> BeautifulSoup:
    text = _OPEN_PARAGRAPH.sub(r"\g<0></p>", text)
    text = re.sub(r"<pre\b[^<>]*>", rf"\g<0>{INVISIBLE}", text)  # or HTML would drop its first line break
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Beautiful Soup warns when a short text looks like a file name
        return BeautifulSoup(f"<body>{text}", "html5lib")


def read_steps(text: str) -> list[Paragraph]:
    return outline(paragraphs(flatten(read_html(scan(text).text)).lines)).steps


def read_blocks(text: str) -> Blocks:
    blocks = Blocks()
    if not _HAS_BLOCKS.search(text):
        return blocks
    soup = read_html(text)
    lines, flattened_once = text.split("\n"), dict[int, Flattened]()
    for element in soup.find_all(True):
        line, classes = element.sourceline or 1, element.get_attribute_list("class")
        if element.name == "pre" and _JAVASCRIPT.intersection([element.get("highlight"), *classes]):
            shown = element.get_text().removeprefix(INVISIBLE).rstrip()
            code = _lines_from(line + shown.startswith("\n"), textwrap.dedent(shown.removeprefix("\n")))
            is_example = "example" in classes or element.find_parent(class_="example")
            (blocks.examples if is_example else blocks.other_code).append(code)
        elif not (element.name in _DEFINERS or is_algorithm(element)) or not is_normative(element):
            continue
        elif is_algorithm(element):
            flattened = flatten(element)
            _add_algorithm(blocks, paragraphs(flattened.lines), flattened, flattened.lines[-1].number)
        elif element.get("type") == "idl" or ("idl" in classes and element.name == "pre"):
            if not element.has_attr("data-no-idl"):
                blocks.idl.append(_lines_from(line, element.string or element.get_text()))
        elif element.name == "table":
            blocks.tables.append(_table(element, lines))
        elif element.name == "dfn" and _SLOT.fullmatch(element.get_text()):
            _add_slot(blocks, element, flattened_once)
    _add_unmarked_algorithms(blocks, flatten(soup))
    blocks.algorithms.sort(key=lambda algorithm: algorithm.heading.line)
    return blocks


def _lines_from(line: int, text: str) -> TextBlock:
    return TextBlock(text, line, line + text.count("\n"))


def _asides_in(flattened: Flattened, line: int, end_line: int) -> list[Tag]:
    inside = (aside for aside in flattened.asides if line <= (aside.sourceline or 0) <= end_line)
    return [aside for aside in inside if not is_algorithm(aside)]


def _add_algorithm(blocks: Blocks, own: list[Paragraph], flattened: Flattened, end_line: int) -> None:
    found = outline(own)
    heading = next((paragraph for paragraph in found.before if DFN_MARK.search(paragraph.text)), None)
    if heading or found.steps:
        heading = heading or (found.before or found.steps)[0]
        blocks.algorithms.append(
            AlgorithmBlock(heading, _dfn_of(heading, flattened.dfns), found.steps, end_line, True)
        )
        blocks.mistakes += found.mistakes
        marks = [(one.line, mark) for one in found.before for mark in DFN_MARK.findall(one.text)]
        titles = [flattened.dfns[int(mark)] for _, mark in marks]
        if titles and titles[0] in titles[1:]:
            blocks.mistakes.append(("repeated", marks[-1][0], "this algorithm has its heading twice"))
    blocks.remarks += found.remarks
    blocks.strays += [paragraph for paragraph in found.before if paragraph is not heading]
    blocks.left_out += _asides_in(flattened, own[0].line if own else end_line, end_line)


def _add_unmarked_algorithms(blocks: Blocks, flattened: Flattened) -> None:
    """Each paragraph that has a <dfn>, with the steps right after it."""
    groups: list[list[Paragraph]] = []
    for paragraph in paragraphs(flattened.lines):
        first_step = groups[-1][1] if groups and groups[-1][1:] else None
        is_inside = first_step and (paragraph.column > first_step.column or paragraph.is_remark)
        if groups and (paragraph.kind == "step" or is_inside):
            groups[-1].append(paragraph)
        else:
            groups.append([paragraph])
    for first, *rest in groups:
        dfn = _dfn_of(first, flattened.dfns)
        has_steps = any(_VARIABLE.search(step.text) for step in (first, *rest) if step.kind == "step")
        if dfn and has_steps:
            _add_algorithm(blocks, [first, *rest], flattened, (first, *rest)[-1].end_line)
        elif has_steps:
            line = next(step.line for step in (first, *rest) if step.kind == "step")
            blocks.mistakes.append(("markup", line, "these steps are in no algorithm"))
            blocks.strays += [step for step in (first, *rest) if step.line >= line]
        elif dfn and not first.is_remark:
            blocks.algorithms.append(AlgorithmBlock(first, dfn, [], first.end_line, False, rest))


def _dfn_of(paragraph: Paragraph, dfns: list[Dfn]) -> Dfn | None:
    mark = DFN_MARK.search(paragraph.text)
    return dfns[int(mark[1])] if mark else None


def _table(element: Tag, source: list[str]) -> TableBlock:
    line, left_out = element.sourceline or 1, list[Tag]()

    def cell(tag: Tag) -> TextBlock:
        flattened, start = flatten(tag), tag.sourceline or line
        left_out.extend([*flattened.asides, *([tag] if {"colspan", "rowspan"} & tag.attrs.keys() else [])])
        lines = [one for one in flattened.lines if one.text]
        text = DFN_MARK.sub(
            lambda mark: flattened.dfns[int(mark[1])].text, " ".join(one.text for one in lines)
        )
        column = max(0, source[start - 1].rfind("<", 0, tag.sourcepos or 0))  # that is where the tag ends
        return TextBlock(text.strip(), start, lines[-1].number if lines else start, column)

    caption, *other_captions = [*element.find_all("caption")] or [Tag(name="caption")]
    left_out += other_captions
    rows = [list(map(cell, row.find_all("td"))) for row in element.find_all("tr")]
    header = list(map(cell, element.find_all("th")))
    identifier, end_line = str(element.get("id", "")), last_line(element)
    return TableBlock(identifier, cell(caption), header, list(filter(None, rows)), line, end_line, left_out)


def _add_slot(blocks: Blocks, element: Tag, flattened_once: dict[int, Flattened]) -> None:
    """In a <dl>, its description runs up to the next term."""
    owner = element if element.has_attr("dfn-for") else element.find_parent(attrs={"dfn-for": True})
    holder = element.find_parent(["dl", "p", "li", "td", "div", "details", "body"])
    if owner is None or holder is None:
        return
    flattened = flattened_once[id(holder)] = flattened_once.get(id(holder)) or flatten(holder)
    text, found = element.get_text(), paragraphs(flattened.lines)
    for position, heading in enumerate(found):
        if heading.end_line >= (element.sourceline or 0) and DFN_MARK.search(heading.text):
            following = found[position + 1 :] if holder.name == "dl" else []
            description = list(takewhile(lambda paragraph: paragraph.kind != "label", following))
            blocks.slots.append(SlotBlock(str(owner["dfn-for"]), text.strip("\\[]"), heading, description))
            blocks.left_out += _asides_in(flattened, heading.line, (heading, *description)[-1].end_line)
            return
