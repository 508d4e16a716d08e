"""Finds the table cell that "its allowed data types" or "its allowed ranks" refers to."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from webnn_generator.core.resolve.surroundings import Surroundings
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax import tables as t
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.expressions import Expr
from webnn_generator.syntax.walk import find, map_children, rewrite


class Tables(NamedTuple):
    """Those that one algorithm may mean: its operator's, its section's, and those that it links to."""

    own: t.LimitsTable | None = None
    near: tuple[t.LimitsTable, ...] = ()
    linked: tuple[t.LimitsTable, ...] = ()

    @staticmethod
    def of(algorithm: Algorithm, model: Model) -> "Tables":
        if not (links := {limit.table.lower() for limit in find(algorithm.steps, x.Limit)}):
            return Tables()
        near = (
            table
            for table in model.tables
            if table.section == algorithm.section and algorithm.kind != "method"
        )
        linked = (table for table in model.tables if table.id.lower() in links)
        return Tables(model.table_for(algorithm.title), tuple(near), tuple(linked))


class LimitReader:
    """Turns each test against a limit into a test of what the cell says."""

    def __init__(self, surroundings: Surroundings, tables: Tables, algorithm: Algorithm) -> None:
        self._around, self._tables = surroundings, tables
        self._algorithm = algorithm
        self._quantified: Expr | None = None

    def visit(self, node: Any) -> Any:
        match node:
            case x.In(subject, x.Limit() as limit):
                return self._test(subject, limit)
            case x.Not(x.In(subject, x.Limit() as limit)):
                return x.negate(self._test(subject, limit))
            case x.Limit():
                return x.Invalid("no-limit", f"nothing is tested against these {node.column}")
            case x.Quantified(collection=collection):
                self._quantified = collection
        return map_children(node, self.visit)

    def _test(self, subject: Expr, limit: x.Limit) -> Expr:
        table = self._table(limit)
        if table is None:
            return x.Invalid("no-limit", f"no one table gives the {limit.column} here", subject)
        if not limit.of_output and (spelled_out := self._for_each_operand(subject, limit, table)):
            return spelled_out
        name = next((row.name for row in table.rows if row.is_output), "") if limit.of_output else ""
        name = name or self._operand_in(subject, table)
        row = table.row(name)
        match cell := row.cell(limit.column) if row else None:
            case t.AnyType() | t.DataTypes() | t.Ranks():
                return x.In(subject, x.Allowed(table.id, name, limit.column, cell))
            case t.TypesOrSameAs(names, other):
                same = x.Property(self._argument(other), self._around.roles.data_type_term)
                return x.join(
                    "or", [x.In(subject, x.ListOf(tuple(map(x.Text, names)))), x.Compare("==", subject, same)]
                )
            case t.SameAs(other):
                roles = self._around.roles
                term = roles.rank_term if "ranks" in limit.column else roles.data_type_term
                return x.Compare("==", subject, x.Property(self._argument(other), term))
            case t.RankFormula(low, high):
                return x.In(subject, x.Range(self._formula(low), self._formula(high), inclusive=True))
        return x.Invalid(
            "no-limit", f"the table #{table.id} does not give the {limit.column} of {name}", subject
        )

    def _for_each_operand(self, subject: Expr, limit: x.Limit, table: t.LimitsTable) -> Expr | None:
        """A variable that goes through listed operands is held to the row of whichever it is."""
        held = subject.base if isinstance(subject, x.Property) else None
        is_named = isinstance(held, x.Variable) and table.row(held.name)
        items = (
            self._quantified
            if held == x.Item()
            else self._sources.get(held)
            if held and not is_named
            else None
        )
        loops = [loop.collection for loop in find(self._algorithm.steps, a.ForEach)]
        listed = self._sources.get(items, items) if items else None
        if not (
            isinstance(subject, x.Property)
            and isinstance(listed, x.ListOf)
            and (held == x.Item() or items in loops)
        ):
            return None
        changes = find(self._algorithm.steps, a.Change)
        added = [
            change.item
            for change in changes
            if change.collection == items and change.verb in ("append", "prepend")
        ]
        tests = []
        for operand in (*listed.items, *added):
            absent: list[Expr] = [x.Not(x.Is(operand, "given"))] if isinstance(operand, x.Member) else []
            is_other = x.Compare("!=", subject.base, operand)
            tests.append(x.join("or", [*absent, is_other, self._test(replace(subject, base=operand), limit)]))
        return x.join("and", tests) if tests else None

    def _table(self, limit: x.Limit) -> t.LimitsTable | None:
        """The table that is linked, or else the one that belongs with this algorithm."""
        linked = [table for table in self._tables.linked if table.id.lower() == limit.table.lower()]
        if self._algorithm.kind == "method":
            own = self._tables.own
            return linked[-1] if linked and own not in linked else own
        candidates = linked or list(self._tables.near)
        return candidates[0] if len(candidates) == 1 else None

    def _operand_in(self, subject: Expr, table: t.LimitsTable) -> str:
        """The row that a subject such as "|first|'s rank" is about, following variables to their source."""
        followed = set()
        while True:
            match subject:
                case x.Property(base) | x.Index(base) | x.Apply(_, (base,)) | x.Member(base, is_slot=True):
                    subject = base
                case x.Member(base, owner) if owner == self._around.roles.operand:
                    subject = base
                case x.Member(base, name=name):
                    if table.row(name) or isinstance(base, x.Variable):
                        return name
                    subject = base
                case x.Item() if self._quantified and "" not in followed:
                    followed.add("")
                    subject = self._quantified
                case x.Variable(name) if not table.row(name) and name not in followed:
                    followed.add(name)
                    subject = self._source_of(subject)
                case _:
                    return subject.name if isinstance(subject, x.Variable) else "this value"

    def _source_of(self, variable: x.Variable) -> Expr:
        return self._sources.get(variable) or self._as_declared(variable)

    @cached_property
    def _sources(self) -> dict[Expr, Expr]:
        """What each variable is first set to or, failing that, what it goes through."""
        steps = self._algorithm.steps
        sources = [(found.target, found.value) for found in find(steps, a.Assign)]
        sources += [
            (variable, loop.collection) for loop in find(steps, a.ForEach) for variable in loop.variables
        ]
        return dict(reversed(sources))

    def _declared_names(self) -> list[tuple[str, str]]:
        """Each argument's name in the IDL, which tables use, and in the steps."""
        overloads = self._around.index.overloads(self._algorithm.scope, self._algorithm.title)
        arguments = overloads[0].arguments if overloads and self._algorithm.kind == "method" else ()
        return [(a.name, p.name) for a, p in zip(arguments, self._algorithm.parameters, strict=False)]

    def _as_declared(self, variable: x.Variable) -> Expr:
        return x.Variable(
            next((idl for idl, own in self._declared_names() if own == variable.name), variable.name)
        )

    def _argument(self, row: str) -> Expr:
        name = dict(self._declared_names()).get(row, row)
        for parameter in self._algorithm.parameters:
            if parameter.name == name:
                return (
                    x.Index(x.Variable(name), x.Number(0)) if parameter.type == "list" else x.Variable(name)
                )
            if name in self._around.members(parameter.type):
                return x.Member(x.Variable(parameter.name), parameter.type, name)
        return x.Variable(name)

    def _formula(self, formula: Expr) -> Expr:
        def bind(node: Any) -> Any:
            match node:
                case x.Variable(name):
                    return self._argument(name)
                case x.Index(base, x.Apply("negative", (from_end,))):
                    return x.Index(base, x.Arithmetic("-", x.Apply("size", (base,)), from_end))
            return node

        return rewrite(formula, bind)
