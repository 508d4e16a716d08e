"""Limits tables that disagree with themselves, with the IDL or with the steps."""

from collections.abc import Iterator
from itertools import islice, permutations
from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax import tables as t
from webnn_generator.syntax.walk import find, walk
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.static.conditions import Conditions, value_of
from webnn_spec.check.static.operators import Argument, Method
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Statement, has_gaps

_Refusals = list[tuple[Statement, n.Expr]]

_RULE = "table-mismatch"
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
                    yield review.at(Location(entry.span), _RULE, message, operations=table.operators)


def foreign_links(review: Review) -> Iterator[Finding]:
    tables = {table.id.lower(): table for table in review.model.tables}
    for algorithm in review.spec.corrected.model.algorithms:
        users = review.operations_using(algorithm.name)
        for step in algorithm.all_steps():
            for link in dict.fromkeys(limit.table for limit in find(step.clause, x.Limit) if limit.table):
                table = tables.get(link.lower())
                if table is None or not set(users) <= set(table.operators):
                    what = f"the table for {', '.join(table.operators)}" if table else "no table"
                    location = Location(step.span, algorithm.name, step.number)
                    yield review.at(location, _RULE, f"the link #{link} leads to {what}")


def limits_against_steps(review: Review, methods: list[Method]) -> Iterator[Finding]:
    roles = review.model.roles
    terms = {"allowed data types": roles.data_type_term, "allowed ranks": roles.rank_term}
    properties = {column: f"{term.scope}/{term.text}" for column, term in terms.items()}
    for method in methods:
        table = review.model.table_for(method.name) if method.is_operator else None
        if table is None:
            continue
        conditions = Conditions(review, method)
        parts = [set(walk(test)) for _, test in conditions.refusals]
        for argument in method.arguments:
            row = table.row(argument.field.name)
            for entry in row.entries if row and argument.field.type.name == roles.operand else ():
                if (name := properties.get(entry.column, "")) in review.functions:
                    subject = conditions.spelled_out(n.Call(name, (argument.value,)))
                    tests = [
                        one for one, own in zip(conditions.refusals, parts, strict=True) if subject in own
                    ]
                    yield from _refused(review, method, argument, entry, subject, tests)
                    twin = _twin(method, entry, name)
                    yield from _unenforced(
                        review, method, argument, entry, subject, twin and conditions.spelled_out(twin), tests
                    )


def _twin(method: Method, entry: t.Entry, property_: str) -> n.Expr | None:
    """What a cell says that its subject is the same as."""
    row = entry.cell.row if isinstance(entry.cell, t.SameAs) else None
    return next((n.Call(property_, (a.value,)) for a in method.arguments if a.field.name == row), None)


def _refused(
    review: Review, method: Method, argument: Argument, entry: t.Entry, subject: n.Expr, tests: _Refusals
) -> Iterator[Finding]:
    exists: dict[n.Expr, Any] = (
        {n.Exists(argument.value): True} if isinstance(argument.value, n.Field) else {}
    )
    for statement, test in tests:
        values = _values(review, entry.cell) or ()
        if refused := [allowed for allowed in values if value_of(test, {subject: allowed, **exists})]:
            kind, name = entry.column.removeprefix("allowed "), argument.field.name
            message = f"the steps refuse {kind} that the table allows for {name}: {_listed(refused)}"
            yield review.at(
                Location(entry.span), _RULE, message, operations=[method.name], related=[statement]
            )


def _unenforced(
    review: Review,
    method: Method,
    argument: Argument,
    entry: t.Entry,
    subject: n.Expr,
    twin: n.Expr | None,
    tests: _Refusals,
) -> Iterator[Finding]:
    """A rank can be settled by any test of the shape, so only data types are judged here."""
    if entry.column != "allowed data types" or not isinstance(entry.cell, t.DataTypes | t.SameAs):
        return
    guards = [guard for _, guard in method.guards()]
    if has_gaps(method.statements) or not guards or any(guard.find(n.Stuck) for guard in guards):
        return
    unbarred = [
        name
        for name in _values(review, t.AnyType()) or ()
        if isinstance(entry.cell, t.DataTypes) and name not in entry.cell.names
        if all(value_of(test, {subject: name}) is False for _, test in tests)
    ]
    if twin and tests:
        pairs = permutations(_values(review, t.AnyType()) or (), 2)
        passing = (
            p for p in pairs if all(value_of(test, {subject: p[0], twin: p[1]}) is False for _, test in tests)
        )
        unbarred = [f"{own} beside {other}" for own, other in islice(passing, 1)]
    if unbarred or not tests:
        which = _listed(unbarred) if tests else "any other"
        message = f"the table limits the data types of {argument.field.name}, but the steps accept {which}"
        yield review.at(Location(entry.span), _RULE, message, operations=[method.name])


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
