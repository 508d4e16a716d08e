"""Which values hold only integers that a double has exactly, so that a language's own operators are exact.

Each function is followed once for each set of bounds that its callers give it. Tests narrow nothing.
"""

import math
from collections import defaultdict

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Op
from webnn_generator.core.types import NUMBERS, Kind
from webnn_generator.syntax.idl import INTEGER_RANGES
from webnn_generator.targets.cut import Cut
from webnn_generator.targets.interface import IdlType
from webnn_generator.targets.nodes import BUILTINS, Builtin, changed_by, operands_of, root_of

# The greatest magnitude in each member of a value, at any depth. "" is the value itself, or its items.
Bounds = dict[str, float]

_EXACT = 2**51  # with room for the halves that lie between them
_LONGEST = 2**32
_ROUNDS = 3  # after which what still grows has no bound
_NO_GREATER = (
    "abs",
    "exact",
    "bounded",
    "floor",
    "ceil",
    "round",
    "min",
    "max",
    "least",
    "greatest",
    "remainder",
)


class Widths:
    def __init__(self, cut: Cut) -> None:
        self._cut = cut
        self._wide: set[int] = set()
        self._results: dict[tuple[str, str], Bounds] = {}
        self._variables: dict[str, Bounds] = {}
        if cut.recursive:
            return
        self._operand = self._call(cut.input, [self._given(cut.interface.descriptor)])
        for operator in cut.operators:
            self._call(operator.steps, [self._given(one.type) for one in operator.arguments])
        for function in filter(None, (cut.byte_length, cut.constructor)):
            self._call(function, [{cut.core.roles.shape: math.inf}] * len(function.parameters))
        for function in cut.helpers:
            kinds = ({one.type.kind, one.type.item.kind} for one in function.parameters)
            self._call(function, [{"": _LONGEST if Kind.INTEGER in own else math.inf} for own in kinds])

    def is_plain(self, *nodes: n.Expr) -> bool:
        return not self._cut.recursive and self._wide.isdisjoint(map(id, nodes))

    def _given(self, type_: IdlType) -> Bounds:
        if type_.category == "operand":
            return self._operand
        if type_.category == "dictionary":
            members = self._cut.interface.members(type_.name)
            return _joined(*(_as_member(one.name, self._given(one.type)) for one in members))
        if type_.category in ("integer", "float", "bigint"):
            return {"": max(map(abs, INTEGER_RANGES.get(type_.name, ())), default=math.inf)}
        return _joined(*map(self._given, type_.parts))

    def _call(self, function: n.Function, given: list[Bounds]) -> Bounds:
        key = function.name, repr([sorted(one.items()) for one in given])
        if key not in self._results:
            outer, self._variables = self._variables, defaultdict(dict)
            for parameter, bounds in zip(function.parameters, given, strict=True):
                self._store(parameter, bounds)
            before, rounds = None, 0
            while before != self._variables:
                before, rounds = dict(self._variables), rounds + 1
                self._block(function.body)
                for name, bounds in self._variables.items() if rounds >= _ROUNDS else ():
                    old = before.get(name, {})
                    self._variables[name] = {k: v if v == old.get(k) else math.inf for k, v in bounds.items()}
            self._results[key], self._variables = self._variables["[result]"], outer
        return self._results[key]

    def _block(self, block: n.Block) -> None:
        for statement in block:
            match statement:
                case n.Assign(_, value):
                    for place in statement.places:
                        self._value(place)
                        self._store(place, self._value(value))
                case n.Return(value) if value:
                    self._store(n.Variable("[result]"), self._value(value))
                case n.If(condition, then, otherwise):
                    self._value(condition)
                    self._block(then + otherwise)
                case n.For((variable,), items, body):
                    self._store(variable, self._value(items))
                    self._block(body)
                case n.While(value, body):
                    self._value(value)
                    self._block(body)
                case n.Do(value) | (n.Stuck() as value):
                    self._value(value)

    def _store(self, place: n.Expr, bounds: Bounds) -> None:
        while isinstance(place, n.Field | n.Index):
            bounds = (
                _as_member(place.name, bounds)
                if isinstance(place, n.Field)
                else _joined(bounds, self._value(place.index))
            )
            place = place.base
        if isinstance(root := root_of(place), n.Variable):
            self._variables[root.name] = _joined(self._variables[root.name], bounds)

    def _value(self, node: n.Expr) -> Bounds:
        bounds = self._bounds(node)
        holds_objects = any(
            one.may_be(Kind.RECORD, Kind.REFERENCE) or one.item.parts for one in (node.type, node.type.item)
        )
        is_stored = isinstance(node, n.Field) or node.type.may_be(Kind.LIST, Kind.SET, Kind.QUEUE, Kind.MAP)
        if (
            self._cut.shares
            and is_stored
            and not isinstance(node, n.ListOf)
            and getattr(node, "function", "") != "range"
        ):
            bounds = {**bounds, "": math.inf}  # another name may have put anything there
        if not (
            holds_objects
            or node.type.may_be(*NUMBERS)
            or node.type.item.may_be(*NUMBERS)
            or node.type.may_be(Kind.MAP)
        ):
            return {}
        if bounds.get("", 0) >= _EXACT:
            self._wide.add(id(node))
            bounds = {**bounds, "": math.inf}
        return bounds if holds_objects else {"": bounds.get("", 0)}

    def _bounds(self, node: n.Expr) -> Bounds:
        match node:
            case n.Variable(name):
                return self._variables[name]
            case n.Quantifier(item=item, collection=items) | n.Comprehension(item=item, collection=items):
                self._store(n.Variable(item), self._value(items))
                self._store(n.Variable(getattr(node, "position", "")), {"": _LONGEST})
        given = list(map(self._value, operands_of(node)))
        own = [one.get("", 0) for one in given]
        match node:
            case n.Constant(value):
                return {"": abs(value) if isinstance(value, int) else math.inf}
            case n.Field(_, name):
                return {**given[0], "": given[0].get(name, 0)}
            case n.Index():
                return given[0]
            case n.Primitive(Op.ADD | Op.SUBTRACT):
                return {"": sum(own)}
            case n.Primitive(Op.MULTIPLY):
                return {"": max(own[0], 1) * max(own[1], 1)}
            case n.Primitive(Op.SIZE):
                return {"": _LONGEST}
            case n.Intrinsic(labels=labels) if labels:
                return _joined(*map(_as_member, labels, given))
            case n.Intrinsic() if target := changed_by(node):
                self._store(target, _joined(*given[1:]))
            case Builtin(name) if (
                BUILTINS.get(name, "").rstrip("?").endswith(">n") and name not in _NO_GREATER
            ):
                return {"": math.inf}
            case n.Call(name) if not isinstance(node, Builtin):
                return self._call(self._cut.functions[name], given)
        return _joined(*given)


def _joined(*several: Bounds) -> Bounds:
    return {key: max(one.get(key, 0) for one in several) for bounds in several for key in bounds}


def _as_member(name: str, bounds: Bounds) -> Bounds:
    return _joined({key: bound for key, bound in bounds.items() if key}, {name: bounds.get("", 0)})
