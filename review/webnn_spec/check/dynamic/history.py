"""Everything that one call did, kept so that a wrong value can be followed back to its step."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.walk import find, walk
from webnn_runtime.errors import Place, SpecError
from webnn_runtime.objects import Dictionary
from webnn_runtime.probe import Listener
from webnn_spec.check.dynamic.places import is_definition
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Caller


@dataclass(eq=False)
class Frame:
    """One run of an algorithm. `step` is the last one that it started."""

    algorithm: Algorithm
    caller: "Frame | None"
    called_at: str
    start: int
    end: int = 0
    step: str = ""
    result: Any = None

    def place(self, step: str) -> Place:
        return Place(self.algorithm.name, step)

    def stack(self, step: str) -> list[Place]:
        """Innermost last."""
        return [*(self.caller.stack(self.called_at) if self.caller else []), self.place(step)]


@dataclass(frozen=True, eq=False)
class Write:
    """`items` is a copy of the list or the shape that `value` had just then."""

    frame: Frame
    step: str
    time: int
    target: x.Expr
    value: Any
    items: tuple[Any, ...] | None
    has_changed_argument: bool

    @property
    def place(self) -> Place:
        return self.frame.place(self.step)


@dataclass(frozen=True, eq=False)
class Visit:
    frame: Frame
    step: str
    time: int


@dataclass(eq=False)
class History(Listener):
    caller: Caller
    call: Call
    frames: list[Frame] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    visits: list[Visit] = field(default_factory=list)
    results: list[Any] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._sites = self.caller.reference.sites
        self._clock = count(1)
        self._open: list[Frame] = []
        self.stage = self.caller.stage(self.call)
        with suppress(SpecError):
            self.results = self.caller.perform(self.call, self.stage, self)

    def enter(self, site: int, arguments: tuple[Any, ...]) -> None:
        caller = self._open[-1] if self._open else None
        frame = Frame(self._sites[site].node, caller, caller.step if caller else "", next(self._clock))
        self._open.append(frame)
        self.frames.append(frame)

    def leave(self, site: int, result: Any, error: BaseException | None) -> None:
        frame = self._open.pop()
        frame.result, frame.end = result, next(self._clock)

    def step(self, site: int) -> None:
        if self._open:
            self._open[-1].step = self._sites[site].step
            self.visits.append(Visit(self._open[-1], self._sites[site].step, next(self._clock)))

    def assign(self, site: int, value: Any) -> None:
        if self._open:
            where, is_changed = self._sites[site], bool(self.stage.changed())
            time = next(self._clock)
            self.writes.append(
                Write(self._open[-1], where.step, time, where.node, value, _items(value), is_changed)
            )

    def writes_before(self, frame: Frame, time: int) -> Iterator[Write]:
        """Latest first."""
        return (write for write in reversed(self.writes) if write.frame is frame and write.time < time)

    def last_write(self, frame: Frame, variable: x.Expr, time: int) -> Write | None:
        return next((w for w in self.writes_before(frame, time) if w.target == variable), None)

    def callee(self, frame: Frame, call: x.Invoke, time: int) -> Frame | None:
        for callee in reversed(self.frames):
            if callee.caller is frame and callee.start < time and callee.algorithm.name == call.algorithm:
                return None if is_definition(callee.algorithm) else callee
        return None

    def action(self, write: Write) -> a.Assign | a.Change | None:
        step = write.frame.algorithm.step(write.step)
        for node in walk(step.clause if step else ()):
            match node:
                case a.Assign(x.ListOf(targets)) if write.target in targets:
                    return node
                case a.Assign(write.target) | a.Change(_, write.target):
                    return node
        return None

    def source(self, write: Write) -> x.Expr | None:
        action = self.action(write)
        return action.item if isinstance(action, a.Change) else action.value if action else None

    def is_change(self, write: Write) -> bool:
        return not isinstance(self.action(write), a.Assign)

    def unpacked(self, write: Write) -> tuple[x.Expr, ...]:
        action = self.action(write)
        return (
            action.target.items
            if isinstance(action, a.Assign) and isinstance(action.target, x.ListOf)
            else ()
        )

    def returned(self, frame: Frame) -> x.Expr | None:
        step = frame.algorithm.step(frame.step)
        return next((action.value for action in find(step.clause if step else (), a.Return)), None)


def _items(value: Any) -> tuple[Any, ...] | None:
    value = getattr(value, "_descriptor", value)
    value = getattr(value, "shape", None) if isinstance(value, Dictionary) else value
    return tuple(value) if isinstance(value, list) else None
