"""Finds the words that an editorial erratum corrects in prose, markup or JavaScript."""

import re
from collections.abc import Iterator
from itertools import accumulate

from webnn_generator.errata.erratum import Change, Erratum
from webnn_generator.errata.targets import ALREADY_CORRECTED, Mismatch
from webnn_generator.syntax.document import Model
from webnn_spec.patching.edits import LINE, Edit


def word_edits(erratum: Erratum, text: str, model: Model) -> list[Edit]:
    """`model` is the parsed `text`. Raises `Mismatch`."""
    offsets = [0, *accumulate(map(len, LINE.findall(text)))]
    edits: list[Edit] = []
    for change in (change for change in erratum.changes if change.section):
        span = next((found.span for found in model.sections if found.id == change.section), None)
        if span is None:
            raise Mismatch(f"there is no section #{change.section}")
        edits += _edits(change, text, offsets[span.line - 1], offsets[span.end_line])
    return edits


def _edits(change: Change, text: str, start: int, end: int) -> Iterator[Edit]:
    newline = re.compile(r"\r\n?|\n|\Z").search(text, start)
    words, new = change.digest, change.text.replace("\n", newline[0] if newline else "\n")
    new = {"precede": new + words, "follow": words + new}.get(change.verb, new)
    pattern = re.escape(words) + (f".*?{re.escape(change.through)}" if change.through else "")
    found = list(re.compile(pattern, re.DOTALL).finditer(text, start, end))
    if new and new in text[start:end] and (words in new or not found):
        raise Mismatch(ALREADY_CORRECTED)
    found = found[change.nth - 1 : change.nth] if change.nth else found
    if not found or (len(found) > 1 and not change.every):
        raise Mismatch(f"#{change.section} has {words!r} {len(found)} times")
    return (Edit(*place.span(), new) for place in found)
