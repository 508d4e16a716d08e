"""Keeps account of the words that reach no node, and finds where they stand in the source."""

import html
import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from webnn_generator.read.markup import INVISIBLE
from webnn_generator.read.text import DFN_MARK, Block
from webnn_generator.syntax.digests import digest
from webnn_generator.syntax.document import Passage
from webnn_generator.syntax.span import Span

PROSE = ""

_WORD = re.compile(rf"\w+|[^\s{INVISIBLE}]")
_MARKUP = re.compile(r"<[^<>]*>|\A\s*(\d+\.|::?)\s")
_DFN = re.compile(r"<dfn\b.*?</dfn>", re.DOTALL)
_WRITTEN = re.compile(rf"&#?\w+;|{_WORD.pattern}")

Point = tuple[int, int]  # a line and a column


class Skipped(NamedTuple):
    """Words that reach no node. The offsets count in a text whose words are set apart by single spaces."""

    reason: str
    start: int = 0
    end: int | None = None


class Ledger:
    """The passages of one text, whose first line stands `at`. Lines given to it count from 1 in that text."""

    def __init__(self, text: str, at: Span) -> None:
        self._text, self.at = text, at
        self.passages: list[Passage] = []

    @cached_property
    def lines(self) -> list[str]:
        return self._text.split("\n")

    def span(self, line: int, end_line: int, column: int = 0) -> Span:
        before = self.at.line - 1
        return Span(before + line, before + end_line, column, self.at.in_proposal)

    def add(self, reason: str, words: str, start: Point, end: Point) -> None:
        name = digest(" ".join(_WORD.findall(DFN_MARK.sub("", words))))
        span = self.span(start[0], end[0], start[1])
        self.passages.append(Passage("unread" if reason else "prose", name, reason, end[1], span))

    def skip_lines(self, reason: str, line: int, end_line: int) -> None:
        words = "\n".join(self.lines[line - 1 : end_line])
        self.add(reason, words, (line, 0), (end_line, len(words.rpartition("\n")[2])))

    def skip(self, block: Block, parts: Iterable[Skipped], markup: str = "") -> None:
        """Words that cannot be found in the source, as in an element that HTML moved, get all its lines.

        `markup` is what the words come with, if a change of that counts too.
        """
        if not (parts := list(parts)):
            return
        text = " ".join(block.text.split())
        found = self._places(text, block)
        last_line = "".join(self.lines[block.end_line - 1 : block.end_line])
        for reason, start, end in parts:
            words = markup + text[start:end]
            if DFN_MARK.search(words):
                words += "".join(_DFN.findall("\n".join(self.lines[block.line - 1 : block.end_line])))
            first, last = (bisect_left(found, (at,)) for at in (start, len(text) if end is None else end))
            if first < last:
                self.add(reason, words, found[first][1], found[last - 1][2])
            else:
                self.add(reason, words, (block.line, 0), (block.end_line, len(last_line)))

    def _places(self, text: str, block: Block) -> list[tuple[int, Point, Point]]:
        """Each word's offset, start and end. The nth use of a word in the text is its nth in the source."""
        source = "\n".join(self.lines[block.line - 1 : block.end_line])
        for tags in (_DFN, _MARKUP) if DFN_MARK.search(text) else (_MARKUP,):
            source = tags.sub(lambda found: re.sub(".", " ", found[0]), source)
        uses: dict[str, deque[tuple[Point, Point]]] = defaultdict(deque)
        for number, line in enumerate(source.split("\n"), block.line):
            for word in _WRITTEN.finditer(line):
                uses[html.unescape(word[0])].append(((number, word.start()), (number, word.end())))
        return [(word.start(), *uses[word[0]].popleft()) for word in _WORD.finditer(text) if uses[word[0]]]
