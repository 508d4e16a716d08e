"""Web IDL definitions. A partial definition stays a node of its own until `IdlIndex` merges it."""

from __future__ import annotations

from dataclasses import field
from typing import Literal

from webnn_generator.syntax.node_class import node_class
from webnn_generator.syntax.span import NOWHERE, Span


@node_class
class Type:
    """`name` is a type's name, a generic such as sequence, or "or" for a union."""

    name: str
    parameters: tuple[Type, ...] = ()
    attributes: tuple[str, ...] = ()
    nullable: bool = False


@node_class
class Field:
    """An argument or a dictionary member. `default` is the IDL's literal as written."""

    name: str
    type: Type
    required: bool
    default: str | None = None
    span: Span = field(default=NOWHERE, compare=False)


@node_class
class Operation:
    """A method, or a constructor under the name "constructor"."""

    name: str
    arguments: tuple[Field, ...]
    returns: Type
    attributes: tuple[str, ...] = ()
    span: Span = field(default=NOWHERE, compare=False)


@node_class
class Attribute:
    name: str
    type: Type
    readonly: bool
    attributes: tuple[str, ...] = ()
    span: Span = field(default=NOWHERE, compare=False)


IdlMember = Field | Operation | Attribute


@node_class
class Container:
    """An interface, a mixin or a dictionary."""

    kind: Literal["interface", "interface mixin", "dictionary"]
    name: str
    members: tuple[IdlMember, ...]
    parent: str = ""
    partial: bool = False
    attributes: tuple[str, ...] = ()
    span: Span = field(default=NOWHERE, compare=False)


@node_class
class Enum:
    name: str
    values: tuple[str, ...]
    span: Span = field(default=NOWHERE, compare=False)


@node_class
class Typedef:
    name: str
    type: Type
    span: Span = field(default=NOWHERE, compare=False)


@node_class
class Includes:
    name: str
    mixin: str
    span: Span = field(default=NOWHERE, compare=False)


Definition = Container | Enum | Typedef | Includes


@node_class
class IdlBlock:
    definitions: tuple[Definition, ...]
    section: str = field(default="", compare=False)
    span: Span = field(default=NOWHERE, compare=False)
