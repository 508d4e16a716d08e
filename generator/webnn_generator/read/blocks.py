"""Finds the blocks that matter in the HTML of one section. Lines count from the section's start."""

import html
import re
import textwrap
import warnings
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, Tag

from webnn_generator.read.lines import DFN_MARK, Dfn, flatten
from webnn_generator.read.outline import Paragraph, outline, paragraphs

_HAS_BLOCKS = re.compile(r"<(script|table|dfn|pre|xmp)\b")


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


def read_html(text: str) -> BeautifulSoup:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Beautiful Soup warns when a short text looks like a file name
        return BeautifulSoup(f"<body>{text}", "html5lib")


def code_between(text: str, first: int, last: int) -> str:
    """What these lines of a <pre> show."""
    lines = "\n".join(text.split("\n")[first - 1 : last])
    return textwrap.dedent(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", lines))).rstrip()


def read_blocks(text: str) -> Blocks:
    blocks = Blocks()
    if not _HAS_BLOCKS.search(text):
        return blocks
    soup = read_html(text)
    for element in soup.find_all(True):
        line = element.sourceline or 1
        if element.has_attr("algorithm"):
            blocks.algorithms += _marked_algorithm(element)
        elif element.name == "script" and element.get("type") == "idl":
            blocks.idl.append(TextBlock(element.string or "", line))
        elif element.name in ("pre", "xmp") and "idl" in element.get_attribute_list("class"):
            blocks.idl.append(TextBlock(element.get_text(), line + (element.name == "pre")))
        elif element.name == "pre" and element.get("highlight") == "js":
            code = TextBlock(textwrap.dedent(element.get_text()).rstrip(), line + 1)
            (blocks.examples if element.find_parent(class_="example") else blocks.other_code).append(code)
        elif element.name == "table":
            blocks.tables.append(_table(element))
        elif element.name == "dfn" and (slot := _slot(element)):
            blocks.slots.append(slot)
    blocks.algorithms += _defining_paragraphs(soup)
    blocks.algorithms.sort(key=lambda algorithm: algorithm.heading.line)
    return blocks


def _marked_algorithm(element: Tag) -> list[AlgorithmBlock]:
    flattened = flatten(element)
    before, steps = outline(flattened.lines)
    heading = next((paragraph for paragraph in before if DFN_MARK.search(paragraph.text)), None)
    if heading is None and not steps:
        return []
    heading = heading or (before or steps)[0]
    return [
        AlgorithmBlock(heading, _dfn_of(heading, flattened.dfns), steps, flattened.lines[-1].number, True)
    ]


def _defining_paragraphs(soup: BeautifulSoup) -> list[AlgorithmBlock]:
    flattened = flatten(soup)
    return [
        AlgorithmBlock(paragraph, dfn, [], paragraph.end_line, False)
        for paragraph in paragraphs(flattened.lines)
        if (dfn := _dfn_of(paragraph, flattened.dfns))
    ]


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
