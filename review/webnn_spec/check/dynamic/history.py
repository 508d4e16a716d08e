"""Finds the step to blame for what a call does, in a backward slice of its log."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Op
from webnn_runtime.errors import Place, SpecError
from webnn_runtime.numbers import is_number
from webnn_runtime.objects import Dictionary, Interface, folded
from webnn_runtime.roles import shape_of
from webnn_spec.check.places import is_definition
from webnn_spec.engine.log import Frame, Log, Visit, Write
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import Caller

# The steps under way, with the one to blame last.
Stack = list[Place]

_CALCULATING = (*n.ARITHMETIC, Op.MIN, Op.MAX, Op.SUM, Op.PRODUCT)


class History(Log):
    """The log of one call. Each write has `watched` the operands that the call has changed so far."""

    def __init__(self, caller: Caller, call: Call) -> None:
        self._stage, self._core = caller.stage(call), caller.reference.core
        super().__init__(caller.reference, self._stage.changed)
        self.results: list[Any] = []
        with suppress(SpecError):
            self.results = caller.perform(call, self._stage, self)

    @cached_property
    def slice(self) -> list[Visit]:
        """The steps on which the end of the call depends, latest first."""
        return [visit for frame in self.roots[:1] for visit in self._slice_of(frame)]

    @property
    def visits(self) -> list[Visit]:
        """A call that should have been refused depends on every step that let it pass."""
        return sorted((visit for frame in self.frames for visit in frame.visits), key=lambda v: -v.time)

    def ending(self) -> Stack:
        """The last step of the algorithm that does the method's work."""
        frames = [frame for frame in self.frames if self._makes_operator(frame)] or self.frames[:1]
        return frames[-1].stack() if frames else []

    def start(self) -> Stack:
        return [*(stack := self.ending())[:-1], *(Place(place.algorithm, "1") for place in stack[-1:])]

    def creation(self, output: int = 0) -> Stack:
        results = self.results[output : output + 1]
        return self._first(lambda write: any(write.value is result for result in results))

    def operator(self) -> Stack:
        return self._first(lambda write: any(write.value is vars(r).get("_operator") for r in self.results))

    def option(self, name: str) -> Stack:
        """The step that last set a member of the options."""
        fields = (w for w in self._writes if isinstance(w.target, n.Field))
        return next(
            (w.stack for w in fields if folded(vars(w.target)["name"]) == folded(name)), self.operator()
        )

    def changed_argument(self) -> Stack:
        # An item is reported before it is set, so the change may show only with the next write.
        at = next((at for at, write in enumerate(self.writes) if write.watched), len(self.writes))
        parts = (w for w in self.writes[max(at - 1, 0) : at + 1] if not isinstance(w.target, n.Variable))
        return next((write.stack for write in parts), self.creation())

    def data_type(self, name: str) -> Stack:
        named = (
            write.stack for write in self._writes if isinstance(write.value, str) and write.value == name
        )
        return next(named, self._first(lambda write: shape_of(write.value) is not None))

    def shape(self, shape: tuple[Any, ...], wrong: Any = None) -> Stack:
        """The step that calculated the `wrong` size or put it in place, or else that made the shape."""

        def is_wrong(value: Any) -> bool:
            return bool(abs(value - wrong) < 1 if is_number(value) and is_number(wrong) else value == wrong)

        placing, carriers, frame = list[Write](), set[str](), None
        for write in self._writes if wrong is not None else ():
            if (own := _writes_in(frame, write)) and carriers.isdisjoint(n.root_of(w.target) for w in own):
                continue
            if isinstance(write.target, n.Field) and write.items is None:
                continue  # an option that happens to have that value
            nodes = partial(self._nodes, write.frame, write.step)
            is_item = is_wrong(write.items[-1] if write.items else write.value) and not nodes(n.For)
            if is_item and any(node.op in _CALCULATING for node in nodes(n.Primitive)):
                return write.stack
            is_unpacked = any(len(one.places) > 1 for one in nodes(n.Assign))  # which only names each size
            placing += [write] * (is_item and not shape_of(write.value) and not is_unpacked)
            is_copied = (
                is_item and write.items is None and isinstance(write.target, n.Variable) and nodes(n.Index)
            )
            if not is_copied and (is_item or any(map(is_wrong, write.items or ()))):
                frame, carriers = write.frame, carriers | {variable.name for variable in nodes(n.Variable)}
        lists = (w for w in self._writes if isinstance(w.target, n.Variable) and isinstance(w.value, list))
        placing += [write for write in lists if write.items == shape]
        return placing[0].stack if placing else self._first(lambda write: write.items == shape)

    def _slice_of(self, frame: Frame) -> Iterator[Visit]:
        """A step counts if it may set a needed variable, also where it did not, or may skip others."""
        function, needed, steps = self._core.functions[frame.algorithm.name], set[str](), {frame.step}
        setting = {(n.root_of(t), t.step) for one in function.all(n.Assign) for t in one.places}
        setting |= {(name, value.step) for name, value in function.flows}
        leaving = {one.step for one in (*function.all(n.Jump), *function.all(n.Return))}
        for visit in reversed(frame.visits):
            steps |= {step for name, step in setting if name in needed} | leaving
            if any(f"{step}.".startswith(f"{visit.step}.") for step in steps):
                needed |= {variable.name for variable in self._nodes(frame, visit.step, n.Variable)}
                for callee in reversed(visit.calls):
                    yield from self._slice_of(callee)
                yield visit

    @cached_property
    def _writes(self) -> list[Write]:
        """Latest first. A helper that only wraps its arguments in an object is never to blame."""
        frames = {
            frame
            for frame in self.frames
            if not is_definition(frame.algorithm)
            and (self._makes_operator(frame) or not isinstance(frame.result, Dictionary | Interface))
        }
        frames.update(self.roots)
        writes = (write for visit in self.slice if visit.frame in frames for write in visit.writes)
        given = [*self._stage.operands.values()]
        own = (w for w in writes if not any(w.value is operand for operand in given))
        # A list that a helper has returned is that helper's doing.
        returned = {(id(frame.result), frame.end) for frame in frames if isinstance(frame.result, list)}
        return sorted((w for w in own if (id(w.value), w.time) not in returned), key=lambda w: -w.time)

    def _first(self, holds: Callable[[Write], bool]) -> Stack:
        return next((write.stack for write in reversed(self._writes) if holds(write)), self.ending())

    def _nodes(self, frame: Frame, step: str, kind: type[Any]) -> list[Any]:
        return [node for node in self._core.functions[frame.algorithm.name].all(kind) if node.step == step]

    def _makes_operator(self, frame: Frame) -> bool:
        effects = self._core.functions[frame.algorithm.name].all(n.Intrinsic)
        return any(one.effect is n.Effect.NEW_OPERATOR for one in effects)


def _writes_in(frame: Frame | None, write: Write) -> list[Write]:
    """The write itself if it is the frame's, or else those of the frame's step that called its helper."""
    inner, writes = write.frame, [write]
    while inner is not frame and (caller := inner.caller):
        inner, writes = caller.frame, caller.writes
    return writes if inner is frame else []
