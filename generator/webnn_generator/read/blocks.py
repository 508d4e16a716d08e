"""Finds the blocks that matter in the HTML of one section. Lines count from the section's start."""

import re
import textwrap
import warnings
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, Tag

from webnn_generator.read.lines import DFN_MARK, Dfn, Flattened, flatten, is_algorithm, is_normative
from webnn_generator.read.markup import INVISIBLE, scan
from webnn_generator.read.outline import LineSlip, Paragraph, outline, paragraphs

_DEFINERS = ("script", "table", "dfn", "pre")
_HAS_BLOCKS = re.compile(rf"<({'|'.join(_DEFINERS)}|ol)\b|^ *\d+\.\s", re.IGNORECASE | re.MULTILINE)
_JAVASCRIPT = {f"{prefix}{name}" for prefix in ("", "lang-", "language-") for name in ("js", "javascript")}
_VARIABLE = re.compile(r"\|\w+\|")
# Markdown starts a new block at a blank line or a step, and that closes a <p>.
_OPEN_PARAGRAPH = re.compile(r"<p\b[^<>]*>(?:(?!</?(?:p|div|details)\b).)*?(?=\n *(?:\n|\d+\.\s))", re.DOTALL)


@dataclass(frozen=True)
class TextBlock:
    text: str
    line: int


@dataclass(frozen=True)
class AlgorithmBlock:
    """`is_marked` is false for a paragraph that has a <dfn> but no `algorithm` attribute."""

    heading: Paragraph
    dfn: Dfn | None
    steps: list[Paragraph]
    end_line: int
    is_marked: bool


@dataclass(frozen=True)
class TableBlock:
    id: str
    caption: str
    header: list[str]
    rows: list[list[TextBlock]]
    line: int


@dataclass(frozen=True)
class SlotBlock:
    interface: str
    name: str
    description: str
    line: int


@dataclass
class Blocks:
    idl: list[TextBlock] = field(default_factory=list)
    algorithms: list[AlgorithmBlock] = field(default_factory=list)
    tables: list[TableBlock] = field(default_factory=list)
    slots: list[SlotBlock] = field(default_factory=list)
    examples: list[TextBlock] = field(default_factory=list)
    other_code: list[TextBlock] = field(default_factory=list)
    slips: list[LineSlip] = field(default_factory=list)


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
    for element in soup.find_all(True):
        line, classes = element.sourceline or 1, element.get_attribute_list("class")
        if element.name == "pre" and _JAVASCRIPT.intersection([element.get("highlight"), *classes]):
            shown = element.get_text().removeprefix(INVISIBLE).rstrip()
            code = TextBlock(textwrap.dedent(shown.removeprefix("\n")), line + shown.startswith("\n"))
            is_example = "example" in classes or element.find_parent(class_="example")
            (blocks.examples if is_example else blocks.other_code).append(code)
        elif not (element.name in _DEFINERS or is_algorithm(element)) or not is_normative(element):
            continue
        elif is_algorithm(element):
            flattened = flatten(element)
            _add_algorithm(blocks, paragraphs(flattened.lines), flattened, flattened.lines[-1].number)
        elif element.get("type") == "idl" or ("idl" in classes and element.name == "pre"):
            if not element.has_attr("data-no-idl"):
                blocks.idl.append(TextBlock(element.string or element.get_text(), line))
        elif element.name == "table":
            blocks.tables.append(_table(element))
        elif element.name == "dfn" and (slot := _slot(element)):
            blocks.slots.append(slot)
    _add_unmarked_algorithms(blocks, flatten(soup))
    blocks.algorithms.sort(key=lambda algorithm: algorithm.heading.line)
    return blocks


def _add_algorithm(blocks: Blocks, own: list[Paragraph], flattened: Flattened, end_line: int) -> None:
    found = outline(own)
    heading = next((paragraph for paragraph in found.before if DFN_MARK.search(paragraph.text)), None)
    if heading or found.steps:
        heading = heading or (found.before or found.steps)[0]
        blocks.algorithms.append(
            AlgorithmBlock(heading, _dfn_of(heading, flattened.dfns), found.steps, end_line, True)
        )
        blocks.slips += found.slips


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
            blocks.slips.append(("markup", line, "these steps are in no algorithm"))
        elif dfn and not first.is_remark:
            blocks.algorithms.append(AlgorithmBlock(first, dfn, [], first.end_line, False))


def _dfn_of(paragraph: Paragraph, dfns: list[Dfn]) -> Dfn | None:
    mark = DFN_MARK.search(paragraph.text)
    return dfns[int(mark[1])] if mark and int(mark[1]) < len(dfns) else None


def _table(element: Tag) -> TableBlock:
    caption = element.find("caption")
    rows = [
        [TextBlock(cell.get_text().strip(), cell.sourceline or 1) for cell in row.find_all("td")]
        for row in element.find_all("tr")
    ]
    return TableBlock(
        id=str(element.get("id", "")),
        caption=caption.get_text() if caption else "",
        header=[cell.get_text().strip() for cell in element.find_all("th")],
        rows=[row for row in rows if row],
        line=element.sourceline or 1,
    )


def _slot(element: Tag) -> SlotBlock | None:
    name = re.fullmatch(r"\\?\[\[(\w+)\]\]", element.get_text())
    holder = element if element.has_attr("dfn-for") else element.find_parent(attrs={"dfn-for": True})
    if name is None or holder is None:
        return None
    description = re.split(r"\n\s*::", str(element.next_sibling or ""))[0]
    return SlotBlock(str(holder["dfn-for"]), name[1], description, element.sourceline or 1)
