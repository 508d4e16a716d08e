"""The tensor limits tables as plain values."""

from typing import NamedTuple

from webnn_generator.syntax import tables as written
from webnn_generator.syntax.expressions import Column


class Limit(NamedTuple):
    """The data types in `names`, or the ranks from `low` to `high`, with "same as" followed.

    If it `is_exact`, an operand may have just those, or else that of the operand in the row `same_as`.
    `own_names` are the data types that the cell itself lists.
    """

    names: tuple[str, ...]
    low: int = 0
    high: int | None = None
    is_exact: bool = False
    same_as: str = ""
    own_names: tuple[str, ...] = ()


class Row(NamedTuple):
    data_types: Limit
    ranks: Limit
    required_data_types: Limit
    required_ranks: Limit


class Table(NamedTuple):
    id: str
    rows: dict[str, Row]


def lower_table(table: written.LimitsTable, data_types: tuple[str, ...]) -> Table:
    """A table without a required column requires all that it allows."""

    def limit(name: str, column: Column, seen: tuple[str, ...] = ()) -> Limit | None:
        row = None if name in seen else table.row(name)
        match cell := row and row.cell(column):
            case None:
                return None
            case written.AnyType():
                return Limit(data_types, is_exact=True)
            case written.DataTypes(names):
                return Limit(names, is_exact=True)
            case written.Ranks(low, high):
                return Limit(data_types, low, high, is_exact=True)
            case written.SameAs(other) | written.TypesOrSameAs(_, other):
                own, same = getattr(cell, "names", ()), limit(other, column, (*seen, name))
                names = tuple(dict.fromkeys(own + same.names)) if same else ()
                return same and Limit(names, same.low, same.high, same_as=other, own_names=own)
        return Limit(data_types)

    def lowered(name: str) -> Row:
        types, ranks = (
            limit(name, column) or Limit(data_types) for column in ("allowed data types", "allowed ranks")
        )
        required = limit(name, "required data types") or types, limit(name, "required ranks") or ranks
        return Row(types, ranks, *required)

    return Table(table.id, {row.name: lowered(row.name) for row in table.rows})
