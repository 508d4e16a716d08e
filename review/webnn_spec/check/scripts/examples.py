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
from webnn_spec.analysis.gaps import Reason
from webnn_spec.check.scripts.calls import BuilderCall, Entry, Values, values_of
from webnn_spec.check.scripts.faults import (
    DIFFERS,
    NO_ANSWER,
    Attempt,
    Fault,
    Limited,
    Omission,
    Reports,
    Run,
)
from webnn_spec.check.scripts.printed import Printed, printed_above, printed_after_logs
from webnn_spec.check.scripts.sandbox import Sandbox
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program, Statement
from webnn_spec.engine.scripts import CPU_SECONDS

_MOST_SHOWN = 24
_CONTINUES = re.compile(r"\s*([-+*/.,?:=&|<>{]|(else|catch|finally)\b)")
_RESULT = re.compile(r"\b(output|result)", re.IGNORECASE)


def examine_example(webnn: Any, script: Script, limited: Limited) -> Reports:
    yield Attempt(_witness(script))
    try:
        with limited(CPU_SECONDS):
            faults, stopped_at = _Example(webnn, script).run()
    except NO_ANSWER as error:
        yield Omission.of(error)
        return
    yield Run(tuple(replace(fault, witness=_witness(script, fault.line)) for fault in faults))
    if stopped_at:
        yield Omission(f"it stops at line {stopped_at}, so what follows did not run", Reason.NO_CALL)


def _witness(script: Script, line: int = 0) -> Case:
    """It expects the example, or one line of it, to run and to give what it prints."""
    subject: dict[str, Any] = {"code": script.code}
    subject |= (
        {"line": line - script.span.line + 1} if script.span.line <= line <= script.span.end_line else {}
    )
    case = Program([Statement(subject, verb="script")]).case(f"an example in #{script.section}")
    return case | {"expect": {"outputs": {}}}


class _Example:
    def __init__(self, webnn: Any, script: Script) -> None:
        self._script, self._sandbox = script, Sandbox(webnn)
        self._host = self._sandbox.host
        self._lines = dict(enumerate(script.code.split("\n"), script.span.line))
        self._end = max(self._lines) + 1

    def run(self) -> tuple[list[Fault], int | None]:
        """The faults, and the line at which one has kept later statements from running."""
        code, first, runner = self._script.code, self._script.span.line, self._host.runner
        body = self._sandbox.evaluate(f"(async () => {{{code}\n}})", first)
        if isinstance(body, Fault):
            return [replace(body, line=min(body.line, max(self._lines)))], None
        context = runner.new_context()
        ending = self._sandbox.run(body, [context, runner.new_builder(context)], first, as_globals=True)
        makers = runner.roles.input, runner.roles.constant
        if ending.error.startswith("ReferenceError") and not any(f".{name}(" in code for name in makers):
            return self._host.faults[:-1], None  # a sketch may use names that it never defines
        self._end = ending.frames[-1].line if ending.frames else self._end
        is_cut_short = any(statement.start > self._end for statement in self._statements)
        return [*self._host.faults, *self._differences()], self._end if is_cut_short else None

    @cached_property
    def _statements(self) -> list[range]:
        """The lines of each top-level statement. The engine tells where one can end."""
        code = [
            line for line, text in self._lines.items() if text.strip() and not text.lstrip().startswith("//")
        ]
        start, statements = 0, []
        for line, following in zip(code, [*code[1:], None], strict=True):
            start = start or line
            text = "\n".join(self._lines[number] for number in range(start, line + 1))
            if following is None or (
                not _CONTINUES.match(self._lines[following]) and self._sandbox.compiles(text)
            ):
                statements.append(range(start, line + 1))
                start = 0
        return statements

    def _differences(self) -> Iterator[Fault]:
        for printed in printed_after_logs(self._script):
            logged = np.array(self._sandbox.logged.get(printed.line, []), np.float32)
            if logged.size and not self._host.faults and not printed.has_values_of(logged):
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
            if statement.stop > self._end:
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
