"""Runs a worked example, and compares what it makes with what its comments print."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from webnn_generator.syntax.document import Script
from webnn_runtime.data_types import Array, plain, type_of
from webnn_runtime.errors import SpecError
from webnn_spec.check.scripts.calls import BuilderCall, Entry, Values, values_of
from webnn_spec.check.scripts.faults import (
    DIFFERS,
    LIMIT,
    NO_ANSWER,
    Attempt,
    Fault,
    Limited,
    Omission,
    Reports,
    Run,
)
from webnn_spec.check.scripts.printed import Printed, printed_above, printed_after_logs
from webnn_spec.check.scripts.sandbox import CPU_SECONDS, Ending, Sandbox
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program, Statement

_MOST_ROUNDS = 30
_MOST_SHOWN = 24
_CONTINUES = re.compile(r"\s*([-+*/.,?:=&|<>{]|(else|catch|finally)\b)")
_UNDEFINED = re.compile(r"ReferenceError: (\w+) is not defined")
_RESULT = re.compile(r"\b(output|result)", re.IGNORECASE)


def examine_example(webnn: Any, script: Script, limited: Limited) -> Reports:
    yield Attempt(_witness(script))
    try:
        for faults in _Example(webnn, script).faults(limited):
            yield Run(tuple(replace(fault, witness=_witness(script, fault.line)) for fault in faults))
    except NO_ANSWER as error:
        yield Omission.of(error)


def _witness(script: Script, line: int = 0) -> Case:
    """It expects the example, or one line of it, to run and to give what it prints."""
    subject: dict[str, Any] = {"code": script.code}
    subject |= (
        {"line": line - script.span.line + 1} if script.span.line <= line <= script.span.end_line else {}
    )
    case = Program([Statement(subject, verb="script")]).case(f"an example in #{script.section}")
    return case | {"expect": {"outputs": {}}}


class _Example:
    """A statement that throws is left out of the next run, so that it hides nothing behind it."""

    def __init__(self, webnn: Any, script: Script) -> None:
        self._script, self._sandbox = script, Sandbox(webnn)
        self._host = self._sandbox.host
        self._lines = dict(enumerate(script.code.split("\n"), script.span.line))
        self._left_out: list[range] = []

    def faults(self, limited: Limited) -> Iterator[list[Fault]]:
        for _ in range(_MOST_ROUNDS):
            with limited(CPU_SECONDS):
                faults, ending = self._run_once()
                yield faults
                if ending and not ending.error:
                    yield list(self._differences())
                if not (ending and ending.frames) or any(fault.kind == LIMIT for fault in faults):
                    return
                self._left_out.append(self._statement_at(ending.frames[-1].line))

    def _run_once(self) -> tuple[list[Fault], Ending | None]:
        kept = (text * all(line not in gap for gap in self._left_out) for line, text in self._lines.items())
        code, first, runner = "\n".join(kept), self._script.span.line, self._host.runner
        body = self._sandbox.evaluate(f"(async () => {{{code}\n}})", first)
        if isinstance(body, Fault):
            return [replace(body, line=min(body.line, max(self._lines)))], None
        context = runner.new_context()
        ending = self._sandbox.run(body, [context, runner.new_builder(context)], first, as_globals=True)
        return self._host.faults[: -1 if self._is_excused(ending.error) else None], ending

    def _is_excused(self, error: str) -> bool:
        """A sketch may use names that it never defines. So may what follows a statement that is left out."""
        if not (undefined := _UNDEFINED.match(error)):
            return False
        missing = " ".join(self._lines[line].partition("//")[0] for gap in self._left_out for line in gap)
        is_declared = re.search(rf"\b(const|let|var)\b[^=]*\b{undefined[1]}\b", missing)
        makers = self._host.api.roles.input, self._host.api.roles.constant
        return bool(is_declared) or not any(f".{name}(" in self._script.code for name in makers)

    @cached_property
    def _statements(self) -> list[range]:
        return list(self._split())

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

    def _differences(self) -> Iterator[Fault]:
        for printed in printed_after_logs(self._script):
            logged = np.array(self._sandbox.logged.get(printed.line, []), np.float32)
            if (
                logged.size
                and not (self._left_out or self._host.faults)
                and not printed.has_values_of(logged)
            ):
                statement = "logs other values than those printed beside it"
                yield Fault(DIFFERS, printed.line, statement, (), _shown(printed.values), _shown(logged))
        claims: dict[Entry, dict[str, Printed]] = {}
        for printed in printed_above(self._script):
            if subject := self._subject_of(printed):
                claims.setdefault(subject[0], {})[subject[1]] = printed
        for entry, by_name in claims.items():
            yield from self._compared(entry, entry.call, by_name) if entry.call else ()

    def _subject_of(self, printed: Printed) -> tuple[Entry, str] | None:
        """The call that a printed tensor belongs to, and the name of its argument, or "" for its result."""
        following = [statement for statement in self._statements if statement.start > printed.line]
        word = printed.label.split()[0]
        for statement in following:
            if statement in self._left_out:
                return None
            made = (
                e
                for e in reversed(self._host.entries)
                if e.call and e.frames and e.frames[-1].line in statement
            )
            if (last := next(made, None)) and last.call and last.call.method in self._host.api.operators:
                if word in last.call.operands():
                    return last, word
                is_tensor = len(printed.shapes) > 1 or "shape" not in printed.label.lower()
                is_next = statement is following[0] and (
                    len(printed.shapes) > 1 or len(printed.shapes[0]) > 1
                )
                return (last, "") if is_tensor and (_RESULT.search(printed.label) or is_next) else None
        return None

    def _compared(self, entry: Entry, call: BuilderCall, printed: dict[str, Printed]) -> Iterator[Fault]:
        """A wrong result that the printed arguments would put right is the fault of those arguments alone."""
        intended: dict[Any, Array] = {}
        for name, operand in call.operands().items():
            if (
                name in printed
                and (value := self._value(operand, {})) is not None
                and not printed[name].matches(value)
            ):
                statement = f"gives {call.method}() other values for {name} than those printed beside it"
                yield _fault(self._host.makers.get(operand, entry), statement, printed[name], value)
                if len(printed[name].values) == np.prod(shape := printed[name].shapes[-1]):
                    intended[operand] = type_of(value).stored(np.reshape(printed[name].values, shape))
        if (
            "" not in printed
            or len(entry.results) != 1
            or (value := self._value(entry.results[0], {})) is None
        ):
            return
        if not (printed[""].matches(value) or self._would_match(entry.results[0], intended, printed[""])):
            what = "values" if {*printed[""].shapes} == {value.shape} else "shape"
            statement = f"prints a result that differs in {what} from what its call of {call.method}() gives"
            yield _fault(entry, statement, printed[""], value)

    def _value(self, operand: Any, given: Values) -> Array | None:
        values = values_of([operand], self._host.entries, given)
        return plain(values[0]) if values else None

    def _would_match(self, result: Any, intended: Values, printed: Printed) -> bool:
        try:
            value = self._value(result, intended)
        except SpecError:
            return False
        return value is not None and printed.matches(value)


def _fault(at: Entry, statement: str, printed: Printed, value: Array) -> Fault:
    shapes = " and ".join(str(list(shape)) for shape in dict.fromkeys(printed.shapes))
    expected, actual = (
        f"shape {shapes}: {_shown(printed.values)}",
        f"shape {list(value.shape)}: {_shown(value)}",
    )
    return Fault(DIFFERS, at.frames[0].line, statement, (), expected, actual)


def _shown(values: Any) -> str:
    flat = np.ravel(values)
    return (
        f"[{', '.join(f'{number:g}' for number in flat[:_MOST_SHOWN])}{', ...' * (flat.size > _MOST_SHOWN)}]"
    )
