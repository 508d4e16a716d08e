"""The decorator of every class of nodes, in the syntax and in the core."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node_class(kind: type[T]) -> type[T]:
    """Like a frozen dataclass, but a node keeps its hash, and only mypy refuses a change to one.

    Real frozen dataclasses take several times as long to define and to make, and a cache key
    would hash a whole tree each time.
    """
    made: Any = dataclass(kind, eq=False, repr=False)
    own = fields(made)
    compared = attrgetter("__class__", *(one.name for one in own if one.compare))

    def equals(self: Any, other: object) -> Any:
        return self is other or compared(self) == compared(other) if type(other) is kind else NotImplemented

    def hashed(self: Any) -> Any:
        if self._hash is None:
            self._hash = hash(compared(self))
        return self._hash

    def shown(self: Any) -> str:
        listed = (f"{one.name}={getattr(self, one.name)!r}" for one in own if one.repr)
        return f"{kind.__name__}({', '.join(listed)})"

    def state(self: Any) -> dict[str, Any]:
        """Only its fields, since another process has other hashes."""
        return {one.name: getattr(self, one.name) for one in own}

    made.__eq__, made.__hash__, made.__repr__, made.__getstate__ = equals, hashed, shown, state
    made._hash = None
    return kind
