"""Infra's lists, sets, maps, queues and ranges. What Infra leaves undefined is `Stuck`."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from webnn_runtime.budget import spend
from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, Stuck
from webnn_runtime.numbers import is_integer


class Marker:
    """A value that is equal only to itself, and is neither true nor false."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name

    def __bool__(self) -> NoReturn:
        raise Stuck(f"{self._name} is neither true nor false", cause=Cause.WRONG_KIND)


FAILURE: Any = Marker("failure")
MISSING: Any = Marker("an argument that was not given")


class List(list[Any]):
    """No index is negative or past the end, and a list is no number."""

    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        if not (type(index) is int and 0 <= index < len(self)) and type(index) is not slice:
            index = self._checked(index)
        return list.__getitem__(self, index)

    def __setitem__(self, index: Any, item: Any) -> None:
        list.__setitem__(self, self._checked(index), item)

    def _checked(self, index: Any) -> int:
        if not self.has_index(index):
            raise Stuck(f"the list {describe(self)} has no index {describe(index)}", cause=Cause.NO_ITEM)
        return int(index)

    def has_index(self, index: Any) -> bool:
        return is_integer(index) and bool(0 <= index < len(self))

    def prepend(self, item: Any) -> None:
        self.insert(0, item)

    def insert(self, index: Any, item: Any) -> None:
        spend(len(self) // 256)
        super().insert(len(self) if index == len(self) else self._checked(index), item)

    def extend(self, items: Iterable[Any]) -> None:
        super().extend(each(items))

    def remove(self, item: Any) -> None:
        """Removes every item that is equal to this one; there may be none."""
        list.__setitem__(self, slice(None), [other for other in each(self) if other != item])

    def remove_at(self, index: Any) -> None:
        del self[self._checked(index)]

    def _not_a_number(self, other: object) -> NoReturn:
        raise Stuck(f"the list {describe(self)} is used as a number", cause=Cause.WRONG_KIND)

    __add__ = __mul__ = __rmul__ = __lt__ = __le__ = __gt__ = __ge__ = _not_a_number


class OrderedSet:
    def __init__(self, items: Iterable[Any] = ()) -> None:
        self._items = dict.fromkeys(each(items))

    def append(self, item: Any) -> None:
        self._items[item] = None

    def prepend(self, item: Any) -> None:
        if item not in self._items:
            self._items = dict.fromkeys([item, *each(self)])

    def extend(self, items: Iterable[Any]) -> None:
        self._items.update(dict.fromkeys(each(items)))

    def remove(self, item: Any) -> None:
        self._items.pop(item, None)

    def __getitem__(self, index: Any) -> Any:
        return List(each(self))[index]

    def __contains__(self, item: object) -> bool:
        return item in self._items

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return describe(list(self._items))


class Map(dict[Any, Any]):
    def __missing__(self, key: object) -> NoReturn:
        raise Stuck(f"the map has no key {describe(key)}", cause=Cause.NO_ITEM)

    def remove(self, key: object) -> None:
        self.pop(key, None)


class MapValues(List):
    """A map's values. They remember their keys, which is how a graph learns the names of its outputs."""

    def __init__(self, source: Map) -> None:
        super().__init__(each(source.values()))
        self.keys = tuple(source)


class Queue(deque[Any]):
    def dequeue(self) -> Any:
        if not self:
            raise Stuck("the queue is empty", cause=Cause.NO_ITEM)
        return self.popleft()

    def __repr__(self) -> str:
        return describe(list(self))


@dataclass(frozen=True)
class Between:
    """A range that is only tested for membership. With no `high`, it has no upper end."""

    low: Any
    high: Any = None

    def __contains__(self, value: Any) -> bool:
        return is_integer(value) and bool(self.low <= value and (self.high is None or value <= self.high))


def indices_from(start: Any, stop: Any, *, inclusive: bool = False) -> List:
    """Infra defines a range only where it does not run backwards."""
    if not (is_integer(start) and is_integer(stop) and start <= stop):
        raise Stuck(f"there is no range from {describe(start)} to {describe(stop)}", cause=Cause.NO_RANGE)
    spend(int(stop - start))
    return List(range(int(start), int(stop) + inclusive))


def each(collection: Any) -> tuple[Any, ...]:
    """The items as they are now: a loop may change its own collection."""
    if isinstance(collection, str):
        raise Stuck(f"{describe(collection)} is not a list", cause=Cause.WRONG_KIND)
    spend(len(collection))
    return tuple(collection)


def has_entry(collection: Any, key: Any) -> bool:
    return collection.has_index(key) if isinstance(collection, List) else key in collection


def has_duplicates(collection: Any) -> bool:
    items = each(collection)
    return len(set(items)) != len(items)


def concatenated(*collections: Any) -> List:
    return List(item for collection in collections for item in each(collection))


def without_last(collection: Any, count: Any) -> List:
    if not (is_integer(count) and 0 <= count <= len(collection)):
        raise Stuck(
            f"{describe(count)} items cannot be removed from {describe(collection)}", cause=Cause.NO_ITEM
        )
    return List(each(collection)[: len(collection) - int(count)])


def unpacked(collection: Any, count: int) -> tuple[Any, ...]:
    if len(collection) != count:
        raise Stuck(f"{describe(collection)} does not hold {count} items", cause=Cause.NO_ITEM)
    return tuple(collection)
