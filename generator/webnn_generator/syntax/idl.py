"""Web IDL definitions. A partial definition stays a node of its own until `IdlIndex` merges it."""

from __future__ import annotations

from dataclasses import field
from typing import Literal

from webnn_generator.syntax.immutable import Immutable
from webnn_generator.syntax.span import NOWHERE, Span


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
