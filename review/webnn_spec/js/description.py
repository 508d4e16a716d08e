"""What the binding needs to know of the IDL. It converts nothing, and reads only what a type asks for."""

from collections.abc import Iterable
from typing import Any

from webnn_runtime.api import Api
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload


def describe_api(api: Api) -> dict[str, Any]:
    return {
        "interfaces": {name: _interface(api, name) for name in api.interfaces},
        "dictionaries": {
            name: {member.name: _accepted([member.type]) for member in dictionary.__members__}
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
    positions = range(max(len(overload.arguments) for overload in overloads))
    return {
        "length": min(overload.least for overload in overloads),
        "isPromise": isinstance(overloads[0].returns, types.Promise),
        "accepts": [
            _accepted(o.arguments[position].type for o in overloads if position < len(o.arguments))
            for position in positions
        ],
    }


def _accepted(choices: Iterable[types.Type]) -> dict[str, Any]:
    """The categories of value that any of the types takes, each with what it holds."""
    accepted: dict[str, Any] = {}
    for type_ in (alternative for choice in choices for alternative in choice.alternatives()):
        match type_:
            case types.Interface(kind):
                accepted.setdefault("interfaces", []).append(kind.__name__)
            case types.Dictionary(kind):
                accepted.setdefault("dictionaries", []).append(kind.__name__)
            case types.Sequence(item):
                accepted["sequence"] = _accepted([item])
            case types.Record(_, value):
                accepted["record"] = _accepted([value])
            case types.External():
                accepted["buffer"] = True
            case _:
                accepted[type_.category] = True
    return accepted
