"""Lookahead for Lark's Earley parser, which by itself predicts every rule at every word.

Leaving out the rules that cannot match changes no result; a test compares the two.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import lark
from lark.grammar import NonTerminal, Rule


class Lookahead:
    """Stands in for the parser's table of predictions. `follow` tells it where the parser is."""

    def __init__(self, parser: lark.Lark) -> None:
        earley: Any = parser.parser.parser
        self._rules: dict[str, list[tuple[Rule, set[str] | None, set[str]]]] = defaultdict(list)
        for rule in parser.rules:
            first: set[str] = set()
            can_be_empty = True
            for symbol in rule.expansion:
                first |= {terminal.name for terminal in earley.FIRST[symbol]}
                if symbol not in earley.NULLABLE:
                    can_be_empty = False
                    break
            needed = {symbol.name for symbol in rule.expansion if symbol.is_term}
            self._rules[rule.origin.name].append((rule, None if can_be_empty else first, needed))
        self._shape: Sequence[str] | None = None
        self._move_to(0)
        earley.predictions = self

    def begin(self, shape: Sequence[str] | None) -> None:
        """With None, every rule is predicted, so that an error can say all that might have followed."""
        self._shape = shape
        self._move_to(0)

    def follow(self, shape: Sequence[str]) -> Iterator[int]:
        for position in range(len(shape)):
            self._move_to(position)
            yield position
        self._move_to(len(shape))

    def _move_to(self, position: int) -> None:
        rest = (self._shape or ())[position:]
        self._next = rest[0] if rest else ""
        self._rest = set(rest)
        self._predicted: set[str] = set()

    def __getitem__(self, symbol: NonTerminal) -> list[Rule]:
        if symbol.name in self._predicted:
            return []
        self._predicted.add(symbol.name)
        return [
            rule
            for rule, first, needed in self._rules[symbol.name]
            if self._shape is None or ((first is None or self._next in first) and needed <= self._rest)
        ]
