"""The rows of the tensor limits tables as plain values, with "same as" followed."""

from webnn_generator.python.names import string
from webnn_generator.syntax import tables as t
from webnn_generator.syntax.expressions import Column


def row_arguments(table: t.LimitsTable, row: t.Row) -> list[str]:
    """A table without a required column requires all that it allows."""
    allowed_types, allowed_ranks = _cell(table, row, "allowed data types"), _cell(table, row, "allowed ranks")
    return [
        f"allowed_data_types={_data_types(allowed_types)}",
        f"allowed_ranks={_ranks(allowed_ranks)}",
        f"required_data_types={_data_types(_cell(table, row, 'required data types') or allowed_types)}",
        f"required_ranks={_ranks(_cell(table, row, 'required ranks') or allowed_ranks)}",
    ]


def _cell(table: t.LimitsTable, row: t.Row, column: Column) -> t.Cell | None:
    cell = row.cell(column)
    for _ in table.rows:
        if isinstance(cell, t.SameAs):
            other = table.row(cell.row)
            cell = other.cell(column) if other else None
        elif isinstance(cell, t.TypesOrSameAs):
            same = found.cell(column) if (found := table.row(cell.row)) else None
            return (
                t.DataTypes(tuple(dict.fromkeys(cell.names + same.names)))
                if isinstance(same, t.DataTypes)
                else None
            )
    return cell


def _data_types(cell: t.Cell | None) -> str:
    if not isinstance(cell, t.DataTypes):
        return "DATA_TYPES"
    return f"({', '.join(map(string, cell.names))}{',' * (len(cell.names) == 1)})"


def _ranks(cell: t.Cell | None) -> str:
    if not isinstance(cell, t.Ranks):
        return "Between(0)"
    return f"Between({cell.low})" if cell.high is None else f"Between({cell.low}, {cell.high})"
