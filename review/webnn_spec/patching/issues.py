"""An erratum as an issue for the spec's repository."""

from collections.abc import Iterator

from webnn_generator.errata.erratum import Erratum
from webnn_generator.specs import Spec
from webnn_spec.analysis.evidence import erratum_sentence
from webnn_spec.patching.evidence import difference, difference_of_words, given_by, place_of
from webnn_spec.patching.messages import subject
from webnn_spec.rendering.javascript import as_javascript
from webnn_spec.rendering.markdown import escape, fenced


def as_issue(spec: Spec, erratum: Erratum) -> str:
    """Markdown. Its first line is the title."""
    return "\n\n".join(_paragraphs(spec, erratum))


def _paragraphs(spec: Spec, erratum: Erratum) -> Iterator[str]:
    yield f"# {subject(erratum)}"  # GitHub does not read a title as Markdown
    yield escape(erratum.reason)
    if erratum.upstream:
        yield f"Already reported: {', '.join(f'#{number}' for number in erratum.upstream)}."
    if witness := erratum.witness:
        yield "## A call that shows it"
        yield fenced(as_javascript({key: witness[key] for key in witness if key != "expect"}), "js")
        wrong, right = (given_by(one, witness) for one in (spec.without_erratum(erratum.id), spec))
        lines = [f"As written: {wrong}", f"Corrected: {right}", erratum_sentence(erratum.id)]
        yield "\n".join(f"- {escape(line)}" for line in lines)
    yield "## The text and its correction"
    for match in spec.matches_of(erratum.id):
        yield f"{escape(place_of(match))} (line {match.target.span.line}):"
        yield fenced(difference(spec, match), "diff")
    for change in (change for change in erratum.changes if change.section):
        yield f"In the section {escape(change.section)}:"
        yield fenced(difference_of_words(change), "diff")
    if erratum.to_discuss:
        yield "## For the group to decide"
        yield escape(erratum.to_discuss)
