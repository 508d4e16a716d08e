"""The package's functions, and their TypeScript declarations."""

import re

from webnn_generator.python.names import Namer
from webnn_generator.targets.cut import Operator
from webnn_generator.targets.interface import IdlType, Member
from webnn_generator.targets.javascript.context import KEYWORDS, Context, Module, entry, member, string
from webnn_generator.targets.javascript.conversions import TYPEOF, Conversions, literal
from webnn_generator.targets.layout import SPACE, WIDTH, block, call, indented, listed
from webnn_generator.targets.names import camel_case, documentation, pascal_case

_EXPORTS = """\
export { StuckError, UnsupportedError, ValidationError } from "./support/call.js";
export { withLimits } from "./support/limits.js";"""
_LINT = "// biome-ignore-all lint/complexity/noArguments: Web IDL counts the arguments of a call\n\n"
_IMPORTED_FROM = ("support/call.js", "support/limits.js", "support/webidl.js", "idl.js")
_OUR_TYPES = {
    "Error",
    "Failure",
    "Iterable",
    "StuckError",
    "TypeError",
    "UnsupportedError",
    "ValidationError",
}


class Api:
    def __init__(self, context: Context, conversions: Conversions) -> None:
        self._context, self._cut, self._conversions = context, context.cut, conversions
        self._module, self._types = Module(context, "index.js"), Namer(_OUR_TYPES)
        self._own_names = Namer({*context.homes, *self._cut.core.index.operators})

    def index(self) -> str:
        return _LINT + self._module.text([_EXPORTS, *map(self._function, self._cut.operators)])

    def _exported(self, operator: Operator) -> tuple[str, str]:
        """A function's own name and, where the IDL's cannot be that, the line that exports it."""
        name = operator.name
        is_taken = (
            name in KEYWORDS or name.endswith("Steps") or self._context.homes.get(name) in _IMPORTED_FROM
        )
        if re.fullmatch("[a-z][A-Za-z0-9]*", name) and not is_taken:
            return name, ""
        own = self._own_names(name, f"{camel_case(name)}Operator")
        return own, f"\nexport {{ {own} as {name if member(name).startswith('.') else string(name)} }};"

    def _parameters(self, operator: Operator) -> dict[str, Member]:
        """They must not hide what its function imports."""
        imported = (name for name, home in self._context.homes.items() if home in _IMPORTED_FROM)
        steps = self._context.names.functions[operator.steps.name]
        names = Namer({*KEYWORDS, *imported, steps, "error", "given", "outer", "output"})
        return {names.fresh(camel_case(one.name)): one for one in operator.arguments}

    def _function(self, operator: Operator) -> str:
        context, use, named = self._context, self._module.call, self._module.name
        (name, export), parameters = self._exported(operator), self._parameters(operator)
        least = max((at for at, one in enumerate(operator.arguments, 1) if one.required), default=0)
        converted = (entry(one.name, self._argument(own, one)) for own, one in parameters.items())
        given = (f"given{member(one.name)}" for one in operator.arguments)
        checked = use("checkLimits", string(operator.name), "given", "output", named("measured"))
        is_operand = operator.returns.category == "operand"
        result = (
            use("fromOperand", "output") if is_operand else use("exported", "output", named("fromOperand"))
        )
        lines = [
            use("requireArguments", "arguments.length", str(least)) + ";",
            *(use(context.names.functions[one.name]) + ";" for one in [self._cut.constructor] if one),
            f"const given = {listed('{', converted, '}', SPACE)};",
            f"const output = {use(context.names.functions[operator.steps.name], *given)};",
            f"if ({named('limits')}) {checked};",
            f"return {result};",
        ]
        options = [own for own, one in parameters.items() if one.type.category == "dictionary"]
        begun = use("begin", named(context.place_of(operator.steps)), *options[-1:])
        ending = block("} finally", [use("finish", "outer") + ";"])
        handler = block("} catch (error)", [f"throw {use('thrown', 'error')};"], ending)
        header = f"{'export ' * (not export)}function {call(name, *parameters)}"
        return block(header, [f"const outer = {begun};", block("try", lines, handler)]) + export

    def _argument(self, parameter: str, one: Member) -> str:
        is_plain = one.default is None or one.type.category == "dictionary"
        value = parameter if is_plain else self._module.call("givenOr", parameter, literal(one.default))
        code = self._module.call(self._conversions.converter(one.type), value, string(one.name))
        return f"{parameter} === undefined ? null : {code}" if one.may_be_absent else code

    def declarations(self) -> str:
        types = dict.fromkeys([*self._cut.given, *self._cut.returned])
        named = (one for one in types if one.category in ("enum", "dictionary", "operand"))
        return "\n\n".join([*map(self._definition, named), *map(self._signature, self._cut.operators)]) + "\n"

    def _type(self, type_: IdlType, is_result: bool = False) -> str:
        parts = [self._type(one, is_result) for one in type_.parts]
        match type_.category:
            case "enum" | "dictionary" | "operand":
                return self._types(type_.name, pascal_case(type_.name))
            case "sequence":
                item = f"({parts[0]})" if "|" in parts[0] else parts[0]
                return f"{item}[]" if is_result else f"Iterable<{parts[0]}>"
            case "union":
                return " | ".join(dict.fromkeys(parts))
        return "never" if type_.category == "unsupported" else TYPEOF.get(type_.category, type_.category)

    def _definition(self, type_: IdlType) -> str:
        name, interface = self._type(type_), self._cut.interface
        if type_.category == "enum":
            values = list(map(string, self._cut.core.index.enums[type_.name].values))
            flat = f"export type {name} = {' | '.join(values)};"
            broken = f"export type {name} =" + indented("".join(f"\n| {one}" for one in values)) + ";"
            return flat if len(flat) <= WIDTH else broken
        is_operand, lines = type_.category == "operand", []
        for one in interface.members(interface.descriptor.name if is_operand else type_.name):
            lines += [f"/** @default {literal(one.default).replace('/', '')} */"] * (one.default is not None)
            key, declared = entry(one.name, "").removesuffix(": "), self._type(one.type, is_result=is_operand)
            declared = f"readonly {declared}" if is_operand and one.type.category == "sequence" else declared
            lines.append(f"{key}: {declared};" if one.required else f"{key}?: {declared} | undefined;")
        return "/** An operand's descriptor. */\n" * is_operand + block(f"export interface {name}", lines)

    def _signature(self, operator: Operator) -> str:
        (name, export), parameters = self._exported(operator), []
        for at, (own, one) in enumerate(self._parameters(operator).items()):
            is_optional = not any(later.required for later in operator.arguments[at:])
            declared = self._type(one.type) + " | undefined" * (not (one.required or is_optional))
            parameters.append(f"{own}{'?' * is_optional}: {declared}")
        comment = "".join(f" * {line}".rstrip() + "\n" for line in documentation(self._cut.core, operator))
        result = self._type(operator.returns, is_result=True)
        declared = f"{'export ' * (not export)}declare function {call(name, *parameters)}: {result};"
        return f"/**\n{comment} */\n{declared}{export}"
