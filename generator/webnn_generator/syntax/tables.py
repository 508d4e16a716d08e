"""Tensor limits tables, and the plain two-column tables that steps link to."""

from __future__ import annotations

from dataclasses import field

from webnn_generator.syntax.expressions import Column, Expr
from webnn_generator.syntax.immutable import Immutable
from webnn_generator.syntax.span import NOWHERE, Span


class AnyType(Immutable):
    """any"""


class DataTypes(Immutable):
    """ "float32", "float16" """

    names: tuple[str, ...]


class TypesOrSameAs(Immutable):
    """ "uint8" or same as row"""

    names: tuple[str, ...]
    row: str


class Ranks(Immutable):
    """4; 1 to 5; 1 to N, which has no `high`"""

    low: int
    high: int | None


class SameAs(Immutable):
    """same as row"""

    row: str


class RankFormula(Immutable):
    """Ranks that are worked out from other arguments, which stand in it as variables."""

    low: Expr
    high: Expr


class LeftToSteps(Immutable):
    """The cell says that the steps decide."""


class UnparsedCell(Immutable):
    digest: str
    problem: str = field(default="", compare=False)
    fault: tuple[str, int] | None = field(default=None, compare=False)  # as for a step


Cell = AnyType | DataTypes | TypesOrSameAs | Ranks | SameAs | RankFormula | LeftToSteps | UnparsedCell


class Entry(Immutable):
    column: Column
    cell: Cell
    span: Span = field(default=NOWHERE, compare=False)


class Row(Immutable):
    """`name` is as `MLOpSupportLimits` spells it: *outputs[0]* is output0.

    `owner` is the dictionary that the row links to, and `only_if` the option that a result needs.
    """

    name: str
    entries: tuple[Entry, ...]
    is_output: bool = False
    owner: str = ""
    only_if: str = ""
    span: Span = field(default=NOWHERE, compare=False)

    def cell(self, column: Column) -> Cell | None:
        return next((entry.cell for entry in self.entries if entry.column == column), None)


class LimitsTable(Immutable):
    id: str
    operators: tuple[str, ...]
    rows: tuple[Row, ...]
    section: str = field(default="", compare=False)
    span: Span = field(default=NOWHERE, compare=False)

    def row(self, name: str) -> Row | None:
        return next((row for row in self.rows if row.name == name), None)


class PairTable(Immutable):
    """Pairs of IDL names. Steps link to it by the id of its section."""

    section: str
    pairs: tuple[tuple[str, str], ...]
    span: Span = field(default=NOWHERE, compare=False)
