"""Runs a built graph, one kernel at a time."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from graphlib import CycleError, TopologicalSorter
from operator import attrgetter
from typing import Any

import numpy as np

from webnn_runtime import kernels
from webnn_runtime.buffers import Bytes
from webnn_runtime.data_types import Array, data_type_named, name_of
from webnn_runtime.deferred import Shapes, rerun
from webnn_runtime.describing import describe
from webnn_runtime.dimensions import is_static
from webnn_runtime.errors import Cause, Stuck, ValidationError
from webnn_runtime.graph import Graph, Operator
from webnn_runtime.infra import List, Map
from webnn_runtime.kernels.arguments import Meaningless
from webnn_runtime.kernels.constants import Constants, current_constants
from webnn_runtime.kernels.memory import FEW, contiguous, retain_freed_memory
from webnn_runtime.objects import Interface
from webnn_runtime.roles import data_type_of, require_static, shape_of, type_and_shape
from webnn_runtime.storage import Layout
from webnn_runtime.wiring import KernelCall, recorded_call

_Described = tuple[np.dtype[Any], tuple[int, ...]]
_Run = tuple[Mapping[str, Bytes], Mapping[str, Bytes]]
_DTYPE_AND_SHAPE = attrgetter("dtype", "shape")


class Program:
    """A graph in the order of execution. It holds only the operators that the steps collected."""

    def __init__(self, graph: Graph, operators: Iterable[Operator], outputs: Mapping[str, Any]) -> None:
        self._graph, self._api = graph, graph.api
        self.outputs = dict(outputs)
        self.order = _in_order(list(operators))
        self._plan = _plan_of(self.order, self.outputs.values())
        taken = (operand for operator in self.order for operand in operator.inputs)
        self._uses = dict.fromkeys([*taken, *self.outputs.values()])
        self.inputs = {operand._name: operand for operand in graph.inputs if operand in self._uses}
        # Read now, since a constant tensor may be destroyed once the graph is built.
        self._constants = {
            operand: _contents(value) for operand, value in graph.constants.items() if operand in self._uses
        }
        for operand, contents in self._constants.items():
            if contents is None:
                raise Stuck(f"the data of the constant {operand!r} has been released")
        self.is_dynamic = not all(is_static(shape_of(operand) or ()) for operand in self._uses)
        self.is_dynamic |= any(operator.origin for operator in self.order)
        self._is_large = self.is_dynamic or any(
            math.prod(shape_of(one) or ()) > FEW * 8 for one in self._uses
        )
        self._of_constants: set[Operator] = set()
        for operator in (operator for operator in self.order if not operator.origin):
            if all(
                o in self._constants or getattr(o, "_operator", None) in self._of_constants
                for o in operator.inputs
            ):
                self._of_constants.add(operator)
        self._runs: list[_Run] | None = None
        # What the first run works out, for later ones.
        self._calls: dict[Operator, tuple[Operator, KernelCall, list[_Described]]] = {}
        self._layouts: dict[Any, tuple[Sequence[int], Layout]] = {}
        self._folded: dict[Operator, list[Array]] = {}
        self._has_run = False
        self._kept: Constants | None = None

    def release(self) -> None:
        """Drops the constants. Their builder lives on in a cycle with its operands, so it drops them too."""
        self._constants.clear()
        self._folded.clear()
        self._kept = None
        self._graph.constants.update(dict.fromkeys(self._graph.constants))

    def resolve(self, inputs: Mapping[str, Sequence[int]]) -> dict[Any, Sequence[Any]]:
        """Each operand's shape when the named inputs have these. Raises what an operator's steps throw."""
        shapes = {self.inputs[name]: inputs[name] for name in inputs if name in self.inputs}
        for operator in (operator for operator in self.order if operator.origin):
            made = rerun(operator, shapes).operator
            shapes.update(zip(operator.outputs, map(shape_of, made.outputs), strict=True))
        return shapes

    def shapes_for(self, inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Shapes:
        """For tensors that dispatch() has accepted. It is too late to refuse them."""
        require_static(self._constants)
        problem = "dispatch() accepts sizes for which the graph has no result"
        try:
            shapes = self.resolve({name: shape_of(tensor) for name, tensor in inputs.items()})
        except ValidationError as error:
            stuck = Stuck(f"{problem}: {error.reason}", error.stack, cause=Cause.NOT_VALIDATED)
            stuck.label = error.label
            raise stuck from None
        for operand in (operand for operand in self._uses if operand not in self._constants):
            if not is_static(shape := shapes.get(operand, shape_of(operand))):
                raise Stuck(
                    f"{problem}: nothing gives {describe(shape)} its sizes", cause=Cause.NOT_VALIDATED
                )
        for name, operand in self.outputs.items():
            shape, given = list(shapes.get(operand, shape_of(operand))), shape_of(outputs.get(name))
            if shape != given:
                raise Stuck(
                    f"{problem}: {name} is {shape}, and its tensor {given}", cause=Cause.NOT_VALIDATED
                )
        return shapes

    def takes_as_they_are(self, inputs: Mapping[str, Array], outputs: Mapping[str, Array]) -> bool:
        """Whether these arrays hold just the bytes of its inputs and outputs, in NumPy's own types."""
        if self.is_dynamic or (inputs.keys(), outputs.keys()) != (self.inputs.keys(), self.outputs.keys()):
            return False
        pairs = [
            *((self.inputs[n], inputs[n]) for n in inputs),
            *((self.outputs[n], outputs[n]) for n in outputs),
        ]
        return all(
            array.dtype.isbuiltin == 1 and (array.dtype, array.shape) == _described(o) for o, array in pairs
        )

    @contextmanager
    def watched(self) -> Iterator[list[_Run]]:
        """Lists the bytes that each run takes and gives."""
        runs = self._runs = list[_Run]()
        try:
            yield runs
        finally:
            self._runs = None

    def run(self, inputs: Mapping[str, Bytes], shapes: Shapes) -> dict[str, Bytes]:
        """`shapes` are those of the operands that have a dynamic dimension."""
        arrays = self.results(
            {self.inputs[name]: inputs[name] for name in inputs if name in self.inputs}, shapes
        )
        outputs = {
            name: self._layout_of(self.outputs[name], array.shape).to_bytes(contiguous(array))
            for name, array in arrays.items()
        }
        if (runs := self._runs) is not None:
            runs.append((inputs, outputs))
        return outputs

    def results(self, values: dict[Any, Any], shapes: Shapes) -> dict[str, Array]:
        """`values` has the inputs' bytes or arrays, and is used up."""
        if self._is_large:
            retain_freed_memory()
        # Keeping anything only pays in a graph that runs again.
        if self._has_run and not self._kept:
            self._kept = Constants(c for c in self._constants.values() if isinstance(c, np.ndarray))
        self._has_run = True
        values |= self._constants
        token = current_constants.set(self._kept)
        try:
            for operator, finished in self._plan:
                results = self._folded.get(operator) or self._results(operator, values, shapes)
                values.update(zip(operator.outputs, results))  # noqa: B905, since `strict` is slow
                del results
                for operand in finished:
                    values.pop(operand, None)
        except Stuck as error:
            error.label = operator.label
            raise
        finally:
            current_constants.reset(token)
        return {name: self._value_of(values, shapes, operand) for name, operand in self.outputs.items()}

    def _layout_of(self, operand: Any, shape: Sequence[int]) -> Layout:
        if (latest := self._layouts.get(operand)) is None or latest[0] != tuple(shape):
            latest = tuple(shape), self._api.storage.layout(data_type_of(operand), shape)
            self._layouts[operand] = latest
        return latest[1]

    def _value_of(self, values: dict[Any, Any], shapes: Shapes, operand: Any) -> Array:
        """Bytes are read only now, so that packed weights are never all unpacked at once."""
        if type(value := values.get(operand)) is np.ndarray:
            return value
        if value is None:
            raise Stuck(f"nothing in the graph gives {operand!r} a value")
        if not isinstance(value, Bytes):
            return _as_array(operand, value)
        layout = self._layout_of(operand, shapes.get(operand) or shape_of(operand))
        array = layout.from_bytes(value)
        if operand in self._constants and layout.known.bits >= 8:
            self._constants[operand] = array  # a view of its bytes
        return array

    def _results(self, operator: Operator, values: dict[Any, Any], shapes: Shapes) -> list[Array]:
        made, originals = rerun(operator, shapes) if operator.origin else (operator, None)
        if (latest := self._calls.get(operator)) is None or latest[0] is not made:
            latest = made, recorded_call(self._api, made), list(map(_described, made.outputs))
            self._calls[operator] = latest
        _, call, promised = latest
        try:
            value_of = partial(self._value_of, values, shapes)
            results = call.run(
                self._api, (lambda one: value_of(originals.get(one, one))) if originals else value_of
            )
        except Meaningless as refusal:
            raise Stuck(f"the steps accept a call of {operator.name} that has no result: {refusal}") from None
        computed = list(map(_DTYPE_AND_SHAPE, results))
        if promised != computed:
            source = "emulation" if operator.name in self._api.emulated else "kernel"
            raise Stuck(
                f"the steps of {operator.name} promise {_listed(promised)}, "
                f"and its {source} makes {_listed(computed)}"
            )
        if (
            operator in self._of_constants
            and self._kept
            and self._is_constant(operator)
            and self._kept.keep(results)
        ):
            self._folded[operator] = results
        return results

    def _is_constant(self, operator: Operator) -> bool:
        """Only our own kernels are known to give the same each time."""
        if not all(
            o in self._constants or getattr(o, "_operator", None) in self._folded for o in operator.inputs
        ):
            return False
        name = self._api.operators[operator.name].kernel
        return name in kernels.__all__ and self._api.kernels[name] is getattr(kernels, name)


def _described(operand: Any) -> _Described:
    return data_type_named(data_type_of(operand)).dtype, tuple(shape_of(operand))


def _plan_of(order: list[Operator], outputs: Iterable[Any]) -> list[tuple[Operator, list[Any]]]:
    """Each operator, with the operands that nothing needs once it has run."""
    needed, plan = set(outputs), []
    for operator in reversed(order):
        plan.append((operator, [one for one in (*operator.inputs, *operator.outputs) if one not in needed]))
        needed.update(operator.inputs)
    return plan[::-1]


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


def graph_part(graph: Any, name: str) -> Any:
    """The inputs, operators or named outputs of a built graph."""
    program = vars(graph).get("_implementation")
    if not isinstance(program, Program):
        raise Stuck(f"the {name} of a graph that is not compiled are read", cause=Cause.UNSET)
    if name == "named outputs":
        return Map(program.outputs)
    return List(program.order if name == "operators" else program.inputs.values())


def constant_value(graph: Graph, operand: Any) -> Array:
    if (contents := _contents(graph.constants.get(operand))) is None:
        raise Stuck(f"nothing in the graph gives {operand!r} a value")
    return _as_array(operand, contents)


def _as_array(operand: Interface, value: Any) -> Array:
    if isinstance(value, Bytes):
        array: Array = operand.__api__.storage.from_bytes(*type_and_shape(operand), value)
        return array
    if isinstance(value, np.ndarray):
        return value
    data_type = data_type_named(data_type_of(operand))
    return data_type.stored(data_type.nearest(value))


def _contents(value: Any) -> Any:
    """A constant's bytes, or its one number."""
    return vars(value).get("_data") if isinstance(value, Interface) else value


def _listed(results: list[_Described]) -> str:
    return " and ".join(f"{name_of(dtype)} {list(shape)}" for dtype, shape in results) or "no output"
