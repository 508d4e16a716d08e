"""Tests of a value's kind: the steps' own, and those that the compiler adds where types leave it open."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from webnn_runtime.buffers import Buffer
from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, SpecError, Stuck
from webnn_runtime.graph import Graph, Operator
from webnn_runtime.infra import Failure, List, Map, Missing, OrderedSet, Queue
from webnn_runtime.numbers import INTEGER_RANGES, in_range_of, is_integer, is_number
from webnn_runtime.objects import Dictionary, Interface
from webnn_runtime.promises import Promise

if TYPE_CHECKING:
    from typing_extensions import TypeIs

# By the names of the core's kinds. `is_a` knows the others.
_CLASSES: dict[str, Any] = {
    "boolean": bool, "string": str, "list": List, "set": OrderedSet,
    "queue": Queue, "map": Map, "record": Dictionary, "reference": Interface, "operator": Operator,
    "graph": Graph, "promise": Promise, "buffer": Buffer, "bytes": bytes | bytearray | memoryview,
    "error": SpecError, "task": Callable, "platform": object, "failure": Failure, "absent": Missing,
    "undefined": type(None),
}  # fmt: skip

_NUMBERS = ("double", "float", "unrestricted double", "unrestricted float", "number", "rational")
_OF_ANY_INTEGER = {"integer", "bigint", *_NUMBERS}

Kinds = Mapping[str, "Kinds | None"]


def expect(value: Any, kinds: Kinds, problem: str) -> Any:
    """`kinds` has the name of each kind that will do, and the kinds of its items if they matter."""
    if not _is_of(value, kinds):
        raise Stuck(f"{problem}, and is given {describe(value)}", cause=Cause.WRONG_KIND)
    return value


def _is_of(value: Any, kinds: Kinds) -> bool:
    for name, items in kinds.items():
        if isinstance(value, _CLASSES[name]) if name in _CLASSES else is_a(value, name):
            return not items or all(
                _is_of(item, items) for item in (value.values() if name == "map" else value)
            )
    return False


@overload
def is_a(value: Any, type_name: Literal["sequence"], item_type: str = "") -> "TypeIs[List]": ...
@overload
def is_a(value: Any, type_name: Literal["unsigned long"]) -> "TypeIs[int]": ...
@overload
def is_a(value: Any, type_name: str, item_type: str = "") -> bool: ...
def is_a(value: Any, type_name: str, item_type: str = "") -> bool:
    if type(value) is int:
        return type_name in _OF_ANY_INTEGER or (type_name in INTEGER_RANGES and in_range_of(value, type_name))
    if isinstance(value, Dictionary | Interface):
        return type(value).__name__ == type_name or type_name in _names_of(type(value))
    if isinstance(value, Buffer):
        return value.is_a(type_name)
    if type_name in ("sequence", "list"):
        return isinstance(value, List) and (not item_type or all(is_a(item, item_type) for item in value))
    if type_name == "integer" or type_name in INTEGER_RANGES:
        return is_integer(value) and (type_name == "integer" or in_range_of(value, type_name))
    match type_name:
        case "boolean":
            return isinstance(value, bool)
        case "bigint":
            return is_number(value) and isinstance(value, int)
        case _ if type_name in _NUMBERS:
            return is_number(value)
        case "DOMString" | "USVString" | "string":
            return isinstance(value, str)
    return type_name in _names_of(type(value))


def _names_of(kind: type) -> list[str]:
    return [one.__name__ for one in kind.__mro__]
