"""The suite for several operators, and the part of it that another suite lacks."""

from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

from webnn_generator.specs import Spec
from webnn_spec.analysis.coverage.points import Hit, points_of
from webnn_spec.analysis.coverage.recorder import judge_and_record
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.search.parallel import streamed
from webnn_spec.suite.errata import ErrataNotes
from webnn_spec.suite.graphs import graph_cases, seed_batches
from webnn_spec.suite.synthesis import GRAPHS, Synthesised, Test, synthesise
from webnn_spec.suite.tags import tags_of


def suite_parts(
    spec: Spec, kernels: Kernels, operators: Sequence[str], graphs: int
) -> AbstractContextManager[Iterator[Synthesised]]:
    """The operators', and then the graphs'. Cases name the errata and emulations that they rest on."""
    items: list[str | range] = [*operators, *seed_batches(graphs)]
    return streamed(partial(_PartMaker, spec, kernels, operators), _PartMaker.part, items, "finding cases")


class _PartMaker:
    def __init__(self, spec: Spec, kernels: Kernels, operators: Sequence[str]) -> None:
        self._reference, self._operators = compile_spec(spec, instrumented=True, kernels=kernels), operators
        self._errata = ErrataNotes(self._reference, kernels)

    def part(self, item: str | range) -> Synthesised:
        if isinstance(item, str):
            made = synthesise(self._reference, item)
        else:
            made = Synthesised(graph_tests(self._reference, item, self._operators), None)
        return replace(made, tests=[self._errata.noted(self._with_emulated(test)) for test in made.tests])

    def _with_emulated(self, test: Test) -> Test:
        called = {call["method"] for call in test.case["calls"]} if test.has_values else set()
        names = [name for name in self._reference.api.emulated if name in called]
        return replace(test, case=test.case | {"emulated": names}) if names else test


def graph_tests(reference: Reference, seeds: range, operators: Sequence[str]) -> list[Test]:
    runner = Runner(reference.module)
    judged = ((case, *judge_and_record(runner, case)) for case in graph_cases(reference, seeds, operators))
    return [
        Test(GRAPHS, case | {"tags": tags_of(runner.api, case)}, frozenset(hits))
        for case, problem, hits in judged
        if not problem
    ]


def hits_of(tests: Iterable[Test]) -> set[Hit]:
    return {hit for test in tests for hit in test.hits}


def reached_by(reference: Reference, cases: Iterable[Case]) -> set[Hit]:
    """Of an existing suite. A case that fails on this spec tests nothing of it."""
    runner = Runner(reference.module)
    results = (judge_and_record(runner, case) for case in cases if "skip" not in case)
    return {hit for problem, hits in results if not problem for hit in hits}


def unreached(reference: Reference, operators: Sequence[str], reached: Set[Hit]) -> set[Hit]:
    return {point.hit for point in points_of(reference, operators)} - reached
