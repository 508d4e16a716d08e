"""Parses tables: which operators a limits table is for, its columns and its cells."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import cast

import lark

from webnn_generator.parse.actions import Actions
from webnn_generator.parse.clauses import digest_of_tokens, fault_in, parse_phrase
from webnn_generator.parse.readings import NoReading
from webnn_generator.parse.tokens import Token, tokenise
from webnn_generator.read.blocks import TableBlock, TextBlock
from webnn_generator.syntax import tables as t
from webnn_generator.syntax.digests import digest
from webnn_generator.syntax.expressions import Column, Expr, Number, Text, Variable
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find

_EMPHASIS = re.compile(r"\*(\w+)(\[\d+\])?\*")


@lark.v_args(inline=True)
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

    def left_to_steps(self, *_depends_on: Token) -> t.Cell:
        return t.LeftToSteps()

    def any_rank(self) -> t.Cell:
        return t.Ranks(0, None)

    def rank_from(self, low: Token) -> t.Cell:
        return t.Ranks(int(cast(Number, self.number(low)).value), None)

    def listed_ranks(self, *tokens: Token) -> t.Cell:
        ranks = [int(cast(Number, self.number(token)).value) for token in tokens]
        if any(high != low + 1 for low, high in pairwise(ranks)):
            raise NoReading("listed ranks must follow one another")
        return t.Ranks(ranks[0], ranks[-1])

    def ranks(self, low: Expr, high: Expr | None, *_depends_on: Token) -> t.Cell:
        if isinstance(low, Text):
            return t.DataTypes((low.value,))
        high = high or low
        if isinstance(low, Number) and isinstance(high, Number):
            return t.Ranks(int(low.value), int(high.value))
        if not any(find((low, high), Variable)):
            raise NoReading('a formula names an argument; write a range as "1 to 4"')
        return t.RankFormula(low, high)


def _cell_tokens(text: str) -> list[Token]:
    """In a table, {{input}} and *output* name operands, as variables do in a step."""
    tokens = tokenise(_EMPHASIS.sub(lambda match: f"|{match[1]}|{match[2] or ''}", text))
    return [token._replace(kind="VARIABLE") if token.kind == "NAME" else token for token in tokens]


@lru_cache(maxsize=4096)
def parse_cell(text: str, column: Column) -> t.Cell:
    tokens = _cell_tokens(text)
    try:
        cell: t.Cell = parse_phrase("cell", tokens, _Cells)
        if "types" in column and isinstance(cell, t.RankFormula) and isinstance(cell.low, Variable):
            return t.LeftToSteps()  # the caller chooses the type, with the argument that the cell names
        if "ranks" in column and isinstance(cell, t.AnyType):
            return t.Ranks(0, None)
        if isinstance(cell, t.DataTypes | t.TypesOrSameAs if "ranks" in column else t.Ranks | t.RankFormula):
            raise NoReading(f"this is not a value for the column {column!r}")
    except NoReading as problem:
        return t.UnparsedCell(digest_of_tokens(tokens), str(problem), fault_in(tokens, problem))
    return cell


def is_limits_table(block: TableBlock) -> bool:
    return any(_column(title) for title in block.header)


def parse_limits_table(block: TableBlock, section: str, methods: Sequence[str], at: Span) -> t.LimitsTable:
    """A table is for the methods in its caption or, if that names none, for `methods`."""
    captioned = [token.value for token in tokenise(block.caption) if token.kind == "METHOD"]
    rows = tuple(_row(cells, block.header, at) for cells in block.rows)
    last_line = block.rows[-1][-1].line if block.rows else block.line
    span = replace(at, line=at.line + block.line - 1, end_line=at.line + last_line - 1)
    return t.LimitsTable(block.id or section, tuple(captioned or methods), rows, section, span)


def parse_pair_table(block: TableBlock, section: str, at: Span) -> t.PairTable | None:
    """None unless every row is two IDL names."""
    rows = [[token for cell in row for token in tokenise(cell.text)] for row in block.rows]
    if not rows or not all(len(row) == 2 and {row[0].kind, row[1].kind} <= {"NAME", "ENUM"} for row in rows):
        return None
    line = at.line + block.line - 1
    pairs = tuple((left.value, right.value) for left, right in rows)
    return t.PairTable(section, pairs, replace(at, line=line, end_line=line))


def _column(title: str) -> Column | None:
    tokens = tokenise(title if "[=" in title else f"[={title}=]")
    return cast(Column, tokens[0].value) if tokens and tokens[0].kind == "LIMIT" else None


def _row(cells: list[TextBlock], header: list[str], at: Span) -> t.Row:
    def span_of(cell: TextBlock) -> Span:
        line = at.line + cell.line - 1
        return replace(at, line=line, end_line=line + cell.text.count("\n"))

    span = span_of(cells[0])
    tokens = _cell_tokens(cells[0].text)
    try:
        row: t.Row = parse_phrase("row", tokens, _Cells)
    except NoReading as problem:
        row = t.Row(f"unnamed_{digest_of_tokens(tokens)}_", ())
        return _unread_row(row, f"this row does not name an operand: {problem}", header, span)
    if len(cells) != len(header):
        return _unread_row(row, f"this row has {len(cells)} cells for {len(header)} columns", header, span)
    entries = tuple(
        t.Entry(column, parse_cell(cell.text, column), span_of(cell))
        for title, cell in zip(header, cells, strict=True)
        if (column := _column(title))
    )
    return replace(row, entries=entries, span=span)


def _unread_row(row: t.Row, problem: str, header: list[str], span: Span) -> t.Row:
    """It costs only the calls that read one of its cells."""
    cell = t.UnparsedCell(digest(problem), problem)
    columns = filter(None, map(_column, header))
    return replace(row, entries=tuple(t.Entry(column, cell, span) for column in columns), span=span)
