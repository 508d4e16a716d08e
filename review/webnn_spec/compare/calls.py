"""What is sent for one operator: its part of the suite, and a sample of the search's calls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from webnn_runtime.data_types import DATA_TYPES, plain
from webnn_spec.compare.questions import Question, question_of
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.values import Tensor
from webnn_spec.search.calls import Path
from webnn_spec.search.corpus import Exploration
from webnn_spec.search.trials import Trial
from webnn_spec.suite.data import KINDS_OF_DATA, Style, draw
from webnn_spec.suite.extremes import extreme_cases
from webnn_spec.suite.pool import Pool
from webnn_spec.suite.random_cases import random_cases
from webnn_spec.suite.results import Computer, Values
from webnn_spec.suite.synthesis import synthesise
from webnn_spec.suite.values import listed_calls

_MOST_CALLS = 800
_MOST_OUTPUTS = 8


def questions_for(reference: Reference, operator: str) -> tuple[list[Question], str | None]:
    """Also why none of them has values, if that is so. `reference` is instrumented."""
    pool = Pool(reference, operator).fill()
    suite = synthesise(reference, operator, pool)
    drawn = (values.case() for values in random_cases(reference, operator))
    named = (case | {"name": operator} for case in chain(_computed(pool), drawn))
    cases = [*(test.case for test in suite.tests), *named, *_validated(pool)]
    return [question_of(reference.api, case) for case in cases], suite.problem


def _validated(pool: Pool) -> Iterator[Case]:
    trials = [trial for trial in pool.trials() if len(trial.outputs) <= _MOST_OUTPUTS]
    for trial in dict.fromkeys([*Exploration(tuple(trials)).corpus, *_evenly(trials, _MOST_CALLS)]):
        yield trial.case() | {"name": pool.signature.method, "expect": trial.as_json()}


def _computed(pool: Pool) -> Iterator[Case]:
    """What random calls seldom have. A result that the spec leaves open counts too."""
    if not (ordinary := pool.ordinary()):
        return
    computer = Computer(pool.search, ordinary[0])
    alike: dict[tuple[Path, ...], list[Trial]] = defaultdict(list)
    for trial in sorted(filter(computer.can_compute, ordinary), key=pool.variety, reverse=True):
        alike[tuple(trial.call.options())].append(trial)
    if not alike:
        return
    retyped = list(_retyped(pool, alike))
    for trial in dict.fromkeys(filter(computer.can_compute, [*retyped, *_as_in_models(pool, computer)])):
        if values := computer.ordinary(trial) or _unsettled(computer, pool, trial, Style(positive=True)):
            yield values.case()
    firsts = [trial for key in sorted(alike, key=len) if pool.is_required(trial := alike[key][0])]
    yield from (values.case() for values in _in_own_styles(pool, computer, [*firsts, *retyped]))
    yield from extreme_cases(pool, computer, firsts)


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


def _as_in_models(pool: Pool, computer: Computer) -> Iterator[Trial]:
    """The listed calls whose results are open, and all of them with each optional operand in turn."""
    for trial in filter(computer.can_compute, listed_calls(pool, computer)):
        yield from [trial] * (computer.ordinary(trial) is None)
        for change, *_ in pool.signature.ordinary_changes(trial.call):
            if type(change.value) is Tensor and trial.call.at(change.path) is None:
                yield from filter(None, [pool.search.changed(trial, change)])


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
