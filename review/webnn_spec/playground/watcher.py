"""Watches a run of the user's code, to show its steps, its last operator's operands and what it reads."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from typing import Any

import numpy as np

from webnn_runtime.data_types import data_type_named
from webnn_runtime.errors import KernelError, SpecError
from webnn_runtime.graph import graph_of
from webnn_runtime.objects import Interface
from webnn_runtime.promises import Promise
from webnn_runtime.roles import shape_of, type_and_shape
from webnn_spec.analysis.trace.records import Frame
from webnn_spec.analysis.trace.traces import as_records
from webnn_spec.engine.log import Log
from webnn_spec.engine.reference import Reference
from webnn_spec.js.host import Host
from webnn_spec.playground.document import Document
from webnn_spec.playground.views import Json
from webnn_spec.rendering.numbers import shown_numbers

MOST_COMPUTED = 2**22
MOST_VALUES = 4096
MOST_TENSORS = 32
MOST_TRACES = 500
_QUEUED = "steps queued by "


@dataclass(frozen=True)
class _Traced:
    """An algorithm that the code has run from a `line`, or the steps that one has queued."""

    number: int
    line: int | None
    frame: Frame
    is_cut_short: bool


@dataclass
class _Invocation:
    target: Any
    name: str
    arguments: list[Any]
    line: int | None
    result: Any = None
    error: Exception | None = None
    traced: list[_Traced] = field(default_factory=list)


class Watcher(Host):
    def __init__(self, reference: Reference, document: Document) -> None:
        super().__init__(reference.module)
        self._reference, self._document = reference, document
        self._model = reference.spec.corrected.model
        self._roles = self._model.roles
        self._counter = count(1)
        self._latest: deque[_Traced] = deque(maxlen=MOST_TRACES)
        self._failed: deque[_Invocation] = deque(maxlen=MOST_TRACES)
        self._unsettled: list[_Invocation] = []
        self._last_operator: _Invocation | None = None
        self._reads: list[_Invocation] = []
        self._tensor_names: dict[Any, str] = {}
        self._line: int | None = None
        self._emulated: dict[str, None] = {}  # an ordered set

    def watched_exchange(self, message: str, line: int | None = None) -> str:
        """Each message has a log of its own, so that a long run leaves its last calls a whole trace."""
        log, self._line = Log(self._reference), line
        with self._reference.probe.listening(log):
            reply = self.exchange_text(message)
        traced = [
            _Traced(next(self._counter), line, root, log.is_cut_short) for root in as_records(log, log.roots)
        ]
        self._latest += traced
        self._unsettled = [call for call in self._unsettled if not self._has_ended(call, traced)]
        return reply

    def invoke(self, target: Interface, name: str, arguments: list[Any]) -> Any:
        call = _Invocation(target, name, arguments, self._line)
        self._unsettled.append(call)
        if type(target).__name__ == self._roles.builder and name in self._model.index.operators:
            self._last_operator = call
            if name in self.api.emulated:
                self._emulated[name] = None
        try:
            call.result = super().invoke(target, name, arguments)
        except Exception as error:
            call.error = error
            raise
        if name == self._roles.read_tensor:
            self._reads.append(call)
        elif name == self._roles.dispatch:
            self._tensor_names |= {tensor: key for named in arguments[1:] for key, tensor in named.items()}
        return call.result

    def _has_ended(self, call: _Invocation, traced: list[_Traced]) -> bool:
        """A rejection is no exception, so the step that rejects is marked here."""
        if isinstance(call.result, Promise) and not call.result.is_settled:
            return False
        call.traced = [found for found in traced if self._algorithm(found.frame).title == call.name][-1:]
        if isinstance(call.result, Promise) and call.result.error:
            call.error = call.result.error
            for step in (step for found in call.traced for step in found.frame.steps[-1:]):
                step.error = step.error or f"rejects with {getattr(call.error, 'name', 'an error')}"
        if call.error:
            self._failed.append(call)
        return True

    def _algorithm(self, frame: Frame) -> Any:
        return self._model.by_name[frame.algorithm.removeprefix(_QUEUED)]

    def summary(self, thrown: str | None) -> Json:
        """`thrown` is the message of the error that the code ended with, which may not be one of WebNN's."""
        fatal = next((call for call in reversed(self._failed) if thrown in _messages(call.error)), None)
        chosen = fatal or self._last_operator
        kept = self._kept()
        # An error before any step, as in converting an argument, has no trace to open.
        is_stepless = thrown is not None and not (fatal and fatal.traced)
        focus = (
            0
            if is_stepless
            else chosen.traced[0].number
            if chosen and chosen.traced
            else max(kept, default=0)
        )
        caught = self._failed[-1] if self._failed and thrown is None else None
        trace = self.trace(focus)
        reads, operands = self._shown_reads(), self._operands()
        has_values = any(tensor["values"] for tensor in (*reads["reads"], *operands["outputs"]))
        origins = [
            f"The values of {name}() come from its emulation." for name in self._emulated if has_values
        ]
        return {
            "calls": [
                {"number": number, "line": traced.line, "name": traced.frame.algorithm}
                | {"isCutShort": traced.is_cut_short}
                for number, traced in sorted(kept.items())
            ],
            "focus": focus,
            "trace": trace,
            "failedStep": next((s for s in reversed(trace) if s["error"]), None) if fatal else None,
            "failedLine": fatal and fatal.line,
            "caught": caught and {"name": caught.name, "line": caught.line, "message": str(caught.error)},
            **reads,
            **operands,
            "notes": origins + reads["notes"] + operands["notes"],
        }

    def _kept(self) -> dict[int, _Traced]:
        special = (traced for call in (*self._failed, self._last_operator) if call for traced in call.traced)
        return {traced.number: traced for traced in (*special, *self._latest)}

    def trace(self, call: int) -> list[Json]:
        """The steps of one call and of all that it calls, in the order taken."""
        traced = self._kept().get(call)
        return list(self._flattened(traced.frame, 0)) if traced else []

    def _flattened(self, frame: Frame, depth: int) -> Iterator[Json]:
        algorithm = self._algorithm(frame)
        for position, taken in enumerate(frame.steps):
            step = algorithm.step(taken.number) or algorithm
            yield {
                "algorithm": algorithm.name,
                "depth": depth,
                "step": taken.number,
                "text": taken.text,
                "erratum": taken.erratum,
                "arguments": None if position else frame.arguments,
                "variables": taken.variables,
                "tests": [asdict(test) for test in taken.tests],
                "taken": taken.taken,
                "error": taken.error,
                "result": frame.result if position == len(frame.steps) - 1 else None,
                **self._document.place(step.span),
            }
            for called in taken.calls:
                yield from self._flattened(called, depth + 1)

    def _shown_reads(self) -> Json:
        """A tensor goes by the name that it had in its last dispatch."""
        done = [call for call in self._reads if call.result.is_settled and not call.error]
        reads = []
        for number, call in list(enumerate(done, 1))[-MOST_TENSORS:]:
            tensor, data = call.arguments[0], getattr(call.arguments[-1], "written", call.result.value)
            name = self._tensor_names.get(tensor, f"read {number}")
            reads.append(_tensor(name, tensor, data) | {"line": call.line})
        return {"reads": reads, "notes": _left_out("last", len(done), "reads")}

    def _operands(self) -> Json:
        call = self._last_operator
        if call is None:
            return {"operator": None, "inputs": [], "outputs": [], "notes": []}
        names = (argument.name for argument in self._model.index.operators[call.name].arguments)
        given = zip(names, call.arguments, strict=False)
        inputs = [found for name, value in given for found in self._operands_in(name, value)]
        outputs = dict(self._operands_in("output", call.result))
        first = dict(list(outputs.items())[:MOST_TENSORS])
        constants = graph_of(call.target).constants
        values: dict[str, Any] = {}
        note, failure = "", None
        try:
            values, note = self._computed(call.target, first) if first else ({}, "")
        except NotImplementedError as missing:
            note = str(missing)
        except SpecError as error:
            failure = error.reason
        except (KernelError, AttributeError, TypeError, MemoryError) as error:
            failure = str(error) or type(error).__name__
        return {
            "operator": call.name,
            "operatorLine": call.line,
            "inputs": [_tensor(name, found, constants.get(found)) for name, found in inputs[:MOST_TENSORS]],
            "outputs": [_tensor(name, operand, values.get(name)) for name, operand in first.items()],
            "failure": failure,
            "notes": [note] * bool(note)
            + _left_out("first", len(outputs), "outputs")
            + _left_out("first", len(inputs), "inputs"),
        }

    def _computed(self, builder: Any, outputs: dict[str, Any]) -> tuple[dict[str, Any], str]:
        """Builds and runs the graph, unless the code has built it. Or else says why there are no values."""
        if vars(builder).get("_has_built"):
            return {}, "" if self._reads else "To see values, dispatch the graph and read a tensor."
        shapes = [shape_of(operand) for operand in outputs.values()]
        if any(
            math.prod(size for size in shape if isinstance(size, int)) > MOST_COMPUTED for shape in shapes
        ):
            return {}, f"The page computes at most {MOST_COMPUTED:,} values."
        graph = self.api.call(builder, self._roles.build, outputs)
        if graph._input_descriptors:
            return {}, f"To see values, make the operands with builder.{self._roles.constant}()."
        return builder._context.compute(graph, {}), ""

    def _operands_in(self, name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if type(value).__name__ == self._roles.operand:
            yield name, value
        elif isinstance(value, list | tuple):
            for position, item in enumerate(value):
                yield from self._operands_in(f"{name}[{position}]", item)
        elif isinstance(value, dict):
            for key, item in value.items():
                yield from self._operands_in(f"{name}.{key}", item)


def _messages(error: Exception | None) -> tuple[str, str]:
    """In JavaScript, a DOMException's message is without its name."""
    return str(error), str(error).removeprefix(f"{getattr(error, 'name', '')}: ")


def _left_out(which: str, total: int, things: str) -> list[str]:
    return [f"These are the {which} {MOST_TENSORS} of {total:,} {things}."] if total > MOST_TENSORS else []


def _tensor(name: str, holder: Any, data: Any) -> Json:
    """Edited steps can leave anything in a descriptor, so all of it is passed as text."""
    data_type, shape = type_and_shape(holder)
    sizes = [str(size) for size in shape] if isinstance(shape, list) else [str(shape)]
    values = None
    with suppress(TypeError, ValueError, NotImplementedError):
        known = data_type_named(data_type)
        array = known.nearest(data) if isinstance(data, int | float) else np.frombuffer(data, known.dtype)
        values = shown_numbers(array.ravel()[:MOST_VALUES])
    return {"name": name, "dataType": str(data_type or "no type"), "shape": sizes, "values": values}
