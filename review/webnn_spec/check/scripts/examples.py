"""Runs a worked example, and compares what it makes with what its comments print."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from webnn_generator.syntax.document import Script
from webnn_runtime.errors import KernelError, SpecError
from webnn_runtime.kernels.arguments import Array
from webnn_spec.check.scripts.faults import DIFFERS, LIMIT, Attempt, Fault, Omission, Run
from webnn_spec.check.scripts.mending import operands_in
from webnn_spec.check.scripts.printed import Printed, printed_above, printed_after_logs
from webnn_spec.check.scripts.recorder import Entry
from webnn_spec.check.scripts.replay import as_case, value_of
from webnn_spec.check.scripts.sandbox import CPU_SECONDS, Ending, NoAnswer, Sandbox
from webnn_spec.engine.reference import Reference
from webnn_spec.js.isolation import Channel

_MOST_ROUNDS = 30
_MOST_SHOWN = 24
_CONTINUES = re.compile(r"\s*([-+*/.,?:=&|<>{]|(else|catch|finally)\b)")
_MAKES_OPERAND = re.compile(r"\.(input|constant)\(")
_UNDEFINED = re.compile(r"ReferenceError: (\w+) is not defined")
_RESULT = re.compile(r"\b(output|result)", re.IGNORECASE)


def examine_example(reference: Reference, script: Script, channel: Channel) -> None:
    example = _Example(reference.module, script, channel)
    channel.report(Attempt())
    try:
        if example.run():
            with channel.limited(CPU_SECONDS):
                channel.report(Run(tuple(example.differences())))
    except (NoAnswer, SpecError, NotImplementedError, KernelError) as error:
        channel.report(Omission(str(error)))


class _Example:
    """A statement that throws is left out of the next run, so that it hides nothing behind it."""

    def __init__(self, webnn: Any, script: Script, channel: Channel) -> None:
        self._webnn, self._script, self._channel = webnn, script, channel
        self._sandbox = Sandbox(webnn)
        self._host = self._sandbox.host
        self._lines = dict(enumerate(script.code.split("\n"), script.span.line))
        self._statements: list[range] = []
        self._left_out: list[range] = []

    def run(self) -> bool:
        """Whether it has come to its end, if only without some statements."""
        for _ in range(_MOST_ROUNDS):
            with self._channel.limited(CPU_SECONDS):
                ending = self._run_once()
                if ending is None or not ending.error:
                    return ending is not None
                self._statements = self._statements or list(self._split())
            if not ending.frames:
                return False
            self._left_out.append(self._statement_at(ending.frames[-1].line))
        return False

    def _run_once(self) -> Ending | None:
        """None if there is no use in going on."""
        kept = (text * all(line not in gap for gap in self._left_out) for line, text in self._lines.items())
        code, first = "\n".join(kept), self._script.span.line
        body = self._sandbox.evaluate(f"(async () => {{{code}\n}})", first)
        if isinstance(body, Fault):
            self._channel.report(Run((replace(body, line=min(body.line, max(self._lines))),)))
            return None
        context = self._webnn.ml.create_context()
        ending = self._sandbox.run(
            body, [context, self._webnn.MLGraphBuilder(context)], first, as_globals=True
        )
        faults = self._host.faults[: -1 if self._is_excused(ending.error) else None]
        if any(fault.kind == LIMIT for fault in faults):
            self._channel.report(Run(tuple(faults)))
            return None
        self._channel.report(Run(tuple(map(self._with_witness, faults))))
        return ending

    def _with_witness(self, fault: Fault) -> Fault:
        called = self._host.refused.get(fault)
        return replace(fault, witness=as_case(self._host, called) if called else None)

    def _is_excused(self, error: str) -> bool:
        """A sketch may use names that it never defines. So may what follows a statement that is left out."""
        if not (undefined := _UNDEFINED.match(error)):
            return False
        missing = " ".join(self._lines[line].partition("//")[0] for gap in self._left_out for line in gap)
        is_declared = re.search(rf"\b(const|let|var)\b[^=]*\b{undefined[1]}\b", missing)
        return bool(is_declared) or not _MAKES_OPERAND.search(self._script.code)

    def _split(self) -> Iterator[range]:
        """The lines of each top-level statement. The engine tells where one can end."""
        code = [
            line for line, text in self._lines.items() if text.strip() and not text.lstrip().startswith("//")
        ]
        start = 0
        for line, following in zip(code, [*code[1:], None], strict=True):
            start = start or line
            text = "\n".join(self._lines[number] for number in range(start, line + 1))
            if following is None or (
                not _CONTINUES.match(self._lines[following]) and self._sandbox.compiles(text)
            ):
                yield range(start, line + 1)
                start = 0

    def _statement_at(self, line: int) -> range:
        return next((statement for statement in self._statements if line in statement), range(line, line + 1))

    def differences(self) -> Iterator[Fault]:
        for printed in printed_after_logs(self._script):
            logged = np.array(self._sandbox.logged.get(printed.line, []), np.float32)
            if logged.size and not self._left_out and not printed.has_values_of(logged):
                statement = "logs other values than those printed beside it"
                yield Fault(DIFFERS, printed.line, statement, (), _shown(printed.values), _shown(logged))
        self._statements = self._statements or list(self._split())
        claims: dict[int, tuple[Entry, dict[str, Printed]]] = {}
        for printed in printed_above(self._script):
            if subject := self._subject_of(printed):
                claims.setdefault(id(subject[0]), (subject[0], {}))[1][subject[1]] = printed
        for entry, by_name in claims.values():
            yield from self._compared(entry, by_name)

    def _subject_of(self, printed: Printed) -> tuple[Entry, str] | None:
        """The call that a printed tensor belongs to, and the name of its argument, or "" for its result."""
        following = [statement for statement in self._statements if statement.start > printed.line]
        written = [entry for entry in self._host.entries if entry.frames and not entry.is_mend]
        word = printed.label.split()[0]
        for statement in following:
            if statement in self._left_out:
                return None
            entries = [entry for entry in written if entry.frames[-1].line in statement]
            if entries and entries[-1].arguments.method in self._host.api.operators:
                if word in dict(entries[-1].arguments.operands()):
                    return entries[-1], word
                is_tensor = len(printed.shapes) > 1 or "shape" not in printed.label.lower()
                is_next = statement is following[0] and (
                    len(printed.shapes) > 1 or len(printed.shapes[0]) > 1
                )
                return (entries[-1], "") if is_tensor and (_RESULT.search(printed.label) or is_next) else None
        return None

    def _compared(self, entry: Entry, printed: dict[str, Printed]) -> Iterator[Fault]:
        """A wrong result that the printed arguments would put right is the fault of those arguments alone."""
        method, operands = entry.arguments.method, dict(entry.arguments.operands())
        intended: dict[Any, Array] = {}
        for name in (name for name in printed if name):
            value = value_of(self._host, operands[name], {})
            if value is not None and not printed[name].matches(value):
                statement = f"gives {method}() other values for {name} than those printed beside it"
                yield self._fault(
                    self._host.makers.get(operands[name], entry), statement, printed[name], value, entry
                )
                if len(printed[name].values) == np.prod(printed[name].shapes[-1]):
                    stated = np.reshape(printed[name].values, printed[name].shapes[-1])
                    intended[operands[name]] = stated.astype(
                        np.int64 if value.dtype.kind != "f" else float
                    ).astype(value.dtype)
        results = list(operands_in(entry.result))
        if "" not in printed or len(results) != 1 or (value := value_of(self._host, results[0], {})) is None:
            return
        if not (printed[""].matches(value) or self._would_match(results[0], intended, printed[""])):
            what = "values" if {*printed[""].shapes} == {value.shape} else "shape"
            statement = f"prints a result that differs in {what} from what its call of {method}() gives"
            yield self._fault(entry, statement, printed[""], value, entry)

    def _would_match(self, result: Any, intended: dict[Any, Array], printed: Printed) -> bool:
        try:
            value = value_of(self._host, result, intended)
        except SpecError:
            return False
        return value is not None and printed.matches(value)

    def _fault(self, at: Entry, statement: str, printed: Printed, value: Array, call: Entry) -> Fault:
        shapes = " and ".join(str(list(shape)) for shape in dict.fromkeys(printed.shapes))
        expected, actual = (
            f"shape {shapes}: {_shown(printed.values)}",
            f"shape {list(value.shape)}: {_shown(value)}",
        )
        return Fault(
            DIFFERS, at.frames[0].line, statement, (), expected, actual, as_case(self._host, call.arguments)
        )


def _shown(values: Any) -> str:
    flat = np.ravel(values)
    return (
        f"[{', '.join(f'{number:g}' for number in flat[:_MOST_SHOWN])}{', ...' * (flat.size > _MOST_SHOWN)}]"
    )
