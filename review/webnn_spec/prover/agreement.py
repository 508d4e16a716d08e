"""Whether the rule for dynamic dimensions agrees with the static one, at every size that they can take.

The steps are evaluated twice: on a call, and on that call with a size in place of each dynamic dimension.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from weakref import WeakKeyDictionary

from webnn_generator.core import nodes as n
from webnn_generator.core.program import Core
from webnn_generator.core.types import Kind
from webnn_runtime.dimensions import bound_member, name_member
from webnn_runtime.errors import ValidationError
from webnn_runtime.webidl import types
from webnn_spec.engine.programs import Program
from webnn_spec.engine.runner import Runner
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.behaviours import Behaviour, Unmodelled, each_case
from webnn_spec.prover.decisions import NOT_REPLAYED, Decision, Effort, Witness, decide, is_as_predicted
from webnn_spec.prover.primitives import code_of
from webnn_spec.prover.shrinking import smallest
from webnn_spec.prover.solver import NoValues, solve
from webnn_spec.prover.terms import Bool, Int, Term, Valuation
from webnn_spec.prover.values import Items, Number, Reference, Text, Value, cases, first_of, merged
from webnn_spec.search.sizes import dispatch_error, sized_fault

_LARGEST_SIZE = 2**31 - 1
_SHORT = 1  # the rank of the operands with which dispatch() is tried

_seen_to_refuse: WeakKeyDictionary[Core, bool] = WeakKeyDictionary()


@dataclass(frozen=True)
class _Dimension:
    """One of the call's, if `when` holds. `name` is 0 if it has none."""

    when: Bool
    name: Int
    bound: Int
    size: Int
    is_of_operand: bool


def agreement(behaviour: Behaviour, effort: Effort = Effort.FULL) -> Decision:
    bound = _BoundCall(behaviour)
    static, is_accepted = bound.static, bound.is_accepted
    both_accept = t.both(behaviour.assumed, is_accepted, static.returns)
    doubted = (part for part in bound.fits() if not _follows_plainly(part, both_accept, effort))
    violations = [t.both(both_accept, t.negation(part)) for part in doubted]
    if not _is_deferred(behaviour, bound):
        violations.append(t.both(bound.is_refused, bound.has_valid_inputs()))
    # A name that no operand has cannot be given a size by a case of one call.
    parts = (
        t.both(one, given) for given in (bound.is_given, t.negation(bound.is_given)) for one in violations
    )
    gaps = [replace(ending, when=t.both(is_accepted, ending.when)) for ending in static.endings]
    return decide(
        [behaviour],
        dict.fromkeys(parts, NOT_REPLAYED),
        bound.confirmed,
        more_gaps=gaps,
        effort=effort,
        most_witnesses=1,
    )


def _follows_plainly(goal: Bool, given: Bool, effort: Effort) -> bool:
    """Without the facts about products that the goal has no part in, such as the limits on element counts."""

    def products(formula: Bool) -> set[Term]:
        return {term for term in t.subterms([formula]) if term.op == "times"}

    own = products(goal)
    kept = (fact for fact in t.conjuncts(given) if not (found := products(fact)) or found & own)
    return goal is True or solve(t.both(*kept, t.negation(goal)), effort.value[0], 0) is NoValues.IMPOSSIBLE


def _is_deferred(behaviour: Behaviour, bound: "_BoundCall") -> bool:
    """Whether dispatch() runs the steps again, and is seen to refuse a call that they then refuse.

    It treats all operators alike, so a call of the one that combines two operands will do for the others.
    """
    core, again = behaviour.core, (n.Effect.SHAPE_AGAIN, n.Effect.SHAPES_AGAIN)
    methods = core.methods(core.roles.context, core.roles.dispatch)
    reached = (core.functions[name] for method in methods for name in core.reachable(method.name))
    if not any(one.effect in again for function in reached for one in function.all(n.Intrinsic)):
        return False
    if core not in _seen_to_refuse:
        _seen_to_refuse[core] = False
        with suppress(Unmodelled):
            combining = Behaviour(behaviour.compiled, core.roles.combining, _SHORT, is_loose=False)
            _seen_to_refuse[core] = _BoundCall(combining).is_refused_at_dispatch()
    return _seen_to_refuse[core] or bound.is_refused_at_dispatch()


class _BoundCall:
    def __init__(self, dynamic: Behaviour) -> None:
        self._dynamic, self._evaluator = dynamic, dynamic.evaluator
        forms = dynamic.dimension_type.alternatives()
        self._records = {one.kind.__name__: one.kind for one in forms if isinstance(one, types.Dictionary)}
        self._has_strings = any(isinstance(one, types.String) for one in forms)
        self._dimensions: dict[Value, _Dimension] = {}
        self._operands: dict[Reference, Reference] = {}
        self._evaluator.heap = dynamic.given
        self.static = dynamic.again([self._bound(one.value, True) for one in dynamic.arguments.values()])
        own = [one for one in self._dimensions.values() if not one.is_of_operand]
        self.is_given = t.both(*(t.implies(one.when, self._is_an_operands(one.name)) for one in own))
        is_within_bounds = t.equal(t.plus(*dynamic.overruns, *self.static.overruns), 0)
        self.is_accepted = t.both(dynamic.returns, is_within_bounds, *self._constraints())
        self.is_refused = t.both(self.is_accepted, t.negation(self.static.is_not_thrown))

    def _bound(self, value: Value, when: Bool, is_of_operand: bool = False, is_item: bool = False) -> Value:
        """A copy with sizes. `when` is the condition for the call to have this value."""
        made = []
        for condition, one in cases(value):
            here = t.both(when, condition)
            if is_item and (parts := self._name_and_bound(one, self._dynamic.given)):
                size = t.integer(f"[size {len(self._dimensions)}]", 1, _LARGEST_SIZE, 1)
                is_bound = is_of_operand or t.negation(t.equal(parts[0], 0))
                self._dimensions[one] = _Dimension(t.both(here, is_bound), *parts, size, is_of_operand)
                one = merged(is_bound, Number(size), one)
            elif isinstance(one, Reference):
                one = self._copy(one, here, is_of_operand)
            made.append((condition, one))
        return first_of(made)

    def _copy(self, reference: Reference, when: Bool, is_of_operand: bool) -> Reference:
        held, roles = self._dynamic.given[reference], self._dynamic.roles
        if isinstance(held, Items):
            present = held.present()
            items = (self._bound(item, t.both(when, there), is_of_operand, True) for there, item in present)
            return self._evaluator.new(reference.kind, Items(held.size, tuple(items)))
        if reference.kind is Kind.RECORD:
            members = {key: self._bound(member, when, is_of_operand) for key, member in held.items()}
            return self._evaluator.new(Kind.RECORD, members, reference.name)
        slot, older = f"[[{roles.descriptor_slot}]]", set(self._evaluator.heap)
        slots = held | {slot: self._bound(held[slot], when, True)}
        operand = self._operands[reference] = self._evaluator.new(Kind.REFERENCE, slots, reference.name)
        self._evaluator.shared |= self._evaluator.heap.keys() - older
        self._evaluator.operands.add(operand)
        return operand

    def _name_and_bound(self, value: Value, heap: dict[Reference, Value]) -> tuple[Int, Int] | None:
        """None unless it is a dynamic dimension."""
        if isinstance(value, Text | str):
            return (code_of(value), _LARGEST_SIZE) if self._has_strings else None
        if not (isinstance(value, Reference) and (kind := self._records.get(value.name))):
            return None
        name, bound = (heap[value].get(one and one.name) for one in (name_member(kind), bound_member(kind)))
        code: Int = 0
        most: Int = _LARGEST_SIZE
        for when, one in cases(name):
            code = t.choose(when, code_of(one), code) if isinstance(one, Text | str) else code
        for when, one in cases(bound):
            most = t.choose(when, ar.floor(one), most) if isinstance(one, Number) else most
        return code, most

    def _is_an_operands(self, name: Int) -> Bool:
        own = (one for one in self._dimensions.values() if one.is_of_operand)
        return t.either(*(t.both(one.when, t.equal(one.name, name)) for one in own))

    def _constraints(self) -> list[Bool]:
        """An argument's bound counts only if no operand has its name. Else the steps must check it."""
        dimensions = list(self._dimensions.values())
        return [
            *(
                t.either(
                    t.at_most(one.size, one.bound), not one.is_of_operand and self._is_an_operands(one.name)
                )
                for one in dimensions
            ),
            *(_agree(a.name, a.size, b.name, b.size) for a, b in combinations(dimensions, 2)),
        ]

    def has_valid_inputs(self) -> Bool:
        slot = f"[[{self._dynamic.roles.descriptor_slot}]]"
        descriptors = [self.static.heap[operand][slot] for operand in self._operands.values()]
        return t.both(*(self._dynamic.run_input(descriptor)[0] for descriptor in descriptors))

    def fits(self) -> list[Bool]:
        """That there are as many outputs, each of its type and rank; and then, for each axis, its size."""
        dynamic, static = self._dynamic, self.static
        if [one.key for one in dynamic.outputs] != [one.key for one in static.outputs]:
            return [False]
        alike: list[Bool] = []
        by_axis: dict[int, list[Bool]] = {}
        named = [(one.when, one.name, one.size) for one in self._dimensions.values()]
        for one, other in zip(dynamic.outputs, static.outputs, strict=True):
            (data_type, shape), (its_type, sizes) = (
                dynamic.descriptor(one.operand),
                static.descriptor(other.operand),
            )
            shape, sizes = _items(shape), _items(sizes)
            same = t.both(self._evaluator.equal(data_type, its_type), t.equal(shape.size, sizes.size))
            alike += t.same_truth(one.when, other.when), t.implies(one.when, same)
            for axis, ((is_there, dimension), size) in enumerate(
                zip(shape.present(), sizes.items, strict=False)
            ):
                when = t.both(one.when, is_there)
                by_axis.setdefault(axis, []).append(
                    t.implies(when, self._holds(dimension, size, when, named))
                )
        return [t.both(*part) for part in (alike, *by_axis.values())]

    def _holds(self, dimension: Value, size: Value, when: Bool, named: list[tuple[Bool, Int, Int]]) -> Bool:
        """`named` gains the names that the steps have made up, which must keep to one size too."""
        numbers = [
            (condition, Number(ar.floor(one))) for condition, one in cases(size) if isinstance(one, Number)
        ]
        whole: Int = first_of(numbers).numerator if numbers else 0
        parts = [each_case(size, lambda one: isinstance(one, Number))]
        for condition, one in cases(dimension):
            if not (found := self._name_and_bound(one, self._dynamic.heap)):
                parts.append(t.implies(condition, isinstance(one, Number) and t.equal(ar.floor(one), whole)))
                continue
            name, bound = found
            if (own := self._dimensions.get(one)) and own.name is name:
                is_one_size = _agree(name, whole, name, own.size)
            else:
                is_one_size = t.both(
                    *(t.implies(there, _agree(name, whole, *other)) for there, *other in named)
                )
                named += [(t.both(when, condition), name, whole)] if name != 0 else []
            parts.append(t.implies(condition, t.both(t.at_most(whole, bound), is_one_size)))
        return t.both(*parts)

    def _sizes(self, at: Valuation) -> dict[str, list[int]]:
        """Of each input that has a dynamic dimension."""
        names, found = self._dynamic.input_names(at), {}
        for operand, bound in self._operands.items():
            if (name := names[operand]) and None in self._dynamic.tensor_at(at, operand)[1]:
                found[name] = [size or 0 for size in self.static.tensor_at(at, bound)[1]]
        return found

    def _program(self, at: Valuation) -> Program:
        program, sizes = self._dynamic.program(at), self._sizes(at)
        inputs = program.inputs.items()
        return replace(program, inputs={k: v | {"sizes": sizes[k]} if k in sizes else v for k, v in inputs})

    def is_refused_at_dispatch(self) -> bool:
        """Whether a call is found that the steps refuse at its sizes, and dispatch() refuses too."""
        dynamic = self._dynamic
        values = smallest(t.both(dynamic.assumed, dynamic.is_replayable, self.is_given, self.is_refused))
        if isinstance(values, NoValues):
            return False
        error = dispatch_error(Runner(dynamic.compiled.module), self._program(Valuation(values)))
        return isinstance(error, ValidationError)

    def confirmed(self, _program: Program, at: Valuation) -> Witness | None:
        program = self._program(at)
        fault = is_as_predicted(self._dynamic, at) and sized_fault(
            Runner(self._dynamic.compiled.module), program
        )
        return Witness(program, fault) if fault else None


def _agree(name: Int, size: Int, other_name: Int, other_size: Int) -> Bool:
    is_one_name = t.both(t.negation(t.equal(name, 0)), t.equal(name, other_name))
    return t.implies(is_one_name, t.equal(size, other_size))


def _items(shape: Value) -> Items:
    lists = [(when, one) for when, one in cases(shape) if isinstance(one, Items)]
    items: Items = first_of(lists) if lists else Items.of([])
    return items
