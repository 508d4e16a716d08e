"""Prints Web IDL."""

from dataclasses import replace
from typing import assert_never

from webnn_generator.syntax import idl
from webnn_generator.syntax.idl import Type


def print_idl_block(block: idl.IdlBlock) -> str:
    return "<script type=idl>\n" + "\n\n".join(map(print_definition, block.definitions)) + "\n</script>"


def print_definition(definition: idl.Definition) -> str:
    match definition:
        case idl.Container(kind, name, members, parent, partial, attributes):
            head = (
                f"{_attributes(attributes)}{'partial ' * partial}{kind} {name}{f' : {parent}' * bool(parent)}"
            )
            return "\n".join([f"{head} {{", *(f"  {print_member(member)}" for member in members), "};"])
        case idl.Enum(name, values):
            return f"enum {name} {{\n" + ",\n".join(f'  "{value}"' for value in values) + "\n};"
        case idl.Typedef(name, type_):
            return f"typedef {print_type(type_)} {name};"
        case idl.Includes(name, mixin):
            return f"{name} includes {mixin};"
        case _:
            assert_never(definition)


def print_member(member: idl.IdlMember) -> str:
    match member:
        case idl.Field(name, type_, required):
            return f"{'required ' * required}{print_type(type_)} {name}{_default(member)};"
        case idl.Operation(name, arguments, returns, attributes):
            head = name if name == "constructor" else f"{print_type(returns)} {name}"
            return f"{_attributes(attributes)}{head}({', '.join(map(_argument, arguments))});"
        case idl.Attribute(name, type_, readonly, attributes):
            return f"{_attributes(attributes)}{'readonly ' * readonly}attribute {print_type(type_)} {name};"
        case _:
            assert_never(member)


def print_type(type_: Type) -> str:
    if type_.attributes:
        return _attributes(type_.attributes) + print_type(replace(type_, attributes=()))
    inner = list(map(print_type, type_.parameters))
    if type_.name == "or":
        return f"({' or '.join(inner)}){'?' * type_.nullable}"
    return type_.name + (f"<{', '.join(inner)}>" if inner else "") + "?" * type_.nullable


def _argument(argument: idl.Field) -> str:
    mark = "" if argument.required else "optional "
    return f"{mark}{print_type(argument.type)} {argument.name}{_default(argument)}"


def _default(field: idl.Field) -> str:
    return "" if field.default is None else f" = {field.default}"


def _attributes(attributes: tuple[str, ...]) -> str:
    return f"[{', '.join(attributes)}] " if attributes else ""
