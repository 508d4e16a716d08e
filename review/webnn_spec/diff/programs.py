"""Short programs for the methods that a case cannot call: those of contexts, tensors and graphs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from webnn_runtime.boundary import run_tasks
from webnn_runtime.budget import iteration_limit
from webnn_runtime.buffers import VIEW_TYPES, Buffer, as_buffer
from webnn_runtime.errors import KernelError, SpecError
from webnn_runtime.objects import Interface
from webnn_runtime.promises import Promise, pending_tasks
from webnn_runtime.webidl.types import exported
from webnn_spec.diff.outcomes import NoKernel
from webnn_spec.engine.case_values import decode, tag_of
from webnn_spec.engine.cases import Outcome
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Run
from webnn_spec.rendering.javascript import literal
from webnn_spec.search.recorder import Recorder

ROOT = "ml"

_ITERATIONS = 20_000
_MOST_BYTES_SHOWN = 64


@dataclass(frozen=True)
class Statement:
    """`name = target.member(arguments)`. Arguments are as in a case, where any object is an "operand".

    "start" is a call that is not awaited, "await" awaits `target`, and "new" constructs `member`.
    """

    name: str
    target: str
    member: str
    arguments: list[Any] = field(default_factory=list)
    verb: Literal["call", "start", "await", "get", "new"] = "call"

    @property
    def needs(self) -> list[str]:
        return [*filter(None, [self.target]), *_objects_in(self.arguments)]

    def javascript(self) -> str:
        arguments = literal(self.arguments, {name: name for name in self.needs})[1:-1]
        owner = "navigator.ml" if self.target == ROOT else self.target
        expression = {
            "call": f"await {owner}.{self.member}({arguments})",
            "start": f"{owner}.{self.member}({arguments})",
            "await": f"await {owner}",
            "get": f"await {owner}.{self.member}",
            "new": f"new {self.member}({arguments})",
        }[self.verb]
        return f"const {self.name} = {expression};" if self.name else f"{expression};"


@dataclass(frozen=True)
class Ending:
    """How some statements ended, and the sites of the steps that they ran."""

    outcome: Outcome
    error: SpecError | None
    sites: frozenset[int]


class Session:
    """Runs statements on one spec, from a clean start. `attributes` are those that describe an object."""

    def __init__(self, reference: Reference, attributes: Iterable[str]) -> None:
        self._reference, self._api = reference, reference.api
        self._attributes = attributes
        self._objects: dict[str, Any] = {ROOT: reference.module.ml}
        pending_tasks().clear()

    def run(self, statements: Iterable[Statement]) -> Ending:
        recorder, result = Recorder(), None
        try:
            with self._reference.probe.listening(recorder), iteration_limit(_ITERATIONS):
                for statement in statements:
                    result = self._objects[statement.name] = self._evaluate(statement)
            return Ending({"returns": self._described(result)}, None, frozenset(recorder.steps))
        except (NotImplementedError, KernelError) as error:
            return Ending({"stuck": str(error)}, NoKernel(str(error)), frozenset(recorder.steps))
        except SpecError as error:
            return Ending(Run(error=error).outcome(), error, frozenset(recorder.steps))

    def _evaluate(self, statement: Statement) -> Any:
        arguments = decode(statement.arguments, self._objects)
        if statement.verb == "new":
            is_interface = statement.member in self._api.interfaces
            return self._api.construct(statement.member, arguments) if is_interface else _buffer(statement)
        result = target = self._objects[statement.target]
        if statement.verb == "get":
            result = self._api.get(target, statement.member)
        elif statement.verb != "await":
            result = self._api.invoke(target, statement.member, arguments)
        if statement.verb == "start" or not isinstance(result, Promise):
            return result
        run_tasks()
        return exported(result.result()) if result.is_settled else result

    def _described(self, value: Any) -> Any:
        if isinstance(value, Interface):
            kind = type(value).__name__
            own = (name.partition(".")[2] for name in self._attributes if name.startswith(f"{kind}."))
            return {kind: {name: self._described(self._api.get(value, name)) for name in own}}
        if isinstance(value, Promise):
            return "a promise"
        if buffer := as_buffer(value):
            return {"bytes": buffer.copy_of_bytes()[:_MOST_BYTES_SHOWN].hex()}
        if isinstance(value, list | tuple):
            return list(map(self._described, value))
        return value if value is None or isinstance(value, bool | int | float | str) else repr(value)


def _buffer(statement: Statement) -> Buffer:
    (contents,) = statement.arguments
    if statement.member in VIEW_TYPES:
        return Buffer(statement.member, np.array(contents, VIEW_TYPES[statement.member]))
    return Buffer(statement.member, np.zeros(contents, np.uint8))


def _objects_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and tag_of(value) == "operand":
        yield value["operand"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _objects_in(item)
