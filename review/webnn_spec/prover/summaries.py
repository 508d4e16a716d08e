"""All that `prove` says of an operator."""

from dataclasses import dataclass

from webnn_spec.engine.reference import Reference as CompiledSpec
from webnn_spec.prover.behaviours import Behaviour, Unmodelled
from webnn_spec.prover.claims import AGREES, STATEMENTS, Claim, claims_about
from webnn_spec.prover.decisions import Decision, Effort
from webnn_spec.prover.widths import Width, widths_of


@dataclass(frozen=True)
class Summary:
    operation: str
    claims: list[Claim]
    widths: list[Width] | None = None


def summary_of(
    compiled: CompiledSpec,
    operation: str,
    *,
    with_widths: bool = False,
    with_agreement: bool = False,
    effort: Effort = Effort.FULL,
) -> Summary:
    """Agreement is claimed only of a spec that has dynamic dimensions."""
    with_agreement &= compiled.api.has_dynamic_dimensions
    names = [
        name
        for name in STATEMENTS
        if operation in compiled.api.operators and (name != AGREES or with_agreement)
    ]
    try:
        behaviour = Behaviour(compiled, operation, is_loose=False)
    except Unmodelled as reason:
        return Summary(
            operation, [Claim(operation, n, Decision("unknown", reason=str(reason))) for n in names]
        )
    claims = claims_about(behaviour, names, effort) if names else []
    return Summary(operation, claims, widths_of(behaviour) if with_widths else None)
