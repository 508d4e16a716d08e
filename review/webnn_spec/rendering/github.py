"""The workflow commands that annotate a file in GitHub Actions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from webnn_spec.rendering.terminal import printable

# Of each level, GitHub keeps this many of a step's annotations, and drops the others in silence.
MOST_OF_A_LEVEL = 10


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
        properties = {"file": self.file, "line": self.line, "endLine": self.end_line, "title": self.title}
        listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items() if value)
        return f"::{self.level}{' ' * bool(listed)}{listed}::{_data(self.message)}"


def commands(annotations: Sequence[Annotation]) -> list[str]:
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


def gap_annotations(messages: Sequence[str]) -> list[Annotation]:
    return [Annotation("warning", "\n".join(messages), title="Not examined")] * bool(messages)


def _data(text: str) -> str:
    return "%0A".join(map(printable, text.replace("%", "%25").split("\n")))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
