"""Chooses the calls on which an emulation is run."""

import math
from collections.abc import Hashable, Iterator
from inspect import signature
from itertools import combinations, product
from typing import Any

from webnn_runtime import recipes
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload
from webnn_spec.check.scripts.calls import takes_operand
from webnn_spec.engine.claims import Claim
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Options, Tagged, Tensor
from webnn_spec.search.calls import Call
from webnn_spec.search.corpus import Exploration, traits
from webnn_spec.search.domain import Change, Domain, with_rank
from webnn_spec.search.explorer import Search
from webnn_spec.search.trials import Trial

_MOST_ELEMENTS = 600
_MOST_FOR_PAIRS = 16
_RANKS = range(1, 7)

_SHAPES = [(2, 3), (1, 3), (3,), (1,), (), (2, 1, 3, 1), (1, 1, 2)]
_LISTS = [(), (0,), (1,), (2,), (0, 1), (1, 3), (3, 1), (2, 0)]
# JavaScript sorts numbers as text, which shows only where some have two digits.
_LONG_SHAPE, _LONG_LIST = (2, 3, 1, 2, 1, 1, 1, 1, 1, 2, 1, 3), (2, 10)


def is_recipe(name: str) -> bool:
    return name in recipes.__all__


def recipe_calls(name: str) -> list[Call]:
    """By the types in its signature, after the builder and one operand. The recipe refuses some of them."""
    _, _, *parameters = signature(getattr(recipes, name)).parameters.values()
    choices: list[list[Any]] = [
        [None] * (p.default is None) + ([1, 0, 2, 3, 4] if p.annotation is int else [*_LISTS, _LONG_LIST])
        for p in parameters
    ]
    return [
        Call(name, (Tensor("float32", shape, name="input"), *(value for value in rest if value is not None)))
        for rest in product(*choices)
        for shape in ([_LONG_SHAPE] if _LONG_LIST in rest else _SHAPES)
    ]


def operator_calls(reference: Reference, operator: str, claim: Claim) -> list[Call]:
    """Valid calls within the claim that have every trait and many pairs of traits, simplest first."""
    search = _ClaimedSearch(reference, operator, claim)
    trials = (t for t in search.explore_valid().accepted if search.domain.is_within_table(t.call.tensors()))
    plain = (t.call for t in trials if t.is_small and t.call.is_builder_only and _is_plain(t.call))
    calls = sorted((call for call in plain if claim.admits(call.at)), key=lambda call: call.size)
    marks = {call: list(dict.fromkeys(_marks(call))) for call in calls}
    chosen: set[Call] = set()
    seen: set[Hashable] = set()
    for call in calls:
        if not seen.issuperset(marks[call]):
            chosen.add(call)
            seen.update(marks[call])
    unseen = {call: set(combinations(marks[call], 2)) for call in calls}
    covered = set[Hashable]().union(*(unseen[call] for call in chosen))
    for _ in range(_MOST_FOR_PAIRS):
        unseen = {call: rest for call, pairs in unseen.items() if (rest := pairs - covered)}
        if unseen:
            best = max(unseen, key=lambda call: len(unseen[call]))
            chosen.add(best)
            covered = set(unseen[best])
    return [call for call in calls if call in chosen]


def facts_of(call: Call, overload: Overload | None) -> tuple[str, ...]:
    """What is true of a call, in words that can follow "when"."""
    if overload is None:
        return ("a number has two digits",) * (_LONG_LIST in call.arguments)
    facts = []
    for position, member in enumerate(overload.arguments):
        if isinstance(member.type, types.Dictionary):
            for option in member.type.kind.__members__:
                value = call.at((position, option.name))
                if takes_operand(option):
                    facts.append(f"{option.name} is {'not ' * (value is None)}given")
                elif isinstance(value := option.default if value is None else value, bool | str):
                    facts.append(f"{option.name} is {str(value).lower()}")
        elif type(value := call.at((position,))) is int:
            facts.append(f"{member.name} is {'1' if value == 1 else 'not 1'}")
    for tensor in call.tensors()[:1]:
        facts += [f"{tensor.name} is {tensor.data_type}", f"{tensor.name} has rank {len(tensor.shape)}"]
        facts += [f"{tensor.name} has a rank above {rank}" for rank in range(len(tensor.shape))]
        facts += [f"dimension {n} of {tensor.name} is 1" for n, size in enumerate(tensor.shape) if size == 1]
    return tuple(facts)


def _is_plain(call: Call) -> bool:
    """Whether it is small, and free of NaN and the like, whose results the spec leaves open."""
    return all(
        not value.is_dynamic and 0 < math.prod(value.shape) <= _MOST_ELEMENTS
        if type(value) is Tensor
        else not (type(value) is Tagged and value.tag == "number")
        for _, value in call.parts
    )


def _roominess(call: Call) -> tuple[int, int]:
    """Highest for a call whose operands each have three sizes above 1, and few elements."""
    shapes = [tensor.shape for tensor in call.tensors()]
    return sum(min(len(shape) - shape.count(1), 3) for shape in shapes), -sum(map(math.prod, shapes))


def _marks(call: Call) -> Iterator[Hashable]:
    yield from traits(call)
    first, *others = [tensor.shape for tensor in call.tensors()] or [()]
    for other in (other for other in others[:1] if len(other) == len(first)):
        for axis, size in enumerate(other):
            yield "the second operand", axis, size == first[axis], size == 1, math.prod(other[:axis]) == 1
    for path, value in call.parts:
        if type(value) is Tensor:
            yield path, "has a size of 1", 1 in value.shape
        elif path[:2] == (0, "shape") and len(path) == 3:
            yield path, value == 1
        elif type(value) is float:
            yield path, value
        elif type(value) is Options:
            yield path, "options", min(len(value.entries), 2)


class _ClaimedDomain(Domain):
    def __init__(self, reference: Reference, method: str, claim: Claim) -> None:
        super().__init__(reference, method)
        self._claim = claim

    def changes(self, call: Call) -> list[Change]:
        held, ordinary = self._claim.held, (change for change in super().changes(call) if change.is_ordinary)
        return [
            change for change in ordinary if change.path[:2] not in held and change.path[-1] != self.label
        ]


class _ClaimedSearch(Search):
    """Starts from a call within the claim, and spends nothing on calls that cannot be valid."""

    def __init__(self, reference: Reference, method: str, claim: Claim) -> None:
        super().__init__(reference, method)
        self._claim = claim
        self.domain = _ClaimedDomain(reference, method, claim)

    def explore_valid(self) -> Exploration:
        """Without the phases that look for boundaries and huge results."""
        if plain := self.plainest():
            fullest = self._vary(plain)
            self.walk([plain, fullest], 1)
            # An option may matter only beside the others, and an axis only where it has neighbours.
            small = [t.call for t in self.found.accepted if t.call.is_small]
            for call in (fullest.call, max(small, key=_roominess, default=plain.call)):
                for change in self.domain.changes(call):
                    self.attempt(call.with_value(change.path, change.value))
        return self.found

    def plainest(self) -> Trial | None:
        plain = super().plainest()
        if plain is None or self._claim.admits(plain.call.at):
            return plain
        guesses = [plain.call, *(self.domain.plain(rank, 1) for rank in _RANKS), *self.neighbours(plain.call)]
        trials = (self.repair(self._within_claim(guess)) for guess in guesses)
        return next((trial for trial in trials if trial and self._claim.admits(trial.call.at)), None)

    def _within_claim(self, call: Call) -> Call:
        """The call with the claimed rank and values. The rest may no longer fit."""
        if self._claim.rank is not None and isinstance(first := call.at((0,)), Tensor):
            call = call.with_value((0, "shape"), with_rank(first.shape, self._claim.rank))
        return call.with_values(
            {p: v for p, v in self._claim.held.items() if int(p[0]) < len(call.arguments)}
        )
