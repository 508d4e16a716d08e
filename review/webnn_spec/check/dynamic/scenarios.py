"""Calls of the methods that are no operators, on contexts, graphs and tensors in each of their states."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from webnn_generator.syntax.idl_index import BUILDER, OPERAND
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload
from webnn_runtime.webidl.types import Type
from webnn_spec.engine.reference import Reference

DESCRIPTOR = {"dataType": "float32", "shape": [2]}
BAD_SHAPES = ([2, 0], [2**31], [2**16, 2**16])
_MOST_CHOICES = 32


class World:
    """One context and what can be made in it. Each object is made when it is first needed."""

    def __init__(self, reference: Reference) -> None:
        self.api = reference.api
        self.ml = reference.module.ml

    @cached_property
    def context(self) -> Any:
        return self.api.call(self.ml, "createContext")

    @cached_property
    def builder(self) -> Any:
        return self.api.construct(BUILDER, [self.context])

    @cached_property
    def graph(self) -> Any:
        builder = self.api.construct(BUILDER, [self.context])
        return self.api.call(builder, "build", {"y": self.doubled(builder, self.input(builder))})

    def tensor(self) -> Any:
        return self.api.call(self.context, "createTensor", DESCRIPTOR | {"readable": True, "writable": True})

    def constant_tensor(self) -> Any:
        return self.api.call(self.context, "createConstantTensor", DESCRIPTOR, _buffer())

    def input(self, builder: Any) -> Any:
        return self.api.call(builder, "input", "x", DESCRIPTOR)

    def doubled(self, builder: Any, operand: Any) -> Any:
        return self.api.call(builder, "add", operand, operand)


# What is done to each object as it is made: it may be destroyed, for one.
Treatment = Callable[[Any], Any]
Maker = Callable[[World, Treatment], Any]


@dataclass(frozen=True)
class Scenario:
    """One overload, with a way to make its object and each of its arguments."""

    interface: str
    method: str
    overload: Overload
    target: Maker
    arguments: tuple[Maker, ...]


def scenarios(reference: Reference) -> Iterator[list[Scenario]]:
    """For each overload, the calls of which one should succeed."""
    api = reference.api
    for (interface, method), overloads in api.methods.items():
        if interface != BUILDER or method not in api.operators:
            for overload in overloads:
                choices = product(
                    _objects(interface), *(_makers(member.type) for member in overload.arguments)
                )
                chosen = zip(choices, range(_MOST_CHOICES), strict=False)
                if found := [Scenario(interface, method, overload, m[0], tuple(m[1:])) for m, _ in chosen]:
                    yield found


def is_descriptor(type_: Type) -> bool:
    members = type_.kind.__members__ if isinstance(type_, types.Dictionary) else ()
    return DESCRIPTOR.keys() <= {member.name for member in members}


def _makers(type_: Type) -> list[Maker]:
    match type_ := type_.alternatives()[-1]:
        case types.Interface(kind):
            return _objects(kind.__name__)
        case types.Record(_, value):
            return [_record(key, maker) for key in "xy" for maker in _makers(value)]
        case types.Dictionary():
            return [_always(DESCRIPTOR if is_descriptor(type_) else {})]
        case types.External() if type_.is_implemented_by(_buffer()):
            return [lambda _world, _treat: _buffer()]
        case types.Enum(_, values):
            return [_always(value) for value in values[:1]]
        case types.String():
            return [_always("name")]
    return [_always(1)] if type_.category in ("numeric", "boolean") else []


def _objects(interface: str) -> list[Maker]:
    def from_constant(world: World, treat: Treatment) -> Any:
        tensor = world.constant_tensor()
        operand = world.doubled(world.builder, world.api.call(world.builder, "constant", tensor))
        treat(tensor)
        return operand

    makers: dict[str, list[Maker]] = {
        "ML": [lambda world, _treat: world.ml],
        "MLContext": [lambda world, treat: treat(world.context)],
        "MLGraph": [lambda world, treat: treat(world.graph)],
        "MLTensor": [
            lambda world, treat: treat(world.tensor()),
            lambda world, treat: treat(world.constant_tensor()),
        ],
        BUILDER: [lambda world, _treat: world.builder],
        OPERAND: [
            lambda world, _treat: world.doubled(world.builder, world.input(world.builder)),
            from_constant,
        ],
    }
    return makers.get(interface, [])


def _record(key: str, maker: Maker) -> Maker:
    return lambda world, treat: {key: maker(world, treat)}


def _always(value: Any) -> Maker:
    return lambda _world, _treat: value


def _buffer() -> Any:
    return np.ones(2, np.float32)
