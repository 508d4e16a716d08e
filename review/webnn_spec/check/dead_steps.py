"""The steps of operators that are proved never to take effect."""

from collections.abc import Iterator

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Word
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_spec.analysis.proofs import dead_branches, operators_alone_in
from webnn_spec.check.finding import Finding
from webnn_spec.check.places import location_of, step_at
from webnn_spec.check.request import Request
from webnn_spec.check.static.dead import DEAD_STEP, NEVER
from webnn_spec.prover.branches import tests_in


def dead_steps(request: Request) -> Iterator[Finding]:
    """Not where the test itself is never met, nor for a branch that holds no step of the text."""
    spec = request.spec
    operators = [name for name in spec.resolved.index.operators if name in request.operations]
    for dead in dead_branches(spec, operators, request.workers):
        branch = dead.branch
        if dead.operators != operators_alone_in(spec)[branch.place.algorithm]:
            continue  # an operator that was not asked about may take it
        test = tests_in(spec.core.functions[branch.place.algorithm])[branch.position]
        if not (isinstance(test, n.If) and dead.is_met):
            continue
        body = test.then if branch.outcome else test.otherwise
        if all(isinstance(node, n.Begin | n.Stuck) for node in body):
            continue
        place = Place(branch.place.algorithm, test.step if branch.outcome else body[0].step)
        # Another rule demands a test for failure wherever an algorithm can give one.
        is_demanded = any(constant.value is Word.FAILURE for constant in find(test.test, n.Constant))
        if (step := step_at(spec.resolved, place)) and not (step.erratum or is_demanded):
            message = f"{NEVER}: {dead.reason}"
            yield DEAD_STEP.at(location_of(spec.resolved, place), message, operations=dead.operators)
