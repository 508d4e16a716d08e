"""Finds the errata that each case rests on: those without which it would fail."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cache

from webnn_generator.errata.erratum import Erratum
from webnn_generator.syntax.idl_index import BUILDER
from webnn_spec.analysis.coverage.points import algorithms_of
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.suite.synthesis import GRAPHS, Test


class ErrataNotes:
    def __init__(self, reference: Reference, kernels: Kernels) -> None:
        self._reference, self._kernels = reference, kernels
        self._without, self._concerning = cache(self._runner_without), cache(self._errata_concerning)
        self._in_operators = algorithms_of(reference.spec.resolved, reference.api.operators)
        self._verdicts: dict[Hashable, bool] = {}

    def noted(self, test: Test) -> Test:
        """An erratum that no operator's steps reach is tried once for each way around the operators.

        A way is the steps and branches taken there, with the data types that pass through them.
        """
        case, sites = test.case, self._reference.sites
        entered = {sites[site].algorithm for site, _ in test.hits}
        tensors = (*case["inputs"].values(), *case["expect"].get("outputs", {}).values())
        around = frozenset(hit for hit in test.hits if sites[hit[0]].algorithm not in self._in_operators)
        way = around, frozenset(tensor["dataType"] for tensor in tensors), "error" in case["expect"]
        methods = [call["method"] for call in case["calls"]] if test.operator == GRAPHS else [test.operator]

        def matters(erratum: Erratum) -> bool:
            changed = {change.algorithm for change in erratum.changes}
            if changed.isdisjoint(entered) and not any(erratum.id in self._concerning(m) for m in methods):
                return False
            if not (all(changed) and changed.isdisjoint(self._in_operators)):
                return bool(judge(self._without(erratum.id), case))
            if (erratum.id, way) not in self._verdicts:
                self._verdicts[erratum.id, way] = bool(judge(self._without(erratum.id), case))
            return self._verdicts[erratum.id, way]

        names = [erratum.id for erratum in self._reference.spec.corrected.applied if matters(erratum)]
        return replace(test, case=case | {"errata": names}) if names else test

    def _runner_without(self, identifier: str) -> Runner:
        spec = self._reference.spec
        others = spec.with_errata(erratum for erratum in spec.errata if erratum.id != identifier)
        return Runner(compile_spec(others, kernels=self._kernels).module)

    def _errata_concerning(self, method: str) -> set[str]:
        """Those of its table and its IDL, and of any IDL that is no operator's."""
        spec, found = self._reference.spec, set()
        for erratum in spec.corrected.applied:
            for change in erratum.changes:
                table, member = spec.resolved.table_for(change.table), change.idl.removeprefix(f"{BUILDER}.")
                is_declared = member == method or (member and member not in self._reference.api.operators)
                if is_declared or (table and method in table.operators):
                    found.add(erratum.id)
        return found
