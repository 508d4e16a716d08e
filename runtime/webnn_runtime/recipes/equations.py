"""Reads an einsum equation against the shapes of its operands."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_letters
from typing import NamedTuple

from webnn_runtime.recipes.refusals import RecipeError

_ELLIPSIS = "..."
_TOKEN = re.compile(r"\.\.\.|->|\S")


class _Token(NamedTuple):
    text: str
    column: int


@dataclass(frozen=True)
class Equation:
    """One label for each dimension. Those under an ellipsis are "...1", "...2" and so on, from the right."""

    inputs: list[list[str]]
    output: list[str]
    sizes: dict[str, int]


class _Fault(Exception):
    def __init__(self, problem: str, column: int) -> None:
        super().__init__(problem)
        self.column = column


def read_equation(equation: str, shapes: Sequence[Sequence[int]]) -> Equation:
    if not isinstance(equation, str):
        raise RecipeError(f"einsum: the equation must be a string, not {equation!r}")
    try:
        return _read(equation, shapes)
    except _Fault as fault:
        shown = re.sub(r"\s", " ", equation)
        raise RecipeError(f"einsum: {fault}\n  {shown}\n  {' ' * fault.column}^") from None


def _read(equation: str, shapes: Sequence[Sequence[int]]) -> Equation:
    terms, output, ends = _terms(equation)
    if len(terms) != len(shapes):
        problem = f"the equation names {len(terms)} operands, and the call gives {len(shapes)}"
        raise _Fault(problem, ends[min(len(terms), max(len(shapes), 1)) - 1])
    inputs = [_labels(term, len(shapes[n]), n, ends[n]) for n, term in enumerate(terms)]
    sizes: dict[str, int] = {}
    for labels, shape in zip(inputs, shapes, strict=True):
        _note_sizes(labels, shape, sizes)
    broadcast = [f"{_ELLIPSIS}{n}" for n in range(sum(_ELLIPSIS in label for label in sizes), 0, -1)]
    if output is None:
        uses = Counter(token.text for term in terms for token in term if token.text != _ELLIPSIS)
        result = broadcast + sorted(label for label, count in uses.items() if count == 1)
    else:
        result = _explicit_output(output, broadcast, sizes, len(equation))
    return Equation([[label.text for label in labels] for labels in inputs], result, sizes)


def _terms(equation: str) -> tuple[list[list[_Token]], list[_Token] | None, list[int]]:
    """The operands' terms, the output's if it is explicit, and the column where each term ends."""
    terms: list[list[_Token]] = [[]]
    ends, is_explicit = [], False
    for match in _TOKEN.finditer(equation):
        token = _Token(match[0], match.start())
        if token.text in (",", "->"):
            if is_explicit:
                raise _Fault(f"there is one output, so {token.text!r} cannot follow '->'", token.column)
            is_explicit = token.text == "->"
            ends.append(token.column)
            terms.append([])
        elif token.text == _ELLIPSIS and any(other.text == _ELLIPSIS for other in terms[-1]):
            raise _Fault("a term has at most one ellipsis", token.column)
        elif token.text == _ELLIPSIS or token.text in ascii_letters:
            terms[-1].append(token)
        else:
            raise _Fault(f"{token.text!r} is not a letter, ',', '->' or '...'", token.column)
    output = terms.pop() if is_explicit else None
    return terms, output, [*ends, len(equation)]


def _labels(term: list[_Token], rank: int, position: int, end: int) -> list[_Token]:
    letters = sum(token.text != _ELLIPSIS for token in term)
    if rank < letters or (rank > letters and letters == len(term)):
        problem = f"operand {position} has rank {rank}, and its term has {letters} labels"
        raise _Fault(problem, term[0].column if term else end)
    hidden = [f"{_ELLIPSIS}{n}" for n in range(rank - letters, 0, -1)]
    return [
        _Token(text, token.column)
        for token in term
        for text in (hidden if token.text == _ELLIPSIS else [token.text])
    ]


def _note_sizes(labels: list[_Token], shape: Sequence[int], sizes: dict[str, int]) -> None:
    """A size of 1 broadcasts between operands, but not along a diagonal."""
    own: dict[str, int] = {}
    for (label, column), size in zip(labels, shape, strict=True):
        earlier = sizes.get(label, 1)
        if own.setdefault(label, size) != size:
            raise _Fault(f"the diagonal {label!r} has sizes {own[label]} and {size}", column)
        if size != earlier and 1 not in (size, earlier):
            name = "a dimension under '...'" if _ELLIPSIS in label else repr(label)
            raise _Fault(f"{name} has size {size} here, and {earlier} before", column)
        sizes[label] = max(size, earlier)


def _explicit_output(term: list[_Token], broadcast: list[str], sizes: dict[str, int], end: int) -> list[str]:
    output: list[str] = []
    for label, column in term:
        if label in output:
            raise _Fault(f"the output has {label!r} twice", column)
        if label != _ELLIPSIS and label not in sizes:
            raise _Fault(f"the output's {label!r} is in no operand", column)
        output += broadcast if label == _ELLIPSIS else [label]
    if broadcast and broadcast[0] not in output:
        raise _Fault("the output needs '...' for the dimensions that the operands have under it", end)
    return output
