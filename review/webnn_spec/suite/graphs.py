"""Seeded graphs of several operators. The steps say which calls fit, and graphs.toml which chains matter."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from random import Random

from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner
from webnn_spec.settings import settings_of
from webnn_spec.suite.growth import Growth, Unfit
from webnn_spec.suite.patterns import OWN, Pattern, Patterns
from webnn_spec.suite.random_calls import RandomCalls
from webnn_spec.suite.tolerances import NoValues, Tolerances

_BATCH = 200
_TRIES_OF_A_PATTERN = 8
# A round has one seed for each operator. Of every so many rounds, the first two give each operator a turn.
_ROUNDS, _OWN_ROUNDS = 10, 2
_MOST_KEPT_CALLS = 3000


def graph_cases(reference: Reference, seeds: Iterable[int], operators: Sequence[str] = ()) -> Iterator[Case]:
    """A graph of `operators` for each seed, unless none is found. `reference` is instrumented."""
    return filter(None, map(_maker(reference, tuple(operators or reference.api.operators)).case, seeds))


def seed_batches(count: int) -> list[range]:
    """The first `count` seeds, in shares for workers."""
    return [range(start, min(start + _BATCH, count)) for start in range(0, count, _BATCH)]


class _Maker:
    def __init__(self, reference: Reference, operators: Sequence[str]) -> None:
        self._reference, self._operators = reference, operators
        self._patterns = Patterns(operators)
        self._tolerances = Tolerances(Runner(reference.module), settings_of(reference.spec.source).tolerances)
        self._calls: dict[str, RandomCalls] = {}

    def case(self, seed: int) -> Case | None:
        random, own = Random(seed), self._operators[seed % len(self._operators)]
        for pattern in self._patterns_for(seed):
            for tried in range(_TRIES_OF_A_PATTERN):
                growth = Growth(self._calls_of, random, {OWN: own}, self._patterns.extra, tried)
                try:
                    case, outputs = growth.graph_of(pattern).case(f"graph {seed}", random)
                    return case | {"expect": self._tolerances.expectation(case, outputs)}
                except (Unfit, NoValues):
                    continue
        return None

    def _patterns_for(self, seed: int) -> Iterator[Pattern]:
        """The one whose turn it is, and then those to fall back on."""
        common, of_each = self._patterns.common, self._patterns.of_each
        round_, position = divmod(seed, len(self._operators))
        cycle, stage = divmod(round_, _ROUNDS)
        if stage >= _OWN_ROUNDS and common:
            earlier_rounds = cycle * (_ROUNDS - _OWN_ROUNDS) + stage - _OWN_ROUNDS
            yield common[(earlier_rounds * len(self._operators) + position) % len(common)]
        yield of_each[(cycle * _OWN_ROUNDS + stage if common else round_) % len(of_each)]
        yield from of_each[:4]

    def _calls_of(self, operator: str) -> RandomCalls:
        if operator not in self._calls:
            self._calls[operator] = RandomCalls(self._reference, operator)
        self._calls[operator].forget_beyond(_MOST_KEPT_CALLS)
        return self._calls[operator]


_maker = lru_cache(maxsize=1)(_Maker)
