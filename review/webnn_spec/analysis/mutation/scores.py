"""Runs each mutant against the cases that reach its step."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from webnn_generator.specs import Spec
from webnn_generator.syntax.span import Span
from webnn_runtime.budget import iteration_limit
from webnn_spec.analysis.coverage.points import Hit, measured_algorithms
from webnn_spec.analysis.coverage.reasons import Reason, read_reasons
from webnn_spec.analysis.coverage.recorder import judge_and_record
from webnn_spec.analysis.mutation.mutants import mutants_of
from webnn_spec.analysis.mutation.proofs import MutantProver
from webnn_spec.analysis.mutation.recompiled import Patch
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge
from webnn_spec.search.parallel import spread

# A mutant may loop for ever. This is enough for the longest list of operands that the steps allow.
_ITERATIONS = 60_000
_Reach = dict[str, list[int]]


@dataclass(frozen=True)
class Verdict:
    """`killer` is the name of a case that fails. `reason` says why none can."""

    algorithm: str
    step: str
    span: Span
    change: str
    killer: str | None
    reason: Reason | None


def try_mutants(
    reference: Reference, cases: Sequence[Case], operators: Sequence[str], kernels: Kernels = None
) -> list[Verdict]:
    """The mutants of the operators' steps and helpers. `reference` is instrumented."""
    reach = _reach(reference, cases)
    names = measured_algorithms(reference.spec.resolved, operators)
    items = [(name, reach[name]) for name in reference.spec.resolved.by_name if name in names]
    results = spread(partial(_Bench, reference.spec, kernels, cases), _Bench.verdicts, items, "mutating")
    return [verdict for verdicts in results for verdict in verdicts]


def _reach(reference: Reference, cases: Sequence[Case]) -> dict[str, _Reach]:
    """The passing cases that reach each step. One of each path comes before any other of the same."""
    runner = Runner(reference.module)
    by_path: dict[frozenset[Hit], list[int]] = defaultdict(list)
    with iteration_limit(_ITERATIONS):
        for position, case in enumerate(cases):
            problem, hits = judge_and_record(runner, case)
            if not problem:
                by_path[frozenset(hits)].append(position)
    reach: dict[str, _Reach] = defaultdict(lambda: defaultdict(list))
    for part in (slice(1), slice(1, None)):
        for path, positions in by_path.items():
            for site in (reference.sites[site] for site, _ in path):
                if site.kind == "step":
                    reach[site.algorithm][site.step] += positions[part]
    return reach


class _Bench:
    def __init__(self, spec: Spec, kernels: Kernels, cases: Sequence[Case]) -> None:
        self._reference = compile_spec(spec, kernels=kernels)
        self._runner = Runner(self._reference.module)
        self._reasons = read_reasons(__package__, "equivalent.toml", spec)
        self._prover = MutantProver(self._reference)
        self._cases = cases

    def verdicts(self, item: tuple[str, _Reach]) -> list[Verdict]:
        name, reach = item
        verdicts = []
        spec = self._reference.spec
        spans = {step.number: step.span for step in spec.resolved.by_name[name].all_steps()}
        for mutant in mutants_of(spec.core.functions[name], self._reference.package.layout):
            step, change = mutant.step, mutant.change
            with Patch(self._reference, mutant.function).applied(), iteration_limit(_ITERATIONS):
                killer = self._first_to_fail(reach.get(step, []))
            reason = self._reasons.get((name, step, change))
            reason = reason or (None if killer else self._prover.reason(mutant.function))
            verdicts.append(Verdict(name, step, spans[step], change, killer, reason))
        return verdicts

    def _first_to_fail(self, positions: list[int]) -> str | None:
        for position in positions:
            if judge(self._runner, case := self._cases[position]):
                # What kills one mutant of a step often kills the next.
                positions.remove(position)
                positions.insert(0, position)
                return str(case["name"])
        return None
