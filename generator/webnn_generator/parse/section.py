"""Parses one section."""

import re
from collections.abc import Iterator

from bs4 import Tag

from webnn_generator.parse.algorithms import parse_algorithm
from webnn_generator.parse.idl import parse_idl
from webnn_generator.parse.passages import PROSE, Ledger, Skipped
from webnn_generator.parse.slots import parse_slot
from webnn_generator.parse.tables import is_limits_table, parse_limits_table, parse_pair_table
from webnn_generator.read.blocks import Blocks, TableBlock, read_blocks
from webnn_generator.read.lines import TextBlock, is_remark, last_line
from webnn_generator.read.sections import SectionText
from webnn_generator.syntax.document import Mistake, Script, Section
from webnn_generator.syntax.idl import IdlBlock
from webnn_generator.syntax.span import Span

_FUNCTION = re.compile(r"^(?:async )?function (\w+)", re.MULTILINE)
_BETWEEN_CELLS = re.compile(
    r"<(?:/(?:t[dh]|caption)|table|/?t(?:r|head|body|foot))\b[^<>]*>[\s\u200b]*+(?!</?(?:t|caption|col))(.[^<\n]*)"
)


def parse_section(section: SectionText, in_proposal: bool) -> list[object]:
    at = Span(section.line, section.line + section.text.count("\n") - 1, 0, in_proposal)
    blocks, ledger = read_blocks(section.text), Ledger(section.text, at)
    nodes: list[object] = [
        Mistake(kind, said, span=ledger.span(line, line)) for kind, line, said in blocks.mistakes
    ]
    for block in blocks.idl:
        span = ledger.span(block.line, block.end_line)
        definitions, mistakes, passages = parse_idl(block.text, span)
        nodes += [IdlBlock(definitions, section.id, span), *mistakes]
        ledger.passages += passages
    algorithms = [*filter(None, (parse_algorithm(block, section.id, ledger) for block in blocks.algorithms))]
    methods = [algorithm.title for algorithm in algorithms if algorithm.kind == "method"]
    for table in blocks.tables:
        if is_limits_table(table):
            nodes.append(parse_limits_table(table, section.id, methods, ledger))
        elif pairs := parse_pair_table(table, section.id, ledger):
            nodes.append(pairs)
        else:
            continue
        _skip_outside_cells(table, ledger)
    nodes += [parse_slot(block, ledger) for block in blocks.slots]
    nodes += sorted(_scripts(blocks, section.id, ledger), key=lambda script: script.span.line)
    _skip_elements(blocks.left_out, ledger)
    for reason, paragraphs in ((PROSE, blocks.remarks), ("this is no heading, step or note", blocks.strays)):
        for paragraph in (paragraph for paragraph in paragraphs if paragraph.text):
            ledger.skip(paragraph, [Skipped(reason)])
    own = [Section(section.id, section.title, at)] if section.id else []
    return [*nodes, *algorithms, *sorted(ledger.passages, key=lambda one: one.span.line), *own]


def _scripts(blocks: Blocks, section: str, ledger: Ledger) -> Iterator[Script]:
    for block in (*blocks.examples, *blocks.other_code):
        functions = tuple(_FUNCTION.findall(block.text))
        is_emulation = functions and block in blocks.other_code
        span = ledger.span(block.line, block.end_line)
        yield Script("emulation" if is_emulation else "example", functions, block.text, section, span)


def _skip_elements(elements: list[Tag], ledger: Ledger) -> None:
    for element in elements:
        reason = PROSE if is_remark(element) else f"this <{element.name}> is not read"
        ledger.skip(
            TextBlock(element.get_text(), element.sourceline or 1, last_line(element)),
            [Skipped(reason)],
            str(element),
        )


def _skip_outside_cells(table: TableBlock, ledger: Ledger) -> None:
    """HTML moves the text between cells out of the table."""
    _skip_elements(table.left_out, ledger)
    source = "\n".join(ledger.lines[table.line - 1 :]).partition("</table>")[0]
    for stray in _BETWEEN_CELLS.finditer(source):
        line = table.line + source.count("\n", 0, stray.start(1))
        ledger.skip(TextBlock(stray[1], line, line), [Skipped("this stands in no cell of the table")])
