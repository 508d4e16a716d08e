"""Parses Web IDL."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import lark

from webnn_generator.parse.passages import PROSE, Ledger
from webnn_generator.problems import MAX_BRACKET_DEPTH, MAX_DIGITS, UnusableInput
from webnn_generator.read.markup import INVISIBLE, line_at
from webnn_generator.syntax import idl
from webnn_generator.syntax.document import Mistake, Passage
from webnn_generator.syntax.idl import Type
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find

Attributes = tuple[str, ...]

_GENERICS = {
    "sequence": 1,
    "FrozenArray": 1,
    "ObservableArray": 1,
    "async_sequence": 1,
    "Promise": 1,
    "record": 2,
}
_DEFAULT = re.compile(
    rf"""(?s:".*") | \[\] | \{{\}} | true | false | null | undefined | NaN | -?Infinity
    | (?=.{{1,{MAX_DIGITS}}}$) -? (0[0-7]* | [1-9]\d* | 0[xX]\w+
    | (?=\d*[.eE]) (\d+\.?\d*|\.\d+) ([eE][+-]?\d+)?)""",
    re.VERBOSE,
)
_NOT_CODE = re.compile(r'(?P<comment>//[^\n]*|/\*(?s:.*?)(?:\*/|\Z))|"[^"\n]*"')
_STATEMENT = re.compile(r"(?=\S)(?:[^;{]|\{(?:[^{}]|\{\s*\})*+\}?)*+;?")
_MOST_ERRORS = 20  # in one block; past that, all of it is left out
_CONVERSIONS = ("EnforceRange", "Clamp")
_ERROR = "this IDL has an error"


def parse_idl(text: str, at: Span) -> tuple[tuple[idl.Definition, ...], list[Mistake], list[Passage]]:
    """`at` is where the first line of the text stands. An error costs only its own member or definition."""
    text = text.replace(INVISIBLE, "")
    ledger = Ledger(text, at)
    nodes = _Nodes(text, ledger)
    for found in _NOT_CODE.finditer(text):
        if found["comment"]:
            nodes.skip(PROSE, *found.span())
    tree = _tree(text, nodes)
    if _depth_of_types(tree) > MAX_BRACKET_DEPTH:
        problem = f"IDL types are nested deeper than the limit of {MAX_BRACKET_DEPTH}"
        raise UnusableInput(f"line {at.line}: {problem}")
    for part in tree.iter_subtrees():
        if reason := _why_unread(part):
            nodes.skip(reason, part.meta.start_pos, part.meta.end_pos)
    return tuple(filter(None, nodes.transform(tree))), nodes.mistakes, ledger.passages


def _why_unread(part: lark.Tree[lark.Token]) -> str:
    """Of valid IDL that the reference does not act on."""
    match part.data, part.children:
        case "extended_attribute", words if len(words) > 1 or words[0] not in _CONVERSIONS:
            return f"the reference does not act on [{words[0]}]"
        case "interface", [_, _, mixin, _, parent, *_] if mixin or parent:
            return "the reference does not follow mixins, or the parent of an interface"
        case "operation" | "constructor", _ if any(part.find_data("variadic")):
            return "the reference does not expose this kind of IDL"
        case "includes" | "callback" | "namespace" | "unsupported", _:
            return "the reference does not expose this kind of IDL"
    return ""


def _tree(text: str, nodes: "_Nodes") -> lark.Tree[lark.Token]:
    for _ in range(_MOST_ERRORS):
        try:
            return _parser().parse(text)
        except lark.UnexpectedInput as error:
            repaired, line, left_out = _repaired(text, error)
            nodes.skip(_ERROR, *left_out)
            if not nodes.mistakes or nodes.mistakes[-1].span.line != nodes.span(line, line).line:
                nodes.mistakes.append(Mistake("idl-error", _describe(error), span=nodes.span(line, line)))
            if repaired == text:
                break
            nodes.text = text = repaired
    nodes.skip(_ERROR, 0, len(text))
    return _parser().parse("")


def _repaired(text: str, error: lark.UnexpectedInput) -> tuple[str, int, tuple[int, int]]:
    """The text with the semicolon that it lacks, or else without the statement at fault; and where."""
    code = _NOT_CODE.sub(lambda found: _blank(found[0], " " if found["comment"] else "s"), text)
    is_at_end = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
    at = len(code.rstrip()) if is_at_end else error.pos_in_stream or 0
    last = len(code[:at].rstrip())
    accepted = error.accepts if isinstance(error, lark.UnexpectedToken) else ()
    if "SEMICOLON" in accepted and (is_at_end or "\n" in code[last:at] or "}" in code[last - 1 : at + 1]):
        return f"{text[:last]};{text[last:]}", line_at(text, last), (last - 1, last)
    if is_at_end and "RBRACE" in accepted:
        return f"{text[:last]}}};", line_at(text, last), (last - 1, last)
    statements = [found.span() for found in _STATEMENT.finditer(code) if found.start() <= at]
    start, end = statements[-1] if statements else (0, len(text))
    opening = code.find("{", start, end)
    if 0 <= opening < at < code.rfind("}", start, end) + 1 and "enum" not in code[start:opening].split():
        members = _STATEMENT.finditer(code, opening + 1, code.rfind("}", start, end))
        start, end = next((found.span() for found in members if found.end() >= at), (start, end))
    return text[:start] + _blank(text[start:end], " ") + text[end:], line_at(text, at), (start, end)


def _blank(text: str, filler: str) -> str:
    return re.sub(".", filler, text)


def _problem_in(node: object) -> str | None:
    for type_ in find(node, Type):
        if type_.name != "or" and len(type_.parameters) != _GENERICS.get(type_.name, 0):
            return f"{type_.name} has the wrong number of types in <>"
    names = [argument.name for argument in getattr(node, "arguments", ())]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        return f"two arguments are named {repeated[0]}"
    for field in find(node, idl.Field):
        if field.default is not None and not _DEFAULT.fullmatch(field.default):
            return f"{field.default[:MAX_DIGITS]!r} cannot be a default"
    return None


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
    if error.token.type == "$END":
        return 'the IDL ends inside a definition; it needs its "}" or its ";"'
    patterns = {terminal.name: terminal.pattern for terminal in _parser().terminals}
    expected = sorted(
        f'"{patterns[name].value}"' if patterns[name].type == "str" else name.lower()
        for name in error.accepts or error.expected
        if name in patterns
    )
    return f"the IDL stops parsing at {str(error.token)!r}; expected {', '.join(expected)}"


def _unsupported(what: str, name: str, span: Span) -> Mistake:
    return Mistake("unsupported", f"the reference does not expose {what}", name, span)


def _name(token: str | None) -> str:
    # Web IDL drops the underscore that escapes a reserved word.
    return str(token or "").removeprefix("_")


@lark.v_args(inline=True)
class _Types(lark.Transformer[lark.Token, Any]):
    def _all(self, *items: Any) -> tuple[Any, ...]:
        return items

    definitions = arguments = parameters = attributes = _all

    def _joined(self, *parts: object) -> str:
        return "".join(part for part in parts if isinstance(part, str))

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
    def __init__(self, text: str, ledger: Ledger) -> None:
        super().__init__()
        self.text, self._ledger, self.span = text, ledger, ledger.span
        self.mistakes: list[Mistake] = []

    def skip(self, reason: str, start: int, end: int) -> None:
        self._ledger.add(reason, self.text[start:end], self._point(start), self._point(end))

    def _point(self, offset: int) -> tuple[int, int]:
        return line_at(self.text, offset), offset - self.text.rfind("\n", 0, offset) - 1

    def __default__(self, data: str, children: list[Any], meta: lark.tree.Meta) -> Any:
        span = self.span(meta.line, meta.end_line, meta.column - 1)
        node = self._node(data, children[0], children[1:], span)
        is_member = "argument" not in data and isinstance(node, idl.IdlMember | idl.Typedef)
        if is_member and (problem := _problem_in(node)):
            self.mistakes.append(Mistake("idl-error", problem, span=span))
            self.skip(_ERROR, meta.start_pos, meta.end_pos)
            return None
        return node

    def _members(self, owner: str, members: list[Any]) -> tuple[idl.IdlMember, ...]:
        for mistake in (member for member in members if isinstance(member, Mistake)):
            self.mistakes.append(replace(mistake, name=f"{_name(owner)}.{mistake.name}"))
        return tuple(member for member in members if isinstance(member, idl.IdlMember))

    def _node(self, data: str, attributes: Attributes, parts: list[Any], span: Span) -> Any:
        words = [part for part in parts if isinstance(part, lark.Token)]
        own_name = _name(next((word for word in words if word.type == "IDENTIFIER"), None))
        match data, parts:
            case "unsupported", _:
                kind: Any = next(word for word in words if word.type != "READONLY")
                return _unsupported(f"{kind} {own_name}".strip(), own_name, span)
            case "namespace", _:
                return self.mistakes.append(_unsupported(f"namespace {own_name}", own_name, span))
            case "callback", _:
                return idl.Typedef(own_name, Type("object"), span)
            case "variadic", _:
                return None
            case ("operation" | "constructor", [*_, arguments]) if None in arguments:
                name = own_name or data
                return _unsupported(f"{name}(), which takes any number of arguments", name, span)
            case "interface", [partial, mixin, name, parent, *members]:
                kind, own = "interface mixin" if mixin else "interface", self._members(name, members)
                return idl.Container(kind, _name(name), own, _name(parent), bool(partial), attributes, span)
            case "dictionary", [partial, name, parent, *members]:
                kind, own = "dictionary", self._members(name, members)
                return idl.Container(kind, _name(name), own, _name(parent), bool(partial), attributes, span)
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
