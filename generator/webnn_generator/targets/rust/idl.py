"""The crate's public types, and literals of them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from webnn_generator.python.names import Namer
from webnn_generator.syntax.idl import INTEGER_RANGES
from webnn_generator.targets.interface import IdlType, Member
from webnn_generator.targets.layout import SPACE, block, call, enclosed, listed
from webnn_generator.targets.names import pascal_case, remark, snake_case
from webnn_generator.targets.rust.types import KEYWORDS, Types, number, string

NUMERIC = ("integer", "float", "bigint")
_PLAIN = {"bigint": "i128", "boolean": "bool", "string": "String", "unsupported": "Unsupported"}
_DERIVED = "#[derive(Clone, Debug, PartialEq)]"


class Unfit(ValueError):
    """A value that its IDL type's counterpart in Rust cannot hold."""


def public(name: str) -> str:
    """A keyword stays as it is, where Rust allows that."""
    word = snake_case(name)
    return f"{word}_" if word in ("self", "super", "crate") else f"r#{word}" if word in KEYWORDS else word


def is_copy(type_: IdlType) -> bool:
    return type_.category in (*NUMERIC, "boolean", "enum")


def is_slice(type_: IdlType) -> bool:
    return type_.category in ("sequence", "string")


class Idl:
    """`named` has the types that the crate defines."""

    def __init__(self, types: Types) -> None:
        self.types, self.cut, self.interface = types, types.cut, types.cut.interface
        self._fields: dict[str, dict[str, Member]] = {}
        every = (*self.cut.given, *self.cut.returned)
        kinds = ("enum", "dictionary", "union", "operand", "unsupported")
        self.named = {self.type_of(one): one for one in every if one.category in kinds}

    def type_of(self, type_: IdlType) -> str:
        match type_.category:
            case "integer":
                low, high = INTEGER_RANGES[type_.name]
                return f"{'i' if low else 'u'}{(high - low).bit_length()}"
            case "float":
                return "f32" if type_.name.endswith("float") else "f64"
            case "sequence":
                return f"Vec<{self.type_of(type_.parts[0])}>"
        return _PLAIN.get(type_.category) or self.types.type_name(type_.name)

    def borrowed(self, type_: IdlType) -> str:
        if type_.category == "sequence":
            return f"&[{self.type_of(type_.parts[0])}]"
        return "&str" if type_.category == "string" else f"&{self.type_of(type_)}"

    def fields(self, dictionary: str) -> dict[str, Member]:
        if dictionary not in self._fields:
            names, members = Namer(), self.interface.members(dictionary)
            self._fields[dictionary] = {names.fresh(public(one.name)): self.checked(one) for one in members}
        return self._fields[dictionary]

    def checked(self, member: Member) -> Member:
        """The caller must give what has a default that is not of its type."""
        with suppress(Unfit):
            if member.default is None or self.literal(member.type, member.default):
                return member
        return member._replace(required=True, default=None)

    def values(self, enum: IdlType) -> dict[str, str]:
        names, values = Namer({"Self"}), self.cut.core.index.enums[enum.name].values
        return {names.fresh(pascal_case(one)): one for one in dict.fromkeys(values)}

    def variants(self, union: IdlType) -> dict[str, IdlType]:
        names = Namer({"Self"})
        return {names.fresh(pascal_case(one.name)): one for one in union.parts}

    def literal(self, type_: IdlType, value: Any) -> str:
        """For a value as JSON has it. An operand is its descriptor."""
        name = self.type_of(type_)
        match type_.category, value:
            case "boolean", bool():
                return str(value).lower()
            case "integer" | "bigint", int() if not isinstance(value, bool):
                low, high = INTEGER_RANGES.get(type_.name, (-(2**127), 2**127 - 1))
                if low <= value <= high:
                    return str(int(value))
            case "float", int() | float() if not isinstance(value, bool):
                return number(float(value), name)
            case "string", str():
                return f"{string(value)}.to_owned()" if value else "String::new()"
            case "enum", str():
                for variant in (variant for variant, own in self.values(type_).items() if own == value):
                    return f"{name}::{variant}"
            case "sequence", list():
                return listed("vec![", (self.literal(type_.parts[0], item) for item in value), "]")
            case "operand", dict():
                return call("input", f"&{self.literal(self.interface.descriptor, value)}") + "?"
            case "dictionary", dict():
                return self._dictionary(name, self.fields(type_.name), value)
            case "union", _:
                for variant, part in self.variants(type_).items():
                    with suppress(Unfit):
                        return call(f"{name}::{variant}", self.literal(part, value))
        raise Unfit(f"{value!r} is no {type_.name}")

    def _dictionary(self, name: str, fields: dict[str, Member], value: dict[str, Any]) -> str:
        is_whole, entries = name == "Self" or any(one.required for one in fields.values()), []
        for field, one in fields.items():
            given = value.get(one.name, one.default if is_whole else None)
            if given is not None or one.required:
                code = self.literal(one.type, given)
                entries.append(f"{field}: {call('Some', code) if one.may_be_absent else code}")
            elif is_whole:
                entries.append(f"{field}: None")
        if len(entries) == len(fields):
            return listed(f"{name} {{", entries, "}", SPACE)
        rest = f",{SPACE}".join([*entries, "..Default::default()"])
        return enclosed(f"{name} {{", rest, "}", SPACE) if entries else f"{name}::default()"

    def definitions(self) -> Iterator[str]:
        for name, type_ in self.named.items():
            heading = f"/// The IDL's `{remark(type_.name)}`."
            match type_.category:
                case "enum":
                    values = self.values(type_)
                    derived = "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]"
                    lines = _documented((value, variant) for variant, value in values.items())
                    yield block(f"{heading}\n{derived}\npub enum {name}", lines)
                    spellings = (f"{variant}: {string(value)}" for variant, value in values.items())
                    yield listed(f"spellings!({name} {{", spellings, "});", SPACE)
                case "union":
                    variants = self.variants(type_).items()
                    lines = _documented((part.name, f"{one}({self.type_of(part)})") for one, part in variants)
                    yield block(f"{heading}\n{_DERIVED}\npub enum {name}", lines)
                case "dictionary":
                    fields = self.fields(type_.name)
                    lines = _documented(
                        (one.name, f"pub {x}: {self._declared(one)}") for x, one in fields.items()
                    )
                    yield block(f"{heading}\n{_DERIVED}\npub struct {name}", lines)
                    if not any(one.required for one in fields.values()):
                        default = block("fn default() -> Self", [self._dictionary("Self", fields, {})])
                        yield block(f"impl Default for {name}", [default])
                case "unsupported":
                    yield f"/// For an IDL type without a counterpart.\n{_DERIVED}\npub struct {name};"

    def _declared(self, member: Member) -> str:
        return f"Option<{self.type_of(member.type)}>" if member.may_be_absent else self.type_of(member.type)


def _documented(items: Iterable[tuple[str, str]]) -> list[str]:
    """Each item's code, under the IDL's name for it."""
    return [f"/// `{remark(name)}`\n{code}," for name, code in items]
