"""The IDL types. Each converts a caller's value for the steps, and exports the steps' result."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Literal

import numpy as np

from webnn_runtime import objects, promises
from webnn_runtime.buffers import as_buffer
from webnn_runtime.data_types import name_of
from webnn_runtime.describing import describe
from webnn_runtime.errors import Stuck, ValidationError
from webnn_runtime.infra import List, Map, Marker
from webnn_runtime.numbers import INTEGER_RANGES, is_integer
from webnn_runtime.webidl import values
from webnn_runtime.webidl.values import BigInt, as_iterable, is_nullish, is_object

MAX_SEQUENCE_LENGTH = 2**20
_MAX_SAFE_INTEGER = 2**53 - 1
_PLACE_INSIDE = re.compile(r"\.|\[.*?\][:.[]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

Category = Literal["interface", "sequence", "dictionary", "boolean", "numeric", "bigint", "string", "other"]


class Type:
    category: ClassVar[Category] = "other"

    def convert(self, value: Any) -> Any:
        return value

    def export(self, value: Any) -> Any:
        if isinstance(value, Marker):
            raise Stuck(f"the steps return {value!r}, which the IDL does not allow")
        return exported(value)

    def is_implemented_by(self, value: Any) -> bool:
        return False

    def alternatives(self) -> tuple["Type", ...]:
        return (self,)


@dataclass(frozen=True)
class Member:
    """An argument, or a member of a dictionary. `attribute` is its name in Python."""

    name: str
    attribute: str
    type: Type
    required: bool = False
    default: Any = None

    @cached_property
    def plain_default(self) -> Any:
        """The default as the steps get it, if they cannot change it."""
        return self.type.convert(self.default) if isinstance(self.default, int | float | str) else None


def within(place: str, error: ValidationError) -> ValidationError:
    """The error, told where in an argument it arose."""
    separator = "" if _PLACE_INSIDE.match(error.reason) else ": "
    error.reason = f"{place}{separator}{error.reason}"
    return error


def exported(value: Any) -> Any:
    match value:
        case objects.Dictionary():
            present = (member for member in value.__members__ if hasattr(value, member.attribute))
            return objects.Record({m.name: exported(getattr(value, m.attribute)) for m in present})
        case List():
            return [exported(item) for item in value]
        case Map():
            return {key: exported(item) for key, item in value.items()}
    return value


@dataclass(frozen=True)
class Integer(Type):
    name: str
    mode: Literal["wrap", "EnforceRange", "Clamp"] = "wrap"
    category = "numeric"

    @cached_property
    def enforced_range(self) -> tuple[int, int]:
        low, high = INTEGER_RANGES[self.name]
        return max(low, -_MAX_SAFE_INTEGER), min(high, _MAX_SAFE_INTEGER)

    def convert(self, value: Any) -> int:
        low, high = self.enforced_range
        if type(value) is int and low <= value <= high:
            return value
        number = values.to_double(value)
        if self.mode == "wrap":
            low, high = INTEGER_RANGES[self.name]
            return (int(number) - low) % (high - low + 1) + low if math.isfinite(number) else 0
        if self.mode == "Clamp":
            return 0 if math.isnan(number) else round(min(max(number, low), high))
        if math.isnan(number) and not isinstance(value, float):
            given = "no value" if value is None else describe(value)
            raise ValidationError(f"a fixed number is needed, and {given} is given")
        if not (math.isfinite(number) and low <= int(number) <= high):
            raise ValidationError(f"{describe(value)} is outside the range of {self.name}, {low} to {high}")
        return int(number)

    def export(self, value: Any) -> int:
        if not is_integer(value):
            raise Stuck(f"the steps give {describe(value)} where the IDL has {self.name}")
        return int(value)


@dataclass(frozen=True)
class Floating(Type):
    name: str
    category = "numeric"

    def convert(self, value: Any) -> float:
        number = values.to_double(value)
        if self.name.endswith("float"):
            with np.errstate(over="ignore"):
                number = float(np.float32(number))
        if not (math.isfinite(number) or self.name.startswith("unrestricted")):
            raise ValidationError(f"{describe(value)} is not a finite {self.name}")
        return number


class BigInteger(Type):
    category = "bigint"

    def convert(self, value: Any) -> int:
        number = values.string_to_bigint(value) if isinstance(value, str) else value
        if not isinstance(number, int | np.integer):
            raise ValidationError(f"{describe(value)} is not a bigint")
        return int(number)


class Boolean(Type):
    category = "boolean"

    def convert(self, value: Any) -> bool:
        return values.to_boolean(value)


@dataclass(frozen=True)
class String(Type):
    name: str
    category = "string"

    def convert(self, value: Any) -> str:
        text = values.to_string(value)
        return text if text.isascii() or self.name != "USVString" else _LONE_SURROGATE.sub("\ufffd", text)


@dataclass(frozen=True)
class Enum(Type):
    name: str
    values: tuple[str, ...]
    category = "string"

    def convert(self, value: Any) -> str:
        text = name_of(np.dtype(value), self.values) if values.is_dtype(value) else values.to_string(value)
        if text not in self.values:
            raise ValidationError(f"{describe(value)} is not in {self.name}: {', '.join(self.values)}")
        return text


@dataclass(frozen=True)
class Sequence(Type):
    item: Type
    is_frozen: bool = False
    category = "sequence"

    def convert(self, value: Any) -> List:
        items = value if type(value) in (list, tuple) else as_iterable(value)
        if items is None:
            raise ValidationError(f"{describe(value)} is not a sequence")
        converted, convert = List(), self.item.convert
        try:
            for item in islice(items, MAX_SEQUENCE_LENGTH + 1):
                converted.append(convert(item))
        except ValidationError as error:
            raise within(f"[{len(converted)}]", error) from None
        if len(converted) > MAX_SEQUENCE_LENGTH:
            raise ValidationError(f"a sequence may have at most {MAX_SEQUENCE_LENGTH:,} items")
        return converted

    def export(self, value: Any) -> Any:
        if not isinstance(value, list):
            raise Stuck(f"the steps give {describe(value)} where the IDL has a sequence")
        return (tuple if self.is_frozen else list)(map(self.item.export, value))


@dataclass(frozen=True)
class Record(Type):
    key: Type
    value: Type
    category = "dictionary"

    def convert(self, value: Any) -> Map:
        if not is_object(value):
            raise ValidationError(f"{describe(value)} is not a record")
        converted = Map()
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(as_iterable(value) or ()):
            try:
                converted[self.key.convert(key)] = self.value.convert(item)
            except ValidationError as error:
                raise within(f"[{describe(key)}]", error) from None
        return converted


@dataclass(frozen=True)
class Dictionary(Type):
    kind: type[objects.Dictionary]
    category = "dictionary"

    def convert(self, value: Any) -> objects.Dictionary:
        given = value if type(value) is dict else self._properties(value)
        converted = self.kind()
        for member in self.kind.__members__:
            item = given.get(member.name)
            try:
                if item is None and (default := member.plain_default) is not None:
                    setattr(converted, member.attribute, default)
                    continue
                if (item := member.default if item is None else item) is not None:
                    setattr(converted, member.attribute, member.type.convert(item))
                    continue
            except ValidationError as error:
                raise within(f".{member.name}", error) from None
            if member.required:
                raise ValidationError(f"the member {member.name} of {self.kind.__name__} is required")
        return converted

    def _properties(self, value: Any) -> Mapping[str, Any]:
        if isinstance(value, objects.Interface):
            names = (member.name for member in self.kind.__members__)
            return {name: value.__api__.get(value, name) for name in names}
        if not (is_object(value) or is_nullish(value)):
            raise ValidationError(f"{describe(value)} is not a dictionary")
        return value if isinstance(value, Mapping) else {}


@dataclass(frozen=True)
class Interface(Type):
    kind: type[objects.Interface]
    category = "interface"

    def is_implemented_by(self, value: Any) -> bool:
        return isinstance(value, self.kind)

    def convert(self, value: Any) -> Any:
        if not isinstance(value, self.kind):
            origin = " of this module" if type(value).__name__ == self.kind.__name__ else ""
            raise ValidationError(f"{describe(value)} is not an {self.kind.__name__}{origin}")
        return value

    def export(self, value: Any) -> Any:
        if not isinstance(value, self.kind):
            raise Stuck(f"the steps give {describe(value)} where the IDL has {self.kind.__name__}")
        return value


@dataclass(frozen=True)
class External(Type):
    """A type from another standard. Of these, only the buffer sources have values here."""

    name: str
    category = "interface"

    def is_implemented_by(self, value: Any) -> bool:
        buffer = as_buffer(value)
        return buffer is not None and buffer.is_a(self.name)

    def convert(self, value: Any) -> Any:
        if not self.is_implemented_by(value):
            found = f"an array of {value.dtype}" if isinstance(value, np.ndarray) else describe(value)
            raise ValidationError(f"{found} is not of the type {self.name}")
        return as_buffer(value)


@dataclass(frozen=True)
class Promise(Type):
    result: Type

    def export(self, value: Any) -> Any:
        if not isinstance(value, promises.Promise):
            raise Stuck(f"the steps give {describe(value)} where the IDL has a promise")
        return value


@dataclass(frozen=True)
class Nullable(Type):
    inner: Type

    def convert(self, value: Any) -> Any:
        return None if is_nullish(value) else self.inner.convert(value)

    def alternatives(self) -> tuple[Type, ...]:
        return self.inner.alternatives()


@dataclass(frozen=True)
class Union(Type):
    members: tuple[Type, ...]

    def alternatives(self) -> tuple[Type, ...]:
        return tuple(inner for member in self.members for inner in member.alternatives())

    def convert(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and not value.ndim:
            value = value[()]
        chosen = distinguish(value, self.alternatives())
        if chosen is None:
            raise ValidationError(f"{describe(value)} is of none of the union's types")
        return chosen.convert(value)


def distinguish(value: Any, types: tuple[Type, ...]) -> Type | None:
    """The type that takes a value, in the order that unions and overloads share."""
    if implemented := next((type_ for type_ in types if type_.is_implemented_by(value)), None):
        return implemented
    preferred: list[Category] = []
    if values.is_dtype(value):
        preferred = ["string"]
    elif is_nullish(value):
        preferred = [] if any(isinstance(type_, Record) for type_ in types) else ["dictionary"]
    elif is_object(value):
        preferred = ["dictionary"] if as_iterable(value) is None else ["sequence", "dictionary"]
    elif isinstance(value, bool | np.bool_):
        preferred = ["boolean"]
    elif isinstance(value, BigInt):
        preferred = ["bigint"]
    elif isinstance(value, int | np.integer):
        preferred = ["bigint", "numeric"]
    elif not isinstance(value, str):
        preferred = ["numeric"]
    order = [*preferred, "string", "numeric", "boolean", "bigint"]
    return next((type_ for category in order for type_ in types if type_.category == category), None)
