"""Follows the calls on a compiled spec, and gives each graph that is built as a case."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from webnn_runtime.api import Api
from webnn_runtime.buffers import Bytes
from webnn_runtime.data_types import data_type_named
from webnn_runtime.graph import graph_of
from webnn_runtime.infra import MISSING
from webnn_runtime.objects import Dictionary, Interface
from webnn_runtime.promises import Promise, pending_tasks
from webnn_runtime.roles import shape_of, type_and_shape
from webnn_runtime.webidl.overloads import Overload
from webnn_runtime.webidl.types import Type, exported
from webnn_runtime.webidl.values import BigInt
from webnn_spec.engine.case_values import encode_number
from webnn_spec.engine.cases import Case
from webnn_spec.engine.values import Tensor

_DISPATCH = "dispatch"


@dataclass(eq=False)
class _Call:
    """`arguments` are as a case has them, but for the operands themselves in place of their names."""

    method: str
    arguments: list[Any]
    results: list[Interface] = field(default_factory=list)


@dataclass
class _Built:
    """`fed` and `computed` are the shapes and bytes of the latest dispatch."""

    outputs: dict[str, Interface]
    promise: Promise
    fed: dict[str, tuple[list[int], Bytes]] = field(default_factory=dict)
    computed: dict[str, tuple[list[int], Bytes]] = field(default_factory=dict)


class Graphs:
    """It keeps every constant alive, since a framework may destroy a graph before it is saved."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._calls: list[_Call] = []
        self._inputs: dict[Interface, str] = {}
        self._constants: dict[Interface, Any] = {}
        self._built: list[_Built] = []

    def observe(
        self, target: Interface, method: str, overload: Overload, values: list[Any]
    ) -> Callable[[Any], None] | None:
        """As an `Observer`. The steps change their arguments, so those are copied first."""
        roles = self._api.roles
        if method == _DISPATCH and type(target).__name__ == roles.context:
            return partial(self._dispatched, len(pending_tasks()), *values)
        if type(target).__name__ != roles.builder:
            return None
        if method in self._api.operators:
            arguments = [_written(value, a.type) for value, a in zip(values, overload.arguments, strict=True)]
            while arguments and arguments[-1] in ({}, None):
                arguments.pop()
            return partial(self._called, _Call(method, arguments))
        if method == roles.build:
            return lambda promise: self._built.append(_Built(dict(values[0].items()), promise))
        if method == roles.input:
            return lambda operand: self._inputs.update({operand: values[0]})
        return partial(self._made_constant, target) if method == roles.constant else None

    def cases(self) -> list[Case]:
        built = (each for each in self._built if each.promise.is_settled and not each.promise.error)
        return [self._case(each) | {"name": f"graph {number}"} for number, each in enumerate(built, 1)]

    def _called(self, call: _Call, result: Any) -> None:
        result = exported(result)
        if isinstance(result, dict):
            result = [result[name] for name in self._api.operators[call.method].result_names]
        call.results = result if isinstance(result, list) else [result]
        self._calls.append(call)

    def _made_constant(self, builder: Interface, operand: Interface) -> None:
        value = graph_of(builder).constants[operand]
        self._constants[operand] = vars(value)["_data"] if isinstance(value, Interface) else value

    def _dispatched(self, queued: int, graph: Any, inputs: Any, outputs: Any, _result: None) -> None:
        """Writes and dispatches are queued, so the tensors are read just before this one, and just after."""

        def keep(tensors: Any, role: str) -> None:
            for built in (each for each in self._built if each.promise.value is graph):
                built.computed = {}
                kept = {name: (list(shape_of(one)), bytes(one._data)) for name, one in tensors.items()}
                setattr(built, role, kept)

        pending_tasks().insert(queued, partial(keep, inputs, "fed"))
        pending_tasks().append(partial(keep, outputs, "computed"))

    def _case(self, built: _Built) -> Case:
        calls, needed = [], set(built.outputs.values())
        for call in reversed(self._calls):
            if not needed.isdisjoint(call.results):
                calls.append(call)
                needed.update(_operands_in(call.arguments))
        calls.reverse()
        names = _Names()
        inputs = {
            names.add(operand, name): self._tensor(operand, *built.fed.get(name, ()))
            for operand, name in self._inputs.items()
            if operand in needed
        }
        outputs = {
            names.add(operand, name): self._tensor(operand, *built.computed.get(name, ()))
            for name, operand in built.outputs.items()
        }
        inputs |= {
            names.add(operand, "constant"): self._tensor(operand, None, contents) | {"constant": True}
            for operand, contents in self._constants.items()
            if operand in needed
        }
        written = [
            {
                "method": call.method,
                "arguments": names.put_in(call.arguments),
                "outputs": [names.add(operand, call.method) for operand in call.results],
            }
            for call in calls
        ]
        if not built.computed:  # otherwise the case is built, to compute what it expects
            written.append(
                {"method": self._api.roles.build, "arguments": [{n: {"operand": n} for n in outputs}]}
            )
        return {"name": "", "inputs": inputs, "calls": written, "expect": {"outputs": outputs}}

    def _tensor(
        self, operand: Interface, sizes: list[int] | None = None, contents: Any = None
    ) -> dict[str, Any]:
        data_type, shape = type_and_shape(operand)
        tensor = Tensor(data_type, tuple(exported(shape))).descriptor()
        if sizes is not None and sizes != shape:
            tensor["sizes"] = sizes
        if isinstance(contents, Bytes):
            tensor["data"] = self._api.storage.from_bytes(data_type, sizes or shape, contents)
        elif contents is not None:
            tensor["data"] = np.asarray(data_type_named(data_type).nearest(contents))
        return tensor


class _Names:
    """One name for each operand, and no two alike."""

    def __init__(self) -> None:
        self._names: dict[Interface, str] = {}
        self._uses: dict[str, int] = {}

    def add(self, operand: Interface, wanted: str) -> str:
        if operand not in self._names:
            name = wanted
            while name in self._uses:
                self._uses[wanted] += 1
                name = f"{wanted}_{self._uses[wanted]}"
            self._uses[name], self._names[operand] = 1, name
        return self._names[operand]

    def put_in(self, value: Any) -> Any:
        if isinstance(value, Interface):
            return {"operand": self._names[value]}
        if isinstance(value, dict):
            return {key: self.put_in(item) for key, item in value.items()}
        return list(map(self.put_in, value)) if isinstance(value, list) else value


def _written(value: Any, type_: Type) -> Any:
    """A converted argument. A member that has its default is left out."""
    if isinstance(value, Dictionary):
        members = ((member, getattr(value, member.attribute, None)) for member in value.__members__)
        return {
            m.name: _written(item, m.type)
            for m, item in members
            if item is not None and not _is(item, m.default)
        }
    if isinstance(value, list):
        return [_written(item, Type()) for item in value]
    if isinstance(value, int | float) and not isinstance(value, bool):
        is_bigint = type(value) is int and any(each.category == "bigint" for each in type_.alternatives())
        return encode_number(BigInt(value) if is_bigint else value)
    return None if value is MISSING else value


def _is(value: Any, default: Any) -> bool:
    return bool(value == default) and repr(value) != "-0.0"


def _operands_in(value: Any) -> Iterator[Interface]:
    if isinstance(value, Interface):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _operands_in(item)
