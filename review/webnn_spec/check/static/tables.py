"""Limits tables that disagree with themselves, with the IDL or with the steps."""

from collections.abc import Iterator
from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax import tables as t
from webnn_generator.syntax.walk import find_in
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.conditions import Conditions
from webnn_spec.check.static.operators import Argument, Method
from webnn_spec.check.static.review import Review

TABLE_MISMATCH = Rule(
    "table-mismatch",
    Severity.MINOR,
    Theme.DECLARATIONS,
    "A limits table disagrees with itself, the steps or the IDL.",
    """A step always refuses what the table allows; a required value is not allowed; a row is missing,
    spare or linked to the wrong dictionary; or a step links to another operator's table. What the steps
    accept beyond the table is `beyond-table`.""",
)

_RANKS = range(9)
_REQUIRED: dict[x.Column, x.Column] = {
    "allowed data types": "required data types",
    "allowed ranks": "required ranks",
}


def inconsistent_cells(review: Review) -> Iterator[Finding]:
    for table in review.model.tables:
        for row in table.rows:
            for entry in row.entries:
                if message := _inconsistency(review, table, row, entry):
                    cell = entry.cell
                    named = (cell.row,) if isinstance(cell, t.SameAs) else getattr(cell, "names", ())
                    names = tuple(name for name in named if name in message.replace(",", " ").split())
                    yield review.at(
                        Location(entry.span), TABLE_MISMATCH, message, operations=table.operators, names=names
                    )


def foreign_links(review: Review) -> Iterator[Finding]:
    tables = {table.id.lower(): table for table in review.model.tables}
    for algorithm in review.spec.corrected.model.algorithms:
        users = review.operations_using(algorithm.name)
        for step in algorithm.all_steps():
            for link in dict.fromkeys(limit.table for limit in find_in(step, x.Limit) if limit.table):
                table = tables.get(link.lower())
                if table is None or not set(users) <= set(table.operators):
                    what = f"the table for {', '.join(table.operators)}" if table else "no table"
                    location = Location(step.span, algorithm.name, step.number)
                    yield review.at(location, TABLE_MISMATCH, f"the link #{link} leads to {what}")


def limits_against_steps(review: Review, methods: list[Method]) -> Iterator[Finding]:
    """This needs no kernel. What the steps accept beyond the table is left to the search."""
    for method in (method for method in methods if method.is_operator):
        conditions = Conditions.of(review, method)
        for argument, entry, subject in _limited(review, method):
            kind, name = entry.column.removeprefix("allowed "), argument.field.name
            for step, refused in conditions.refusing(argument, subject, _values(review, entry.cell) or []):
                message = f"the steps refuse {kind} that the table allows for {name}: {_listed(refused)}"
                yield review.at(
                    Location(entry.span), TABLE_MISMATCH, message, operations=[method.name], related=[step]
                )


def _limited(review: Review, method: Method) -> Iterator[tuple[Argument, t.Entry, n.Expr]]:
    """Each operand, with each cell that says what it may be, and the property which that cell is about."""
    roles, table = review.model.roles, review.model.table_for(method.name)
    terms = {"allowed data types": roles.data_type_term, "allowed ranks": roles.rank_term}
    properties = {column: f"{term.scope}/{term.text}" for column, term in terms.items()}
    for argument in (one for one in method.arguments if one.field.type.name == roles.operand):
        row = table.row(argument.field.name) if table else None
        for entry in row.entries if row else ():
            if (name := properties.get(entry.column, "")) in review.functions:
                yield argument, entry, n.Call(name, (argument.value,))


def _inconsistency(review: Review, table: t.LimitsTable, row: t.Row, entry: t.Entry) -> str | None:
    cell, values = entry.cell, _values(review, entry.cell)
    if isinstance(cell, t.SameAs) and (cell.row == row.name or table.row(cell.row) is None):
        return f"{row.name} is the same as {cell.row}, which is no other row of the table"
    if isinstance(cell, t.Ranks) and cell.high is not None and cell.high < cell.low:
        return f"no rank lies between {cell.low} and {cell.high}"
    if isinstance(cell, t.DataTypes) and (unknown := _beyond(values, _values(review, t.AnyType()))):
        return f"{review.model.roles.data_type_enum} has no value {unknown}"
    allowed = next((row.cell(column) for column, other in _REQUIRED.items() if other == entry.column), None)
    if isinstance(allowed, t.SameAs) and (source := table.row(allowed.row)):
        if extra := _beyond(values, _values(review, source.cell(entry.column))):
            return f"{extra} is required of {row.name} but not of {source.name}, which it must match"
    elif extra := _beyond(values, _values(review, allowed)):
        return f"{extra} is required of {row.name}, but is not allowed"
    return None


def _values(review: Review, cell: t.Cell | None) -> list[Any] | None:
    match cell:
        case t.AnyType():
            return list(review.model.roles.data_types) or None
        case t.DataTypes(names):
            return list(names)
        case t.Ranks(low, high):
            return [rank for rank in _RANKS if low <= rank and (high is None or rank <= high)]
    return None


def _beyond(values: list[Any] | None, bound: list[Any] | None) -> str:
    return "" if bound is None else _listed([item for item in values or () if item not in bound])


def _listed(values: list[Any]) -> str:
    return ", ".join(f"rank {item}" if isinstance(item, int) else item for item in values)
