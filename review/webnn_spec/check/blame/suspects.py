"""Finds the step that caused a symptom, in the history of the call that shows it."""

from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_runtime.infra import FAILURE
from webnn_runtime.numbers import is_integer
from webnn_runtime.objects import Dictionary, folded
from webnn_runtime.roles import shape_of
from webnn_spec.check.blame.history import History
from webnn_spec.check.blame.origins import Goal, Origins
from webnn_spec.check.blame.places import is_definition, makes_operator
from webnn_spec.engine.log import Frame, Write


class Suspects:
    """Each method gives a stack of places, with the cause last."""

    def __init__(self, history: History) -> None:
        self.history = history
        self._model = history.reference.spec.resolved

    def creation(self, output: int = 0) -> list[Place]:
        """The step that makes an output, before which a missing check belongs."""
        write = self._creating(output)
        return write.stack if write else self.ending()

    def ending(self) -> list[Place]:
        """The last step that ran in the algorithm that does the operator's work."""
        frames = [frame for frame in self.history.frames if self._is_operators(frame)] or self.history.frames[
            :1
        ]
        return frames[-1].stack() if frames else []

    def start(self) -> list[Place]:
        return [*(stack := self.ending())[:-1], *(Place(place.algorithm, "1") for place in stack[-1:])]

    def rejection(self) -> list[Place]:
        """The step that throws, or the step of a helper whose failure it passes on."""
        stack = self.ending()
        for frame in self.history.frames:
            has_failed = (frame.result is FAILURE or frame.result is False) and not is_definition(
                frame.algorithm
            )
            if has_failed and frame.stack()[:-1] == stack:
                return frame.stack()
        return stack

    def operator(self) -> list[Place]:
        writes = (
            write
            for write in self.history.writes
            if any(
                one.effect is n.Effect.NEW_OPERATOR for one in find(self.history.source(write), n.Intrinsic)
            )
        )
        return next((write.stack for write in writes), self.ending())

    def inputs(self) -> list[Place]:
        writes = (
            w for w in self.history.writes if isinstance(w.target, n.Field) and w.target.name == "inputs"
        )
        return next((write.stack for write in writes), self.operator())

    def option(self, attribute: str, *, is_given: bool) -> list[Place]:
        """The step that last set a member of the options, or the helper that converted a given value."""
        for write in reversed(self.history.writes):
            if isinstance(write.target, n.Field) and folded(write.target.name) == folded(attribute):
                source = self.history.source(write)
                callee = isinstance(source, n.Call) and self.history.callee(write.frame, source, write.time)
                return callee.stack() if callee and is_given else write.stack
        return self.operator()

    def changed_argument(self) -> list[Place]:
        writes = self.history.writes
        # An item is reported before it is set, so the change may show only with the next write.
        changed = next((at for at, write in enumerate(writes) if write.watched), len(writes))
        setting = (
            w for w in writes[max(changed - 1, 0) : changed + 1] if not isinstance(w.target, n.Variable)
        )
        return next((write.stack for write in setting), self.creation())

    def sharing(self) -> Place | None:
        """The step that gives another object an argument's own descriptor or shape."""
        operands = self.history.stage.operands.values()
        shared = [
            *(vars(operand)[operand.__roles__.descriptor] for operand in operands),
            *map(shape_of, operands),
        ]
        members = (write for write in self.history.writes if isinstance(write.target, n.Field))
        return next((write.stack[-1] for write in members if any(write.value is own for own in shared)), None)

    def bad_result(self) -> list[Place]:
        """For a result that is no operand, or whose shape holds what is no integer."""
        returning = [frame for frame in self.history.frames if frame.result is FAILURE]
        if returning and self.history.frames[0].result is FAILURE:
            return self.ending()
        for write in self.history.writes:
            if write.items and any(isinstance(item, list) for item in write.items):
                return write.stack
        for output, result in enumerate(self.history.results):
            shape = shape_of(result)
            if isinstance(shape, list) and not all(map(is_integer, shape)):
                return self.shape(
                    output, tuple(shape), tuple(size if is_integer(size) else 0 for size in shape)
                )
        return self.creation()

    def data_type(self, output: int) -> list[Place]:
        write = self._creating(output)
        while write and (earlier := self._descriptor_in(write)):
            write = earlier
        return write.stack if write else self.ending()

    def shape(self, output: int, actual: tuple[Any, ...], expected: tuple[int, ...]) -> list[Place]:
        write = self._creating(output)
        if write is None:
            return self.ending()
        is_comparable = len(actual) == len(expected) and sorted(map(str, actual)) != sorted(
            map(str, expected)
        )
        axis = next(
            (at for at, pair in enumerate(zip(actual, expected, strict=False)) if pair[0] != pair[1]), 0
        )
        goal = (
            Goal(actual, axis, expected[axis])
            if is_comparable
            else Goal(actual, is_short=len(actual) < len(expected))
        )
        later = (w for w in self.history.writes if w.frame is write.frame and w.time > write.time)
        end = next((w.time for w in later if w.target == write.target), write.frame.end)
        name = write.target.name if isinstance(write.target, n.Variable) else ""
        return Origins(self.history).of_variable(write.frame, name, end, goal) or write.stack

    def _creating(self, output: int) -> Write | None:
        results = self.history.results[output : output + 1]
        writes = (write for write in self.history.writes if any(write.value is r for r in results))
        return next((w for w in writes if w.frame.caller is None or self._is_operators(w.frame)), None)

    def _descriptor_in(self, write: Write) -> Write | None:
        for variable in find(self.history.source(write), n.Variable):
            earlier = self.history.last_write(write.frame, variable, write.time)
            if earlier and isinstance(earlier.value, Dictionary):
                return earlier
        return None

    def _is_operators(self, frame: Frame) -> bool:
        return not is_definition(frame.algorithm) and makes_operator(self._model, frame.algorithm.name)
