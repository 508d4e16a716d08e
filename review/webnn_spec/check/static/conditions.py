"""What a method's conditions come to when one property of one operand is known, and nothing else."""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from webnn_generator.cache import remembered
from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Op
from webnn_generator.syntax.walk import rewrite, walk
from webnn_spec.check.static.operators import Argument, Method
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Statement, given, set_once

_EXACT: dict[Op, Callable[..., bool]] = {
    Op.NOT: operator.not_, Op.EQUAL: operator.eq, Op.NOT_EQUAL: operator.ne, Op.LESS: operator.lt,
    Op.AT_MOST: operator.le, Op.GREATER: operator.gt, Op.AT_LEAST: operator.ge,
    Op.IN: lambda item, items: item in items, Op.BETWEEN: lambda value, low, high: low <= value <= high,
}  # fmt: skip
_OPEN = n.Variable("[anything]")
_MOST_NODES = 30


class Conditions:
    @staticmethod
    def of(review: Review, method: Method) -> "Conditions":
        """They are kept for as long as the method, its helpers and the definitions are the same."""
        names = sorted({*review.spec.core.reachable(method.algorithm.name), *review.definitions})
        functions = {name: review.functions[name] for name in names}
        key = "conditions", method.arguments, *(function.identity for function in functions.values())
        return remembered(
            key, lambda: Conditions(method, {name: functions[name] for name in review.definitions})
        )

    def __init__(self, method: Method, definitions: Mapping[str, n.Function]) -> None:
        self._definitions = definitions
        self._values: dict[n.Expr, n.Expr] = {}
        for variable, value in set_once(method.statements, (one.value for one in method.arguments)):
            if len(list(walk(meaning := self.spelled_out(value)))) <= _MOST_NODES:
                self._values[variable] = meaning
        tests = ((s, self._leading_to(s)) for s in method.statements if s.is_refusal)
        self._refusals = [(statement, test, set(walk(test))) for statement, test in tests]

    def refusing(
        self, argument: Argument, subject: n.Expr, values: list[Any]
    ) -> Iterator[tuple[Statement, list[Any]]]:
        """Each step that always refuses the argument if `subject` has some of these values; and those."""
        subject = self.spelled_out(subject)
        exists: dict[n.Expr, Any] = (
            {n.Exists(argument.value): True} if isinstance(argument.value, n.Field) else {}
        )
        for statement, test, parts in self._refusals:
            if subject in parts and (
                refused := [one for one in values if value_of(test, {subject: one, **exists})]
            ):
                yield statement, refused

    def spelled_out(self, root: n.Expr, within: tuple[str, ...] = ()) -> n.Expr:
        """With the meaning of each variable that is set once, and of each one-step definition."""

        def meaning(node: Any) -> Any:
            match node:
                case n.Variable() if not within:
                    return self._values.get(node, node)
                case n.Primitive(Op.CLONE, (original,)):
                    return original
                case n.Call(name, (argument,)) if name in self._definitions and name not in within:
                    match self._definitions[name].all(n.Return):
                        case [n.Return(n.Field() | n.Primitive(Op.SIZE) as value)]:
                            inner = self.spelled_out(value, (*within, name))
                            return given(inner, self._definitions[name], (argument,))
            return node

        return rewrite(root, meaning)

    def _leading_to(self, statement: Statement) -> n.Expr:
        tests: list[n.Expr] = []
        for block in statement.blocks:
            test = self.spelled_out(head.test) if isinstance(head := block.head.node, n.If) else _OPEN
            tests.append(n.Primitive(Op.NOT, (test,)) if block.kind == "else" else test)
        return n.Primitive(Op.AND, tuple(tests))


def value_of(node: n.Expr, known: Mapping[n.Expr, Any]) -> Any:
    """None where it depends on more than is known."""
    match node:
        case _ if node in known:
            return known[node]
        case n.Constant(value):
            return value
        case n.Allowed(subject, names, low, high) if (value := value_of(subject, known)) is not None:
            return (
                value in names
                if names is not None
                else value in range(low, (value if high is None else high) + 1)
            )
        case n.ListOf(items):
            return tuple(value_of(item, known) for item in items)
        case n.Primitive(Op.AND | Op.OR as op, parts):
            values, decisive = [value_of(part, known) for part in parts], op is Op.OR
            return decisive if decisive in values else None if None in values else not decisive
        case n.Primitive(op, parts) if op in _EXACT:
            values = [value_of(part, known) for part in parts]
            if op is Op.IN and isinstance(values[1], tuple) and None in values[1]:
                return (values[0] is not None and values[0] in values[1]) or None
            try:
                return None if None in values else _EXACT[op](*values)
            except TypeError:  # a mismatch of types, which is reported by itself
                return None
    return None
