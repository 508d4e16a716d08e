"""Finds the errata that each case rests on: those without which it would fail."""

from dataclasses import replace
from functools import cache

from webnn_generator.errata.erratum import Erratum
from webnn_generator.syntax.idl_index import BUILDER
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.suite.synthesis import GRAPHS, Test


class ErrataNotes:
    def __init__(self, reference: Reference, kernels: Kernels) -> None:
        self._reference, self._kernels = reference, kernels
        self._without = cache(self._runner_without)

    def noted(self, test: Test) -> Test:
        entered = {self._reference.sites[site].algorithm for site, _ in test.hits}
        names = [
            erratum.id
            for erratum in self._reference.spec.corrected.applied
            if _can_matter(erratum, test, entered, self._reference)
            and judge(self._without(erratum.id), test.case)
        ]
        return replace(test, case=test.case | {"errata": names}) if names else test

    def _runner_without(self, identifier: str) -> Runner:
        spec = self._reference.spec
        others = spec.with_errata(erratum for erratum in spec.errata if erratum.id != identifier)
        return Runner(compile_spec(others, kernels=self._kernels).module)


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
