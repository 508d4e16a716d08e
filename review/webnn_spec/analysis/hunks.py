"""The lines in which two texts differ. Of the pin's text only digests are stored, and they are enough."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import groupby
from typing import Any

from webnn_generator.pin import generated_text
from webnn_generator.read.markup import INVISIBLE, scan
from webnn_generator.specs import Spec, pinned_model
from webnn_generator.syntax.digests import digest
from webnn_generator.syntax.span import Span

DIGESTS_FILE = "lines.json"
EDITS = ("replace", "delete", "insert")  # as difflib calls them


@dataclass(frozen=True)
class Hunk:
    """The `old` lines have become the `new` ones. An empty range starts at the line that follows."""

    old: range
    new: range


class Text:
    """A spec's own file, or the proposal that is added to it. `lines` is None if only digests are at hand."""

    def __init__(self, spec: Spec, in_proposal: bool) -> None:
        self.in_proposal, self.lines = in_proposal, spec.lines(in_proposal)
        self._model = spec.written
        self._is_pin = self.lines is None and (spec.is_proposal or spec.written is pinned_model())

    @cached_property
    def digests(self) -> list[str]:
        return _stored()["lines"].split() if self._is_pin else list(map(digest, self.lines or ()))

    @cached_property
    def sections(self) -> list[str]:
        """The id of each line's section. Lines count from 1."""
        ids = [""] * (len(self.digests if self.lines is None else self.lines) + 1)
        for section in (pinned_model() if self._is_pin else self._model).sections:
            if section.span.in_proposal == self.in_proposal:
                ids[section.span.line :] = [section.id] * (len(ids) - section.span.line)
        return ids

    def of(self, numbers: Iterable[int]) -> str | None:
        numbers = list(numbers)
        return (
            None if self.lines is None and numbers else "\n".join((self.lines or ())[n - 1] for n in numbers)
        )

    def heading_above(self, line: int) -> str:
        """The id of an HTML heading above a line in its section. Only Markdown's headings start one."""
        start = self.sections.index(self.sections[line], 1)
        ids = re.findall(r"<h[2-6]\b[^<>]*\bid=[\"']?([\w-]+)", self.of(range(start, line + 1)) or "")
        return str(ids[-1]) if ids else ""

    def shown(self, numbers: Iterable[int]) -> list[str]:
        """The tokens of these lines that are outside HTML comments."""
        return tokens("\n".join(self._without_comments[number - 1] for number in numbers))

    @cached_property
    def _without_comments(self) -> list[str]:
        """The scanner knows where `<!--` is only code. It hides more than comments, so it only confirms."""
        text = "\n".join(self.lines or ())
        scanned = scan(text).text.replace(INVISIBLE, "").split("\n")

        def hidden(comment: re.Match[str]) -> str:
            is_code = "<!--" in html.unescape(scanned[text.count("\n", 0, comment.start())])
            return comment[0] if is_code else "\n" * comment[0].count("\n")

        return re.sub(r"<!--.*?-->", hidden, text, flags=re.DOTALL).split("\n")

    def section_digest(self, section: str) -> str | None:
        """It does not depend on layout."""
        text = self.of(n for n, own in enumerate(self.sections) if n and own == section)
        return _stored()["sections"].get(section) if text is None else digest(" ".join(tokens(text)))

    def span(self, line: int, end_line: int) -> Span:
        return Span(line, end_line, 0, self.in_proposal)


def tokens(text: str) -> list[str]:
    """Two texts with the same tokens differ only in layout."""
    return re.findall(r"\w+|\S", text)


def stored_digests(spec: Spec) -> str:
    """What a generated package keeps of its text."""
    text = Text(spec, in_proposal=False)
    sections = {name: text.section_digest(name) for name in dict.fromkeys(text.sections[1:])}
    return json.dumps({"lines": " ".join(text.digests), "sections": sections}, indent=0) + "\n"


@cache
def _stored() -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(generated_text(DIGESTS_FILE))
    return stored


def hunks(old: Text, new: Text) -> Iterator[Hunk]:
    """Sections are paired first, so that a hunk never pairs lines that only look alike."""
    if old.lines is not None and new.lines is not None:
        before, after = old.lines, new.lines
    elif old.digests and new.digests:
        before, after = old.digests, new.digests
    else:
        return
    starts = [_section_starts(text) for text in (old, new)]
    names = [[text.sections[line] for line in own[:-1]] for text, own in zip((old, new), starts, strict=True)]
    for verb, i, i_end, j, j_end in SequenceMatcher(None, names[0], names[1], autojunk=False).get_opcodes():
        runs = [(i + n, i + n + 1, j + n, j + n + 1) for n in range(i_end - i)]
        for a, a_end, b, b_end in [(i, i_end, j, j_end)] if verb in EDITS else runs:
            yield from _differing(
                before, after, range(starts[0][a], starts[0][a_end]), range(starts[1][b], starts[1][b_end])
            )


def _section_starts(text: Text) -> list[int]:
    """And last, the line after the end."""
    runs = groupby(range(1, len(text.sections)), key=text.sections.__getitem__)
    return [*(next(lines) for _, lines in runs), len(text.sections)]


def _differing(before: Sequence[str], after: Sequence[str], old: range, new: range) -> Iterator[Hunk]:
    a, b = before[old.start - 1 : old.stop - 1], after[new.start - 1 : new.stop - 1]
    for verb, i, i_end, j, j_end in SequenceMatcher(None, a, b).get_opcodes() if a != b else ():
        if verb in EDITS:
            yield Hunk(range(old.start + i, old.start + i_end), range(new.start + j, new.start + j_end))
