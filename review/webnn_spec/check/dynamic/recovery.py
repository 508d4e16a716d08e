"""Guesses what a defective step means, so that the search can get at the steps behind it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from webnn_generator.core.lowering import lower
from webnn_generator.core.resolve.model import reachable
from webnn_generator.core.resolve.variables import bound_names
from webnn_generator.python.package import emit_package
from webnn_generator.specs import Spec
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model, Slot
from webnn_generator.syntax.idl_index import OPERAND
from webnn_generator.syntax.walk import find, rewrite, walk
from webnn_runtime.errors import Place
from webnn_spec.check.dynamic.places import step_at
from webnn_spec.engine.reference import Reference, import_files

_EMPTY = {"record": "map", "map": "map", "set": "set", "list": "list", "promise": "promise"}


@dataclass(frozen=True)
class Guess:
    """Another clause for a step. `kind` says what changes; in one algorithm, one kind is one slip."""

    kind: str
    place: Place
    clause: tuple[a.Action, ...]


def guesses(reference: Reference, place: Place) -> Iterator[Guess]:
    """Small changes that undo the slips that editors make."""
    algorithm = reference.spec.corrected.model.by_name.get(place.algorithm)
    step = algorithm.step(place.step) if algorithm else None
    if algorithm is None or step is None:
        return
    for kind, change in _changes(reference.spec.resolved, algorithm, step):
        if (clause := tuple(rewrite(action, change) for action in step.clause)) != step.clause:
            yield Guess(kind, place, clause)


def skipping(reference: Reference, place: Place) -> Guess:
    """A check keeps its form, since an "Otherwise" may stand in it or follow it."""
    step = step_at(reference.spec.corrected.model, place)
    assert step

    def disarm(node: Any) -> Any:
        if isinstance(node, a.If):
            return a.If(x.FALSE, node.body)
        return a.Jump("nothing") if isinstance(node, a.Unparsed) else node

    return Guess("the step is left out", place, tuple(rewrite(action, disarm) for action in step.clause))


def guarding(reference: Reference, place: Place) -> Iterator[Guess]:
    """For a step that reads a slot which has no value: it runs only if the slot has one."""
    step = step_at(reference.spec.corrected.model, place)
    clause = step.clause if step else ()
    for member in find(clause, x.Member):
        if member.is_slot:
            yield Guess("the step is guarded", place, (a.If(x.Is(member, "existing"), clause),))


def initialising(model: Model, slot: Slot) -> Iterator[Guess]:
    """For a slot that holds a collection and that no step sets: each new object gets an empty one."""
    empty = _EMPTY.get(slot.type.name if slot.type else "")
    targets = (assign.target for assign in find(model.algorithms, a.Assign))
    if not empty or any(
        isinstance(t, x.Member) and (t.owner, t.name) == (slot.interface, slot.name) for t in targets
    ):
        return
    for algorithm in model.algorithms:
        for step in algorithm.all_steps():
            for assign in find(step.clause, a.Assign):
                if isinstance(assign.value, x.New) and assign.value.type == slot.interface:
                    setting = a.Assign(x.Member(assign.target, slot.interface, slot.name, True), x.New(empty))
                    yield Guess(
                        "the slot is set", Place(algorithm.name, step.number), (*step.clause, setting)
                    )


def mended(reference: Reference, guess: Guess, needed: Callable[[Algorithm], bool]) -> Reference:
    """Compiles the guess into the algorithms that are `needed`, and those that they call."""
    model = reference.spec.corrected.model
    algorithms = tuple(
        replace(found, steps=_with_clause(found.steps, guess))
        if found.name == guess.place.algorithm
        else found
        for found in model.algorithms
    )
    return compiled_part(reference, replace(model, algorithms=algorithms), needed)


def compiled_part(reference: Reference, model: Model, needed: Callable[[Algorithm], bool]) -> Reference:
    spec = Spec(model, (), reference.spec.source, reference.spec.is_proposal)
    resolved = spec.resolved
    kept = {
        name for found in resolved.algorithms if needed(found) for name in reachable(resolved, found.name)
    }
    part = replace(resolved, algorithms=tuple(found for found in resolved.algorithms if found.name in kept))
    package = emit_package(lower(part), instrumented=True)
    compiled = Reference(spec, package, import_files(package.files))
    compiled.api.kernels = reference.api.kernels
    return compiled


def _with_clause(steps: tuple[a.Step, ...], guess: Guess) -> tuple[a.Step, ...]:
    return tuple(
        replace(step, clause=guess.clause)
        if step.number == guess.place.step
        else replace(step, substeps=_with_clause(step.substeps, guess))
        for step in steps
    )


def _changes(
    resolved: Model, algorithm: Algorithm, step: a.Step
) -> Iterator[tuple[str, Callable[[Any], Any]]]:
    parameters = resolved.by_name[algorithm.name].parameters
    members = {
        member.name: x.Member(x.Variable(parameter.name), parameter.type, member.name)
        for parameter in parameters
        for member in resolved.index.fields(parameter.type)
        if all(member.name != other.name for other in parameters)
    }
    bound = sorted(bound_names(algorithm))

    def as_member(node: Any) -> Any:
        return members.get(node.name, node) if isinstance(node, x.Variable) else node

    def respelled(node: Any) -> Any:
        if isinstance(node, x.Variable) and node.name not in bound:
            return next(map(x.Variable, get_close_matches(node.name, bound, 1)), node)
        return node

    yield "a member of the options seems to be meant", as_member
    yield "the name seems to be misspelt", respelled
    for node in walk(step.clause):
        for kind, new in _alternatives(node):
            yield kind, _swap(node, new)


def _alternatives(node: Any) -> Iterator[tuple[str, Any]]:
    match node:
        case x.Call(term, arguments):
            yield "the builder seems to be left out", x.Call(term, (x.THIS, *arguments))
            if len(arguments) == 2:
                yield "the arguments seem to be swapped", x.Call(term, arguments[::-1])
            for n, argument in enumerate(arguments):
                if isinstance(argument, x.Variable | x.Member | x.Pronoun):
                    yield (
                        "the operand's shape seems to be meant",
                        x.Call(term, (*arguments[:n], _shape_of(argument), *arguments[n + 1 :])),
                    )
        case x.Relation(subject):
            yield "the operand's shape seems to be meant", replace(node, subject=_shape_of(subject))
        case x.Property(base, x.Term(_, "rank")):
            yield "the list's size seems to be meant", x.Apply("size", (base,))
        case x.Apply("size", (base,)):
            yield "the operand's rank seems to be meant", x.Property(base, x.Term(OPERAND, "rank"))
        case a.Assign(x.Index(base), value):
            yield "appending seems to be meant", a.Change("append", base, value)
        case a.Change("append", collection, item):
            yield "extending seems to be meant", a.Change("extend", collection, item)
        case a.Return(x.FAILURE):
            yield "throwing a TypeError seems to be meant", a.Throw(x.Error("TypeError"))


def _shape_of(operand: x.Expr) -> x.Expr:
    return x.Property(operand, x.Term(OPERAND, "shape"))


def _swap(old: Any, new: Any) -> Callable[[Any], Any]:
    return lambda node: new if node == old else node
