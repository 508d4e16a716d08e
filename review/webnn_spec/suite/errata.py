"""Finds the errata that each case rests on: those without which it would fail."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from webnn_generator.errata.erratum import Erratum
from webnn_generator.specs import Spec
from webnn_generator.syntax.idl_index import BUILDER
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import methods_in
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.search.parallel import spread
from webnn_spec.suite.synthesis import GRAPHS, Test


def with_errata_noted(reference: Reference, tests: Sequence[Test], kernels: Kernels) -> list[Test]:
    entered = [{reference.sites[site].algorithm for site, _ in test.hits} for test in tests]
    suspects = {
        erratum.id: positions
        for erratum in reference.spec.corrected.applied
        if (
            positions := [
                n for n, test in enumerate(tests) if _can_matter(erratum, test, entered[n], reference)
            ]
        )
    }
    items = [(name, [tests[n].case for n in positions]) for name, positions in suspects.items()]
    failures = spread(partial(_Without, reference.spec, kernels), _Without.failures, items, "trying errata")
    rested_on: list[list[str]] = [[] for _ in tests]
    for (name, positions), failed in zip(suspects.items(), failures, strict=True):
        for position in failed:
            rested_on[positions[position]].append(name)
    return [
        replace(test, case=test.case | {"errata": names}) if names else test
        for test, names in zip(tests, rested_on, strict=True)
    ]


def _can_matter(erratum: Erratum, test: Test, entered: set[str], reference: Reference) -> bool:
    methods = {call["method"] for call in test.case["calls"]} if test.operator == GRAPHS else {test.operator}
    for change in erratum.changes:
        table = reference.spec.resolved.table_for(change.table)
        member = change.idl.removeprefix(f"{BUILDER}.")
        if change.algorithm in entered or (table and not methods.isdisjoint(table.operators)):
            return True
        if member and (member in methods or member not in reference.api.operators):
            return True
    return False


class _Without:
    def __init__(self, spec: Spec, kernels: Kernels) -> None:
        self._spec, self._kernels = spec, kernels

    def failures(self, item: tuple[str, list[Case]]) -> list[int]:
        """Which of the cases fail without one erratum."""
        identifier, cases = item
        spec = self._spec.with_errata(e for e in self._spec.errata if e.id != identifier)
        runner = Runner(compile_spec(spec, kernels=self._kernels, operators=methods_in(cases)).module)
        return [position for position, case in enumerate(cases) if judge(runner, case)]
