"""Infra's lists, sets, maps, queues and ranges. What Infra leaves undefined is `Stuck`."""

import typing
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from string import ascii_lowercase, ascii_uppercase
from typing import TYPE_CHECKING, Any, Final, Generic, NoReturn

from webnn_runtime.budget import spend
from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, Stuck
from webnn_runtime.numbers import is_integer


class Marker(Enum):
    """A value that is equal only to itself."""

    def __repr__(self) -> str:
        return str(self.value)


class Failure(Marker):
    FAILURE = "failure"


class Missing(Marker):
    MISSING = "an argument that was not given"


FAILURE: Final = Failure.FAILURE
MISSING: Final = Missing.MISSING

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    _Item = TypeVar("_Item", covariant=True, default=Any)
else:
    _Item = typing.TypeVar("_Item", covariant=True)


class List(list[Any], Generic[_Item]):
    """No index is negative or past the end. The type of its items is for readers; lowering checks it."""

    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        if not (type(index) is int and 0 <= index < len(self)) and type(index) is not slice:
            index = self._checked(index)
        return list.__getitem__(self, index)

    def __setitem__(self, index: Any, item: Any) -> None:
        list.__setitem__(self, self._checked(index), item)

    def sort(self) -> None:  # type: ignore[override]
        """Strings go by their UTF-16 code units, as in Infra. Nothing is in order with NaN."""
        if all(isinstance(item, str) for item in self):
            return super().sort(key=lambda text: text.encode("utf-16-be", "surrogatepass"))
        if len(self) > 1 and any(isinstance(item, str) or item != item for item in self):
            raise Stuck(f"the items of {describe(self)} have no order", cause=Cause.WRONG_KIND)
        return super().sort()

    def _checked(self, index: Any) -> int:
        if not self.has_index(index):
            raise Stuck(f"the list {describe(self)} has no index {describe(index)}", cause=Cause.NO_ITEM)
        return int(index)

    def has_index(self, index: Any) -> bool:
        return is_integer(index) and bool(0 <= index < len(self))

    def prepend(self, item: Any) -> None:
        self.insert(0, item)

    def insert(self, index: Any, item: Any) -> None:
        spend(1 + len(self) // 256)
        super().insert(len(self) if index == len(self) else self._checked(index), item)

    def extend(self, items: Iterable[Any]) -> None:
        super().extend(each(items))

    def remove(self, item: Any) -> None:
        """Removes every item that is equal to this one; there may be none."""
        list.__setitem__(self, slice(None), [other for other in each(self) if other != item])

    def remove_at(self, index: Any) -> None:
        del self[self._checked(index)]

    def __hash__(self) -> int:  # type: ignore[override]
        return 0  # its items may change, and a set may hold it


class OrderedSet:
    def __init__(self, items: Iterable[Any] = ()) -> None:
        self._items = dict.fromkeys(each(items))

    def append(self, item: Any) -> None:
        self._items[item] = None

    def prepend(self, item: Any) -> None:
        spend()
        if item not in self._items:
            self._items = dict.fromkeys([item, *each(self)])

    def extend(self, items: Iterable[Any]) -> None:
        self._items.update(dict.fromkeys(each(items)))

    def remove(self, item: Any) -> None:
        self._items.pop(item, None)

    def __getitem__(self, index: Any) -> Any:
        return List(each(self))[index]

    def __eq__(self, other: object) -> bool:
        """Sets are equal in any order. To a list, a set is a list."""
        return self._items == other._items if isinstance(other, OrderedSet) else list(self) == other

    __hash__ = List.__hash__

    def __contains__(self, item: object) -> bool:
        return item in self._items

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return describe(list(self._items))


class Map(dict[Any, Any], Generic[_Item]):
    __hash__ = List.__hash__  # type: ignore[assignment]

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
    __hash__ = List.__hash__  # type: ignore[assignment]

    def extend(self, items: Iterable[Any]) -> None:
        super().extend(each(items))

    def dequeue(self) -> Any:
        spend()
        return self.popleft() if self else None

    def __repr__(self) -> str:
        return describe(list(self))


@dataclass(slots=True, unsafe_hash=True)
class Between:
    """A range that is only tested for membership. With no `high`, it has no upper end."""

    low: Any
    high: Any = None

    def __contains__(self, value: Any) -> bool:
        is_whole = type(value) is int or is_integer(value)
        return is_whole and bool(self.low <= value and (self.high is None or value <= self.high))


def indices_from(start: Any, stop: Any, *, inclusive: bool = False) -> List:
    """Infra defines a range only where it does not run backwards."""
    if not (is_integer(start) and is_integer(stop) and start <= stop):
        raise Stuck(f"there is no range from {describe(start)} to {describe(stop)}", cause=Cause.NO_RANGE)
    spend(int(stop - start))
    return List(range(int(start), int(stop) + inclusive))


def each(collection: Any) -> tuple[Any, ...]:
    """The items as they are now: a loop may change its own collection."""
    spend(len(collection))
    return tuple(collection)


def map_from(keys: List, values: List) -> Map:
    return Map(zip(each(keys), unpacked(values, len(keys)), strict=True))


def has_entry(collection: Any, key: Any) -> bool:
    return key in collection if isinstance(collection, Map) else key in Between(0, len(collection) - 1)


def has_duplicates(collection: Any) -> bool:
    items = each(collection)
    return len(set(items)) != len(items)


def concatenated(*collections: Any) -> List:
    return List(item for collection in collections for item in each(collection))


def in_reverse(collection: Any) -> List:
    return List(each(collection)[::-1])


def in_order(collection: Any) -> List:
    items = List(each(collection))
    items.sort()
    return items


def sliced(items: List, start: Any, stop: Any) -> List:
    return List(items[index] for index in indices_from(start, stop))


def repeated(count: Any, item: Any) -> List:
    return List(item for _ in indices_from(0, count))


def index_of(item: Any, collection: Any) -> int:
    if item not in (items := each(collection)):
        raise Stuck(f"{describe(item)} is not in {describe(collection)}", cause=Cause.NO_ITEM)
    return items.index(item)


def joined(texts: List, separator: str) -> str:
    spend(sum(map(len, texts)) + len(separator) * len(texts))
    return separator.join(texts)


def lowercase(text: str) -> str:
    return text.translate(str.maketrans(ascii_uppercase, ascii_lowercase))


def uppercase(text: str) -> str:
    return text.translate(str.maketrans(ascii_lowercase, ascii_uppercase))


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
