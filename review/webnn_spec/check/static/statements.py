"""A function of the core as a flat list of statements, each knowing the branches and loops around it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Effect, Reason, Word
from webnn_generator.syntax.walk import rewrite, walk

T = TypeVar("T")

FAILURE = n.Constant(Word.FAILURE)
_HIDING = (Reason.UNPARSED, Reason.UNKNOWN_TERM, Reason.STRUCTURE, Reason.MISFIT, Reason.NO_ANTECEDENT)


@dataclass(frozen=True)
class Block:
    """What `head` governs. A task runs later."""

    kind: Literal["if", "else", "loop", "task"]
    head: Statement


@dataclass(frozen=True, eq=False)
class Statement:
    """`node` is without its bodies, and `nodes` are all that it holds. `position` is its index."""

    algorithm: str
    node: n.Statement
    nodes: list[Any]
    blocks: tuple[Block, ...]
    position: int

    @property
    def step(self) -> str:
        return self.node.step

    def find(self, kind: type[T]) -> list[T]:
        return list(self._by_class.get(kind, ()))

    @cached_property
    def _by_class(self) -> dict[type, list[Any]]:
        found = defaultdict(list)
        for node in self.nodes:
            found[type(node)].append(node)
        return found

    def effects(self, *wanted: Effect) -> list[n.Intrinsic]:
        return [node for node in self.find(n.Intrinsic) if node.effect in wanted]

    @cached_property
    def bound(self) -> list[n.Variable]:
        """The variables that it gives a value."""
        node = self.node
        places = node.places if isinstance(node, n.Assign) else getattr(node, "variables", ())
        return [place for place in places if isinstance(place, n.Variable)]

    @property
    def loops(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "loop"]

    @property
    def is_refusal(self) -> bool:
        match self.node:
            case n.Throw() | n.Return(n.Intrinsic(Effect.REJECTED) | n.Constant(Word.FAILURE)):
                return True
        return False

    @property
    def is_exit(self) -> bool:
        return isinstance(self.node, n.Throw | n.Return | n.Jump) or bool(self.effects(Effect.RETHROW))

    def blocks_beyond(self, other: Statement) -> tuple[Block, ...]:
        """The blocks around this statement that are not also around `other`."""
        shared = sum(mine == theirs for mine, theirs in zip(self.blocks, other.blocks, strict=False))
        return self.blocks[shared:]


def statements_of(function: n.Function) -> list[Statement]:
    statements: list[Statement] = []

    def add(body: n.Block, blocks: tuple[Block, ...]) -> None:
        for node in body:
            inner: list[tuple[Any, n.Block]] = []
            match node:
                case n.Begin() | n.Stuck(Reason.ASSERTION | Reason.NO_RESULT):
                    continue
                case n.Attempt():
                    add(node.body, blocks)
                    continue
                case n.If(_, then, otherwise):
                    node, inner = replace(node, then=(), otherwise=()), [("if", then), ("else", otherwise)]
                case n.For() | n.While():
                    node, inner = replace(node, body=()), [("loop", node.body)]
            nodes = list(walk(node))
            if any(isinstance(part, n.Task | n.Expect) for part in nodes):
                inner[:0] = [("task", part.body) for part in nodes if isinstance(part, n.Task)][:1]
                nodes = list(walk(node := rewrite(node, _bare)))
            statements.append(head := Statement(function.name, node, nodes, blocks, len(statements)))
            for kind, steps in inner:
                add(steps, (*blocks, Block(kind, head)))

    add(function.body, ())
    return statements


def _bare(node: Any) -> Any:
    return node.value if isinstance(node, n.Expect) else n.Task(()) if isinstance(node, n.Task) else node


def with_node(statements: Iterable[Statement], kind: type[T]) -> Iterator[tuple[Statement, T]]:
    return ((statement, statement.node) for statement in statements if isinstance(statement.node, kind))


def set_once(statements: list[Statement], inputs: Iterable[n.Expr]) -> Iterator[tuple[n.Variable, n.Expr]]:
    """Each variable that one step sets and none changes, with its value. `inputs` have a value already."""
    writes = Counter([*inputs, *(variable for statement in statements for variable in statement.bound)])
    writes.update(change.arguments[0] for s in statements for change in s.effects(*n.CHANGES))
    for _, assignment in with_node(statements, n.Assign):
        if isinstance(assignment.target, n.Variable) and writes[assignment.target] == 1:
            yield assignment.target, assignment.value


def has_gaps(statements: Iterable[Statement]) -> bool:
    """What seems to be missing may stand in a step that cannot be read, which is reported by itself."""
    return any(node.reason in _HIDING for statement in statements for node in statement.find(n.Stuck))


def given(root: T, function: n.Function, arguments: tuple[n.Expr, ...]) -> T:
    """A part of a function, with a call's arguments in the place of its parameters."""
    values = dict(zip((parameter.name for parameter in function.parameters), arguments, strict=False))
    return rewrite(root, lambda node: values.get(node.name, node) if isinstance(node, n.Variable) else node)
