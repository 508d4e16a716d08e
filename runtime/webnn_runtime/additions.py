"""The two methods that Python has beyond the IDL. Each is made of the IDL's own calls."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from webnn_runtime.buffers import as_buffer
from webnn_runtime.describing import describe
from webnn_runtime.errors import DOMException, ValidationError
from webnn_runtime.kernels.arguments import Array
from webnn_runtime.objects import Interface
from webnn_runtime.roles import data_type_of, shape_of, type_and_shape


def is_array_call(arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> bool:
    return len(arguments) == 1 and not keywords and isinstance(arguments[0], np.ndarray | np.generic)


def descriptor_and_buffer(builder: Interface, values: ArrayLike) -> tuple[dict[str, Any], Array]:
    array = np.asarray(values)
    return builder.__roles__.describing(array.dtype.name, array.shape), array


def compute(context: Interface, graph: Any, inputs: Mapping[str, ArrayLike]) -> dict[str, Array]:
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
    tensors: list[Interface] = []

    def create(descriptor: Any, usage: str) -> Any:
        fields = api.roles.describing(*type_and_shape(descriptor)) | {usage: True}
        tensors.append(api.call(context, "createTensor", fields))
        return tensors[-1]

    try:
        sources = {name: create(wanted[name], "writable") for name in arrays}
        results = {name: create(descriptor, "readable") for name, descriptor in promised.items()}
        for name, array in arrays.items():
            api.call(context, "writeTensor", sources[name], as_buffer(array, is_lent=True))
        api.call(context, "dispatch", graph, sources, results)
        return {
            name: np.frombuffer(
                api.call(context, "readTensor", results[name]), data_type_of(descriptor)
            ).reshape(shape_of(descriptor))
            for name, descriptor in promised.items()
        }
    finally:
        for tensor in tensors:
            api.call(tensor, "destroy")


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
        if array.dtype.name != data_type and (array.dtype.name, data_type) != ("uint16", "float16"):
            raise ValidationError(f"the input {name!r} must be {data_type}, and is {array.dtype.name}")
        if list(array.shape) != shape:
            raise ValidationError(f"the input {name!r} must have shape {shape}, and has {list(array.shape)}")
    return arrays
