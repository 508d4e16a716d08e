"""Python for the messages of the core. It runs only for a refusal, so it stands apart from the steps."""

from dataclasses import dataclass, field
from typing import assert_never

from webnn_generator.core.messages import Either, First, Followed, Message, OfHost, Shown
from webnn_generator.python.expressions import OR, emit, going_through
from webnn_generator.python.names import string
from webnn_generator.python.scope import Imports, Scope


@dataclass
class Reasons:
    """Those of one module: for each function's name, the lambda for each code."""

    imports: Imports = field(default_factory=Imports)
    functions: dict[str, dict[str, str]] = field(default_factory=dict)

    def add(self, steps: Scope) -> None:
        scope = Scope(steps.layout, steps.function, self.imports)
        scope.names, scope.module = steps.names, ""
        for _, code, variables, message in steps.refusals.values():
            own = self.functions.setdefault(steps.layout.function_of[steps.function.name], {})
            own[code] = f"lambda {', '.join(map(scope.variable, variables))}: {_words(message, scope)}"


def _words(message: Message, scope: Scope) -> str:
    template, holes = "", []
    for part in message:
        template += part.replace("{", "{{").replace("}", "}}") if isinstance(part, str) else "{}"
        holes += [] if isinstance(part, str) else [_hole(part, scope)]
    is_words = template == "{}" and not isinstance(message[0], Shown)
    return holes[0] if is_words else scope.call("say", string(template), *holes)


def _hole(part: Shown | Either | First | Followed | OfHost, scope: Scope) -> str:
    match part:
        case Shown(value):
            return emit(value, scope)
        case Either(test, then, otherwise):
            first, second = _words(then, scope), _words(otherwise, scope)
            rest = second[1:-1] if second.startswith("(") else second
            return f"({first} if {emit(test, scope, OR)} else {rest})"
        case First(search, message):
            found = f"{_words(message, scope)} {going_through(search, scope)}"
            return f"next({found} if {emit(search.test, scope, OR)})"
        case Followed(value):
            return scope.call("followed", emit(value, scope))
        case OfHost(test, holds):
            given = [string(test.name), str(holds), *(emit(one, scope) for one in test.arguments)]
            return f"{scope.use('host')}.reason({', '.join(given)})"
        case _:
            assert_never(part)
