"""The log of a run: each algorithm, step, test and assignment, in order. Traces and blame both read it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from webnn_generator.core.nodes import Expr
from webnn_generator.syntax.document import Algorithm
from webnn_runtime.describing import describe
from webnn_runtime.errors import Place
from webnn_runtime.probe import COMPARISONS, Listener
from webnn_runtime.roles import shape_of
from webnn_spec.engine.reference import Reference

MAX_EVENTS = 50_000


@dataclass(eq=False)
class Frame:
    """One run of an algorithm, or of the steps that it has queued. `step` is the last one that it started.

    Values change later on, so `shown` and `shown_result` hold what they were like at the time.
    """

    algorithm: Algorithm
    caller: "Visit | None"
    start: int
    arguments: tuple[Any, ...] = ()
    shown: tuple[str, ...] = ()
    is_queued: bool = False
    visits: list["Visit"] = field(default_factory=list)
    step: str = ""
    end: int = 0
    result: Any = None
    shown_result: str | None = None
    error: BaseException | None = None

    def stack(self, step: str | None = None) -> list[Place]:
        """The steps under way at one of its own, by default the last. The innermost is last."""
        outer = self.caller.frame.stack(self.caller.step) if self.caller else []
        return [*outer, Place(self.algorithm.name, self.step if step is None else step)]


@dataclass(eq=False)
class Visit:
    """A step. That of a loop comes again for each item, but is started once."""

    frame: Frame
    step: str
    time: int
    is_start: bool
    calls: list[Frame] = field(default_factory=list)
    tests: list[tuple[str, bool]] = field(default_factory=list)
    taken: bool | None = None
    writes: list["Write"] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Write:
    """`items` is a copy of the list or the shape that `value` had just then."""

    frame: Frame
    step: str
    time: int
    target: Expr
    value: Any
    shown: str
    items: tuple[Any, ...] | None
    watched: Any

    @property
    def stack(self) -> list[Place]:
        return self.frame.stack(self.step)


class Log(Listener):
    """`roots` are the frames that were called from outside. Each write keeps what `watch` gave just then."""

    def __init__(self, reference: Reference, watch: Callable[[], Any] = bool) -> None:
        self.reference, self._sites, self._watch = reference, reference.sites, watch
        self._algorithms = reference.spec.resolved.by_name
        self.roots: list[Frame] = []
        self.frames: list[Frame] = []
        self.writes: list[Write] = []
        self._open: list[Frame] = []
        self._queued: Frame | None = None
        self._time = 0

    @property
    def is_cut_short(self) -> bool:
        return self._time > MAX_EVENTS

    def enter(self, site: int, arguments: tuple[Any, ...]) -> None:
        algorithm = self._algorithms[self._sites[site].algorithm]
        self._queued = self._queued if algorithm.kind == "helper" else None
        outer = self._open[-1] if self._open else self._queued
        caller = outer.visits[-1] if outer and outer.visits else None
        self._time += 1
        self._open.append(frame := Frame(algorithm, caller, self._time, arguments))
        if not self.is_cut_short:
            frame.shown = tuple(map(describe, arguments))
            self._add(frame)

    def leave(self, result: Any, error: BaseException | None) -> None:
        frame = self._open.pop()
        frame.result, frame.error, frame.end = result, error, self._time + 1
        frame.shown_result = None if error else describe(result)

    def step(self, site: int) -> None:
        if visit := self._visit(site, is_start=True):
            visit.frame.step = visit.step

    def branch(self, site: int, value: Any) -> bool:
        if visit := self._visit(site):
            visit.taken = bool(value)
        return bool(value)

    def compare(self, site: int, left: Any, relation: str, right: Any) -> bool:
        holds = bool(COMPARISONS[relation](left, right))
        if visit := self._visit(site):
            visit.tests.append((f"{describe(left)} {relation} {describe(right)}", holds))
        return holds

    def assign(self, site: int, value: Any) -> Any:
        if visit := self._visit(site):
            listed = value if isinstance(value, list) else shape_of(value)
            items, target = tuple(listed) if isinstance(listed, list) else None, self._sites[site].core
            write = Write(
                visit.frame, visit.step, self._time, target, value, describe(value), items, self._watch()
            )
            visit.writes.append(write)
            self.writes.append(write)
        return value

    def _add(self, frame: Frame) -> None:
        self.frames.append(frame)
        (frame.caller.calls if frame.caller else self.roots).append(frame)

    def _visit(self, site: int, *, is_start: bool = False) -> Visit | None:
        self._time += 1
        if self.is_cut_short:
            return None
        place = self._sites[site]
        if self._open and self._open[-1].algorithm.name == place.algorithm:
            frame = self._open[-1]
        elif self._queued and self._queued.algorithm.name == place.algorithm:
            frame = self._queued
        else:
            self._add(frame := Frame(self._algorithms[place.algorithm], None, self._time, is_queued=True))
            self._queued = frame
        if is_start or not frame.visits or frame.visits[-1].step != place.step:
            frame.visits.append(Visit(frame, place.step, self._time, is_start))
        return frame.visits[-1]
