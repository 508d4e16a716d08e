"""The adapter for pywebnn, which wraps rustnn: `python -m webnn_spec.adapters.pywebnn`."""

import re
from importlib import import_module
from importlib.metadata import version
from inspect import signature
from typing import Any

from webnn_runtime.data_types import Array
from webnn_spec.adapters import Input, Unsupported, serve

_METHODS = {"where": "where_", "scatterND": "scatter_nd"}
_KEYWORDS = {"padding": "pads"}  # in the spec's order, although pywebnn's own help gives another
# The options for which pywebnn has no default, or no parameter.
_REQUIRED: dict[str, dict[str, Any]] = {
    "triangular": {"upper": True, "diagonal": 0},
    "scatterElements": {"axis": 0},
}
_ONLY_VALUE = {"outputShapeRounding": "floor"}


def _snake_case(name: str) -> str:
    return re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


class Graph:
    def __init__(self, context: Any) -> None:
        self._context, self._builder = context, context.create_graph_builder()

    def operand(self, given: Input) -> Any:
        if given.is_constant:
            return self._builder.constant(given.array(), given.shape, given.data_type)
        return self._builder.input(given.name, given.shape, given.data_type)

    def call(self, method: str, arguments: list[Any]) -> Any:
        if not (function := getattr(self._builder, _METHODS.get(method, _snake_case(method)), None)):
            raise Unsupported(f"there is no {method}()")
        options = _REQUIRED.get(method, {}) | (arguments.pop() if isinstance(arguments[-1], dict) else {})
        options = {k: v for k, v in options.items() if k != "label" and v != _ONLY_VALUE.get(k)}
        if method == "pad":
            arguments[1:] = [arguments[1] + arguments[2]]
        keywords = {_KEYWORDS.get(key, _snake_case(key)): value for key, value in options.items()}
        if unknown := sorted(keywords.keys() - signature(function).parameters.keys()):
            raise Unsupported(f"{method}() has no {unknown[0]}")
        return function(*arguments, **keywords)

    def describe(self, operand: Any) -> tuple[str, list[int]]:
        return operand.data_type, operand.shape

    def compute(self, outputs: dict[str, Any], inputs: dict[str, Array]) -> dict[str, Array]:
        return dict(self._context.compute(self._builder.build(outputs), inputs))


if __name__ == "__main__":
    cpu = import_module("webnn").ML().create_context(accelerated=False, device_type="cpu")
    serve(f"pywebnn {version('pywebnn')}", lambda: Graph(cpu), cpu.op_support_limits())
