"""Runs a built graph, one kernel at a time."""

from collections import Counter
from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from webnn_runtime.buffers import Bytes, bytes_of, items_in
from webnn_runtime.errors import Stuck
from webnn_runtime.graph import Graph, Operator
from webnn_runtime.kernels.arguments import Array, Meaningless
from webnn_runtime.kernels.casting import DATA_TYPES
from webnn_runtime.kernels.memory import retain_freed_memory
from webnn_runtime.objects import Interface
from webnn_runtime.roles import data_type_of, shape_of
from webnn_runtime.wiring import recorded_call


class Program:
    """A graph in the order of execution. It holds only the operators that the steps collected."""

    def __init__(self, graph: Graph, operators: Iterable[Operator], outputs: Mapping[str, Any]) -> None:
        self._api = graph.api
        self._outputs = dict(outputs)
        self._order = _in_order(list(operators))
        self._uses = Counter(operand for operator in self._order for operand in operator.inputs)
        self._uses.update(self._outputs.values())
        self._inputs = {operand._name: operand for operand in graph.inputs if operand in self._uses}
        # Read now, since a constant tensor may be destroyed once the graph is built.
        self._constants = {
            operand: _constant(operand, value)
            for operand, value in graph.constants.items()
            if operand in self._uses
        }

    def run(self, inputs: Mapping[str, Bytes]) -> dict[str, Bytes]:
        retain_freed_memory()
        values = dict(self._constants)
        for name, data in inputs.items():
            if name in self._inputs:
                values[self._inputs[name]] = _from_bytes(self._inputs[name], data)
        uses = self._uses.copy()
        for operator in self._order:
            try:
                results = self._results(operator, values)
            except Stuck as error:
                error.label = operator.label
                raise
            values.update((o, result) for o, result in zip(operator.outputs, results, strict=True) if uses[o])
            del results
            for operand in operator.inputs:
                uses[operand] -= 1
                if not uses[operand]:
                    values.pop(operand, None)
        return {name: bytes_of(_value_of(operand, values)) for name, operand in self._outputs.items()}

    def _results(self, operator: Operator, values: dict[Any, Array]) -> list[Array]:
        call = recorded_call(self._api, operator)
        try:
            results = call.run(self._api, lambda operand: _value_of(operand, values))
        except Meaningless as refusal:
            raise Stuck(f"the steps accept a call of {operator.name} that has no result: {refusal}") from None
        promised = [(data_type_of(o), list(shape_of(o))) for o in operator.outputs]
        computed = [(result.dtype.name, list(result.shape)) for result in results]
        if promised != computed:
            raise Stuck(
                f"the steps of {operator.name} promise {_listed(promised)}, "
                f"and its kernel makes {_listed(computed)}"
            )
        return results


def _in_order(operators: list[Operator]) -> list[Operator]:
    """The order of creation where that is valid: it keeps few intermediates alive."""
    operators.sort(key=lambda operator: operator.serial_number)
    sources = {
        operator: [o._operator for o in operator.inputs if hasattr(o, "_operator")] for operator in operators
    }
    if all(source.serial_number < o.serial_number for o in operators for source in sources[o]):
        return operators
    try:
        return [operator for operator in TopologicalSorter(sources).static_order() if operator in sources]
    except CycleError:
        raise Stuck("the steps made an operator that is its own input") from None


def _value_of(operand: Any, values: dict[Any, Array]) -> Array:
    if operand not in values:
        raise Stuck(f"nothing in the graph gives {operand!r} a value")
    return values[operand]


def _dtype(operand: Any) -> np.dtype[Any]:
    data_type = data_type_of(operand)
    if data_type not in DATA_TYPES:
        raise NotImplementedError(f"no kernel knows the data type {data_type}")
    return DATA_TYPES[data_type]


def _from_bytes(operand: Any, data: Bytes) -> Array:
    return items_in(data, _dtype(operand)).reshape(shape_of(operand))


def _constant(operand: Any, value: Any) -> Array:
    if isinstance(value, Interface):
        value = vars(value).get("_data")
    if value is None:
        raise Stuck(f"the data of the constant {operand!r} has been released")
    if isinstance(value, Bytes):
        return _from_bytes(operand, value)
    scalar = np.array(value, _dtype(operand))
    scalar.flags.writeable = False
    return scalar


def _listed(results: list[tuple[str, list[int]]]) -> str:
    return " and ".join(f"{data_type} {shape}" for data_type, shape in results) or "no output"
