"""Marks the findings that stop every graph from being built or run."""

from collections.abc import Sequence
from dataclasses import replace

from webnn_generator.ratings import Rating, Severity, Theme
from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner

_STOPPING = (Theme.UNDEFINED, Theme.REFUSALS, Theme.LIFE_CYCLE)
_MOST_OPERATORS = 5


def with_blockers_marked(spec: Spec, findings: Sequence[Finding]) -> list[Finding]:
    """If not even the plainest graph runs, they are those that stop a method which every graph needs."""
    roles = spec.resolved.roles
    needed = {roles.create_context, roles.input, roles.build, roles.create_tensor, roles.dispatch}
    suspects = [
        finding
        for finding in findings
        if finding.rating.severity is Severity.MAJOR
        and finding.rating.theme in _STOPPING
        and needed.intersection(finding.operations)
    ]
    if not suspects or _runs_a_graph(spec):
        return list(findings)
    blocker = Rating(Severity.BLOCKER, Theme.BUILDING)
    return [replace(finding, rating=blocker) if finding in suspects else finding for finding in findings]


def _runs_a_graph(spec: Spec) -> bool:
    """Tried with operators that need only one operand. If the spec has none, nothing is claimed."""
    model = spec.resolved
    simple = [
        name
        for name, method in model.index.operators.items()
        if [a.type.name for a in method.arguments if a.required] == [model.roles.operand]
    ]
    runner = Runner(compile_spec(spec, instrumented=True, operators=simple[:_MOST_OPERATORS]).module)
    for name in simple[:_MOST_OPERATORS]:
        case = {
            "name": "the plainest graph",
            "inputs": {"x": {"dataType": model.roles.data_types[0], "shape": [1], "data": [1]}},
            "calls": [{"method": name, "arguments": [{"operand": "x"}], "outputs": ["y"]}],
        }
        if "outputs" in runner.observe(case):
            return True
    return not simple
