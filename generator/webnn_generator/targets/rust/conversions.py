"""One function for each way between a public type and the steps' own."""

from collections.abc import Container, Iterator

from webnn_generator.core import nodes as n
from webnn_generator.python.names import Namer
from webnn_generator.targets.interface import IdlType, Member
from webnn_generator.targets.layout import SPACE, block, call, listed
from webnn_generator.targets.names import snake_case
from webnn_generator.targets.rust.idl import NUMERIC, Idl, is_slice
from webnn_generator.targets.rust.types import (
    BOOLEAN,
    NUMBER,
    TEXT,
    VALUE,
    Code,
    Rep,
    coerced,
    list_of,
    string,
)

_KINDS = {"enum": "string", "sequence": "list", **dict.fromkeys(NUMERIC, "number")}
_UNSUPPORTED = "after(value, unsupported())"
_TO_STEPS = {
    **dict.fromkeys(("integer", "bigint"), "Ok(integer(i128::from(*value)))"),
    "float": "Ok(float(f64::from(*value)))",
    "boolean": "Ok(*value)",
    "string": "Ok(string(value))",
    "enum": "Ok(text(value.as_str()))",
}
_FROM_STEPS = {
    **dict.fromkeys(("integer", "bigint"), "whole(*value)"),
    "float": "Ok(value.as_double() as _)",
    "boolean": "Ok(*value)",
    "string": "Ok(value.as_str().to_owned())",
}


class Conversions:
    """`fallible` are the functions of the steps that return a `Result`."""

    def __init__(self, idl: Idl, fallible: Container[str]) -> None:
        self._idl, self._types, self._cut, self._fallible = idl, idl.types, idl.cut, fallible
        self._roles, self._interface, self._names = idl.cut.core.roles, idl.interface, Namer()

    def rep(self, type_: IdlType) -> Rep:
        """What the conversions give to the steps, and take from them."""
        if type_.category in ("dictionary", "operand"):
            return self._types.struct(type_.name).rep
        if type_.category == "sequence":
            return list_of(self.rep(type_.parts[0]))
        if all(one.category in NUMERIC for one in type_.parts or [type_]):
            return NUMBER
        return {"boolean": BOOLEAN, "string": TEXT, "enum": TEXT}.get(type_.category, VALUE)

    def converter(self, type_: IdlType, way: str = "to") -> str:
        return self._names(f"{way} {type_!r}", f"{way}_{snake_case(type_.name)}")

    def steps(self, function: n.Function, *given: Code) -> Code:
        """A call of it from outside the steps."""
        types, pairs = self._types, zip(given, function.parameters, strict=True)
        passed = (coerced(code, types.of(parameter.type)).passed for code, parameter in pairs)
        text = call(f"steps::{types.names.functions[function.name]}", *passed)
        return Code(text + "?" * (function.name in self._fallible), types.result_of(function))

    def exported(self, type_: IdlType, code: Code) -> Code:
        return Code(call(self.converter(type_, "from"), coerced(code, self.rep(type_)).borrowed) + "?", VALUE)

    def _imported(self, type_: IdlType, reference: str) -> Code:
        return Code(call(self.converter(type_), reference) + "?", self.rep(type_))

    def functions(self) -> Iterator[str]:
        idl, cut = self._idl, self._cut
        for type_ in cut.given:
            header = call(self.converter(type_), f"value: {idl.borrowed(type_)}")
            yield block(
                f"#[inline(always)]\npub fn {header} -> Result<{self.rep(type_)}>", self._to_steps(type_)
            )
        for type_ in cut.returned:
            header = call(self.converter(type_, "from"), f"value: &{self.rep(type_)}")
            yield block(
                f"#[inline(always)]\npub fn {header} -> Result<{idl.type_of(type_)}>",
                [self._from_steps(type_)],
            )
        descriptor = self._types.member(Code("operand", VALUE, "reference"), self._roles.descriptor_slot)
        length = self.steps(cut.byte_length, descriptor) if cut.byte_length else None
        body = coerced(length, NUMBER).ok if length else "Ok(after(operand, int(0)))"
        yield block("pub fn measured(operand: &Value) -> Result<Number>", [body])

    def _to_steps(self, type_: IdlType) -> Iterator[str]:
        match type_.category:
            case "float" if not type_.name.startswith("unrestricted"):
                yield f"finite(f64::from(*value), {string(type_.name)})"
            case "sequence":
                yield call("sequence", "value", f"|item| {self.converter(type_.parts[0])}(item)")
            case "union":
                arms = (
                    f"{self._idl.type_of(type_)}::{variant}(inner) => "
                    f"{coerced(self._imported(part, 'inner'), self.rep(type_)).ok},"
                    for variant, part in self._idl.variants(type_).items()
                )
                yield block("match value", arms)
            case "dictionary":
                struct, fields = self._types.struct(type_.name), self._idl.fields(type_.name)
                members = {
                    one.name: self._member(x, one, struct.fields[one.name][1]) for x, one in fields.items()
                }
                yield struct.literal(members).ok
            case "operand":
                yield from self._operand()
            case category:
                yield _TO_STEPS.get(category, _UNSUPPORTED)

    def _member(self, field: str, member: Member, wanted: Rep) -> Code:
        convert, rep, name = self.converter(member.type), self.rep(member.type), string(f".{member.name}")
        if not (member.may_be_absent and wanted.inner):
            given = f"&value.{field}{'[..]' * is_slice(member.type)}"
            return Code(call("required", given, name, convert) + "?", rep)
        if rep != wanted.inner:
            convert = f"|given| {coerced(self._imported(member.type, 'given'), wanted.inner).ok}"
        given = f"value.{field}.{'as_deref' if is_slice(member.type) else 'as_ref'}()"
        return Code(call("optional", given, name, convert) + "?", wanted)

    def _operand(self) -> Iterator[str]:
        """It has been through the steps of `input()`. They run again only if they use the builder."""
        cut, roles, interface = self._cut, self._roles, self._interface
        operand = self._types.struct(roles.operand)
        struct = self._types.struct(interface.descriptor.name if cut.constructor else roles.descriptor)
        sizes = call("sequence", "&value.shape", self.converter(interface.dimension)) + "?"
        members = {
            roles.data_type: self._imported(interface.data_type, "&value.data_type"),
            roles.shape: Code(sizes, list_of(self.rep(interface.dimension))),
        }
        yield f"let descriptor = {struct.literal(members).text};"
        descriptor = Code("descriptor", struct.rep)
        if cut.constructor:
            made = coerced(self.steps(cut.input, descriptor), operand.rep)
            yield f"let made = || -> Result<_> {{ {made.ok} }};"
            yield f'made().map_err(|error| error.leaving(steps::{self._types.place_of(cut.input)}, ""))'
        else:
            yield operand.literal({roles.descriptor_slot: descriptor}).ok

    def _from_steps(self, type_: IdlType) -> str:
        name, value = self._idl.type_of(type_), Code("value", self.rep(type_), "reference")
        misfit, member = f"misfit(value, {string(type_.name)})", self._types.member
        match type_.category:
            case "enum":
                return f"{name}::named(value).ok_or_else(|| {misfit})"
            case "sequence":
                return f"value.iter().map({self.converter(type_.parts[0], 'from')}).collect()"
            case "union":
                arms = {
                    _KINDS.get(
                        part.category, part.category
                    ): f"Ok({name}::{one}({self.exported(part, value).text}))"
                    for one, part in reversed(self._idl.variants(type_).items())
                }
                lines = [
                    *(f"{string(kind)} => {code}," for kind, code in arms.items()),
                    f"_ => Err({misfit}),",
                ]
                return block("match value.to_value().kind()", lines)
            case "dictionary":
                fields = self._idl.fields(type_.name).items()
                entries = [f"{x}: {self._result_member(one, member(value, one.name))}" for x, one in fields]
            case "operand":
                interface, roles = self._interface, self._roles
                held = member(value, roles.descriptor_slot)
                descriptor = coerced(held, held.rep.inner or held.rep)
                data_type = self.exported(interface.data_type, member(descriptor, roles.data_type))
                shape = coerced(member(descriptor, roles.shape), list_of(self.rep(interface.dimension)))
                sizes = call("sequence", shape.borrowed, self.converter(interface.dimension, "from"))
                entries = [f"data_type: {data_type.text}", f"shape: {sizes}?"]
            case category:
                return _FROM_STEPS.get(category, _UNSUPPORTED)
        return f"Ok({listed(f'{name} {{', entries, '}', SPACE)})"

    def _result_member(self, member: Member, held: Code) -> str:
        if not (member.may_be_absent and held.rep.inner):
            return self.exported(member.type, held).text
        inner = self.exported(member.type, Code("held", held.rep.inner, "reference"))
        if "?" not in inner.text:
            return f"{held.text}.as_ref().map(|held| {inner.text})"
        return f"match {held.text}.as_ref() {{ Some(held) => Some({inner.text}), None => None }}"
