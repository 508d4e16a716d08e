"""Lookahead for Lark's Earley parser, which by itself predicts every rule at every word.

Leaving out the rules that cannot match changes no result; a test compares the two.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import lark
from lark.grammar import Rule, Symbol


class _Symbol(Symbol):
    """There is one of each, so comparing by identity is enough. By name, it takes a third of the time."""

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    def __init__(self, name: str, is_term: bool) -> None:
        self.name = name
        self.is_term = is_term  # type: ignore[misc]


@dataclass(eq=False, slots=True)
class Prediction:
    """What the parser needs of a rule. The sentence must go on with one of each set in `needs`."""

    rule: Rule
    origin: _Symbol
    expansion: list[_Symbol]
    needs: list[frozenset[str]]


class Lookahead:
    """Stands in for the parser's table of predictions. `follow` tells it where the parser is."""

    def __init__(self, parser: lark.Lark) -> None:
        earley: Any = parser.parser.parser
        first = {
            symbol: frozenset(str(t.name) for t in terminals) for symbol, terminals in earley.FIRST.items()
        }
        own = cache(lambda symbol: _Symbol(str(symbol.name), symbol.is_term))
        self._all: dict[str, list[Prediction]] = defaultdict(list)
        self._by_next: dict[tuple[str, str], list[Prediction]] = defaultdict(list)
        for rule in parser.rules:
            required = [symbol for symbol in rule.expansion if symbol not in earley.NULLABLE]
            needs = sorted({first[symbol] for symbol in required[1:]}, key=len)
            prediction = Prediction(rule, own(rule.origin), list(map(own, rule.expansion)), needs)
            self._all[prediction.origin.name].append(prediction)
            leading = rule.expansion[: rule.expansion.index(required[0]) + 1] if required else ()
            for terminal in {name for symbol in leading for name in first[symbol]} if required else [""]:
                self._by_next[prediction.origin.name, terminal].append(prediction)
        earley.TERMINALS, earley.NON_TERMINALS = (
            set(map(own, earley.TERMINALS)),
            set(map(own, earley.NON_TERMINALS)),
        )
        earley.predictions = self
        self.begin(None)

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
        self._next = rest[0] if rest else "$END"
        self._lacks = set(rest[1:]).isdisjoint
        self._predicted: set[str] = set()

    def __getitem__(self, symbol: Symbol) -> list[Prediction]:
        name = symbol.name
        if name in self._predicted:
            return []
        self._predicted.add(name)
        if self._shape is None:
            return self._all[name]
        fitting = self._by_next.get((name, self._next), ())
        can_be_empty = self._by_next.get((name, ""), ())
        return [*can_be_empty, *(found for found in fitting if not any(map(self._lacks, found.needs)))]
