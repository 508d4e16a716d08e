"""Steps as the places of findings."""

from dataclasses import replace
from typing import Any

from webnn_generator.core.resolve.model import reachable
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.span import NOWHERE
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_spec.check.finding import Finding, Location


def location_of(model: Model, place: Place) -> Location:
    node = step_at(model, place) or model.by_name.get(place.algorithm)
    return Location(node.span if node else NOWHERE, place.algorithm, place.step or None)


def finding_at(model: Model, place: Place, rule: str, message: str, **fields: Any) -> Finding:
    return Finding(rule, message, **vars(location_of(model, place)), **fields)


def in_table(finding: Finding, model: Model, row: str, column: str) -> Finding:
    """The finding, moved to a cell of its operator's table."""
    table = model.table_for(finding.operations[0])
    found = table and (table.row(row) or table.row(row.rstrip("0123456789")))
    spans = [entry.span for entry in found.entries if entry.column == column] if found else []
    return replace(finding, span=spans[0], algorithm=None, step=None) if spans else finding


def step_at(model: Model, place: Place) -> a.Step | None:
    algorithm = model.by_name.get(place.algorithm)
    return algorithm.step(place.step) if algorithm else None


def is_check(step: a.Step) -> bool:
    """Whether a step does nothing but throw if its condition holds."""
    actions = step.clause
    while len(actions) == 1 and isinstance(actions[0], a.Otherwise):
        actions = actions[0].body
    match actions:
        case [a.If(_, [a.Throw() | a.Return(x.Rejected() | x.FAILURE)])]:
            return True
    return False


def is_definition(algorithm: Algorithm) -> bool:
    """One sentence that names a value, such as an operand's rank."""
    return algorithm.kind != "method" and len(algorithm.steps) == 1 and not algorithm.steps[0].substeps


def algorithms_of(resolved: Model, method: str) -> set[str]:
    """All that a builder method can run."""
    own = (
        found
        for found in resolved.algorithms
        if (found.scope, found.title) == (resolved.roles.builder, method)
    )
    return reachable(resolved, *(found.name for found in own if found.kind == "method"))


def makes_operator(resolved: Model, name: str) -> bool:
    steps = tuple(resolved.by_name[callee].steps for callee in reachable(resolved, name))
    return any(find(steps, x.NewOperator))
