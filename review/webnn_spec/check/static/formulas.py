"""Turns the expressions of one algorithm into terms, so that what means the same looks the same."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from itertools import count, islice, pairwise
from typing import Any

from webnn_generator.core.resolve.variables import bound_by
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax import tables as t
from webnn_generator.syntax.walk import walk
from webnn_spec.check.static.logic import FALSE, TRUE, Term, negation, subterms, value
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.surface import Statement, with_action

ITEM = Term("item")
_LARGEST_TERM = 100
_DEEPEST_DEFINITION = 4
# Two evaluations of these may differ.
_UNPREDICTABLE = (x.Host, x.Outcome, x.New, x.NewOperator, x.Invalid, x.Counterpart)


class Formulas:
    def __init__(self, review: Review, statements: list[Statement]) -> None:
        self._review = review
        self._serial_numbers = count()
        self._writers: dict[str, list[Statement]] = defaultdict(list)
        self._users: dict[str, list[Statement]] = defaultdict(list)
        for statement in statements:
            for place in _written_by(statement.action):
                self._writers[place].append(statement)
            for variable in statement.find(x.Variable):
                self._users[variable.name].append(statement)
        self._values: dict[str, Term] = {}
        self._places: dict[str, set[str]] = {}
        for statement, assignment in with_action(statements, a.Assign):
            if isinstance(assignment.target, x.Variable):
                self._name_value(statement, assignment.target.name, assignment.value)

    def is_unchanged(self, node: x.Expr, since: Statement, until: Statement) -> bool:
        """Whether no statement between the two can change what `node` reads."""
        loops = [block for block in until.blocks_beyond(since) if block.kind == "loop"]
        return not any(
            since.position < writer.position < until.position or any(loop in writer.blocks for loop in loops)
            for place in self._read_by(node)
            for writer in self._writers.get(place, ())
        )

    def formula(self, node: x.Expr) -> Term:
        match node:
            case x.Not(inner):
                return negation(self.formula(inner))
            case x.Logical(operator, conditions):
                return Term(operator, tuple(map(self.formula, conditions)))
            case x.Compare(operator, left, right):
                return _comparison(operator, self.term(left), self.term(right))
            case x.Invoke(name, (left, right)) if self._review.model.by_name[name].title == "equal":
                return _comparison("==", self.term(left), self.term(right))
            case x.In(item, collection):
                return self._membership(self.term(item), collection)
            case x.Quantified(quantifier, collection, test):
                inner_test = self.formula(test) if quantifier == "any" else negation(self.formula(test))
                found = Term("any", (self.term(collection), inner_test))
                return found if quantifier == "any" else negation(found)
            case x.Is(x.MISSING, "given" | "existing"):
                return FALSE
            case x.Is(subject, "given" | "existing"):
                is_there = isinstance(subject, x.ListOf) or self.is_always_present(subject)
                return TRUE if is_there else Term("exists", (self.term(subject),))
        return self.term(node)

    def term(self, node: Any, given: Mapping[str, Term] | None = None, depth: int = 0) -> Term:
        """`given` holds the arguments of a definition that is being unfolded."""

        def convert(part: Any) -> Any:
            if isinstance(part, tuple):
                return Term("list", tuple(map(convert, part)))
            return self.term(part, given, depth) if is_dataclass(part) else part

        match node:
            case x.Variable(name):
                return (self._values if given is None else given).get(name, Term("variable", (name,)))
            case x.Number(constant) | x.Text(constant):
                return value(constant)
            case x.Constant("true" | "false" as word):
                return value(word)
            case x.Item():
                return ITEM
            case x.ListOf(items):
                return Term("list", tuple(map(convert, items)))
            case x.Member(base, _, name):
                return Term("member", (convert(base), name))
            case x.Apply("clone", (inner,)):
                return self.term(inner, given, depth)
            case x.Apply("size", (inner,)):
                return Term("size", (convert(inner),))
            case x.Invoke(name, arguments) if depth < _DEEPEST_DEFINITION:
                definition = self._review.model.by_name[name]
                match definition.steps:
                    case [a.Step([a.Return(x.Member() | x.Apply() as meaning)])]:
                        names = (parameter.name for parameter in definition.parameters)
                        values = dict(zip(names, map(convert, arguments), strict=False))
                        if definition.kind == "helper":
                            return self.term(meaning, values, depth + 1)
            case _ if isinstance(node, _UNPREDICTABLE):
                return Term("unknown", (next(self._serial_numbers),))
        return Term(type(node).__name__, tuple(convert(getattr(node, field.name)) for field in fields(node)))

    def is_always_present(self, node: x.Expr) -> bool:
        if not isinstance(node, x.Member) or node.is_slot:
            return False
        fields = self._review.index.fields(node.owner)
        return any(f.name == node.name and (f.required or f.default is not None) for f in fields)

    def _membership(self, item: Term, collection: x.Expr) -> Term:
        match collection:
            case x.Allowed(cell=t.AnyType()):
                return TRUE
            case x.Allowed(cell=t.DataTypes(names)):
                return Term("or", tuple(Term("==", (item, value(name))) for name in names))
            case x.Allowed(cell=t.Ranks(low, high)):
                upper = TRUE if high is None else _comparison("<=", item, value(high))
                return Term("and", (_comparison(">=", item, value(low)), upper))
            case x.Range(start, stop, inclusive):
                upper = _comparison("<=" if inclusive else "<", item, self.term(stop))
                return Term("and", (_comparison(">=", item, self.term(start)), upper))
            case x.ListOf(items):
                return Term("or", tuple(Term("==", (item, self.term(other))) for other in items))
        return Term("in", (item, self.term(collection)))

    def _name_value(self, statement: Statement, name: str, node: x.Expr) -> None:
        """A variable that is set once, to something that never changes afterwards, stands for that."""
        parameters = self._review.model.by_name[statement.algorithm].parameters
        if (
            len(self._writers[name]) > 1
            or f"{name}.*" in self._writers
            or name in (p.name for p in parameters)
        ):
            return
        if any(u.position < statement.position or statement.blocks_beyond(u) for u in self._users[name]):
            return
        places, term = self._read_by(node), self.term(node)
        is_small = not list(islice(subterms(term), _LARGEST_TERM, _LARGEST_TERM + 1))
        writers = (writer for place in places for writer in self._writers.get(place, ()))
        if is_small and all(writer.position < statement.position for writer in writers):
            self._values[name], self._places[name] = term, places

    def _read_by(self, node: x.Expr) -> set[str]:
        """A place is a variable, one member of it, or with ".*" any member."""
        places: set[str] = set()
        for before, part in pairwise([None, *walk(node)]):
            match part:
                case x.Variable(name):
                    places |= {name, f"{name}.{before.name if isinstance(before, x.Member) else '*'}"}
                    places |= self._places.get(name, set())
                case x.Constant("this"):
                    places.add("[this].*")
        return places


def _comparison(operator: str, left: Term, right: Term) -> Term:
    if operator in (">", "<="):
        left, right = right, left
    test = Term("==" if operator in ("==", "!=") else "<", (left, right))
    return negation(test) if operator in ("!=", "<=", ">=") else test


def _written_by(action: a.Action) -> Iterator[str]:
    match action:
        case (
            a.Assign(changed)
            | a.Change(_, changed)
            | a.Insert(changed)
            | a.Reverse(changed)
            | a.Sort(changed)
        ):
            yield from _changed_with(changed)
        case a.Dequeue(variable, queue):
            yield from (variable.name, *_changed_with(queue))
        case _:
            yield from (variable.name for variable in bound_by(action))


def _changed_with(changed: x.Expr) -> Iterator[str]:
    match changed:
        case x.Variable(name):
            yield name
        case x.Constant("this"):
            yield "[this].*"
        case x.ListOf(items):
            yield from (place for item in items for place in _changed_with(item))
        case x.Member(x.Variable(name), _, member):
            yield from (f"{name}.{member}", f"{name}.*")
        case x.Member(base) | x.Index(base) | x.Part(base) | x.Invoke(_, (base,)):
            yield from _changed_with(base)
