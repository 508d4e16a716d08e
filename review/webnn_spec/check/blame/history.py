"""Everything that one call did, kept so that a wrong value can be followed back to its step."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.walk import find, walk
from webnn_runtime.errors import SpecError
from webnn_spec.check.blame.places import is_definition
from webnn_spec.engine.log import Frame, Log, Write
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Caller


class History(Log):
    """Each write has `watched` the operands that the call has changed so far."""

    def __init__(self, caller: Caller, call: Call) -> None:
        self.stage = caller.stage(call)
        super().__init__(caller.reference, self.stage.changed)
        self.results: list[Any] = []
        with suppress(SpecError):
            self.results = caller.perform(call, self.stage, self)

    def writes_before(self, frame: Frame, time: int) -> Iterator[Write]:
        """Latest first."""
        return (write for write in reversed(self.writes) if write.frame is frame and write.time < time)

    def last_write(self, frame: Frame, variable: x.Expr, time: int) -> Write | None:
        return next((w for w in self.writes_before(frame, time) if w.target == variable), None)

    def callee(self, frame: Frame, call: x.Invoke, time: int) -> Frame | None:
        for callee in reversed(self.frames):
            is_called = callee.caller and callee.caller.frame is frame
            if is_called and callee.start < time and callee.algorithm.name == call.algorithm:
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
