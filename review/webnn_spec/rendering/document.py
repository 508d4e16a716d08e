"""What a report says, in no format yet. All of its strings are plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from webnn_generator.sources import Source

# How GitHub annotates a part. Without one, it is in the summary only.
Level = Literal["error", "warning", "notice"] | None
_MOST_NAMED = 8


@dataclass(frozen=True)
class Lines:
    """`file` is the name that messages give a source. `column` counts from 1, and is 0 if it is not known."""

    file: str
    first: int
    last: int = 0
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.first}" + f":{self.column}" * bool(self.column)


@dataclass(frozen=True)
class Listing:
    """Code. Without a `label`, it is only for Markdown, which can fold it."""

    label: str
    language: str
    text: str


@dataclass(frozen=True)
class Entry:
    """One finding, change or disagreement. `noun` counts those for which there is no room.

    Its first line is `place`, `tag`, the `code` that it speaks of, and `title`. Without `shows_place`, the
    place is only for an annotation. `evidence` is laid out in columns. Markdown folds the `listings` under
    `fold`, and gives each `group` a heading.
    """

    title: str
    noun: str = "entry"
    place: Lines | None = None
    shows_place: bool = True
    tag: str = ""
    code: str = ""
    evidence: Sequence[str] = ()
    remarks: Sequence[str] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    listings: Sequence[Listing] = ()
    fold: str = ""
    group: str = ""
    level: Level = None

    @property
    def has_details(self) -> bool:
        return bool(self.evidence or self.remarks or self.facts or self.listings)


@dataclass(frozen=True)
class Notes:
    """Lines under one title. Those that few readers need are `folded`."""

    title: str
    lines: Sequence[str]
    folded: bool = False
    level: Level = None


@dataclass(frozen=True)
class Heading:
    title: str


Part = Entry | Notes | Heading


@dataclass(frozen=True)
class Document:
    """`source` is the file that annotations mark. `remedy` tells a reader how to see what was cut."""

    title: str
    summary: str
    parts: Sequence[Part]
    source: Source | None = None
    remedy: str = "`--format text` prints all of it."


def not_examined(messages: Sequence[str]) -> Notes:
    return Notes("Not examined", messages, level="warning")


def some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
