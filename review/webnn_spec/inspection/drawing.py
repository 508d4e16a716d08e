"""A graph in Graphviz's DOT language."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import names_in
from webnn_spec.inspection.operators import Operator
from webnn_spec.rendering.javascript import literal
from webnn_spec.rendering.terminal import printable

_MOST_CHARACTERS = 80


def as_dot(case: Case, operators: list[Operator], marked: Collection[Operator] = ()) -> str:
    """Constants are listed in the operators that use them, since they would crowd the picture."""
    sources = {name: f"call{operator.position}" for operator in operators for name in operator.outputs}
    lines = ['node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica, fontsize=11]']
    lines.append("edge [fontname=Helvetica, fontsize=9]")
    used = {name: tensor for operator in operators for name, tensor in operator.inputs.items()}
    for position, (name, tensor) in enumerate(used.items()):
        if name not in sources and not tensor.get("constant"):
            sources[name] = f"input{position}"
            lines.append(f"{sources[name]} [label={_quoted(name)}, shape=ellipse, fillcolor=lightblue]")
    for operator in operators:
        colour = ", fillcolor=salmon" * any(operator is other for other in marked)
        lines.append(f"call{operator.position} [label={_quoted(*_caption(operator))}{colour}]")
        edges = ((sources[name], tensor) for name, tensor in operator.inputs.items() if name in sources)
        lines += (f"{source} -> call{operator.position} [label={_quoted(shown(t))}]" for source, t in edges)
    expected = case.get("expect", {}).get("outputs", {})
    results = {name: tensor for operator in operators for name, tensor in operator.outputs.items()}
    for position, (name, tensor) in enumerate(results.items()):
        if name in expected if expected else name not in used:
            lines.append(f"output{position} [label={_quoted(name)}, shape=ellipse, fillcolor=palegreen]")
            lines.append(f"{sources[name]} -> output{position} [label={_quoted(shown(tensor))}]")
    return f"digraph {_quoted(case['name'])} {{\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def shown(tensor: Mapping[str, Any]) -> str:
    return f"{tensor['dataType']} {tensor['shape']}"


def _caption(operator: Operator) -> Iterator[str]:
    given = operator.call.get("arguments", [])[: -1 if operator.options else None]
    yield " ".join([operator.method, *(literal(value, {}) for value in given if not any(names_in(value)))])
    yield from filter(None, [operator.label])
    options = ((key, value) for key, value in operator.options.items() if key != "label")
    yield from (f"{key}: {literal(value, {})}" for key, value in options if not any(names_in(value)))
    yield from (f"constant {shown(tensor)}" for tensor in operator.inputs.values() if tensor.get("constant"))


def _quoted(*lines: str) -> str:
    short = (line if len(line) <= _MOST_CHARACTERS else f"…{line[-_MOST_CHARACTERS:]}" for line in lines)
    escaped = (
        printable(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in short
    )
    return '"' + "\\n".join(escaped) + '"'
