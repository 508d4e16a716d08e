"""What the API offers Python beyond Web IDL, other than the methods in `additions`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from webnn_runtime.additions import descriptor_and_buffer
from webnn_runtime.describing import describe
from webnn_runtime.errors import ValidationError
from webnn_runtime.objects import Interface, Record
from webnn_runtime.roles import type_and_shape
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload

NumPyType: TypeAlias = np.dtype[Any] | type[np.generic]


def package_attribute(name: str) -> str:
    """A package's `__getattr__`. Its version is looked up only when asked for, since that is slow."""
    if name != "__version__":
        raise AttributeError(f"the package has no attribute {name!r}")
    from importlib.metadata import version

    return version("webnn-spec")


def descriptors_in(graph: Interface, slot: str) -> dict[str, Record]:
    found = {name: type_and_shape(descriptor) for name, descriptor in vars(graph).get(slot, {}).items()}
    roles = graph.__roles__
    return {
        name: Record({roles.data_type: data_type, roles.shape: tuple(types.exported(shape))})
        for name, (data_type, shape) in found.items()
    }


def likely_mistake(overloads: Sequence[Overload], arguments: Sequence[Any]) -> str:
    """Why a call has failed, where Web IDL has turned an argument into something else and so hidden that."""
    for position, value in enumerate(arguments):
        members = [one.arguments[position] for one in overloads if position < len(one.arguments)]
        is_record = members and all(isinstance(member.type, types.Record) for member in members)
        if is_record and not isinstance(value, Mapping):
            return f"{members[0].name} must be a mapping with names as keys, and is {describe(value)}"
    return ""


def call_with_array(builder: Interface, name: str, positional: list[Any], keywords: dict[str, Any]) -> Any:
    """A method that also takes an array alone, in place of a descriptor and a buffer."""
    first, *others = *positional, *keywords.values()
    if all(other is None for other in others):
        if isinstance(first, list | tuple | int | float):
            values = describe(first)
            raise ValidationError(f"{name}() needs a data type for {values}: pass np.array({values}, dtype)")
        if isinstance(first, np.ndarray | np.generic):
            positional = list(descriptor_and_buffer(builder, first))
    return builder.__api__.call_python(builder, name, positional, keywords)
