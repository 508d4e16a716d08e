"""Chooses an operator's value cases: for each data type, rank and setting, and each kind of data."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice, product

import numpy as np

from webnn_runtime.data_types import DATA_TYPES
from webnn_runtime.webidl import types
from webnn_spec.engine.values import Tensor, frozen
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.corpus import cover
from webnn_spec.search.mutators import lengthened
from webnn_spec.search.signature import choices, takes_any_number
from webnn_spec.search.trials import Trial
from webnn_spec.suite.casts import numbers_to_cast
from webnn_spec.suite.data import FOR_EVERY_OPERATOR, KINDS_OF_DATA, STYLES, TINY
from webnn_spec.suite.goals import data_types
from webnn_spec.suite.options import ABSENT, Goal
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.results import Computer, Values, element_count

_FEW, _CANDIDATES, _SCREENED = 3, 16, 150
_READABLE_ELEMENTS = 150
_MOST_READABLE = 400
_ROOM_FOR_EDGES = 12
_SEVERAL_RESULTS = 6
_LONG = 37
_FEW_RANKS = 2


class ValueChooser:
    def __init__(self, pool: Pool, computer: Computer) -> None:
        self._pool, self._computer, self._search = pool, computer, pool.search
        plain_type = _types(pool.bases[0])[:1]
        usable = sorted(filter(computer.can_compute, pool.ordinary()), key=pool.variety, reverse=True)
        # First those that are short enough to read, and of them those in which nothing can be confused.
        self._required = set(filter(pool.is_required, usable))
        usable.sort(
            key=lambda t: (
                t not in self._required,
                _types(t)[:1] != plain_type,
                element_count(t) // _READABLE_ELEMENTS,
            )
        )
        self._usable = [trial for trial in usable if element_count(trial) <= _MOST_READABLE] or usable
        self._chosen: dict[tuple[Trial, str], Values] = {}

    def choose(self) -> dict[tuple[Trial, str], Values]:
        """By their call, and the words that set them apart from another case of that call."""
        pool, search = self._pool, self._search
        if not (first := next(self._computed([pool.bases[0], *self._usable[:_CANDIDATES]]), None)):
            return {}
        self._add([first])
        roomy = search.with_each_type(self._roomiest(first))
        typed = [*roomy, *search.with_each_type(pool.bases[0])]
        self._add_types([*typed, *self._usable])
        self._add_settings()
        self._add(self._computed(self._cast_numbers()))
        self._add(self._computed(base for base in pool.bases if element_count(base) <= _MOST_READABLE))
        self._add_forms()
        fullest = max((v for (_, words), v in self._chosen.items() if not words), key=self._fullness)
        more = [*search.with_each_type(fullest.trial), *self._lengthened(roomy)]
        self._add(self._computed([*filter(pool.is_required, more), *listed_calls(pool, self._computer)]))
        self._add_kinds_of_data([*typed, *(trial for trial, _ in self._chosen)])
        self._add_lone_constants(roomy[0])
        masked = map(self._computer.not_finite, self._computed([roomy[0], fullest.trial]))
        self._add(filter(None, masked), "from values that are not finite")
        self._add([fullest.with_constants(0)], "from constants")
        self._add([fullest.with_constants(1)] * (len(fullest.data) > 1), "from an input and constants")
        return self._chosen

    def _add(self, found: Iterable[Values], words: str = "") -> None:
        self._chosen |= {(values.trial, words): values for values in found}

    def _computed(self, trials: Iterable[Trial]) -> Iterator[Values]:
        return filter(None, map(self._computer.ordinary, filter(self._pool.can_assert, trials)))

    def _fullness(self, values: Values) -> tuple[object, ...]:
        trial = values.trial
        return (
            self._pool.is_required(trial),
            values.is_telling,
            len(trial.call.options()),
            self._pool.variety(trial)[::-1],
        )

    def _roomiest(self, first: Values) -> Trial:
        """A call with several results, and a place for each edge value."""
        is_for_all = self._computer.numerics.every_operand

        def roominess(trial: Trial) -> tuple[int, ...]:
            counts = [math.prod(tensor.shape) for tensor in trial.call.tensors()] or [0]
            room = min(
                *counts[: None if is_for_all else 1], _ROOM_FOR_EDGES * (1 + (is_for_all and len(counts) > 1))
            )
            enough = min(math.prod(trial.outputs[0].shape), _SEVERAL_RESULTS), room, min(counts) > 1
            is_plain = trial in self._required and _types(trial) == _types(self._usable[0])
            return (
                is_plain,
                *enough,
                self._pool.variety(trial)[0],
                -len(trial.call.options()),
                -element_count(trial),
            )

        computed = self._computed(sorted(self._usable, key=roominess, reverse=True)[:_SCREENED])
        return next((values for values in computed if values.is_telling), first).trial

    def _add_types(self, trials: list[Trial]) -> None:
        """One case for each data type, with edge values among its data if any are settled."""
        reached: set[Hashable] = set()
        for trial in trials:
            wanted = data_types(trial, self._pool.signature)
            if not wanted <= reached and (ordinary := self._computer.ordinary(trial)):
                reached |= wanted
                edges = self._computer.with_edges(ordinary)
                self._add([edges or ordinary], "edge values" if edges else "")

    def _add_settings(self) -> None:
        """A case counts for a setting only if its result tells that setting from the rival values.

        Where no such case is found, as when one option overrides another, any case with the settings will do.
        """
        goals = {trial: self._pool.settings.goals(trial.call) for trial in self._usable}
        having: dict[Goal, list[Trial]] = defaultdict(list)
        for trial, own in goals.items():
            for goal in own:
                having[goal].append(trial)
        shown, held = set[Goal](), set[Goal]()
        for goal in sorted(
            having, key=lambda goal: (-len(goal), repr(goal))
        ):  # pairs leave few settings over
            best, most = None, -1.0
            for values, words in self._tried(goal, having[goal], goals, shown) if goal not in shown else ():
                if (told := self._told(values, goal)) > most:
                    best, most = (values, words), told
                if told == 1:
                    break
            if best and (most == 1 or len(goal) == 1 or goal not in held):
                self._add(best[:1], best[1])
                held |= (own := goals[best[0].trial])
                shown |= {other for other in own - shown if self._told(best[0], other) == 1}

    def _tried(
        self, goal: Goal, trials: list[Trial], goals: dict[Trial, set[Goal]], shown: set[Goal]
    ) -> Iterator[tuple[Values, str]]:
        """Those that have most else to add, those with the fewest options, and for one setting some more."""
        richest = sorted(
            trials[:50], key=lambda trial: (trial not in self._required, -len(goals[trial] - shown))
        )
        barest = sorted(trials, key=lambda trial: (trial not in self._required, len(trial.call.options())))
        yield from ((values, "") for values in self._computed([*richest[:_FEW], *barest[:_FEW]]))
        if len(goal) == 1:
            path = goal[0][0]
            reshaped = islice((t for t in trials[:_SCREENED] if self._reshapes(t, path)), _CANDIDATES // 2)
            yield from ((values, "") for values in self._computed([*reshaped, *trials[:_CANDIDATES]]))
            if isinstance(self._pool.settings.members[path].type, types.Floating):
                tiny = (self._computer.ordinary(trial, [TINY]) for trial in trials[:_CANDIDATES])
                yield from ((values, "tiny values") for values in tiny if values)

    def _told(self, values: Values, goal: Goal) -> float:
        """The share of the rival values with which the case would fail."""
        settings, call = self._pool.settings, values.trial.call
        # In a pair, that a list or a number is absent needs no showing.
        paths = (p for p, one in goal if one != ABSENT or len(goal) == 1 or choices(settings.members[p].type))
        told = [
            self._computer.tells_apart(values, rival)
            for path in paths
            for rival in settings.rivals(call, path)
        ]
        return (sum(told) + values.is_telling) / (len(told) + 1)

    def _reshapes(self, trial: Trial, path: Path) -> bool:
        rivals = map(self._search.attempt, self._pool.settings.rivals(trial.call, path))
        return any(rival.is_accepted and rival.outputs != trial.outputs for rival in rivals)

    def _cast_numbers(self) -> Iterator[Trial]:
        """Each number that the steps cast, by itself, at and beyond the limits of each data type."""
        paths = [path for path, member in self._pool.signature.members.items() if takes_any_number(member)]
        for path in paths:
            showing = (v for v in self._chosen.values() if v.trial.call.at(path) is not None)
            for values in sorted(showing, key=lambda v: -self._told(v, ((path, None),)))[:1]:
                bare = self._search.attempt(
                    values.trial.call.with_values(dict.fromkeys(p for p in paths if p[1:]))
                )
                for typed in self._search.with_each_type(bare if bare.is_accepted else values.trial):
                    calls = (
                        typed.call.with_value(path, n) for n in numbers_to_cast(typed.outputs[0].data_type)
                    )
                    yield from map(self._search.attempt, calls)

    def _add_forms(self) -> None:
        def goals(trial: Trial) -> set[Hashable]:
            if trial not in self._required:
                return {*trial.covered}
            crossed = self._pool.settings.crossed(trial.call, _FEW_RANKS)
            return {*trial.covered, *self._pool.forms(trial), *crossed}

        reached = set().union(*(goals(trial) for trial, _ in self._chosen))
        for trials in (self._required.intersection, set):
            wanted = trials(self._usable)
            candidates = {trial: goals(trial) - reached for trial in self._usable if trial in wanted}
            self._add(self._computed(cover(candidates, reached, lambda t: bool(self._computer.ordinary(t)))))

    def _lengthened(self, trials: list[Trial]) -> Iterator[Trial]:
        """With more elements than a vector register has, and an odd number left over."""
        variants = [variant for trial in trials for variant in lengthened(trial.call, 0, _LONG)]
        variants += lengthened(trials[0].call, -1, _LONG)
        return filter(None, (self._search.repair(call, keep) for call, keep in variants))

    def _add_lone_constants(self, trial: Trial) -> None:
        """The last operand is one number, for which a back end may put a simpler operator in its place."""
        for number in self._computer.numerics.lone:
            path = [*trial.call.values_of(Tensor)][-1]
            scalar = self._search.attempt(trial.call.with_value((*path, "shape"), ()))
            # A square or a cube is also taken of negative numbers.
            if values := self._computer.ordinary(scalar, KINDS_OF_DATA["whole"] if number > 1 else STYLES):
                last = scalar.call.at(path)
                data = values.data | {last: np.full_like(values.data[last], number)}
                if settled := self._computer.settled(scalar, data):
                    self._add([settled.with_constants(1)], f"with the constant {number}")

    def _add_kinds_of_data(self, trials: list[Trial]) -> None:
        """Each kind that changes the data, for each required data type of 32 bits or more."""
        numerics, by_types = self._computer.numerics, defaultdict[tuple[str, ...], list[Trial]](list)
        for trial in filter(self._pool.is_required, dict.fromkeys(trials)):
            if self._computer.can_compute(trial) and DATA_TYPES[_types(trial)[0]].bits >= 32:
                by_types[_types(trial)].append(trial)
        for kind, (names, alike) in product((*FOR_EVERY_OPERATOR, *numerics.styles), by_types.items()):
            if kind != "large" or (DATA_TYPES[names[0]].is_float and "limits" not in numerics.edges):
                found = (self._computer.ordinary(trial, KINDS_OF_DATA[kind]) for trial in alike[:_CANDIDATES])
                self._add(islice(filter(None, found), 1), f"{kind} values")


def listed_calls(pool: Pool, computer: Computer) -> Iterator[Trial]:
    """The calls of numerics.toml."""
    for listed in computer.numerics.calls:
        shapes = zip(pool.signature.arguments, listed["shapes"], strict=False)
        operands = (Tensor("float32", tuple(shape), name=argument.name) for argument, shape in shapes)
        others = frozen([*listed.get("arguments", ()), listed.get("options", {})], {})
        yield pool.search.attempt(Call(pool.signature.method, (*operands, *others)))


def _types(trial: Trial) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tensor.data_type for tensor in (*trial.call.tensors(), *trial.outputs)))
