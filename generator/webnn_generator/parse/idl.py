"""Parses Web IDL."""

import re
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import lark

from webnn_generator.problems import MAX_BRACKET_DEPTH, MAX_DIGITS, UnusableInput
from webnn_generator.syntax import idl
from webnn_generator.syntax.idl import Type
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find

Attributes = tuple[str, ...]

_GENERICS = {"sequence": 1, "FrozenArray": 1, "ObservableArray": 1, "Promise": 1, "record": 2}
_DEFAULT = re.compile(
    rf"""(?s:".*") | \[\] | \{{\}} | true | false | null | undefined | NaN | -?Infinity
    | (?=.{{1,{MAX_DIGITS}}}$) -? (0[0-7]* | [1-9]\d* | 0[xX]\w+
    | (?=\d*[.eE]) (\d+\.?\d*|\.\d+) ([eE][+-]?\d+)?)""",
    re.VERBOSE,
)


def parse_idl(text: str, at: Span) -> tuple[idl.Definition, ...]:
    """`at` is where the first line of the text stands."""
    try:
        tree = _parser().parse(text.replace("\u200b", ""))
    except lark.UnexpectedInput as error:
        raise UnusableInput(f"line {at.line + max(error.line, 1) - 1}: {_describe(error)}") from None
    if _depth_of_types(tree) > MAX_BRACKET_DEPTH:
        raise UnusableInput(
            f"line {at.line}: IDL types are nested deeper than the limit of {MAX_BRACKET_DEPTH}"
        )
    definitions: tuple[idl.Definition, ...] = _Nodes(at).transform(tree)
    for type_ in find(definitions, Type):
        if type_.name != "or" and len(type_.parameters) != _GENERICS.get(type_.name, 0):
            raise UnusableInput(
                f"line {at.line}: in this IDL, {type_.name} has the wrong number of types in <>"
            )
    for field in find(definitions, idl.Field):
        if field.default is not None and not _DEFAULT.fullmatch(field.default):
            raise UnusableInput(f"line {field.span.line}: {field.default[:MAX_DIGITS]!r} cannot be a default")
    return definitions


@cache
def _parser() -> lark.Lark:
    grammar = files("webnn_generator.grammar").joinpath("webidl.lark").read_text("utf-8")
    return lark.Lark(grammar, parser="lalr", start="definitions", propagate_positions=True)


def _depth_of_types(tree: lark.Tree[lark.Token]) -> int:
    depths: dict[int, int] = {}
    for node in tree.iter_subtrees():
        below = max((depths.get(id(child), 0) for child in node.children), default=0)
        depths[id(node)] = below + (node.data in ("type", "union"))
    return depths[id(tree)]


def _describe(error: lark.UnexpectedInput) -> str:
    if not isinstance(error, lark.UnexpectedToken):
        return f"the IDL has a stray {getattr(error, 'char', 'character')!r}"
    patterns = {terminal.name: terminal.pattern for terminal in _parser().terminals}
    expected = sorted(
        f'"{patterns[name].value}"' if patterns[name].type == "str" else name.lower()
        for name in error.accepts or error.expected
        if name in patterns
    )
    where = "at its end" if error.token.type == "$END" else f"at {str(error.token)!r}"
    return f"the IDL stops parsing {where}; expected {', '.join(expected)}"


def _name(token: lark.Token | None) -> str:
    # Web IDL drops the underscore that escapes a reserved word.
    return str(token or "").removeprefix("_")


@lark.v_args(inline=True)
class _Types(lark.Transformer[lark.Token, Any]):
    def _all(self, *items: Any) -> tuple[Any, ...]:
        return items

    definitions = arguments = parameters = attributes = _all

    def _joined(self, *tokens: lark.Token) -> str:
        return "".join(tokens)

    default = extended_attribute = _joined

    def type_name(self, *words: lark.Token) -> str:
        return " ".join(map(_name, words))

    def annotated_type(self, attributes: Attributes, inner: Type) -> Type:
        return replace(inner, attributes=attributes + inner.attributes)

    def union(self, *members_and_mark: Any) -> Type:
        return Type("or", members_and_mark[:-1], nullable=bool(members_and_mark[-1]))

    def type(self, name: str, parameters: tuple[Type, ...] | None, mark: object) -> Type:
        return Type(name, parameters or (), nullable=bool(mark))


class _Nodes(_Types):
    def __init__(self, at: Span) -> None:
        super().__init__()
        self._at = at

    def __default__(self, data: str, children: list[Any], meta: lark.tree.Meta) -> Any:
        offset = self._at.line - 1
        span = Span(offset + meta.line, offset + meta.end_line, meta.column - 1, self._at.in_proposal)
        attributes, *parts = children
        match data, parts:
            case "interface", [partial, mixin, name, parent, *members]:
                kind: Any = "interface mixin" if mixin else "interface"
                return idl.Container(
                    kind, _name(name), tuple(members), _name(parent), bool(partial), attributes, span
                )
            case "dictionary", [partial, name, parent, *members]:
                kind = "dictionary"
                return idl.Container(
                    kind, _name(name), tuple(members), _name(parent), bool(partial), attributes, span
                )
            case "enum", [name, *values]:
                return idl.Enum(_name(name), tuple(value[1:-1] for value in values), span)
            case "typedef", [type_, name]:
                return idl.Typedef(_name(name), type_, span)
            case "includes", [name, mixin]:
                return idl.Includes(_name(name), _name(mixin), span)
            case "constructor", [arguments]:
                return idl.Operation("constructor", arguments, Type("undefined"), attributes, span)
            case "operation", [returns, name, arguments]:
                return idl.Operation(_name(name), arguments, returns, attributes, span)
            case "attribute", [readonly, type_, name]:
                return idl.Attribute(_name(name), type_, bool(readonly), attributes, span)
            case ("required_field", [_, type_, name]) | ("argument", [type_, name]):
                return idl.Field(_name(name), self.annotated_type(attributes, type_), True, None, span)
            case "field" | "optional_argument", [type_, name, default]:
                return idl.Field(_name(name), self.annotated_type(attributes, type_), False, default, span)
        raise AssertionError(f"no node for the rule {data}")
