"""Runs a program on a compiled spec."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from webnn_generator.problems import UnusableInput
from webnn_runtime.additions import buffer_for
from webnn_runtime.boundary import run_tasks
from webnn_runtime.buffers import VIEW_TYPES, Buffer, as_buffer
from webnn_runtime.data_types import DATA_TYPES
from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, SpecError, Stuck
from webnn_runtime.limits import MAX_BYTE_LENGTH
from webnn_runtime.numbers import is_integer
from webnn_runtime.objects import Dictionary, Interface
from webnn_runtime.probe import Listener
from webnn_runtime.promises import Promise, pending_tasks
from webnn_runtime.roles import type_and_shape
from webnn_runtime.webidl.types import exported
from webnn_spec.engine.case_values import decode, encode_number, to_array
from webnn_spec.engine.cases import Case, Expectation
from webnn_spec.engine.outcomes import COMPUTING, SHORTCOMINGS, Outcome, Unsettled
from webnn_spec.engine.programs import BUILDER, CONTEXT, GIVEN, ROOT, Program, Statement
from webnn_spec.engine.reference import api_of
from webnn_spec.engine.values import Tensor, frozen

# Is given the session, a statement's script and its arguments, and returns the result.
ScriptRunner = Callable[["Session", Any, list[Any]], Any]

_MOST_BYTES_SHOWN = 64


class Runner:
    """`webnn` is `webnn_ref` or a loaded module, and `limits` a profile for its contexts."""

    def __init__(self, webnn: Any, limits: Any = None, scripts: ScriptRunner | None = None) -> None:
        self.webnn, self.api, self.scripts = webnn, api_of(webnn), scripts
        self.roles = self.api.roles
        self._limits = None
        if limits is not None:
            try:
                self._limits = webnn.with_limits(self.new_context(), limits).op_support_limits()
            except ValueError as error:
                raise UnusableInput(str(error)) from None

    def run(
        self, case: Case | Program, compute: Iterable[str] = (), listener: Listener | None = None
    ) -> Outcome:
        """`compute` names the outputs whose values are wanted."""
        return Session(self).run(Program.of(case), compute, listener)

    def observe(self, case: Case | Program) -> Expectation:
        """What the case does. Its outputs are computed if every input has data."""
        return self.run(case, Program.of(case).observed).as_json()

    def listening(self, listener: Listener | None) -> AbstractContextManager[None]:
        """Only instrumented steps report anything."""
        probe = getattr(self.webnn, "_probe", None)
        return probe.listening(listener) if probe and listener else nullcontext()

    def new_context(self) -> Any:
        context = self.api.call(self.webnn.ml, self.roles.create_context)
        return self.webnn.with_limits(context, self._limits) if self._limits else context

    def new_builder(self, context: Any) -> Any:
        return self.api.construct(self.roles.builder, [context])

    def new_operand(self, builder: Any, name: str, tensor: Mapping[str, Any]) -> Any:
        descriptor = self.roles.describing(tensor["dataType"], decode(tensor["shape"], {}))
        if not tensor.get("constant"):
            return self.api.call(builder, self.roles.input, name, descriptor)
        # The steps refuse a descriptor for which no buffer can be made, whatever the buffer is.
        buffer = np.zeros(0, np.uint8)
        if _is_storable(tensor) and tensor["dataType"] in self.api.data_types:
            buffer = buffer_for(self.api.storage, tensor["dataType"], to_array(tensor))
        return self.api.call(builder, self.roles.constant, descriptor, buffer)

    def results(self, method: str, result: Any) -> dict[Any, Any]:
        """The items of a sequence by position, or a dictionary's operands by name, as the IDL lists them."""
        if isinstance(result, dict) and method in self.api.operators:
            return {name: result.get(name) for name in self.api.operators[method].result_names}
        return dict(enumerate(result if isinstance(result, list | tuple) else [result]))

    def tensor_of(self, operand: Any, *, by_getters: bool = False) -> Tensor:
        """Raises `Stuck` if the steps have left something else in place of an operand's descriptor."""
        if type(operand).__name__ != self.roles.operand:
            raise Stuck(f"the call returns {describe(operand)}, which is not an operand")
        data_type, shape = type_and_shape(operand)
        if not (isinstance(data_type, str) and isinstance(shape, list)):
            raise Stuck("the output has no data type and shape")
        if by_getters:
            data_type = self.api.get(operand, self.roles.data_type) or data_type
            shape = shape if (shown := self.api.get(operand, self.roles.shape)) is None else shown
        if {int}.issuperset(map(type, shape)):
            return Tensor(data_type, tuple(shape))
        if not all(is_integer(size) or self.is_dynamic(size) for size in shape):
            problem = f"the output's shape is {describe(shape)}, which is no list of integers"
            raise Stuck(problem, cause=Cause.NO_SHAPE)
        return Tensor(data_type, frozen([int(n) if is_integer(n) else exported(n) for n in shape], {}))

    def is_dynamic(self, item: Any) -> bool:
        """Whether a value is of a kind that the IDL allows in a shape, besides the numbers."""
        kind = (
            "string" if isinstance(item, str) else "dictionary" if isinstance(item, Dictionary | dict) else ""
        )
        return any(alternative.category == kind for alternative in self.api.dimension.alternatives())


class Session:
    """The objects of one run, by name. A program may be run in parts, to hear or judge each by itself."""

    def __init__(self, runner: Runner, builder: Any = None) -> None:
        self.runner, self._api = runner, runner.api
        self.objects: dict[str, Any] = {}
        self._given: dict[str, Any] = {ROOT: runner.webnn.ml} | ({BUILDER: builder} if builder else {})
        self._inputs: dict[str, dict[str, Any]] = {}
        self._outputs: dict[str, Tensor] = {}
        self._graph: Any = None
        pending_tasks().clear()

    def run(
        self,
        program: Program,
        compute: Iterable[str] = (),
        listener: Listener | None = None,
        later: Iterable[Statement] = (),
    ) -> Outcome:
        """It first makes what every program has, also for the statements that are to come `later`."""
        outcome = Outcome()
        try:
            with self.runner.listening(listener):
                self._prepare(program, later)
                for outcome.stage, statement in enumerate(program.statements):
                    self._execute(statement, outcome)
                if wanted := {name: self.objects[name] for name in compute if name in self._outputs}:
                    outcome.stage = COMPUTING
                    outcome.values = self._computed(wanted)
        except (SpecError, *SHORTCOMINGS) as error:
            # A step's error knows its place. Its traceback would keep every caller's variables alive.
            outcome.error = error.with_traceback(None) if isinstance(error, SpecError) else error
            pending_tasks().clear()
        outcome.names, outcome.outputs = tuple(self._outputs), tuple(self._outputs.values())
        return outcome

    def given(self, name: str) -> Any:
        """An object that every program has. It is made when it is first needed."""
        if name not in self._given:
            runner = self.runner
            self._given[name] = (
                runner.new_context() if name == CONTEXT else runner.new_builder(self.given(CONTEXT))
            )
        return self._given[name]

    def result_of(self, statement: Statement, arguments: list[Any]) -> Any:
        """Runs one statement on decoded arguments, and names nothing."""
        result = self._evaluated(statement, arguments)
        if not statement.waits or statement.verb == "get":
            return result
        run_tasks()
        if isinstance(result, Promise) and not result.is_settled:
            raise Unsettled("the promise is pending, and no step is left to settle it")
        return exported(result.result()) if isinstance(result, Promise) else result

    def _prepare(self, program: Program, later: Iterable[Statement]) -> None:
        needs = {name for statement in (*program.statements, *later) for name in statement.needs}
        self.objects |= {name: self.given(name) for name in GIVEN if name in needs - self.objects.keys()}
        for name, tensor in program.inputs.items():
            owner = (
                self.runner.new_builder(self.given(CONTEXT)) if tensor.get("foreign") else self.given(BUILDER)
            )
            self.objects[name], self._inputs[name] = self.runner.new_operand(owner, name, tensor), tensor

    def _execute(self, statement: Statement, outcome: Outcome) -> None:
        if missing := [name for name in statement.needs if name not in self.objects]:
            raise Stuck(f"no call has returned the operand {missing[0]!r}")
        result = self.result_of(statement, decode(list(statement.arguments), self.objects))
        if statement.is_builder_call and type(result).__name__ == self.runner.roles.graph:
            self._graph = result
        results = self.runner.results(statement.subject if statement.verb == "method" else "", result)
        is_named = all(name in results for name in statement.outputs)
        chosen = [results[name] for name in statement.outputs] if is_named else results.values()
        for name, value in zip(statement.outputs, chosen, strict=False):
            self.objects[name] = value
            if statement.on == "" and type(value).__name__ == self.runner.roles.operand:
                self._outputs[name] = self.runner.tensor_of(value, by_getters=True)
        outcome.output_count = len(results)
        is_shown = statement.is_builder_call or statement.verb == "script"
        outcome.returned = () if is_shown else (_as_json(result),)

    def _evaluated(self, statement: Statement, arguments: list[Any]) -> Any:
        subject = statement.subject
        match statement.verb:
            case "new" if subject in self._api.interfaces:
                return self._api.construct(subject, arguments)
            case "new":
                return _new_buffer(subject, arguments)
            case "await":
                return self.objects[subject]
            case "script" if self.runner.scripts:
                return self.runner.scripts(self, subject, arguments)
            case "script":
                raise NotImplementedError("no script can be run here")
        target = self.objects[statement.on] if statement.on else self.given(BUILDER)
        if isinstance(target, dict) and statement.verb == "get":
            return target.get(subject)
        if not isinstance(target, Interface):
            raise Stuck(f"{statement.on} is {describe(target)}, which has no {subject}")
        is_getter = statement.verb == "get"
        return self._api.get(target, subject) if is_getter else self._api.invoke(target, subject, arguments)

    def _computed(self, wanted: dict[str, Any]) -> dict[str, Any]:
        graph = self._graph or self._api.call(self.given(BUILDER), self.runner.roles.build, wanted)
        needed = getattr(graph, "_input_descriptors", {})
        feeds = {
            name: to_array(self._inputs.get(name) or {"dataType": data_type, "shape": exported(shape)})
            for name, (data_type, shape) in zip(needed, map(type_and_shape, needed.values()), strict=True)
        }
        values: dict[str, Any] = self.given(CONTEXT).compute(graph, feeds)
        return values


def output_names(case: Case) -> list[str]:
    """The results of the last call."""
    return Program.of(case).results


def _new_buffer(kind: str, arguments: list[Any]) -> Buffer:
    """As JavaScript makes it from a length, or a typed array from its items."""
    dtype = VIEW_TYPES.get(kind, np.dtype("uint8"))
    match arguments:
        case [list(items)] if kind in VIEW_TYPES and all(isinstance(item, int | float) for item in items):
            return Buffer(kind, to_array({"dataType": dtype.name, "shape": [len(items)], "data": items}))
        case [int(length)] if 0 <= length <= MAX_BYTE_LENGTH and (kind in VIEW_TYPES or "Buffer" in kind):
            return Buffer(kind, np.zeros(length, dtype))
    raise NotImplementedError(f"a program cannot make a {kind} of {describe(arguments)}")


def _as_json(value: Any) -> Any:
    """An object is only named. What it holds shows in the calls that use it."""
    if isinstance(value, Interface | Promise):
        return {"instanceOf": type(value).__name__}
    if buffer := as_buffer(value):
        return {"bytes": bytes(buffer.copy_of_bytes()[:_MOST_BYTES_SHOWN]).hex()}
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if value is None or isinstance(value, bool | str):
        return value
    return encode_number(value) if isinstance(value, int | float) else describe(value)


def _is_storable(tensor: Mapping[str, Any]) -> bool:
    known, shape = DATA_TYPES.get(tensor["dataType"]), tensor["shape"]
    is_shape = len(shape) <= 64 and all(isinstance(size, int) and size >= 0 for size in shape)
    return (
        known is not None and is_shape and math.prod(filter(None, shape)) * known.bits <= 8 * MAX_BYTE_LENGTH
    )
