"""Web IDL definitions. A partial definition stays a node of its own until `IdlIndex` merges it."""

from __future__ import annotations

import re
from dataclasses import field
from typing import Literal

from webnn_generator.syntax.immutable import Immutable
from webnn_generator.syntax.span import NOWHERE, Span

_BITS = {"short": 16, "long": 32, "long long": 64}
INTEGER_RANGES = {
    "byte": (-128, 127),
    "octet": (0, 255),
    **{name: (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for name, bits in _BITS.items()},
    **{f"unsigned {name}": (0, 2**bits - 1) for name, bits in _BITS.items()},
}
FLOATS = ("float", "double", "unrestricted float", "unrestricted double")
STRINGS = ("DOMString", "USVString", "ByteString")
BUFFERS = ("AllowSharedBufferSource", "BufferSource", "ArrayBufferView", "ArrayBuffer")


def number_of(literal: str) -> int | float:
    if integer := re.fullmatch(r"-?(?:(0[xX])[0-9a-fA-F]+|(0)?[0-9]+)", literal):
        return int(literal, 16 if integer[1] else 8 if integer[2] else 10)
    return float(literal)


class Type(Immutable):
    """`name` is a type's name, a generic such as sequence, or "or" for a union."""

    name: str
    parameters: tuple[Type, ...] = ()
    attributes: tuple[str, ...] = ()
    nullable: bool = False


class Field(Immutable):
    """An argument or a dictionary member. `default` is the IDL's literal as written."""

    name: str
    type: Type
    required: bool
    default: str | None = None
    span: Span = field(default=NOWHERE, compare=False)


class Operation(Immutable):
    """A method, or a constructor under the name "constructor"."""

    name: str
    arguments: tuple[Field, ...]
    returns: Type
    attributes: tuple[str, ...] = ()
    span: Span = field(default=NOWHERE, compare=False)


class Attribute(Immutable):
    name: str
    type: Type
    readonly: bool
    attributes: tuple[str, ...] = ()
    span: Span = field(default=NOWHERE, compare=False)


IdlMember = Field | Operation | Attribute


class Container(Immutable):
    """An interface, a mixin or a dictionary."""

    kind: Literal["interface", "interface mixin", "dictionary"]
    name: str
    members: tuple[IdlMember, ...]
    parent: str = ""
    partial: bool = False
    attributes: tuple[str, ...] = ()
    span: Span = field(default=NOWHERE, compare=False)


class Enum(Immutable):
    name: str
    values: tuple[str, ...]
    span: Span = field(default=NOWHERE, compare=False)


class Typedef(Immutable):
    name: str
    type: Type
    span: Span = field(default=NOWHERE, compare=False)


class Includes(Immutable):
    name: str
    mixin: str
    span: Span = field(default=NOWHERE, compare=False)


Definition = Container | Enum | Typedef | Includes


class IdlBlock(Immutable):
    definitions: tuple[Definition, ...]
    section: str = field(default="", compare=False)
    span: Span = field(default=NOWHERE, compare=False)
