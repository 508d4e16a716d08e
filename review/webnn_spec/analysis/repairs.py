"""Guesses fixes for broken steps, so that calls reach the steps behind them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from webnn_generator.core.nodes import THIS
from webnn_generator.core.program import Core
from webnn_generator.core.resolve.terms import Terms
from webnn_generator.core.resolve.variables import bound_names
from webnn_generator.errata.corrections import Corrected
from webnn_generator.specs import Spec
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.walk import find, map_children, walk
from webnn_runtime.errors import Place

LEFT_OUT = "the step is left out"

_EMPTY = {"record": "map", "map": "map", "set": "set", "list": "list", "promise": "promise"}


@dataclass(frozen=True)
class Repair:
    """Swaps nodes of a resolved step for others. In one algorithm, one `kind` is one mistake."""

    kind: str
    place: Place
    swaps: Mapping[Any, Any]

    def applied(self, node: Any) -> Any:
        return self.swaps[node] if node in self.swaps else map_children(node, self.applied)


@dataclass(frozen=True, eq=False)
class Repaired(Spec):
    """A spec whose `resolved` model is read with `repairs`. Make one with `repaired()`."""

    base: Spec = field(kw_only=True)
    repairs: tuple[Repair, ...] = ()

    @cached_property
    def corrected(self) -> Corrected:
        return self.base.corrected

    @cached_property
    def resolved(self) -> Model:
        if not self.repairs:
            return self.base.resolved
        algorithms = dict(self.base.resolved.by_name)
        for repair in self.repairs:
            found = algorithms[repair.place.algorithm]
            algorithms[found.name] = replace(found, steps=_changed(found.steps, repair))
        return replace(self.base.resolved, algorithms=tuple(algorithms.values()))

    @cached_property
    def core(self) -> Core:
        return super().core if self.repairs else self.base.core


def repaired(spec: Spec, repairs: Iterable[Repair]) -> Repaired:
    base, earlier = (spec.base, spec.repairs) if isinstance(spec, Repaired) else (spec, ())
    fields = base.written, base.errata, base.source, base.is_proposal, base.typed_proposal
    return Repaired(*fields, repairs=(*earlier, *repairs), base=base)


def plain_repairs(model: Model, algorithm: Algorithm, step: a.Step) -> Iterator[Repair]:
    """For the phrases that refer to nothing, and can mean only one thing. Each kind says what."""
    place = Place(algorithm.name, step.number)
    for invalid in dict.fromkeys(find(step.clause, x.Invalid)):
        match invalid.kind, invalid.written:
            case "undefined-name", x.Variable(name) if member := _members(model, algorithm).get(name):
                owner = next(find(member, x.Variable)).name
                yield Repair(f"{name} means {owner}.{name}", place, {invalid: member})
            case "arity", x.Call(term, given) if call := _with_builder(model, algorithm, invalid):
                how = "also" if len(call.arguments) > len(given) else "not"
                yield Repair(f'"{term.text}" is {how} given the builder', place, {invalid: call})
            case "no-limit", tested if tested:
                yield Repair(
                    "a limit that its table does not give allows everything", place, {invalid: x.TRUE}
                )


def made_readable(spec: Spec) -> Spec:
    """With each plain repair, for what must only get through the steps."""
    model = spec.resolved
    steps = ((algorithm, step) for algorithm in model.algorithms for step in algorithm.all_steps())
    repairs = [repair for algorithm, step in steps for repair in plain_repairs(model, algorithm, step)]
    return repaired(spec, repairs) if repairs else spec


def guesses(model: Model, place: Place) -> Iterator[Repair]:
    """Small changes that undo the mistakes which editors make. Only a call can tell which is right."""
    algorithm = model.by_name.get(place.algorithm)
    step = algorithm.step(place.step) if algorithm else None
    if algorithm is None or step is None:
        return
    members, bound = _members(model, algorithm), sorted(bound_names(algorithm))
    invalid = list(find(step.clause, x.Invalid))
    unbound = {node: node.written.name for node in invalid if isinstance(node.written, x.Variable)}
    names = unbound | {variable: variable.name for variable in find(step.clause, x.Variable)}
    kinds: dict[str, dict[Any, Any]] = {
        "a member of the options seems to be meant": {
            node: members[name] for node, name in names.items() if name in members
        },
        "the name seems to be misspelt": {
            node: x.Variable(meant)
            for node, name in unbound.items()
            for meant in get_close_matches(name, bound, 1)
        },
        "the builder seems to be left out, or not needed": {
            node: call for node in invalid if (call := _with_builder(model, algorithm, node))
        },
    }
    yield from (Repair(kind, place, swaps) for kind, swaps in kinds.items() if swaps)
    for node in dict.fromkeys(walk(step.clause)):
        yield from (Repair(kind, place, {node: new}) for kind, new in _alternatives(model, node))
        if isinstance(node, x.Member) and node.is_slot:
            yield from _initialising(model, node)
            guarded = {action: a.If(x.Is(node, "existing"), (action,)) for action in step.clause}
            yield Repair("the step seems to be only for objects that have it", place, guarded)


def leaving_out(step: a.Step, place: Place) -> Repair:
    """A check keeps its form, since an "Otherwise" may stand in it or follow it."""
    swaps: dict[Any, Any] = {test: replace(test, condition=x.FALSE) for test in find(step.clause, a.If)}
    return Repair(LEFT_OUT, place, swaps | dict.fromkeys(find(step.clause, a.Unparsed), a.Jump("nothing")))


def _initialising(model: Model, member: x.Member) -> Iterator[Repair]:
    """For a slot that holds a collection: a step that makes its object gives it an empty one."""
    slots = (slot for slot in model.slots if (slot.interface, slot.name) == (member.owner, member.name))
    for empty in (_EMPTY[slot.type.name] for slot in slots if slot.type and slot.type.name in _EMPTY):
        for algorithm, step in ((found, step) for found in model.algorithms for step in found.all_steps()):
            for assign in find(step.clause, a.Assign):
                if isinstance(assign.value, x.New) and assign.value.type == member.owner:
                    both = a.If(x.TRUE, (assign, a.Assign(replace(member, base=assign.target), x.New(empty))))
                    yield Repair(
                        "no step here gives it one", Place(algorithm.name, step.number), {assign: both}
                    )


def _changed(steps: tuple[a.Step, ...], repair: Repair) -> tuple[a.Step, ...]:
    return tuple(
        replace(step, clause=tuple(map(repair.applied, step.clause)))
        if step.number == repair.place.step
        else replace(step, substeps=_changed(step.substeps, repair))
        for step in steps
    )


def _members(model: Model, algorithm: Algorithm) -> dict[str, x.Expr]:
    """Those of the dictionaries that an algorithm is given."""
    return {
        member.name: x.Member(x.Variable(parameter.name), parameter.type, member.name)
        for parameter in algorithm.parameters
        for member in model.index.fields(parameter.type)
        if all(member.name != other.name for other in algorithm.parameters)
    }


def _with_builder(model: Model, algorithm: Algorithm, invalid: x.Invalid) -> x.Invoke | None:
    """A call that lacks the builder as its first argument, or that has it and should not."""
    match invalid, algorithm.parameters:
        case x.Invalid("arity", _, x.Call(term, arguments)), [own, *_] if own.name == THIS:
            link = Terms(model.algorithms).link(term)
            wanted = [parameter for parameter in link.parameters if parameter.name != THIS] if link else []
            if link and len(wanted) == len(arguments) + 1 and wanted[0].type == model.roles.builder:
                return x.Invoke(
                    link.algorithm, (*[x.THIS] * (len(link.parameters) - len(arguments)), *arguments)
                )
            if link and arguments[:1] == (x.THIS,) and len(link.parameters) == len(arguments) - 1:
                return x.Invoke(link.algorithm, arguments[1:])
    return None


def _alternatives(model: Model, node: Any) -> Iterator[tuple[str, Any]]:
    shape, rank = (f"{term.scope}/{term.text}" for term in (model.roles.shape_term, model.roles.rank_term))
    match node:
        case x.Invoke(name, (base,)) if name == rank:
            yield "the list's size seems to be meant", x.Apply("size", (base,))
        case x.Invoke(name, arguments) if not name.startswith(f"{model.roles.operand}/"):
            for n, argument in enumerate(arguments):
                if isinstance(argument, x.Variable | x.Member) and shape in model.by_name:
                    shaped = *arguments[:n], x.Invoke(shape, (argument,)), *arguments[n + 1 :]
                    yield "the operand's shape seems to be meant", x.Invoke(name, shaped)
        case x.Apply("size", (base,)) if rank in model.by_name:
            yield "the operand's rank seems to be meant", x.Invoke(rank, (base,))
        case a.Assign(x.Index(base), value):
            yield "appending seems to be meant", a.Change("append", base, value)
        case a.Change("append", collection, item):
            yield "extending seems to be meant", a.Change("extend", collection, item)
