"""Writes the corrections of a spec's errata into its source, and touches nothing else."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

from webnn_generator.errata.targets import Match
from webnn_generator.problems import UnusableInput
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.tables import Entry
from webnn_generator.syntax.walk import find

LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_STEP_MARKER = re.compile(r"\s*(?:\d+\.|::|<dd>)\s*")
_CLOSING_TAGS = re.compile(r"(?:\s*</(?:details|div|dl|dd)>)*\s*\Z")
_CELL = re.compile(r"<td\b[^>]*>\s*(.*?)\s*(?=</?t[dr]\b|</table)", re.DOTALL)
_IDL_TOKEN = re.compile(r"(?:\w+|\S)\s*")
_TABLE_LINK = re.compile(r"(?<=\]\(#)[\w-]+(?=\))")
_VERB_ORDER = ("follow", "precede", "replace", "delete")


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    text: str


def corrected_text(text: str, model: Model, matches: tuple[Match, ...], others: Sequence[Edit] = ()) -> str:
    """`model` is the parsed `text`, and `matches` point into it."""
    editor = _Editor(text, model)
    # At one place, what follows an inner step comes first, then what follows its parent.
    in_order = sorted(matches, key=lambda m: (_VERB_ORDER.index(m.change.verb), -m.target.span.column))
    edits = [*(edit for match in in_order for edit in editor.edits(match)), *others]
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        if edit.start >= done:  # else it lies in a step that another erratum removes
            pieces += [text[done : edit.start], edit.text]
            done = edit.end
    return "".join([*pieces, text[done:]])


class _Editor:
    def __init__(self, text: str, model: Model) -> None:
        self._text, self._model = text, model
        self._lines: list[str] = LINE.findall(text)
        self._offsets = [0, *accumulate(map(len, self._lines))]

    def edits(self, match: Match) -> list[Edit]:
        if isinstance(match.target, Step):
            return self._step(match, match.target)
        return [self._cell(match, match.target) if isinstance(match.target, Entry) else self._member(match)]

    def _step(self, match: Match, step: Step) -> list[Edit]:
        start, head = self._offsets[step.span.line - 1], self._lines[step.span.line - 1]
        end = self._end_of_line(self._last_line(step, match.algorithm))
        newline, indent = self._newline(step.span.line), head[: len(head) - len(head.lstrip())]
        lines = self._relinked(match.change.text, step).strip("\n").split("\n")

        def below(new: list[str]) -> str:
            return "".join(newline + indent + line for line in new)

        match match.change.verb:
            case "precede":
                return [Edit(start, start, "".join(indent + line + newline for line in lines))]
            case "follow":
                return [Edit(end, end, below(lines))]
            case "delete":
                is_bare = self._text.startswith(newline, end)
                return [Edit(start, end + len(newline) * is_bare, "")]
        marker = _STEP_MARKER.match(head)
        first = start + (marker.end() if marker else len(indent))
        second = next((n for n, line in enumerate(lines) if n and line[:1].isdigit()), len(lines))
        own = _STEP_MARKER.sub("", lines[0], count=1) + below(lines[1:second])
        own_end = end if match.correction[0].substeps else self._end_of_line(step.span.end_line)
        return [Edit(first, own_end, own), Edit(end, end, below(lines[second:]))]

    def _last_line(self, step: Step, algorithm: str) -> int:
        """Where a step ends, with its substeps and the notes that are indented under it."""
        last = max(inner.span.end_line for inner in find(step, Step))
        owner = self._model.by_name[algorithm]
        starts = sorted(other.span.line for other in owner.all_steps())
        following = starts[bisect_right(starts, last) :]
        for number in range(last + 1, following[0] if following else owner.span.end_line):
            line = self._lines[number - 1].expandtabs(4)
            if line.strip():
                if len(line) - len(line.lstrip()) <= step.span.column:
                    break
                last = number
        return last

    def _end_of_line(self, number: int) -> int:
        """Before the line break, and before any tag that closes the algorithm on the line of a step."""
        line = self._lines[number - 1].rstrip("\r\n")
        closing = _CLOSING_TAGS.search(line)
        is_shared = closing and closing[0].strip() and line[: closing.start()].strip()
        return self._offsets[number - 1] + (closing.start() if closing and is_shared else len(line))

    def _newline(self, number: int) -> str:
        line = self._lines[number - 1]
        return line[len(line.rstrip("\r\n")) :] or "\n"

    def _relinked(self, correction: str, step: Step) -> str:
        """A table may have another id in this revision than in the one that the erratum was written for."""
        written = self._text[self._offsets[step.span.line - 1] : self._offsets[step.span.end_line]]
        link = _TABLE_LINK.search(written)
        ids = {table.id for table in self._model.tables}
        return _TABLE_LINK.sub(lambda own: link[0] if link and own[0] not in ids else own[0], correction)

    def _cell(self, match: Match, entry: Entry) -> Edit:
        table = self._model.table_for(match.change.table)
        row = table.row(match.change.row) if table else None
        assert row
        cells = _CELL.finditer(self._text, self._offsets[row.span.line - 1])
        position = next(n for n, other in enumerate(row.entries, 1) if other is entry)
        for number, cell in enumerate(cells):
            if number == position:
                return Edit(*cell.span(1), match.change.text)
        raise UnusableInput(f"erratum {match.erratum.id}: its cell is not written as <td>")

    def _member(self, match: Match) -> Edit:
        span, text = match.target.span, match.change.text.strip()
        line = self._lines[span.line - 1]
        column = next(n for n in range(len(line)) if len(line[:n].expandtabs(4)) >= span.column)
        start = self._offsets[span.line - 1] + column
        end = self._text.index(";", max(start, self._offsets[span.end_line - 1])) + 1
        line_break = self._newline(span.line) + line[: len(line) - len(line.lstrip())]
        match match.change.verb:
            case "precede":
                return Edit(start, start, text + line_break)
            case "follow":
                return Edit(end, end, line_break + text)
            case "delete":
                return Edit(start - len(line_break) * self._text.endswith(line_break, 0, start), end, "")
        return Edit(start, end, _in_old_layout(self._text[start:end], text))


def _in_old_layout(old: str, new: str) -> str:
    """The new tokens, with the line breaks that followed those that stay."""
    before, after = _IDL_TOKEN.findall(old), _IDL_TOKEN.findall(new)
    matcher = SequenceMatcher(None, [t.strip() for t in before], [t.strip() for t in after], autojunk=False)
    for old_start, new_start, size in matcher.get_matching_blocks():
        for offset in range(size):
            if "\n" in before[old_start + offset]:
                after[new_start + offset] = before[old_start + offset]
    return "".join(after)
