"""Parses tables: which operators a limits table is for, its columns and its cells."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import cast

from webnn_generator.parse.actions import Actions
from webnn_generator.parse.clauses import Reading, digest_of_tokens, fault_in, parse_phrase
from webnn_generator.parse.passages import PROSE, Ledger, Skipped
from webnn_generator.parse.readings import NoReading
from webnn_generator.parse.tokens import (
    WORD,
    Token,
    may_decide,
    skipped_by_tokens,
    skipping,
    skipping_all_but,
    tokenise,
)
from webnn_generator.read.blocks import TableBlock
from webnn_generator.read.lines import TextBlock
from webnn_generator.syntax import tables as t
from webnn_generator.syntax.digests import digest
from webnn_generator.syntax.expressions import Column, Expr, Number, Text, Variable
from webnn_generator.syntax.idl_index import BUILDER, DATA_TYPE
from webnn_generator.syntax.walk import find

_EMPHASIS = re.compile(r"\*(\w+)(\[\d+\])?\*")
# The links that cells show under another text, for ranks and for data types.
_USUAL_LINKS = {
    True: re.compile(r"\[=/?(same rank as ?\| ?same as|any rank ?\| ?N)=\]"),
    False: re.compile(r"\[=/?(same type as ?\| ?same as|any data type ?\| ?any)=\]"),
}
_OTHER_COLUMN = "only one column each of allowed and required data types and ranks is read"


class _Cells(Actions):
    def row(self, name: Token, position: Token | None, only_if: Token | None) -> t.Row:
        return t.Row(
            name=f"{name.value.removesuffix('s')}{position.value}" if position else name.value,
            entries=(),
            is_output=name.written.startswith("|"),
            owner=name.scope,
            only_if=only_if.value if only_if else "",
        )

    def any_type(self) -> t.Cell:
        return t.AnyType()

    def data_types(self, *names: Token) -> t.Cell:
        return t.DataTypes(tuple(name.value for name in names))

    def same_as(self, row: Token) -> t.Cell:
        return t.SameAs(row.value)

    def types_or_same_as(self, *tokens: Token) -> t.Cell:
        (row,) = (token.value for token in tokens if token.kind == "VARIABLE")
        return t.TypesOrSameAs(tuple(token.value for token in tokens if token.kind == "ENUM"), row)

    def left_to_steps(self) -> t.Cell:
        return t.LeftToSteps()

    def any_rank(self) -> t.Cell:
        return t.Ranks(0, None)

    def rank_from(self, low: Token) -> t.Cell:
        return t.Ranks(_rank(self.number(low)), None)

    def listed_ranks(self, *tokens: Token) -> t.Cell:
        ranks = [_rank(self.number(token)) for token in tokens]
        if any(high != low + 1 for low, high in pairwise(ranks)):
            raise NoReading("listed ranks must follow one another")
        return t.Ranks(ranks[0], ranks[-1])

    def ranks(self, low: Expr, high: Expr | None) -> t.Cell:
        if isinstance(low, Text) and high is None:
            return t.DataTypes((low.value,))
        high = high or low
        if isinstance(low, Number) and isinstance(high, Number):
            return t.Ranks(_rank(low), _rank(high))
        if not any(find((low, high), Variable)):
            raise NoReading('a formula names an argument; write a range as "1 to 4"')
        return t.RankFormula(low, high)


def _rank(number: Expr) -> int:
    if not (isinstance(number, Number) and isinstance(number.value, int)):
        raise NoReading("a rank is a whole number")
    return number.value


def _cell_tokens(text: str) -> list[Token]:
    """In a table, {{input}} and *output* name operands, as variables do in a step."""
    tokens = tokenise(_EMPHASIS.sub(lambda match: f"|{match[1]}|{match[2] or ''}", text))
    return [token._replace(kind="VARIABLE") if token.kind == "NAME" else token for token in tokens]


def parse_cell(text: str, column: Column) -> t.Cell:
    cell: t.Cell = _read_cell(text, column).node
    return cell


@lru_cache(maxsize=4096)
def _read_cell(text: str, column: Column) -> Reading:
    tokens, is_rank = _cell_tokens(text), "ranks" in column
    try:
        cell, skipped = parse_phrase("cell", tokens, _Cells)
        if not is_rank and isinstance(cell, t.RankFormula) and isinstance(cell.low, Variable):
            return Reading(
                t.LeftToSteps(), (Skipped("a data type that an argument chooses is left to the steps"),)
            )
        if is_rank and isinstance(cell, t.AnyType):
            cell = t.Ranks(0, None)
        if isinstance(cell, t.DataTypes | t.TypesOrSameAs if is_rank else t.Ranks | t.RankFormula):
            raise NoReading(f"this is not a value for the column {column!r}")
    except NoReading as problem:
        return Reading(t.UnparsedCell(digest_of_tokens(tokens), str(problem), fault_in(tokens, problem)))
    usual = {link.span() for link in _USUAL_LINKS[is_rank].finditer(" ".join(text.split()))}
    return Reading(cell, (*skipped, *(one for one in _skipped_in_links(text) if one[1:] not in usual)))


def is_limits_table(block: TableBlock) -> bool:
    return any(_column(title.text) for title in block.header)


def parse_limits_table(
    block: TableBlock, section: str, methods: Sequence[str], ledger: Ledger
) -> t.LimitsTable:
    """A table is for the methods in its caption or, if that names none, for `methods`."""
    caption = tokenise(block.caption.text)
    reason = _reason_for("a caption", [token for token in caption if token.kind != "METHOD"])
    words = skipping_all_but(caption, lambda token: token.kind == "METHOD" or token.value in ",/", reason)
    ledger.skip(block.caption, [*words, *_skipped_in_links(block.caption.text)])
    columns: list[Column | None] = []
    for title in block.header:
        column = _column(title.text)
        columns.append(None if column in columns else column)
        if not columns[-1] or (tokenise(title.text)[1:] and "[=" in title.text):
            is_first = len(columns) == 1 and not column
            reason = _reason_for("a column's title", tokenise(title.text)) if is_first else _OTHER_COLUMN
            ledger.skip(title, [Skipped(reason)])
        ledger.skip(title, skipped_by_tokens(title.text))
    rows = tuple(_row(cells, columns, ledger) for cells in block.rows)
    operators = [token.value for token in caption if token.kind == "METHOD"] or methods
    return t.LimitsTable(
        block.id or section, tuple(operators), rows, section, ledger.span(block.line, block.end_line)
    )


def parse_pair_table(block: TableBlock, section: str, ledger: Ledger) -> t.PairTable | None:
    """None unless every row is two IDL names."""
    rows = [[token for cell in row for token in tokenise(cell.text)] for row in block.rows]
    if not rows or not all(len(row) == 2 and {row[0].kind, row[1].kind} <= {"NAME", "ENUM"} for row in rows):
        return None
    for title in (block.caption, *block.header):
        ledger.skip(title, [Skipped("the titles of this table are not read")] * bool(title.text))
    for cell in (cell for row in block.rows for cell in row):
        ledger.skip(cell, _skipped_in_links(cell.text))
    pairs = tuple((left.value, right.value) for left, right in rows)
    return t.PairTable(section, pairs, ledger.span(block.line, block.end_line))


def _skipped_in_links(text: str) -> list[Skipped]:
    """An enum value is taken for a data type, and a method for the builder's."""
    owners = {"ENUM": DATA_TYPE, "METHOD": BUILDER}
    foreign = (one for one in tokenise(text) if one.scope not in ("", owners.get(one.kind, one.scope)))
    return [*skipped_by_tokens(text), *(skipping([one], f"{one.scope} is not read here") for one in foreign)]


def _reason_for(place: str, words: Sequence[Token]) -> str:
    is_plain = all(word.kind == WORD for word in words) and not may_decide(words)
    return PROSE if is_plain else f"the words of {place} are not read"


def _column(title: str) -> Column | None:
    tokens = tokenise(title if "[=" in title else f"[={title}=]")
    return cast(Column, tokens[0].value) if tokens and tokens[0].kind == "LIMIT" else None


def _row(cells: list[TextBlock], columns: list[Column | None], ledger: Ledger) -> t.Row:
    span, tokens = ledger.span(cells[0].line, cells[0].end_line, cells[0].column), _cell_tokens(cells[0].text)
    problem = f"this row has {len(cells)} cells for {len(columns)} columns" * (len(cells) != len(columns))
    try:
        row: t.Row = parse_phrase("row", tokens, _Cells).node
    except NoReading as why:
        row, problem = (
            t.Row(f"unnamed_{digest_of_tokens(tokens)}_", ()),
            f"this row does not name an operand: {why}",
        )
    if problem:  # It costs only the calls that read one of its cells.
        ledger.skip_lines(problem, cells[0].line, cells[-1].end_line)
        unread = t.UnparsedCell(digest(problem), problem)
        return replace(
            row, entries=tuple(t.Entry(column, unread, span) for column in columns if column), span=span
        )
    ledger.skip(cells[0], skipped_by_tokens(cells[0].text))
    entries = []
    for column, cell in zip(columns, cells, strict=True):
        if column:
            value, skipped = _read_cell(cell.text, column)
            entries.append(t.Entry(column, value, ledger.span(cell.line, cell.end_line, cell.column)))
            ledger.skip(cell, skipped)
        elif cell is not cells[0]:
            ledger.skip(cell, [Skipped(_OTHER_COLUMN)])
    return replace(row, entries=tuple(entries), span=span)
