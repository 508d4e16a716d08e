"""The small changes that can be made to one phrase."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax import tables as t
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.idl_index import DATA_TYPE
from webnn_generator.syntax.walk import find
from webnn_spec.analysis.coverage.points import is_check

# For an ordering: the same with its boundary moved, and its opposite.
_COMPARISONS: dict[str, tuple[Any, ...]] = {
    "==": ("!=",), "!=": ("==",), "<": ("<=", ">="), "<=": ("<", ">"), ">": (">=", "<="), ">=": (">", "<"),
}  # fmt: skip
_ARITHMETIC: dict[str, tuple[Any, ...]] = {
    "+": ("-", "*"), "-": ("+",), "*": ("+", "/"), "/": ("*",), "%": ("/",), "^": ("*",),
}  # fmt: skip
_PAIRS = (
    ("floor", "ceil"), ("min", "max"), ("sum", "product"), ("and", "or"), ("any", "each"), ("true", "false"),
    ("append", "prepend"), ("break", "continue"), ("signed", "unsigned"),
)  # fmt: skip
_OPPOSITES: dict[str, Any] = {"round": "floor", **dict(_PAIRS), **{second: first for first, second in _PAIRS}}
_NUMERIC_FUNCTIONS = ("size", "sum", "product", "floor", "ceil", "min", "max")
_ABOVE_ANY_RANK = x.Number(2**32)


class Changer:
    """Knows the changes for the nodes of one algorithm of a resolved model."""

    def __init__(self, model: Model, algorithm: Algorithm) -> None:
        self._model, self._algorithm = model, algorithm

    def changes(self, node: Any) -> Iterator[Any]:
        """Each node that can stand in the place of this one."""
        match node:
            case a.If() if is_check(node):
                yield replace(node, condition=x.FALSE)
            case a.Change(verb) if verb in _OPPOSITES:
                yield replace(node, verb=_OPPOSITES[verb])
            case a.Jump(kind) if kind in _OPPOSITES:
                yield a.Jump(_OPPOSITES[kind])
            case x.Compare(operator, left, right):
                yield from (replace(node, operator=other) for other in _COMPARISONS[operator])
                is_literal = isinstance(left, x.Number) or isinstance(right, x.Number)
                if operator == "!=" and not is_literal and (self._is_number(left) or self._is_number(right)):
                    yield from (replace(node, operator="<"), replace(node, operator=">"))
            case x.Logical(operator, conditions):
                yield replace(node, operator=_OPPOSITES[operator])
                yield from (x.join(operator, list(rest)) for rest in _without_each(conditions))
            case x.Quantified(quantifier):
                yield replace(node, quantifier=_OPPOSITES[quantifier])
            case x.In(subject, x.Allowed(cell=cell)):
                yield x.Not(node)
                yield from (x.In(subject, other) for other in self._other_limits(cell))
            case x.In() | x.Is() | x.IsType() | x.InRangeOf():
                yield x.Not(node)
            case x.Not(x.Invoke() as condition):
                yield condition
            case x.Arithmetic(operator):
                yield from (replace(node, operator=other) for other in _ARITHMETIC[operator])
            case x.Apply("negative" | "reversed", (value,)):
                yield value
            case x.Apply(function) if function in _OPPOSITES:
                yield replace(node, function=_OPPOSITES[function])
            case x.Range(inclusive=inclusive):
                yield replace(node, inclusive=not inclusive)
            case x.ListOf(items) if self._is_data_types(items):
                yield from self._other_data_types(tuple(item.value for item in find(items, x.Text)))
            case x.ListOf(items):
                yield from map(x.ListOf, _with_neighbours_swapped(items))
            case x.Number(value):
                yield from (x.Number(value - 1), x.Number(value + 1))
            case x.Constant(word) if word in _OPPOSITES:
                yield x.Constant(_OPPOSITES[word])
            case x.Text(value) if value in _OPPOSITES and not node.enum:
                yield x.Text(_OPPOSITES[value])
            case x.Text(value, enum) if enum in self._model.index.enums:
                values = self._model.index.enums[enum].values
                if value in values and len(values) > 1:
                    yield x.Text(values[values.index(value) - 1], enum)

    def is_whole(self, node: Any) -> bool:
        """Whether the parts of a node are left alone: it has no effect, or its own changes cover them."""
        is_list = isinstance(node, x.ListOf) and self._is_data_types(node.items)
        return is_list or isinstance(node, a.Assert | a.Switch | x.Allowed | x.Invalid | x.Host)

    def _is_data_types(self, items: tuple[x.Expr, ...]) -> bool:
        return bool(items) and all(isinstance(item, x.Text) and item.enum == DATA_TYPE for item in items)

    def _data_types(self) -> tuple[str, ...]:
        return self._model.index.enums[DATA_TYPE].values

    def _other_data_types(self, names: tuple[str, ...]) -> Iterator[x.ListOf]:
        """The list with one data type more, or one less."""
        for toggled in self._data_types():
            kept = [name for name in names if name != toggled] if toggled in names else [*names, toggled]
            yield x.ListOf(tuple(x.Text(name, DATA_TYPE) for name in kept))

    def _other_limits(self, cell: t.Cell) -> Iterator[x.Expr]:
        match cell:
            case t.AnyType():
                yield from self._other_data_types(self._data_types())
            case t.DataTypes(names):
                yield from self._other_data_types(names)
            case t.Ranks(low, high):
                top = _ABOVE_ANY_RANK if high is None else x.Number(high)
                yield from (x.Range(x.Number(other), top, True) for other in (low - 1, low + 1) if other >= 0)
                if high is not None:
                    yield from (
                        x.Range(x.Number(low), x.Number(other), True) for other in (high - 1, high + 1)
                    )

    def _is_number(self, node: x.Expr, *, follow: bool = True) -> bool:
        match node:
            case x.Number() | x.Arithmetic() | x.Index():
                return True
            case x.Apply(function):
                return function in _NUMERIC_FUNCTIONS
            case x.Invoke(name) if follow:
                returned = find(self._model.by_name[name].steps, a.Return)
                return any(self._is_number(result.value, follow=False) for result in returned)
            case x.Variable() if follow:
                assigned = (step for step in find(self._algorithm.steps, a.Assign) if step.target == node)
                return any(self._is_number(step.value, follow=False) for step in assigned)
        return False


def _without_each(items: tuple[x.Expr, ...]) -> Iterator[tuple[x.Expr, ...]]:
    return (items[:position] + items[position + 1 :] for position in range(len(items)))


def _with_neighbours_swapped(items: tuple[x.Expr, ...]) -> Iterator[tuple[x.Expr, ...]]:
    for position in range(len(items) - 1):
        first, second = items[position : position + 2]
        if first != second:
            yield (*items[:position], second, first, *items[position + 2 :])
