"""The names by which one spec calls what the runtime must know. The generator finds them in its IDL."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any


@dataclass(frozen=True)
class Roles:
    """`data_type` and `shape` are a descriptor's members in the IDL, and `attributes` their names in Python.

    `descriptor` is the attribute in which an operand or a tensor keeps its descriptor.
    """

    builder: str = ""
    context: str = ""
    graph: str = ""
    operand: str = ""
    create_context: str = ""
    input: str = ""
    constant: str = ""
    build: str = ""
    descriptor: str = ""
    data_type: str = ""
    shape: str = ""
    attributes: tuple[str, str] = ("", "")

    def describing(self, data_type: str, shape: Sequence[Any]) -> dict[str, Any]:
        """A descriptor, as script passes it."""
        return {self.data_type: data_type, self.shape: list(shape)}


def type_and_shape(holder: Any) -> tuple[Any, Any]:
    """Of a descriptor, an operand or a tensor. None for what no step has set, and for other values."""
    roles: Roles | None = getattr(holder, "__roles__", None)
    if roles is None:
        return None, None
    members = getattr(vars(holder).get(roles.descriptor, holder), "__dict__", {})
    return members.get(roles.attributes[0]), members.get(roles.attributes[1])


def require_static(holders: Iterable[Any]) -> None:
    """Of tensors and constants, whose bytes say nothing of the size that a dynamic dimension has."""
    for shape in map(shape_of, holders):
        if isinstance(shape, list) and not all(isinstance(size, Real) for size in shape):
            raise NotImplementedError(f"the reference cannot compute with data of the dynamic shape {shape}")


def data_type_of(holder: Any) -> Any:
    return type_and_shape(holder)[0]


def shape_of(holder: Any) -> Any:
    return type_and_shape(holder)[1]
