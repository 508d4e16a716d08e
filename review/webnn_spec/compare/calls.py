"""What is sent for one operator: its part of the suite, and a sample of the search's calls."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, combinations, islice, product, zip_longest

import numpy as np

from webnn_runtime.data_types import DATA_TYPES, plain
from webnn_spec.compare.questions import Question, question_of
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.corpus import Exploration, cover
from webnn_spec.search.trials import Trial
from webnn_spec.suite.data import KINDS_OF_DATA, Style, draw
from webnn_spec.suite.extremes import extreme_cases
from webnn_spec.suite.pool import MOST_RANK, Pool
from webnn_spec.suite.results import Computer, Values
from webnn_spec.suite.synthesis import synthesise
from webnn_spec.suite.values import listed_calls

_MOST_CALLS = 800
_MOST_COMPUTED = 150
_MOST_COMPUTED_ALIKE = 12
_MOST_CROSSED = 40
_MOST_OUTPUTS = 8
_UNIFORM = (1, 2, 3)
_SQUARE = 3


def questions_for(reference: Reference, operator: str) -> tuple[list[Question], str | None]:
    """Also why none of them has values, if that is so. `reference` is instrumented."""
    pool = Pool(reference, operator).fill()
    suite = synthesise(reference, operator, pool)
    cases = [*(test.case for test in suite.tests), *_computed(pool), *_validated(pool)]
    return [question_of(reference.api, case) for case in cases], suite.problem


def _validated(pool: Pool) -> Iterator[Case]:
    trials = [trial for trial in pool.trials() if len(trial.outputs) <= _MOST_OUTPUTS]
    for trial in dict.fromkeys([*Exploration(tuple(trials)).corpus, *_evenly(trials, _MOST_CALLS)]):
        yield trial.case() | {"name": pool.signature.method, "expect": trial.as_json()}


def _computed(pool: Pool) -> Iterator[Case]:
    """Each set of options has its turn, from the smallest. A result that the spec leaves open counts too."""
    ordinary = pool.ordinary()
    if not ordinary:
        return
    computer = Computer(pool.search, ordinary[0])
    alike: dict[tuple[Path, ...], list[Trial]] = defaultdict(list)
    for trial in sorted(filter(computer.can_compute, ordinary), key=pool.variety, reverse=True):
        alike[tuple(trial.call.options())].append(trial)
    groups = [_evenly(alike[key], _MOST_COMPUTED_ALIKE) for key in sorted(alike, key=len)]
    varied = [*filter(None, chain(*zip_longest(*groups)))][:_MOST_COMPUTED]
    if not groups:
        return
    required = [trial for trials in alike.values() for trial in trials if pool.is_required(trial)]
    crossed = cover({trial: pool.settings.crossed(trial.call, MOST_RANK) for trial in required}, set())
    more = chain(
        _uniform(pool, groups),
        _retyped(pool, alike),
        islice(crossed, _MOST_CROSSED),
        _square(pool, required),
        _as_in_models(pool, computer),
    )
    for trial in dict.fromkeys([*varied, *filter(computer.can_compute, more)]):
        if values := computer.ordinary(trial) or _unsettled(computer, pool, trial, Style(positive=True)):
            yield values.case() | {"name": pool.signature.method}
    firsts = [trials[0] for trials in groups if pool.is_required(trials[0])]
    styled = (values.case() for values in _in_own_styles(pool, computer, [*firsts, *_retyped(pool, alike)]))
    for case in chain(styled, extreme_cases(pool, computer, firsts)):
        yield case | {"name": pool.signature.method}


def _in_own_styles(pool: Pool, computer: Computer, trials: list[Trial]) -> Iterator[Values]:
    """The kinds of data that matter to this operator, in each float type and with each option."""
    if not computer.numerics.styles:
        return
    chosen = chain(pool.search.with_each_type(pool.bases[0]), listed_calls(pool, computer), trials)
    for trial in dict.fromkeys(filter(computer.can_compute, chosen)):
        if pool.is_required(trial) and DATA_TYPES[trial.call.tensors()[0].data_type].is_float:
            for styles in (KINDS_OF_DATA[kind] for kind in computer.numerics.styles):
                if values := computer.ordinary(trial, styles) or _unsettled(
                    computer, pool, trial, styles[-1]
                ):
                    yield values


def _uniform(pool: Pool, groups: list[list[Trial]]) -> Iterator[Trial]:
    """Calls as models make them, which back ends single out: two lists, each of one small number."""
    lengths = {
        path: len(value)
        for trial in chain(*groups)
        for path in trial.call.options()
        if type(value := trial.call.at(path)) is tuple and value and type(value[0]) is int
    }
    start = pool.search.with_distinct_sizes(groups[0][0])
    for paths, numbers in product(combinations(lengths, 2), product(_UNIFORM, repeat=2)):
        uniform = {path: (number,) * lengths[path] for path, number in zip(paths, numbers, strict=True)}
        yield pool.search.attempt(start.call.with_values(uniform))


def _as_in_models(pool: Pool, computer: Computer) -> Iterator[Trial]:
    """The listed calls whose results are open, and all of them with each optional operand in turn."""
    for trial in filter(computer.can_compute, listed_calls(pool, computer)):
        yield from [trial] * (computer.ordinary(trial) is None)
        for change, *_ in pool.signature.ordinary_changes(trial.call):
            if type(change.value) is Tensor and trial.call.at(change.path) is None:
                yield from filter(None, [pool.search.changed(trial, change)])


def _square(pool: Pool, trials: list[Trial]) -> Iterator[Trial]:
    """With equal sizes, where a mistaken axis still fits; and with each of them 1 in turn."""

    def sizes(call: Call) -> list[Path]:
        return [path for path in call.values_of(int) if call.is_size(path)]

    def ranks(trial: Trial) -> set[Hashable]:
        return {(tensor.name, len(tensor.shape)) for tensor in trial.call.tensors()}

    for trial in cover({trial: ranks(trial) for trial in trials}, set()):
        call = trial.call.with_values(dict.fromkeys(sizes(trial.call), _SQUARE))
        if (square := pool.search.attempt(call)).is_accepted:
            yield square
            yield from (pool.search.attempt(call.with_value(path, 1)) for path in sizes(call))


def _retyped(pool: Pool, alike: dict[tuple[Path, ...], list[Trial]]) -> Iterator[Trial]:
    """Each option by itself, in each data type, since a back end often has a kernel for each."""
    for (path,), trials in ((paths, trials) for paths, trials in alike.items() if len(paths) == 1):
        settings = {
            value if type(value := trial.call.at(path)) in (bool, str) else None: trial
            for trial in reversed(trials)
        }
        for trial in settings.values():
            yield from pool.search.with_each_type(trial)


def _unsettled(computer: Computer, pool: Pool, trial: Trial, style: Style) -> Values | None:
    data = draw(trial.call, pool.signature, computer.numerics, style)
    outputs = computer.compute(trial.call, data)
    if not (outputs and all(np.isfinite(plain(output)).all() for output in outputs)):
        return None  # after an overflow, any order of operations gives another result
    values = computer.with_tolerances(trial, data, outputs)
    return values.exact() if style.halving else values


def _evenly(trials: Sequence[Trial], most: int) -> list[Trial]:
    count = min(most, len(trials))
    return [trials[turn * len(trials) // count] for turn in range(count)]
