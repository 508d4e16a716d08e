"""The changes of a call that touch several places at once. `Domain` has those of a single place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from webnn_generator.specs import pinned_model
from webnn_spec.engine.values import Options, Tensor
from webnn_spec.search.calls import Call, Path, combined, given_context
from webnn_spec.search.domain import with_rank

# A changed call, and the place that a repair must leave as it is.
Variant = tuple[Call, Path | None]

_FACTORS = [8**power for power in range(1, 11)]


def other_types(call: Call, data_types: Sequence[str]) -> Iterator[Call]:
    """Each data type in each place that has one, and in all the places that have the same."""
    places = {path: name for path, name in call.values_of(str).items() if name in data_types}
    groups = [[path] for path in places]
    for name in dict.fromkeys(places.values()):
        groups.append(alike := [path for path in places if places[path] == name])
        # An operand that only happens to share the type, such as indices, may have to stay as it is.
        groups += ([path for path in alike if path != staying] for staying in alike if len(alike) == 3)
    return (call.with_values(dict.fromkeys(group, name)) for name in data_types for group in groups)


def other_ranks(call: Call, highest: int) -> Iterator[Variant]:
    """Each rank for each operand, and for all the operands that have the same."""
    shapes = {(*path, "shape"): tensor.shape for path, tensor in call.values_of(Tensor).items()}
    for path, shape in shapes.items():
        for group in ([path], [other for other in shapes if len(shapes[other]) == len(shape)]):
            for rank in range(highest + 1):
                yield call.with_values({other: with_rank(shapes[other], rank) for other in group}), path


def lengthened(call: Call, axis: int, size: int) -> Iterator[Variant]:
    """With this size on an axis of the first operand, and wherever another has the same size on that axis."""
    shapes = {
        path: t.shape for path, t in call.values_of(Tensor).items() if -len(t.shape) <= axis < len(t.shape)
    }
    sizes = {(*path, "shape", axis % len(shape)): shape[axis] for path, shape in shapes.items()}
    for first in list(sizes)[:1]:
        yield call.with_values({path: size for path in sizes if sizes[path] == sizes[first]}), first


def nudged(call: Call) -> Iterator[Variant]:
    """Each number moved by one, which shows a check that reads the wrong one."""
    for path, value in reversed(call.values_of(int).items()):
        news = (new for new in (value + 1, value - 1) if new >= ("shape" in path))
        yield from ((call.with_value(path, new), path) for new in news)


def scaled(call: Call) -> Iterator[list[Call]]:
    """For all sizes, all numbers, and the items of each list: the calls in which they grow together."""
    numbers = {path: value for path, value in call.values_of(int).items() if value > ("shape" in path)}
    sizes = [path for path in numbers if "shape" in path]
    lists = dict.fromkeys(path[:-1] for path in numbers if path not in sizes and type(path[-1]) is int)
    for group in (sizes, list(numbers), *([path for path in numbers if path[:-1] == one] for one in lists)):
        yield ([call.with_values({path: numbers[path] * factor for path in group}) for factor in _FACTORS])


def other_origins(call: Call) -> Iterator[Call]:
    """The call on constants, on intermediates, on operands of several builders, and on one operand twice."""
    operands = {path: one for path, one in call.values_of(Tensor).items() if one.is_small}
    for origin in (_constant, _of_constant_tensor, _intermediate, _foreign, _of_sibling):
        for group in (*([path] for path in operands), operands):
            yield call.with_values({path: origin(operands[path]) for path in group})
    for source, target in permutations(operands, 2):
        yield call.with_value(target, operands[source])


def _constant(tensor: Tensor) -> Tensor:
    return replace(tensor, constant=True)


def _of_constant_tensor(tensor: Tensor) -> Call:
    roles = pinned_model().roles
    given = (
        _descriptor(tensor),
        Call("ArrayBuffer", (tensor.byte_length,), verb="new", name="bytes", kind="ArrayBuffer"),
    )
    stored = Call(
        roles.create_constant, given, on=given_context(), name=f"{tensor.name}Tensor", kind=roles.tensor
    )
    return Call(roles.constant, (stored,), name=tensor.name)


def _intermediate(tensor: Tensor) -> Call:
    return combined(tensor, tensor, f"{tensor.name}Sum")


def _foreign(tensor: Tensor) -> Tensor:
    return replace(tensor, foreign=True)


def _of_sibling(tensor: Tensor) -> Call:
    """Each foreign tensor has a builder to itself, whereas these share one."""
    roles = pinned_model().roles
    builder = Call(roles.builder, (given_context(),), verb="new", name="sibling", kind=roles.builder)
    return Call(roles.input, (tensor.name, _descriptor(tensor)), on=builder, name=tensor.name)


def _descriptor(tensor: Tensor) -> Options:
    roles = pinned_model().roles
    return Options.of({roles.data_type: tensor.data_type, roles.shape: tensor.shape})
