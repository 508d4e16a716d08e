"""Makes one call on a compiled spec, and says how it went."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, NamedTuple

from webnn_generator.syntax.immutable import cached_property
from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import SpecError
from webnn_runtime.graph import graph_of
from webnn_runtime.infra import OrderedSet
from webnn_runtime.probe import Listener
from webnn_runtime.roles import type_and_shape
from webnn_spec.engine.case_values import decode
from webnn_spec.engine.cases import Case, Expectation
from webnn_spec.engine.marks import Marks, Tape
from webnn_spec.engine.outcomes import SHORTCOMINGS, Outcome
from webnn_spec.engine.programs import BUILDER, Program, Statement
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner, Session
from webnn_spec.engine.values import Options, Tensor, decoded
from webnn_spec.search.calls import OPERAND, Call, Listing, output_names

# Enough for a small call, and for the longest list that the steps allow.
_SMALL_ITERATIONS = 3_000
_LARGE_ITERATIONS = 150_000
_MOST_INPUTS = 2000
_FINE, _NO_STEPS = Outcome(), Marks()


@dataclass(eq=False, kw_only=True)
class Trial(Outcome):
    """How a call ended; or unless it `is_made`, how what leads up to it did. `record` has the call's steps.

    `changed` holds the operands whose descriptor the call has changed, each with what it is now. `after` is
    how the calls behind it ended.
    """

    call: Call
    is_made: bool = True
    changed: tuple[tuple[Tensor, Tensor], ...] = ()
    after: Outcome | None = None
    record: Marks = field(default=_NO_STEPS, repr=False)
    compared: Sequence[Any] = field(default=(), repr=False)

    @property
    def last(self) -> Outcome:
        return self.after or self

    @cached_property
    def is_small(self) -> bool:
        return self.call.is_small and all(output.is_small for output in self.outputs)

    @property
    def growth(self) -> float:
        """The bytes of the largest output for each byte of the largest operand."""
        largest = max((tensor.byte_length for tensor in self.call.tensors()), default=1)
        return max((output.byte_length for output in self.outputs), default=0) / max(largest, 1)

    @property
    def comparisons(self) -> Iterable[tuple[tuple[int, int], tuple[Any, Any]]]:
        """The context and the site of each, with the two values."""
        return zip(
            self.record.compared_at, zip(self.compared[::2], self.compared[1::2], strict=True), strict=True
        )

    @property
    def covered(self) -> frozenset[tuple[int, bool]]:
        return self.record.outcomes

    @property
    def steps(self) -> frozenset[int]:
        return frozenset(self.record.steps)

    def case(self) -> Case:
        """If the call is not made, it ends with the statement that failed."""
        case = self.call.case((self.is_made and self.call.kind == OPERAND and self.names) or 1)
        is_cut = not self.is_made and isinstance(self.stage, int)
        return case | {"calls": case["calls"][: int(self.stage) + 1]} if is_cut else case


def _as_trial(outcome: Outcome, **more: Any) -> Trial:
    return Trial(**{one.name: getattr(outcome, one.name) for one in fields(outcome)}, **more)


def outcome_of(outputs: tuple[Tensor, ...]) -> Expectation:
    return Outcome(outputs=outputs, names=output_names(len(outputs))).as_json()


class Stage:
    """A call that is ready to be made, unless its `setting` has failed. `arguments` are JavaScript's."""

    def __init__(self, runner: Runner, call: Call, lender: "_Lender") -> None:
        self.setting = _FINE
        self.after: list[Statement] = []
        if loan := lender.lend(call):
            self.session, self.own = Session(runner, loan.builder.holder), [_statement_of(call.method)]
            self.objects = self.operands = loan.operands
            self.arguments = decoded(call.passed, self.operands)
            self._states = loan.states
        else:
            self.session, listing = Session(runner), Listing(call)
            self.own, self.after, objects = listing.own, listing.after, self.session.objects
            self.setting = self.session.run(
                Program(listing.before, listing.inputs), later=self.own + self.after
            )
            if self.setting.error:
                return
            self.objects = {one: objects[name] for one, name in listing.names.items() if name in objects}
            self.operands = {tensor: self.objects[tensor] for tensor in call.tensors()}
            self.arguments = decode(self.own[0].arguments, objects)
            self._states = list(map(_State, self.operands.values()))

    @property
    def builder(self) -> Any:
        return self.session.given(BUILDER)

    def changed(self) -> tuple[tuple[Tensor, Tensor], ...]:
        if all(map(_State.holds, self._states)):
            return ()
        pairs = zip(self.operands, self._states, strict=True)
        states = ((tensor, state.described, _descriptor(state.holder)) for tensor, state in pairs)
        return tuple((tensor, Tensor(str(now[0]), now[1])) for tensor, then, now in states if now != then)


@cache
def _statement_of(method: str) -> Statement:
    return Statement(method)


class _State:
    """What an object and its descriptor hold now, to tell later whether steps have changed it."""

    def __init__(self, holder: Any) -> None:
        self.holder, self.described = holder, _descriptor(holder)
        slots = getattr(holder, "__dict__", {})
        members = getattr(slots.get(holder.__roles__.descriptor) if slots else None, "__dict__", {})
        self._live = slots, members
        self._copies = dict(slots), {key: v[:] if isinstance(v, list) else v for key, v in members.items()}

    def holds(self) -> bool:
        return self._live == self._copies


def _descriptor(holder: Any) -> tuple[Any, Any]:
    data_type, shape = type_and_shape(holder)
    return data_type, tuple(shape) if isinstance(shape, list) else ()


class _Loan(NamedTuple):
    """`states` are those of the operands, and `inputs` what the builder's graph has of them."""

    builder: _State
    operands: dict[Tensor, Any]
    states: list[_State]
    inputs: OrderedSet


class _Lender:
    """Making operands takes longer than most calls, so calls share a builder until one changes it.

    Its graph has only the inputs of the call at hand, or making one more would take ever longer.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._builder: _State | None = None
        self._operands: dict[Tensor, _State] = {}
        self._inputs: set[Any] = set()
        self._loans: dict[tuple[Tensor, ...], _Loan] = {}

    def lend(self, call: Call) -> _Loan | None:
        """An open builder and its inputs, for a call that needs nothing else."""
        tensors, is_alone = call.objects, call.builder == "open" and not (call.before or call.after)
        if not (is_alone and tensors and call.kind == OPERAND and call.waits):
            return None
        if not (loan := self._loans.get(tensors)) and any(
            type(t) is Call or t.foreign or t.constant for t in tensors
        ):
            return None
        try:
            loan = loan or self._made(tensors)
            if not (loan.builder.holds() and all(map(_State.holds, loan.states))):
                self._builder = None
                loan = self._made(tensors)
        except (SpecError, MemoryError):
            return None
        graph_of(loan.builder.holder).inputs = loan.inputs
        return loan

    def _made(self, tensors: tuple[Tensor, ...]) -> _Loan:
        runner = self._runner
        if not (self._builder and self._builder.holds()) or len(self._operands) > _MOST_INPUTS:
            self._builder = _State(runner.new_builder(runner.new_context()))
            self._operands, self._inputs, self._loans = {}, set(), {}
        builder = self._builder.holder
        for tensor in tensors:
            if tensor not in self._operands:
                graph_of(builder).inputs = inputs = OrderedSet()
                made = runner.new_operand(builder, f"x{len(self._operands)}", tensor.descriptor())
                self._operands[tensor], self._builder = _State(made), _State(builder)
                self._inputs.update(inputs)
        states = [self._operands[tensor] for tensor in tensors]
        operands = dict(zip(tensors, [state.holder for state in states], strict=True))
        inputs = OrderedSet([one for one in operands.values() if one in self._inputs])
        self._loans[tensors] = loan = _Loan(self._builder, operands, states, inputs)
        return loan


class Caller:
    """Every object that a call needs is made by the spec's own steps, as in the call's case."""

    def __init__(self, reference: Reference) -> None:
        self.reference, self.api, self.runner = reference, reference.api, Runner(reference.module)
        self.roles = reference.spec.written.roles
        self._lender = _Lender(self.runner)

    def attempt(self, call: Call, *, is_recorded: bool = True) -> Trial:
        """Unless it `is_recorded`, the trial has no steps."""
        with iteration_limit(_SMALL_ITERATIONS):
            stage = Stage(self.runner, call, self._lender)
            if stage.setting.error:
                trial = _as_trial(stage.setting, call=call, is_made=False)
            else:
                trial = self._trial(call, stage, Tape() if is_recorded else None)
                trial.changed = stage.changed()
            if stage.after and not trial.error:
                trial.after = stage.session.run(Program(stage.after))
        if trial.error:
            # Thousands of trials are kept, and a traceback would keep each one's variables alive.
            trial.error.__cause__ = trial.error.__context__ = trial.error.__traceback__ = None
        return trial

    def stage(self, call: Call) -> Stage:
        """Raises what making the builder or an operand raises."""
        stage = Stage(self.runner, call, self._lender)
        if stage.setting.error:
            raise stage.setting.error
        return stage

    def perform(self, call: Call, stage: Stage, listener: Listener | None = None) -> list[Any]:
        """All the operands that a call returns."""
        limit = _SMALL_ITERATIONS if call.is_small else _LARGE_ITERATIONS
        with self.runner.listening(listener), iteration_limit(limit):
            result = stage.session.result_of(stage.own[0], stage.arguments)
        return list(self.runner.results(call.method, result).values())

    def names(self, method: str, count: int | None) -> list[str]:
        """What a case calls the outputs of a method."""
        entry = self.api.operators.get(method)
        members = list(entry.result_names) if entry else []
        if members and count in (None, len(members)):
            return members
        return output_names(1 if count is None else count)

    def can_make(self, tensor: Tensor) -> bool:
        """Whether the spec's own input() takes it, which is what makes an operand valid."""
        return self.attempt(self.making(tensor), is_recorded=False).is_accepted

    def making(self, tensor: Tensor) -> Call:
        descriptor = Options.of({self.roles.data_type: tensor.data_type, self.roles.shape: tensor.shape})
        return Call(self.roles.input, ("x", descriptor))

    def _trial(self, call: Call, stage: Stage, tape: Tape | None) -> Trial:
        if call.kind != OPERAND or not call.waits:
            trial = _as_trial(stage.session.run(Program(stage.own), listener=tape), call=call)
        else:
            trial = Trial(stage=0, call=call)
            try:
                results = self.perform(call, stage, tape)
                trial.outputs = tuple(map(self.runner.tensor_of, results))
            except (SpecError, *SHORTCOMINGS) as error:
                trial.error, trial.is_made = error, type(error) is not MemoryError
            else:
                trial.names = self.names(call.method, len(results))
                stage.session.objects.update(zip(stage.own[0].outputs, results, strict=False))
        if tape:
            trial.record, trial.compared = tape.marks(), tape.compared
        return trial
