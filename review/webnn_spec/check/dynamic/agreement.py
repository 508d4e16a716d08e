"""Sets an operator's rule for dynamic dimensions against its static rule."""

from webnn_generator.ratings import Severity, Theme
from webnn_runtime.errors import Place
from webnn_spec.check.dynamic.survey import Survey
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.prover.claims import AGREES, STATEMENTS
from webnn_spec.prover.decisions import Witness
from webnn_spec.search.corpus import variety
from webnn_spec.search.sizes import sized_fault, with_sizes

_MOST_CALLS = 30

DIFFERS_FROM_STATIC = Rule(
    "differs-from-static",
    Severity.MAJOR,
    Theme.RESULTS,
    "A call with dynamic dimensions does not do what the static call does at some size.",
    "The output must fit the static one. If the static call is refused, `dispatch()` must refuse too. The "
    "search tries a few sizes and the prover all. The witness has them as `sizes`.",
)


def searched_witness(survey: Survey) -> Witness | None:
    """On the simplest calls with dynamic dimensions, and on those with the most different sizes."""
    is_operator, runner = survey.method in survey.reference.api.operators, survey.caller.runner
    trials = [t for t in survey.found.accepted if is_operator and t.call.is_dynamic and t.is_small]
    trials.sort(key=lambda trial: trial.call.size)
    for trial in dict.fromkeys([*trials[:_MOST_CALLS], *sorted(trials, key=variety)[-_MOST_CALLS:]]):
        for program in with_sizes(runner, trial.call.program(trial.names)):
            if fault := sized_fault(runner, program):
                return Witness(program, fault)
    return None


def disagreement(survey: Survey, witness: Witness) -> Finding:
    return survey.finding(
        DIFFERS_FROM_STATIC,
        [Place(f"{survey.model.roles.builder}.{survey.method}", "")],
        f"{survey.method}() differs from its static call: {witness.fault}",
        (),
        expected=STATEMENTS[AGREES],
        actual=witness.fault,
        witness=witness.program.case(survey.method),
    )
