"""The base of every class of nodes, in the syntax and in the core."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast, dataclass_transform

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Without the lock that Python 3.11 takes, which costs more than most of our properties."""

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if instance is None:
                return self
            object.__setattr__(instance, self.attrname, value := self.func(instance))
            return value


_Method = TypeVar("_Method", bound=Callable[..., Any])


def cached_method(method: _Method) -> _Method:
    """The object keeps the results. `cache` of a bound method would make a cycle, which is slow to free."""
    name = f"_results_of_{method.__name__}"

    @functools.wraps(method)
    def cached(self: Any, *arguments: Any) -> Any:
        if (results := getattr(self, name, None)) is None:
            setattr(self, name, results := {})
        if (result := results.get(arguments, results)) is results:
            result = results[arguments] = method(self, *arguments)
        return result

    return cast(_Method, cached)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Immutable:
    """A subclass is like a frozen dataclass, but a node keeps its hash, and only mypy refuses a change.

    Real frozen dataclasses take several times as long to define and to make, and a cache key
    would hash a whole tree each time.
    """

    _hash: int | None = None
    _compared: Any

    def __init_subclass__(cls) -> None:
        own = fields(dataclass(cls, eq=False, repr=False))  # type: ignore[arg-type]
        cls._compared = attrgetter("__class__", *(one.name for one in own if one.compare))

    def __eq__(self, other: object) -> bool:
        return self is other or (type(self) is type(other) and self._compared(self) == self._compared(other))

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(self._compared(self))
        return self._hash

    def __repr__(self: Any) -> str:
        shown = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
        return f"{type(self).__name__}({', '.join(shown)})"

    def __getstate__(self: Any) -> dict[str, Any]:
        """Only its fields, since another process has other hashes."""
        return {one.name: getattr(self, one.name) for one in fields(self)}
