"""The base of the classes that turn a parse tree into nodes."""

from collections.abc import Sequence
from typing import Any, cast

import lark

from webnn_generator.parse.passages import PROSE, Skipped
from webnn_generator.parse.readings import NoReading, TwoReadings
from webnn_generator.parse.tokens import Token, skipping
from webnn_generator.problems import MAX_PHRASE_DEPTH, MAX_PHRASE_NODES
from webnn_generator.syntax.walk import children

TOO_DEEP = f"phrases are nested deeper than the limit of {MAX_PHRASE_DEPTH}; split the step"
_TOO_SHORT_TO_GROW = 20  # words


class Builder(lark.Transformer[lark.Token, Any]):
    """A subclass has a method for each rule of its grammar file, or for the name after the rule's arrow.

    A rule whose words have no part in the node ends in `-> prose` or `-> unread`, and they are `skipped`.
    """

    def __init__(self, tokens: Sequence[Token]) -> None:
        super().__init__()
        self._tokens = tokens
        self.skipped: set[Skipped] = set()
        self._built: dict[int, Any] = {}
        self._extents: dict[int, tuple[int, int, object]] = {}

    def __default_token__(self, token: lark.Token) -> Token:
        return self._tokens[int(token)]

    def prose(self, tokens: Sequence[Token]) -> Any:
        self.skipped.add(skipping(tokens, PROSE))
        return lark.Discard

    def unread(self, tokens: Sequence[Token], reason: str = "") -> Any:
        self.skipped.add(skipping(tokens, reason or "these words are accepted, but have no effect"))
        return lark.Discard

    def _transform_tree(self, tree: lark.Tree[lark.Token]) -> Any:
        if id(tree) not in self._built:  # readings share their subtrees
            node = self._built[id(tree)] = super()._transform_tree(tree)  # type: ignore[no-untyped-call]
            if len(self._tokens) > _TOO_SHORT_TO_GROW:
                self._extent(node)
        return self._built[id(tree)]

    def _ambig(self, readings: list[Any]) -> Any:
        if any(other != readings[0] for other in readings[1:]):
            raise TwoReadings
        return readings[0]

    def _extent(self, node: object) -> tuple[int, int, object]:
        """Its size and depth. "The last item of x" holds x twice, so a short step can be a huge tree."""
        if id(node) not in self._extents:
            is_tuple = type(node) is tuple
            parts = [
                self._extent(part) for part in (cast(tuple[Any, ...], node) if is_tuple else children(node))
            ]
            size = 1 + sum(part[0] for part in parts)
            depth = max((part[1] for part in parts), default=0) + (not is_tuple)
            if depth > MAX_PHRASE_DEPTH:
                raise NoReading(TOO_DEEP)
            if size > MAX_PHRASE_NODES:
                raise NoReading(f"spelled out, the step is past the limit of {MAX_PHRASE_NODES} phrases")
            self._extents[id(node)] = size, depth, node
        return self._extents[id(node)]
