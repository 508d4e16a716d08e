"""einsum, as a series of matrix products."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, TypeVar

from webnn_runtime.errors import ValidationError
from webnn_runtime.recipes.equations import read_equation
from webnn_runtime.recipes.refusals import RecipeError, shape_of

Operand = TypeVar("Operand")
MAX_OPERANDS = 128


@dataclass(frozen=True, eq=False)
class _Term:
    """An operand whose elements lie in the order of `labels`, whatever its shape."""

    operand: Any
    labels: list[str]


def einsum(builder: Any, equation: str, *operands: Operand) -> Operand:
    """What `numpy.einsum` computes. Contractions need a data type that matmul takes."""
    shapes = [shape_of("einsum", operand) for operand in operands]
    parsed = read_equation(equation, shapes)
    given: Sequence[Any] = operands
    if len(types := sorted({operand.data_type for operand in given})) > 1:
        raise RecipeError(f"einsum: the operands must have one data type, and have {' and '.join(types)}")
    if len(operands) > MAX_OPERANDS:
        raise RecipeError(f"einsum: there are more operands than the limit of {MAX_OPERANDS}")
    # Without its dimensions of size 1, an operand broadcasts by simply lacking a label.
    terms = [
        _Term(operand, [label for label, size in zip(labels, shape, strict=True) if size > 1])
        for operand, labels, shape in zip(operands, parsed.inputs, shapes, strict=True)
    ]
    try:
        result: Operand = _Contraction(builder, parsed.sizes, parsed.output).of(terms)
    except ValidationError as error:
        raise RecipeError(
            f"einsum: {equation!r} on {types[0]} needs a call that is refused: {error}"
        ) from error
    return result


class _Contraction:
    def __init__(self, builder: Any, sizes: dict[str, int], output: list[str]) -> None:
        self._builder = builder
        self._sizes = sizes
        self._output = output

    def of(self, terms: list[_Term]) -> Any:
        terms = [self._without_repeats(term) for term in terms]
        terms = [self._summed(term, self._needed(terms, [term])) for term in terms]
        while len(terms) > 1:
            pair = min(combinations(terms, 2), key=lambda pair: self._cost(pair, terms))
            product = self._product(*pair, self._needed(terms, pair))
            terms = [product, *(term for term in terms if term not in pair)]
        ordered = self._ordered(terms[0], [label for label in self._output if label in terms[0].labels])
        # Always a new operand: a graph's input cannot also be its output.
        return self._builder.reshape(ordered, [self._sizes[label] for label in self._output])

    def _needed(self, terms: Sequence[_Term], leaving: Sequence[_Term]) -> set[str]:
        return set(self._output).union(*(term.labels for term in terms if term not in leaving))

    def _cost(self, pair: tuple[_Term, _Term], terms: list[_Term]) -> tuple[bool, int]:
        """An outer product comes last, when nothing is left to contract."""
        left, right = set(pair[0].labels), set(pair[1].labels)
        return left.isdisjoint(right), self._count(list((left | right) & self._needed(terms, pair)))

    def _without_repeats(self, term: _Term) -> _Term:
        while label := next((label for label in term.labels if term.labels.count(label) > 1), None):
            rest = list(term.labels)
            rest.remove(label)
            rest.remove(label)
            # Two triangles leave the diagonal. A mask would let an infinity elsewhere spoil it.
            upper = self._builder.triangular(self._grouped(term, rest, [label], [label]), upper=True)
            diagonal = self._builder.triangular(upper, upper=False)
            term = _Term(self._builder.reduce_sum(diagonal, axes=[2]), [*rest, label])
        return term

    def _summed(self, term: _Term, needed: set[str]) -> _Term:
        axes = [axis for axis, label in enumerate(term.labels) if label not in needed]
        if not axes:
            return term
        total = self._builder.reduce_sum(self._grouped(term, *([label] for label in term.labels)), axes=axes)
        return _Term(total, [label for label in term.labels if label in needed])

    def _product(self, left: _Term, right: _Term, needed: set[str]) -> _Term:
        batch = [label for label in left.labels if label in right.labels and label in needed]
        inner = [label for label in left.labels if label in right.labels and label not in needed]
        rows = [label for label in left.labels if label not in right.labels]
        columns = [label for label in right.labels if label not in left.labels]
        multiply = self._builder.matmul if inner else self._builder.mul
        product = multiply(
            self._grouped(left, batch, rows, inner), self._grouped(right, batch, inner, columns)
        )
        return _Term(product, [*batch, *rows, *columns])

    def _grouped(self, term: _Term, *groups: list[str]) -> Any:
        """The operand with one dimension for each group of labels."""
        ordered = self._ordered(term, [label for group in groups for label in group])
        return self._shaped(ordered, [self._count(group) for group in groups])

    def _ordered(self, term: _Term, labels: list[str]) -> Any:
        if labels == term.labels:
            return term.operand
        places = {label: iter([n for n, own in enumerate(term.labels) if own == label]) for label in labels}
        spread = self._shaped(term.operand, [self._sizes[label] for label in term.labels])
        return self._builder.transpose(spread, permutation=[next(places[label]) for label in labels])

    def _shaped(self, operand: Any, shape: list[int]) -> Any:
        return operand if list(operand.shape) == shape else self._builder.reshape(operand, shape)

    def _count(self, labels: list[str]) -> int:
        return math.prod(self._sizes[label] for label in labels)
