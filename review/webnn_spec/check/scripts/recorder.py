"""A host that records a script's builder calls, and mends those that are wrong so that it can go on."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NoReturn

from webnn_generator.syntax.idl_index import BUILDER
from webnn_runtime.errors import DOMException, Stuck, ValidationError
from webnn_runtime.objects import Interface
from webnn_runtime.promises import Promise
from webnn_runtime.webidl import types
from webnn_spec.check.scripts.faults import LIMIT, NAMES, THROWS, Fault
from webnn_spec.check.scripts.mending import Arguments, operands_in, tensor_of
from webnn_spec.engine.values import Tensor
from webnn_spec.js.host import Host

MEMORY_BYTES = 2**28
TOO_LARGE = f"needs more than {MEMORY_BYTES // 2**20} MiB of memory"


@dataclass(frozen=True)
class Frame:
    function: str
    line: int


@dataclass(frozen=True)
class Entry:
    """A call that has succeeded, with its arguments as mended. `frames` has the innermost first."""

    arguments: Arguments
    result: Any
    frames: tuple[Frame, ...]
    is_mend: bool = False


class Abandoned(Exception):
    """Ends a run whose fault has been recorded."""


class RecordingHost(Host):
    """`refused` has the calls that threw as they were written, by the faults that they led to."""

    def __init__(self, webnn: Any) -> None:
        super().__init__(webnn)
        self.reset()

    def reset(self) -> None:
        self.frames: tuple[Frame, ...] = ()
        self.entries: list[Entry] = []
        self.faults: list[Fault] = []
        self.refused: dict[Fault, Arguments] = {}
        self.makers: dict[Interface, Entry] = {}
        self._bytes = 0

    @property
    def line(self) -> int:
        return self.frames[0].line if self.frames else 0

    def invoke(self, target: Interface, name: str, arguments: list[Any]) -> Any:
        if type(target).__name__ != BUILDER or name == "build":
            result = super().invoke(target, name, arguments)
            if isinstance(result, Promise) and result.error:
                self._abandon(name, result.error)
            if name == "createTensor":
                # Its steps have only queued the allocation.
                self._allocate(self._tensor_bytes(arguments[0]))
            return result
        called = Arguments(self.api, self._mending_call, target, name, arguments)
        try:
            result = called.invoke()
        except (ValidationError, DOMException) as error:
            known = len(self.faults)
            try:
                mended, result = self._mended(called, error)
            finally:
                self.refused |= dict.fromkeys(self.faults[known:], called)
            called = mended
        self.entries.append(Entry(called, result, self.frames))
        for operand in operands_in(result):
            self.makers[operand] = self.entries[-1]
            self._allocate(tensor_of(operand).byte_length)
        return result

    def _tensor_bytes(self, descriptor: Any) -> int:
        converted = types.Dictionary(self.api.dictionaries["MLOperandDescriptor"]).convert(descriptor)
        return Tensor(vars(converted)["data_type"], tuple(vars(converted)["shape"])).byte_length

    def _allocate(self, byte_length: int) -> None:
        self._bytes += byte_length
        if self._bytes > MEMORY_BYTES:
            self.faults.append(Fault(LIMIT, self.line, TOO_LARGE))
            raise Abandoned

    def _mended(self, called: Arguments, error: Exception) -> tuple[Arguments, Any]:
        method = called.method
        fault = Fault(THROWS, self.line, "", actual=_thrown(error))
        called, slips = called.converted()
        self.faults += [replace(fault, statement=statement, names=(name,)) for statement, name in slips]
        if names := called.undefined_operands():
            statement = f"passes undefined to {method}() as the operand {NAMES}"
            self.faults.append(replace(fault, statement=statement, names=names))
            raise Abandoned
        try:
            return called, called.invoke()
        except (ValidationError, DOMException) as remaining:
            error, fault = remaining, replace(fault, actual=_thrown(remaining))
        wrong_ranks = called.of_wrong_rank()
        for name, operand in wrong_ranks:
            statement = f"makes an operand whose rank {method}() does not take as {name}"
            self.faults.append(self._at_maker(self.makers.get(operand), replace(fault, statement=statement)))
        for reshaped in called.reshapings() if wrong_ranks else [called]:
            if found := self._retyped(reshaped, fault):
                return found
        if wrong_ranks:
            raise Abandoned
        self._abandon(method, error)

    def _retyped(self, called: Arguments, fault: Fault) -> tuple[Arguments, Any] | None:
        """The call and its result, with whichever operands cast that make it succeed."""
        for retyped, mended in chain([([], called)], called.retypings()):
            try:
                result = mended.invoke()
            except (ValidationError, DOMException, Stuck) as error:
                fault = fault if retyped else replace(fault, actual=_thrown(error))
                continue
            for name, operand in retyped:
                statement = f"makes an operand whose data type {called.method}() does not take as {name}"
                self.faults.append(
                    self._at_maker(self._first_of_type(operand), replace(fault, statement=statement))
                )
            return mended, result
        return None

    def _mending_call(self, builder: Interface, method: str, *values: Any) -> Any:
        """Its result counts as made where its operand was."""
        called = Arguments(self.api, self._mending_call, builder, method, list(values))
        source = self.makers.get(next(operands_in(values), builder))
        entry = Entry(called, called.invoke(), source.frames if source else self.frames, is_mend=True)
        self.entries.append(entry)
        self.makers[entry.result] = entry
        return entry.result

    def _abandon(self, method: str, error: Exception) -> NoReturn:
        if not isinstance(error, ValidationError | DOMException):
            raise error
        step = f" at step {error.step}" if error.step else ""
        self.faults.append(
            Fault(THROWS, self.line, f"makes a call that {method}() refuses{step}", actual=_thrown(error))
        )
        raise Abandoned

    def _at_maker(self, maker: Entry | None, fault: Fault) -> Fault:
        """The fault, moved to the line of the failing function that made the operand."""
        frames = maker.frames if maker and self.frames else ()
        own = next((frame for frame in frames if frame.function == self.frames[0].function), None)
        if own is None:
            return fault
        helper = f"uses {frames[0].function}(), and so " if frames[0] is not own else ""
        return replace(fault, line=own.line, statement=helper + fault.statement)

    def _first_of_type(self, operand: Interface) -> Entry | None:
        """The call at which the operand's data type came in."""
        data_type, maker = tensor_of(operand).data_type, self.makers.get(operand)
        while maker:
            sources = (o for o in operands_in(maker.arguments.values) if tensor_of(o).data_type == data_type)
            earlier = next((self.makers[source] for source in sources if source in self.makers), None)
            if earlier is None:
                break
            maker = earlier
        return maker


def _thrown(error: Exception) -> str:
    text = str(error).partition(" (https://")[0]
    return f"TypeError: {text}" if isinstance(error, ValidationError) else text
