"""Makes one call on a compiled spec, and says how it went."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from webnn_generator.syntax.idl_index import BUILDER, OPERAND
from webnn_runtime.budget import iteration_limit
from webnn_runtime.describing import describe
from webnn_runtime.errors import DOMException, SpecError, Stuck, ValidationError
from webnn_runtime.graph import graph_of
from webnn_runtime.infra import OrderedSet
from webnn_runtime.numbers import is_integer
from webnn_runtime.probe import Listener
from webnn_spec.engine.case_values import decode
from webnn_spec.engine.cases import Case, Outcome
from webnn_spec.engine.reference import Reference
from webnn_spec.search.calls import BuilderState, Call, Options, Tagged, Tensor, output_names
from webnn_spec.search.recorder import Recorder

# Enough for a small call, and for the longest list that the steps allow.
_SMALL_ITERATIONS = 3_000
_LARGE_ITERATIONS = 150_000


@dataclass(frozen=True, eq=False)
class Trial:
    """`is_made` is false if the error came before the call, from making its operands.

    `changed` holds the operands whose descriptor the call has changed, each with what it is now.
    """

    call: Call
    error: SpecError | None = None
    outputs: tuple[Tensor, ...] = ()
    changed: tuple[tuple[Tensor, Tensor], ...] = ()
    is_made: bool = True
    record: Recorder = field(default_factory=Recorder, repr=False)

    @property
    def is_accepted(self) -> bool:
        return self.error is None

    @property
    def is_rejected(self) -> bool:
        return isinstance(self.error, ValidationError | DOMException)

    @property
    def is_small(self) -> bool:
        return self.call.is_small and all(output.is_small for output in self.outputs)

    @property
    def covered(self) -> frozenset[tuple[int, bool]]:
        return frozenset((site, bool(outcome)) for _, site, outcome in self.record.features if site > 0)

    @property
    def steps(self) -> frozenset[int]:
        return frozenset(self.record.steps)

    def case(self) -> Case:
        return self.call.case(len(self.outputs) or 1)

    def outcome(self) -> Outcome:
        if isinstance(self.error, ValidationError | DOMException):
            return {"error": self.error.name}
        if self.error:
            return {"stuck": str(self.error)}
        return outcome_of(self.outputs)


def outcome_of(outputs: tuple[Tensor, ...]) -> Outcome:
    names = output_names(len(outputs))
    return {"outputs": {name: output.descriptor() for name, output in zip(names, outputs, strict=True)}}


@dataclass
class Stage:
    """A call that is ready to be made: its builder, its operands and its arguments as JavaScript has them."""

    builder: Any
    operands: dict[Tensor, Any]
    arguments: list[Any]

    def changed(self) -> tuple[tuple[Tensor, Tensor], ...]:
        return tuple(
            (tensor, now)
            for tensor, operand in self.operands.items()
            if (now := _stored(operand)).shape != tensor.shape or now.data_type != tensor.data_type
        )


class Caller:
    """Builders and operands are made once and used again, since making them takes most of a call's time."""

    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.api = reference.api
        self._builders: dict[bool, Any] = {}
        self._operands: dict[Tensor, Any] = {}

    def attempt(self, call: Call) -> Trial:
        try:
            stage = self.stage(call)
        except SpecError as error:
            return Trial(call, _without_frames(error), is_made=False)
        record, failure = Recorder(), None
        outputs: tuple[Tensor, ...] = ()
        try:
            outputs = tuple(map(self.described, self.perform(call, stage, record)))
        except SpecError as error:
            failure = _without_frames(error)
        return Trial(call, failure, outputs, stage.changed(), record=record)

    def stage(self, call: Call) -> Stage:
        """Raises what making the builder or an operand raises."""
        with iteration_limit(_SMALL_ITERATIONS):
            builder = self._builder(foreign=False) if call.builder == "open" else self._new_builder()
            stage = Stage(builder, {}, [])
            stage.arguments = self._value(call.arguments, stage)
            self._close(builder, call.builder)
        return stage

    def perform(self, call: Call, stage: Stage, listener: Listener) -> list[Any]:
        """The operands that a call returns."""
        with self._watched(call, listener):
            result = self.api.call(stage.builder, call.method, *stage.arguments)
        return list(result) if isinstance(result, list | tuple) else [result]

    def described(self, operand: Any) -> Tensor:
        if not isinstance(operand, self.api.interfaces[OPERAND]):
            raise Stuck(f"the call returns {operand!r}, which is not an operand")
        tensor = _stored(operand)
        if not tensor.data_type:
            raise Stuck("the output has no data type and shape")
        if not all(type(size) is int for size in tensor.shape):
            if not all(map(is_integer, tensor.shape)):
                raise Stuck(
                    f"the output's shape is {describe(list(tensor.shape))}, which is no list of integers"
                )
            return Tensor(tensor.data_type, tuple(map(int, tensor.shape)))
        return tensor

    def can_make(self, tensor: Tensor) -> bool:
        """Whether input() takes a descriptor."""
        descriptor = Options.of({"dataType": tensor.data_type, "shape": tensor.shape})
        return self.attempt(Call("input", ("x", descriptor))).is_accepted

    @contextmanager
    def _watched(self, call: Call, listener: Listener) -> Iterator[None]:
        listening = self.reference.probe.listening(listener) if self.reference.sites else nullcontext()
        with listening, iteration_limit(_SMALL_ITERATIONS if call.is_small else _LARGE_ITERATIONS):
            try:
                yield
            finally:
                self._forget_inputs()

    def _value(self, value: Any, stage: Stage) -> Any:
        kind = type(value)
        if kind is tuple:
            return [self._value(item, stage) for item in value]
        if kind is Tensor:
            if value not in stage.operands:
                stage.operands[value] = self._operand(value, stage.builder)
            return stage.operands[value]
        if kind is Options:
            return {key: self._value(item, stage) for key, item in value.entries}
        return decode({value.tag: value.text} if kind is Tagged else value, {})

    def _operand(self, tensor: Tensor, builder: Any) -> Any:
        owner = self._builder(foreign=True) if tensor.foreign else builder
        is_shared = owner in self._builders.values()
        operand = self._operands.get(tensor) if is_shared else None
        if operand is None or _stored(operand) != Tensor(tensor.data_type, tensor.shape):
            operand = self.api.call(owner, "input", "x", tensor.descriptor())
            graph_of(owner).inputs = OrderedSet()
            if is_shared:
                self._operands[tensor] = operand
        return operand

    def _forget_inputs(self) -> None:
        """Every input is called x, and a builder refuses a name twice."""
        for builder in self._builders.values():
            graph_of(builder).inputs = OrderedSet()

    def _builder(self, *, foreign: bool) -> Any:
        if foreign not in self._builders:
            self._builders[foreign] = self._new_builder()
        return self._builders[foreign]

    def _new_builder(self) -> Any:
        return self.api.construct(BUILDER, [self.api.call(self.reference.module.ml, "createContext")])

    def _close(self, builder: Any, state: BuilderState) -> None:
        if state == "lost":
            self.api.call(builder._context, "destroy")
        elif state == "built":
            # What build() leaves behind, without its steps: a defect in them must not hide an operator's.
            builder._has_built = True


def _stored(operand: Any) -> Tensor:
    descriptor = getattr(operand, "_descriptor", None)
    data_type, shape = getattr(descriptor, "data_type", None), getattr(descriptor, "shape", None)
    is_whole = isinstance(data_type, str) and isinstance(shape, list)
    return Tensor(str(data_type), tuple(shape or ())) if is_whole else Tensor("", ())


def _without_frames(error: SpecError) -> SpecError:
    """Thousands of trials are kept, and a traceback would keep each one's variables alive."""
    error.__cause__ = error.__context__ = None
    return error.with_traceback(None)
