"""What the stages share so that each can skip the work that it has done before."""

import os
from collections.abc import Hashable
from typing import Generic, TypeVar

from webnn_generator.syntax.document import Algorithm

T = TypeVar("T")

MAX_ENTRIES = 4000


def is_turned_off() -> bool:
    return os.environ.get("WEBNN_SPEC_NO_CACHE", "") not in ("", "0")


class Recent(Generic[T]):
    """A map that forgets what was put in it longest ago."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, T] = {}

    def take(self, key: Hashable) -> T | None:
        return self._entries.pop(key, None)

    def put(self, key: Hashable, value: T) -> None:
        self._entries[key] = value
        if len(self._entries) > MAX_ENTRIES:
            del self._entries[next(iter(self._entries))]


def identity_of(algorithm: Algorithm) -> Hashable:
    """All of an algorithm but its lines. Clauses count by identity, so keep the algorithm with this key."""
    steps = tuple((step.number, id(step.clause), len(step.substeps)) for step in algorithm.all_steps())
    heading = algorithm.name, algorithm.kind, algorithm.scope, algorithm.title, algorithm.parameters
    return heading, algorithm.section, steps
