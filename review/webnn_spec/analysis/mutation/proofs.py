"""Proves that no call can tell a mutant from the reference."""

from functools import lru_cache, partial

from webnn_generator.core.nodes import Function
from webnn_spec.analysis.coverage.reasons import Reason
from webnn_spec.analysis.proofs import operators_alone_in
from webnn_spec.engine.reference import Reference
from webnn_spec.prover.behaviours import Behaviour
from webnn_spec.prover.decisions import Effort
from webnn_spec.prover.equivalence import Sides, sameness


class MutantProver:
    """`reference` has all of the spec's operators."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._original = lru_cache(maxsize=32)(partial(Behaviour, reference))

    def reason(self, mutated: Function) -> Reason | None:
        """It must be the same in each operator that runs it, and nothing else may run it."""
        bounds = ""
        for operator in operators_alone_in(self._reference.spec).get(mutated.name, ()):
            decision = sameness(partial(self._sides, operator, mutated), Effort.HASTY, wants_witness=False)
            if decision.result != "proved":
                return None
            bounds = decision.bounds
        return Reason(f"Proved the same for {bounds}.", is_open=False) if bounds else None

    def _sides(self, operator: str, mutated: Function, longest: int) -> Sides:
        original = self._original(operator, longest)
        return original, Behaviour(self._reference, operator, longest, [mutated], original)
