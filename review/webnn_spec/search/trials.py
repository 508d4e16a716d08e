"""Makes one call on a compiled spec, and says how it went."""

from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import SpecError
from webnn_runtime.graph import graph_of
from webnn_runtime.infra import OrderedSet
from webnn_runtime.objects import folded
from webnn_runtime.probe import Listener
from webnn_runtime.roles import type_and_shape
from webnn_spec.engine.case_values import decode
from webnn_spec.engine.cases import Case, Expectation
from webnn_spec.engine.marks import Marks
from webnn_spec.engine.outcomes import INPUTS, Outcome
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.values import Options, Tagged, Tensor
from webnn_spec.search.calls import BuilderState, Call, output_names

# Enough for a small call, and for the longest list that the steps allow.
_SMALL_ITERATIONS = 3_000
_LARGE_ITERATIONS = 150_000


@dataclass(eq=False, kw_only=True)
class Trial(Outcome):
    """`changed` holds the operands whose descriptor the call has changed, each with what it is now."""

    call: Call
    changed: tuple[tuple[Tensor, Tensor], ...] = ()
    record: Marks = field(default_factory=Marks, repr=False)

    @property
    def is_made(self) -> bool:
        """False if it ended before the call, or for want of memory."""
        return self.stage != INPUTS

    @property
    def is_small(self) -> bool:
        return self.call.is_small and all(output.is_small for output in self.outputs)

    @property
    def covered(self) -> frozenset[tuple[int, bool]]:
        return frozenset(self.record.outcomes)

    @property
    def steps(self) -> frozenset[int]:
        return frozenset(self.record.steps)

    def case(self) -> Case:
        return self.call.case(self.names or 1)


def outcome_of(outputs: tuple[Tensor, ...]) -> Expectation:
    return Outcome(outputs=outputs, names=output_names(len(outputs))).as_json()


@dataclass
class Stage:
    """A call that is ready to be made: its builder, its operands and its arguments as JavaScript has them."""

    builder: Any
    operands: dict[Tensor, Any]
    arguments: list[Any]
    # The data type and the shape that each operand was made with.
    made_with: dict[Tensor, tuple[Any, Any]]

    def changed(self) -> tuple[tuple[Tensor, Tensor], ...]:
        return tuple(
            (tensor, Tensor(str(now[0]), tuple(now[1]) if isinstance(now[1], list) else ()))
            for tensor, operand in self.operands.items()
            if (now := type_and_shape(operand)) != self.made_with[tensor]
        )


class Caller:
    """Builders and operands are made once and used again, since making them takes most of a call's time."""

    def __init__(self, reference: Reference) -> None:
        self.reference, self.api, self.runner = reference, reference.api, Runner(reference.module)
        self.roles = reference.spec.written.roles
        self._builders: dict[bool, Any] = {}
        self._operands: dict[Tensor, tuple[Any, tuple[Any, Any]]] = {}

    @cached_property
    def states(self) -> list[BuilderState]:
        """Those that the spec lets a builder be in."""
        needs: dict[BuilderState, object] = {"open": True, "built": self._flags, "lost": self.roles.destroy}
        return [state for state, means in needs.items() if means]

    def attempt(self, call: Call) -> Trial:
        trial = Trial(call=call)
        try:
            stage = self.stage(call)
            trial.stage = 0
            try:
                trial.outputs = tuple(map(self.runner.tensor_of, self.perform(call, stage, trial.record)))
                trial.names = self.names(call.method, len(trial.outputs))
            finally:
                trial.changed = stage.changed()
        except SpecError as error:
            # Thousands of trials are kept, and a traceback would keep each one's variables alive.
            error.__cause__ = error.__context__ = None
            trial.error = error.with_traceback(None)
        except MemoryError:
            return Trial(MemoryError(), call=call)
        return trial

    def names(self, method: str, count: int | None) -> list[str]:
        """What a case calls the outputs of a method."""
        entry = self.api.operators.get(method)
        members = list(entry.result_names) if entry else []
        return (
            members
            if members and count in (None, len(members))
            else output_names(1 if count is None else count)
        )

    def stage(self, call: Call) -> Stage:
        """Raises what making the builder or an operand raises."""
        with iteration_limit(_SMALL_ITERATIONS):
            context: Any = None if call.builder == "open" else self.runner.new_context()
            builder = self.runner.new_builder(context) if context else self._builder(foreign=False)
            stage = Stage(builder, {}, [], {})
            stage.arguments = self._value(call.arguments, stage)
            if call.builder == "lost":
                self.api.call(context, self.roles.destroy)
            elif call.builder == "built":
                # What build() leaves behind, without its steps: a defect in them must not hide an operator's.
                vars(builder).update(dict.fromkeys(self._flags, True))
        return stage

    def perform(self, call: Call, stage: Stage, listener: Listener | None = None) -> list[Any]:
        """The operands that a call returns."""
        limit = _SMALL_ITERATIONS if call.is_small else _LARGE_ITERATIONS
        try:
            with self.runner.listening(listener), iteration_limit(limit):
                result = self.api.call(stage.builder, call.method, *stage.arguments)
        finally:
            for builder in self._builders.values():
                _forget_inputs(builder)
        return list(self.runner.results(call.method, result).values())

    def can_make(self, tensor: Tensor) -> bool:
        """Whether the spec's own input() takes it, which is what makes an operand valid."""
        return self.attempt(self.making(tensor)).is_accepted

    def making(self, tensor: Tensor) -> Call:
        descriptor = Options.of({self.roles.data_type: tensor.data_type, self.roles.shape: tensor.shape})
        return Call(self.roles.input, ("x", descriptor))

    @cached_property
    def _flags(self) -> list[str]:
        """The attributes of the builder's slots that are true or false."""
        slots = (s for s in self.reference.spec.written.slots if s.interface == self.roles.builder and s.type)
        flags = {folded(slot.name) for slot in slots if slot.type and slot.type.name == "boolean"}
        builder = self.api.interfaces[self.roles.builder]
        return [name for name in getattr(builder, "__annotations__", ()) if folded(name) in flags]

    def _value(self, value: Any, stage: Stage) -> Any:
        kind = type(value)
        if kind is tuple:
            return [self._value(item, stage) for item in value]
        if kind is Tensor:
            if value not in stage.operands:
                stage.operands[value], stage.made_with[value] = self._operand(value, stage.builder)
            return stage.operands[value]
        if kind is Options:
            return {key: self._value(item, stage) for key, item in value.entries}
        return decode({value.tag: value.text} if kind is Tagged else value, {})

    def _operand(self, tensor: Tensor, builder: Any) -> tuple[Any, tuple[Any, Any]]:
        owner = self._builder(foreign=True) if tensor.foreign else builder
        is_shared = owner in self._builders.values()
        made = self._operands.get(tensor) if is_shared else None
        if made is None or type_and_shape(made[0]) != made[1]:
            operand = self.runner.new_operand(owner, "x", tensor.descriptor())
            _forget_inputs(owner)
            data_type, shape = type_and_shape(operand)
            made = operand, (data_type, copy(shape))
            if is_shared:
                self._operands[tensor] = made
        return made

    def _builder(self, *, foreign: bool) -> Any:
        if foreign not in self._builders:
            self._builders[foreign] = self.runner.new_builder(self.runner.new_context())
        return self._builders[foreign]


def _forget_inputs(builder: Any) -> None:
    """Every input is called x, and a builder refuses a name twice."""
    graph_of(builder).inputs = OrderedSet()
