"""What reading a draft shows to be wrong with it, before anything is run."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from webnn_generator.core.resolve.variables import bound_names
from webnn_generator.specs import Spec
from webnn_generator.syntax.expressions import Invalid, Variable
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find
from webnn_spec.analysis.errata import Settled
from webnn_spec.analysis.regions import regions_at_fault
from webnn_spec.generation import unread_parts
from webnn_spec.playground.document import Document
from webnn_spec.playground.views import Json
from webnn_spec.rendering.steps import plain


def problems(document: Document, spec: Spec) -> list[Json]:
    unread = ((part.span, part.problem, ()) for part in unread_parts(spec))
    unclosed = (
        (Span(n, n, 0, True), f"this still needs its </{tag}>", (tag,)) for tag, n in document.open_tags
    )
    return [
        {"message": message, **marked(document, spec, span, names)}
        for span, message, names in (*unread, *_unresolved(spec), *_undeclared(spec), *unclosed)
    ]


def marked(document: Document, spec: Spec, span: Span, names: Sequence[str]) -> Json:
    """A place whose `fault` has the columns of the word at fault, and how far `below` it that is."""
    region = next(regions_at_fault(spec, span, names), None)
    at = region and document.extent(spec, region, span.in_proposal)
    fault = {"below": region.line - span.line, "from": at["from"], "to": at["to"]} if region and at else None
    return {"fault": fault, **document.place(span)}


_Problem = tuple[Span, str, Sequence[str]]


def _unresolved(spec: Spec) -> Iterator[_Problem]:
    """Names that stand for nothing."""
    for algorithm, step in (
        (found, step) for found in spec.resolved.algorithms for step in found.all_steps()
    ):
        for phrase in find(step.clause, Invalid):
            if phrase.kind in ("undefined-name", "unknown-term"):
                names = [phrase.written.name] if isinstance(phrase.written, Variable) else []
                meant = "".join(_near_miss(name, bound_names(algorithm)) for name in names)
                yield step.span, plain(phrase.message) + meant, names


def _near_miss(name: str, names: Iterable[str]) -> str:
    return "".join(f"; did you mean {meant}?" for meant in get_close_matches(name, sorted(names), 1))


def _undeclared(spec: Spec) -> Iterator[_Problem]:
    """Headings of methods that the IDL lacks."""
    model = spec.written
    described = {(algorithm.scope, algorithm.title) for algorithm in model.algorithms}
    for algorithm in (algorithm for algorithm in model.algorithms if algorithm.kind == "method"):
        declared = model.index.operations(algorithm.scope)
        if algorithm.title not in declared:
            without_steps = [name for name in declared if (algorithm.scope, name) not in described]
            message = f"the IDL of {algorithm.scope} has no method {algorithm.title}"
            yield algorithm.heading, message + _near_miss(algorithm.title, without_steps), [algorithm.title]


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
