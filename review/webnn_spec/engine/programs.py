"""Programs: calls on any interface of the API. A case is a program's JSON."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from webnn_generator.syntax.immutable import Immutable
from webnn_spec.engine.case_values import REFERENCES, tag_of
from webnn_spec.engine.cases import Case

# Every program has these objects, without making them.
ROOT, CONTEXT, BUILDER = GIVEN = ("ml", "context", "builder")

Verb = Literal["method", "new", "get", "await", "script"]
VERBS: tuple[Verb, ...] = get_args(Verb)


class Statement(Immutable):
    """`outputs = on.subject(arguments)`, where the arguments are a case's JSON, and no `on` is the builder.

    With another `verb` it constructs the class `subject`, gets that attribute, awaits that object, or runs
    that script. Unless it `waits`, a promise stays pending. `by_name` takes the outputs from a dictionary.
    """

    subject: Any
    arguments: Sequence[Any] = ()
    outputs: Sequence[str] = ()
    on: str = ""
    verb: Verb = "method"
    waits: bool = True
    by_name: bool = False

    @staticmethod
    def of(call: Mapping[str, Any]) -> "Statement":
        verb = next(verb for verb in VERBS if verb in call)
        parts = call.get("arguments", ()), call.get("outputs", ()), call.get("on", "")
        return Statement(call[verb], *parts, verb, call.get("wait", True), call.get("byName", False))

    def as_json(self) -> dict[str, Any]:
        call = {"on": self.on, self.verb: self.subject, "arguments": list(self.arguments)}
        call |= {"outputs": list(self.outputs), "byName": self.by_name}
        written = {key: v for key, v in call.items() if v or (key == "arguments" and self.is_builder_call)}
        return written | ({} if self.waits else {"wait": False})

    @property
    def is_builder_call(self) -> bool:
        return self.verb == "method" and not self.on

    @property
    def needs(self) -> list[str]:
        """The names of the objects that it uses."""
        own = {"new": [], "await": [self.subject]}.get(self.verb, [self.on or BUILDER])
        return [*own, *names_in(list(self.arguments))]


@dataclass(frozen=True)
class Program:
    """`inputs` are operands of the builder, as a case describes them. They are made first."""

    statements: Sequence[Statement] = ()
    inputs: Mapping[str, dict[str, Any]] = field(default_factory=dict)

    @staticmethod
    def of(case: "Case | Program") -> "Program":
        if isinstance(case, Program):
            return case
        return Program(list(map(Statement.of, case["calls"])), case.get("inputs", {}))

    def case(self, name: str = "") -> Case:
        calls = [statement.as_json() for statement in self.statements]
        return {"name": name, "inputs": dict(self.inputs), "calls": calls}

    @property
    def is_builder_only(self) -> bool:
        return all(statement.is_builder_call for statement in self.statements)

    @property
    def results(self) -> list[str]:
        """The outputs of the last statement."""
        return [name for statement in self.statements[-1:] for name in statement.outputs]

    @property
    def has_sizes(self) -> bool:
        """Whether it gives sizes to dynamic dimensions. Only running it shows what comes of them."""
        return any("sizes" in tensor for tensor in self.inputs.values())

    @property
    def observed(self) -> list[str]:
        """The results whose values show what it does: none unless it is a graph with data for every input."""
        has_data = all("data" in tensor for tensor in self.inputs.values())
        makes_graph = all(s.is_builder_call or s.verb == "script" for s in self.statements)
        return self.results if (has_data or self.has_sizes) and makes_graph else []


def methods_in(cases: Iterable[Case]) -> set[str] | None:
    """What has to be compiled for them. None is everything, since a script may call anything."""
    statements = [statement for case in cases for statement in Program.of(case).statements]
    return None if any(s.verb == "script" for s in statements) else {s.subject for s in statements}


def names_in(value: Any) -> Iterator[str]:
    """The operands and other objects that a case's value refers to."""
    if isinstance(value, dict) and (tag := tag_of(value)) in REFERENCES:
        yield value[tag]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from names_in(item)
