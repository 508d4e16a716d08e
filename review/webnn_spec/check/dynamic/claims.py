"""Brings the prover's counterexamples to the rules, which the search may never have found."""

from collections.abc import Iterator

from webnn_runtime.errors import Place
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.analysis.proofs import is_proved_already
from webnn_spec.check.blame.settlement import Suspicion
from webnn_spec.check.dynamic.survey import Survey
from webnn_spec.prover.claims import ANSWERS, AS_IN_TABLE, STATEMENTS, VALID_OUTPUTS, Claim
from webnn_spec.prover.decisions import Effort
from webnn_spec.prover.smt import is_available
from webnn_spec.prover.summaries import summary_of
from webnn_spec.search.calls import Call
from webnn_spec.search.corpus import Exploration

_RULES = {ANSWERS: "stuck", VALID_OUTPUTS: "invalid-output", AS_IN_TABLE: "beyond-table"}


def try_claims(survey: Survey) -> list[Claim]:
    """Each counterexample joins the calls that were found. Past a skipped step, nothing is claimed."""
    if survey.skipped or survey.method not in survey.reference.api.operators or not is_available():
        return []
    if is_proved_already(survey.reference.spec, survey.method):
        return []
    claims = summary_of(survey.reference, survey.method, effort=Effort.HASTY).claims
    calls = [Call.from_case(w.program.case()) for claim in claims for w in claim.decision.witnesses]
    if calls:
        survey.found = Exploration((*survey.found.trials, *map(survey.search.attempt, calls)))
    return claims


def refutations(survey: Survey, claims: list[Claim]) -> Iterator[Suspicion]:
    """For an operator in which no rule has found anything."""
    own = f"{survey.model.roles.builder}.{survey.method}"
    for claim in (claim for claim in claims if claim.decision.witnesses):
        witness = claim.decision.witnesses[0]
        case = witness.program.case(survey.method)
        stack = [witness.place or Place(own, "")]
        yield survey.suspicion(
            stack, _RULES[claim.name], witness.fault, STATEMENTS[claim.name], witness.fault, case
        )


def unproved(claims: list[Claim]) -> Iterator[Gap]:
    unknown = [claim for claim in claims if claim.decision.result == "unknown"]
    for reason in dict.fromkeys(claim.decision.reason for claim in unknown):
        statements = "; ".join(STATEMENTS[claim.name] for claim in unknown if claim.decision.reason == reason)
        yield Gap(
            Reason.UNPROVED, f"searched but not proved, since {reason}: {statements}", (unknown[0].operation,)
        )
