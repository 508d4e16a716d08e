"""Lists the mutants of a function of the core."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.core import types as t
from webnn_generator.core.nodes import Op, Word
from webnn_generator.python.expressions import described
from webnn_generator.python.layout import Layout
from webnn_generator.python.scope import Scope
from webnn_generator.syntax.walk import find, map_children
from webnn_spec.analysis.mutation.changes import changes_in

_CHECKED = (*t.NUMBERS, *t.COLLECTIONS, t.Kind.STRING, t.Kind.ENUM, t.Kind.RECORD, t.Kind.REFERENCE)


@dataclass(frozen=True, eq=False)
class Mutant:
    """`new` in the place of `old`. `change` says so in words, and is unique within the step."""

    original: n.Function
    old: Any
    new: Any
    change: str

    @property
    def step(self) -> str:
        return str(self.old.step)

    @property
    def function(self) -> n.Function:
        return with_node(self.original, self.old, self.new)


def mutants_of(function: n.Function, layout: Layout) -> Iterator[Mutant]:
    scope = Scope(layout, function)
    seen: Counter[tuple[str, str]] = Counter()
    for old, new in changes_in(function.body, layout.core.declarations):
        change = _describe(old, new, scope)
        seen[old.step, change] += 1
        count = seen[old.step, change]
        yield Mutant(function, old, new, change if count == 1 else f"{change} #{count}")


def with_node(function: n.Function, old: n.Node, new: n.Node) -> n.Function:
    """The types that a changed test had narrowed no longer follow from it, so they become obligations."""
    doubted = set(_narrowed_by(old.test if isinstance(old, n.If) else old))

    def changed(node: Any) -> Any:
        return new if node is old else map_children(node, changed)

    def checked(node: Any) -> Any:
        match node:
            case n.Variable(name) if name in doubted and node.type.kind in _CHECKED:
                problem = f"{name} must be {t.described(node.type)}"
                return n.Expect(node, node.type, problem, type=node.type, step=node.step, source=node.source)
            case n.Assign(n.Variable(), value):
                return replace(node, value=checked(value))
            case n.For(_, collection, body):
                return replace(node, collection=checked(collection), body=tuple(map(checked, body)))
        return map_children(node, checked)

    body = map(changed, function.body)
    return replace(function, body=tuple(map(checked, body) if doubted else body))


def _narrowed_by(test: object) -> Iterator[str]:
    for node in find(test, n.Primitive):
        match node:
            case n.Primitive(Op.IS_A, (n.Variable(name), *_)):
                yield name
            case n.Primitive(_, (n.Variable(name), n.Constant(Word()))):
                yield name


def _describe(old: Any, new: Any, scope: Scope) -> str:
    match old:
        case n.If():
            return "the check is removed"
        case n.Intrinsic(effect):
            return f"{effect.name} → {new.effect.name}".lower()
        case n.Jump(word):
            return f"{word} → {new.word}"
        case n.Primitive(Op.AND | Op.OR as op, parts):
            kept = (new,) if new in parts else new.arguments
            dropped = [described(part, scope) for part in parts if part not in kept]
            return f"without {dropped[0]}" if dropped else f"{op.value} → {getattr(new, 'op', op).value}"
    return f"{described(old, scope)} → {described(new, scope)}"
