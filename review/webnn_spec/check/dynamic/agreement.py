"""Sets an operator's rule for dynamic dimensions against its static rule."""

from webnn_generator.ratings import Severity, Theme
from webnn_runtime.errors import Place
from webnn_spec.check.dynamic.survey import Survey
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.prover.claims import AGREES, STATEMENTS
from webnn_spec.prover.decisions import Witness

DIFFERS_FROM_STATIC = Rule(
    "differs-from-static",
    Severity.MAJOR,
    Theme.RESULTS,
    "A call with dynamic dimensions does not do what the static call does at some size.",
    "The output must fit the static one. If the static call is refused, `dispatch()` must refuse too. The "
    "prover finds the sizes, and the witness has them as `sizes`.",
)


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
