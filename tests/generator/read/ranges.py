"""Tells what each character of a source became: part of a node, unread, prose or layout."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any, Literal

from webnn_generator.read.links import spell_out_links
from webnn_generator.read.markup import INVISIBLE, plain_lines, scan
from webnn_generator.syntax.actions import Step, Unparsed
from webnn_generator.syntax.document import Model, Passage, Script
from webnn_generator.syntax.idl import Container
from webnn_generator.syntax.tables import Entry, UnparsedCell
from webnn_generator.syntax.walk import holds

Kind = Literal["read", "unread", "prose", "script", "layout"]
Path = tuple[Any, ...]

_MARGINS = re.compile(rf"^[\s{INVISIBLE}]*(?:(?:\d+\.|::?)\s+)?|{INVISIBLE}|\s+$")


@dataclass(frozen=True)
class Range:
    """Code points `start` up to `end` of a line. `path` has the nodes that hold them, outermost first.

    It ends in a `Passage` if they are one, and is empty for the prose between the parts that are read.
    """

    kind: Kind
    start: int
    end: int
    path: Path = ()


class Ranges:
    """`model` is the source as written. For a proposal, it is the pin with that proposal added."""

    def __init__(self, source: str, model: Model, *, is_proposal: bool = False) -> None:
        self._written = plain_lines(source).split("\n")
        self._scanned = spell_out_links(scan(source).text, model.index.enums).split("\n")
        self._paths: dict[int, list[Path]] = defaultdict(list)
        for path in _paths(model):
            if (span := path[-1].span).in_proposal == is_proposal:
                for line in range(span.line, span.end_line + 1):
                    self._paths[line].append(path)

    def on(self, line: int) -> list[Range]:
        """In order, and together all of the line, which counts from 1."""
        written, scanned = self._written[line - 1], self._scanned[line - 1]
        owners: list[Path | None] = [()] * len(scanned)
        for path in self._paths[line]:
            node = path[-1]
            start = node.span.column if node.span.line == line else 0
            is_cut = isinstance(node, Passage) and node.span.end_line == line
            for column in range(start, min(node.end_column, len(scanned)) if is_cut else len(scanned)):
                owners[column] = (*(owners[column] or ()), node) if isinstance(node, Passage) else path
        for margin in _MARGINS.finditer(scanned):
            owners[margin.start() : margin.end()] = [None] * len(margin[0])
        ranges, start = [], 0
        for _, run in groupby(_as_written(owners, scanned, written), lambda path: path and [*map(id, path)]):
            owner, *others = run
            ranges.append(Range(_kind(owner), start, start := start + 1 + len(others), owner or ()))
        return ranges


def _paths(model: Model) -> Iterator[Path]:
    """Each after those that hold it, and after those to its left."""
    for block in model.idl:
        yield (block,)
        for definition in block.definitions:
            yield block, definition
            members = definition.members if isinstance(definition, Container) else ()
            yield from ((block, definition, member) for member in members)
    for algorithm in model.algorithms:
        yield from ((algorithm,), *((algorithm, step) for step in algorithm.all_steps()))
    for table in model.tables:
        yield (table,)
        for row in table.rows:
            yield from ((table, row), *((table, row, entry) for entry in row.entries))
    yield from ((node,) for node in (*model.pair_tables, *model.slots, *model.scripts, *model.passages))


def _as_written(owners: list[Path | None], scanned: str, written: str) -> list[Path | None]:
    """Scanning hides comments, expands tabs and escapes signs, so columns differ."""
    if scanned == written:
        return owners
    moved: list[Path | None] = []
    for change, start, _, first, end in SequenceMatcher(None, scanned, written, autojunk=False).get_opcodes():
        count = end - first
        moved += (
            owners[start : start + count] if change == "equal" else (owners[start:] or [None])[:1] * count
        )
    return moved


def _kind(path: Path | None) -> Kind:
    if not path:
        return "layout" if path is None else "prose"
    match path[-1]:
        case Passage(kind):
            return kind
        case Script():
            return "script"
        case Entry(cell=UnparsedCell()):
            return "unread"
        case Step() as step if holds(step, Unparsed):
            return "unread"
    return "read"
