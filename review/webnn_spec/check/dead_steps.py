"""The steps of operators that the prover shows no call can make take effect."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Word
from webnn_generator.specs import Spec
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_spec.check.blame.places import finding_at, step_at
from webnn_spec.check.finding import Finding
from webnn_spec.check.request import Request
from webnn_spec.check.scope import operations_reaching
from webnn_spec.check.static.dead import NEVER
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.prover.branches import Branch, Reach, reach_of, tests_in
from webnn_spec.search.parallel import spread


def dead_steps(request: Request) -> Iterator[Finding]:
    """A step that operators share is dead only if all of them are examined, and it is dead in all."""
    spec = request.spec
    operators = [name for name in spec.resolved.index.operators if name in request.operations]
    users = {name: operations_reaching(spec, [name]) for name in spec.resolved.by_name} if operators else {}
    asked = {name for name, found in users.items() if found and set(found) <= set(operators)}
    prepare = partial(compile_spec, spec, operators=operators)
    reaches = dict(
        zip(
            operators,
            spread(prepare, partial(_reach, asked), operators, workers=request.workers),
            strict=True,
        )
    )
    for branch in sorted({branch for reach in reaches.values() for branch in reach.dead}, key=repr):
        own = {name: reaches[name] for name in users[branch.place.algorithm]}
        if all(reach.is_complete and branch not in reach.possible for reach in own.values()):
            yield from _finding(spec, branch, own)


def _reach(algorithms: Collection[str], reference: Reference, operator: str) -> Reach:
    return reach_of(reference, operator, lambda branch: branch.place.algorithm in algorithms)


def _finding(spec: Spec, branch: Branch, reaches: Mapping[str, Reach]) -> Iterator[Finding]:
    """Not for a test that is itself never reached, nor for a branch that holds no step of the text."""
    other = Branch(branch.place, branch.position, not branch.outcome)
    test = tests_in(spec.core.functions[branch.place.algorithm])[branch.position]
    if not (isinstance(test, n.If) and any(other in reach.possible for reach in reaches.values())):
        return
    body = [
        node
        for node in (test.then if branch.outcome else test.otherwise)
        if not isinstance(node, n.Begin | n.Stuck)
    ]
    place = Place(branch.place.algorithm, test.step if branch.outcome or not body else test.otherwise[0].step)
    step = step_at(spec.resolved, place)
    # Another rule demands a test for failure wherever an algorithm can give one.
    is_demanded = any(constant.value is Word.FAILURE for constant in find(test.test, n.Constant))
    if body and step and not (step.erratum or is_demanded):
        reach = next(reach for reach in reaches.values() if branch in reach.dead)
        check = reach.dead[branch]
        why = "no call meets its condition"
        if check:
            where = "" if check.algorithm == place.algorithm else f" of {check.algorithm}"
            why = f"step {check.step}{where} has already ruled it out"
        message = f"{NEVER}: {why} (proved for {reach.bounds})"
        yield finding_at(spec.resolved, place, "dead-step", message, operations=tuple(reaches))
