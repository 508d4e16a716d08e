"""Examines one builder method."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from webnn_generator.specs import Spec
from webnn_runtime.errors import Cause, Place
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.analysis.proofs import is_proved_already
from webnn_spec.analysis.repairs import Repair, leaving_out
from webnn_spec.check.dynamic.agreement import disagreement, searched_witness
from webnn_spec.check.dynamic.guessing import Guesser, Stop
from webnn_spec.check.dynamic.reach import Seen, seen_in
from webnn_spec.check.dynamic.refusals import REJECTS_VALID, refused_calls
from webnn_spec.check.dynamic.stuck import STUCK, stuck_steps
from webnn_spec.check.dynamic.survey import Survey
from webnn_spec.check.dynamic.symptoms import BEYOND_TABLE, INVALID_OUTPUT, accepted_calls
from webnn_spec.check.finding import Finding
from webnn_spec.check.places import is_check, location_of, step_at
from webnn_spec.check.request import Examination
from webnn_spec.engine.reference import Reference
from webnn_spec.prover.claims import AGREES, ANSWERS, AS_IN_TABLE, STATEMENTS, VALID_OUTPUTS, Claim
from webnn_spec.prover.decisions import Effort, Witness
from webnn_spec.prover.smt import is_available
from webnn_spec.prover.summaries import summary_of
from webnn_spec.search.calls import Call
from webnn_spec.search.corpus import Exploration
from webnn_spec.search.dimensions import dynamic_kinds, empty, probe
from webnn_spec.search.trials import Caller, Trial

_RULE_OF_CLAIM = {ANSWERS: STUCK, VALID_OUTPUTS: INVALID_OUTPUT, AS_IN_TABLE: BEYOND_TABLE}


def examine_method(reference: Reference, method: str, base: Spec | None) -> tuple[Examination, Seen]:
    guesser, surveys, claims = Guesser(reference, [method]), list[Survey](), list[Claim]()
    differing: list[Witness] = []

    def search() -> Iterator[Stop]:
        surveys[:] = [survey := Survey(reference, guesser.reference, guesser.guessed, method, base)]
        yield from stuck_steps(survey)
        if guesser.reference is survey.reference:
            differing[:] = filter(None, [searched_witness(survey)])
            claims[:] = _try_claims(survey, with_agreement=not differing)
            yield from stuck_steps(survey) if any(claim.decision.witnesses for claim in claims) else ()

    guesser.get_past(lambda: _unmade_dimensions(guesser.reference, method))
    guesser.get_past(search)
    survey = surveys[0]
    findings = [*guesser.findings, *refused_calls(survey), *accepted_calls(survey)]
    sized, searched = [c for c in claims if c.name == AGREES], [c for c in claims if c.name != AGREES]
    findings, gaps = findings or list(_refutations(survey, searched)), [*guesser.gaps, *survey.gaps()]
    gaps = gaps if findings or gaps else list(_unproved(searched))
    differing += (witness for claim in sized for witness in claim.decision.witnesses)
    findings += (disagreement(survey, witness) for witness in differing)
    gaps += _unproved(sized)
    return Examination(findings, gaps), seen_in(survey.reference, survey.found)


def _unmade_dimensions(reference: Reference, method: str) -> Iterator[Stop]:
    """The unread steps of input(), and the checks of errata, that keep a kind of dimension from all calls."""
    caller, model = Caller(reference), reference.spec.resolved

    def report(trial: Trial, place: Place, erratum: str, _guess: Repair | None) -> Finding | None:
        if not (erratum and method == model.roles.input):
            return None
        return REJECTS_VALID.at(
            replace(location_of(model, place), step=None),
            f"a check that our erratum {erratum} adds, and that is not in the text, refuses a dimension "
            "which the text allows; the other rules ran without it",
            operations=(method,),
            expected="an operand",
            actual=trial.reason,
            erratum=erratum,
            witness=trial.case() | {"expect": {"outputs": {}}},
        )

    for kind in (empty, *dynamic_kinds(caller)):
        trial = caller.attempt(caller.making(probe(caller, kind)))
        for place in reversed(trial.stack):
            step = step_at(model, place)
            if step and (trial.cause is Cause.UNPARSED or (step.erratum and is_check(step))):
                fixes = [leaving_out(step, place)]
                yield Stop(trial, trial.call, place, fixes, partial(report, trial, place, step.erratum))
                break


def _try_claims(survey: Survey, *, with_agreement: bool) -> list[Claim]:
    """The prover's counterexamples join the found calls. Past a step left out, nothing is claimed."""
    reference, method = survey.reference, survey.method
    if survey.left_out or method not in reference.api.operators or not is_available():
        return []
    if is_proved_already(reference.spec, method):
        return []
    claims = summary_of(reference, method, with_agreement=with_agreement, effort=Effort.HASTY).claims
    witnesses = (w for claim in claims if claim.name != AGREES for w in claim.decision.witnesses)
    if calls := [Call.from_case(witness.program.case()) for witness in witnesses]:
        survey.found = Exploration((*survey.found.trials, *map(survey.search.attempt, calls)))
    return claims


def _refutations(survey: Survey, claims: list[Claim]) -> Iterator[Finding]:
    """For an operator in which no rule has found anything."""
    for claim in (claim for claim in claims if claim.decision.witnesses):
        witness = claim.decision.witnesses[0]
        yield survey.finding(
            _RULE_OF_CLAIM[claim.name],
            [witness.place or Place(f"{survey.model.roles.builder}.{survey.method}", "")],
            witness.fault,
            (),
            expected=STATEMENTS[claim.name],
            actual=witness.fault,
            witness=witness.program.case(survey.method),
        )


def _unproved(claims: list[Claim]) -> Iterator[Gap]:
    unknown = [claim for claim in claims if claim.decision.result == "unknown"]
    for reason in dict.fromkeys(claim.decision.reason for claim in unknown):
        statements = "; ".join(STATEMENTS[claim.name] for claim in unknown if claim.decision.reason == reason)
        message = f"tested, not proved, that {statements} ({reason})"
        yield Gap(Reason.UNPROVED, message, (unknown[0].operation,))
