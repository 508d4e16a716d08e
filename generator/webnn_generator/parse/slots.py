"""Parses the definition of an internal slot: its type, and the value that it starts with."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile

from webnn_generator.parse.clauses import parse_phrase
from webnn_generator.parse.passages import PROSE, Ledger, Skipped
from webnn_generator.parse.readings import NoReading
from webnn_generator.parse.tokens import (
    WORD,
    Token,
    may_decide,
    sentences,
    skipped_by_tokens,
    skipping,
    skipping_all_but,
    tokenise,
)
from webnn_generator.read.blocks import SlotBlock
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Slot
from webnn_generator.syntax.idl import Type
from webnn_generator.syntax.walk import walk

_INITIALLY = re.compile(r"((it is )?initially( set to)?|(its )?initial value is|it starts( out)?( as)?) ")
_TYPE_WORDS = ("of", "type", "ordered", "<", ",", ">", "s")
_EMPTY: dict[str, x.Expr] = {
    **dict.fromkeys(("list", "sequence"), x.ListOf(())),
    **dict.fromkeys(("map", "record"), x.New("map")),
    **dict.fromkeys(("string", "DOMString", "USVString"), x.Text("")),
    **{kind: x.New(kind) for kind in ("set", "queue")},
}
_LITERALS = (x.Number, x.Text, x.Constant, x.ListOf, x.New)


def parse_slot(block: SlotBlock, ledger: Ledger) -> Slot:
    first, *later = sentences(tokenise(block.heading.text)) or [[]]
    cut = next((at for at, token in enumerate(first) if token.value == "initially"), len(first))
    type_, typing = _type_in(first[:cut])

    def is_read(token: Token) -> bool:
        return token.kind == "DFN" or token in typing or (token.value in _TYPE_WORDS and bool(typing))

    ledger.skip(
        block.heading, skipping_all_but(first[:cut], is_read, "only a slot's name and type are read here")
    )
    initial = None
    for paragraph in (block.heading, *block.description):
        skipped = list(skipped_by_tokens(paragraph.text))
        for words in (
            [first[cut:], *later] if paragraph is block.heading else sentences(tokenise(paragraph.text))
        ):
            if not (initial or paragraph.is_remark) and (found := _initial_value(words, type_)):
                initial, skipped = found[0], [*skipped, *found[1]]
            elif words:
                is_prose = paragraph.is_remark or not may_decide(words)
                skipped.append(
                    skipping(words, PROSE if is_prose else "this description of a slot is not read")
                )
        ledger.skip(paragraph, skipped)
    span = ledger.span(block.heading.line, (block.heading, *block.description)[-1].end_line)
    return Slot(block.interface, block.name, type_, span, initial)


def _type_in(tokens: Sequence[Token]) -> tuple[Type | None, list[Token]]:
    """After "of type"; and the tokens that name it and its items."""
    words = [
        token for token in dropwhile(lambda token: token.kind != "DFN", tokens) if token.value != "ordered"
    ]
    if [token.value for token in words[1:3]] != ["of", "type"] or not words[3:]:
        return None, []
    items = [token for token in words[4:] if token.kind == "NAME"]
    return Type(words[3].value, tuple(Type(token.value) for token in items)), [words[3], *items]


def _initial_value(words: Sequence[Token], type_: Type | None) -> tuple[x.Expr, tuple[Skipped, ...]] | None:
    opening = _INITIALLY.match("".join(f"{word.value if word.kind == WORD else '?'} " for word in words))
    if opening is None or type_ is None:
        return None
    rest = words[opening[0].count(" ") :]
    if [word.value for word in rest] == ["empty"]:
        return (_EMPTY[type_.name], ()) if type_.name in _EMPTY else None
    with suppress(NoReading):
        value, skipped = parse_phrase("choice", rest)
        if all(isinstance(node, _LITERALS) and node != x.THIS for node in walk(value)):
            return value, skipped
    return None
