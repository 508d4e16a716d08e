"""The calls for which an emulation claims to equal its operator, such as those with a 4-D input."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Script
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload
from webnn_runtime.webidl.types import Member
from webnn_spec.engine.values import Path

_LINES_OF_INTRODUCTION = 12
_CONDITION = re.compile(r"\b(?:when|if|where|assuming)\b(.*)", re.IGNORECASE | re.DOTALL)
_CASE_IN_COMMENT = re.compile(r"//.*\b(?:case (?:that|where|when)|assum\w+)\b(.*)", re.IGNORECASE)
_RANK = re.compile(r"\b(\d)-?D\b")
_ENUM_VALUE = re.compile(r'\{\{(\w+)/"([^"]*)"\}\}')
_NAME_IS = r"\b{}\b\S*(?: parameter| argument| option)? (?:is|are)"
_SET_TO = _NAME_IS + r"(?: set to)? (\[[\d, ]*\]|\d+(?:\.\d+)?\b(?!-)|true|false)"
_IS_LIST = _NAME_IS + r" an? (?:array|sequence|list)\b"


@dataclass(frozen=True)
class Claim:
    """`held` has the values that arguments must have, None for a default. `lists` must be sequences."""

    rank: int | None = None
    held: dict[Path, Any] = field(default_factory=dict)
    lists: tuple[Path, ...] = ()

    def admits(self, at: Callable[[Path], Any]) -> bool:
        """`at` gives what a call has at a path, or None."""
        shape = at((0, "shape"))
        return (
            (self.rank is None or shape is None or len(shape) == self.rank)
            and all(at(path) == value for path, value in self.held.items())
            and all(type(at(path)) is tuple for path in self.lists)
        )


def read_claim(spec: Spec, script: Script, signature: Overload) -> Claim:
    condition = condition_of(spec, script)
    named_values = dict(_ENUM_VALUE.findall(condition))
    members = dict(_members(signature))
    held: dict[Path, Any] = {}
    lists = []
    for path, member in members.items():
        if isinstance(member.type, types.Enum) and member.type.name in named_values:
            value = named_values[member.type.name]
            held[path] = None if value == member.default else value
        elif match := re.search(_SET_TO.format(member.name), condition):
            held[path] = _literal(match[1])
        elif re.search(_IS_LIST.format(member.name), condition):
            lists.append(path)
        elif len(path) > 1 and re.search(rf"\b{member.name.removesuffix('s')}s?\b", condition):
            held[path] = None
    if named_values.keys() - {m.type.name for m in members.values() if isinstance(m.type, types.Enum)}:
        # A layout that the operator has no option for is said by its axes, whose defaults the text assumes.
        held |= {p: None for p, m in members.items() if len(p) > 1 and isinstance(m.type, types.Integer)}
    ranks = [int(rank) for rank in _RANK.findall(condition)]
    # One who lists the axes, as rising numbers, has no further dimension in mind.
    listed = (value for value in held.values() if type(value) is tuple)
    ranks += [axes[-1] + 1 for axes in listed if axes and list(axes) == sorted(set(axes))]
    return Claim(next(iter(ranks), None), held, tuple(lists))


def condition_of(spec: Spec, script: Script) -> str:
    """What follows "when" in the paragraph before the script, and what its comments say that it assumes."""
    first = max(script.span.line - _LINES_OF_INTRODUCTION, 1)
    before = spec.text_of(replace(script.span, line=first, end_line=script.span.line)) or ""
    introduction = re.split(r"<summary>|<div\b|</pre>|\n\s*\n(?=\s*\w)", before.rpartition("<pre")[0])[-1]
    return " ".join(
        " ".join(_CONDITION.findall(introduction) + _CASE_IN_COMMENT.findall(script.code)).split()
    )


def _members(signature: Overload) -> Iterator[tuple[Path, Member]]:
    for position, argument in enumerate(signature.arguments):
        if isinstance(argument.type, types.Dictionary):
            yield from (((position, member.name), member) for member in argument.type.kind.__members__)
        else:
            yield (position,), argument


def _literal(text: str) -> Any:
    if text.startswith("["):
        return tuple(map(int, re.findall(r"\d+", text)))
    return text == "true" if text.isalpha() else int(text) if text.isdigit() else float(text)
