"""Draws calls that an operator's steps accept: each argument in turn, with the rest repaired around it."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from webnn_generator.syntax.immutable import cached_method
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member, Type
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor, frozen
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.domain import resized
from webnn_spec.search.explorer import HASTY, PATIENT, Search
from webnn_spec.search.repairing import repair
from webnn_spec.search.signature import choices, is_operand
from webnn_spec.search.trials import Trial
from webnn_spec.suite.random_values import FORMS, Form, Shape, Values, reshaped
from webnn_spec.suite.results import Computer

_MOST_OUTPUTS = 4
_TRIES_OF_A_FORM = 8
_LENGTHS = (1, 2, 2, 2, 3, 3, 3, 4, 5)
_ROOMY = (3, 4, 9, 8)


@dataclass
class Wish:
    """What a call must have. `operands` are by their places, and `values` by their names.

    The operands in `single` have one element. Unless it `is_required`, any data type and rank will do.
    """

    operands: dict[Path, Tensor]
    values: Mapping[str, Any] = field(default_factory=dict)
    single: Collection[Path] = ()
    echoes: Sequence[Any] = ()
    share_of_echoes: float = 0.25
    is_required: bool = True
    is_widely_supported: bool = True
    most_elements: int = 400
    share_of_long: float = 0


class RandomCalls:
    """`places` are those of the operands that every call has, and `rows` their limits."""

    def __init__(self, reference: Reference, operator: str) -> None:
        self.search = Search(reference, operator)
        self.signature, self._plainest = self.search.domain, self.search.plainest()
        self.computer = self._new_computer()
        self._plain = self.signature.plain(1, 1)
        operands = self._plain.values_of(Tensor)
        self.rows = {place: self.signature.limits(tensor.name) for place, tensor in operands.items()}
        self.places = list(operands)
        self.returns_list = isinstance(reference.api.operators[operator].signature.returns, types.Sequence)
        self._neutral: dict[Path, int] = {}
        if self.places:
            self._find_neutral_lists()
        self.is_element_wise = bool(self.places) and self._keeps_shape(self._roomy_call())

    def _new_computer(self) -> Computer:
        return Computer(self.search, *filter(None, [self._plainest]))

    def forget_beyond(self, count: int) -> None:
        if self.search.forget_beyond(count):
            self.computer = self._new_computer()

    def draw(self, random: Random, wish: Wish) -> Trial | None:
        shape = next(iter(wish.operands.values())).shape
        return _Draft(self, wish, Values.on(random, shape, wish.echoes, wish.share_of_echoes)).finished()

    def first_guess(self, operands: Mapping[Path, Tensor], other_shape: Shape | None = None) -> Call:
        """Operands with the first one's shape in a plain call have it here too, or else `other_shape`."""
        place, source = next(iter(operands.items()))
        plain = self.signature.plain(len(source.shape), 1)
        if self._plainest and len(self._plainest.call.at(place).shape) == len(source.shape):
            plain = self._plainest.call
        own, fitted = plain.at(place), {}
        for path, other in plain.values_of(Tensor).items():
            limits = self.signature.limits(other.name)
            is_typed_alike = limits.allowed_data_types == self.signature.limits(own.name).allowed_data_types
            data_type = (
                source.data_type if is_typed_alike else (*limits.required_data_types, other.data_type)[0]
            )
            shape = source.shape if other.shape == own.shape else other.shape
            if other_shape is not None and (other.shape == own.shape or len(self.places) == 2):
                shape = other_shape
            fitted[path] = Tensor(data_type, shape, name=other.name)
        for path, given in operands.items():
            name = fitted[path].name if path in fitted else f"{own.name}{path[-1]}"
            fitted[path] = Tensor(given.data_type, given.shape, name=name)
        lists = {path: _neutral_lists(source.shape)[kind] for path, kind in self._neutral.items()}
        return plain.with_values(fitted | lists)

    def _roomy_call(self, *, is_alike: bool = True) -> Call:
        row = self.rows[self.places[0]]
        rank = max((rank for rank in range(len(_ROOMY) + 1) if rank in row.allowed_ranks), default=0)
        return self.first_guess(
            {self.places[0]: Tensor(self._plain.at(self.places[0]).data_type, _ROOMY[:rank])},
            None if is_alike else (2,) * rank,
        )

    def _keeps_shape(self, call: Call) -> bool:
        return [one.shape for one in self.search.attempt(call).outputs] == [call.at(self.places[0]).shape]

    def _find_neutral_lists(self) -> None:
        """For each list that a call needs, the first kind that keeps the shape, or else that is accepted."""
        for path, items in self._plain.values_of(tuple).items():
            if len(path) == 1 and items and type(items[0]) is int:
                call = self._roomy_call()
                calls = [call.with_value(path, one) for one in _neutral_lists(call.at(self.places[0]).shape)]
                merits = [(self._keeps_shape(one), self.search.attempt(one).is_accepted) for one in calls]
                self._neutral |= {path: merits.index(max(merits))} if any(max(merits)) else {}

    @cached_method
    def forms_at(self, path: Path, item: Type) -> tuple[list[Form], list[float]]:
        """A list's forms. One weighs more if it is often accepted, and gives many shapes of modest size."""
        if not (start := self.search.repair(self._roomy_call(is_alike=self.is_element_wise), self.places[0])):
            return list(FORMS), list(FORMS.values())
        random, shape, weights = Random(0), start.call.at(self.places[0]).shape, []
        for form, weight in FORMS.items():
            lists = (Values.on(random, shape).listed(item, form) for _ in range(_TRIES_OF_A_FORM))
            trials = (
                repair(self.search.attempt, start.call.with_value(path, one), path, 2, self.places[:1])
                for one in lists
            )
            made = [trial.outputs for trial in trials if trial.outputs]
            modest = sum(1 / 10 < math.prod(one[0].sizes) / math.prod(shape) < 8 for one in made)
            weights.append(weight * (len(made) * (modest + 0.5)) ** 3 * len(set(made)))
        return list(FORMS), weights if any(weights) else list(FORMS.values())


def _neutral_lists(shape: Shape) -> list[Shape]:
    return [(0,) * len(shape), (1,) * len(shape), shape]


class _Draft:
    """One call on its way. A change that cannot be repaired is dropped."""

    def __init__(self, calls: RandomCalls, wish: Wish, values: Values) -> None:
        self._calls, self._wish, self._values, self._random = calls, wish, values, values.random
        self._signature, self._fixed = calls.signature, list(wish.operands)
        self._rare = calls.computer.numerics.seldom_supported if wish.is_widely_supported else ()
        self._call: Call
        self._trial: Trial | None = None

    def finished(self) -> Trial | None:
        if not self._is_started():
            return None
        share = self._random.choice((0.35, 0.6, 0.85))
        chosen = [item for item in self._free_members() if item[1].required or self._random.random() < share]
        # What one list allows may depend on another.
        chosen += [item for item in chosen if item[1].required and type(self._call.at(item[0])) is tuple][1:]
        self._random.shuffle(chosen)
        chosen.sort(key=lambda item: _turn_of(item[1].type))
        for path, member in (item for item in chosen if choices(item[1].type)):
            self._redraw(path, member)
        self._reshape_operands()
        for path, member in (item for item in chosen if not choices(item[1].type)):
            self._redraw(path, member)
        for path, member in chosen * (3 * self._calls.returns_list):
            if self._trial and [one.shape for one in self._trial.outputs] == [self._values.shape]:
                self._redraw(path, member)  # a list of one such result shows little
        self._reshape_operands()
        return self._trial if self._trial and self._fits(self._trial) else None

    def _is_started(self) -> bool:
        wish = self._wish
        values = self._wished_values()
        self._fixed += values
        is_alike = self._calls.is_element_wise or len(self._calls.places[0]) > 1
        for rank in dict.fromkeys([len(self._values.shape), 2, 1]):
            small = tuple(self._random.choice((1, 2, 2, 3, 3, 3)) for _ in range(rank))
            guess = self._calls.first_guess(wish.operands, None if is_alike else small)
            self._call = guess.with_values(values)
            if self._try({}, None, PATIENT) and self._trial and self._fits(self._trial):
                break
            if is_alike or len(wish.operands) == len(self._calls.places):
                break
        # Operands that are given may fit only with some option, such as the axis along which they differ.
        simple = [item for item in self._free_members() if _turn_of(item[1].type) < 2]
        for _ in range(4 if simple and len(wish.operands) > 1 else 0):
            if not self._trial:
                self._redraw(*self._random.choice(simple))
        return bool(self._trial) and (not wish.single or self._has_single_elements())

    def _wished_values(self) -> dict[Path, Any]:
        """Without any wish, often those that models use."""
        given, usual = self._wish.values, self._calls.computer.numerics.usual
        if usual and not given and self._random.random() < 0.6:
            given = self._random.choice(usual)
        return {path: frozen(given[name], {}) for name in given if (path := self._signature.path_of(name))}

    def _has_single_elements(self) -> bool:
        ranks = [0, 1, len(self._values.shape)]
        self._random.shuffle(ranks)
        shapes = [(*path, "shape") for path in self._wish.single]
        self._fixed += shapes
        return any(self._try(dict.fromkeys(shapes, (1,) * rank), None, HASTY // 2) for rank in ranks)

    def _free_members(self) -> Iterator[tuple[Path, Member]]:
        for path, member in self._signature.members.items():
            if path not in self._fixed and member.name not in self._rare:
                yield path, member

    def _redraw(self, path: Path, member: Member) -> None:
        """Drawing another list costs less than a repair, so only the last one gets that."""
        if is_operand(member.type):
            return self._redraw_operand(path, member)
        old = member.default if self._call.at(path) is None else self._call.at(path)
        for left in reversed(range(4)):
            value = self._value(path, member)
            if value is None or value in self._rare or (value == old and self._random.random() < 0.7):
                continue
            is_list = type(value) is tuple and Tensor not in map(type, value)
            if self._try({path: value}, path, (HASTY if not left else 2) if is_list else 2 * HASTY):
                self._values.echoes += [value] * (is_list and all(type(item) is int for item in value))
                break
            if not (is_list or member.required) and left < 3:
                break
        return None

    def _value(self, path: Path, member: Member) -> Any:
        match type_ := self._random.choice(member.type.alternatives()):
            case types.Sequence(item) if is_operand(item):
                items = self._call.at(path) or ()
                is_given = any(place[:-1] == path and place[-1] != 0 for place in self._fixed)
                length = self._random.choice(_LENGTHS)
                if is_given:
                    length = len(items) + (self._random.random() < 0.25)
                return items and resized(items, length)
            case types.Sequence(item):
                return self._values.listed(item, *self._random.choices(*self._calls.forms_at(path, item)))
            case types.Integer() | types.Floating() | types.Enum() | types.Boolean():
                return self._values.simple(type_, member.default)
        return None

    def _redraw_operand(self, path: Path, member: Member) -> None:
        """One that is absent is added. One with data types of its own, such as indices, gets any of them."""
        first, limits = self._call.tensors()[0], self._signature.limits(member.name)
        if self._call.at(path) is None:
            data_type = (
                first.data_type
                if first.data_type in limits.allowed_data_types
                else limits.allowed_data_types[0]
            )
            guess = Tensor(data_type, (2,) * max(1, limits.allowed_ranks.low), name=member.name)
            self._try({path: guess}, None, PATIENT)
        elif limits.allowed_data_types != self._signature.limits(first.name).allowed_data_types:
            listed = limits.required_data_types if self._wish.is_required else limits.allowed_data_types
            self._try(
                {(*path, "data_type"): self._random.choice(listed or limits.allowed_data_types)}, None, 0
            )

    def _reshape_operands(self) -> None:
        """Those of one shape often change together, as a scale and its zero point must."""
        for _ in range(self._random.choice((0, 1, 1, 2))):
            tensors = self._call.values_of(Tensor).items()
            free = {(*p, "shape"): t.shape for p, t in tensors if {p, (*p, "shape")}.isdisjoint(self._fixed)}
            if not free:
                return
            path = self._random.choice(list(free))
            shape = reshaped(self._random, free[path], self._wish.share_of_long)
            alike = [other for other in free if free[other] == free[path]]
            for group in dict.fromkeys([tuple(alike), (path,)][:: self._random.choice((1, -1))]):
                if self._try(dict.fromkeys(group, shape), path, HASTY // 2):
                    break

    def _try(self, values: Mapping[Path, Any], keep: Path | None, patience: int) -> bool:
        trial = repair(
            self._calls.search.attempt, self._call.with_values(values), keep, patience, self._fixed
        )
        if not (trial.is_accepted and (self._fits(trial) or not (self._trial and self._fits(self._trial)))):
            return False
        self._trial, self._call = trial, trial.call
        return True

    def _fits(self, trial: Trial) -> bool:
        for tensor in (*trial.call.objects, *trial.outputs):
            if not (tensor.is_small and 0 < math.prod(tensor.sizes) <= self._wish.most_elements):
                return False
        is_required = not self._wish.is_required or self._signature.is_required(trial.call, trial.outputs)
        return is_required and 0 < len(trial.outputs) <= _MOST_OUTPUTS


def _turn_of(type_: Type) -> int:
    """Choices come first, since they say what the numbers mean. Operands come last, and must fit the rest."""
    kinds = [isinstance(one, types.Sequence | types.Interface) for one in type_.alternatives()]
    return 0 if choices(type_) else 1 + any(kinds) + is_operand(type_)
