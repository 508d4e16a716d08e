"""The suite's coverage of each operator, without making the suite again where it is known."""

from webnn_generator.specs import Spec, open_spec
from webnn_spec.analysis.coverage.measures import Coverage, Tally
from webnn_spec.analysis.coverage.points import algorithms_of
from webnn_spec.engine.reference import compile_spec
from webnn_spec.suite.suites import hits_of, make_suite


def branches_by_operator(spec: Spec) -> dict[str, Tally]:
    """Of the branches in each operator's steps and helpers, how many the whole suite takes.

    For an operator that is as the pin's, that is all but those in coverage/unreached.toml, which
    benchmarks/suite.py holds to be exact. Any other operator's cases are made and measured.
    """
    reference, model, pinned = compile_spec(spec, instrumented=True), spec.resolved, open_spec().resolved
    algorithms = {operator: algorithms_of(model, [operator]) for operator in model.index.operators}
    changed = [
        operator
        for operator, names in algorithms.items()
        if model.index.operators[operator] != pinned.index.operators.get(operator)
        or any(model.by_name[name] != pinned.by_name.get(name) for name in names)
    ]
    known = {name for operator in algorithms.keys() - changed for name in algorithms[operator]}
    listed = Coverage(reference, set(), list(algorithms))
    hits = {point.hit for point in listed.points if point.algorithm in known and not listed.reason(point)}
    coverage = Coverage(reference, hits | hits_of(make_suite(reference, changed).tests), list(algorithms))
    return {operator: coverage.tally("branch", names) for operator, names in algorithms.items()}
