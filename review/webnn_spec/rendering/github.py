"""A document as the workflow commands that annotate a file in GitHub Actions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from webnn_generator.sources import path_of
from webnn_spec.rendering.document import Document, Entry, Notes
from webnn_spec.rendering.head_lines import head_lines
from webnn_spec.rendering.terminal import printable
from webnn_spec.rendering.text import details, sentence

# Of each level, GitHub keeps this many of a step's annotations, and drops the others in silence.
MOST_OF_A_LEVEL = 10
# It cuts a message here, without a sign of it.
MOST_CHARACTERS = 4096
_LONGEST_LINE, _LONGEST_TITLE = 1000, 250
_WAS_CUT = "%0A… The summary and the other formats have all of it."


@dataclass(frozen=True)
class Annotation:
    level: Literal["error", "warning", "notice"]
    message: str
    file: str = ""
    line: int = 0
    end_line: int = 0
    title: str = ""

    def __str__(self) -> str:
        """One line, however many the message has."""
        title = _shortened(self.title, _LONGEST_TITLE)
        properties = {"file": self.file, "line": self.line, "endLine": self.end_line, "title": title}
        listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items() if value)
        return f"::{self.level}{' ' * bool(listed)}{listed}::{_fitted(self.message)}"


def as_annotations(document: Document) -> str:
    return "\n".join([*_commands(list(_annotations(document))), printable(document.summary)])


def _annotations(document: Document) -> Iterator[Annotation]:
    source = document.source
    on_head = head_lines(source) if source else int
    for part in document.parts:
        if isinstance(part, Notes) and part.level and part.lines:
            yield Annotation(part.level, "\n".join(part.lines), title=part.title)
        elif isinstance(part, Entry) and part.level:
            message, at = "\n".join([sentence(part), *details(part)]), part.place
            file, first, last = (path_of(at.file, source), at.first, at.last) if at else ("", 0, 0)
            if at and source and at.file == source.name:
                first, last = on_head(first), on_head(last)
            yield Annotation(part.level, message, file, first, last, part.tag or sentence(part))


def _commands(annotations: Sequence[Annotation]) -> list[str]:
    """Of a level that has too many, the last one names those that are left."""
    kept = list(annotations)
    for level in dict.fromkeys(annotation.level for annotation in annotations):
        positions = [n for n, annotation in enumerate(kept) if annotation.level == level]
        if len(positions) > MOST_OF_A_LEVEL:
            left = positions[MOST_OF_A_LEVEL - 1 :]
            lines = (
                f"{a.file}:{a.line}: {a.title}" if a.line else a.title for a in map(kept.__getitem__, left)
            )
            rest = Annotation(level, "\n".join(lines), title=f"{len(left)} more are not annotated")
            kept = [*(annotation for n, annotation in enumerate(kept) if n not in left), rest]
    return list(map(str, kept))


def _fitted(message: str) -> str:
    """Long lines are shortened, and then the last ones are left out."""
    if _length(whole := _data(message)) <= MOST_CHARACTERS:
        return whole
    lines = [_data(_shortened(printable(line), _LONGEST_LINE)) for line in message.split("\n")]
    totals = accumulate(_length(line) + len("%0A") for line in lines)
    kept = sum(total <= MOST_CHARACTERS - len(_WAS_CUT) for total in totals)
    return "%0A".join(lines[:kept]) + _WAS_CUT


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _shortened(line: str, length: int) -> str:
    return line if len(line) <= length else f"{line[:length]}…"


def _data(text: str) -> str:
    return "%0A".join(map(printable, text.replace("%", "%25").split("\n")))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
