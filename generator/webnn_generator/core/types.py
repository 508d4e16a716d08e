"""The types of the core. An option is a union with `ABSENT`, and "a value or failure" one with `FAILURE`.

A value is always of its type's kind, except that the kinds of number are not told apart in what is
stored: a step may put 5/2 in a list that the IDL declares to hold integers.
"""

from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

_DEEPEST_COLLECTION = 4


class Kind(StrEnum):
    INTEGER = auto()  # `name` is the IDL's type, if it has one
    RATIONAL = auto()  # includes the integers
    FLOAT = auto()  # also NaN, the infinities and -0
    BOOLEAN = auto()
    STRING = auto()
    ENUM = auto()  # a string; `name` is the enumeration
    LIST = auto()
    SET = auto()
    QUEUE = auto()
    MAP = auto()  # `parts` holds the type of its values
    RECORD = auto()  # the dictionary `name`; without a name, any
    REFERENCE = auto()  # an instance of the interface `name`; without a name, of any
    OPERATOR = auto()
    GRAPH = auto()
    PROMISE = auto()
    BUFFER = auto()
    BYTES = auto()
    ERROR = auto()
    TASK = auto()
    PLATFORM = auto()  # a realm, a GPUDevice: the steps only hand it on
    FAILURE = auto()
    ABSENT = auto()  # an optional argument that was left out
    UNDEFINED = auto()
    UNION = auto()
    UNKNOWN = auto()  # the text does not say, so each use is checked when it runs


class Type(NamedTuple):
    kind: Kind
    name: str = ""
    parts: tuple["Type", ...] = ()

    @property
    def alternatives(self) -> tuple["Type", ...]:
        return self.parts if self.kind is Kind.UNION else (self,)

    @property
    def item(self) -> "Type":
        """What its collections hold."""
        if self.kind is Kind.UNKNOWN:
            return self
        return union(*(part for one in self.alternatives for part in one.parts))

    def may_be(self, *kinds: Kind) -> bool:
        return any(one.kind in kinds or one.kind is Kind.UNKNOWN for one in self.alternatives)

    def only(self, *kinds: Kind) -> "Type":
        return union(*(one for one in self.alternatives if one.kind in kinds or one.kind is Kind.UNKNOWN))

    def without(self, *kinds: Kind) -> "Type":
        return union(*(one for one in self.alternatives if one.kind not in kinds))


NUMBERS = (Kind.INTEGER, Kind.RATIONAL, Kind.FLOAT)
COLLECTIONS = (Kind.LIST, Kind.SET, Kind.QUEUE, Kind.MAP)

NEVER = Type(Kind.UNION)  # no value: that of a stuck phrase, or of an item of an empty list
UNKNOWN, INTEGER, RATIONAL, FLOAT, BOOLEAN, STRING = map(
    Type, (Kind.UNKNOWN, *NUMBERS, Kind.BOOLEAN, Kind.STRING)
)
RECORD, REFERENCE, OPERATOR, GRAPH, PROMISE = map(
    Type, (Kind.RECORD, Kind.REFERENCE, Kind.OPERATOR, Kind.GRAPH, Kind.PROMISE)
)
BUFFER, BYTES, ERROR, TASK, PLATFORM = map(
    Type, (Kind.BUFFER, Kind.BYTES, Kind.ERROR, Kind.TASK, Kind.PLATFORM)
)
FAILURE, ABSENT, UNDEFINED = map(Type, (Kind.FAILURE, Kind.ABSENT, Kind.UNDEFINED))


def holding(item: Type, kind: Kind = Kind.LIST) -> Type:
    inner = item
    for _ in range(_DEEPEST_COLLECTION):  # or a list that is put into itself would have no type
        inner = inner.item
    return Type(kind, "", (item if inner == NEVER else UNKNOWN,))


@lru_cache(maxsize=4096)
def union(*types: Type) -> Type:
    """The narrowest type that holds the values of all."""
    merged: dict[tuple[Kind, str], Type] = {}
    for one in (one for type_ in types for one in type_.alternatives):
        key = one.kind, "" if one.kind is Kind.INTEGER else one.name
        if (other := merged.setdefault(key, one)) != one:
            merged[key] = holding(union(one.item, other.item), one.kind) if one.parts else INTEGER
    if (Kind.UNKNOWN, "") in merged:
        return UNKNOWN
    if (Kind.RATIONAL, "") in merged:
        merged.pop((Kind.INTEGER, ""), None)
    parts = tuple(sorted(merged.values()))
    return parts[0] if len(parts) == 1 else Type(Kind.UNION, "", parts)


NUMBER = union(RATIONAL, FLOAT)
LIST, SET, QUEUE, MAP = (holding(UNKNOWN, kind) for kind in COLLECTIONS)
COLLECTION = union(LIST, SET, QUEUE, MAP)


def family(type_: Type) -> Kind:
    """Numbers are one kind to a reader, and so are strings."""
    return Kind.RATIONAL if type_.kind in NUMBERS else Kind.STRING if type_.kind is Kind.ENUM else type_.kind


@lru_cache(maxsize=4096)
def narrowed(actual: Type, wanted: Type) -> Type:
    """The part of a type that is of the wanted kinds. All dictionaries are of one kind."""
    if UNKNOWN in (actual, wanted):
        return wanted if actual == UNKNOWN else actual
    return union(*(
        holding(narrowed(one.item, other.item), one.kind) if one.parts else one
        for one in actual.alternatives
        for other in wanted.alternatives
        if family(one) is family(other) and (one.kind is not Kind.REFERENCE or other.name in ("", one.name))
    ))  # fmt: skip


def fits(actual: Type, wanted: Type) -> bool:
    return narrowed(actual, wanted) == actual


def described(type_: Type) -> str:
    """In the words of a message: "a list of numbers"."""
    is_any_collection = type_.only(Kind.LIST) != NEVER and type_.may_be(Kind.SET, Kind.MAP)
    listed = type_.only(Kind.LIST) if is_any_collection else type_
    nouns = dict.fromkeys(map(_noun, listed.alternatives))
    bare = (Kind.FAILURE, Kind.ABSENT, Kind.UNDEFINED, Kind.BYTES)
    return " or ".join(
        noun if noun in bare else f"{'an' if noun.startswith(('ML', 'o', 'e')) else 'a'} {noun}"
        for noun in nouns
    )


def _noun(type_: Type) -> str:
    if type_.kind in NUMBERS:
        return "number"
    if type_.parts and type_.item not in (NEVER, UNKNOWN):
        items = dict.fromkeys(map(_noun, type_.item.alternatives))
        return f"{type_.kind} of " + " or ".join(f"{noun}s" for noun in items)
    plain = {Kind.RECORD: "dictionary", Kind.REFERENCE: "object", Kind.UNKNOWN: "value"}
    return type_.name or plain.get(type_.kind, type_.kind)
