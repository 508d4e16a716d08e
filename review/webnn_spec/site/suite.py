"""The suite as the site has it: each operator's cases, and the branches that they take."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from webnn_generator.specs import Spec, open_spec
from webnn_spec.analysis.coverage.measures import Coverage, Tally
from webnn_spec.analysis.coverage.points import algorithms_of
from webnn_spec.analysis.reuse import operator_keys, reused
from webnn_spec.compare.questions import Question, operation_of, question_of
from webnn_spec.engine.case_values import encode_data
from webnn_spec.engine.reference import Reference, compile_spec
from webnn_spec.rendering.javascript import as_javascript
from webnn_spec.search.parallel import streamed
from webnn_spec.settings import settings_of
from webnn_spec.suite.suites import StableHits, hits_of
from webnn_spec.suite.synthesis import synthesise


def question_files(spec: Spec) -> list[str]:
    """One for each operator that has cases."""
    suites = _suites(spec, list(spec.resolved.index.operators))
    return [suite["questions"] for suite in suites if suite["hits"]]


def question_file(questions: Iterable[Question]) -> str:
    """As the page that tests a browser reads it."""
    published = [
        one | {"operation": operation_of(one["case"]), "javascript": as_javascript(one["case"])}
        for one in questions
    ]
    return json.dumps(published, separators=(",", ":"), default=encode_data)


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
    coverage = Coverage(reference, set(), list(algorithms))
    listed = {
        point.hit for point in coverage.points if point.algorithm in known and not coverage.reason(point)
    }
    found = (suite["hits"] for suite in _suites(spec, changed))
    coverage.hits = listed.union(*map(StableHits(reference).from_json, found))
    return {operator: coverage.tally("branch", names) for operator, names in algorithms.items()}


def _suites(spec: Spec, operators: Sequence[str]) -> Iterable[dict[str, Any]]:
    def made(missing: list[str]) -> Iterator[dict[str, Any]]:
        """One by one, so that a build which is stopped keeps those that it has finished."""
        prepare = partial(compile_spec, spec, instrumented=True)
        with streamed(prepare, _suite, missing, "finding cases") as suites:
            yield from suites

    return reused(
        "suite", operator_keys(spec, operators, repr(settings_of(spec.source).tolerances)), made
    ).values()


def _suite(reference: Reference, operator: str) -> dict[str, Any]:
    tests = synthesise(reference, operator).tests
    return {
        "questions": question_file(question_of(reference.api, test.case) for test in tests),
        "hits": StableHits(reference).as_json(hits_of(tests)),
    }
