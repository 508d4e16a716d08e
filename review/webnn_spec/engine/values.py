"""Arguments and results as immutable values, which belong to no one spec. A list is a tuple."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from webnn_generator.syntax.immutable import Immutable, cached_property
from webnn_runtime.data_types import DATA_TYPES
from webnn_spec.engine.case_values import decode, tag_of

# Leads into the arguments of a call by position and key, and into a tensor by the name of a field.
Path = tuple[int | str, ...]

SMALL_ELEMENTS = 4096
SMALL_NUMBER = 64
SMALL_LENGTH = 8
_UNBOUNDED_SIZE = 2


class Tagged(Immutable):
    """A bigint, a number that JSON lacks, or the name of an object, as a case writes it."""

    tag: str
    text: str


class Options(Immutable):
    """A dictionary or a record. Its entries are sorted by key."""

    entries: tuple[tuple[str, Any], ...] = ()

    @staticmethod
    def of(entries: Mapping[str, Any]) -> "Options":
        return Options(tuple(sorted([entry for entry in entries.items() if entry[1] is not None])))

    @cached_property
    def by_key(self) -> dict[Any, Any]:
        return dict(self.entries)

    def __str__(self) -> str:
        return "{" + ", ".join(f"{key}: {value!r}" for key, value in self.entries) + "}"


class Tensor(Immutable):
    """An operand. Equal tensors in one call are the same operand.

    Where the IDL allows it, an item of `shape` is a name or a dictionary, and the tensor is dynamic.
    """

    data_type: str
    shape: tuple[Any, ...]
    foreign: bool = False
    name: str = ""
    constant: bool = False
    tag: ClassVar[str] = "operand"

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The shape, with each dynamic dimension at its bound."""
        return self.shape if {int}.issuperset(map(type, self.shape)) else tuple(map(size_of, self.shape))

    @cached_property
    def is_dynamic(self) -> bool:
        return self.sizes != self.shape

    @property
    def element_size(self) -> int:
        return max(DATA_TYPES[self.data_type].bits // 8, 1) if self.data_type in DATA_TYPES else 1

    @cached_property
    def byte_length(self) -> int:
        return math.prod(self.sizes) * self.element_size

    @cached_property
    def is_small(self) -> bool:
        sizes = self.sizes
        is_shape = len(sizes) <= SMALL_LENGTH and {int}.issuperset(map(type, sizes))
        return is_shape and min(sizes, default=0) >= 0 and math.prod(filter(None, sizes)) <= SMALL_ELEMENTS

    def descriptor(self) -> dict[str, Any]:
        """As a case writes it."""
        return {"dataType": self.data_type, "shape": encoded(self.shape, {})}

    def as_input(self) -> dict[str, Any]:
        flags = {"foreign": self.foreign, "constant": self.constant}
        return self.descriptor() | {name: True for name, is_set in flags.items() if is_set}

    def __str__(self) -> str:
        return f"{self.data_type} [{', '.join(map(str, self.shape))}]"


def size_of(dimension: Any) -> Any:
    """The largest size that an item of a shape stands for."""
    if type(dimension) is Options:
        return max((n for _, n in dimension.entries if type(n) is int), default=_UNBOUNDED_SIZE)
    return _UNBOUNDED_SIZE if type(dimension) is str else dimension


def encoded(value: Any, names: Mapping[Any, str]) -> Any:
    """A value as a case writes it. `names` has those of the operands, and of any other objects."""
    kind = type(value)
    if kind is tuple:
        return [item if type(item) is int else encoded(item, names) for item in value]
    if kind is Options:
        return {key: encoded(item, names) for key, item in value.entries}
    if kind is Tagged:
        return {value.tag: value.text}
    return {value.tag: names[value]} if hasattr(value, "tag") else value


def decoded(value: Any, operands: Mapping[Tensor, Any]) -> Any:
    """A value as JavaScript would pass it."""
    kind = type(value)
    if kind is tuple:
        return [
            item if type(item) is int and abs(item) < 2**32 else decoded(item, operands) for item in value
        ]
    if kind is Options:
        return {key: decoded(item, operands) for key, item in value.entries}
    if kind is Tensor:
        return operands[value]
    is_plain = kind in (str, bool, float) or (kind is int and abs(value) < 2**32)
    return value if is_plain else decode(encoded(value, {}), {})


def frozen(value: Any, tensors: Mapping[str, Tensor]) -> Any:
    """The reverse of `encoded`."""
    if isinstance(value, list | tuple):
        return tuple(frozen(item, tensors) for item in value)
    if not isinstance(value, dict):
        return value
    if tag := tag_of(value):
        return tensors[value[tag]] if tag == "operand" else Tagged(tag, value[tag])
    return Options.of({key: frozen(item, tensors) for key, item in value.items()})
