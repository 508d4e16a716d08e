"""The types that the IDL, the slots' definitions and the algorithms' headings declare."""

import re
from collections.abc import Container, Hashable

from webnn_generator.cache import remembered
from webnn_generator.core import types as t
from webnn_generator.core.resolve.model import operation_of
from webnn_generator.core.types import Kind, Type
from webnn_generator.syntax import idl
from webnn_generator.syntax.document import Algorithm, Model

_PLAIN = {
    **{name: Type(Kind.INTEGER, name) for name in idl.INTEGER_RANGES},
    **dict.fromkeys(("integer", "bigint"), t.INTEGER),
    **dict.fromkeys(idl.FLOATS, t.FLOAT),
    **dict.fromkeys(("string", *idl.STRINGS), t.STRING),
    **dict.fromkeys(idl.BUFFERS, t.BUFFER),
    **dict.fromkeys(("Promise", "promise"), t.PROMISE),
    "number": t.NUMBER,
    "boolean": t.BOOLEAN,
    "operator": t.OPERATOR,
    "undefined": t.UNDEFINED,
}
_COLLECTIONS = {
    **dict.fromkeys(("sequence", "FrozenArray", "list"), Kind.LIST),
    "record": Kind.MAP,
    "map": Kind.MAP,
    "set": Kind.SET,
    "queue": Kind.QUEUE,
}


class Declarations:
    """Holds nothing that depends on steps or lines, so models that declare the same can share one.

    Those that differ only in methods and in the values of defaults have the same `key`.
    """

    def __init__(self, model: Model) -> None:
        self.index, self.operand = model.index, Type(Kind.REFERENCE, model.roles.operand)
        self.graph = Type(Kind.REFERENCE, model.roles.graph)
        self.data_types, self.data_type_enum = model.roles.data_types, model.roles.data_type_enum
        self.pair_tables = {table.section for table in model.pair_tables}
        # The type of each interface's slots. One with no type belongs to the platform.
        self.slots: dict[str, dict[str, idl.Type | None]] = {name: {} for name in self.index.interfaces}
        for slot in model.slots:
            self.slots.setdefault(slot.interface, {})[slot.name] = slot.type
        self._fields = {
            name: {field.name: field for field in self.index.fields(name)} for name in self.index.dictionaries
        }
        self.key: Hashable = remembered(("declared", model.declared), object)
        self._held: dict[tuple[Type, str], Type] = {}

    def fields(self, dictionary: str) -> dict[str, idl.Field]:
        return self._fields.get(dictionary, {})

    def named(self, name: str) -> Type:
        return self.declared(idl.Type(name))

    def declared(self, written: idl.Type | None, *, is_argument: bool = False) -> Type:
        """An argument of a type that is defined elsewhere comes from the platform."""
        if written is None or (type_ := self.index.expand(written)).nullable:
            return t.UNKNOWN
        name, inner = type_.name, [self.declared(part, is_argument=is_argument) for part in type_.parameters]
        if name == "or":
            return t.union(*inner)
        if name in _COLLECTIONS:
            return t.holding(inner[-1] if inner else t.UNKNOWN, _COLLECTIONS[name])
        index = self.index
        defined: dict[Kind, Container[str]] = {
            Kind.REFERENCE: index.interfaces,
            Kind.RECORD: index.dictionaries,
            Kind.ENUM: index.enums,
        }
        if kind := next((kind for kind, names in defined.items() if name in names), None):
            return Type(kind, name)
        is_foreign = is_argument and name not in ("any", "object")
        return _PLAIN.get(name, Type(Kind.PLATFORM, name) if is_foreign else t.UNKNOWN)

    def result(self, algorithm: Algorithm) -> Type:
        """What the IDL promises of a method or an attribute."""
        if operation := operation_of(algorithm, self.index):
            return self.declared(operation.returns)
        interface = self.index.interfaces.get(algorithm.scope) if algorithm.kind == "getter" else None
        attributes = (
            one for one in (interface.members if interface else ()) if isinstance(one, idl.Attribute)
        )
        return self.declared(next((one.type for one in attributes if one.name == algorithm.title), None))

    def data_types_in(self, category: str) -> list[str]:
        """Those of a class such as "8-bit unsigned integer type", going by their names."""
        bits = re.escape(category.partition("-bit")[0]) if "-bit" in category else r"\d+"
        kinds = {"floating": "[a-z]*float", "unsigned": "uint", "signed": "int", "integer": "u?int"}
        kind = next((pattern for word, pattern in kinds.items() if word in category), "$")
        return [name for name in self.data_types if re.match(rf"{kind}{bits}(?!\d)", name)]

    def dictionary_with(self, members: list[str], likeliest: Type) -> str:
        """The likeliest if it has these members, or else the first that has just these."""
        if likeliest.kind is Kind.RECORD and self.fields(likeliest.name).keys() >= set(members):
            return likeliest.name
        return next(
            (name for name in self.index.dictionaries if self.fields(name).keys() == set(members)), ""
        )

    def held(self, owner: Type, name: str) -> Type:
        """What a member or slot can hold; `NEVER` where it is not declared."""
        if (owner, name) not in self._held:
            self._held[owner, name] = self._find_held(owner, name)
        return self._held[owner, name]

    def _find_held(self, owner: Type, name: str) -> Type:
        """Dictionaries are only maps, so one with all the required members of another can stand in for it."""
        if owner.kind is Kind.REFERENCE:
            slots = self.slots.get(owner.name, {})
            return self.declared(slots[name]) if name in slots else t.NEVER
        own = self.fields(owner.name)
        if name not in own:
            return t.NEVER
        required = {field.name for field in own.values() if field.required}
        others = map(self.fields, self.index.dictionaries) if name in required else [own]
        return t.union(*(self.declared(fields[name].type) for fields in others if required <= fields.keys()))

    def overlaps(self, actual: Type, wanted: Type) -> bool:
        """Whether a reader could take a value of the one type for one of the other."""
        pairs = [(one, other) for one in actual.alternatives for other in wanted.alternatives]
        return not pairs or any(self._overlaps(one, other) for one, other in pairs)

    def _overlaps(self, actual: Type, wanted: Type) -> bool:
        kinds = {t.family(actual), t.family(wanted)}
        if kinds & {Kind.UNKNOWN, Kind.PLATFORM}:
            return True
        if kinds <= {Kind.LIST, Kind.SET, Kind.QUEUE} or kinds == {Kind.MAP}:
            return self.overlaps(actual.item, wanted.item)
        if len(kinds) > 1 or kinds == {Kind.RATIONAL} or not (actual.name and wanted.name):
            return len(kinds) == 1
        return wanted.name in (actual.name, *(parent.name for parent in self.index.ancestry(actual.name)))

    def split(self, type_: Type, name: str, item: str = "") -> tuple[Type, Type]:
        """What is left of a type where its value "is a" `name`, and where it is not."""
        tested = t.holding(self.named(item)) if item else self.named(name)
        tested = Type(Kind.PLATFORM, name) if tested == t.UNKNOWN else tested

        def always(one: Type, wanted: Type) -> bool:
            if wanted.kind is Kind.INTEGER:
                return one.kind is Kind.INTEGER and wanted.name in ("", one.name)
            if one.parts:
                return one.kind is wanted.kind and (not item or always(one.item, wanted.item))
            is_vague = one.kind in (Kind.BUFFER, Kind.UNKNOWN) or wanted.kind is Kind.ENUM
            return not is_vague and one.name == wanted.name and t.fits(one, wanted)

        inside = tested if type_ == t.UNKNOWN else t.narrowed(type_, tested)
        if tested.kind is Kind.PLATFORM:  # such as one kind of buffer
            inside = type_.only(Kind.PLATFORM, Kind.BUFFER)
        elif tested.kind is Kind.RECORD:
            inside = tested
        return inside, t.union(*(one for one in type_.alternatives if not always(one, tested)))
