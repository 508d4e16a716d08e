"""The IDL types that the operators take and return."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from webnn_generator.core.program import Core
from webnn_generator.problems import UnusableInput
from webnn_generator.syntax import idl

Category = Literal[
    "integer", "float", "bigint", "boolean", "string", "enum", "sequence", "dictionary", "operand", "union",
    "unsupported",
]  # fmt: skip
_CATEGORIES: dict[str, Category] = {
    **dict.fromkeys(idl.FLOATS, "float"),
    **dict.fromkeys(idl.STRINGS, "string"),
    "bigint": "bigint",
    "boolean": "boolean",
}
_WORDS: dict[str, Any] = {"true": True, "false": False, "[]": [], "{}": {}, "null": None, "undefined": None}


@dataclass(frozen=True)
class IdlType:
    """`parts` are a sequence's item or a union's types. `mode` is an integer's extended attribute."""

    category: Category
    name: str
    parts: tuple["IdlType", ...] = ()
    mode: str = ""


class Member(NamedTuple):
    """An argument, or a member of a dictionary. `default` is as JSON has it."""

    name: str
    type: IdlType
    required: bool
    default: Any = None

    @property
    def may_be_absent(self) -> bool:
        return not self.required and self.default is None


class Interface:
    """`types` has each type that has been asked for, after those that it is made of."""

    def __init__(self, core: Core) -> None:
        self._index, self._roles = core.index, core.roles
        self.types: dict[IdlType, None] = {}
        self.unsupported: list[idl.Field] = []
        self._members: dict[str, list[Member]] = {}
        self.descriptor = self.type_of(idl.Type(core.roles.input_descriptor))
        self.operand = self.type_of(idl.Type(core.roles.operand))
        described = {one.name: one.type for one in self.members(self.descriptor.name)}
        if not (
            core.roles.data_type in described and core.roles.shape in described and core.roles.descriptor_slot
        ):
            raise UnusableInput("this target needs input() to take a descriptor with a data type and a shape")
        self.data_type, self.dimension = described[core.roles.data_type], described[core.roles.shape].parts[0]

    def members(self, dictionary: str) -> list[Member]:
        """In Web IDL's order of conversion."""
        if dictionary not in self._members:
            self._members[dictionary] = list(map(self.member, self._index.fields_as_converted(dictionary)))
        return self._members[dictionary]

    def member(self, field: idl.Field) -> Member:
        type_ = self.type_of(field.type)
        if type_.category == "unsupported":
            self.unsupported.append(field)
            return Member(field.name, type_, field.required)
        return Member(field.name, type_, field.required, None if field.required else _default(field.default))

    def type_of(self, written: idl.Type) -> IdlType:
        type_ = self._type_of(written)
        if type_.category == "dictionary":
            self.members(type_.name)
        self.types[type_] = None
        return type_

    def parts_of(self, *types: IdlType) -> list[IdlType]:
        """The types, and all that they are made of."""
        found: list[IdlType] = []
        for type_ in types:
            members = self.members(type_.name) if type_.category == "dictionary" else []
            found += type_, *self.parts_of(*type_.parts, *(member.type for member in members))
        return list(dict.fromkeys(found))

    def _type_of(self, written: idl.Type) -> IdlType:
        index, type_ = self._index, self._index.expand(written)
        name, is_typedef = type_.name, written.name in index.typedefs
        defined = index.typedefs[written.name].type if is_typedef else written
        parts = tuple(map(self.type_of, defined.parameters or type_.parameters))
        if type_.nullable or any(part.category == "unsupported" for part in parts):
            return IdlType("unsupported", "unsupported")
        if name in idl.INTEGER_RANGES:
            mode = next((mode for mode in ("EnforceRange", "Clamp") if mode in type_.attributes), "")
            return IdlType("integer", name, mode=mode)
        if name in ("sequence", "FrozenArray") and len(parts) == 1:
            return IdlType("sequence", f"{parts[0].name} sequence", parts)
        if name == "or":
            parts = tuple(
                one for part in parts for one in (part.parts if part.category == "union" else [part])
            )
            return IdlType("union", written.name if is_typedef else " or ".join(p.name for p in parts), parts)
        if name in index.enums or name in index.dictionaries:
            return IdlType("enum" if name in index.enums else "dictionary", name)
        if name == self._roles.operand or name in _CATEGORIES:
            return IdlType(_CATEGORIES.get(name, "operand"), name)
        return IdlType("unsupported", "unsupported")


def _default(literal: str | None) -> Any:
    if literal is None or literal.startswith('"'):
        return literal and literal[1:-1]
    word = "".join(literal.split())
    return _WORDS[word] if word in _WORDS else idl.number_of(literal)
