"""Parses one section."""

import re
from dataclasses import replace

from webnn_generator.parse.algorithms import parse_algorithm
from webnn_generator.parse.idl import parse_idl
from webnn_generator.parse.tables import is_limits_table, parse_limits_table, parse_pair_table
from webnn_generator.parse.tokens import tokenise
from webnn_generator.read.blocks import SlotBlock, TextBlock, read_blocks
from webnn_generator.read.sections import SectionText
from webnn_generator.syntax.document import Script, Section, Slip, Slot
from webnn_generator.syntax.idl import IdlBlock, Type
from webnn_generator.syntax.span import Span

_FUNCTION = re.compile(r"^(?:async )?function (\w+)", re.MULTILINE)


def parse_section(section: SectionText, in_proposal: bool) -> list[object]:
    at = Span(section.line, section.line + section.text.count("\n") - 1, 0, in_proposal)

    def span_of(block: TextBlock) -> Span:
        line = section.line + block.line - 1
        return Span(line, line + block.text.count("\n"), 0, in_proposal)

    def script(block: TextBlock, is_example: bool) -> Script:
        functions = tuple(_FUNCTION.findall(block.text))
        is_emulation = functions and not is_example
        return Script(
            "emulation" if is_emulation else "example", functions, block.text, section.id, span_of(block)
        )

    blocks = read_blocks(section.text)
    algorithms = tuple(filter(None, (parse_algorithm(block, section.id, at) for block in blocks.algorithms)))
    methods = [algorithm.title for algorithm in algorithms if algorithm.kind == "method"]
    scripts = [script(block, True) for block in blocks.examples] + [
        script(b, False) for b in blocks.other_code
    ]
    idl = [(*parse_idl(block.text, span_of(block)), span_of(block)) for block in blocks.idl]
    return [
        *(IdlBlock(definitions, section.id, span) for definitions, _, span in idl),
        *(slip for _, slips, _ in idl for slip in slips),
        *(Slip(kind, message, span=span_of(TextBlock("", line))) for kind, line, message in blocks.slips),
        *algorithms,
        *(parse_limits_table(b, section.id, methods, at) for b in blocks.tables if is_limits_table(b)),
        *filter(None, (parse_pair_table(block, section.id, at) for block in blocks.tables)),
        *(_slot(block, at) for block in blocks.slots),
        *sorted(scripts, key=lambda found: found.span.line),
        *([Section(section.id, section.title, at)] if section.id else []),
    ]


def _slot(block: SlotBlock, at: Span) -> Slot:
    tokens = tokenise(block.description)
    type_ = None
    if [token.value for token in tokens[:2]] == ["of", "type"] and len(tokens) > 2:
        parameters = tuple(Type(token.value) for token in tokens[3:] if token.kind == "NAME")
        type_ = Type(tokens[2].value, parameters)
    line = at.line + block.line - 1
    return Slot(block.interface, block.name, type_, replace(at, line=line, end_line=line))
