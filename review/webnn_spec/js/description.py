"""What the binding needs to know of the IDL. It reads what a type asks for, until a value is bad."""

from typing import Any

import numpy as np

from webnn_runtime.api import Api
from webnn_runtime.buffers import VIEW_TYPES, Buffer
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload

_EMPTY = np.zeros(0)


def describe_api(api: Api) -> dict[str, Any]:
    return {
        "interfaces": {name: _interface(api, name) for name in api.interfaces},
        "dictionaries": {
            name: {member.name: _member(member) for member in dictionary.__members__}
            for name, dictionary in api.dictionaries.items()
        },
    }


def _interface(api: Api, interface: str) -> dict[str, Any]:
    return {
        "methods": {
            name: _method(forms) for (owner, name), forms in api.methods.items() if owner == interface
        },
        "attributes": {
            name: {"isPromise": isinstance(getter.type, types.Promise)}
            for (owner, name), getter in api.getters.items()
            if owner == interface
        },
    }


def _method(overloads: list[Overload]) -> dict[str, Any]:
    return {
        "length": min(overload.least for overload in overloads),
        "isPromise": isinstance(overloads[0].returns, types.Promise),
        "overloads": [list(map(_member, overload.arguments)) for overload in overloads],
    }


def _member(member: types.Member) -> dict[str, Any]:
    return _accepted(member.type) | {"isOptional": not member.required}


def _accepted(choice: types.Type) -> dict[str, Any]:
    """The categories of value that a type takes, each with what it holds, or with the values that pass."""
    accepted: dict[str, Any] = {"isNullable": isinstance(choice, types.Nullable)}
    for type_ in choice.alternatives():
        match type_:
            case types.Interface(kind):
                accepted.setdefault("interfaces", []).append(kind.__name__)
            case types.Dictionary(kind):
                accepted["dictionary"] = kind.__name__
            case types.Sequence(item):
                accepted["sequence"] = _accepted(item)
            case types.Record(_, value):
                accepted["record"] = _accepted(value)
            case types.External(name):
                kinds = (*VIEW_TYPES, "DataView", "ArrayBuffer", "SharedArrayBuffer")
                accepted.setdefault("buffers", []).extend(k for k in kinds if Buffer(k, _EMPTY).is_a(name))
            case types.Enum(_, values):
                accepted["string"] = values
            case types.Integer(_, "EnforceRange"):
                accepted["numeric"] = type_.enforced_range
            case types.Floating(name) if not name.startswith("unrestricted"):
                accepted["numeric"] = name
            case _:
                accepted[type_.category] = True
    return accepted
