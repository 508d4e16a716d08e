"""An operator's emulation as its kernel. The script makes a graph of other operators, which is computed."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from importlib.resources import files
from typing import Any

import numpy as np

from webnn_runtime.buffers import VIEW_TYPES, Buffer
from webnn_runtime.catalog import OperatorEntry
from webnn_runtime.data_types import Array, name_of
from webnn_runtime.errors import SpecError
from webnn_runtime.execution import constant_value
from webnn_runtime.graph import graph_of
from webnn_runtime.objects import Dictionary, Interface, with_members
from webnn_runtime.promises import pending_tasks
from webnn_runtime.webidl import types
from webnn_spec.engine.case_values import decode, encode_number
from webnn_spec.engine.claims import Claim
from webnn_spec.engine.scripts import CPU_SECONDS, MEMORY_BYTES
from webnn_spec.engine.values import Tensor

MOST_CALLS = 20_000
_MOST_TIMEOUTS = 2  # after which it is given up, since a search makes hundreds of calls
_STACK_BYTES = 2**19

_under_way = ContextVar[tuple[str, ...]]("emulations under way", default=())


class _NoValues(Exception):
    """The message goes on from "the emulation of NAME"."""


class EmulatedKernel:
    """`module` gives another package with all operators, so that no trace or recording hears its calls."""

    def __init__(self, name: str, entry: OperatorEntry, code: str, claim: Claim, module: Callable[[], Any]):
        self._name, self._entry, self._code, self._claim, self._module = name, entry, code, claim, module
        self._graph_for = lru_cache(maxsize=16)(self._graph)
        self._timeouts = 0

    def __call__(self, *positional: Any, **keywords: Any) -> list[Array]:
        feeds: dict[str, Array] = {}
        given = [self._encoded(value, feeds) for value in positional]
        for last in self._entry.signature.arguments[len(positional) :]:
            assert isinstance(last.type, types.Dictionary)
            given.append(self._encoded(with_members(last.type.kind(), keywords), feeds))
        try:
            if not self._claim.admits(lambda path: self._given_at(path, given)):
                raise _NoValues("is not meant for such a call")
            with self._apart():
                return self._graph_for(json.dumps(given)).computed(feeds)
        except _NoValues as reason:
            raise NotImplementedError(f"{self._name} has no kernel, and its emulation {reason}") from None

    def _encoded(self, value: Any, feeds: dict[str, Array]) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            array, data_types = np.asarray(value), self._module().bindings.API.data_types
            # Tolerances are measured on widened operands, and a graph takes only the spec's types.
            array = (
                array.astype(np.float32)
                if array.dtype == "float64" and "float64" not in data_types
                else array
            )
            feeds[name := f"input{len(feeds)}"], data_type = array, name_of(array.dtype, data_types)
            return {"operand": name, "dataType": data_type, "shape": list(value.shape)}
        if isinstance(value, Dictionary):
            present = (member for member in value.__members__ if member.attribute in vars(value))
            return {m.name: self._encoded(vars(value)[m.attribute], feeds) for m in present}
        if isinstance(value, list):
            return [self._encoded(item, feeds) for item in value]
        if isinstance(value, bool | str):
            return value
        return encode_number(value) if isinstance(value, int | float) else None

    def _given_at(self, path: tuple[Any, ...], given: list[Any]) -> Any:
        """As in a call that leaves out each option which has its default."""
        value, type_ = given[path[0]], self._entry.signature.arguments[path[0]].type
        for key in path[1:]:
            members = type_.kind.__members__ if isinstance(type_, types.Dictionary) else ()
            value = value.get(key) if isinstance(value, dict) else None
            value = None if any(m.name == key and m.default == value for m in members) else value
        return tuple(value) if isinstance(value, list) else value

    @contextmanager
    def _apart(self) -> Iterator[None]:
        """A kernel runs in a task. Those that are queued behind it must wait until it has ended."""
        if self._name in _under_way.get():
            raise _NoValues("needs the operator itself")
        queue, waiting = pending_tasks(), list(pending_tasks())
        token = _under_way.set((*_under_way.get(), self._name))
        queue.clear()
        try:
            yield
        except SpecError as error:
            raise _NoValues(f"makes a call that fails: {error}") from None
        finally:
            _under_way.reset(token)
            queue.extend(waiting)

    def _graph(self, arguments: str) -> "_Graph":
        graph, given = _Graph(self._module()), json.loads(arguments)
        graph.add_inputs(given)
        request = {"given": given, "known": graph.results, "methods": graph.methods, "mostCalls": MOST_CALLS}
        run, deadline = _script(self._code, self._name), time.process_time() + CPU_SECONDS
        while self._timeouts < _MOST_TIMEOUTS and (
            text := run(json.dumps(request), deadline - time.process_time())
        ):
            reply = json.loads(text)
            if "error" in reply:
                raise _NoValues(f"throws {reply['error'][:200]}")
            graph.add_calls(reply["calls"], reply["buffers"])
            if "result" in reply:
                graph.build(reply["result"], self._entry.result_names)
                return graph
        self._timeouts += 1
        raise _NoValues(f"does not end within {CPU_SECONDS} s")


class _Graph:
    """`results` has what each call has returned, as the script reads it."""

    def __init__(self, webnn: Any) -> None:
        self._api = api = webnn.bindings.API
        self._context = api.call(webnn.ml, api.roles.create_context)
        self._builder = api.construct(api.roles.builder, [self._context])
        self._objects: dict[str, Any] = {"undefined": None}
        self._bytes = 0
        self.results: list[Any] = []
        self.methods = {
            name: isinstance(e.signature.returns, types.Interface) for name, e in api.operators.items()
        }
        self.methods[api.roles.constant] = True

    def add_inputs(self, value: Any) -> None:
        if isinstance(value, dict) and isinstance(name := value.get("operand"), str):
            descriptor = self._api.roles.describing(value["dataType"], value["shape"])
            self._objects[name] = self._api.call(self._builder, self._api.roles.input, name, descriptor)
        elif isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                self.add_inputs(item)

    def add_calls(self, calls: list[Any], buffers: dict[str, Any]) -> None:
        for name, (kind, items) in buffers.items():
            self._objects[name] = Buffer(kind, np.frombuffer(bytes(items), VIEW_TYPES.get(kind, np.uint8)))
        for method, arguments in calls:
            result = self._api.call(self._builder, method, *decode(arguments, self._objects))
            self.results.append(self._described(result, f"result{len(self.results)}"))

    def _described(self, value: Any, name: str) -> Any:
        if isinstance(value, dict):
            return {key: self._described(item, f"{name}.{key}") for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._described(item, f"{name}.{position}") for position, item in enumerate(value)]
        roles, self._objects[name] = self._api.roles, value
        tensor = Tensor(self._api.get(value, roles.data_type), tuple(self._api.get(value, roles.shape)))
        self._bytes += tensor.byte_length
        if self._bytes > MEMORY_BYTES:
            raise _NoValues(f"needs more than {MEMORY_BYTES // 2**20} MiB of memory")
        return {"operand": name, **tensor.descriptor()}

    def build(self, returned: Any, names: tuple[str, ...]) -> None:
        result = decode(returned, self._objects)
        result = [result.get(name) for name in names] if isinstance(result, dict) else result
        self._outputs = result if isinstance(result, list) else [result]
        if not (self._outputs and all(isinstance(output, Interface) for output in self._outputs)):
            raise _NoValues("returns no operand")
        # A graph's output cannot be an input or a constant.
        self._constants = {
            output: constant_value(graph_of(self._builder), output)
            for output in self._outputs
            if output in graph_of(self._builder).constants
        }
        self._made = {
            f"y{n}": output for n, output in enumerate(self._outputs) if hasattr(output, "_operator")
        }
        self._graph = self._made and self._api.call(self._builder, self._api.roles.build, self._made)

    def computed(self, feeds: dict[str, Array]) -> list[Array]:
        values = self._constants | {self._objects[name]: array for name, array in feeds.items()}
        if self._graph:
            needed = {name: feeds[name] for name in self._graph._input_descriptors}
            results = self._context.compute(self._graph, needed)
            values |= {output: results[name] for name, output in self._made.items()}
        return [values[output] for output in self._outputs]


def _script(code: str, name: str) -> Callable[[str, float], str]:
    """Takes a request and the seconds that are left, and gives "" past them. A page stops its sandbox."""
    lister = files(__package__ or "").joinpath("emulated.js").read_text("utf-8")
    body = json.dumps(f"{code}\n;return {name};")
    source = (
        f"((list) => (request) => list(() => new Function({body})(), request))(eval({json.dumps(lister)}))"
    )
    if sys.platform == "emscripten":
        from pyodide.code import run_js

        function = run_js(source)
        return lambda request, _seconds: str(function(request))
    try:
        import quickjs  # type: ignore[import-untyped]
    except ImportError:
        raise _NoValues("needs the js extra, which is QuickJS: run pip install quickjs-ng") from None

    context = quickjs.Context()
    context.set_memory_limit(MEMORY_BYTES)
    context.set_max_stack_size(_STACK_BYTES)
    function = context.eval(source)

    def run(request: str, seconds: float) -> str:
        context.set_time_limit(max(seconds, 0))
        try:
            if seconds > 0:
                return str(function(request))
        except quickjs.JSException as error:
            if "interrupted" not in str(error):
                raise _NoValues(f"throws {str(error).splitlines()[0]}") from None
        return ""

    return run
