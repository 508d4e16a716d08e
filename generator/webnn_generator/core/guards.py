"""Where code needs a guard, since the steps may come from anyone's pull request.

One pass through a list is as short as the list. Only loops in loops, `while`, recursion, and arithmetic
on its own result can run away.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import CHANGES, Effect, Op, flows_in, root_of
from webnn_generator.syntax.walk import closure, find, walk

_MOST_UNMETERED_CALLS = 200
_MOST_UNBOUNDED_PRODUCTS = 15  # each can double a number's length
_METERED = (Effect.PREPEND, Effect.DEQUEUE)


class Guards:
    """The functions that are `metered` on entry, may be `repeated` without bound, or are `changing` lists."""

    def __init__(self, functions: Mapping[str, n.Function]) -> None:
        calls = {name: [call.function for call in one.all(n.Call)] for name, one in functions.items()}
        cost, products = dict.fromkeys(functions, 0), dict.fromkeys(functions, 0)
        self.changing: set[str] = set()
        try:
            for name in TopologicalSorter(calls).static_order():
                own = sum(
                    one.op is Op.MULTIPLY and _can_grow(one) for one in functions[name].all(n.Primitive)
                )
                products[name] = own + sum(products[callee] for callee in calls[name])
                cost[name] = 1 + sum(cost[callee] for callee in calls[name])
                changes = _changed([*functions[name].all(n.Assign), *functions[name].all(n.Intrinsic)])
                if self.changing.intersection(calls[name]) or not all(
                    _is_own(one, functions[name]) for one in changes
                ):
                    self.changing.add(name)
        except CycleError:
            self.metered = self.repeated = self.changing = set(functions)
            return
        self.metered = {name for name, total in cost.items() if total > _MOST_UNMETERED_CALLS}
        pending = [
            name for name in functions if products[name] > _MOST_UNBOUNDED_PRODUCTS or name in self.metered
        ]
        for one in functions.values():
            loops = [*one.all(n.While), *(loop.body for loop in one.all(n.For))]
            inside = (
                *loops,
                *one.all(n.Comprehension),
                *(quantifier.test for quantifier in one.all(n.Quantifier)),
            )
            pending += (call.function for call in find(inside, n.Call))
        self.repeated = set(closure(pending, calls.__getitem__))

    def may_change_its_collection(self, loop: n.For, function: n.Function) -> bool:
        nodes = list(walk(loop.body))
        is_shared = not _is_own(loop.collection, function)
        return any(
            one == loop.collection
            or (is_shared and one.type.kind is loop.collection.type.kind and not _is_own(one, function))
            for one in _changed(nodes)
        ) or (is_shared and any(isinstance(one, n.Call) and one.function in self.changing for one in nodes))

    def growing(self, function: n.Function) -> set[int]:
        """The identities of the sums and products that can be given their own result, again and again."""
        candidates = list(filter(_can_grow, function.all(n.Primitive)))
        if function.name in self.repeated or not candidates:
            return set(map(id, candidates))
        sources = defaultdict(set, {name: set(names) for name, names in function.sources.items()})
        for target, value in function.flows:
            if isinstance(value, n.Variable | n.Field) and value.type.parts:  # one list, with two names
                sources[root_of(value)].add(target)
        found = set()
        for body in [one.body for one in function.all(n.For)] + [one.body for one in function.all(n.While)]:
            for target, value in flows_in(walk(body)):
                for one in filter(_can_grow, find(value, n.Primitive)):
                    fed = [target in closure(_names(side), sources.__getitem__) for side in one.arguments]
                    if all(fed) or (any(fed) and one.op is Op.MULTIPLY):
                        found.add(id(one))
        return found


def is_metered(loop: n.While) -> bool:
    """Whether each round begins with something that spends from the budget."""
    first = next((one for one in loop.body if not isinstance(one, n.Begin)), None)
    value = first.value if isinstance(first, n.Do | n.Assign) else None
    return isinstance(value, n.Intrinsic) and value.effect in _METERED


def _can_grow(node: n.Primitive) -> bool:
    if node.op not in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY):
        return False
    return sum(isinstance(side, n.Constant) for side in node.arguments) <= (node.op is Op.MULTIPLY)


def _changed(nodes: list[n.Node]) -> Iterator[n.Expr]:
    for node in nodes:
        if isinstance(node, n.Intrinsic) and node.effect in CHANGES:
            yield node.arguments[0]
        elif isinstance(node, n.Assign):
            yield from (target.base for target in node.places if isinstance(target, n.Index))


def _is_own(collection: n.Expr, function: n.Function) -> bool:
    """Whether it is new, and has no other name."""
    new = (n.ListOf, n.Primitive, n.Intrinsic, n.Comprehension)
    if not isinstance(collection, n.Variable):
        return isinstance(collection, new)
    assignments = function.all(n.Assign)
    given = [one.value for one in assignments if one.target == collection]
    is_copied = any(one.value == collection and isinstance(one.target, n.Variable) for one in assignments)
    return (
        bool(given)
        and all(isinstance(one, new) for one in given)
        and not is_copied
        and collection not in function.parameters
    )


def _names(value: n.Expr) -> set[str]:
    """An index only picks an item."""
    if isinstance(value, n.Index):
        return _names(value.base)
    return {variable.name for variable in find(value, n.Variable)}
