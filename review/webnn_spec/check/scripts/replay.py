"""Computes the operands of an example, whose own builder may have been built already."""

from collections.abc import Mapping
from typing import Any

from webnn_runtime.kernels.arguments import Array
from webnn_runtime.objects import Interface
from webnn_spec.check.scripts.comparison import Computation
from webnn_spec.check.scripts.mending import Arguments, operands_in, tensor_of
from webnn_spec.check.scripts.recorder import RecordingHost
from webnn_spec.engine.case_values import encode_data, encode_number
from webnn_spec.engine.cases import Case
from webnn_spec.engine.runner import Runner


def value_of(host: RecordingHost, operand: Interface, given: Mapping[Interface, Array]) -> Array | None:
    """None if it depends on an input. The operands in `given` get those values in place of their own."""
    builder = host.webnn.MLGraphBuilder(host.webnn.ml.create_context())
    copies = {original: builder.constant(array) for original, array in given.items()}
    for entry in host.entries:
        if operand in copies:
            break
        called = entry.arguments
        if called.method != "input" and all(source in copies for source in operands_in(called.values)):
            result = host.api.invoke(builder, called.method, _mapped(called.values, copies.__getitem__))
            copies = dict(zip(operands_in(entry.result), operands_in(result), strict=True)) | copies
    return Computation(builder, [copies[operand]])({})[0] if operand in copies else None


def as_case(host: RecordingHost, called: Arguments) -> Case | None:
    """An operator's call as the example makes it, with the outcome that it has."""
    if called.method not in host.api.operators:
        return None
    names = {operand: name for name, operand in called.operands()}
    names = {operand: names.get(operand, f"x{n}") for n, operand in enumerate(operands_in(called.values))}
    inputs = {}
    for operand, name in names.items():
        value = value_of(host, operand, {})
        inputs[name] = tensor_of(operand).descriptor() | (
            {} if value is None else {"data": encode_data(value)}
        )
    arguments = _mapped(called.values, lambda operand: {"operand": names[operand]}, _as_json)
    calls = [{"method": called.method, "arguments": arguments, "outputs": ["y"]}]
    case = {"name": f"{called.method} as the example calls it", "inputs": inputs, "calls": calls}
    return case | {"expect": Runner(host.webnn).observe(case)}


def _as_json(value: Any) -> Any:
    if isinstance(value, bool | str):
        return value
    return encode_number(value) if isinstance(value, int | float) else None


def _mapped(value: Any, on_operand: Any, on_other: Any = lambda value: value) -> Any:
    if isinstance(value, list):
        return [_mapped(item, on_operand, on_other) for item in value]
    if isinstance(value, dict):
        return {key: _mapped(item, on_operand, on_other) for key, item in value.items() if item is not None}
    return on_operand(value) if type(value).__name__ == "MLOperand" else on_other(value)
