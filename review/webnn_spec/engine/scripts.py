"""Finds the JavaScript that emulates an operator."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from webnn_generator.syntax.document import Model, Script
from webnn_generator.syntax.idl import Operation
from webnn_generator.syntax.walk import closure

CPU_SECONDS = 2
MEMORY_BYTES = 2**28


def scripts_of(model: Model) -> list[Script]:
    """In an operator's section, a script that returns is the body of its emulation."""

    def completed(script: Script) -> Script:
        if not re.search("(?m)^return ", script.code):
            return script
        own = {a.title for a in model.algorithms if a.kind == "method" and a.section == script.section}
        operator = model.index.operators.get(own.pop()) if len(own) == 1 else None
        return _as_function(script, operator) if operator else script

    return list(map(completed, model.scripts))


def emulation_of(name: str, scripts: Sequence[Script]) -> Script | None:
    """A proposal's comes after the pin's, and replaces it."""
    return next((s for s in reversed(scripts) if s.kind == "emulation" and name in s.functions), None)


def with_helpers(script: Script, scripts: Sequence[Script]) -> list[Script]:
    """The script, after those whose functions it calls."""

    def helpers_of(caller: Script) -> Iterable[Script]:
        called = re.findall(r"(?<![.\w])(\w+)\(", re.sub("//.*", "", caller.code))
        return filter(None, (emulation_of(name, (*scripts, script)) for name in called))

    return closure([script], helpers_of)[::-1]


def whole_code(script: Script, scripts: Sequence[Script]) -> str:
    """Empty if it needs a function of the pin, whose text is not stored."""
    codes = [needed.code for needed in with_helpers(script, scripts)]
    return "\n".join(codes) if all(codes) else ""


def _as_function(body: Script, operator: Operation) -> Script:
    """It may call the first argument x, as formulas do."""
    names = [argument.name for argument in operator.arguments]
    head = f"function {operator.name}(builder, {', '.join(names)}) {{ var x = arguments[1]; {{"
    return replace(body, kind="emulation", functions=(operator.name,), code=f"{head}{body.code}\n}}}}")
