"""A document in GitHub Flavored Markdown, short enough for a comment."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from webnn_spec.rendering.document import Document, Entry, Heading, Notes
from webnn_spec.rendering.terminal import counted, printable

# GitHub takes 65,536 characters in a comment.
MAX_CHARACTERS = 60_000
_FEW = 10
_SYNTAX = re.compile(r"[\\`*_{}\[\]<>|~&!$#+=-]|(?<=\d)[.)](?= )")
# GitHub links a mention, an issue number or an address even when its punctuation is escaped.
_LINKED = re.compile(r"(?<=@)(?=\w)|(?<=#)(?=\d)|(?<=:)(?=//)|(?<=www)(?=\.)|(?<=GH-)(?=\d)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


@dataclass(frozen=True)
class _Block:
    """A part of a report, in `short` and, where there is room, in `full`. `noun` counts it if left out."""

    short: str
    full: str = ""
    noun: str = ""


def as_markdown(document: Document) -> str:
    blocks = [_Block(f"## {escape(document.title)}\n\n{escape(document.summary)}")]
    level, group = "###", ""
    for part in document.parts:
        match part:
            case Heading(title):
                blocks.append(_Block(f"### {escape(title)}"))
                level = "####"
            case Notes() if part.lines:
                blocks.append(_notes(part))
            case Entry():
                heading = f"{level} {escape(part.group)}\n\n" * (part.group not in ("", group))
                blocks.append(_entry(part, heading))
                group = part.group
    return _fitted(blocks, document.remedy)


def _entry(entry: Entry, heading: str) -> _Block:
    place = code(str(entry.place)) if entry.place and entry.shows_place else ""
    start = " ".join(filter(None, (place, escape(entry.tag))))
    sentence = f"{code(entry.code)} {escape(entry.title)}" if entry.code else escape(entry.title)
    short = f"{heading}- {start}{': ' * bool(start)}{sentence}"
    if not entry.has_details:
        return _Block(short, noun=entry.noun)
    listings = "\n\n".join(fenced(listing.text, listing.language) for listing in entry.listings)
    parts = [
        f"**{start}:** {sentence}" if start else f"**{sentence}**",
        fenced("\n".join(entry.evidence)) if entry.evidence else "",
        _bullets(map(escape, entry.remarks)),
        _bullets(f"**{escape(label)}:** {escape(text)}" for label, text in entry.facts.items()),
        details(entry.fold, listings) if entry.fold and listings else listings,
    ]
    return _Block(short, heading + "\n\n".join(filter(None, parts)), entry.noun)


def _notes(notes: Notes) -> _Block:
    if notes.folded:
        summary = f"{notes.title} ({len(notes.lines)})"
        return _Block(escape(summary), details(summary, fenced("\n".join(notes.lines))))
    start = f"**{escape(notes.title)}**\n\n{_bullets(map(escape, notes.lines[:_FEW]))}"
    if not (rest := notes.lines[_FEW:]):
        return _Block(start)
    more = f"and {len(rest)} more"
    return _Block(f"{start}\n- {more}", f"{start}\n\n{details(more, _bullets(map(escape, rest)))}")


def _fitted(blocks: Sequence[_Block], remedy: str) -> str:
    """Text that fits in a comment. Every block is shown before any is shown in full, the first first."""
    room, texts = MAX_CHARACTERS, []
    for block in blocks:
        if len(block.short) > room:
            break
        texts.append(block.short)
        room -= len(block.short) + 2
    shortened = 0
    for position, block in enumerate(blocks[: len(texts)]):
        if block.full and not shortened and (extra := len(block.full) - len(block.short)) <= room:
            texts[position], room = block.full, room - extra
        else:
            shortened += bool(block.full)
    if left_out := blocks[len(texts) :]:
        nouns = Counter(block.noun or "other part" for block in left_out)
        listed = " and ".join(counted(count, noun) for noun, count in nouns.items())
        texts.append(f"There is no room for {listed}. {remedy}")
    elif shortened:
        texts.append(f"There is no room for the details of the last {shortened}. {remedy}")
    return "\n\n".join(texts)


def _bullets(items: Iterable[str]) -> str:
    """`items` are Markdown."""
    return "\n".join(f"- {item}" for item in items)


def escape(text: str) -> str:
    """Text that shows as it is, on one line, also in a table cell."""
    return _SYNTAX.sub(r"\\\g<0>", _LINKED.sub(_WORD_JOINER, printable(text).strip()))


def code(text: str) -> str:
    """A code span. In a table cell, its bars still need a backslash."""
    line = printable(text) or " "
    fence = "`" * (_longest_run(line) + 1)
    padding = " " * (line[0] in "` " or line[-1] in "` ")
    return f"{fence}{padding}{line}{padding}{fence}"


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_run(text) + 1)
    return "\n".join([fence + language, *map(printable, text.split("\n")), fence])


def details(summary: str, body: str) -> str:
    """A folded block. `summary` is plain text, and `body` is Markdown."""
    title = html.escape(_LINKED.sub(_WORD_JOINER, printable(summary)))
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
