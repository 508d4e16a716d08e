"""Follows a wrong size back from a shape, through variables and helpers, to the step that worked it out."""

from dataclasses import dataclass
from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Op, flows_in, root_of
from webnn_generator.syntax.walk import walk
from webnn_runtime.errors import Place
from webnn_runtime.numbers import is_number
from webnn_runtime.objects import Dictionary, Interface
from webnn_spec.check.blame.history import History, bare
from webnn_spec.engine.log import Frame, Write


@dataclass(frozen=True)
class Goal:
    """`shape[axis]` should be `size`. Without an axis, the rank or the order is wrong."""

    shape: tuple[Any, ...]
    axis: int | None = None
    size: int = 0
    is_short: bool = False


class Origins:
    def __init__(self, history: History) -> None:
        self.history = history

    def of_variable(self, frame: Frame, name: str, time: int, goal: Goal) -> list[Place] | None:
        """Who put the wrong size into the shape that a variable holds."""
        writes = [w for w in self.history.writes_before(frame, time) if root_of(w.target) == name]
        for later, write in enumerate(writes, 1):
            here, source = write.stack, self.history.source(write)
            before = next((earlier.items for earlier in writes[later:] if earlier.items is not None), ())
            if isinstance(write.target, n.Index):
                if goal.axis is None or write.value == goal.shape[goal.axis]:
                    return self._number(frame, source, write.time, goal) or here
            elif write.items is not None and goal.is_short and (loop := self._idle_loop(write, name, time)):
                return loop
            elif write.items is not None and self.history.assignment(write):
                return self._list(frame, source, write.time, goal) or here
            elif write.items is not None and (goal.axis is None or len(before) <= goal.axis):
                return self._number(frame, source, write.time, goal) or here
        return None

    def _idle_loop(self, last: Write, name: str, time: int) -> list[Place] | None:
        """The last step taken in a later loop that could have added to a list, and did not."""
        frame = last.frame
        visits = [v for v in frame.visits if v.is_start and last.time < v.time < time]
        for visit in reversed(visits):
            loops = tuple(loop for loop in self.history.function(frame).all(n.For) if loop.step == visit.step)
            if any(changed == name for changed, _ in flows_in(walk(loops))):
                inside = [v.step for v in visits if f"{v.step}.".startswith(f"{visit.step}.")]
                return frame.stack(inside[-1])
        return None

    def _list(self, frame: Frame, source: n.Expr | None, time: int, goal: Goal) -> list[Place] | None:
        match source := source and bare(source):
            case n.Variable(name):
                return self.of_variable(frame, name, time, goal)
            case n.Primitive(Op.CLONE, (original,)) if isinstance(bare(original), n.Variable):
                return self._list(frame, original, time, goal)
            case n.ListOf(items) if goal.axis is not None and goal.axis < len(items):
                return self._number(frame, items[goal.axis], time, goal)
            case n.Call(_, arguments) if callee := self.history.callee(frame, source, time):
                if isinstance(callee.result, Interface | Dictionary):
                    return self._list(frame, arguments[-1] if arguments else None, time, goal)
                return self._list(callee, self.history.returned(callee), callee.end, goal) or callee.stack()
        return None

    def _number(self, frame: Frame, source: n.Expr | None, time: int, goal: Goal) -> list[Place] | None:
        """The step that worked a number out, or None if it was only copied from an argument."""
        match source := source and bare(source):
            case n.Variable() if goal.axis is not None and (
                write := self.history.last_write(frame, source, time)
            ):
                value, assignment = self.history.source(write), self.history.assignment(write)
                if assignment and isinstance(assignment.target, n.ListOf):
                    item = Goal(goal.shape, assignment.places.index(source), goal.size)
                    return self._list(frame, value, write.time, item)
                is_worked_out = isinstance(value, n.Primitive | n.Conditional)
                here = write.stack if is_worked_out else None
                return self._number(frame, value, write.time, goal) or here
            case n.Primitive(Op.FLOOR | Op.CEIL, (inner,)):
                write = self.history.last_write(frame, bare(inner), time)
                if write and is_number(write.value) and abs(write.value - goal.size) >= 1:
                    return self._number(frame, inner, time, goal)
            case n.Call() if callee := self.history.callee(frame, source, time):
                return self._number(callee, self.history.returned(callee), callee.end, goal) or callee.stack()
        return None
