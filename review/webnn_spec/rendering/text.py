"""A document in a terminal."""

from collections.abc import Iterator

from webnn_spec.rendering.document import Document, Entry, Heading, Notes, Part
from webnn_spec.rendering.terminal import printable


def as_text(document: Document) -> str:
    """The summary comes last, where a terminal shows it."""
    paragraphs: list[list[str]] = []
    was_brief = False
    for part in document.parts:
        is_brief = isinstance(part, Entry) and not part.has_details
        if not (is_brief and was_brief):
            paragraphs.append([])
        paragraphs[-1] += _lines(part)
        was_brief = is_brief
    paragraphs.append([document.summary])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs if lines)


def _lines(part: Part) -> list[str]:
    match part:
        case Heading(title):
            return [f"== {title}"]
        case Notes(title, lines, folded=True):
            return [f"{title}:", *(f"  {line}" for line in lines)] if lines else []
        case Notes(title, lines):
            return [f"{title.lower()}: {line}" for line in lines]
        case Entry():
            start = (part.shows_place and part.place, part.tag, sentence(part))
            return [": ".join(map(str, filter(None, start))), *(f"  {line}" for line in details(part))]


def sentence(entry: Entry) -> str:
    return f"`{entry.code}` {entry.title}" if entry.code else entry.title


def details(entry: Entry) -> Iterator[str]:
    yield from (*entry.evidence, *entry.remarks)
    labelled = {label: [text] for label, text in entry.facts.items()}
    labelled |= {listing.label: listing.text.split("\n") for listing in entry.listings if listing.label}
    margin = max(map(len, labelled), default=0) + 2
    for label, (first, *others) in labelled.items():
        yield f"{label + ':':<{margin}}{first}"
        yield from (" " * margin + line for line in others)
