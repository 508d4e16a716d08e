"""Whether the steps can tell a shared list or dictionary from a copy.

They can only if they change an object through one variable and then read it through another. So this follows
which variables may share objects of which sort, and which have become stale.
"""

from collections.abc import Mapping
from typing import NamedTuple

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.program import Core
from webnn_generator.core.types import Kind, Type
from webnn_generator.targets.nodes import changed_by, is_builtin, operands_of, root_of

# Variables, each with a sort of object that a value may have in common with it.
Shared = set[tuple[str, str]]

_COLLECTIONS = {"values", "operands"}
_SORTS = {*_COLLECTIONS, "operand", "descriptor", "dictionary"}
_HANDED_ON = ("after", "expect")


class _Summary(NamedTuple):
    """The parameters, by position, that a function changes, and those that its result may share with."""

    changes: Shared
    returns: Shared


class _Seen(Exception):
    pass


def is_sharing_seen(core: Core, functions: Mapping[str, n.Function]) -> bool:
    """Each function comes after those that it calls."""
    summaries: dict[str, _Summary] = {}
    try:
        for name, function in functions.items():
            summaries[name] = _Follower(core, summaries, function).summary
    except _Seen:
        return True
    return False


class _Follower:
    def __init__(self, core: Core, summaries: Mapping[str, _Summary], function: n.Function) -> None:
        self._core, self._summaries = core, summaries
        self.summary = _Summary(set(), set())
        # Two variables and a sort. A caller's value goes by its position. A stale variable has "" twice.
        self._pairs: set[tuple[str, str, str]] = set()
        self._jumps: set[tuple[str, str, str]] = set()
        for position, parameter in enumerate(function.parameters):
            self._share(parameter.name, {(f"#{position}", sort) for sort in self._within(parameter.type)})
        self._block(function.body)

    def _block(self, block: n.Block) -> None:
        for statement in block:
            match statement:
                case n.Assign(_, value):
                    shared = self._whole(value)
                    for place in statement.places:
                        self._assign(place, shared, isinstance(statement.target, n.ListOf))
                case n.Return(value) if value:
                    self.summary.returns.update(one for one in self._whole(value) if one[0].startswith("#"))
                case n.Do(value):
                    self._whole(value)
                case n.If(condition, then, otherwise):
                    self._whole(condition)
                    before = set(self._pairs)
                    self._block(then)
                    self._pairs, after = before, self._pairs
                    self._block(otherwise)
                    self._pairs |= after
                case n.For() | n.While():
                    self._loop(statement)
                case n.Jump():
                    self._jumps |= self._pairs
                case n.Stuck():
                    self._value(statement)
            if isinstance(statement, n.Return | n.Stuck | n.Jump):
                self._pairs = set()

    def _loop(self, loop: n.For | n.While) -> None:
        items, outer, before = n.Variable(f"[items {id(loop)}]"), self._jumps, None
        if isinstance(loop, n.For):
            items = n.Variable(items.name, type=loop.collection.type)
            self._assign(items, self._value(loop.collection), is_item=True)
        self._jumps = set()
        while before != self._pairs:
            before = set(self._pairs)
            if isinstance(loop, n.For):
                self._assign(loop.variables[0], self._value(items), is_item=True)
            else:
                self._value(loop.test)
            self._block(loop.body)
            self._pairs |= before | self._jumps
        self._jumps = outer

    def _assign(self, place: n.Expr, shared: Shared, is_item: bool = False) -> None:
        if isinstance(place, n.Variable):
            sorts = self._within(place.type.item if place.name.startswith("[items ") else place.type)
            self._pairs = {pair for pair in self._pairs if place.name not in pair[:2]}
            self._share(place.name, {one for one in shared if not is_item or one[1] in sorts})
        elif isinstance(place, n.Field | n.Index):
            self._value(place)
            self._change(place.base, shared)

    def _share(self, name: str, shared: Shared) -> None:
        self._pairs |= {
            pair for x, sort in shared if x != name for pair in ((name, x, sort), (x, name, sort))
        }

    def _change(self, target: n.Expr, stored: Shared) -> None:
        root, sorts = root_of(target), self._sorts(target.type)
        if not isinstance(root, n.Variable) or not self._is_only_way(target):
            raise _Seen
        self._stale({one for one in self._value(root) if one[1] in sorts and one[0] != root.name})
        self._share(root.name, stored)

    def _is_only_way(self, path: n.Expr) -> bool:
        """Whether its variable cannot hold the same object elsewhere too."""
        if not isinstance(path, n.Field):
            return isinstance(path, n.Variable)
        others = (type_ for name, type_ in self._members(path.base.type) if name != path.name)
        sorts = self._within(path.type)
        return not any(sorts & self._within(one) for one in others) and self._is_only_way(path.base)

    def _stale(self, shared: Shared) -> None:
        self.summary.changes.update(one for one in shared if one[0].startswith("#"))
        self._pairs |= {(name, "", "") for name, _ in shared}

    def _whole(self, value: n.Expr) -> Shared:
        """Only the whole value of a statement may change something."""
        if type(value) is n.Call:
            given = list(map(self._value, value.arguments))
            for position, sort in self._summaries[value.function].changes:
                changed = {one for one in given[int(position[1:])] if one[1] == sort}
                if sum(bool(changed & shared) for shared in given) > 1:
                    raise _Seen
                self._stale(changed)
            return self._result(value, given)
        if isinstance(value, n.Intrinsic) and (target := changed_by(value)):
            stored = set[tuple[str, str]]().union(*map(self._value, value.arguments[1:]))
            inner = self._within(t.union(target.type.item, *(one.type.item for one in value.arguments[1:])))
            is_extended = value.effect is n.Effect.EXTEND
            self._change(target, {one for one in stored if not is_extended or one[1] in inner})
            return {one for one in self._value(target) if one[1] in self._within(value.type)}
        return self._value(value)

    def _result(self, call: n.Call, given: list[Shared]) -> Shared:
        returns = self._summaries[call.function].returns
        return {one for position, sort in returns for one in given[int(position[1:])] if one[1] == sort}

    def _value(self, value: n.Expr) -> Shared:
        if isinstance(value, n.Variable):
            if (value.name, "", "") in self._pairs:
                raise _Seen
            own = {(value.name, sort) for sort in self._within(value.type)}
            return own | {(other, sort) for name, other, sort in self._pairs if name == value.name}
        if changed_by(value) or (type(value) is n.Call and self._summaries[value.function].changes):
            raise _Seen
        given = list(map(self._value, operands_of(value)))
        if type(value) is n.Call:
            return self._result(value, given)
        is_old = isinstance(value, n.Field | n.Index | n.Conditional) or is_builtin(value, *_HANDED_ON)
        sorts = self._within(value.type) if is_old else self._inside(value.type)
        return {one for shared in given for one in shared if one[1] in sorts}

    def _sorts(self, type_: Type) -> set[str]:
        """What a value of the type may be itself."""
        found = set()
        for one in type_.alternatives:
            if one.kind is Kind.UNKNOWN or (one.kind is Kind.RECORD and not one.name):
                return _SORTS
            if one.parts:
                kinds = {item.kind for item in one.item.alternatives}
                is_open = kinds <= {Kind.UNKNOWN}
                found |= (
                    _COLLECTIONS
                    if is_open
                    else {"operands" if x is Kind.REFERENCE else "values" for x in kinds}
                )
            elif one.kind is Kind.RECORD:
                is_descriptor = self._core.roles.shape in self._core.declarations.fields(one.name)
                found.add("descriptor" if is_descriptor else "dictionary")
            elif one.kind is Kind.REFERENCE:
                found.add("operand")
        return found

    def _members(self, type_: Type) -> list[tuple[str, Type]]:
        declarations, slot = self._core.declarations, self._core.roles.descriptor_slot
        return [
            (name, declarations.held(one, name))
            for one in type_.alternatives
            for name in ([slot] if one.kind is Kind.REFERENCE else declarations.fields(one.name))
        ]

    def _inside(self, type_: Type) -> set[str]:
        if self._sorts(type_) == _SORTS:
            return _SORTS
        parts = [type_.item, *(one for _, one in self._members(type_))]
        return set().union(*(self._within(part) for part in parts if part != t.NEVER))

    def _within(self, type_: Type) -> set[str]:
        return self._sorts(type_) | self._inside(type_)
