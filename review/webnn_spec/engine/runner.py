"""Runs a case's calls on a compiled spec."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from webnn_generator.problems import UnusableInput
from webnn_runtime.errors import DOMException, KernelError, SpecError, Stuck, ValidationError
from webnn_runtime.kernels.arguments import Array
from webnn_runtime.kernels.casting import DATA_TYPES
from webnn_runtime.limits import MAX_BYTE_LENGTH
from webnn_spec.engine.case_values import decode, encode_data, to_array
from webnn_spec.engine.cases import Case, Outcome
from webnn_spec.engine.reference import api_of


@dataclass
class Run:
    """`outputs` are the named results, and `values` their data where they were computed.

    If `error` is set, `stage` says where it came from: "inputs", the index of a call, or "compute".
    """

    operands: dict[str, Any] = field(default_factory=dict)
    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    values: dict[str, Array] = field(default_factory=dict)
    error: SpecError | NotImplementedError | KernelError | None = None
    stage: str | int = "inputs"
    output_count: int = 0

    def outcome(self) -> Outcome:
        if isinstance(self.error, ValidationError | DOMException):
            return {"error": self.error.name}
        if self.error:
            return {"stuck": str(self.error)}
        data = {name: {"data": encode_data(array)} for name, array in self.values.items()}
        return {"outputs": {name: output | data.get(name, {}) for name, output in self.outputs.items()}}


class Runner:
    """`webnn` is `webnn_ref` or a loaded module, and `limits` a profile for its contexts."""

    def __init__(self, webnn: Any, limits: Any = None) -> None:
        self.webnn = webnn
        self.api = api_of(webnn)
        self._limits = None
        if limits is not None:
            try:
                self._limits = webnn.with_limits(self._context(), limits).op_support_limits()
            except ValueError as error:
                raise UnusableInput(str(error)) from None

    def observe(self, case: Case) -> Outcome:
        """What the case does. Its outputs are computed if every input has data."""
        has_data = all("data" in tensor for tensor in case.get("inputs", {}).values())
        return self.run(case, compute=output_names(case) if has_data else ()).outcome()

    def run(self, case: Case, compute: Iterable[str] = ()) -> Run:
        """`compute` names the outputs whose values are wanted."""
        run = Run()
        try:
            self._run(case, list(compute), run)
        except (SpecError, NotImplementedError, KernelError) as error:
            run.error = error
        return run

    def _context(self) -> Any:
        context = self.api.call(self.webnn.ml, "createContext")
        return self.webnn.with_limits(context, self._limits) if self._limits else context

    def _run(self, case: Case, compute: list[str], run: Run) -> None:
        context, inputs, graph = self._context(), case.get("inputs", {}), None
        builder = self.api.construct("MLGraphBuilder", [context])
        for name, tensor in inputs.items():
            owner = self.api.construct("MLGraphBuilder", [context]) if tensor.get("foreign") else builder
            run.operands[name] = self._operand(owner, name, tensor)
        for run.stage, call in enumerate(case["calls"]):
            try:
                arguments = decode(call.get("arguments", []), run.operands)
            except KeyError as missing:
                raise Stuck(f"no call has returned the operand {missing}") from None
            result = self.api.call(builder, call["method"], *arguments)
            graph = result if isinstance(result, self.api.interfaces["MLGraph"]) else graph
            results = result if isinstance(result, list | tuple) else [result]
            run.output_count = len(results)
            for name, operand in zip(call.get("outputs", []), results, strict=False):
                run.operands[name], run.outputs[name] = operand, self._described(operand)
        if wanted := {name: run.operands[name] for name in compute if name in run.outputs}:
            run.stage = "compute"
            graph = graph or self.api.call(builder, "build", wanted)
            needed = getattr(graph, "_input_descriptors", {})
            feeds = {name: to_array(inputs.get(name) or _fields(needed[name])) for name in needed}
            run.values = context.compute(graph, feeds)

    def _operand(self, builder: Any, name: str, tensor: dict[str, Any]) -> Any:
        descriptor = {"dataType": tensor["dataType"], "shape": decode(tensor["shape"], {})}
        if not tensor.get("constant"):
            return self.api.call(builder, "input", name, descriptor)
        # The steps refuse a descriptor for which no buffer can be made, whatever the buffer is.
        buffer = to_array(tensor) if _is_storable(tensor) else np.zeros(0, np.uint8)
        return self.api.call(builder, "constant", descriptor, buffer)

    def _described(self, operand: Any) -> dict[str, Any]:
        if not isinstance(operand, self.api.interfaces["MLOperand"]):
            raise Stuck(f"the call returns {operand!r}, which is not an operand")
        return {"dataType": self.api.get(operand, "dataType"), "shape": list(self.api.get(operand, "shape"))}


def output_names(case: Case) -> list[str]:
    """The results of the last call."""
    return list(case["calls"][-1].get("outputs", [])) if case["calls"] else []


def _fields(descriptor: Any) -> dict[str, Any]:
    return {"dataType": descriptor.data_type, "shape": list(descriptor.shape)}


def _is_storable(tensor: dict[str, Any]) -> bool:
    dtype, shape = DATA_TYPES.get(tensor["dataType"]), tensor["shape"]
    is_shape = len(shape) <= 64 and all(isinstance(size, int) and size > 0 for size in shape)
    return dtype is not None and is_shape and math.prod(shape) * dtype.itemsize <= MAX_BYTE_LENGTH
