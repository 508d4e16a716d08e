"""Refuses a phrase whose words could reach over one neighbour or over several.

Nodes do not show how they were worded, so the phrases with an open end are noted as they are built.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

from webnn_generator.parse.builder import Builder
from webnn_generator.parse.readings import TwoReadings
from webnn_generator.parse.tokens import Token
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.expressions import Expr
from webnn_generator.syntax.walk import find

_SHARED = "a property may belong to one of these or to all; give each its own, or test them one by one"


def _could_have(owner: Expr, phrase: Expr) -> bool:
    """Whether the property that `phrase` names could be said of `owner` too."""
    is_named = isinstance(owner, x.Variable | x.Member | x.Pronoun)
    match phrase:
        case x.Apply("size" | "number_of_elements" | "number_of_dimensions"):
            return is_named or (isinstance(owner, x.Property) and owner.term.text == "shape")
        case x.Property():
            return is_named or (isinstance(owner, x.Index) and not isinstance(owner.base, x.Property))
    return False


class Reach(Builder):
    def __init__(self, tokens: Sequence[Token]) -> None:
        super().__init__(tokens)
        self._open: dict[int, Expr] = {}

    def _opened(self, node: Expr) -> Expr:
        """Notes "the rank of a", which may go on to the right, or "b plus 1", which may go on to the left."""
        self._open[id(node)] = node
        return node

    def bracketed(self, node: Expr) -> Expr:
        return replace(node) if id(node) in self._open else node

    def _is_spoken(self, node: Expr) -> bool:
        return isinstance(node, x.Arithmetic) and id(node) in self._open

    def _refuse_spoken_end(self, last: Expr, harmless: str = "") -> None:
        """ "The sum of a and b divided by 2". A `harmless` operator gives the same value either way."""
        if self._is_spoken(last) and any(part.operator not in harmless for part in find(last, x.Arithmetic)):
            raise TwoReadings(
                "the closing arithmetic may apply to the last term or to the whole; add a comma or brackets"
            )

    def _is_open_plural(self, item: object) -> TypeGuard[x.Property]:
        return isinstance(item, x.Property) and id(item) in self._open and x.is_plural(item)

    def _each_with_plural(self, items: Sequence[Expr]) -> list[Expr]:
        """In "the ranks of a and b", the plural shows that b's rank is meant too."""
        spelled_out, plural = [], None
        for item in items:
            if plural and id(item) not in self._open:
                if not isinstance(item, x.Variable | x.Member | x.Index | x.Property):
                    raise TwoReadings(_SHARED)
                item = replace(plural, base=item)
            else:
                plural = item if self._is_open_plural(item) else None
            spelled_out.append(item)
        return spelled_out

    def _refuse_shared_of(self, items: Sequence[Expr]) -> None:
        """ "The rank of a or b"."""
        for position, item in enumerate(items):
            if id(item) in self._open and any(_could_have(later, item) for later in items[position + 1 :]):
                raise TwoReadings(_SHARED)

    def _refuse_shared(self, subjects: Sequence[Expr]) -> None:
        """Also "a or b's rank"."""
        self._refuse_shared_of(subjects)
        *others, last = subjects
        if id(last) not in self._open and any(_could_have(other, last) for other in others):
            raise TwoReadings(_SHARED)
