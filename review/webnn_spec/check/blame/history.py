"""Everything that one call did, kept so that a wrong value can be followed back to its step."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from webnn_generator.core import nodes as n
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

    def last_write(self, frame: Frame, variable: n.Expr, time: int) -> Write | None:
        return next((w for w in self.writes_before(frame, time) if bare(w.target) == variable), None)

    def callee(self, frame: Frame, call: n.Call, time: int) -> Frame | None:
        for callee in reversed(self.frames):
            is_called = callee.caller and callee.caller.frame is frame
            if is_called and callee.start < time and callee.algorithm.name == call.function:
                return None if is_definition(callee.algorithm) else callee
        return None

    def function(self, frame: Frame) -> n.Function:
        return self.reference.package.layout.core.functions[frame.algorithm.name]

    def assignment(self, write: Write) -> n.Assign | None:
        """None if the write is a change of a collection, or a loop's next item."""
        assignments = self.function(write.frame).all(n.Assign)
        return next(
            (one for one in assignments if one.step == write.step and write.target in one.places), None
        )

    def source(self, write: Write) -> n.Expr | None:
        """The value that was assigned, or the item that was put in."""
        if assignment := self.assignment(write):
            return bare(assignment.value)
        changes = (one for one in self.function(write.frame).all(n.Intrinsic) if one.effect in n.CHANGES)
        own = (one for one in changes if one.step == write.step and one.arguments[:-1][:1] == (write.target,))
        return next((bare(change.arguments[-1]) for change in own), None)

    def returned(self, frame: Frame) -> n.Expr | None:
        return next((one.value for one in self.function(frame).all(n.Return) if one.step == frame.step), None)


def bare(value: n.Expr) -> n.Expr:
    """Without the check of its kind."""
    return bare(value.value) if isinstance(value, n.Expect) else value
