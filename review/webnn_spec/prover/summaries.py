"""All that `prove` says of an operator."""

from dataclasses import dataclass

from webnn_spec.engine.reference import Reference as CompiledSpec
from webnn_spec.prover.behaviours import Behaviour, Unmodelled
from webnn_spec.prover.claims import Claim, claims_about, unknown_claims
from webnn_spec.prover.decisions import Effort
from webnn_spec.prover.widths import Width, widths_of


@dataclass(frozen=True)
class Summary:
    operation: str
    claims: list[Claim]
    widths: list[Width] | None = None


def summary_of(
    compiled: CompiledSpec, operation: str, *, with_widths: bool = False, effort: Effort = Effort.FULL
) -> Summary:
    try:
        behaviour = Behaviour(compiled, operation, is_loose=False)
    except Unmodelled as reason:
        return Summary(
            operation, unknown_claims(operation, str(reason)) * (operation in compiled.api.operators)
        )
    claims = [] if operation == behaviour.roles.input else claims_about(behaviour, effort)
    return Summary(operation, claims, widths_of(behaviour) if with_widths else None)
