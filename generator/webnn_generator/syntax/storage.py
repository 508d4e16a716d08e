"""The model as JSON: a node is `{"Class": [fields]}`. JavaScript is left out."""

import json
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

from webnn_generator.problems import UnusableInput
from webnn_generator.syntax import actions, document, expressions, idl, span, tables
from webnn_generator.syntax.document import Model, Script
from webnn_generator.syntax.walk import children, field_names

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
    for name in (name for name in field_names(Model) or () if name != "mistakes" or model.mistakes):
        parts.append(f'"{name}":[\n' + ",\n".join(map(to_json, getattr(model, name))) + "\n]")
    return "{" + ",\n".join(parts) + "}\n"


@lru_cache(maxsize=2)
def model_from_json(text: str) -> Model:
    stored = from_json(text)
    if (version := stored.pop("format", None)) != FORMAT:
        raise UnusableInput(f"the stored model has format {version}; this version reads format {FORMAT}")
    return Model(**{name: tuple(nodes) for name, nodes in stored.items()})


def to_json(nodes: object) -> str:
    return json.dumps(nodes, default=_encode, separators=(",", ":"))


def from_json(text: str) -> Any:
    return _as_tuples(json.loads(text, object_hook=_decode))


def split_stored(model: str, sections: Mapping[str, int]) -> dict[str, tuple[int, list[object]]]:
    """For each section of a stored model, its first line and its nodes."""
    ordered = sorted(sections, key=sections.__getitem__)
    starts = [sections[key] for key in ordered]
    found = {key: (sections[key], list[object]()) for key in ordered}
    for node in chain.from_iterable(children(model_from_json(model))):
        found[ordered[bisect_right(starts, node.span.line) - 1]][1].append(node)
    return found


def _decode(stored: dict[str, Any]) -> Any:
    if len(stored) != 1:
        return stored
    ((name, values),) = stored.items()
    return _CLASSES[name](*[_as_tuples(v) if type(v) is list else v for v in values])


def _encode(node: Any) -> dict[str, list[Any]]:
    if isinstance(node, Script):
        node = replace(node, code="")
    kind: type = type(node)
    return {kind.__name__: [getattr(node, name) for name in field_names(kind) or ()]}


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
