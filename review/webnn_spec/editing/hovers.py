"""Says how a step was read, and what a variable holds."""

import textwrap
from dataclasses import dataclass

from webnn_generator.core import types as t
from webnn_generator.core.resolve.pronouns import resolve_pronouns
from webnn_generator.python.functions import listing
from webnn_generator.python.layout import Layout
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.expressions import Invalid
from webnn_generator.syntax.printer.steps import print_clause
from webnn_generator.syntax.span import Span
from webnn_generator.syntax.walk import find
from webnn_spec.editing.names import Place, setters_of, type_of
from webnn_spec.rendering.steps import plain


@dataclass(frozen=True)
class Hover:
    """`paragraphs` are plain text."""

    paragraphs: list[str]
    python: str = ""


def hover_at(place: Place) -> Hover | None:
    """On a variable in a step, both are told."""
    markup = place.markup
    about = _variable(place, markup[0].strip("|")) if markup and markup["variable"] else []
    step = _step(place)
    return Hover(about + step.paragraphs, step.python) if about or step.paragraphs else None


def _variable(place: Place, name: str) -> list[str]:
    algorithm, _ = place.step_in(place.spec.written)
    if algorithm is None:
        return []
    origins = ["a parameter"] * any(parameter.name == name for parameter in algorithm.parameters)
    if numbers := [step.number for step in setters_of(place, name)]:
        origins.append(f"set in step{'s' * (len(numbers) > 1)} {', '.join(numbers)}")
    if not origins:
        return [f"{name} has no value here."]
    type_ = type_of(place, name)
    said = t.described(type_) if type_ and type_ != t.NEVER else "of no known type"
    return [f"{name} is {said}: {' and '.join(origins)}."]


def _step(place: Place) -> Hover:
    spec = place.spec
    algorithm, _ = place.step_in(spec.corrected.model)
    if algorithm is None:
        return Hover([])

    def is_here(span: Span) -> bool:
        return span.in_proposal == place.in_proposal and span.line <= place.line <= span.end_line

    # An erratum's steps stand on the lines of the step that it points at.
    steps = [step for step in resolve_pronouns(algorithm).all_steps() if is_here(step.span)]
    paragraphs = []
    for step in steps:
        problems = [*(one.problem for one in find(step.clause, Unparsed))]
        problems += [plain(one.message) for one in find(step.clause, Invalid)]
        origin = f", from the erratum {step.erratum}," if step.erratum else ""
        said = (
            f"is not read: {problems[0]}" if problems else f"is read as: {plain(print_clause(step.clause))}"
        )
        paragraphs.append(f"Step {step.number}{origin} {said}")
    unread = (found for found in spec.written.passages if found.kind == "unread" and is_here(found.span))
    paragraphs += dict.fromkeys(f"Not examined: {found.reason}." for found in unread)
    numbers = {step.number for step in steps}
    lines = listing(Layout(spec.core), algorithm.name) if steps else []
    return Hover(paragraphs, textwrap.dedent("\n".join(line.code for line in lines if line.step in numbers)))
