"""The model as JSON: a node is `{"Class": [fields]}`. JavaScript is left out."""

import json
from dataclasses import replace
from typing import Any

from webnn_generator.problems import UnusableInput
from webnn_generator.syntax import actions, document, expressions, idl, span, tables
from webnn_generator.syntax.document import Model, Script
from webnn_generator.syntax.walk import field_names

FORMAT = 1

_CLASSES = {
    name: value
    for module in (actions, document, expressions, idl, span, tables)
    for name, value in vars(module).items()
    if isinstance(value, type) and field_names(value) is not None
}


def model_to_json(model: Model) -> str:
    """One line for each algorithm, table and IDL block."""
    parts = [f'"format":{FORMAT}']
    for name in field_names(Model) or ():
        nodes = (json.dumps(node, default=_encode, separators=(",", ":")) for node in getattr(model, name))
        parts.append(f'"{name}":[\n' + ",\n".join(nodes) + "\n]")
    return "{" + ",\n".join(parts) + "}\n"


def model_from_json(text: str) -> Model:
    stored = json.loads(text, object_hook=_decode)
    if (version := stored.pop("format", None)) != FORMAT:
        raise UnusableInput(f"the stored model has format {version}; this version reads format {FORMAT}")
    return Model(**{name: tuple(nodes) for name, nodes in stored.items()})


def _encode(node: Any) -> dict[str, list[Any]]:
    if isinstance(node, Script):
        node = replace(node, code="")
    kind: type = type(node)
    return {kind.__name__: [getattr(node, name) for name in field_names(kind) or ()]}


def _decode(stored: dict[str, Any]) -> Any:
    if len(stored) != 1:
        return stored
    ((name, values),) = stored.items()
    return _CLASSES[name](*map(_as_tuples, values)) if name in _CLASSES else stored


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
