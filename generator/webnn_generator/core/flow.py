"""The types of an algorithm's variables at the step that is being lowered."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from webnn_generator.core import types as t
from webnn_generator.core.types import Type

# Each variable's type, and whether it may be unset. A state is never changed, only replaced.
State = dict[str, tuple[Type, bool]]


class Flow:
    """A loop or a task sees values that later steps give, so the steps are lowered until `is_settled`."""

    def __init__(self) -> None:
        self._given: dict[Hashable, dict[str, Type]] = defaultdict(dict)  # in each loop; None is anywhere
        self.restart()

    def restart(self) -> None:
        self.state: State = {}
        self.has_left = False  # by a return, a throw or a jump
        self._open: list[Hashable] = [None]
        self._assumed: list[tuple[Hashable, State]] = []
        self._doubted: set[str] = set()

    def read(self, name: str) -> tuple[Type, bool]:
        found = self.state.get(name, (t.NEVER, True))
        if found[1]:
            self._doubted.add(name)
        return found

    def write(self, name: str, type_: Type) -> None:
        self.state = {**self.state, name: (type_, False)}
        for given in map(self._given.__getitem__, self._open):
            given[name] = t.union(given.get(name, type_), type_)

    def narrow(self, name: str, type_: Type) -> None:
        self.state = {**self.state, name: (type_, False)}

    def join(self, other: State, has_left: bool) -> None:
        """Where another branch meets this one."""
        if self.has_left:
            self.state, self.has_left = other, has_left
        elif not has_left and other is not self.state:
            pairs = {name: (self.state.get(name), other.get(name)) for name in {**self.state, **other}}
            self.state = {
                name: (t.union(*(one[0] for one in pair if one)), any(not one or one[1] for one in pair))
                for name, pair in pairs.items()
            }

    @contextmanager
    def repeating(self, loop: Hashable) -> Iterator[None]:
        """Around a loop's body, or with None a task's: it may run at any time from now on, or never."""
        before, has_left = self.state, self.has_left
        self.state = self._widened(before, loop)
        self._assumed.append((loop, self.state))
        self._open.append(loop)
        yield
        self._open.pop()
        self.state, self.has_left = before if loop is None else self._widened(before, loop), has_left

    def is_settled(self) -> bool:
        return all(
            t.union(state[name][0], type_) == state[name][0] if name in state else name not in self._doubted
            for loop, state in self._assumed
            for name, type_ in self._given[loop].items()
        )

    def _widened(self, state: State, loop: Hashable) -> State:
        old = {name: state.get(name, (t.NEVER, True)) for name in self._given[loop]}
        return state | {
            name: (t.union(old[name][0], new), old[name][1]) for name, new in self._given[loop].items()
        }
