"""The step of the spec to read beside a disagreement."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from webnn_generator.syntax.actions import Throw
from webnn_generator.syntax.expressions import NewOperator
from webnn_generator.syntax.walk import find
from webnn_runtime.describing import describe
from webnn_spec.analysis.coverage.points import own_algorithms
from webnn_spec.analysis.trace.records import Frame, TakenStep
from webnn_spec.analysis.trace.traces import trace_case
from webnn_spec.compare.questions import operation_of, without_data
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import Reference

ROLES = {
    "throws": "The spec throws in",
    "check": "The spec accepts it; its nearest check is",
    "shape": "The spec's shape comes from",
    "operator": "The spec accepts it, and makes the operator in",
}


@dataclass(frozen=True)
class Decision:
    """`role` is one of ROLES. A conversion that Web IDL refuses has no `step`."""

    role: str
    algorithm: str
    step: str | None


def decision_for(reference: Reference, case: Case, kind: str, words: Collection[str]) -> Decision | None:
    """`words` name what the disagreement needs, such as an option. `reference` is instrumented."""
    bare = {name: without_data(tensor) for name, tensor in case.get("inputs", {}).items()}
    frames = trace_case(reference, case | {"inputs": bare}).calls
    is_made = len(frames) >= len(case["calls"])
    taken = list(_steps(frames[-1])) if is_made else []
    method = operation_of(case)
    if "error" in case["expect"]:
        thrown = (Decision("throws", algorithm, step.number) for algorithm, step in taken if step.error)
        return next(thrown, Decision("throws", f"{reference.api.roles.builder}.{method}", None))

    def has(algorithm: str, step: TakenStep, node: type) -> bool:
        written = reference.spec.resolved.by_name[algorithm].step(step.number)
        return written is not None and any(find(written.clause, node))

    own = own_algorithms(reference.spec.resolved, [method]) if method in reference.api.operators else set()
    shapes = {describe(tensor["shape"]) for tensor in case["expect"].get("outputs", {}).values()}
    chosen = None
    for algorithm, step in taken:
        if algorithm not in own:
            continue
        if (
            kind == "refuses"
            and has(algorithm, step, Throw)
            and set(re.findall(r"\w+", step.text)) & set(words)
        ):
            chosen = Decision("check", algorithm, step.number)
        elif kind == "shape" and shapes & set(step.variables.values()):
            chosen = Decision("shape", algorithm, step.number)
        elif has(algorithm, step, NewOperator):
            return chosen or Decision("operator", algorithm, step.number)
    return chosen


def _steps(frame: Frame) -> Iterator[tuple[str, TakenStep]]:
    for step in frame.steps:
        for called in step.calls:
            yield from _steps(called)
        yield frame.algorithm, step
