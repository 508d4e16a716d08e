"""Runs an emulation function against the operator, or the recipe, of its name."""

import re
from dataclasses import replace
from typing import Any

from webnn_generator.syntax.document import Script
from webnn_runtime.errors import KernelError, SpecError
from webnn_runtime.webidl import types
from webnn_spec.check.scripts.claims import read_claim
from webnn_spec.check.scripts.comparison import Computation, differences
from webnn_spec.check.scripts.faults import DIFFERS, LIMIT, Attempt, Fault, Omission, Run
from webnn_spec.check.scripts.inputs import facts_of, operator_calls, recipe_calls
from webnn_spec.check.scripts.mending import operands_in, tensor_of
from webnn_spec.check.scripts.sandbox import CPU_SECONDS, NoAnswer, Sandbox
from webnn_spec.engine.case_values import decode
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor, encoded
from webnn_spec.js.isolation import Channel
from webnn_spec.rendering.javascript import call_text
from webnn_spec.search.calls import Call
from webnn_spec.search.trials import outcome_of

_NO_RESULT = (SpecError, NotImplementedError, KernelError)


def line_of(script: Script, function: str) -> int:
    start = re.search(rf"\bfunction {function}\b", script.code)
    return script.span.line + script.code.count("\n", 0, start.start() if start else 0)


def examine_emulation(reference: Reference, script: Script, name: str, channel: Channel) -> None:
    sandbox = Sandbox(reference.module)
    channel.report(Attempt())
    for needed in _with_helpers(script, reference.spec.written.scripts):
        if not needed.code:
            channel.report(Omission("it uses a function of the pin, whose text is not stored"))
            return
        with channel.limited(CPU_SECONDS):
            loaded = sandbox.evaluate(f"{needed.code}\n;undefined", needed.span.line)
        if isinstance(loaded, Fault):
            channel.report(Run((replace(loaded, line=min(loaded.line, needed.span.end_line)),)))
            return
    operator = reference.api.operators.get(name)
    if operator:
        calls = operator_calls(reference, name, read_claim(reference.spec, script, operator.signature))
    else:
        calls = recipe_calls(name)
    if not calls:
        channel.report(Omission("no valid call was found that meets its conditions"))
    emulation = _Emulation(reference, sandbox, name, line_of(script, name), channel)
    for call in calls:
        try:
            if (run := emulation.run(call)) is None:
                continue
        except (NoAnswer, *_NO_RESULT) as error:
            channel.report(Omission(str(error)))
            continue
        channel.report(replace(run, facts=facts_of(call, operator.signature if operator else None)))
        if any(fault.kind == LIMIT for fault in run.faults):
            return


def _with_helpers(script: Script, scripts: tuple[Script, ...]) -> list[Script]:
    """The script, after those whose functions it calls."""
    definers = {name: s for s in (*scripts, script) if s.kind == "emulation" for name in s.functions}
    needed = [script]
    for caller in needed:
        for name in re.findall(r"(?<![.\w])(\w+)\(", re.sub("//.*", "", caller.code)):
            if name in definers and all(definers[name] is not known for known in needed):
                needed.append(definers[name])
    return needed[::-1]


class _Stage:
    """A fresh builder, with a call's operands and its arguments as a script has them."""

    def __init__(self, webnn: Any, call: Call) -> None:
        self.builder = webnn.MLGraphBuilder(webnn.ml.create_context())
        names = call.operand_names()
        operands = {
            name: self.builder.input(name, data_type=t.data_type, shape=t.shape) for t, name in names.items()
        }
        self.arguments = decode(encoded(call.arguments, names), operands)


class _Emulation:
    def __init__(
        self, reference: Reference, sandbox: Sandbox, name: str, line: int, channel: Channel
    ) -> None:
        self._webnn, self._api = reference.module, reference.api
        self._sandbox, self._channel = sandbox, channel
        self._name, self._line = name, line
        self._function = sandbox.evaluate(name, line)

    def run(self, call: Call) -> Run | None:
        """None if a recipe refuses the call."""
        theirs, ours = _Stage(self._webnn, call), _Stage(self._webnn, call)
        if (result := self._intended(theirs)) is None:
            return None
        expected = list(operands_in(result))
        witness = self._witness(call, tuple(map(tensor_of, expected)))
        self._channel.report(Attempt(witness))
        with self._channel.limited(CPU_SECONDS):
            ending = self._sandbox.run(self._function, [ours.builder, *self._with_defaults(ours)], self._line)
            faults = [
                replace(f, expected=_described(result), witness=witness) for f in self._sandbox.host.faults
            ]
            if ending.error:
                return Run(tuple(faults), is_complete=False)
            returned, entries = ending.value, self._sandbox.host.entries
            wrong = Fault(DIFFERS, self._line, "", (), _described(result), _described(returned), witness)
            if returned is None:
                line = entries[-1].frames[-1].line if entries else self._line
                faults.append(replace(wrong, line=line, statement="returns nothing"))
                # The result of its last call is most likely the one that it should return.
                returned = entries[-1].result if entries else None
            if _described(returned) != _described(result):
                if ending.value is not None:
                    statement = "returns a result of the wrong shape or data type"
                    faults.append(replace(wrong, statement=statement))
                return Run(tuple(faults), is_complete=False)
            # In float16, rounding after every call can explain any difference.
            if any(tensor.data_type == "float16" for tensor in (*call.tensors(), *map(tensor_of, expected))):
                return Run(tuple(faults), is_complete=False)
            try:
                operator = Computation(theirs.builder, expected)
                emulation = Computation(ours.builder, list(operands_in(returned)))
                faults += differences(operator, emulation, witness, self._line)
            except _NO_RESULT as error:
                self._channel.report(Omission(str(error)))
        return Run(tuple(faults))

    def _intended(self, stage: _Stage) -> Any:
        if self._name in self._api.operators:
            return self._api.invoke(stage.builder, self._name, stage.arguments)
        try:
            return getattr(self._webnn.recipes, self._name)(stage.builder, *stage.arguments)
        except (TypeError, ValueError):
            return None

    def _with_defaults(self, stage: _Stage) -> list[Any]:
        """An emulation stands for a method's steps, and so it gets its options as Web IDL hands them over."""
        operator = self._api.operators.get(self._name)
        arguments = list(stage.arguments)
        for position, member in enumerate(operator.signature.arguments if operator else ()):
            if isinstance(member.type, types.Dictionary):
                defaults = {m.name: m.default for m in member.type.kind.__members__ if m.default is not None}
                arguments[position : position + 1] = [defaults | dict(*arguments[position : position + 1])]
        return arguments

    def _witness(self, call: Call, outputs: tuple[Tensor, ...]) -> Case:
        """A recipe is no method, so its witness is the reshape that it stands for, under the call's name."""
        case = call.case(len(outputs))
        if self._name not in self._api.operators:
            case = Call("reshape", (call.arguments[0], outputs[0].shape)).case() | {"name": call_text(case)}
        return case | {"expect": outcome_of(outputs)}


def _described(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_described, value[:8]))}{f', and {len(value) - 8} more' * (len(value) > 8)}]"
    if type(value).__name__ == "MLOperand":
        return str(tensor_of(value))
    return "undefined" if value is None else "something that is no operand"
