"""Any value of an IDL type, as Web IDL hands it to the steps, and the argument that gives one such value.

Each unknown is named after its place in the call, so two specs that take the same arguments share them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from webnn_generator.core.nodes import Word
from webnn_generator.core.types import Kind
from webnn_runtime.numbers import INTEGER_RANGES
from webnn_runtime.objects import Dictionary
from webnn_runtime.webidl import types
from webnn_spec.engine.values import Options, Tagged
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.primitives import LONGEST_TEXT, Primitives
from webnn_spec.prover.terms import Int, Valuation
from webnn_spec.prover.values import UNSET, Items, Number, Opaque, Special, Text, Value, first_of, merged

BIGINT_BITS = 1100

# Binary digits, the smallest positive value's power of a half, and the power of two that is out of range.
_SINGLE, _DOUBLE = (24, 149, 128), (53, 1074, 1024)


@dataclass(frozen=True)
class Unknown:
    """`read` gives it as a `Call` holds it. None is a value that is left out."""

    value: Value
    read: Callable[[Valuation], Any]


def form_of(type_: types.Type) -> object:
    """Two types of one form have the same values, and convert a caller's values alike."""
    match type_:
        case types.Sequence(item):
            return "sequence", form_of(item)
        case types.Union() | types.Nullable():
            return type(type_), tuple(map(form_of, type_.alternatives()))
        case types.Dictionary(kind):
            return frozenset(
                (member.name, member.required, form_of(member.type)) for member in kind.__members__
            )
        case types.Interface(kind):
            return kind.__name__
        case types.Enum(_, values):
            return values
    return type_ if isinstance(type_, types.Integer | types.Floating | types.String) else type(type_)


def _one_of(name: str, options: list[Unknown], plainest: int = 0) -> Unknown:
    chosen = t.integer(name, 0, len(options) - 1, plainest)
    value = first_of([(t.equal(chosen, position), option.value) for position, option in enumerate(options)])
    return Unknown(value, lambda at: options[at(chosen)].read(at))


def _known(value: Value, argument: Any) -> Unknown:
    return Unknown(value, lambda _: argument)


@dataclass
class Arguments:
    """`objects` makes any instance of an interface, for a place in the call."""

    paths: Primitives
    objects: Mapping[str, Callable[[str], Unknown]] = field(default_factory=dict)

    def member(self, member: types.Member, name: str, absent: Value = Word.ABSENT) -> Unknown:
        given = self.of_type(member.type, name)
        if member.required or (member.default == {} and isinstance(member.type, types.Dictionary)):
            return given
        is_given = t.flag(f"{name}?")
        default = absent if member.default is None else self._constant(member.type.convert(member.default))
        return Unknown(
            merged(is_given, given.value, default), lambda at: given.read(at) if at(is_given) else None
        )

    def of_type(self, type_: types.Type, name: str, plainest: int = 0) -> Unknown:
        match type_:
            case types.Integer(type_name):
                whole = t.integer(name, *INTEGER_RANGES[type_name], plainest)
                return Unknown(Number(whole), lambda at: at(whole))
            case types.BigInteger():
                big = t.integer(name, -(2**BIGINT_BITS), 2**BIGINT_BITS)
                return Unknown(Number(big), lambda at: Tagged("bigint", str(at(big))))
            case types.Floating(type_name):
                return _float(name, type_name)
            case types.Boolean():
                return Unknown(t.flag(name), lambda at: at(t.flag(name)))
            case types.String():
                code = t.integer(name, 0, 256**LONGEST_TEXT)
                size = t.choose(t.equal(code, 0), 0, t.integer(f"{name}#", 1, 2**53))
                return Unknown(Text(code, size), lambda at: text_of(at(code), at(size)))
            case types.Enum(_, values):
                return _one_of(name, [_known(value, value) for value in values])
            case types.Union():
                options = enumerate(type_.alternatives())
                return _one_of(f"{name}|", [self.of_type(one, f"{name}|{n}", plainest) for n, one in options])
            case types.Sequence(item):
                size = t.integer(f"{name}#", 0, self.paths.longest)
                items = [self.of_type(item, f"{name}[{n}]", 1) for n in range(self.paths.longest)]
                made = self.paths.list_of(Items(size, tuple(one.value for one in items)))
                return Unknown(made, lambda at: tuple(one.read(at) for one in items[: at(size)]))
            case types.Dictionary(kind):
                members = {m.name: self.member(m, f"{name}.{m.name}", UNSET) for m in kind.__members__}
                made = self.paths.new(
                    Kind.RECORD, {key: one.value for key, one in members.items()}, kind.__name__
                )
                return Unknown(
                    made, lambda at: Options.of({key: one.read(at) for key, one in members.items()})
                )
            case types.Interface(kind) if kind.__name__ in self.objects:
                return self.objects[kind.__name__](name)
        return _known(Opaque(f"the argument {name}", name), None)

    def _constant(self, value: Any) -> Value:
        match value:
            case bool() | str():
                return value
            case int() | float():
                return ar.number(value)
            case list():
                return self.paths.list_of(Items.of(map(self._constant, value)))
            case Dictionary():
                given = (member for member in value.__members__ if hasattr(value, member.attribute))
                members = {member.name: self._constant(getattr(value, member.attribute)) for member in given}
                return self.paths.new(Kind.RECORD, members, type(value).__name__)
        return Opaque("a default of this kind", repr(value))


def _float(name: str, type_name: str) -> Unknown:
    """Every float is a whole multiple of the smallest."""
    digits, least, beyond = _SINGLE if type_name.endswith("float") else _DOUBLE
    scale = 2**least
    largest = (2**beyond - 2 ** (beyond - digits)) * scale
    multiple: Int = t.nearest(t.integer(name, -largest, largest, scale), digits, 1)
    ordinary = Unknown(
        Number(multiple, scale, is_float=True), lambda at: float(Fraction(at(multiple), scale))
    )
    specials = list(Special) if type_name.startswith("unrestricted") else [Special.NEGATIVE_ZERO]
    return _one_of(f"{name}!", [ordinary, *(_known(one, Tagged("number", one.value)) for one in specials)])


def text_of(code: int, size: int) -> str:
    spelled = code.to_bytes(LONGEST_TEXT + 1).lstrip(b"\0")
    return (
        spelled[1:].decode("utf-8", "replace")
        if spelled[1:] and spelled[0] == 1
        else str(code).rjust(min(size, 2**16), "a") * bool(code)
    )
