"""One function for each IDL type, to convert an argument as Web IDL says, and the way back for results."""

import json
from collections.abc import Iterator
from typing import Any

from webnn_generator.python.names import Namer
from webnn_generator.syntax.idl import INTEGER_RANGES
from webnn_generator.targets.interface import IdlType, Member
from webnn_generator.targets.javascript.context import Context, Module, entry, member, number, string
from webnn_generator.targets.layout import SPACE, block, call, listed
from webnn_generator.targets.names import pascal_case

TYPEOF = {"integer": "number", "float": "number", "enum": "string"}
_PATH = "idl.js"
_CONTAINERS = ("sequence", "dictionary")


def literal(value: Any) -> str:
    """For a value as JSON has it."""
    match value:
        case dict():
            return listed("{", (entry(key, literal(item)) for key, item in value.items()), "}", SPACE)
        case list():
            return listed("[", map(literal, value), "]")
        case float():
            return number(value)
    return string(value) if isinstance(value, str) else json.dumps(value)


class Conversions:
    """Each converter takes a value and, for errors, its name or its index. Calls are direct, for speed."""

    def __init__(self, context: Context) -> None:
        self._context, self._cut = context, context.cut
        self._module, self._names = Module(context, _PATH), Namer(context.homes)
        self._optional: dict[IdlType, None] = {}
        context.homes |= dict.fromkeys(map(self.converter, self._cut.given), _PATH)
        context.homes |= dict.fromkeys(["fromOperand", "measured"], _PATH)

    def converter(self, type_: IdlType, prefix: str = "to") -> str:
        return self._names(f"{prefix} {type_!r}", prefix + pascal_case(type_.name))

    def text(self) -> str:
        enums = self._cut.core.index.enums
        values = (
            f"const {self.converter(one, 'valuesOf')} = {literal(list(enums[one.name].values))};"
            for one in self._cut.given
            if one.category == "enum"
        )
        parts = ["\n".join(values), *map(self._function, self._cut.given)]
        for type_ in self._optional:
            body = f"return value === undefined ? value : {self.converter(type_)}(value, name);"
            parts.append(block(f"function {self.converter(type_, 'toOptional')}(value, name)", [body]))
        return self._module.text([*parts, *self._results()])

    def _function(self, type_: IdlType) -> str:
        lines = list(self._converted(type_))
        if type_.category in _CONTAINERS:
            handler = block("} catch (error)", [f"throw {self._module.call('within', 'error', 'name')};"])
            lines = [block("try", lines, handler)]
        parameters = "value" if type_.category == "boolean" else "value, name"
        return block(f"export function {self.converter(type_)}({parameters})", lines)

    def _converted(self, type_: IdlType) -> Iterator[str]:
        use, cut, given = self._module.call, self._cut, ("value", "name", string(type_.name))
        match type_.category:
            case "integer":
                low, high = INTEGER_RANGES[type_.name]
                if type_.name == "unsigned long":
                    yield 'if (typeof value === "number" && value >>> 0 === value) return value >>> 0;'
                result = use("asInteger", *given, str((high - low).bit_length()), string(type_.mode))
            case "float":
                result = use("asFloat", *given)
            case "boolean":
                result = "Boolean(value)"
            case "enum":
                result = use("asEnum", *given, self.converter(type_, "valuesOf"))
            case "sequence":
                yield f"const items = {use('itemsOf', 'value')};"
                item = f"items[at] = {self.converter(type_.parts[0])}(items[at], at);"
                yield block("for (let at = 0; at < items.length; at++)", [item])
                result = "items"
            case "union":
                types = {TYPEOF.get(one.category, one.category): one for one in reversed(type_.parts)}
                choices = (f"{key}: {self.converter(one)}" for key, one in reversed(types.items()))
                result = use("asUnion", "value", "name", listed("{", choices, "}", SPACE))
            case "dictionary":
                members = {one.name: self._member(type_, one) for one in cut.interface.members(type_.name)}
                yield f"{'const given = ' * bool(members)}{use('membersOf', 'value')};"
                result = self._context.dictionary(type_.name, members)
            case "operand":
                convert = self.converter(cut.interface.descriptor)
                yield f"const descriptor = {call(convert, use('operandOf', 'value', 'name'), 'name')};"
                yield f"const method = {use('actAs', self._module.name(self._context.place_of(cut.input)))};"
                yield f"const operand = {use(self._context.names.functions[cut.input.name], 'descriptor')};"
                yield "actAs(method);"
                result = "operand"
            case category:
                name = "asUSVString" if type_.name == "USVString" else f"as{category.title()}"
                result = use(name, "value", "name")
        yield f"return {result};"

    def _member(self, dictionary: IdlType, one: Member) -> str:
        given, name = f"given{member(one.name)}", string(one.name)
        if one.may_be_absent:
            self._optional[one.type] = None
            return call(self.converter(one.type, "toOptional"), given, name)
        if one.required:
            given = self._module.call("required", given, name, string(dictionary.name))
        else:
            given = self._module.call("givenOr", given, literal(one.default))
        return call(self.converter(one.type), given, name)

    def _results(self) -> Iterator[str]:
        use, cut, roles = self._module.call, self._cut, self._cut.core.roles
        data_type, shape = (f"descriptor{member(one)}" for one in (roles.data_type, roles.shape))
        found = [
            f"const descriptor = {use('descriptorOf', 'operand')};",
            use("requireParts", data_type, shape) + ";",
        ]
        is_plain = cut.interface.dimension.category == "integer"
        sizes = use("fromSizes", shape) if is_plain else use("exported", shape, "fromOperand")
        result = listed("{", [entry(roles.data_type, data_type), entry(roles.shape, sizes)], "}", SPACE)
        yield block("export function fromOperand(operand)", [*found, f"return {result};"])
        length = cut.byte_length and use(self._context.names.functions[cut.byte_length.name], "descriptor")
        parts = listed("[", [data_type, shape, length or "0"], "]")
        yield block("export function measured(operand)", [*found, f"return {parts};"])
