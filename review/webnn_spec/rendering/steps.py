"""Steps and phrases as a reader of the rendered spec sees them."""

import html
import re

from webnn_generator.specs import Spec
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.expressions import Expr
from webnn_generator.syntax.printer.expressions import print_expression
from webnn_generator.syntax.printer.steps import print_clause

_MARKUP = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^\s*(?:\d+\.|::?)\s+", ""),
        (r"(?<![/{\\])\[\[!?([A-Z][\w.-]*)\]\]", r"[\1]"),
        (r"`([^`]*)`", r"\1"),
        (r"\[=(?:[^=|\]]*\||[^=/\]]*/)?([^=\]]*)=\]", r"\1"),
        (r"\{\{(?:[^{}/]*/)?([^{}]*)\}\}", r"\1"),
        (r"\[([^\[\]]*)\]\(#[\w-]*\)", r"\1"),
        (r"\|(\w+)\|", r"\1"),
        (r"<sup>(-?\w+)</sup>", r"^\1"),
        (r"<sup>(.*?)</sup>", r"^(\1)"),
        (r"</?[a-z][^<>]*>", ""),
    ]
]


def plain(markup: str) -> str:
    """Bikeshed source on one line, without its links."""
    text = " ".join(markup.split())
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return html.unescape(text)


def phrase(node: Expr) -> str:
    return plain(print_expression(node))


def step_text(spec: Spec, algorithm: str, number: str) -> str:
    """The step's own words if the source is at hand, and otherwise what the model holds of it."""
    found = spec.corrected.model.by_name.get(algorithm)
    step: Step | None = found.step(number) if found else None
    if step is None:
        return ""
    return plain((not step.erratum and spec.text_of(step.span)) or print_clause(step.clause))


def written_text(spec: Spec, algorithm: str, number: str) -> str:
    """As `step_text`, but what an editor finds in the source where an erratum replaces the step."""
    found = spec.written.by_name.get(algorithm)
    step = found.step(number) if found else None
    added = None if step else spec.corrected.model.by_name[algorithm].step(number)
    text = plain((step and spec.text_of(step.span)) or "") or step_text(spec, algorithm, number)
    return f"(added by our erratum {added.erratum}) {text}" if added and added.erratum else text
