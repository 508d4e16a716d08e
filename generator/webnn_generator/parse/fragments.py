"""Steps, a cell or IDL members by themselves, as an erratum has them."""

from dataclasses import dataclass
from typing import Any, Literal, cast

from webnn_generator.cache import key_of, remembered, stored
from webnn_generator.problems import UnusableInput
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.span import NOWHERE, Span
from webnn_generator.syntax.storage import from_json, to_json
from webnn_generator.syntax.tables import Entry, UnparsedCell
from webnn_generator.syntax.walk import find


@dataclass(frozen=True)
class Fragment:
    """`place` is the algorithm, the column, or the kind of definition that it is for."""

    kind: Literal["steps", "cell", "members"]
    place: str
    text: str

    def nodes(self) -> tuple[Any, ...]:
        """Raises `UnusableInput` unless all of it has a reading."""
        return remembered(self, lambda: cast(tuple[Any, ...], from_json(self.cache_entry()[1])))

    def cache_entry(self) -> tuple[str, str]:
        key = key_of(self.kind, self.place, self.text)
        return key, stored(key, lambda: to_json(self._parsed()))

    def _parsed(self) -> tuple[Any, ...]:
        # The parsers are slow to import, and the listed errata come parsed.
        from webnn_generator.parse.clauses import parse_steps
        from webnn_generator.parse.idl import parse_idl
        from webnn_generator.parse.passages import Ledger
        from webnn_generator.parse.tables import parse_cell
        from webnn_generator.read.blocks import read_steps

        nodes: Any
        if self.kind == "steps":
            nodes = parse_steps(read_steps(self.text), self.place, Ledger(self.text, NOWHERE))
            problems = [found.problem for found in find(nodes, Unparsed)]
            problems += ['its steps do not start with "1. "'] if self.text and not nodes else []
        elif self.kind == "cell":
            column: Any = self.place
            nodes = (Entry(column, parse_cell(self.text, column)),)
            problems = [found.problem for found in find(nodes, UnparsedCell)]
        else:
            nodes, mistakes, _ = parse_idl(f"{self.place} Owner {{ {self.text} }};", Span(1, 1))
            nodes, problems = nodes and nodes[0].members, [mistake.message for mistake in mistakes]
        if problems:
            raise UnusableInput(problems[0])
        return tuple(nodes)
