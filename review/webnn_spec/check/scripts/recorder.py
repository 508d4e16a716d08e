"""A host that records a script's builder calls. Where one is refused for an argument of the wrong kind,
data type or rank, it records the fault, puts a stand-in of the right one in its place, and goes on.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice, product
from typing import Any, NoReturn

import numpy as np

from webnn_runtime.additions import buffer_for
from webnn_runtime.buffers import Buffer
from webnn_runtime.data_types import DATA_TYPES, Array, plain
from webnn_runtime.errors import DOMException, SpecError, ValidationError
from webnn_runtime.objects import Interface
from webnn_runtime.promises import Promise
from webnn_runtime.roles import data_type_of
from webnn_runtime.webidl.values import NULL
from webnn_spec.check.scripts.calls import BuilderCall, Entry, Frame, operands_in, takes_operand
from webnn_spec.check.scripts.faults import LIMIT, NAMES, NO_ANSWER, THROWS, Fault
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.scripts import MEMORY_BYTES
from webnn_spec.engine.values import Tensor
from webnn_spec.js.host import Host

TOO_LARGE = f"needs more than {MEMORY_BYTES // 2**20} MiB of memory"
_REFUSALS = (ValidationError, DOMException)
_MOST_GUESSES = 16


class RecordingHost(Host):
    """`no_answer` is set if the steps or a kernel gave none, and `is_abandoned` if a fault ended the run."""

    mends_arguments = True

    def __init__(self, webnn: Any) -> None:
        super().__init__(webnn)
        self.runner = Runner(webnn)
        self.reset()

    def reset(self) -> None:
        self.frames: tuple[Frame, ...] = ()
        self.entries: list[Entry] = []
        self.faults: list[Fault] = []
        self.makers: dict[Interface, Entry] = {}
        self.no_answer: Exception | None = None
        self.is_abandoned = False
        self._bytes = 0

    @property
    def line(self) -> int:
        return self.frames[0].line if self.frames else 0

    def failed(self, error: Exception) -> None:
        if isinstance(error, NO_ANSWER) and not isinstance(error, _REFUSALS):
            self.no_answer = self.no_answer or error

    def invoke(self, target: Interface, name: str, arguments: list[Any]) -> Any:
        roles = self.api.roles
        if type(target).__name__ != roles.builder or name == roles.build:
            result = super().invoke(target, name, arguments)
            if isinstance(result, Promise) and result.error:
                self._abandon(name, result.error)
            # The steps that make a tensor have only queued its allocation.
            for descriptor in (a for a in arguments if isinstance(a, dict) and roles.shape in a):
                sizes = (n for n in descriptor[roles.shape] or () if isinstance(n, int | float))
                self._allocate(Tensor(str(descriptor.get(roles.data_type)), tuple(sizes)))
            return result
        call = BuilderCall(self.runner, target, name, arguments)
        try:
            result = call.invoke()
        except _REFUSALS as error:
            call, result = self._with_stand_ins(call, error)
        self._record(Entry.of(call, result, self.frames))
        return result

    def _record(self, entry: Entry) -> None:
        self.entries.append(entry)
        for operand in entry.results:
            self.makers[operand] = entry
            self._allocate(self.runner.tensor_of(operand))

    def _allocate(self, tensor: Tensor) -> None:
        self._bytes += tensor.byte_length
        if self._bytes > MEMORY_BYTES:
            self._end_with(Fault(LIMIT, self.line, TOO_LARGE))

    def _with_stand_ins(self, call: BuilderCall, error: Exception) -> tuple[BuilderCall, Any]:
        method, fault = call.method, Fault(THROWS, self.line, "", actual=_thrown(error))
        if method in self.api.operators:
            call = self._with_right_kinds(call, fault)
        guesses = self._guesses(call) if method in self.api.operators else self._with_right_buffer(call)
        for faults, guess in guesses:
            try:
                result = guess.invoke()
            except SpecError as remaining:
                error = error if faults else remaining
                continue
            self.faults += [replace(found, actual=_thrown(error)) for found in faults]
            return guess, result
        if wrong_ranks := [replace(found, actual=_thrown(error)) for found, _ in self._wrong_ranks(call)]:
            self._end_with(*wrong_ranks)
        self._abandon(method, error)

    def _with_right_kinds(self, call: BuilderCall, fault: Fault) -> BuilderCall:
        changes: dict[str, Any] = {}
        data_type = next(map(data_type_of, call.operands().values()), None)
        passes = f"to {call.method}() as"
        for member, value in call.members():
            if value is NULL and not member.required and member.type.category in ("interface", "sequence"):
                statement, changes[member.name] = f"passes null {passes} {NAMES}, which is not nullable", None
            elif isinstance(value, int | float) and takes_operand(member) and data_type:
                statement = f"passes a number {passes} {NAMES}, which must be an operand"
                changes[member.name] = self._stand_in(call, value, Tensor(data_type, ()))
            else:
                continue
            self.faults.append(replace(fault, statement=statement, names=(member.name,)))
        if names := tuple(m.name for m, v in call.members() if v is None and m.required and takes_operand(m)):
            self._end_with(
                replace(fault, statement=f"passes undefined {passes} the operand {NAMES}", names=names)
            )
        return call.with_members(changes)

    def _with_right_buffer(self, call: BuilderCall) -> Iterator[tuple[list[Fault], BuilderCall]]:
        match call.values:
            case [dict(descriptor), Buffer(kind, array)] if (
                data_type := str(descriptor.get(self.api.roles.data_type))
            ) in self.api.data_types:
                statement = (
                    f"fills a constant of type {data_type} from a {NAMES}, which {call.method}() refuses"
                )
                buffer = buffer_for(self.api.storage, data_type, _converted(array, data_type))
                yield (
                    [Fault(THROWS, self.line, statement, (kind,))],
                    replace(call, values=[descriptor, buffer]),
                )

    def _guesses(self, call: BuilderCall) -> Iterator[tuple[list[Fault], BuilderCall]]:
        """The call itself, or with sizes of 1 given back in each way; and each of those with other types."""
        wrong, operands = dict(self._wrong_ranks(call)), call.operands()
        for choice in islice(product(*wrong.values()), _MOST_GUESSES):
            reshaped = call.with_members({t.name: self._stand_in(call, operands[t.name], t) for t in choice})
            yield from (([*wrong, *faults], retyped) for faults, retyped in self._retypings(reshaped))

    def _wrong_ranks(self, call: BuilderCall) -> Iterator[tuple[Fault, list[Tensor]]]:
        for name, operand in call.operands().items():
            row, tensor = self.api.operators[call.method].table.get(name), self.runner.tensor_of(operand)
            if row and (rank := len(tensor.shape)) not in row.allowed_ranks:
                axes = range(row.allowed_ranks.low)
                places = (dict(zip(kept, tensor.shape, strict=True)) for kept in combinations(axes, rank))
                shapes = dict.fromkeys(
                    tuple(at.get(n, 1) for n in axes) for at in islice(places, _MOST_GUESSES)
                )
                statement = f"makes an operand whose rank {call.method}() does not take as {name}"
                padded = [Tensor(tensor.data_type, shape, name=name) for shape in shapes]
                yield self._at_maker(self.makers.get(operand), statement), padded

    def _retypings(self, call: BuilderCall) -> Iterator[tuple[list[Fault], BuilderCall]]:
        """The call itself, and then with some operands in the type of another: one, or all of one type."""
        yield [], call
        operands, by_type = call.operands(), dict[str, list[str]]()
        # What the script was given is more likely right than what it has made.
        for name in sorted(operands, key=lambda name: operands[name] in self.makers):
            by_type.setdefault(data_type_of(operands[name]), []).append(name)
        for wanted, others in ((a, by_type[b]) for a in by_type for b in by_type if a != b):
            for names in [*([name] for name in others), others]:
                faults, changes = [], {}
                for name, operand in ((name, operands[name]) for name in names):
                    statement = f"makes an operand whose data type {call.method}() does not take as {name}"
                    faults.append(self._at_maker(self._first_of_type(operand), statement))
                    tensor = replace(self.runner.tensor_of(operand), data_type=wanted)
                    changes[name] = self._stand_in(call, operand, tensor)
                yield faults, call.with_members(changes)

    def _stand_in(self, call: BuilderCall, source: Interface | float, tensor: Tensor) -> Any:
        """An operand with the values of `source`. It counts as made where that was."""

        def compute(values: Any) -> list[Array]:
            array = values[source] if isinstance(source, Interface) else np.asarray(source, float)
            return [_converted(array, tensor.data_type).reshape(tensor.shape)]

        operand = call.placeholder(tensor)
        sources = list(operands_in(source))
        maker = next(map(self.makers.get, sources), None)
        self._record(Entry([operand], sources, compute, maker.frames if maker else self.frames))
        return operand

    def _abandon(self, method: str, error: Exception) -> NoReturn:
        if not isinstance(error, _REFUSALS):
            raise error
        statement = f"makes a call that {method}() refuses{f' at step {error.step}' if error.step else ''}"
        self._end_with(Fault(THROWS, self.line, statement, actual=_thrown(error)))

    def _end_with(self, *faults: Fault) -> NoReturn:
        self.faults += faults
        self.is_abandoned = True
        raise ValidationError("the run ends at a fault")

    def _at_maker(self, maker: Entry | None, statement: str) -> Fault:
        """A fault at the line of the failing function that made the operand."""
        frames = maker.frames if maker and self.frames else ()
        own = next((frame for frame in frames if frame.function == self.frames[0].function), None)
        helper = f"uses {frames[0].function}(), and so " if own and frames[0] is not own else ""
        return Fault(THROWS, own.line if own else self.line, helper + statement)

    def _first_of_type(self, operand: Interface) -> Entry | None:
        """The call at which the operand's data type came in."""
        data_type, maker = data_type_of(operand), self.makers.get(operand)
        while maker:
            alike = (
                self.makers[o] for o in maker.sources if o in self.makers and data_type_of(o) == data_type
            )
            if (earlier := next(alike, None)) is None:
                break
            maker = earlier
        return maker


def _converted(array: Array, data_type: str) -> Array:
    """A negative number that a script put into a wide unsigned array has wrapped, and is got back."""
    array = plain(array)
    is_wrapped = array.dtype.kind == "u" and array.itemsize > 1
    return DATA_TYPES[data_type].stored(array.astype(f"i{array.itemsize}") if is_wrapped else array)


def _thrown(error: Exception) -> str:
    return f"{error.name}: {error.reason}" if isinstance(error, _REFUSALS) else str(error)
