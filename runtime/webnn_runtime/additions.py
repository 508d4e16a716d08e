"""The two methods that Python has beyond the IDL. Each is made of the IDL's own calls."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from webnn_runtime.boundary import run_steps
from webnn_runtime.buffers import Receiver, as_buffer, items_in, zero_bytes
from webnn_runtime.data_types import DATA_TYPES, Array, data_type_named, name_of
from webnn_runtime.deferred import size_named
from webnn_runtime.describing import describe
from webnn_runtime.dimensions import is_static, name_of_dimension
from webnn_runtime.errors import DOMException, ValidationError
from webnn_runtime.execution import Program
from webnn_runtime.objects import Interface
from webnn_runtime.repeats import Repeat, state_of
from webnn_runtime.roles import data_type_of, shape_of, type_and_shape
from webnn_runtime.storage import Layout, Storage

_KEPT_TENSORS, _REPEAT = "__tensors__", "__repeat__"


def descriptor_and_buffer(builder: Interface, values: ArrayLike) -> tuple[dict[str, Any], Array]:
    array, api = np.asarray(values), builder.__api__
    data_type = name_of(array.dtype, api.data_types)
    buffer = buffer_for(api.storage, data_type, array) if data_type in api.data_types else array
    return api.roles.describing(data_type, array.shape), buffer


def buffer_for(storage: Storage, data_type: str, array: Array) -> Array:
    """What a method takes for an array of that type: the array itself, unless its elements need packing."""
    if data_type not in DATA_TYPES or not DATA_TYPES[data_type].ml_dtype:
        return array
    return items_in(run_steps(storage.to_bytes, data_type, array), np.uint8)


def compute(context: Interface, graph: Any, inputs: Mapping[str, ArrayLike]) -> dict[str, Array]:
    repeat: Repeat | None = getattr(graph, "__dict__", {}).get(_REPEAT)
    return (repeat and repeat.outputs(context, inputs)) or _compute_by_steps(context, graph, inputs)


def _compute_by_steps(context: Interface, graph: Any, inputs: Mapping[str, ArrayLike]) -> dict[str, Array]:
    api = context.__api__
    if not isinstance(graph, api.interfaces[api.roles.graph]):
        raise ValidationError(f"graph: {describe(graph)} is not an {api.roles.graph}")
    if not isinstance(inputs, Mapping):
        raise ValidationError("inputs must map each input's name to an array")
    slots = vars(graph)
    if "_input_descriptors" not in slots or "_output_descriptors" not in slots:
        raise DOMException("the graph has no record of its inputs and outputs", "InvalidStateError")
    wanted, promised = slots["_input_descriptors"], slots["_output_descriptors"]
    arrays = _checked_inputs(inputs, wanted)
    # A call takes the tensors out of the graph while it uses them, so that another thread makes its own.
    tensors: _Tensors | None = slots.pop(_KEPT_TENSORS, None)
    if not (is_again := tensors is not None and tensors.serve(context)) or tensors is None:
        tensors = _Tensors(context)
    try:
        shapes = _output_shapes(graph, arrays)
        sources = {name: tensors.get(name, wanted[name], arrays[name].shape, "writable") for name in arrays}
        results = {name: tensors.get(name, one, shapes[name], "readable") for name, one in promised.items()}
        epoch, objects = api.epoch, [context, graph, *sources.values(), *results.values()]
        before = state_of(objects) if is_again else None
        outputs, is_passed_on = tensors.run(graph, arrays, sources, results)
    except BaseException:
        api.epoch = object()
        tensors.destroy()
        raise
    tensors.clear()
    slots[_KEPT_TENSORS] = tensors
    if before and is_passed_on and before == state_of(objects):
        slots[_REPEAT] = Repeat(context, epoch, slots["_implementation"], arrays)
    else:
        api.epoch = object()
    return outputs


def _output_shapes(graph: Any, arrays: Mapping[str, Array]) -> dict[str, Sequence[Any]]:
    """Where an operator cannot take the sizes, any will do: it is for dispatch() to refuse them."""
    shapes = {name: shape_of(descriptor) for name, descriptor in graph._output_descriptors.items()}
    if not getattr(program := vars(graph).get("_implementation"), "is_dynamic", False):
        return shapes
    assert isinstance(program, Program)
    resolved = {program.inputs[name]: array.shape for name, array in arrays.items()}
    with suppress(ValidationError):
        resolved |= run_steps(program.resolve, {name: array.shape for name, array in arrays.items()})
    return {
        name: [
            size if is_static([size]) else size_named(name_of_dimension(size), resolved) or 1
            for size in resolved.get(program.outputs[name], shape)
        ]
        for name, shape in shapes.items()
    }


class _Tensors:
    """The tensors through which `compute` runs one graph. Making them takes longer than most kernels."""

    def __init__(self, context: Interface) -> None:
        self._context, self._api = context, context.__api__
        self._tensors: dict[tuple[str, str], Any] = {}
        self._blanks: dict[Interface, Any] = {}
        self._layouts: dict[Interface, Layout] = {}

    def serve(self, context: Interface) -> bool:
        """Whether they are that context's, and it has not released them."""
        return context is self._context and all(tensor._data is not None for tensor in self._tensors.values())

    def get(self, name: str, descriptor: Any, shape: Sequence[int], usage: str) -> Any:
        tensor = self._tensors.get((name, usage))
        if tensor is not None and shape_of(tensor) != list(shape):
            self._layouts.pop(tensor, None)
            del self._blanks[tensor]
            self._api.call(self._tensors.pop((name, usage)), "destroy")
        if (name, usage) not in self._tensors:
            fields = self._api.roles.describing(data_type_of(descriptor), shape) | {usage: True}
            tensor = self._tensors[name, usage] = self._api.call(self._context, "createTensor", fields)
            self._blanks[tensor] = vars(tensor).get("_data")
        return tensor

    def run(
        self, graph: Any, arrays: Mapping[str, Array], sources: dict[str, Any], results: dict[str, Any]
    ) -> tuple[dict[str, Array], bool]:
        """The outputs, and whether the steps only passed the bytes to the kernels and back."""
        call, storage = self._api.call_within_epoch, self._api.storage
        program, buffers = vars(graph).get("_implementation"), {}
        for name, array in arrays.items():
            buffers[name] = as_buffer(buffer_for(storage, data_type_of(sources[name]), array), is_lent=True)
            call(self._context, "writeTensor", sources[name], buffers[name])
        watched: AbstractContextManager[list[Any]]
        watched = program.watched() if isinstance(program, Program) else nullcontext([])
        with watched as runs:
            call(self._context, "dispatch", graph, sources, results)
        outputs, received, taken = {}, {}, set[int]()
        for name, tensor in results.items():
            if tensor not in self._layouts:
                self._layouts[tensor] = run_steps(storage.layout, *type_and_shape(tensor))
            receiver = Receiver("ArrayBuffer", np.asarray(zero_bytes(self._layouts[tensor].length)))
            call(self._context, "readTensor", tensor, receiver)
            outputs[name] = self._layouts[tensor].from_bytes(receiver.take(taken))
            received[name] = receiver.contents
        lent = {name: buffer and buffer.lent_bytes for name, buffer in buffers.items()}
        is_plain = isinstance(program, Program) and program.takes_as_they_are(arrays, outputs)
        passed = [tuple(map(_identities, run)) for run in runs]
        return outputs, is_plain and passed == [(_identities(lent), _identities(received))]

    def clear(self) -> None:
        """Lets go of the caller's arrays. A tensor is then as it was made, and takes no memory."""
        for tensor, blank in self._blanks.items():
            vars(tensor)["_data"] = blank

    def destroy(self) -> None:
        for tensor in self._tensors.values():
            self._api.call(tensor, "destroy")


def _identities(contents: Mapping[str, Any]) -> dict[str, int]:
    return {name: id(one) for name, one in contents.items()}


def _checked_inputs(inputs: Mapping[str, ArrayLike], wanted: Mapping[str, Any]) -> dict[str, Array]:
    for name in inputs:
        if name not in wanted:
            known = describe(list(wanted))
            raise ValidationError(f"the graph has no input {name!r}; those that its outputs need are {known}")
    arrays = {}
    for name, descriptor in wanted.items():
        if name not in inputs:
            raise ValidationError(f"the input {name!r} is missing")
        try:
            array = arrays[name] = np.asarray(inputs[name])
        except ValueError as error:
            raise ValidationError(f"the input {name!r} is not an array: {error}") from None
        data_type, shape = data_type_of(descriptor), list(shape_of(descriptor))
        kind = data_type_named(data_type)
        is_bits = kind.is_float and kind.bits == 16 and name_of(array.dtype) == "uint16"
        if name_of(array.dtype) != name_of(kind.dtype) and not is_bits:
            raise ValidationError(f"the input {name!r} must be {data_type}, and is {array.dtype.name}")
        pairs = zip(shape, array.shape, strict=False)
        if array.ndim != len(shape) or any(size != given and is_static([size]) for size, given in pairs):
            raise ValidationError(f"the input {name!r} must have shape {shape}, and has {list(array.shape)}")
    return arrays
