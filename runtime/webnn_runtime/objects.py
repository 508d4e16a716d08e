"""The base classes of the generated interfaces and dictionaries.

A slot or member that no step has set is an attribute that is absent.
"""

import re
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar
from weakref import WeakValueDictionary

from webnn_runtime.describing import describe
from webnn_runtime.errors import Cause, Stuck, Unset, ValidationError
from webnn_runtime.infra import List, OrderedSet, Queue, each
from webnn_runtime.roles import Roles, type_and_shape
from webnn_runtime.storage import Storage

_Object = TypeVar("_Object", bound="Interface")
_serial_numbers = count()


class Interface:
    """An internal slot [[name]] is the attribute `_name`."""

    __api__: ClassVar[Any]  # its package's `Api`, which stands above this module
    __roles__: ClassVar[Roles]
    __platform_slots__: ClassVar[tuple[str, ...]] = ()
    # Only for the interfaces whose instances some step goes through.
    __instances__: ClassVar[WeakValueDictionary[int, Any] | None] = None

    def __init__(self, *_arguments: object) -> None:
        raise ValidationError(f"{type(self).__name__} has no constructor")

    if not TYPE_CHECKING:  # or every name would pass the type check

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") and not name.startswith("__"):
                raise _unset(self, name, f"[[{_camel_case(name[1:])}]]")
            return object.__getattribute__(self, name)

    def __repr__(self) -> str:
        data_type, shape = type_and_shape(self)
        return f"<{type(self).__name__}{f' {data_type} {describe(shape, 3)}' if data_type else ''}>"


class Dictionary:
    __members__: ClassVar[tuple[Any, ...]] = ()  # each a `webidl.types.Member`
    __roles__: ClassVar[Roles]
    __storage__: ClassVar[Storage]

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise AttributeError(name) if name.startswith("__") else _unset(self, name, _camel_case(name))

    def __hash__(self) -> int:
        return 0  # its members may change, and a set may hold it

    def __eq__(self, other: object) -> bool:
        """A dictionary and one that inherits from it are compared by the members that both have."""
        base: Any = type(other) if isinstance(self, type(other)) else type(self)
        return (
            isinstance(other, Dictionary)
            and isinstance(other, base)
            and all(vars(self).get(m.attribute) == vars(other).get(m.attribute) for m in base.__members__)
        )

    def __repr__(self) -> str:
        present = ((member.name, getattr(self, member.attribute, None)) for member in self.__members__)
        return "{" + ", ".join(f"{n}: {describe(v, 2)}" for n, v in present if v not in (None, "")) + "}"


@lru_cache(maxsize=256)
def _camel_case(attribute: str) -> str:
    return re.sub(r"_(\w?)", lambda found: found[1].upper(), attribute)


def _unset(owner: object, attribute: str, name: str) -> Unset:
    kind = type(owner).__name__
    return Unset(
        f"{name} of this {kind} is read, but has no value", cause=Cause.UNSET, subject=(kind, attribute)
    )


class Record(dict[str, Any]):
    """A dictionary that the API returns. Its keys are the IDL's; snake_case finds them too."""

    def __missing__(self, name: str) -> Any:
        for key, value in self.items():
            if folded(key) == folded(name):
                return value
        raise KeyError(name)

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def folded(name: str) -> str:
    """What the IDL's and Python's spellings of a name have in common."""
    return re.sub(r"[_-]", "", name).lower()


def new(interface: type[_Object], _realm: object = None) -> _Object:
    return set_up(object.__new__(interface))


def with_members(dictionary: Dictionary, members: dict[str, Any]) -> Any:
    vars(dictionary).update(members)
    return dictionary


def realm_of(_value: object) -> str:
    """There is one realm, and it is also its own global object and document."""
    return "the realm"


def set_up(instance: _Object) -> _Object:
    for slot in instance.__platform_slots__:
        setattr(instance, slot, None)
    if instance.__instances__ is not None:
        instance.__instances__[next(_serial_numbers)] = instance
    return instance


def instances_of(interface: type[_Object]) -> Iterator[_Object]:
    # valuerefs() copies in one go, while another thread may be adding an instance.
    alive = (ref() for ref in interface.__instances__.valuerefs()) if interface.__instances__ else ()
    return iter([instance for instance in alive if instance is not None])


def clone(value: Any) -> Any:
    """A shallow copy, as in Infra. Byte sequences never change, so they are shared."""
    match value:
        case List():
            return List(each(value))
        case OrderedSet() | Queue():
            return type(value)(value)
        case bytes() | memoryview():
            return value
        case Dictionary():
            return with_members(object.__new__(type(value)), vars(value))
        case dict():
            return copy(value)
    raise Stuck(f"{describe(value)} cannot be cloned", cause=Cause.WRONG_KIND)
