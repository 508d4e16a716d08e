"""The base of the classes that turn a parse tree into nodes."""

from collections.abc import Sequence
from typing import Any

import lark

from webnn_generator.parse.passages import PROSE, Skipped
from webnn_generator.parse.readings import NoReading, TwoReadings
from webnn_generator.parse.tokens import Token, skipping
from webnn_generator.problems import MAX_PHRASE_DEPTH, MAX_PHRASE_NODES
from webnn_generator.syntax.walk import children

TOO_DEEP = f"phrases are nested deeper than the limit of {MAX_PHRASE_DEPTH}; split the step"
_TOO_SHORT_TO_GROW = 20  # words
_NO_PART = object()


class Builder:
    """A subclass has a method for each rule of its grammar file, or for the name after the rule's arrow.

    With `-> append__21`, `append` gets the rule's second part and then its first. A rule whose words have no
    part in the node ends in `-> prose` or `-> unread`, and they are `skipped`.
    """

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self.skipped: set[Skipped] = set()
        self._built: dict[int, Any] = {}
        self._extents: dict[int, tuple[int, int, object]] = {}

    def node_of(self, tree: lark.Tree[lark.Token] | lark.Token | None) -> Any:
        if not isinstance(tree, lark.Tree):
            return None if tree is None else self._tokens[int(tree)]
        if id(tree) not in self._built:  # readings share their subtrees
            parts = [part for part in map(self.node_of, tree.children) if part is not _NO_PART]
            node = self._built[id(tree)] = self._by_rule(tree.data, parts)
            if len(self._tokens) > _TOO_SHORT_TO_GROW:
                self._extent(node)
        return self._built[id(tree)]

    def _by_rule(self, rule: str, parts: list[Any]) -> Any:
        """A rule without a method gives its parts."""
        method, _, order = rule.partition("__")
        parts = [parts[int(at) - 1] for at in order] or parts
        return getattr(self, method)(*parts) if hasattr(self, method) else parts

    def prose(self, *tokens: Token) -> Any:
        return self.unread(*tokens, reason=PROSE)

    def unread(self, *tokens: Token, reason: str = "these words are accepted, but have no effect") -> Any:
        self.skipped.add(skipping(tokens, reason))
        return _NO_PART

    def _ambig(self, first: Any, *others: Any) -> Any:
        if any(other != first for other in others):
            raise TwoReadings
        return first

    def _extent(self, node: object) -> tuple[int, int, object]:
        """Its size and depth. "The last item of x" holds x twice, so a short step can be a huge tree."""
        if id(node) not in self._extents:
            parts = list(map(self._extent, children(node)))
            size = 1 + sum(part[0] for part in parts)
            depth = max((part[1] for part in parts), default=0) + (type(node) is not tuple)
            if depth > MAX_PHRASE_DEPTH:
                raise NoReading(TOO_DEEP)
            if size > MAX_PHRASE_NODES:
                raise NoReading(f"spelled out, the step is past the limit of {MAX_PHRASE_NODES} phrases")
            self._extents[id(node)] = size, depth, node
        return self._extents[id(node)]
