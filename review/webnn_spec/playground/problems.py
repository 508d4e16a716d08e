"""What reading a draft shows to be wrong with it, before anything is run."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from webnn_generator.core.resolve.variables import bound_names
from webnn_generator.specs import Spec
from webnn_generator.syntax.expressions import Expr, Invalid, Term, Variable
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find
from webnn_spec.analysis.errata import Settled
from webnn_spec.generation import unread_parts
from webnn_spec.playground.document import Document
from webnn_spec.playground.views import Json
from webnn_spec.rendering.steps import plain


def problems(document: Document, spec: Spec) -> list[Json]:
    """`fault` has the columns of the word at fault, and how far `below` the first line it is."""
    return [
        {"message": message, "fault": _located(document, span, *fault), **document.place(span)}
        for span, message, fault in (
            *_unread(spec),
            *_unresolved(spec),
            *_undeclared(spec),
            *_unclosed(document),
        )
    ]


_Problem = tuple[Span, str, tuple[str, int]]
_NOWHERE = ("", -1)


def _unread(spec: Spec) -> Iterator[_Problem]:
    return ((part.span, part.problem, part.fault or _NOWHERE) for part in unread_parts(spec))


def _unresolved(spec: Spec) -> Iterator[_Problem]:
    """Names that stand for nothing."""
    for algorithm, step in (
        (found, step) for found in spec.resolved.algorithms for step in found.all_steps()
    ):
        for phrase in find(step.clause, Invalid):
            if phrase.kind in ("undefined-name", "unknown-term"):
                message = plain(phrase.message)
                if isinstance(phrase.written, Variable):
                    message += _near_miss(phrase.written.name, bound_names(algorithm))
                yield step.span, message, _name_in(phrase.written)


def _near_miss(name: str, names: Iterable[str]) -> str:
    return "".join(f"; did you mean {meant}?" for meant in get_close_matches(name, sorted(names), 1))


def _name_in(phrase: Expr | None) -> tuple[str, int]:
    if isinstance(phrase, Variable):
        return f"|{phrase.name}|", 0
    return next(((term.text, 0) for term in find(phrase, Term)), _NOWHERE)


def _undeclared(spec: Spec) -> Iterator[_Problem]:
    """Headings of methods that the IDL lacks."""
    model = spec.written
    described = {(algorithm.scope, algorithm.title) for algorithm in model.algorithms}
    for algorithm in (algorithm for algorithm in model.algorithms if algorithm.kind == "method"):
        declared = model.index.operations(algorithm.scope)
        if algorithm.title not in declared:
            without_steps = [name for name in declared if (algorithm.scope, name) not in described]
            meant = _near_miss(algorithm.title, without_steps)
            last = algorithm.steps[0].span.line - 1 if algorithm.steps else algorithm.span.end_line
            heading = Span(algorithm.span.line, last, 0, algorithm.span.in_proposal)
            message = f"the IDL of {algorithm.scope} has no method {algorithm.title}{meant}"
            yield heading, message, (algorithm.title, 0)


def _unclosed(document: Document) -> Iterator[_Problem]:
    for tag, line in document.open_tags:
        yield Span(line, line, 0, in_proposal=True), f"this still needs its </{tag}>", (tag, 0)


def _located(document: Document, span: Span, word: str, earlier: int) -> Json | None:
    """With no `word`, the fault is that the text ends, and its last word is marked."""
    place = document.place(span)
    text = "\n".join(document.sections[place["section"]].split("\n")[place["line"] - 1 : place["endLine"]])
    pattern = r"\s+".join(map(re.escape, word.split()))
    whole = r"\b" * word[:1].isalnum() + pattern + r"\b" * word[-1:].isalnum() if word else r"\S+(?=\s*\Z)"
    matches = list(re.finditer(whole, text))
    if not 0 <= earlier < len(matches):
        return None
    before = text[: matches[earlier].start()]
    start = _columns(before.rpartition("\n")[2])
    return {"below": before.count("\n"), "from": start, "to": start + _columns(matches[earlier][0])}


def _columns(text: str) -> int:
    """As JavaScript counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def lapsed_errata(document: Document, spec: Settled) -> Iterator[Json]:
    """Those that are switched on and do not apply, each at the edit that has displaced it, if one has."""
    for name, fate in spec.fates.items():
        if fate.state != "applied":
            is_fixed = fate.state == "unneeded"
            lost = "what it corrects has been edited" if fate.edit else "what it corrects is not in this text"
            place = document.place(fate.edit.span) if fate.edit else {}
            yield {
                "id": name,
                "reason": spec.corrected.stale[name] if is_fixed else lost,
                "isFixed": is_fixed,
                **place,
            }
