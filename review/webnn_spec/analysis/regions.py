"""Narrows a finding's lines to the word at fault."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from webnn_generator.specs import Spec
from webnn_generator.syntax.actions import Step, Unparsed
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.expressions import Invalid, Term, Variable
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.tables import UnparsedCell
from webnn_generator.syntax.walk import find

# A step without its number, a cell without its tags, or else all that is written.
_CONTENT = re.compile(r"\s*(?:(?:\d+\.|::?)\s+|<td\b[^<>]*>)?(.*?)(?:</td>)?\s*", re.DOTALL)
_QUOTED = re.compile(r"(?<!\w)'(\S+)'")  # a word of the text, in a message

# A word as it is written, and how often it stands earlier in its step. No word is the end of the step.
Word = tuple[str, int]


@dataclass(frozen=True)
class Region:
    """Lines count from 1, and columns are code points from 0. The column `end` is not in it."""

    line: int
    start: int
    end_line: int
    end: int


def region_of(spec: Spec, span: Span, names: Iterable[str] = ()) -> Region | None:
    """The first word at fault, or else all the words of the span. None if the text is not at hand."""
    return next(regions_at_fault(spec, span, names), None) or content_of(spec, span)


def content_of(spec: Spec, span: Span) -> Region | None:
    content = _CONTENT.fullmatch(text) if (text := spec.text_of(span)) else None
    return region_in(content.string, span.line, *content.span(1)) if content else None


def regions_at_fault(spec: Spec, span: Span, names: Iterable[str] = ()) -> Iterator[Region]:
    """`names` are those that a finding calls unknown or unused."""
    text = spec.text_of(span) or ""
    named = ((form, 0) for name in names for form in [f"|{name}|" if f"|{name}|" in text else name])
    end = content.end(1) if (content := _CONTENT.fullmatch(text)) else 0
    for word, earlier in dict.fromkeys([*named, *_unread_words(spec, span)]):
        pattern = r"\s+".join(map(re.escape, word.split()))
        whole = r"\b" * word[:1].isalnum() + pattern + r"\b" * word[-1:].isalnum()
        if found := list(re.finditer(whole if word else r"\S+\Z", text[:end]))[earlier:]:
            yield region_in(text, span.line, *found[0].span())


def _unread_words(spec: Spec, span: Span) -> Iterator[Word]:
    """Those at which the grammar gave up, or that refer to nothing."""
    _, step = step_at(spec.resolved, span.line, span.in_proposal)
    for phrase in find(step.clause if step else (), Invalid):
        if isinstance(phrase.written, Variable):
            yield f"|{phrase.written.name}|", 0
        elif phrase.kind == "unknown-term":
            yield from ((term.text, 0) for term in find(phrase.written, Term))
    rows = (row for table in spec.written.tables for row in table.rows)
    cells = tuple(entry.cell for row in rows for entry in row.entries if entry.span == span)
    unread: list[Unparsed | UnparsedCell] = [
        *find(step.clause if step else (), Unparsed),
        *find(cells, UnparsedCell),
    ]
    for node in unread:
        yield from [node.fault] if node.fault else ((word, 0) for word in _QUOTED.findall(node.problem)[:1])
    for mistake in (found for found in spec.written.mistakes if found.span == span):
        before = (spec.text_of(span) or "")[: span.column]
        yield from (
            (word, len(re.findall(rf"\b{re.escape(word)}\b", before)))
            for word in _QUOTED.findall(mistake.message)[:1]
        )


def step_at(model: Model, line: int, in_proposal: bool) -> tuple[Algorithm | None, Step | None]:
    """The innermost algorithm that holds a line, and its step there."""

    def holds(span: Span) -> bool:
        return span.in_proposal == in_proposal and span.line <= line <= span.end_line

    algorithm = max((a for a in model.algorithms if holds(a.span)), key=lambda a: a.span.line, default=None)
    steps = algorithm.all_steps() if algorithm else ()
    return algorithm, next((step for step in steps if holds(step.span)), None)


def region_in(text: str, first_line: int, start: int, end: int) -> Region:
    """For two offsets in a text."""

    def position(offset: int) -> tuple[int, int]:
        return first_line + text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1

    return Region(*position(start), *position(end))
