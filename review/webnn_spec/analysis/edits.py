"""Accounts for each changed line: as a part of the model that differs, as other words, or as layout.

It starts from the lines, so that what the parser drops is still an edit.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any, Literal

from webnn_generator.errata.targets import without_articles
from webnn_generator.specs import Spec
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.span import Span
from webnn_spec.analysis.footprints import footprints_of
from webnn_spec.analysis.hunks import Hunk, Text, hunks
from webnn_spec.analysis.parts import Pair, Part, PartKind, Parts, differing_parts, lines_of, parts_of
from webnn_spec.rendering.steps import plain

_CONTEXT_WORDS = 3
_STRUCTURE = re.compile(
    r"(\s|</?(tr|td|th|thead|tbody|table|details|summary|script)\b[^<>]*>|</?(div|p)( algorithm)?>"
    r"|};|partial [\w ]+\{)*"
)
_JAVASCRIPT_TOKEN = re.compile(r"""//.*|(?:'.*?'|".*?"|`[^`]*`)|[\w$]+|[-+*/=<>&|!?%^]+|\n\s*|\S""")
_OPENING = {*"([{,;:=+-*/?", "=>", "&&", "||", "??"}
_CLOSING = {*")]},.:?"}
_NO_NAME = re.compile(r"[^\w#-]+")

Words = tuple[str | None, str | None]


@dataclass(frozen=True)
class Edit:
    """`lines` are changed lines of the head. What is gone has the line that follows it.

    A `reworded` part reads as it did. `structure` is tags and braces around other edits. For prose and
    scripts, `words` has each changed run before and after, and None where that text is not at hand.
    They are names in tags and links if the edit `is_markup` alone.
    """

    kind: PartKind | Literal["script", "reworded", "structure", "layout"]
    lines: tuple[int, ...]
    in_proposal: bool
    section: str
    old: Part | None = None
    new: Part | None = None
    words: tuple[Words, ...] = ()
    is_markup: bool = False

    @property
    def span(self) -> Span:
        return Span(self.lines[0], self.lines[-1], 0, self.in_proposal)

    @property
    def part(self) -> Part | None:
        return self.new or self.old


@lru_cache(maxsize=4)
def edits_between(base: Spec, head: Spec) -> list[Edit]:
    if base is head:
        return []
    parts = _parts_of(base), _parts_of(head)
    pairs = list(differing_parts(*parts))
    files = [_File(base, head, in_proposal) for in_proposal in (False, True)]
    edits = [
        _placed(pair, files, (head if pair.new else base).written)
        for pair in pairs
        if pair.part.kind != "prose"
    ]
    for file in files:
        edits += file.other_edits(parts, pairs)
    if not files[1].new.lines:  # a proposal that only the base has
        edits = [replace(edit, lines=(1,), in_proposal=False) if edit.in_proposal else edit for edit in edits]
    return sorted(edits, key=lambda edit: (edit.in_proposal, edit.lines))


@lru_cache(maxsize=4)
def _parts_of(spec: Spec) -> Parts:
    return parts_of(spec.written)


def operations_at(edit: Edit, base: Spec, head: Spec) -> list[str]:
    """Those that can meet what was edited, as `Interface.member`. For prose, those of its section."""
    found: dict[str, None] = {}
    for part, spec in ((edit.new, head), (edit.old, base)):
        footprints, model = footprints_of(spec).of, spec.written
        if part is None and edit.part:
            continue
        if part and part.kind == "cell":
            found[f"{model.roles.builder}.{part.name}"] = None
        elif part and part.kind in ("idl", "slot"):
            using = (
                name
                for name, own in footprints.items()
                for key in own.idl
                if part.name in (key, key.partition(".")[0])
            )
            found |= dict.fromkeys(using)
        else:
            names = (
                [part.name]
                if part and part.name in model.by_name
                else [a.name for a in model.algorithms if a.section == edit.section and a.kind != "helper"]
            )
            keys = set(map(without_articles, names))
            found |= {name: None for name, own in footprints.items() if not keys.isdisjoint(own.algorithms)}
    return list(found)


class _File:
    def __init__(self, base: Spec, head: Spec, in_proposal: bool) -> None:
        self.old, self.new = Text(base, in_proposal), Text(head, in_proposal)
        self.hunks = list(hunks(self.old, self.new))
        self._changed = {line for hunk in self.hunks for line in hunk.new}
        self._gone = {line: self._place(hunk, line) for hunk in self.hunks for line in hunk.old}
        self.after_deletions = {self._place(hunk, 0) for hunk in self.hunks if not hunk.new}
        self._scripts = [
            {n for s in side.written.scripts if s.span.in_proposal == in_proposal for n in lines_of(s.span)}
            for side in (base, head)
        ]

    def changed_in(self, span: Span) -> tuple[int, ...]:
        return tuple(line for line in lines_of(span) if line in self._changed)

    def gone_from(self, span: Span) -> tuple[int, ...]:
        """Where those of these old lines that were removed would stand now."""
        return tuple(self._gone[line] for line in lines_of(span) if line in self._gone)

    def likely_causes(self, span: Span, *, is_old: bool) -> tuple[int, ...]:
        """The hunks in this span, or else the last one before it, or else the first one."""
        sides = [(hunk.old if is_old else hunk.new, hunk) for hunk in self.hunks]
        inside = [hunk for own, hunk in sides if own.start <= span.end_line + 1 and own.stop >= span.line]
        before = [hunk for own, hunk in sides if own.start < span.line]
        chosen = inside or before[-1:] or self.hunks[:1]
        return tuple(line for hunk in chosen for line in hunk.new or [self._place(hunk, 0)])

    def edit(self, kind: Any, lines: Sequence[int], old: Part | None = None, new: Part | None = None) -> Edit:
        section = self.new.sections[lines[0]] if lines[0] < len(self.new.sections) else ""
        return Edit(kind, tuple(lines), self.new.in_proposal, section, old, new)

    def _place(self, hunk: Hunk, old_line: int) -> int:
        offset = max(old_line - hunk.old.start, 0)
        return max(
            min(hunk.new.start + min(offset, max(len(hunk.new) - 1, 0)), len(self.new.sections) - 1), 1
        )

    def other_edits(self, parts: tuple[Parts, Parts], pairs: list[Pair]) -> Iterator[Edit]:
        """One for every changed line, so a line on which a part differs has two."""
        if not self.hunks:
            return
        differing = [pair.old for pair in pairs], [pair.new for pair in pairs]
        old, new = (self._read_lines(own, edited) for own, edited in zip(parts, differing, strict=True))
        sections = set(self.new.sections)
        for hunk in self.hunks:
            yield from (self.edit("reworded", [n], new=new[n]) for n in hunk.new if n in new)
            runs: dict[tuple[str, bool], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
            for side, (text, lines, read) in enumerate(
                ((self.old, hunk.old, old), (self.new, hunk.new, new))
            ):
                for line in (line for line in lines if line not in read):
                    section = text.sections[line]
                    if section not in sections and hunk.new:  # its id has changed
                        section = self.new.sections[self._gone[line]]
                    runs[section, line in self._scripts[side]][side].append(line)
            for (section, is_script), (before, after) in runs.items():
                edit = self.edit(
                    self._kind_of(section, is_script, before, after), after or [self._gone[before[0]]]
                )
                words, is_markup = _words(self.old.of(before), self.new.of(after), is_script)
                section = (edit.kind == "prose" and self.new.heading_above(edit.lines[0])) or section
                yield replace(edit, section=section, words=words, is_markup=is_markup)
            if not (hunk.new or runs):
                yield self.edit("layout", [self._place(hunk, 0)])

    def _read_lines(self, parts: Parts, differing: list[Part | None]) -> dict[int, Part]:
        """The lines that hold a part of the model, and no prose that has changed."""
        own = [
            part
            for group in parts.values()
            for part in group
            if part.span.in_proposal == self.new.in_proposal
        ]
        read = {line: part for part in reversed(own) if part.kind != "prose" for line in lines_of(part.span)}
        for part in filter(None, differing):
            for line in (
                lines_of(part.span)
                if part.kind == "prose" and part.span.in_proposal == self.new.in_proposal
                else ()
            ):
                read.pop(line, None)
        return read

    def _kind_of(self, section: str, is_script: bool, before: list[int], after: list[int]) -> str:
        old, new = self.old.of(before), self.new.of(after)
        if old is None or new is None:
            is_alike = self.old.section_digest(section) == self.new.section_digest(section)
            has_same_breaks = len(before) == len(after) or not re.search("//|\n", "".join(_code(new or "")))
            if is_alike and (has_same_breaks or not is_script):
                return "layout"
        elif is_script:
            if _code(old) == _code(new):
                return "layout"
        # A comment that is opened or closed here hides or shows lines that did not change.
        elif self.old.shown(before) == self.new.shown(after) and _loose_ends(old) == _loose_ends(new):
            return "layout"
        is_structure = not is_script and all(
            text is not None and _STRUCTURE.fullmatch(text) for text in (old, new)
        )
        return "script" if is_script else "structure" if is_structure else "prose"


def _placed(pair: Pair, files: list[_File], model: Model) -> Edit:
    """On the changed lines that it stands on, or stood on, or else on those that must have caused it."""
    old, new, part, near = pair.old, pair.new, pair.part, pair.new or pair.near
    file = files[(near or part).span.in_proposal]
    lines = file.changed_in(new.span) if new else ()
    if old and old.span.in_proposal == file.new.in_proposal:
        lines += tuple(line for line in file.gone_from(old.span) if not lines or line in file.after_deletions)
    elif near and not lines:  # a proposal has left it out
        lines = file.changed_in(near.span)[:1]
    # As after a `<!--`, it reads otherwise on lines that are as they were.
    around = model.by_name[part.name].span if part.kind == "step" else part.span
    file = files[1] if files[1].hunks and not file.hunks else file
    lines = lines or file.likely_causes(around, is_old=not new)
    return file.edit(part.kind, sorted(set(lines)) or [(near or part).span.line or 1], old, new)


def _loose_ends(text: str) -> list[str]:
    return re.findall("<!--|-->", re.sub("<!--.*?-->", "", text, flags=re.DOTALL))


def _code(text: str) -> list[str]:
    """JavaScript's tokens. A line break is one of them wherever it could end a statement."""
    found = _JAVASCRIPT_TOKEN.findall(text.strip())
    return [
        token.strip() or "\n"
        for before, token, after in zip(["", *found], found, [*found[1:], ""], strict=False)
        if token.strip() or not (before in _OPENING or after in _CLOSING)
    ]


def _words(old: str | None, new: str | None, is_code: bool) -> tuple[tuple[Words, ...], bool]:
    """As a reader sees them. If only markup has changed, its changed names alone, and that it has."""
    before, after = (text and (" ".join(text.split()) if is_code else plain(text)) for text in (old, new))
    if old is None or new is None or before is None or after is None:
        return ((before, after),), False
    if before != after or is_code:
        return _changed_words(before, after), False
    return _changed_words(_NO_NAME.sub(" ", old), _NO_NAME.sub(" ", new), context=0), True


def _changed_words(old: str, new: str, context: int = _CONTEXT_WORDS) -> tuple[Words, ...]:
    before, after = old.split(), new.split()
    groups = SequenceMatcher(None, before, after).get_grouped_opcodes(context)
    return tuple((" ".join(before[g[0][1] : g[-1][2]]), " ".join(after[g[0][3] : g[-1][4]])) for g in groups)
