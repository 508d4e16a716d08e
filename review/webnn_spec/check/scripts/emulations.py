"""Runs an emulation function against the operator, or the recipe, of its name."""

import re
from dataclasses import replace
from typing import Any

from webnn_generator.syntax.document import Script
from webnn_runtime.data_types import DATA_TYPES, Array
from webnn_runtime.webidl import types
from webnn_spec.analysis.gaps import Reason
from webnn_spec.check.scripts.calls import BuilderCall, Entry, operands_in, values_of
from webnn_spec.check.scripts.comparison import Computation, Feeds, differences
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
from webnn_spec.check.scripts.inputs import facts_of, operator_calls, recipe_calls
from webnn_spec.check.scripts.sandbox import Sandbox
from webnn_spec.engine.case_values import decode, encode_number
from webnn_spec.engine.cases import Case
from webnn_spec.engine.claims import read_claim
from webnn_spec.engine.programs import BUILDER, Program
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner, Session
from webnn_spec.engine.scripts import CPU_SECONDS, whole_code, with_helpers
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import outcome_of

_MOST_DESCRIBED = 8
_EXACT_ENOUGH_BITS = 32


def line_of(script: Script, function: str) -> int:
    start = re.search(rf"\bfunction {function}\b", script.code)
    return script.span.line + script.code.count("\n", 0, start.start() if start else 0)


def examine_emulation(reference: Reference, script: Script, name: str, limited: Limited) -> Reports:
    sandbox, scripts = Sandbox(reference.module), reference.spec.written.scripts
    if not (code := whole_code(script, scripts)):
        yield Omission("it uses a function of the pin, whose text is not stored", Reason.NO_SOURCE)
        return
    emulation = _Emulation(sandbox, name, code, line_of(script, name))
    yield Attempt(loading := emulation.witness(Call(name, ()), ()))
    for needed in with_helpers(script, scripts):
        with limited(CPU_SECONDS):
            loaded = sandbox.evaluate(f"{needed.code}\n;undefined", needed.span.line)
        if isinstance(loaded, Fault):
            yield Run((replace(loaded, line=min(loaded.line, needed.span.end_line), witness=loading),))
            return
    operator = reference.api.operators.get(name)
    if operator:
        calls = operator_calls(reference, name, read_claim(reference.spec, script, operator.signature))
    else:
        calls = recipe_calls(name)
    if not calls:
        yield Omission("no valid call was found that meets its conditions", Reason.NO_CALL)
    for call in calls:
        for report in emulation.run(call, limited):
            if not isinstance(report, Run):
                yield report
                continue
            yield replace(report, facts=facts_of(call, operator.signature if operator else None))
            if any(fault.kind == LIMIT for fault in report.faults):
                return


class _Emulation:
    def __init__(self, sandbox: Sandbox, name: str, code: str, line: int) -> None:
        self._sandbox, self._host, self._runner = sandbox, sandbox.host, sandbox.host.runner
        self._name, self._code, self._line = name, code, line
        self._operator = self._runner.api.operators.get(name)

    def run(self, call: Call, limited: Limited) -> Reports:
        try:
            yield from self._compared(call, limited)
        except NO_ANSWER as error:
            yield Omission.of(error)

    def witness(self, call: Call, outputs: tuple[Tensor, ...]) -> Case:
        """An emulation stands for a method's steps, and so it gets its options as Web IDL hands them over."""
        program = call.program(len(outputs))
        (statement,) = program.statements
        arguments = list(statement.arguments)
        for position, member in enumerate(self._operator.signature.arguments if self._operator else ()):
            if isinstance(member.type, types.Dictionary) and position <= len(arguments):
                members = (m for m in member.type.kind.__members__ if m.default is not None)
                defaults = {
                    m.name: encode_number(m.default) if type(m.default) is float else m.default
                    for m in members
                }
                arguments[position : position + 1] = [defaults | dict(*arguments[position : position + 1])]
        script = {"function": self._name, "code": self._code}
        running = replace(statement, subject=script, arguments=arguments, verb="script")
        case = Program([running], program.inputs).case(f"the emulation {self._name}()")
        return case | {"expect": outcome_of(outputs)}

    def _compared(self, call: Call, limited: Limited) -> Reports:
        if (intended := (self._by_operator if self._operator else _by_recipe)(call)) is None:
            return
        result, operator = intended
        outputs = tuple(map(self._runner.tensor_of, operands_in(result)))
        yield Attempt(witness := self.witness(call, outputs))
        builder, inputs, arguments = _staged(self._runner, witness)
        with limited(CPU_SECONDS):
            function = self._sandbox.evaluate(self._name, self._line)
            ending = self._sandbox.run(function, [builder, *arguments], self._line)
            entries, returned, wanted = self._host.entries, ending.value, self._described(result)
            faults = [replace(fault, expected=wanted, witness=witness) for fault in self._host.faults]
            wrong = Fault(DIFFERS, self._line, "", (), wanted, self._described(returned), witness)
            if returned is None and not ending.error:
                line = entries[-1].frames[-1].line if entries and entries[-1].frames else self._line
                faults.append(replace(wrong, line=line, statement="returns nothing"))
                # The result of its last call is most likely the one that it should return.
                returned = entries and (
                    entries[-1].results if isinstance(result, list) else entries[-1].results[0]
                )
            is_alike = not ending.error and self._described(returned) == wanted
            if ending.value is not None and not is_alike:
                faults.append(replace(wrong, statement="returns a result of the wrong shape or data type"))
            is_complete = is_alike and not any(map(_is_coarse, (*call.tensors(), *outputs)))
            try:
                if is_complete and self._name not in self._runner.api.emulated:
                    faults += differences(
                        operator, _computation(returned, entries, inputs), witness, self._line
                    )
            except NO_ANSWER as error:
                yield Omission.of(error)
        yield Run(tuple(faults), is_complete=is_complete)

    def _by_operator(self, call: Call) -> tuple[Any, Computation]:
        builder, inputs, arguments = _staged(self._runner, call.case())
        result = (called := BuilderCall(self._runner, builder, self._name, arguments)).invoke()
        return result, _computation(result, [Entry.of(called, result)], inputs)

    def _described(self, value: Any) -> str:
        if isinstance(value, list | dict):
            items = list(value.values() if isinstance(value, dict) else value)
            more = f", and {len(items) - _MOST_DESCRIBED} more" * (len(items) > _MOST_DESCRIBED)
            return f"[{', '.join(map(self._described, items[:_MOST_DESCRIBED]))}{more}]"
        if any(operands_in(value)):
            return str(self._runner.tensor_of(value))
        return "undefined" if value is None else "something that is no operand"


def _by_recipe(call: Call) -> tuple[Any, Computation] | None:
    """On the reference, whatever the spec under review is. None if the recipe refuses the call."""
    import webnn_ref  # only recipes need it, and it is slow to import

    builder, _, arguments = _staged(Runner(webnn_ref), call.case())
    try:
        result = getattr(webnn_ref.recipes, call.method)(builder, *arguments)
    except (TypeError, ValueError):
        return None
    graph = builder.build({"y": result})
    return result, lambda feeds: list(builder._context.compute(graph, feeds).values())


def _staged(runner: Runner, case: Case) -> tuple[Any, dict[str, Any], list[Any]]:
    """A fresh builder, the case's inputs, and the arguments of its one call."""
    session, program = Session(runner), Program.of(case)
    if error := session.run(Program(inputs=program.inputs)).error:
        raise error
    inputs = {name: session.objects[name] for name in program.inputs}
    return session.given(BUILDER), inputs, decode(list(program.statements[0].arguments), inputs)


def _computation(result: Any, entries: list[Entry], inputs: dict[str, Any]) -> Computation:
    def compute(feeds: Feeds) -> list[Array]:
        values = values_of(list(operands_in(result)), entries, {inputs[name]: feeds[name] for name in inputs})
        if values is None:
            raise NotImplementedError("it makes an input of its own")
        return values

    return compute


def _is_coarse(tensor: Tensor) -> bool:
    """In a narrow float type, rounding after every call can explain any difference."""
    known = DATA_TYPES.get(tensor.data_type)
    return known is None or (known.is_float and known.bits < _EXACT_ENOUGH_BITS)
