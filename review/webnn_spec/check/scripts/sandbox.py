"""Runs the spec's JavaScript in a realm whose stack traces count the spec's lines."""

import re
from dataclasses import dataclass
from typing import Any

from webnn_spec.check.scripts.calls import Frame
from webnn_spec.check.scripts.faults import LIMIT, SYNTAX, THROWS, Fault
from webnn_spec.check.scripts.recorder import TOO_LARGE, RecordingHost
from webnn_spec.engine.scripts import MEMORY_BYTES
from webnn_spec.js.realm import Realm, ScriptError, source_of

# The engine gives every script the same name. The spec's are those past this line.
_OFFSET = 10_000
_FRAME = re.compile(r"at (?:(\S+) \()?<input>:(\d+)")
_OUT_OF_MEMORY = ("InternalError: out of memory", "InternalError: string too long", "null")
_LONGEST_MESSAGE = 200


@dataclass(frozen=True)
class Ending:
    """`error` is what the script threw, if anything, and `frames` where. Its fault is with the host."""

    value: Any = None
    error: str = ""
    frames: tuple[Frame, ...] = ()


class Sandbox:
    """`logged` has the last array that console.log() got on each line."""

    def __init__(self, webnn: Any) -> None:
        self.host = RecordingHost(webnn)
        self.logged: dict[int, list[float]] = {}
        self._arguments: list[Any] = []
        self._ending: Ending | None = None
        self.host.services |= {
            "at": self._locate,
            "arguments": lambda: self._arguments,
            "wrote frozen": self._wrote_frozen,
            "logged": lambda values: self.logged.update({self.host.line: values}),
            "returned": lambda value: self._end(Ending(value)),
            "threw": lambda error, stack: self._end(Ending(None, error, _frames(stack))),
        }
        self._realm = Realm(self.host, MEMORY_BYTES)
        self._call = self._realm.evaluate(source_of(__package__, "sandbox.js"))(
            self._realm.ask, " ".join(self.host.api.interfaces)
        )

    def compiles(self, code: str) -> bool:
        return bool(self._realm.call(self._call, "compiles", code))

    def evaluate(self, code: str, line: int) -> Any:
        """The value of code that starts at a line of the spec, or the fault if it throws."""
        try:
            return self._realm.evaluate("\n" * (_OFFSET + line - 1) + code)
        except ScriptError as error:
            frames = _frames(error.stack)
            at = min(frames[0].line, line + code.count("\n")) if frames else line
            if str(error).startswith("SyntaxError: "):
                return Fault(SYNTAX, at, f"cannot be parsed: {_short(str(error).partition(': ')[2])}")
            return _fault(str(error), at)

    def run(self, function: Any, arguments: list[Any], line: int, *, as_globals: bool = False) -> Ending:
        """`as_globals` also makes the arguments the globals `context` and `builder`.

        Raises one of `NO_ANSWER` if the steps or a kernel gave none.
        """
        self.host.reset()
        self.logged.clear()
        self._arguments, self._ending = arguments, None
        try:
            self._realm.call(self._call, "run", function, as_globals)
            self._realm.run_until(lambda: self._ending is not None)
        except ScriptError as error:
            self._end(Ending(None, str(error), _frames(error.stack)))
        return self._judged(self._ending, line)

    def _judged(self, ending: Ending | None, line: int) -> Ending:
        if self.host.no_answer and (ending is None or ending.error):
            raise self.host.no_answer
        if ending is None:
            self.host.faults.append(Fault(LIMIT, line, "waits for a promise that never settles"))
            return Ending(error="pending")
        if ending.error and not self.host.is_abandoned:
            self.host.faults.append(_fault(ending.error, ending.frames[0].line if ending.frames else line))
        return ending

    def _end(self, ending: Ending) -> None:
        self._ending = ending

    def _locate(self, stack: str) -> None:
        self.host.frames = _frames(stack)

    def _wrote_frozen(self, attribute: str) -> None:
        statement = f"writes to an operand's {attribute}, which is a frozen array"
        actual = "a TypeError in strict code; other code loses the write"
        self.host.faults.append(Fault(THROWS, self.host.line, statement, actual=actual))


def _frames(stack: str) -> tuple[Frame, ...]:
    frames = (Frame(name, int(line) - _OFFSET) for name, line in _FRAME.findall(stack))
    return tuple(frame for frame in frames if frame.line > 0)


def _fault(error: str, line: int) -> Fault:
    # With no memory left even for an error, the engine throws null.
    if error in _OUT_OF_MEMORY:
        return Fault(LIMIT, line, TOO_LARGE)
    return Fault(THROWS, line, f"throws {_short(error)}", actual=_short(error))


def _short(text: str) -> str:
    return " ".join(text[:_LONGEST_MESSAGE].split())
