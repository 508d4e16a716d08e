"""Chooses an operator's value cases: for each data type, rank, setting and default, and each kind of data."""

import math
from collections.abc import Hashable, Iterator
from itertools import chain, islice

from webnn_runtime.data_types import DATA_TYPES
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member
from webnn_spec.engine.cases import Case
from webnn_spec.engine.values import Tensor, frozen
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.trials import Trial
from webnn_spec.suite.calls import Gathered
from webnn_spec.suite.casts import numbers_to_cast
from webnn_spec.suite.cover import cover
from webnn_spec.suite.data import FOR_EVERY_OPERATOR, KINDS_OF_DATA, STYLES, TINY
from webnn_spec.suite.goals import data_types, magnitudes, ranks, relations, settings, ways
from webnn_spec.suite.options import GIVEN, rivals_of
from webnn_spec.suite.pairs import Pairs
from webnn_spec.suite.pool import Pool, variety
from webnn_spec.suite.results import Computer, Values, element_count
from webnn_spec.suite.signature import choices, takes_any_number

_CANDIDATES = 16
_SCREENED = 150
_READABLE_ELEMENTS = 150
_MOST_READABLE = 400
_ROOM_FOR_EDGES = 12
_SEVERAL_RESULTS = 6
_LONG = 37


class ValueChooser:
    def __init__(self, pool: Pool, computer: Computer, gathered: Gathered) -> None:
        self._pool, self._computer, self._gathered = pool, computer, gathered
        self._signature = pool.signature
        plain_types = _types(gathered.bases[0])[:1]
        usable = [trial for trial in pool.ordinary() if computer.can_compute(trial)]
        # First those that are short enough to read, and of them those in which nothing can be confused.
        usable.sort(key=variety, reverse=True)
        usable.sort(key=lambda t: (_types(t)[:1] != plain_types, element_count(t) // _READABLE_ELEMENTS))
        usable.sort(key=lambda trial: not self._is_required(trial))
        self._usable = usable
        self._readable = [trial for trial in usable if element_count(trial) <= _MOST_READABLE]
        self._required = [
            t for t in self._readable if self._is_required(t) and _types(t)[:1] == _types(usable[0])[:1]
        ]

    def cases(self) -> Iterator[tuple[Trial, str, Case]]:
        """Each with its call, and the words that set it apart from another case of that call."""
        computed = map(self._computer.ordinary, (self._gathered.bases[0], *self._usable))
        first = next(filter(None, islice(computed, _CANDIDATES)), None)
        if first is None:
            return
        ordinary = {first.trial: first}
        roomy = self._roomy_of_each_type()
        for values, has_edges in self._for_types(roomy):
            if has_edges:
                yield values.trial, "computes edge values", values.case()
            else:
                ordinary.setdefault(values.trial, values)
        for path, member in self._signature.members.items():
            for values, is_tiny in self._for_member(path, member):
                if is_tiny:
                    yield values.trial, "computes tiny values", values.case()
                else:
                    ordinary.setdefault(values.trial, values)
        if self._required:
            pairs = Pairs(self._pool, self._computer, self._required).missing_from(ordinary.values())
            ordinary |= {values.trial: values for values in pairs}
        self._add_forms(ordinary)
        fullest = max(ordinary.values(), key=self._fullness)
        for trial in filter(self._is_required, self._pool.vary_types(fullest.trial)):
            if retyped := self._computer.ordinary(trial):
                ordinary[trial] = retyped
        for trial in (*filter(self._is_required, map(self._lengthened, roomy)), *self._listed()):
            if long := self._computer.ordinary(trial):
                ordinary[trial] = long
        yield from ((values.trial, "computes", values.case()) for values in ordinary.values())
        yield from self._for_kinds_of_data([*roomy, *self._gathered.typed, *ordinary])
        yield fullest.trial, "computes from constants", _with_constants(fullest.case(), 0)
        if len(fullest.data) > 1:
            yield fullest.trial, "computes from an input and constants", _with_constants(fullest.case(), 1)

    def _is_required(self, trial: Trial) -> bool:
        return self._signature.is_required(trial.call, trial.outputs)

    def _listed(self) -> Iterator[Trial]:
        """Those of numerics.toml that this spec accepts."""
        for listed in self._computer.numerics.calls:
            shapes = zip(self._signature.arguments, listed["shapes"], strict=False)
            operands = (Tensor("float32", tuple(shape), name=argument.name) for argument, shape in shapes)
            call = Call(self._signature.operator, (*operands, frozen(listed.get("options", {}), {})))
            if (trial := self._pool.attempt(call)) and trial.is_accepted:
                yield trial

    def _lengthened(self, trial: Trial) -> Trial:
        """The call with more elements than a vector register has, and an odd number left over."""
        call, tensors = trial.call, trial.call.tensors()
        if not (tensors and tensors[0].shape and self._is_required(trial)):
            return trial
        for path, value in trial.call.parts:
            if type(value) is Tensor and value.shape[:1] == tensors[0].shape[:1]:
                call = call.with_value((*path, "shape", 0), _LONG)
        longer = self._pool.accepted(call, (0, "shape", 0))
        return longer if longer and self._computer.can_compute(longer) else trial

    def _fullness(self, values: Values) -> tuple[object, ...]:
        trial = values.trial
        return self._is_required(trial), values.is_telling, len(trial.call.options()), variety(trial)[::-1]

    def _for_kinds_of_data(self, trials: list[Trial]) -> Iterator[tuple[Trial, str, Case]]:
        """Each kind that changes the data, for each required data type of 32 bits or more."""
        by_types: dict[tuple[str, ...], list[Trial]] = {}
        for trial in filter(self._is_required, dict.fromkeys(trials)):
            if self._computer.can_compute(trial) and DATA_TYPES[_types(trial)[0]].bits >= 32:
                by_types.setdefault(_types(trial), []).append(trial)
        for kind, (first, *_), alike in (
            (kind, *item)
            for kind in (*FOR_EVERY_OPERATOR, *self._computer.numerics.styles)
            for item in by_types.items()
        ):
            if kind != "large" or (
                DATA_TYPES[first].is_float and "limits" not in self._computer.numerics.edges
            ):
                found = (self._computer.ordinary(trial, KINDS_OF_DATA[kind]) for trial in alike[:_CANDIDATES])
                if values := next(filter(None, found), None):
                    yield values.trial, f"computes {kind} values", values.case()

    def _for_types(self, roomy: list[Trial]) -> Iterator[tuple[Values, bool]]:
        """One case for each data type, with edge values among its data if any are settled."""
        reached: set[Hashable] = set()
        for trial in (*roomy, *self._gathered.typed, *self._usable):
            wanted = data_types(trial, self._signature)
            if not wanted <= reached and (ordinary := self._computer.ordinary(trial)):
                reached |= wanted
                edges = self._computer.with_edges(ordinary)
                yield edges or ordinary, edges is not None

    def _roomy_of_each_type(self) -> list[Trial]:
        several = self._computer.numerics.every_operand and len(self._gathered.bases[0].call.tensors()) > 1
        least_room = _ROOM_FOR_EDGES * (2 if several else 1)

        def roominess(trial: Trial) -> tuple[int, ...]:
            counts = [math.prod(tensor.shape) for tensor in trial.call.tensors()]
            room = min(counts if self._computer.numerics.every_operand else counts[:1], default=0)
            results = math.prod(trial.outputs[0].shape)
            enough = min(results, _SEVERAL_RESULTS), min(room, least_room), min(counts, default=0) > 1
            return *enough, variety(trial)[0], -len(trial.call.options()), -element_count(trial)

        roomy = sorted(self._required or self._readable or self._usable, key=roominess, reverse=True)[
            :_SCREENED
        ]
        computed = filter(None, map(self._computer.ordinary, roomy))
        first = next(computed, None)
        if first is None:
            return []
        return self._pool.vary_types(
            next((values for values in chain([first], computed) if values.is_telling), first).trial
        )

    def _for_member(self, path: Path, member: Member) -> Iterator[tuple[Values, bool]]:
        """For each setting of a member, the case that tells it best from the other settings."""
        is_choice = bool(choices(member.type))
        if member.required and not is_choice:
            return
        by_setting: dict[Hashable, list[Trial]] = {}
        for trial in self._usable:
            value = trial.call.at(path)
            by_setting.setdefault(value if is_choice or value is None else GIVEN, []).append(trial)
        for setting, candidates in by_setting.items():
            # First those in which the member plainly matters, since it changes the shape.
            reshaping = (trial for trial in candidates[:_SCREENED] if self._reshapes(trial, path, member))
            screened = [*islice(reshaping, _CANDIDATES // 2), *candidates[:_CANDIDATES]]
            best = self._most_telling(screened, path, member)
            if best:
                yield best
            if best and takes_any_number(member) and setting == GIVEN:
                yield from ((values, False) for values in self._cast_numbers(best[0].trial, path))

    def _reshapes(self, trial: Trial, path: Path, member: Member) -> bool:
        calls = (trial.call.with_value(path, rival) for rival in rivals_of(member, trial.call.at(path)))
        rivals = map(self._pool.search.attempt, calls)
        return any(rival.is_accepted and rival.outputs != trial.outputs for rival in rivals)

    def _most_telling(
        self, candidates: list[Trial], path: Path, member: Member
    ) -> tuple[Values, bool] | None:
        best, most = None, -1
        is_float = isinstance(member.type, types.Floating)
        for trial in candidates:
            rivals = [trial.call.with_value(path, rival) for rival in rivals_of(member, trial.call.at(path))]
            for styles in (STYLES, (TINY,)) if is_float else (STYLES,):
                if values := self._computer.ordinary(trial, styles):
                    told = sum(self._computer.tells_apart(values, rival) for rival in rivals)
                    if told > most:
                        best, most = (values, styles is not STYLES), told
                    if told == len(rivals):
                        return best
        return best

    def _cast_numbers(self, trial: Trial, path: Path) -> Iterator[Values]:
        """A number that the steps cast, at and beyond the limits of each data type."""
        others = [other for other in trial.call.options() if takes_any_number(self._signature.members[other])]
        call = trial.call
        for other in (other for other in others if other != path):
            call = call.with_value(other, None)
        for typed in self._pool.vary_types(self._pool.attempt(call) or trial):
            for number in numbers_to_cast(typed.outputs[0].data_type):
                cast = self._pool.attempt(typed.call.with_value(path, number))
                if values := cast and cast.is_accepted and self._computer.ordinary(cast):
                    yield values

    def _add_forms(self, chosen: dict[Trial, Values]) -> None:
        def goals(trial: Trial) -> set[Hashable]:
            found = ways(trial) | settings(trial, self._signature)
            if self._is_required(trial):
                for aim in (ranks, magnitudes, relations):
                    found.update(aim(trial, self._signature))
            return found

        def has_values(trial: Trial) -> bool:
            if values := self._computer.ordinary(trial):
                chosen[trial] = values
            return values is not None

        reached = set().union(*map(goals, chosen))
        for trial in self._gathered.bases:
            if trial in chosen or (element_count(trial) <= _MOST_READABLE and has_values(trial)):
                reached |= goals(trial)
        for trials in (self._required, self._readable):
            list(cover({trial: goals(trial) - reached for trial in trials}, reached, has_values))


def _types(trial: Trial) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tensor.data_type for tensor in (*trial.call.tensors(), *trial.outputs)))


def _with_constants(case: Case, fed: int) -> Case:
    """All inputs but the first `fed` become constants, for which back ends often have other code."""
    constants = {name: tensor | {"constant": True} for name, tensor in list(case["inputs"].items())[fed:]}
    return case | {"inputs": case["inputs"] | constants}
