"""The crate's public functions, and calls of them."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from webnn_generator.python.names import Namer
from webnn_generator.targets.cut import Operator
from webnn_generator.targets.interface import Member
from webnn_generator.targets.layout import block, call, listed
from webnn_generator.targets.names import documentation, snake_case
from webnn_generator.targets.rust.conversions import Conversions
from webnn_generator.targets.rust.idl import Idl, is_copy, public
from webnn_generator.targets.rust.types import KEYWORDS, UNIT, VALUE, Code, Rep, coerced, string

# What the module of operators imports.
_IMPORTED = {
    "after", "check_limits", "convert", "has_limits", "measured", "optional", "required", "run",
    "unless_word",
}  # fmt: skip


def is_optional(argument: Member) -> bool:
    """A dictionary is always given, since it has a `Default`."""
    return argument.may_be_absent or not (argument.required or argument.type.category == "dictionary")


class Api:
    def __init__(self, idl: Idl, conversions: Conversions) -> None:
        self._idl, self._conversions, self._cut = idl, conversions, idl.cut
        self._names = Namer({*_IMPORTED, "input", "with_limits"})

    def name_of(self, operator: Operator) -> str:
        return self._names(operator.name, public(operator.name))

    def call_of(self, operator: Operator, values: list[Any]) -> str:
        """For arguments as JSON has them."""
        given = []
        for one, value in zip_longest(operator.arguments, values[: len(operator.arguments)]):
            if value is None and is_optional(one):
                given.append("None")
                continue
            code = self._idl.literal(one.type, one.default if value is None else value)
            code = code.replace("vec![", "[", 1) if one.type.category == "sequence" else code
            code = code if is_copy(one.type) else f"&{code}"
            given.append(call("Some", code) if is_optional(one) else code)
        return call(self.name_of(operator), *given)

    def functions(self) -> Iterator[str]:
        cut, interface = self._cut, self._cut.interface
        descriptor = Member("descriptor", interface.descriptor, required=True)
        making = Operator(cut.core.roles.input, [descriptor], interface.operand, cut.input)
        yield "/// An operand, if the steps of `input()` take its descriptor.\n" + self._function(
            "input", making
        )
        for operator in cut.operators:
            comment = "".join(f"/// {line}".rstrip() + "\n" for line in documentation(cut.core, operator))
            yield comment + self._function(self.name_of(operator), operator)

    def _function(self, name: str, operator: Operator) -> str:
        idl, conversions, names = (
            self._idl,
            self._conversions,
            Namer({*KEYWORDS, *_IMPORTED, "given", "output"}),
        )
        arguments = {names.fresh(snake_case(one.name)): one for one in operator.arguments}
        lines = [conversions.steps(one).text + ";" for one in [self._cut.constructor] if one]
        converted = []
        for (own, one), parameter in zip(arguments.items(), operator.steps.parameters, strict=True):
            code = coerced(
                self._converted(own, idl.checked(one), is_optional(one), lines), idl.types.of(parameter.type)
            )
            lines.append(f"let {own} = {code.text};")
            converted.append(Code(own, code.rep, "place"))
        result = conversions.steps(operator.steps, *converted)
        result = coerced(result, VALUE) if result.rep == UNIT else result
        output = Code("output", result.rep, "place")
        lines.append(f"let output = {result.text};")
        if operator.steps is not self._cut.input:
            lines.append(self._limits(operator, converted, output))
        lines.append(conversions.exported(operator.returns, output).ok)
        place = f"steps::{idl.types.place_of(operator.steps)}"
        body = block(f"run({place}, {self._label(arguments)}, ||", lines, "})")
        header = call(name, *(f"{own}: {self._declared(one)}" for own, one in arguments.items()))
        return block(f"pub fn {header} -> Result<{idl.type_of(operator.returns)}>", [body])

    def _declared(self, argument: Member) -> str:
        declared = (self._idl.type_of if is_copy(argument.type) else self._idl.borrowed)(argument.type)
        return f"Option<{declared}>" if is_optional(argument) else declared

    def _converted(self, own: str, argument: Member, is_option: bool, lines: list[str]) -> Code:
        """It adds a line for the argument's default, if it needs one."""
        type_, rep = argument.type, self._conversions.rep(argument.type)
        given = (f"{own}.as_ref()" if is_option else f"&{own}") if is_copy(type_) else own
        if is_option and argument.default is not None:
            lines.append(f"let given = {self._idl.literal(type_, argument.default)};")
            given = f"{given}.unwrap_or(&given)"
        elif is_option:
            rep = Rep("Option", rep, "Absent")
        converting = given, string(argument.name), self._conversions.converter(type_)
        return Code(call("optional" if rep.word else "required", *converting) + "?", rep)

    def _label(self, arguments: dict[str, Member]) -> str:
        labels = (
            f"&{own}.{field}"
            for own, one in arguments.items()
            if one.type.category == "dictionary" and not is_optional(one)
            for field, member in self._idl.fields(one.type.name).items()
            if (member.name, member.type.category) == (self._cut.core.roles.label, "string")
            if not member.may_be_absent
        )
        return next(labels, '""')

    def _limits(self, operator: Operator, converted: list[Code], output: Code) -> str:
        named = (
            f"({string(one.name)}, {code.as_any})"
            for one, code in zip(operator.arguments, converted, strict=True)
            if self._cut.interface.operand in self._cut.interface.parts_of(one.type)
        )
        checked = call(
            "check_limits", string(operator.name), listed("&[", named, "]"), output.as_any, "measured"
        )
        return block("if has_limits()", [checked + "?;"])
