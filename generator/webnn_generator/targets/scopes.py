"""Where to declare each variable. In the core its scope is the whole function."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.types import Type
from webnn_generator.syntax.walk import walk
from webnn_generator.targets.nodes import changed_by, leaves, places_of, root_of


class Local(NamedTuple):
    """A variable. If it `is_set_at_once`, the statement that declares it gives it its first value."""

    name: str
    type: Type
    is_set_at_once: bool = True
    is_set_again: bool = False
    is_changed: bool = False
    is_read: bool = True
    may_be_unset: bool = False


class Scopes:
    """`declared` has the variables to declare at each statement, by the statement's identity."""

    def __init__(self, function: n.Function) -> None:
        self.declared: dict[int, list[Local]] = defaultdict(list)
        self._names: dict[int, set[str]] = {}
        self._targets = {id(x) for one in function.nodes for x in places_of(one)}
        self.parameters = [
            self._local(one.name, function.body, one.type, sets=1) for one in function.parameters
        ]
        bound = {one.name for one in function.parameters}
        for node in function.nodes:
            if isinstance(node, n.Quantifier | n.Comprehension):
                bound |= {node.item, getattr(node, "position", "")}
        for name in dict.fromkeys(one.name for one in function.all(n.Variable) if one.name not in bound):
            self._declare(name, function.body)
        for statement in function.all(n.Assign):  # one statement cannot both declare and assign
            found = self.declared[id(statement)]
            if sum(one.is_set_at_once for one in found) < len(statement.places):
                found[:] = (one._replace(is_set_at_once=False) for one in found)

    def is_chained(self, branch: n.If) -> bool:
        """Whether its other branch can be written as "else if"."""
        other = branch.otherwise
        return len(other) == 1 and isinstance(other[0], n.If) and not self.declared[id(other[0])]

    def _mentions(self, node: object, name: str) -> bool:
        if id(node) not in self._names:
            self._names[id(node)] = {one.name for one in walk(node) if isinstance(one, n.Variable)}
        return name in self._names[id(node)]

    def _declare(self, name: str, block: n.Block) -> None:
        using = tuple(one for one in block if self._mentions(one, name))
        if all(self._is_inner(name, one) for one in using):
            for statement in using:
                if isinstance(statement, n.For) and n.Variable(name) in statement.variables:
                    local = self._local(name, statement.body, statement.variables[0].type, sets=1)
                    self.declared[id(statement)].append(local)
                else:
                    for inner in _blocks(statement):
                        self._declare(name, inner)
            return
        local, first = self._local(name, using, t.NEVER, sets=0), using[0]
        is_first = isinstance(first, n.Assign) and n.Variable(name) in first.places and not local.may_be_unset
        self.declared[id(first)].append(local._replace(is_set_at_once=is_first))

    def _is_inner(self, name: str, statement: n.Statement) -> bool:
        """Whether only its blocks use the variable, and each sets it before it reads it."""
        if not isinstance(statement, n.If | n.For | n.While) or self._mentions(_head(statement), name):
            return False
        is_bound = n.Variable(name) in places_of(statement)
        return is_bound or not any(self._first_use(name, block) == "read" for block in _blocks(statement))

    def _first_use(self, name: str, block: n.Block) -> str:
        """It is "read" if some path reads the variable first, or "set" if none goes on without a value."""
        for statement in (one for one in block if self._mentions(one, name)):
            if self._mentions(_head(statement), name):
                return "read"
            is_set = n.Variable(name) in places_of(statement)
            if isinstance(statement, n.Assign):
                return "set" if is_set else "read"
            uses = [] if is_set else [self._first_use(name, one) for one in _blocks(statement)]
            if "read" in uses or uses == ["set", "set"]:
                return "read" if "read" in uses else "set"
        return "set" if leaves(block) else ""

    def _local(self, name: str, block: n.Block, type_: Type, sets: int) -> Local:
        nodes, variable = list(walk(block)), n.Variable(name)
        reads = [one for one in nodes if one == variable and id(one) not in self._targets]
        given = (
            one.value.type if isinstance(one, n.Assign) and one.target == variable else place.type
            for one in nodes
            for place in places_of(one)
            if place == variable
        )
        changed = [target for one in nodes if (target := changed_by(one)) and root_of(target) == variable]
        # A list's type grows with what is put into it, and then shows where it is read.
        grown = (one.type.only(*t.COLLECTIONS) for one in reads if changed and one.type != t.UNKNOWN)
        return Local(
            name,
            t.union(type_, *given, *grown, *_grown(nodes, variable)),
            is_set_again=sets + _most_sets(variable, block) > 1,
            is_changed=bool(changed),
            is_read=bool(reads),
            may_be_unset=any(one.may_be_unset for one in reads),
        )


def _grown(nodes: list[n.Node], variable: n.Variable) -> Iterator[Type]:
    for node in nodes:
        match node:
            case n.Assign(n.Index(base), item) | n.Intrinsic(
                n.Effect.APPEND | n.Effect.PREPEND | n.Effect.INSERT, (base, *_, item)
            ) if base == variable:
                yield from (t.holding(item.type, one.kind) for one in base.type.alternatives)
            case n.Intrinsic(n.Effect.EXTEND, (base, items)) if base == variable:
                added = t.UNKNOWN if items.type.may_be(t.Kind.MAP) else items.type.item
                yield from (t.holding(added, one.kind) for one in base.type.alternatives)


def _head(statement: n.Statement) -> object:
    """What it evaluates before its blocks, or before it sets anything."""
    match statement:
        case n.If(head) | n.While(head) | n.For(_, head) | n.Assign(_, head):
            return head
    return statement


def _blocks(statement: n.Statement) -> list[n.Block]:
    if isinstance(statement, n.If):
        return [statement.then, statement.otherwise]
    return [statement.body] if isinstance(statement, n.For | n.While) else []


def _most_sets(variable: n.Variable, block: n.Block) -> int:
    """On any one path. A loop counts twice."""
    total = 0
    for statement in block:
        inner = max((_most_sets(variable, one) for one in _blocks(statement)), default=0)
        total += (inner + places_of(statement).count(variable)) * (1 + isinstance(statement, n.For | n.While))
    return total
