"""What the stages share so that each can skip the work that it has done before."""

import os
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar, cast

from webnn_generator.model.document import Algorithm

T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., Any])
Answers = dict[tuple[Callable[..., Any], tuple[Any, ...]], Any]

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


class Recording:
    """Notes the questions that a piece of work asks. While they get the same answers, its result holds."""

    def __init__(self) -> None:
        self.asked: Answers = {}
        self._known: Answers = {}

    def answer_to(self, method: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        if (method, arguments) not in self._known:
            self._known[method, arguments] = method(self, *arguments)
        return self._known[method, arguments]

    def agrees_with(self, answers: Answers) -> bool:
        return not is_turned_off() and all(
            self.answer_to(*question) == answer for question, answer in answers.items()
        )


def recorded(method: Method) -> Method:
    """Makes a method of a `Recording` one of its questions."""

    def ask(self: Recording, *arguments: Any) -> Any:
        answer = self.asked[method, arguments] = self.answer_to(method, arguments)
        return answer

    return cast(Method, ask)


def identity_of(algorithm: Algorithm) -> Hashable:
    """All of an algorithm but its lines. Clauses count by identity, so keep the algorithm with this key."""
    steps = tuple((step.number, id(step.clause), len(step.substeps)) for step in algorithm.all_steps())
    heading = algorithm.name, algorithm.kind, algorithm.scope, algorithm.title, algorithm.parameters
    return heading, algorithm.section, steps
