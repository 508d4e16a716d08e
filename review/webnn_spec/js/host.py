"""The Python end of the binding: it answers the requests of binding.js from a compiled spec."""

import json
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from webnn_runtime.api import Api
from webnn_runtime.boundary import run_tasks
from webnn_runtime.objects import Interface
from webnn_runtime.promises import Promise, Task, pending_tasks
from webnn_runtime.webidl.types import exported
from webnn_spec.js.description import describe_api
from webnn_spec.js.wire import Blob, Reader, RemoteBuffer, Writer

PROTOCOL = 2
_CONTEXT = "MLContext"


@dataclass
class _Call:
    """A call whose steps have queued tasks."""

    target: Any
    result: Any
    tasks: list[Task]
    buffers: dict[int, RemoteBuffer] = field(default_factory=dict)


class Host:
    """`webnn` is `webnn_ref` or a loaded module, and `limits` a profile for its contexts.

    `services` are the functions that the binding's `ask(name, ...values)` can call.
    """

    mends_arguments = False  # if so it needs them all, where Web IDL would stop at the first bad one

    def __init__(self, webnn: Any, limits: Any = None) -> None:
        self.webnn = webnn
        self.api: Api = webnn.ml.__api__
        self.services: dict[str, Callable[..., Any]] = {}
        self._limits = None
        if limits is not None:
            self._limits = webnn.with_limits(webnn.ml.create_context(), limits).op_support_limits()
        self._instances: dict[int, Interface] = {}
        self._promises: dict[int, Promise] = {}
        self._handles: dict[Interface | Promise, int] = {}
        self._numbers = count(1)
        self._calls: deque[_Call] = deque()

    def exchange(self, request: str, blobs: list[Blob]) -> tuple[str, list[Blob]]:
        """Never raises: JavaScript cannot catch Python's exceptions, so they are returned as values."""
        reader, writer = Reader(self._instances, blobs), Writer(self._handle_of)
        reply: dict[str, Any] = {}
        try:
            released, *message = json.loads(request)
            self._release(released)
            reply["value"] = writer.write(self._answer(message, reader))
        except Exception as error:
            pending_tasks().clear()
            self.failed(error)
            reply["error"] = writer.write(error)
        reply["settled"] = self._settled(writer)
        reply["hasTasks"] = bool(self._calls)
        return json.dumps(reply), writer.blobs

    def exchange_text(self, request: str) -> str:
        """For a transport that carries only strings: each blob is one more line, in base64."""
        text, *lines = request.split("\n")
        reply, blobs = self.exchange(text, [b64decode(line) for line in lines])
        return "\n".join([reply, *(b64encode(blob).decode() for blob in blobs)])

    def invoke(self, target: Interface, name: str, arguments: list[Any]) -> Any:
        return self.api.invoke(target, name, arguments)

    def failed(self, error: Exception) -> None:
        """Hears each error as it is, before script gets it as text."""

    def _answer(self, message: list[Any], reader: Reader) -> Any:
        match message:
            case ["invoke", handle, name, arguments]:
                target = self._instances[handle]
                result = self.invoke(target, name, [reader.read(argument) for argument in arguments])
                if tasks := pending_tasks():
                    self._calls.append(_Call(target, result, list(tasks), reader.buffers))
                    tasks.clear()
                return result
            case ["get", handle, name]:
                return self.api.get(self._instances[handle], name)
            case ["construct", name, arguments]:
                return self.api.construct(name, [reader.read(argument) for argument in arguments])
            case ["run tasks", detached]:
                return self._run_tasks(detached)
            case ["ask", name, arguments]:
                return self.services[name](*[reader.read(argument) for argument in arguments])
            case ["start", version] if version == PROTOCOL:
                description = describe_api(self.api) | {"readsPastBadValues": self.mends_arguments}
                return [json.dumps(description), self.webnn.ml]
        raise ValueError("the JavaScript binding and the Python package are of different versions")

    def _run_tasks(self, detached: list[int]) -> list[list[Any]]:
        """Returns the buffers that the tasks wrote to, each as its number and its new contents."""
        written = []
        while self._calls:
            call = self._calls.popleft()
            for number, buffer in call.buffers.items():
                buffer.is_detached = number in detached
            pending_tasks().extend(call.tasks)
            try:
                run_tasks()
            except Exception as error:
                pending_tasks().clear()
                self.failed(error)
                self._fail(call, error)
            written += [[n, buffer.written] for n, buffer in call.buffers.items() if buffer.written]
        return written

    def _fail(self, call: _Call, error: Exception) -> None:
        """dispatch() has no promise to reject. Its context is lost, so that no stale result is read."""
        if isinstance(call.result, Promise):
            call.result.reject(error)
            return
        if type(call.target).__name__ != _CONTEXT:
            raise error
        for later in self._calls:
            if later.target is call.target and isinstance(later.result, Promise):
                later.result.reject(error)
        self._calls = deque(later for later in self._calls if later.target is not call.target)
        self.api.call(call.target, "destroy")
        self.api.get(call.target, "lost").value.message = str(error)

    def _handle_of(self, value: Interface | Promise) -> int:
        if value not in self._handles:
            handle = self._handles[value] = next(self._numbers)
            if isinstance(value, Promise):
                self._promises[handle] = value
            else:
                self._instances[handle] = value
                if self._limits and type(value).__name__ == _CONTEXT:
                    self.webnn.with_limits(value, self._limits)
        return self._handles[value]

    def _release(self, handles: list[int]) -> None:
        for handle in handles:
            del self._handles[self._instances.pop(handle)]

    def _settled(self, writer: Writer) -> list[list[Any]]:
        settled = []
        for handle in [handle for handle, promise in self._promises.items() if promise.is_settled]:
            promise = self._promises.pop(handle)
            del self._handles[promise]
            value = writer.write(promise.error or exported(promise.value))
            settled.append([handle, "reject" if promise.error else "resolve", value])
        return settled
