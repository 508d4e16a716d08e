"""One call of a builder method as an immutable value, which belongs to no one spec."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from webnn_runtime.kernels.casting import DATA_TYPES
from webnn_spec.engine.case_values import tag_of
from webnn_spec.engine.cases import Case

Path = tuple[int | str, ...]
BuilderState = Literal["open", "built", "lost"]

SMALL_ELEMENTS = 4096
SMALL_NUMBER = 64
SMALL_LENGTH = 8
_PLAINEST_TYPES = ("float32", "int32", "uint8")
_BUILT = "built"


@dataclass(frozen=True)
class Tensor:
    """An operand. Equal tensors in one call are the same operand."""

    data_type: str
    shape: tuple[int, ...]
    foreign: bool = False
    name: str = ""

    @property
    def element_size(self) -> int:
        return DATA_TYPES[self.data_type].itemsize if self.data_type in DATA_TYPES else 1

    @property
    def byte_length(self) -> int:
        return math.prod(self.shape) * self.element_size

    @cached_property
    def is_small(self) -> bool:
        is_shape = len(self.shape) <= SMALL_LENGTH and all(type(n) is int and n > 0 for n in self.shape)
        return is_shape and math.prod(self.shape) <= SMALL_ELEMENTS

    def descriptor(self) -> dict[str, Any]:
        return {"dataType": self.data_type, "shape": list(self.shape)}

    def __str__(self) -> str:
        return f"{self.data_type} [{', '.join(map(str, self.shape))}]"


@dataclass(frozen=True)
class Tagged:
    """A bigint, or a number that JSON lacks, as a case writes it."""

    tag: str
    text: str


@dataclass(frozen=True)
class Options:
    """A dictionary. Its entries are sorted by key."""

    entries: tuple[tuple[str, Any], ...] = ()

    @staticmethod
    def of(entries: Mapping[str, Any]) -> "Options":
        return Options(tuple(sorted(entry for entry in entries.items() if entry[1] is not None)))


@dataclass(frozen=True)
class Call:
    """A path leads into `arguments` by position and key, and into a tensor by the name of a field."""

    method: str
    arguments: tuple[Any, ...]
    builder: BuilderState = "open"

    def at(self, path: Path) -> Any:
        """None where there is no value."""
        value: Any = self.arguments
        for key in path:
            value = dict(_children(value)).get(key)
        return value

    def with_value(self, path: Path, value: Any) -> "Call":
        """None leaves an item or a member out."""
        return Call(self.method, _with_value(self.arguments, path, value), self.builder)

    @cached_property
    def parts(self) -> tuple[tuple[Path, Any], ...]:
        """Every value with its path, parents first. Of a long list, only the first items."""
        parts: list[tuple[Path, Any]] = []
        _collect(enumerate(self.arguments), (), parts)
        return tuple(parts)

    def tensors(self) -> list[Tensor]:
        return list(dict.fromkeys(_tensors(self.arguments)))

    def options(self) -> list[Path]:
        """The paths of the dictionary members that are given."""
        return [
            (*path, key) for path, value in self.parts if type(value) is Options for key, _ in value.entries
        ]

    @cached_property
    def size(self) -> tuple[int, ...]:
        """Orders calls from the simplest."""
        values = [value for _, value in self.parts]
        oddities = (self.builder != "open") + sum(tensor.foreign for tensor in self.tensors())
        length = sum(len(value) for value in values if type(value) is tuple)
        return (
            not self.has_case,
            not self.is_small,
            oddities,
            len(self.options()),
            length,
            sum(map(_weight, values)),
        )

    @property
    def is_small(self) -> bool:
        return _is_small(self.arguments)

    @property
    def is_odd(self) -> bool:
        """Whether the builder is closed, or an operand is another builder's."""
        return self.builder != "open" or any(tensor.foreign for tensor in self.tensors())

    @property
    def has_case(self) -> bool:
        """A case has no way to lose its context."""
        return self.builder != "lost"

    def case(self, outputs: int = 1) -> Case:
        if not self.has_case:
            raise ValueError("a case cannot lose its context")
        names = self.operand_names()
        inputs = {
            name: t.descriptor() | ({"foreign": True} if t.foreign else {}) for t, name in names.items()
        }
        given = self.arguments[:-1] if self.arguments[-1:] == (Options(),) else self.arguments
        results = output_names(outputs)
        calls: list[Any] = [{"method": self.method, "arguments": encoded(given, names), "outputs": results}]
        if self.builder == "built":
            inputs[_BUILT] = Tensor("float32", (1,)).descriptor()
            calls[:0] = _building_calls()
        return {"name": self.method, "inputs": inputs, "calls": calls}

    def operand_names(self) -> dict[Tensor, str]:
        names: dict[Tensor, str] = {}
        for tensor in self.tensors():
            name = tensor.name or "x"
            while name in names.values() or name in ("y", _BUILT):
                name += "_"
            names[tensor] = name
        return names

    @staticmethod
    def from_case(case: Case) -> "Call":
        """The last call of a case, which must take only the case's inputs."""
        tensors = {
            name: Tensor(tensor["dataType"], tuple(tensor["shape"]), tensor.get("foreign", False), name)
            for name, tensor in case.get("inputs", {}).items()
        }
        *earlier, last = case["calls"]
        is_built = any(call["method"] == "build" for call in earlier)
        return Call(
            last["method"], _decoded(last.get("arguments", []), tensors), "built" if is_built else "open"
        )


def output_names(count: int) -> list[str]:
    return ["y"] if count == 1 else [f"y{position}" for position in range(count)]


def encoded(value: Any, names: Mapping[Tensor, str]) -> Any:
    """A value as a case writes it."""
    match value:
        case tuple():
            return [encoded(item, names) for item in value]
        case Tensor():
            return {"operand": names[value]}
        case Options(entries):
            return {key: encoded(item, names) for key, item in entries}
        case Tagged(tag, text):
            return {tag: text}
    return value


def _decoded(value: Any, tensors: Mapping[str, Tensor]) -> Any:
    if isinstance(value, list):
        return tuple(_decoded(item, tensors) for item in value)
    if not isinstance(value, dict):
        return value
    if tag := tag_of(value):
        return tensors[value[tag]] if tag == "operand" else Tagged(tag, value[tag])
    return Options.of({key: _decoded(item, tensors) for key, item in value.items()})


def _building_calls() -> list[dict[str, Any]]:
    return [
        {"method": "add", "arguments": [{"operand": _BUILT}] * 2, "outputs": ["builtOutput"]},
        {"method": "build", "arguments": [{"output": {"operand": "builtOutput"}}]},
    ]


def _children(value: Any) -> tuple[tuple[int | str, Any], ...]:
    kind = type(value)
    if kind is tuple:
        return tuple(enumerate(value))
    if kind is Tensor:
        return ("data_type", value.data_type), ("shape", value.shape)
    return value.entries if kind is Options else ()


def _collect(children: Iterable[tuple[int | str, Any]], parent: Path, parts: list[tuple[Path, Any]]) -> None:
    for key, value in children:
        parts.append((path := (*parent, key), value))
        if type(value) is tuple:
            _collect(enumerate(value[:SMALL_LENGTH]), path, parts)
        elif type(value) in (Tensor, Options):
            _collect(_children(value), path, parts)


def _is_small(values: Iterable[Any]) -> bool:
    for value in values:
        kind = type(value)
        if (
            (kind is Tensor and not value.is_small)
            or ((kind is int or kind is float) and abs(value) > SMALL_NUMBER)
            or (kind is tuple and (len(value) > SMALL_LENGTH or not _is_small(value)))
            or (kind is Options and not _is_small(item for _, item in value.entries))
        ):
            return False
    return True


def _tensors(value: Any) -> Iterator[Tensor]:
    if type(value) is Tensor:
        yield value
    else:
        for _, child in _children(value):
            yield from _tensors(child)


def _with_value(parent: Any, path: Path, value: Any) -> Any:
    if not path:
        return value
    key, rest = path[0], path[1:]
    if isinstance(key, int):
        item = _with_value(parent[key], rest, value)
        return parent[:key] + (() if item is None else (item,)) + parent[key + 1 :]
    if type(parent) is Tensor:
        return replace(parent, **{key: _with_value(getattr(parent, key), rest, value)})
    entries = dict(parent.entries)
    return Options.of(entries | {key: _with_value(entries.get(key), rest, value)})


def _weight(value: Any) -> int:
    match value:
        case Tensor(data_type):
            return (*_PLAINEST_TYPES, data_type).index(data_type)
        case int() if value >= 0:
            return value
        case int() | float():
            return int(abs(value)) + 3
    return 9 if type(value) is Tagged else 0
