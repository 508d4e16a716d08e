"""Parses the definition of an internal slot."""

from webnn_generator.parse.passages import PROSE, Ledger, Skipped
from webnn_generator.parse.tokens import (
    STOP,
    Token,
    may_decide,
    sentences,
    skipping,
    skipping_all_but,
    tokenise,
)
from webnn_generator.read.blocks import SlotBlock
from webnn_generator.syntax.document import Slot
from webnn_generator.syntax.idl import Type


def parse_slot(block: SlotBlock, ledger: Ledger) -> Slot:
    tokens = tokenise(block.heading.text)
    after = tokens[[token.kind for token in tokens].index("DFN") + 1 :]
    words = [token for token in after if token.value != "ordered"]
    type_, typing = None, []
    if [token.value for token in words[:2]] == ["of", "type"] and words[2:]:
        typing = [words[2], *(token for token in words[3:] if token.kind == "NAME")]
        type_ = Type(typing[0].value, tuple(Type(token.value) for token in typing[1:]))

    def is_read(token: Token) -> bool:
        is_frame = token.value in ("of", "type", "ordered", "<", ",", ">", "s") and bool(typing)
        return is_frame or token.kind in ("DFN", STOP) or token in typing

    ledger.skip(block.heading, skipping_all_but(tokens, is_read, "only a slot's name and type are read here"))
    for paragraph in block.description:
        skipped: list[Skipped] = []
        for sentence in sentences(tokenise(paragraph.text)):
            is_prose = paragraph.is_remark or not may_decide(sentence)
            skipped.append(skipping(sentence, PROSE if is_prose else "a slot's description is not read"))
        ledger.skip(paragraph, skipped)
    span = ledger.span(block.heading.line, (block.heading, *block.description)[-1].end_line)
    return Slot(block.interface, block.name, type_, span)
