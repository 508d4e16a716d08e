"""What a call can show. The suite has a case for each goal that some call reaches."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import combinations
from typing import Any

from webnn_runtime.webidl import types
from webnn_spec.engine.values import SMALL_NUMBER, Tagged, Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.signature import RANKS, TYPES, Signature, item_type
from webnn_spec.search.trials import Trial
from webnn_spec.search.values import NEGATIVE_ZERO

_Quantity = tuple[Path, str, int]
_OUTPUT = ("output",)
_LARGE = (SMALL_NUMBER, 2**12, 2**31)
_LARGEST_FLOAT32 = 3.4e38


def forms(trial: Trial, signature: Signature) -> set[Hashable]:
    """The rank of each operand, each word in a list, and how the numbers stand."""
    ranks = {(name, len(tensor.shape)) for name, tensor in signature.operands(trial.call)}
    ranks |= {("", len(output.shape)) for output in trial.outputs}
    words = {(path[:-1], word) for path, word in trial.call.values_of(str).items() if type(path[-1]) is int}
    numbers = _quantities(trial, signature)
    return {
        *ranks,
        *words,
        *_magnitudes(trial, signature, numbers),
        *_relations(numbers if trial.is_small else {}),
    }


def data_types(trial: Trial, signature: Signature) -> set[Hashable]:
    """Each operand's type, and the first one's together with the output's."""
    found = [(name, tensor.data_type) for name, tensor in signature.operands(trial.call)]
    return {*found, (*found[:1], *(output.data_type for output in trial.outputs[:1]))}


def _magnitudes(trial: Trial, signature: Signature, numbers: dict[_Quantity, int]) -> set[Hashable]:
    """A check that someone adds would refuse some number for being 0, 1, negative or large."""
    goals: set[Hashable] = set()
    for (path, role, place), number in numbers.items():
        if abs(number) <= SMALL_NUMBER:
            goals.add((path, role, place, max(-1, min(number, 2))))
        elif path != _OUTPUT:
            goals |= {(path, role == "length", least) for least in _LARGE if number >= least}
    for path, member in signature.members.items():
        value = trial.call.at(path)
        is_float = isinstance(item_type(member.type, value), types.Floating)
        for number in value if type(value) is tuple else (value,):
            if is_float and type(number) in (int, float):
                goals.add((path, (number > 0) - (number < 0), number > 1, number > _LARGEST_FLOAT32))
            elif type(number) is float:
                goals.add("fraction")
            elif type(number) is Tagged and number != NEGATIVE_ZERO:
                goals.add((path, number.text if number.tag == "number" else number.tag))
    return goals


def _relations(numbers: dict[_Quantity, int]) -> set[Hashable]:
    """Or it would refuse one number for exceeding, equalling or not dividing another."""
    goals: set[Hashable] = set()
    for first, second, are_sizes in _comparable(tuple(numbers)):
        a, b = numbers[first], numbers[second]
        goals.add((first, second, (a > b) - (a < b)))
        if are_sizes and a > 1 < b:
            goals.add((first, second, "divides", a % b == 0 or b % a == 0))
    return goals


@lru_cache(maxsize=1024)
def _comparable(quantities: tuple[_Quantity, ...]) -> list[tuple[_Quantity, _Quantity, bool]]:
    pairs = combinations((quantity for quantity in quantities if quantity[0] != _OUTPUT), 2)
    return [(a, b, "length" not in (a[1], b[1])) for a, b in pairs if _are_comparable(a, b)]


def _are_comparable(first: _Quantity, second: _Quantity) -> bool:
    """Lengths are compared with lengths, and items and sizes with those that they can line up with."""
    (path, role, place), (other_path, other_role, other_place) = first, second
    if not {role, other_role} <= {"item", "size"}:
        return role == other_role or "value" in (role, other_role)
    if path == other_path:
        return {place, other_place} in ({0, 1}, {-2, -1})
    return place == other_place or ("item" in (role, other_role) and min(place, other_place) < 0)


def beyond_the_table(call: Call, signature: Signature) -> Iterator[Hashable]:
    """The data types and ranks in a call that the cells of its table do not list."""
    for position, (name, tensor) in enumerate(signature.operands(call)):
        limits, rank = signature.limits(name), len(tensor.shape)
        if tensor.data_type not in limits.allowed_data_types and (name, TYPES) not in signature.same_as:
            yield name, tensor.data_type
        # A cell is a range, so the ranks next to it stand for all.
        is_near = position == 0 or any(other in limits.allowed_ranks for other in (rank - 1, rank + 1))
        if rank not in limits.allowed_ranks and is_near and (name, RANKS) not in signature.same_as:
            yield name, rank
    yield from (
        item
        for item in call.values_of(str).items()
        if item[1] in signature.data_types and item[0][-1] != "data_type"
    )


def _quantities(trial: Trial, signature: Signature) -> dict[_Quantity, int]:
    """The whole numbers that steps could speak of: lengths, items, and an operand's size along an axis."""
    numbers: dict[_Quantity, int] = {}
    lists: dict[Path, tuple[Any, ...]] = {_OUTPUT: trial.outputs[0].shape} if trial.outputs else {}
    shapes: dict[Path, tuple[int, ...]] = {}
    axes = []
    for path, member in signature.members.items():
        value = member.default if (given := trial.call.at(path)) is None else given
        if type(value) is Tensor:
            shapes[path] = value.shape
        elif type(value) is tuple:
            lists[path] = value
            shapes |= {(*path, n): item.shape for n, item in enumerate(value[:2]) if type(item) is Tensor}
        elif type(value) is int and isinstance(item_type(member.type, value), types.Integer):
            numbers[path, "value", 0] = value
        if member.name.lower().endswith(("axis", "axes")):
            axes += list(value[:1]) if type(value) is tuple else [value]
    for path, items in (lists | shapes).items():
        numbers[path, "length", 0] = len(items)
        if items and all(type(item) is int for item in items):
            places = (0, 1, -2, -1) if len(items) > 1 else (0, -1)
            role = "size" if path in shapes else "item"
            numbers |= {(path, role, place): items[place] for place in places}
    for place, axis in enumerate(axes):
        for path, shape in shapes.items():
            if type(axis) is int and 0 <= axis < len(shape):
                numbers[path, "along", place] = shape[axis]
    return numbers
