"""The QuickJS transport: a JavaScript realm in this process, with `navigator.ml` and no I/O."""

from collections.abc import Callable
from importlib.resources import files
from importlib.util import find_spec
from typing import Any

from webnn_spec.js.host import Host

NEEDS_EXTRA = "JavaScript needs the js extra, which is QuickJS: run pip install quickjs-ng"
_STACK_BYTES = 2**19


class ScriptError(Exception):
    """JavaScript threw, and nothing caught it. `stack` has the engine's own form."""

    def __init__(self, report: str) -> None:
        message, separator, rest = report.partition("\n    at ")
        super().__init__(message.removesuffix("\nundefined").strip())
        self.stack = separator + rest


def has_engine() -> bool:
    return find_spec("quickjs") is not None


def source_of(package: str | None, name: str) -> str:
    """The text of a script that ships in one of our packages."""
    return files(package or "").joinpath(name).read_text("utf-8")


class Realm:
    """The engine cannot limit the time of a script that calls Python: see `pool` for that.

    `ask` is the binding's function of that name, for scripts that need the host's services.
    """

    def __init__(self, host: Host, memory_bytes: int) -> None:
        import quickjs  # type: ignore[import-untyped]

        self._thrown: type[Exception] = quickjs.JSException
        self._context = quickjs.Context()
        self._context.set_memory_limit(memory_bytes)
        self._context.set_max_stack_size(_STACK_BYTES)
        self._fire_timer = self.evaluate(source_of(__package__, "realm.js"))
        self._context.add_callable("transport", host.exchange_text)
        binding = source_of(__package__, "package/binding.js")
        self._context.module(f"{binding}\nglobalThis.transport = bind(overText(transport)).ask;")
        self.ask = self.evaluate("[transport, delete globalThis.transport][0]")

    def evaluate(self, code: str) -> Any:
        """Runs a classic script, and returns its value."""
        return self.call(self._context.eval, code)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except self._thrown as error:
            raise ScriptError(str(error)) from None

    def run_until(self, is_done: Callable[[], bool] = lambda: False) -> None:
        """The event loop. It also ends when nothing is left to run."""
        while not is_done() and (self.call(self._context.execute_pending_job) or self.call(self._fire_timer)):
            pass
