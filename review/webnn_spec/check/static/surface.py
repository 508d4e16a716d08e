"""An algorithm as a flat list of statements, each knowing the branches and loops around it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.walk import find, rewrite, walk
from webnn_spec.check.finding import Location

T = TypeVar("T")


@dataclass(frozen=True)
class Block:
    """What `head` governs. A deferred block runs later, or can be cut short."""

    kind: Literal["if", "else", "loop", "deferred"]
    head: Statement

    @property
    def condition(self) -> x.Expr | None:
        """What holds as the block is entered."""
        if not isinstance(self.head.action, a.If):
            return None
        condition = self.head.action.condition
        return condition if self.kind == "if" else x.Not(condition)


@dataclass(frozen=True, eq=False)
class Statement:
    """One action without its body. `position` is its index in the order of the text."""

    algorithm: str
    step: a.Step
    action: a.Action
    blocks: tuple[Block, ...]
    position: int

    @cached_property
    def nodes(self) -> list[Any]:
        return list(walk(self.action))

    def find(self, kind: type[T]) -> list[T]:
        return [node for node in self.nodes if isinstance(node, kind)]

    @property
    def location(self) -> Location:
        return Location(self.step.span, self.algorithm, self.step.number)

    @property
    def loops(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "loop"]

    @property
    def is_refusal(self) -> bool:
        match self.action:
            case a.Throw() | a.Return(x.Rejected() | x.FAILURE):
                return True
        return False

    @property
    def is_exit(self) -> bool:
        return isinstance(self.action, a.Throw | a.Return | a.Jump) and self.action != a.Jump("nothing")

    def blocks_beyond(self, other: Statement) -> tuple[Block, ...]:
        """The blocks around this statement that are not also around `other`."""
        shared = sum(mine == theirs for mine, theirs in zip(self.blocks, other.blocks, strict=False))
        return self.blocks[shared:]

    def can_precede(self, other: Statement) -> bool:
        if self.loops[:1] and self.loops[:1] == other.loops[:1]:
            return True
        mine, theirs = self.blocks_beyond(other), other.blocks_beyond(self)
        are_alternatives = bool(mine and theirs) and mine[0].head is theirs[0].head
        return self.position < other.position and not are_alternatives


def statements_of(algorithm: Algorithm) -> list[Statement]:
    """`algorithm` must be resolved."""
    flattener = _Flattener(algorithm.name)
    flattener.add(_actions(algorithm.steps), ())
    return flattener.statements


def with_action(statements: Iterable[Statement], kind: type[T]) -> Iterator[tuple[Statement, T]]:
    return ((statement, statement.action) for statement in statements if isinstance(statement.action, kind))


def _actions(steps: Sequence[a.Step]) -> list[tuple[a.Step, a.Action]]:
    return [(step, action) for step in steps for action in step.clause]


class _Flattener:
    def __init__(self, algorithm: str) -> None:
        self.statements: list[Statement] = []
        self._algorithm = algorithm

    def add(self, actions: Iterable[tuple[a.Step, a.Action]], blocks: tuple[Block, ...]) -> Statement | None:
        """Returns the statement that an "Otherwise" after these actions would answer."""
        last: Statement | None = None
        for step, action in actions:
            if isinstance(action, a.Substeps):
                self.add(_actions(step.substeps), blocks)
            elif isinstance(action, a.Otherwise):
                inner = (*last.blocks, Block("else", last)) if last else blocks
                self._append(step, a.Otherwise(()), inner)
                last = self.add(((step, part) for part in action.body), inner)
            else:
                last = self._add_with_body(step, action, blocks)
        return last

    def _append(self, step: a.Step, action: a.Action, blocks: tuple[Block, ...]) -> Statement:
        self.statements.append(Statement(self._algorithm, step, action, blocks, len(self.statements)))
        return self.statements[-1]

    def _add_with_body(self, step: a.Step, action: a.Action, blocks: tuple[Block, ...]) -> Statement:
        kind: Literal["if", "loop", "deferred"] = "deferred"
        body: Sequence[a.Action] = ()
        if isinstance(action, a.If | a.ForEach | a.ForEachInstance | a.While):
            kind, body = "if" if isinstance(action, a.If) else "loop", action.body
            action = replace(action, body=())
        elif isinstance(action, a.Enqueue | a.AbortWhen | a.Unparsed):
            body = (a.Substeps(),)
        elif closure := next(find(action, x.Closure), None):
            body = closure.body
            action = rewrite(action, lambda node: x.Closure(()) if isinstance(node, x.Closure) else node)
        head = self._append(step, action, blocks)
        self.add(((step, part) for part in body), (*blocks, Block(kind, head)))
        return head
