"""Computes a graph again without its context's steps, where those could only do as they did before.

Steps cannot read the bytes of a buffer, so their way depends only on slots and on descriptors. If a run left
every slot as it was and passed its bytes on untouched, so will the next one with such arrays, until some
other method is called.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from webnn_runtime.buffers import is_free_to_take
from webnn_runtime.data_types import Array
from webnn_runtime.execution import Program
from webnn_runtime.infra import OrderedSet
from webnn_runtime.kernels.memory import contiguous
from webnn_runtime.objects import Dictionary, Interface
from webnn_runtime.promises import Promise


class Repeat:
    """`epoch` is the API's, from before the run that this one repeats."""

    def __init__(
        self, context: Interface, epoch: object, program: Program, arrays: Mapping[str, Array]
    ) -> None:
        self._context, self._api, self._epoch, self._program = context, context.__api__, epoch, program
        self._inputs = [
            (name, program.inputs[name], array.dtype, array.shape) for name, array in arrays.items()
        ]

    def outputs(self, context: Interface, inputs: Any) -> dict[str, Array] | None:
        """None unless all is as it was."""
        api, values = self._api, {}
        is_alike = api.epoch is self._epoch and context is self._context and api.observer is None
        if not (is_alike and type(inputs) is dict and len(inputs) == len(self._inputs)):
            return None
        for name, operand, dtype, shape in self._inputs:
            array: Any = inputs.get(name)
            if type(array) is not np.ndarray or array.dtype != dtype or array.shape != shape:
                return None
            plain = array if array.flags.carray else np.require(array, None, ["C", "A"])
            view = values[operand] = plain.view()
            view.setflags(write=False)
        outputs, taken = self._program.results(values, {}), set[int]()
        for name, array in outputs.items():
            outputs[name] = array if is_free_to_take(array, taken) else _copy(array)
        return outputs


def _copy(array: Array) -> Array:
    return array.copy() if array.flags.c_contiguous else contiguous(array)


def state_of(objects: Iterable[Interface]) -> list[Any]:
    """All that their slots hold, down to other platform objects. It is only good for comparing."""
    return [_frozen({key: v for key, v in vars(one).items() if not key.startswith("__")}) for one in objects]


def _frozen(value: Any) -> Any:
    if isinstance(value, Dictionary | Promise):
        return _frozen(vars(value))
    if isinstance(value, dict):
        return [(key, _frozen(item)) for key, item in value.items()]
    if isinstance(value, list | deque | OrderedSet):
        return list(map(_frozen, value))
    return id(value) if isinstance(value, bytes | memoryview) else value
