"""Makes an adapter for `webnn-spec compare --command` out of a few methods. It needs only NumPy."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from webnn_runtime.data_types import Array, why_not_computable
from webnn_runtime.webidl.values import BigInt
from webnn_spec.engine import case_values
from webnn_spec.engine.case_values import encode_data, tag_of, to_array

__all__ = ["Builder", "Input", "Unsupported", "decode", "outcome_of", "serve"]


class Unsupported(Exception):
    """The implementation has no way to make this call. The message says what it lacks."""


@dataclass(frozen=True)
class Input:
    """An operand of a case, as `tensor` describes it."""

    name: str
    tensor: Mapping[str, Any]

    @property
    def data_type(self) -> str:
        return str(self.tensor["dataType"])

    @property
    def shape(self) -> list[Any]:
        return list(self.tensor["shape"])

    @property
    def is_constant(self) -> bool:
        return bool(self.tensor.get("constant"))

    def array(self) -> Array:
        """Its data, or zeros."""
        if reason := why_not_computable(self.data_type):
            raise Unsupported(reason)
        return to_array(self.tensor)


class Builder(Protocol):
    """One graph of the implementation. Its operands may be any objects."""

    def operand(self, given: Input) -> Any: ...

    def call(self, method: str, arguments: list[Any]) -> Any:
        """The IDL's name, and its arguments in order. Returns an operand, or a list of them."""

    def describe(self, operand: Any) -> tuple[str, list[int]]:
        """Its data type and shape."""

    def compute(self, outputs: dict[str, Any], inputs: dict[str, Array]) -> Mapping[str, Array]: ...


def decode(value: Any, operands: Mapping[str, Any]) -> Any:
    """A case's argument as plain Python values, with `operands` in place of their names."""
    if isinstance(value, list):
        return [decode(item, operands) for item in value]
    if isinstance(value, dict) and not tag_of(value):
        return {key: decode(item, operands) for key, item in value.items()}
    decoded = case_values.decode(value, operands) if isinstance(value, dict) else value
    return int(decoded) if isinstance(decoded, BigInt) else decoded


def outcome_of(request: Mapping[str, Any], new_builder: Callable[[], Builder]) -> dict[str, Any]:
    """The reply to one case. An exception in a call is a refusal, and so counts as a TypeError."""
    case, wanted = request["case"], request.get("compute", [])
    if "coercion" in case.get("tags", ()):
        return {"unsupported": "the case rests on JavaScript's coercions"}
    if any("method" not in call or "on" in call or call["method"] == "input" for call in case["calls"]):
        return {"unsupported": "the case calls more than operators"}
    if any(call["method"] == "build" for call in case["calls"][:-1]):
        return {"unsupported": "the case uses a builder that has built"}
    inputs = [Input(name, tensor) for name, tensor in case.get("inputs", {}).items()]
    builder, outputs, results = new_builder(), {}, []
    stage: int | str = "inputs"
    try:
        owners = ((new_builder() if each.tensor.get("foreign") else builder, each) for each in inputs)
        operands = {each.name: owner.operand(each) for owner, each in owners}
        for stage, call in enumerate(case["calls"]):  # noqa: B007  (an error's reply gives it)
            if call["method"] == "build" and not wanted:
                raise Unsupported("the case builds a graph and computes nothing")
            if call["method"] != "build":
                result = builder.call(call["method"], decode(call.get("arguments", []), operands))
                results = list(result) if isinstance(result, list | tuple) else [result]
                for name, operand in zip(call.get("outputs", []), results, strict=False):
                    data_type, shape = builder.describe(operand)
                    operands[name], outputs[name] = operand, {"dataType": data_type, "shape": list(shape)}
        stage = "compute"
        if wanted and outputs.keys() >= set(wanted):
            feeds = {each.name: each.array() for each in inputs if not each.is_constant}
            for name, values in builder.compute({name: operands[name] for name in wanted}, feeds).items():
                outputs[name] |= {"shape": list(np.shape(values)), "data": encode_data(np.asarray(values))}
    except Unsupported as reason:
        return {"unsupported": str(reason)}
    except Exception as error:
        name = "OperationError" if stage == "compute" else "TypeError"
        return {"error": name, "message": str(error), "stage": stage}
    return {"outputs": outputs, "outputCount": len(results)}


def serve(name: str, new_builder: Callable[[], Builder], limits: Mapping[str, Any] | None = None) -> None:
    """Answers requests until the input ends. Whatever else is printed goes to standard error."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    description = {"implementation": name} | ({"limits": limits} if limits else {})
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply = description if request.get("describe") else outcome_of(request, new_builder)
        print(json.dumps(reply), file=replies, flush=True)
