"""Lookahead for Lark's Earley parser, which by itself predicts every rule at every word.

Leaving out the rules that cannot match changes no result; a test compares the two.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import lark
from lark.common import LexerConf, ParserConf
from lark.grammar import Rule, Symbol
from lark.parsers.earley import Parser

_EMPTY = ""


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
    needs: Sequence[set[str]] = ()


class LookaheadParser:
    """Stands in for the lexer and the table of predictions of a Lark parser that has no rules of its own.

    Lark takes longer to analyse the rules than to parse a section.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        symbols = {one.name: one.is_term for rule in rules for one in (rule.origin, *rule.expansion)}
        own = {name: _Symbol(name, is_term) for name, is_term in symbols.items()}
        predictions = [
            Prediction(rule, own[rule.origin.name], [own[one.name] for one in rule.expansion])
            for rule in rules
        ]
        first = _first_words(own.values(), predictions)
        self._all: dict[str, list[Prediction]] = defaultdict(list)
        self._by_next: dict[tuple[str, str], list[Prediction]] = defaultdict(list)
        for prediction in predictions:
            required = [first[symbol] for symbol in prediction.expansion if _EMPTY not in first[symbol]]
            prediction.needs = sorted(required[1:], key=len)
            self._all[prediction.origin.name].append(prediction)
            for terminal in _starts(prediction.expansion, first) if required else [_EMPTY]:
                self._by_next[prediction.origin.name, terminal].append(prediction)
        parser: Any = Parser
        self._earley = parser(
            LexerConf([], re),
            ParserConf([], {}, []),
            lambda terminal, token: terminal.name == token.type,
            tree_class=None,
            ordered_sets=False,
        )
        self._earley.TERMINALS = {symbol for symbol in own.values() if symbol.is_term}
        self._earley.NON_TERMINALS = set(own.values()) - self._earley.TERMINALS
        self._earley.predictions = self

    def forest(self, start: str, shape: Sequence[str], look_ahead: bool) -> Any:
        """Without `look_ahead` every rule is predicted, so that an error can say all that might follow."""
        self._shape, self._looks_ahead = shape, look_ahead
        self._move_to(0)
        return self._earley.parse(self, start)

    def lex(self, _expected: object) -> Iterator[lark.Token]:
        """Each token's value is its position, so that one tree serves every sentence of a shape."""
        for position, terminal in enumerate(self._shape):
            self._move_to(position)
            yield lark.Token(terminal, str(position))
        self._move_to(len(self._shape))

    def _move_to(self, position: int) -> None:
        rest = self._shape[position:]
        self._next = rest[0] if rest else "$END"
        self._lacks = set(rest[1:]).isdisjoint
        self._predicted: set[str] = set()

    def __getitem__(self, symbol: Symbol) -> list[Prediction]:
        name = symbol.name
        if name in self._predicted:
            return []
        self._predicted.add(name)
        if not self._looks_ahead:
            return self._all[name]
        fitting = self._by_next.get((name, self._next), ())
        can_be_empty = self._by_next.get((name, _EMPTY), ())
        return [*can_be_empty, *(found for found in fitting if not any(map(self._lacks, found.needs)))]


def _first_words(symbols: Iterable[_Symbol], rules: Sequence[Prediction]) -> dict[_Symbol, set[str]]:
    """The terminals that each symbol can start with, and `_EMPTY` if it can have none."""
    first = {symbol: {symbol.name} if symbol.is_term else set() for symbol in symbols}
    known = 0
    while known < (known := sum(map(len, first.values()))):
        for rule in rules:
            first[rule.origin] |= _starts(rule.expansion, first)
    return first


def _starts(symbols: Sequence[_Symbol], first: dict[_Symbol, set[str]]) -> set[str]:
    found = {_EMPTY}
    for symbol in symbols:
        found = (found - {_EMPTY}) | first[symbol]
        if _EMPTY not in found:
            break
    return found
