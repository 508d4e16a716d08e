"""Random shapes and arguments, of the kinds that models have and that back ends single out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Type
from webnn_spec.search.signature import choices

Shape = tuple[int, ...]

_SIZES = (1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9)
# At and just past the sizes of vector registers and of common blocks.
_LONG_SIZES = (8, 9, 10, 12, 13, 16, 16, 17, 19, 24, 32, 33, 35, 49, 64, 70, 130)
_REALS = (0, 0, 1, 1, -1, 0.5, 0.5, 2, 2, 0.25, 0.75, 1.5, 2.5, 3, 6, -0.5, -2, -3.5, 0.1, 0.3, 0.001, 20)
_SMALL_REALS = (0, 1e-12, 1e-8, 1e-6, 0.001, 0.01, 0.1, 0.5, 1, 2)
_FACTORS = (0.25, 0.4, 0.5, 0.5, 0.6, 0.75, 1, 1, 1.25, 1.5, 1.7, 2, 2, 2.5, 3, 4)


def random_size(random: Random, share_of_long: float) -> int:
    return random.choice(_LONG_SIZES if random.random() < share_of_long else _SIZES)


def random_shape(random: Random, rank: int, most_elements: int, share_of_long: float) -> Shape:
    """One in five has equal sizes, so that a mistaken axis still fits."""
    sizes, kind = [random_size(random, 0) for _ in range(rank)], random.random()
    if kind < 0.2 and rank > 1:
        count = random.choice((2, 3, rank, rank))
        sizes[-count:] = [random.randint(2, 4 if rank < 4 else 3)] * min(count, rank)
    elif kind < 0.65 and rank == 4:  # an image, with its channels first or last
        sizes = [random.choice((1, 1, 2)), random.randint(1, 4), random.randint(3, 9), random.randint(3, 9)]
        sizes.append(sizes.pop(1 if kind < 0.5 else 3))
    elif kind < 0.4 and rank > 2:
        sizes[0] = 1  # a batch of one
    long = random.randrange(rank) if rank and random.random() < share_of_long else None
    if long is not None:
        sizes[long] = min(random_size(random, 1), most_elements)
    while math.prod(sizes) > most_elements:
        axis = random.choice([axis for axis, size in enumerate(sizes) if size > 1 and axis != long])
        sizes[axis] -= 1
    return tuple(sizes)


def reshaped(random: Random, shape: Shape, share_of_long: float) -> Shape:
    """For a further operand: another size, or a shape that broadcasts to this one or beyond it."""
    kind, sizes = random.random(), list(shape)
    if kind < 0.1 or not shape:
        return (random.randint(1, 3), *shape) if random.random() < 0.8 else ()
    axis = random.randrange(len(shape))
    if 1 in shape and random.random() < 0.3:  # a mistaken axis then still broadcasts
        return tuple(max(shape) if size == 1 else size for size in shape)
    if kind < 0.45:
        sizes[axis] = random_size(random, share_of_long)
    elif kind < 0.55:
        sizes[axis] = random.choice(_divisors(sizes[axis]))
    elif kind < 0.75:  # one value for each channel
        sizes = [size if other == axis else 1 for other, size in enumerate(shape)]
    elif kind < 0.9:
        sizes = [random.choice((1, size)) for size in shape]
    else:
        sizes = sizes[axis + 1 :] if random.random() < 0.6 else [1] * len(shape)
    while kind >= 0.55 and sizes[:1] == [1] and random.random() < 0.4:
        del sizes[0]
    return tuple(sizes)


def _divisors(number: int) -> list[int]:
    return [one for one in range(1, number + 1) if number % one == 0]


@dataclass
class Values:
    """Draws the arguments of one call. `shape` is its first operand's, and `axes` are those that it acts on.

    `echoes` are values that the call or the graph has already, to be taken again or undone.
    """

    random: Random
    shape: Shape
    axes: Sequence[int]
    echoes: list[Any]
    share_of_echoes: float

    @staticmethod
    def on(random: Random, shape: Shape, echoes: Sequence[Any] = (), share_of_echoes: float = 0) -> "Values":
        """The axes are all, one, or two neighbours such as those of an image."""
        count = min(len(shape), random.choice((1, 2, 2, len(shape))))
        first = random.choice([len(shape) - count, random.randint(0, len(shape) - count)])
        return Values(random, shape, range(first, first + count), list(echoes), share_of_echoes)

    def simple(self, type_: Type, default: Any) -> Any:
        """A choice or a number."""
        random = self.random
        if listed := choices(type_):
            return self._echo(lambda value: type(value) is str and value in listed) or random.choice(listed)
        if not isinstance(type_, types.Integer):
            return random.choice(_SMALL_REALS if type(default) is float and 0 < default < 0.001 else _REALS)
        if (echo := self._echo(lambda value: type(value) is int)) is not None:
            return echo
        size = random.choice(self.shape or (1,))
        near = [random.randrange(len(self.shape) or 1)] * 4 + [random.choice(_divisors(size)), size]
        number = random.choice([*near, random.randint(1, 4), random.randint(0, size + 2)])
        return -number if type_.enforced_range[0] < 0 and random.random() < 0.5 else number

    def listed(self, item: Type, form: "Form") -> tuple[Any, ...]:
        drawn = form(self)
        if not isinstance(item, types.Integer):
            return tuple(self.random.choice(choices(item) or _FACTORS) for _ in drawn)
        echo = self._echo(
            lambda value: type(value) is tuple and (len(value) == len(drawn) or form is _regrouped)
        )
        if echo and sorted(echo) == list(range(len(echo))) and self.random.random() < 0.5:
            return tuple(map(echo.index, range(len(echo))))  # the inverse of a permutation
        return tuple(echo or drawn)

    def _echo(self, fits: Callable[[Any], bool]) -> Any:
        if self.random.random() < self.share_of_echoes and (fitting := list(filter(fits, self.echoes))):
            return self.random.choice(fitting)
        return None


Form = Callable[[Values], Sequence[int]]


def _small(length: int, least: int, values: Values) -> list[int]:
    """Often all alike, or alike in pairs."""
    numbers = [least + values.random.choice((0, 0, 1, 1, 1, 2, 3 - least)) for _ in range(length)]
    run = values.random.choice((1, 1, 1, 2, length))
    return [numbers[position - position % run] for position in range(length)]


def _for_each_axis(least: int, values: Values) -> list[int]:
    return [
        least + (axis in values.axes) * values.random.choice((0, 1, 1, 1, 2, 2, 3))
        for axis in range(len(values.shape))
    ]


def _smaller(values: Values) -> list[int]:
    sizes = enumerate(values.shape)
    return [
        values.random.randint((size + 1) // 2 - (size > 2), size) if a in values.axes else size
        for a, size in sizes
    ]


def _larger(values: Values) -> list[int]:
    sizes = [values.random.randint(1, 3) if size == 1 else size for size in values.shape]
    return [values.random.randint(1, 3)] * (
        values.random.random() < (0.3 if 1 in values.shape else 0.9)
    ) + sizes


def _two_sizes(values: Values) -> list[int]:
    return [values.random.randint(1, 12) for _ in range(2)]


def _permutation(values: Values) -> list[int]:
    return values.random.sample(range(len(values.shape)), len(values.shape))


def _some_axes(values: Values) -> list[int]:
    count = values.random.choice((0, 1, 1, 1, 1, 1, 2, 2, 2, 3))
    axes = _permutation(values)[:count]
    return sorted(axes) if values.random.random() < 0.7 else axes


def _regrouped(values: Values) -> list[int]:
    """As many elements: with axes joined, split or shuffled, or with a size of 1 put in or left out."""
    random, sizes = values.random, list(values.shape)
    for _ in range(random.choice((1, 1, 2, 3))):
        kind, axis = random.random(), random.randrange(len(sizes) or 1)
        if kind < 0.25 or not sizes:
            sizes.insert(random.randint(0, len(sizes)), 1)
        elif kind < 0.4 and 1 in sizes:
            sizes.remove(1)
        elif kind < 0.65:
            sizes[axis : axis + 2] = [math.prod(sizes[axis : axis + 2])]
        elif kind < 0.85:
            sizes[axis : axis + 1] = [part := random.choice(_divisors(sizes[axis])), sizes[axis] // part]
        else:
            random.shuffle(sizes)
    return sizes


def _parts_of_a_size(values: Values) -> list[int]:
    size = values.random.choice(values.shape or (1,))
    cuts = sorted(values.random.sample(range(1, size), min(size - 1, values.random.randint(1, 2))))
    return [end - start for start, end in zip([0, *cuts], [*cuts, size], strict=True)]


# The forms of a list of integers, each with its weight. Trying them shows which ones a place takes.
FORMS: dict[Form, float] = {
    **{partial(_small, length, least): 2 + (not least) for length in (2, 3, 4) for least in (0, 1)},
    partial(_for_each_axis, 0): 12,
    partial(_for_each_axis, 1): 4,
    _smaller: 4,
    _larger: 1,
    _two_sizes: 0.4,
    _permutation: 1,
    _some_axes: 12,
    _regrouped: 12,
    _parts_of_a_size: 2,
}
