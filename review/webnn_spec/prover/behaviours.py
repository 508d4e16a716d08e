"""What an operator does on every call, as formulas."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from webnn_generator.core.nodes import Allowed, Constant, Function, Op, Primitive
from webnn_generator.core.types import Kind
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place, ValidationError
from webnn_runtime.webidl import types
from webnn_spec.engine.programs import Program
from webnn_spec.engine.reference import Reference as CompiledSpec
from webnn_spec.engine.values import Tensor
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.alignment import Alignment
from webnn_spec.prover.arguments import Arguments, Unknown, form_of
from webnn_spec.prover.evaluator import Evaluator
from webnn_spec.prover.host import OUR_LIMITS
from webnn_spec.prover.paths import Ending, EndingKind
from webnn_spec.prover.primitives import EXCESS
from webnn_spec.prover.terms import Bool, Term, Valuation
from webnn_spec.prover.values import (
    UNSET,
    Choice,
    Items,
    Number,
    Opaque,
    Reference,
    Special,
    Text,
    Value,
    cases,
    chosen,
    first_of,
    merged,
)
from webnn_spec.search.calls import BuilderState, Call

LONGEST = 6
_MOST_LONGEST = 18
_DEEPEST_SLOT = 3


class Unmodelled(Exception):
    """Says why nothing can be proved of an operator."""


def form_of_call(compiled: CompiledSpec, operation: str) -> Hashable:
    """Of all that a caller passes, the operands' descriptors included."""
    roles = compiled.core.roles
    methods = (compiled.api.methods.get((roles.builder, name), ()) for name in (operation, roles.input))
    signatures = (overload for overloads in methods for overload in overloads)
    return tuple(tuple((m.required, form_of(m.type)) for m in one.arguments) for one in signatures)


@dataclass(frozen=True)
class Output:
    """`key` is its position in a sequence, its name in a dictionary, or None if it is the whole result."""

    key: int | str | None
    when: Bool
    operand: Value


class Behaviour:
    """One call of an operator, on operands that `input()` has made, with lists of at most `longest` items.

    It is possible if `assumed` holds. `functions` replace some of the spec's own. It keeps to
    the terms of `like`, which it is to be compared with, where it can. `Primitives` explains `is_loose`.
    Raises `Unmodelled`.
    """

    def __init__(
        self,
        compiled: CompiledSpec,
        operation: str,
        longest: int = LONGEST,
        functions: Sequence[Function] = (),
        like: "Behaviour | None" = None,
        *,
        is_loose: bool = True,
    ) -> None:
        self.compiled, self.operation, self.longest = compiled, operation, longest
        self.core, self.roles = compiled.core, compiled.core.roles
        self.evaluator = Evaluator(self.core, longest, functions, is_loose)
        self.operands: dict[str, Reference] = {}
        self._tensors: dict[str, Callable[[Valuation], Tensor]] = {}
        self.states: dict[str, Term] = {}
        self._assumptions: list[Bool] = []
        self._stored: dict[Hashable, list[Number]] = {}
        self._origins: list[Bool] = []
        self._doubts: list[Ending] = []
        self._steps = self._method(operation)
        self._input = self._method(self.roles.input)
        self._earlier_builder = self._object(self.roles.builder, "[builder before]", {})
        self.builder = self._object(self.roles.builder, "[builder]", self.states)
        self._other_builder = self._another_builder()
        try:
            self._call(like)
        except RecursionError:
            raise Unmodelled("the steps are nested too deeply") from None

    def _call(self, like: "Behaviour | None") -> None:
        evaluator = self.evaluator
        evaluator.shared = set(evaluator.heap)
        maker = Arguments(evaluator, {self.roles.operand: self._operand})
        self.signature = self._overload(self.operation)
        try:
            self.arguments = {m.name: maker.member(m, str(n)) for n, m in enumerate(self.signature.arguments)}
        except ValidationError as error:
            raise Unmodelled(f"a default in the IDL is not of its type: {error.reason}") from None
        evaluator.endings, evaluator.visits, evaluator.passed, evaluator.stretches = self._doubts, [], [], []
        evaluator.operands = set(self.operands.values())
        self.called_by_input = set(evaluator.called)
        if self.operation == self.roles.input:
            self._give_empty_graph(self.builder)
        self.given = evaluator.heap
        self.assumed = t.both(*self._assumptions)
        evaluator.alignment = Alignment(like._stored if like else None, self.assumed)
        self._run([argument.value for argument in self.arguments.values()])

    def again(self, arguments: Sequence[Value]) -> "Behaviour":
        """The same steps on other values, which are in the evaluator's heap."""
        other, evaluator = copy(self), self.evaluator
        for cached in ("returns", "outputs"):
            vars(other).pop(cached, None)
        evaluator.endings, evaluator.visits, evaluator.passed, evaluator.overruns = [], [], [], []
        other._run(arguments)
        return other

    def _run(self, arguments: Sequence[Value]) -> None:
        evaluator = self.evaluator
        self.is_not_thrown, self.result = evaluator.run(self._steps, [self.builder, *arguments])
        self.endings, self.visits, self.heap = evaluator.endings, evaluator.visits, evaluator.heap
        self.called, self._stored = dict(evaluator.called), evaluator.alignment.stored
        evaluator.alignment = Alignment()
        self.overruns, self.passed = tuple(evaluator.overruns), evaluator.passed
        self.stretch = t.plus(*evaluator.stretches)
        is_sound = t.both(
            *(t.implies(output.when, self._is_operand(output.operand)) for output in self.outputs)
        )
        if (is_malformed := t.both(self.is_not_thrown, t.negation(is_sound))) is not False:
            self.endings.append(Ending("stuck", is_malformed, Place(self._steps, "")))

    def _overload(self, method: str) -> Any:
        overloads = self.compiled.api.methods[self.roles.builder, method]
        if len(overloads) > 1:
            raise Unmodelled(f"{method}() has several overloads")
        return overloads[0]

    def _method(self, method: str) -> str:
        found = [one.name for one in self.core.methods(self.roles.builder, method)]
        if len(found) != 1 or (self.roles.builder, method) not in self.compiled.api.methods:
            raise Unmodelled(
                f"the text has {'several sets of' if found[1:] else 'no'} steps for {method or 'input'}()"
            )
        return found[0]

    @property
    def dimension_type(self) -> types.Type:
        members = self._overload(self.roles.input).arguments[1].type.kind.__members__
        dimension: types.Type = next(
            member.type.item for member in members if member.name == self.roles.shape
        )
        return dimension

    def _object(self, interface: str, name: str, states: dict[str, Term], depth: int = 0) -> Reference:
        """In any state. `states` gains the unknowns, each of which is false in a new object."""
        evaluator, slots = self.evaluator, dict[str, Value]()
        for slot, held in self.core.declarations.slots[interface].items():
            type_name, place = held.name if held else "", f"{name}.{slot}"
            value: Value = Opaque(f"[[{slot}]] of an {interface}", place)
            if type_name.lower() in ("boolean", "promise"):
                value = states[place] = t.flag(place)
                value = value if type_name == "boolean" else evaluator.new(Kind.PROMISE, value)
            elif type_name in self.core.index.interfaces and depth < _DEEPEST_SLOT:
                value = self._object(type_name, place, states, depth + 1)
            slots[f"[[{slot}]]"] = value
        return evaluator.new(Kind.REFERENCE, slots | {"[graph]": Opaque("the builder's graph")}, interface)

    def _another_builder(self) -> Reference:
        return self.evaluator.new(Kind.REFERENCE, Opaque("another builder"), self.roles.builder)

    def _give_empty_graph(self, builder: Reference) -> None:
        evaluator = self.evaluator
        inputs = evaluator.new(Kind.SET, Items.of([]))
        graph = evaluator.new(
            Kind.GRAPH, {"[inputs]": inputs, "[constants]": Opaque("the graph's constants")}
        )
        evaluator.heap = {**evaluator.heap, builder: evaluator.heap[builder] | {"[graph]": graph}}

    def run_input(self, descriptor: Value) -> tuple[Bool, Value, list[Ending]]:
        """On a builder that has no inputs yet. Gives the condition for it not to throw, and the operand."""
        evaluator, builder = self.evaluator, self._earlier_builder
        self._give_empty_graph(builder)
        evaluator.endings, evaluator.visits, evaluator.passed, evaluator.overruns = [], [], [], []
        is_not_thrown, operand = evaluator.run(self._input, [builder, "x", descriptor])
        while evaluator.overruns:
            evaluator.note("gap", t.less(0, evaluator.overruns.pop()), "so long a range")
        return is_not_thrown, operand, evaluator.endings

    def _operand(self, name: str) -> Unknown:
        evaluator, older = self.evaluator, set(self.evaluator.heap)
        described = self._overload(self.roles.input).arguments[1].type
        descriptor = Arguments(evaluator).of_type(described, name)
        is_not_thrown, operand, endings = self.run_input(descriptor.value)
        gaps = [ending for ending in endings if ending.kind == "gap"]
        if not (isinstance(operand, Reference) and isinstance(slots := evaluator.heap[operand], dict)):
            raise Unmodelled(gaps[0].detail if gaps else f"{self.roles.input}() makes no operand")
        is_made = t.both(is_not_thrown, t.negation(when_ending(endings, "stuck")))
        self._assumptions.append(t.either(is_made, when_ending(endings, "gap")))
        self._doubts += gaps

        # Foreign operands may have one builder, or each its own. Only the latter can be replayed.
        is_foreign, shares = t.flag(f"{name} is foreign"), t.flag(f"{name} shares its builder")
        foreign = merged(shares, self._other_builder, self._another_builder())
        self._origins.append(t.negation(shares))
        slots = dict(slots)
        for slot in self.core.declarations.slots[self.roles.operand]:
            key = f"[[{slot}]]"
            if slots.get(key) is self._earlier_builder:
                slots[key] = merged(is_foreign, foreign, self.builder)
            elif slot != self.roles.descriptor_slot:
                # A constant or another operator's output has other slots than an input.
                is_set = t.flag(f"{name}.{key}?", key in slots)
                self._origins.append(is_set if key in slots else t.negation(is_set))
                slots[key] = merged(is_set, Opaque(f"{key} of an operand", name), UNSET)
        evaluator.heap = {**evaluator.heap, operand: slots}
        evaluator.shared |= set(evaluator.heap) - older
        self.operands[name] = operand

        def read(at: Valuation) -> Tensor:
            position, *rest = re.findall(r"\w+", name)
            label = "".join(rest if "." in name else [self.signature.arguments[int(position)].name, *rest])
            given = dict(descriptor.read(at).entries)
            return Tensor(given[self.roles.data_type], given.get(self.roles.shape, ()), at(is_foreign), label)

        self._tensors[name] = read
        return Unknown(operand, read)

    @property
    def is_replayable(self) -> Bool:
        """Of the calls that a proof covers, those that a case can make on our reference."""
        return t.both(*self._origins, OUR_LIMITS, t.equal(EXCESS, 0))

    def when(self, kind: EndingKind, detail: str | None = None) -> Bool:
        return when_ending(self.endings, kind, detail)

    @cached_property
    def returns(self) -> Bool:
        return self.result is not None and t.both(self.is_not_thrown, t.negation(self.when("stuck")))

    def ending_at(self, at: Valuation) -> Ending | None:
        return next((ending for ending in self.endings if at(ending.when)), None)

    def fields(self, owner: Value, key: str) -> Value:
        """A member or slot when the call has ended. UNSET where the owner is no such thing."""
        held = [
            (when, self.heap.get(one) if isinstance(one, Reference) else None) for when, one in cases(owner)
        ]
        return first_of(
            [(when, one.get(key, UNSET) if isinstance(one, dict) else UNSET) for when, one in held]
        )

    @cached_property
    def outputs(self) -> list[Output]:
        found: dict[int | str | None, list[tuple[Bool, Value]]] = {}
        for when, one in cases(self.result) if self.result is not None else ():
            contents = self.heap[one] if isinstance(one, Reference) else None
            if isinstance(contents, Items):
                for position, (is_there, item) in enumerate(contents.present()):
                    found.setdefault(position, []).append((t.both(when, is_there), item))
            elif isinstance(contents, dict) and one.kind is Kind.RECORD:
                for key in self.core.index.operand_members(self.core.index.operators[self.operation].returns):
                    member = contents.get(key, UNSET)
                    is_there = each_case(member, lambda value: value is not UNSET)
                    found.setdefault(key, []).append((t.both(when, is_there), member))
            else:
                found.setdefault(None, []).append((when, one))
        return [
            Output(key, t.either(*(w for w, _ in items)), first_of(items)) for key, items in found.items()
        ]

    def descriptor(self, operand: Value) -> tuple[Value, Value]:
        """The data type, and the items of the shape. Where it has no list for a shape, those are UNSET."""
        descriptor = self.fields(operand, f"[[{self.roles.descriptor_slot}]]")
        shapes = cases(self.fields(descriptor, self.roles.shape))
        is_list = [isinstance(one, Reference) and one.kind is Kind.LIST for _, one in shapes]
        held = [
            (when, self.heap[one] if fits else UNSET)
            for (when, one), fits in zip(shapes, is_list, strict=True)
        ]
        return self.fields(descriptor, self.roles.data_type), first_of(held)

    def name_of(self, reference: Reference) -> str:
        """Of an object that the call was given. Any other has none."""
        given = {**self.operands, "[builder]": self.builder, "[another builder]": self._other_builder}
        return next((name for name, one in given.items() if one is reference), "")

    def operands_named(self, name: str) -> list[tuple[Bool, Value]]:
        """The argument or option of this name, or each of its items, as it was given."""
        values = [argument.value for key, argument in self.arguments.items() if key == name]
        dictionaries = (
            self.given.get(one.value) for one in self.arguments.values() if isinstance(one.value, Reference)
        )
        values += [members[name] for members in dictionaries if isinstance(members, dict) and name in members]
        found = []
        for when, one in cases(values[0]) if values else ():
            held = self.given.get(one) if isinstance(one, Reference) else None
            items = held.present() if isinstance(held, Items) else [(True, one)]
            found += [
                (t.both(when, is_there), item) for is_there, item in items if isinstance(item, Reference)
            ]
        return found

    def tensor_at(self, at: Valuation, operand: Value) -> tuple[str, list[int | None]]:
        """The data type and shape of an output. A dimension that is no number is None."""

        data_type, shape = (chosen(at, one) for one in self.descriptor(operand))
        sizes = (chosen(at, one) for one in shape.items[: at(shape.size)])
        return data_type, [at(ar.floor(size)) if isinstance(size, Number) else None for size in sizes]

    def _is_operand(self, value: Value) -> Bool:
        data_type, shape = self.descriptor(value)
        return t.both(
            each_case(value, lambda one: isinstance(one, Reference) and one.name == self.roles.operand),
            each_case(data_type, lambda one: isinstance(one, str)),
            each_case(shape, lambda one: isinstance(one, Items) and each_item(one, _is_dimension)),
        )

    @property
    def first_dimensions(self) -> list[tuple[Bool, Value]]:
        """That of the first operand, if there is one, with the condition for it to be there."""
        shapes = (self.descriptor(operand)[1] for operand in list(self.operands.values())[:1])
        return [shape.present()[0] for shape in shapes if isinstance(shape, Items) and shape.items]

    @property
    def kinds_of_dimension(self) -> list[Bool]:
        """If the IDL has several, for each the condition that an operand starts with one."""
        several = ((is_there, size) for is_there, size in self.first_dimensions if isinstance(size, Choice))
        return [t.both(is_there, when) for is_there, size in several for when, _ in size.cases]

    @property
    def is_open(self) -> Bool:
        return t.both(*map(t.negation, self.states.values()))

    def program(self, at: Valuation) -> Program:
        """The call that these values stand for."""
        keys = [output.key for output in self.outputs if at(t.both(self.is_not_thrown, output.when))]
        return self._as_call(at).program([key for key in keys if isinstance(key, str)] or len(keys) or 1)

    def input_names(self, at: Valuation) -> dict[Reference, str | None]:
        """What the `program` calls each operand."""
        names = self._as_call(at).operand_names(self.program(at).results)
        return {self.operands[name]: names.get(read(at)) for name, read in self._tensors.items()}

    def _as_call(self, at: Valuation) -> Call:
        arguments = [argument.read(at) for argument in self.arguments.values()]
        while arguments and arguments[-1] is None:
            arguments.pop()
        # The builder's own state is whether it has built. Any deeper one is its context's.
        depths = {name.count(".") for name, state in self.states.items() if at(state)}
        state: BuilderState = "built" if 1 in depths else "lost" if depths else "open"
        return Call(self.operation, tuple(arguments), state)


def numbers_in(steps: object) -> list[int]:
    """Other than factors, which are hardly about lists."""
    products = (node for node in find(steps, Primitive) if node.op in (Op.MULTIPLY, Op.POWER))
    factors = {id(argument) for node in products for argument in node.arguments}
    constants = [constant.value for constant in find(steps, Constant) if id(constant) not in factors]
    limits = [end for allowed in find(steps, Allowed) for end in (allowed.low, allowed.high)]
    return [number for number in [*constants, *limits] if type(number) is int]


def longest_for(numbers: Iterable[int]) -> int:
    """Steps that name a small number may be about an axis or a rank, so the bounds are raised past it."""
    return max([LONGEST, *(number + 2 for number in numbers if number + 2 <= _MOST_LONGEST)])


def each_case(value: Value, test: Callable[[Value], Bool]) -> Bool:
    return t.both(*(t.implies(when, test(one)) for when, one in cases(value)))


def each_item(items: Items, test: Callable[[Value], Bool]) -> Bool:
    return t.both(*(t.implies(when, each_case(item, test)) for when, item in items.present()))


def _is_dimension(value: Value) -> Bool:
    if isinstance(value, Number):
        return ar.is_whole(value)
    return (
        value is Special.NEGATIVE_ZERO
        or isinstance(value, str | Text)
        or getattr(value, "kind", None) is Kind.RECORD
    )


def when_ending(endings: Sequence[Ending], kind: EndingKind, detail: str | None = None) -> Bool:
    return t.either(*(one.when for one in endings if one.kind == kind and detail in (None, one.detail)))
