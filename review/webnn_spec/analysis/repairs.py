"""The one mender of slips: guesses what a defective step means, so that calls get at the steps behind it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import islice
from typing import Any

from webnn_generator.core.nodes import THIS
from webnn_generator.core.resolve.model import reachable
from webnn_generator.core.resolve.terms import Terms
from webnn_generator.core.resolve.variables import bound_names
from webnn_generator.errata.corrections import Corrected
from webnn_generator.errata.erratum import listed_errata
from webnn_generator.errata.targets import without_articles
from webnn_generator.specs import Spec, pinned_model
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model, Slot
from webnn_generator.syntax.walk import find, map_children, rewrite, walk
from webnn_runtime.errors import Place

_EMPTY = {"record": "map", "map": "map", "set": "set", "list": "list", "promise": "promise"}


@dataclass(frozen=True)
class Repair:
    """Swaps nodes of a resolved step for others. In one algorithm, one `kind` is one slip.

    `helpers` are algorithms that the new nodes call, and that the spec lacks.
    """

    kind: str
    place: Place
    swaps: Mapping[Any, Any]
    helpers: tuple[Algorithm, ...] = ()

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
        algorithms = dict(self.base.resolved.by_name)
        for repair in self.repairs:
            algorithms |= {helper.name: helper for helper in repair.helpers}
            found = algorithms[repair.place.algorithm]
            algorithms[found.name] = replace(found, steps=_changed(found.steps, repair))
        return replace(self.base.resolved, algorithms=tuple(algorithms.values()))


def repaired(spec: Spec, repairs: Iterable[Repair]) -> Repaired:
    base, earlier = (spec.base, spec.repairs) if isinstance(spec, Repaired) else (spec, ())
    fields = base.written, base.errata, base.source, base.is_proposal
    return Repaired(*fields, repairs=(*earlier, *repairs), base=base)


def plain_repairs(model: Model, algorithm: Algorithm, step: a.Step) -> Iterator[Repair]:
    """For the phrases that refer to nothing, and can mean only one thing. Each kind says what."""
    place = Place(algorithm.name, step.number)
    for slip in dict.fromkeys(find(step.clause, x.Invalid)):
        match slip.kind, slip.written:
            case "undefined-name", x.Variable(name) if member := _members(model, algorithm).get(name):
                owner = next(find(member, x.Variable)).name
                yield Repair(f"{name} means {owner}.{name}", place, {slip: member})
            case "arity", x.Call(term, given) if call := _with_builder(model, algorithm, slip):
                how = "also" if len(call.arguments) > len(given) else "not"
                yield Repair(f'"{term.text}" is {how} given the builder', place, {slip: call})
            case "no-limit", tested if tested:
                yield Repair("a limit that its table does not give allows everything", place, {slip: x.TRUE})


def made_readable(spec: Spec) -> Spec:
    """With each slip read in its one plain meaning or as the pin has it, for what must only get through."""
    model = spec.resolved
    steps = ((algorithm, step) for algorithm in model.algorithms for step in algorithm.all_steps())
    repairs = [
        repair
        for algorithm, step in steps
        for repair in (*plain_repairs(model, algorithm, step), *islice(_borrowed(model, algorithm, step), 1))
    ]
    return repaired(spec, repairs) if repairs else spec


def guesses(model: Model, place: Place) -> Iterator[Repair]:
    """Small changes that undo the slips that editors make. Only a call can tell which is right."""
    algorithm = model.by_name.get(place.algorithm)
    step = algorithm.step(place.step) if algorithm else None
    if algorithm is None or step is None:
        return
    members, bound = _members(model, algorithm), sorted(bound_names(algorithm))
    slips = list(find(step.clause, x.Invalid))
    unbound = {slip: slip.written.name for slip in slips if isinstance(slip.written, x.Variable)}
    names = unbound | {variable: variable.name for variable in find(step.clause, x.Variable)}
    kinds: dict[str, dict[Any, Any]] = {
        "a member of the options seems to be meant": {
            n: members[names[n]] for n in names if names[n] in members
        },
        "the name seems to be misspelt": {
            slip: x.Variable(meant)
            for slip, name in unbound.items()
            for meant in get_close_matches(name, bound, 1)
        },
        "the builder seems to be left out, or not needed": {
            s: c for s in slips if (c := _with_builder(model, algorithm, s))
        },
    }
    yield from (Repair(kind, place, swaps) for kind, swaps in kinds.items() if swaps)
    for node in dict.fromkeys(walk(step.clause)):
        yield from (Repair(kind, place, {node: new}) for kind, new in _alternatives(model, node))
    yield from _borrowed(model, algorithm, step)


def skipping(step: a.Step, place: Place) -> Repair:
    """A check keeps its form, since an "Otherwise" may stand in it or follow it."""
    swaps: dict[Any, Any] = {test: replace(test, condition=x.FALSE) for test in find(step.clause, a.If)}
    swaps |= dict.fromkeys(find(step.clause, a.Unparsed), a.Jump("nothing"))
    return Repair("the step is left out", place, swaps)


def guarding(step: a.Step, place: Place) -> Iterator[Repair]:
    """For a step that reads a slot which has no value: it runs only if the slot has one."""
    for member in find(step.clause, x.Member):
        if member.is_slot:
            guarded = {action: a.If(x.Is(member, "existing"), (action,)) for action in step.clause}
            yield Repair("the step is guarded", place, guarded)


def initialising(model: Model, slot: Slot) -> Iterator[Repair]:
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
                    both = a.If(x.TRUE, (assign, setting))
                    yield Repair("the slot is set", Place(algorithm.name, step.number), {assign: both})


def _borrowed(model: Model, algorithm: Algorithm, step: a.Step) -> Iterator[Repair]:
    """What cannot be read, or is not defined, is taken as the pin has it."""
    unread = [action for action in step.clause if isinstance(action, a.Unparsed)]
    unknown = [slip for slip in find(step.clause, x.Invalid) if slip.kind == "unknown-term"]
    if not (unknown or unread) or step.substeps:
        return
    pin = _pin_in_the_words_of(model.roles.data_type, model.roles.shape)
    own = next(
        (f for f in pin.algorithms if without_articles(f.name) == without_articles(algorithm.name)), None
    )
    choices: list[dict[Any, Any]] = [
        {action: a.If(x.TRUE, other.clause) if len(other.clause) > 1 else other.clause[0]}
        for action in unread
        for other in (own.all_steps() if own else ())
        if len(algorithm.steps) == 1 or any(x.Variable(n) in _targets(other) for n in action.binds)
    ]
    # An operator is given all that its algorithm has, which is what the pin's steps come to.
    for made in (made for swaps in choices for made in find(tuple(swaps.values()), x.NewOperator)):
        given = (x.Variable(parameter.name) for parameter in algorithm.parameters if parameter.name != THIS)
        own_arguments = Repair(
            "", Place("", ""), {made: replace(made, arguments=tuple(v for v in given if v != made.name))}
        )
        choices = [{old: own_arguments.applied(new) for old, new in swaps.items()} for swaps in choices]
    for slip in unknown:
        if isinstance(slip.written, x.Call) and (link := Terms(pin.algorithms).link(slip.written.term)):
            choices.append({slip: x.Invoke(link.algorithm, slip.written.arguments)})
    for swaps in choices:
        called = reachable(pin, *(call.algorithm for call in find(tuple(swaps.values()), x.Invoke)))
        helpers = tuple(pin.by_name[name] for name in sorted(called - model.by_name.keys()))
        yield Repair("it is read as in the pin", Place(algorithm.name, step.number), swaps, helpers)


@cache
def _pin_in_the_words_of(data_type: str, shape: str) -> Model:
    pin = Spec(pinned_model(), listed_errata()).resolved
    names = {pin.roles.data_type: data_type, pin.roles.shape: shape}

    def renamed(node: Any) -> Any:
        is_descriptors = isinstance(node, x.Member) and node.owner == pin.roles.descriptor
        return replace(node, name=names.get(node.name, node.name)) if is_descriptors else node

    return replace(pin, algorithms=tuple(rewrite(algorithm, renamed) for algorithm in pin.algorithms))


def _targets(step: a.Step) -> list[x.Variable]:
    return (
        []
        if step.substeps
        else [v for assign in find(step.clause, a.Assign) for v in find(assign.target, x.Variable)]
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


def _with_builder(model: Model, algorithm: Algorithm, slip: x.Invalid) -> x.Invoke | None:
    """A call that lacks the builder as its first argument, or that has it and should not."""
    match slip, algorithm.parameters:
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
            if len(arguments) == 2:
                yield "the arguments seem to be swapped", x.Invoke(name, arguments[::-1])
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
        case a.Return(x.FAILURE):
            yield "throwing a TypeError seems to be meant", a.Throw(x.Error("TypeError"))
