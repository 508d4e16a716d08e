"""Steps, tables and support limits that do not match the IDL."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Reason
from webnn_generator.core.resolve.model import operation_of
from webnn_generator.host import primitives
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax.idl import Field, Operation, Type
from webnn_generator.syntax.idl_index import SUPPORT_LIMITS
from webnn_generator.syntax.tables import LimitsTable, UnparsedCell
from webnn_generator.syntax.walk import find
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.operators import Method
from webnn_spec.check.static.review import Review, heading_of
from webnn_spec.check.static.statements import Statement
from webnn_spec.check.static.tables import TABLE_MISMATCH
from webnn_spec.rendering.steps import plain

IDL_MISMATCH = Rule(
    "idl-mismatch",
    Severity.MINOR,
    Theme.DECLARATIONS,
    "The IDL disagrees with the steps or the support limits.",
    """A method has no steps, or steps no method; a heading has other arguments than the IDL; support
    limits are missing, or their members are not the table's rows; an undefined type is nearly a defined
    one; or a default is no value of its enum.""",
)

_Problem = tuple[Statement | Location, str, str]  # a place, a message and the name at fault
_NEARLY = 0.85


def steps_against_idl(review: Review) -> Iterator[Finding]:
    described: set[int] = set()
    for algorithm in review.spec.corrected.model.algorithms:
        operation = operation_of(algorithm, review.index)
        described.add(id(operation))
        if algorithm.kind != "method":
            continue
        if operation is None:
            message = f"the IDL of {algorithm.scope} has no method {algorithm.title}"
            yield review.at(heading_of(algorithm), IDL_MISMATCH, message, names=(algorithm.title,))
        elif (own := [p.name for p in algorithm.parameters]) != (
            idl := [a.name for a in operation.arguments]
        ):
            message = "the heading does not name the arguments that the IDL has"
            yield review.at(heading_of(algorithm), IDL_MISMATCH, message, **_differing(idl, own))
    in_prose = {name for host in primitives().values() if host.role == "method" for name in host.algorithms}
    for interface in review.index.interfaces.values():
        for member in interface.members:
            is_left_out = isinstance(member, Operation) and id(member) not in described
            if is_left_out and f"{interface.name}.{member.name}" not in in_prose:
                message = f"{member.name}() has no steps"
                yield review.at(
                    Location(member.span),
                    IDL_MISMATCH,
                    message,
                    operations=[member.name],
                    names=(member.name,),
                )


def misspelt_types(review: Review) -> Iterator[Finding]:
    """Any other unknown name is taken for a type of another standard."""
    definitions = [found for block in review.model.idl for found in block.definitions]
    defined = {found.name for found in definitions}
    nearest = cache(lambda name: get_close_matches(name, defined, 1, _NEARLY))
    for definition in definitions:
        for owner in (*find(definition, Field), *find(definition, Operation), definition):
            types = getattr(owner, "type", None) or getattr(owner, "returns", None)
            names = {type_.name for type_ in find(types, Type)} | {getattr(owner, "parent", "")}
            for name in sorted(names - defined):
                for meant in nearest(name) if name[:1].isupper() else ():
                    message = f"the IDL defines no {name}; did you mean {meant}?"
                    yield review.at(Location(owner.span), IDL_MISMATCH, message, names=(name,))


def defaults_beyond_enums(review: Review) -> Iterator[Finding]:
    for field in find(review.model.idl, Field):
        enum, default = review.index.enums.get(review.index.expand(field.type).name), field.default
        if enum and default and default.startswith('"') and default[1:-1] not in enum.values:
            message = f"the default {default} of {field.name} is no value of {enum.name}"
            yield review.at(Location(field.span), IDL_MISMATCH, message, names=(default[1:-1],))


def data_types_against_tables(review: Review) -> Iterator[Finding]:
    """A table that steps look data types up in needs a row for each."""
    data_types = review.model.roles.data_types
    for table in review.model.pair_tables:
        listed = dict(table.pairs)
        if listed.keys() <= set(data_types) and (
            missing := [name for name in data_types if name not in listed]
        ):
            users = [
                s
                for s in review.all_statements()
                if n.Intrinsic(n.Effect.PAIR_TABLE, name=table.section) in s.nodes
            ]
            operations = dict.fromkeys(name for s in users for name in review.operations_using(s.algorithm))
            message = f"the table has no row for {', '.join(missing)}"
            yield review.at(
                Location(table.span),
                TABLE_MISMATCH,
                message,
                operations=operations,
                related=users,
                names=tuple(missing),
            )


def tables_against_idl(review: Review, methods: list[Method]) -> Iterator[Finding]:
    limits = {field.name: field for field in review.index.fields(SUPPORT_LIMITS)}
    for method in (method for method in methods if method.is_operator):
        table, own = review.model.table_for(method.name), [method.name]
        if method.name not in limits and limits:
            message = f"{SUPPORT_LIMITS} has no member for {method.name}()"
            yield review.at(Location(method.operation.span), IDL_MISMATCH, message, operations=own)
        if (member := limits.get(method.name)) and (problem := _limits_problem(review, method, member)):
            yield review.at(
                Location(member.span), IDL_MISMATCH, problem[0], operations=own, names=problem[1:]
            )
            member = None
        if table is None:
            if review.model.tables:
                message = f"{method.name}() has no limits table"
                yield review.at(Location(method.operation.span), TABLE_MISMATCH, message, operations=own)
            continue
        problems = list(_row_problems(review, method, table))
        lacking = list(_missing_limits(method, table))
        for location, message, name in problems or lacking:
            # The steps that look a limit up in vain show a fault of the rows.
            related = [step for step, _, _ in lacking if problems and table.row(name) is None]
            names = (name,) * bool(name)
            yield review.at(location, TABLE_MISMATCH, message, operations=own, names=names, related=related)
        if member:
            reported = [field.name for field in review.index.fields(member.type.name)]
            operands = [argument.field.name for argument in method.arguments]
            rows = [row.name for row in table.rows if row.is_output or row.name in operands]
            if sorted(reported) != sorted(rows) and not problems:
                message = f"the members of {member.type.name} are not the rows of the table"
                yield review.at(
                    Location(member.span), IDL_MISMATCH, message, operations=own, **_differing(rows, reported)
                )


def _limits_problem(review: Review, method: Method, member: Field) -> tuple[str, ...]:
    """A message and its names, unless the limits have a member for each operand, and for as many outputs."""
    index, name = review.index, member.type.name
    reported = [field.name for field in index.fields(name)]
    operands = [a.field.name for a in method.arguments if index.holds_operands(a.field.type)]
    if missing := [operand for operand in operands if operand not in reported]:
        return f"{name} has no member for the operand {' or '.join(missing)} of {method.name}()", *missing
    outputs = [other for other in reported if other not in operands]
    is_single = index.expand(method.operation.returns).name == review.model.roles.operand
    if is_single and (len(outputs) != 1 or outputs[0].endswith("s")):
        return f"{method.name}() has one output, but {name} has {' and '.join(outputs) or 'none'}", *outputs
    if not is_single and len(outputs) < 2 and not "".join(outputs).endswith("s"):
        return f"{method.name}() has several outputs, but {name} has the member for one", *outputs
    return ()


def _differing(expected: list[str], actual: list[str]) -> dict[str, Any]:
    names = tuple(sorted({*expected} ^ {*actual}))
    return {"expected": ", ".join(expected), "actual": ", ".join(actual), "names": names}


def _missing_limits(method: Method, table: LimitsTable) -> Iterator[_Problem]:
    for statement in () if any(find(table, UnparsedCell)) else method.statements:
        for node in (node for node in statement.find(n.Stuck) if node.reason is Reason.NO_LIMIT):
            yield statement, plain(node.message), ""


def _row_problems(review: Review, method: Method, table: LimitsTable) -> Iterator[_Problem]:
    operands = {a.field.name: a for a in method.arguments if review.index.holds_operands(a.field.type)}
    for name in operands:
        if table.row(name) is None:
            yield Location(table.span), f"the table has no row for {name}", name
    for row in (row for row in table.rows if not row.is_output):
        operand = operands.get(row.name)
        if operand is None:
            # Operators of one and of two operands may share a table.
            sharing = (review.index.operators.get(name) for name in table.operators)
            if all(argument.name != row.name for other in sharing if other for argument in other.arguments):
                yield Location(row.span), f"{method.name}() has no operand {row.name}", row.name
        elif row.owner and row.owner not in (found.name for found in review.index.ancestry(operand.owner)):
            meant = f"that of {operand.owner}" if operand.owner else "the argument"
            yield (
                Location(row.span),
                f"the row links to {row.name} of {row.owner}, where {meant} is meant",
                row.name,
            )
