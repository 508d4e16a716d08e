"""The suite for several operators, and the part of it that another suite lacks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from webnn_generator.cache import key_of
from webnn_generator.specs import Spec
from webnn_spec.analysis.coverage.points import Hit, points_of
from webnn_spec.analysis.coverage.recorder import judge_and_record
from webnn_spec.analysis.reuse import Kept, is_worth_keeping, operator_keys, program_key
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.search.parallel import streamed
from webnn_spec.settings import settings_of
from webnn_spec.suite.errata import ErrataNotes
from webnn_spec.suite.graphs import graph_cases, seed_batches
from webnn_spec.suite.synthesis import GRAPHS, Synthesised, Test, synthesise
from webnn_spec.suite.tags import tags_of


class StableHits:
    """For the cache. A site is counted from the start of its algorithm, so no edit elsewhere moves it."""

    def __init__(self, reference: Reference) -> None:
        self._sites = reference.sites
        self._starts = {site.algorithm: n for n, site in enumerate(self._sites) if site.kind == "algorithm"}

    def as_json(self, hits: Iterable[Hit]) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for site, outcome in sorted(hits):
            algorithm = self._sites[site].algorithm
            found.setdefault(algorithm, []).append(2 * (site - self._starts[algorithm]) + outcome)
        return found

    def from_json(self, found: Mapping[str, list[int]]) -> frozenset[Hit]:
        return frozenset((self._starts[name] + n // 2, bool(n % 2)) for name in found for n in found[name])


@contextmanager
def suite_parts(
    reference: Reference, kernels: Kernels, operators: Sequence[str], graphs: int
) -> Iterator[Iterator[Synthesised]]:
    """The operators', and then the graphs'. Cases name the errata and emulations that they rest on."""
    spec, stable = reference.spec, StableHits(reference)
    items: list[str | range] = [*operators, *seed_batches(graphs)]
    earlier = Kept("tests", _keys(spec, operators, items) if is_worth_keeping(len(items), kernels) else {})
    missing = [item for item in items if str(item) not in earlier.values]

    def part_of(item: str | range, made: Iterator[Synthesised]) -> Synthesised:
        if item in missing:
            part = next(made)
            tests = [(test.operator, test.case, stable.as_json(test.hits)) for test in part.tests]
            earlier.add(str(item), (tests, part.problem))
            return part
        stored, problem = earlier.values[str(item)]
        return Synthesised([Test(name, case, stable.from_json(hits)) for name, case, hits in stored], problem)

    prepare = partial(_PartMaker, spec, kernels, operators)
    with streamed(prepare, _PartMaker.part, missing, "finding cases") as made:
        yield (part_of(item, made) for item in items)


def _keys(spec: Spec, operators: Sequence[str], items: Iterable[str | range]) -> dict[str, str]:
    common = key_of(repr(settings_of(spec.source).tolerances), repr(spec.corrected.applied))
    of_graphs = key_of(program_key(spec, operators), *operators, common)
    own = operator_keys(spec, operators, common)
    return {str(item): own[item] if isinstance(item, str) else of_graphs for item in items}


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
