"""Reads the words whose meaning depends on the kind of a value, and marks those that do not fit it.

A kind is known only from the IDL, a heading, or assignments that all agree. Other values pass unchecked,
and so does a misfit that is stuck when it runs.
"""

from collections import defaultdict
from functools import cached_property
from typing import Any, Literal

from webnn_generator.core.resolve.surroundings import Surroundings
from webnn_generator.core.resolve.variables import bindings
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.expressions import Expr
from webnn_generator.syntax.idl_index import OPERAND
from webnn_generator.syntax.printer.expressions import print_expression
from webnn_generator.syntax.walk import find, map_actions, rewrite

Kind = Literal["operand", "list", "boolean", "number", "data type", ""]

_TYPES: dict[str, Kind] = {OPERAND: "operand", "list": "list", "sequence": "list", "boolean": "boolean"}
_PROPERTIES: dict[str, Kind] = {"shape": "list", "rank": "number", "dataType": "data type"}
_LIST_FUNCTIONS = {
    "list_of",
    "concatenated",
    "drop_last",
    "slice",
    "repeated",
    "reversed",
    "sorted",
    "indices",
}
_ADVICE = {
    "operand": "is an operand, not a {}; name its rank, dataType or shape",
    "list": "is a list, not a {}; name its size or an item, or append to it",
}
_MOST_FOLLOWED = 4  # assignments, from one variable to the next


class KindReader:
    def __init__(self, surroundings: Surroundings, algorithm: Algorithm) -> None:
        self._around = surroundings
        self._algorithm = algorithm
        self._parameters = {parameter.name: parameter for parameter in algorithm.parameters}
        self._known: dict[tuple[str, int], Kind] = {}

    def steps(self) -> tuple[a.Step, ...]:
        kinds = x.Is, x.Compare, x.Arithmetic, x.Apply
        return map_actions(self._algorithm.steps, lambda action: rewrite(action, self._read), *kinds)

    def _read(self, node: Any) -> Any:
        match node:
            case x.Is(subject, "set"):
                return self._is_set(subject)
            case x.Not(x.Compare(right=x.TRUE) as test):
                return x.negate(test)
            case x.Apply("number_of_elements" | "number_of_dimensions" as function, (items,)):
                if self._kind(items) != "operand":
                    return x.Apply("size", (items,))
                shape = x.Property(items, x.Term(OPERAND, "shape"))
                return x.Apply("product" if function == "number_of_elements" else "size", (shape,))
            case a.Assign(target, x.Arithmetic("+", left)) if left == target and self._kind(left) == "list":
                problem = "is a list; append to it, or add to each item in a loop"
                return a.Perform(_misfit(target, problem, node.value))
            case x.Compare("==" | "!=", left, right):
                return self._compared(node, left, right) or self._compared(node, right, left) or node
        return node

    def _is_set(self, subject: Expr) -> Expr:
        """A flag is set when it is true; anything else, when it is there."""
        may_be_absent = isinstance(subject, x.Index)
        match subject:
            case x.Member(_, owner, name, is_slot=False) if field := self._around.member(owner, name):
                may_be_absent = not field.required and field.default is None
            case x.Variable(name) if name in self._parameters:
                may_be_absent = self._parameters[name].optional
        if may_be_absent == (self._kind(subject) == "boolean"):
            return _misfit(subject, 'could be "set" in two senses; write "is true" or "exists"', subject)
        return x.Is(subject, "given") if may_be_absent else x.Compare("==", subject, x.TRUE)

    def _compared(self, node: Expr, one: Expr, other: Expr) -> Expr | None:
        """Such a test would never hold, or always, and nothing would show it."""
        kind = self._kind(one)
        if kind in _ADVICE and (wanted := self._kind(other)) not in ("", kind, "operand"):
            return _misfit(one, _ADVICE[kind].format(wanted), node)
        return None

    def _kind(self, node: Expr, depth: int = 0) -> Kind:
        match node:
            case x.Variable(name) if depth < _MOST_FOLLOWED:
                if (name, depth) not in self._known:
                    self._known[name, depth] = self._kind_of_variable(name, depth)
                return self._known[name, depth]
            case x.Member(_, owner, name, is_slot=False) if field := self._around.member(owner, name):
                return _TYPES.get(field.type.name, "")
            case x.Property(_, term) if term.scope == OPERAND:
                return _PROPERTIES.get(term.text, "")
            case x.Apply("clone", (original,)):
                return self._kind(original, depth)
            case x.Apply(function) if function in _LIST_FUNCTIONS:
                return "list"
            case x.ListOf():
                return "list"
            case x.Number() | x.Arithmetic() | x.Apply("size" | "sum" | "product"):
                return "number"
            case x.Constant("true" | "false"):
                return "boolean"
            case x.Text(_, "MLOperandDataType"):
                return "data type"
        return ""

    def _kind_of_variable(self, name: str, depth: int) -> Kind:
        values, parameter = self._values[name], self._parameters.get(name)
        if self._bindings[name] != len(values) + bool(parameter):  # a loop binds it, or an unpacking
            return ""
        # "Add 1 to x" says nothing of what x was.
        fresh = (v for v in values if not (isinstance(v, x.Arithmetic) and v.left == x.Variable(name)))
        kinds = {self._kind(value, depth + 1) for value in fresh}
        if parameter:
            kinds.add(_TYPES.get(parameter.type, ""))
        return kinds.pop() if len(kinds) == 1 else ""

    @cached_property
    def _bindings(self) -> dict[str, int]:
        return bindings(self._algorithm)

    @cached_property
    def _values(self) -> dict[str, list[Expr]]:
        values = defaultdict(list)
        for assignment in find(self._algorithm.steps, a.Assign):
            if isinstance(assignment.target, x.Variable):
                values[assignment.target.name].append(assignment.value)
        return values


def _misfit(value: Expr, problem: str, written: Expr) -> Expr:
    return x.Invalid("misfit", f"{print_expression(value)} {problem}", written)
