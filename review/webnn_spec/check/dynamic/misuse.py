"""Plays a scenario as it should be used, and then in each way that must fail."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from webnn_generator.syntax.idl_index import BUILDER
from webnn_runtime.boundary import run_tasks
from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import SpecError, Stuck
from webnn_runtime.objects import new
from webnn_runtime.promises import Promise, pending_tasks
from webnn_runtime.webidl import types
from webnn_spec.check.dynamic.scenarios import BAD_SHAPES, DESCRIPTOR, Scenario, World, is_descriptor
from webnn_spec.engine.reference import Reference

_ITERATIONS = 20_000


@dataclass(frozen=True)
class Misuse:
    """`rule` is the one to report if the call succeeds; without one, it only must not get stuck."""

    description: str
    rule: str = ""
    destroyed: int | None = None
    foreign: int | None = None
    shape: list[int] | None = None
    closing: str = ""


PROPER = Misuse("as it is meant to be called")
_TARGET = -1


@dataclass(frozen=True)
class Play:
    """`is_made` is false if an object for the call could not be made, or the misuse does not apply."""

    error: SpecError | None = None
    is_made: bool = True
    is_pending: bool = False

    @property
    def succeeds(self) -> bool:
        return self.is_made and not self.error and not self.is_pending


def misuses(scenario: Scenario) -> Iterator[Misuse]:
    is_builders = scenario.interface == BUILDER and scenario.method != "constructor"
    yield Misuse("on a destroyed object", destroyed=_TARGET)
    yield Misuse("on a lost context", "closed-builder" * is_builders, closing="before")
    yield Misuse("while the context is being lost", closing="during")
    if is_builders:
        yield Misuse("after build()", "closed-builder", closing="built")
    for position, member in enumerate(scenario.overload.arguments):
        held = member.type.value if isinstance(member.type, types.Record) else member.type
        if isinstance(held, types.Interface):
            yield Misuse(f"with a destroyed object in {member.name}", "unusable-object", destroyed=position)
            if scenario.method != "constructor":
                yield Misuse(f"with {member.name} of another context", "unusable-object", foreign=position)
        for shape in BAD_SHAPES if is_descriptor(member.type) else ():
            yield Misuse(f"with the shape {shape}, which input() refuses", "invalid-descriptor", shape=shape)


def play(reference: Reference, scenario: Scenario, misuse: Misuse) -> Play:
    with iteration_limit(_ITERATIONS):
        try:
            call = _prepared(reference, scenario, misuse)
        except SpecError as error:
            # A promise that is left pending is reported where its own method is played.
            return Play(error if isinstance(error, Stuck) and error.stack else None, is_made=False)
        try:
            return call() if call else Play(is_made=False)
        except SpecError as error:
            return Play(error)
        finally:
            pending_tasks().clear()


def _prepared(reference: Reference, scenario: Scenario, misuse: Misuse) -> Callable[[], Play] | None:
    api, world = reference.api, World(reference)
    doomed: list[Any] = []

    def made(position: int) -> Any:
        maker = scenario.target if position == _TARGET else scenario.arguments[position]
        if misuse.shape and position != _TARGET and is_descriptor(scenario.overload.arguments[position].type):
            return DESCRIPTOR | {"shape": misuse.shape}

        def treat(made: Any) -> Any:
            doomed.extend([made] * (position == misuse.destroyed))
            return made

        return maker(World(reference) if position == misuse.foreign else world, treat)

    target, *arguments = map(made, range(_TARGET, len(scenario.arguments)))
    if scenario.method == "constructor":
        target = new(api.interfaces[scenario.interface])
    if misuse.destroyed is not None and not doomed:
        return None
    for item in [*doomed, *([world.context] if misuse.closing == "before" else [])]:
        api.call(item, "destroy")
    if misuse.closing == "built":
        source = api.call(target, "input", "other", DESCRIPTOR)
        api.call(target, "build", {"y": world.doubled(target, source)})

    def call() -> Play:
        result = api.invoke(target, scenario.method, arguments)
        if misuse.closing == "during":
            api.call(world.context, "destroy")
        run_tasks()
        for interface, name in api.getters:
            for holder in (target, result.value if isinstance(result, Promise) else result):
                if type(holder).__name__ == interface:
                    api.get(holder, name)
        if isinstance(result, Promise) and not result.is_settled:
            return Play(is_pending=True)
        return Play(
            result.error if isinstance(result, Promise) and isinstance(result.error, SpecError) else None
        )

    return call
