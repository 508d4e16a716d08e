"""A case with the spec's outcome, and with what it needs that an implementation may leave out."""

from typing import Any

from webnn_runtime.api import Api
from webnn_spec.engine.case_files import as_data
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program
from webnn_spec.engine.runner import output_names
from webnn_spec.engine.verdicts import outputs_with_values, tolerance_of
from webnn_spec.suite.tags import Tensors, needs_of, tags_for
from webnn_spec.suite.tolerances import NoValues, Tolerances, with_tolerances

Question = dict[str, Any]

# A back end may unroll an operator along an axis, so a long one gets several times as long to answer.
_LONG_AXIS, _PATIENCE = 1000, 6


class NoOutcome(Exception):
    """The spec's text, or a kernel, gives no answer to compare with."""


def operation_of(case: Case) -> str:
    """The method or attribute that it uses last."""
    members = (call.get("method") or call.get("get") or call.get("new") for call in reversed(case["calls"]))
    return str(next(filter(None, members), ""))


def question_of(api: Api, case: Case, made: Tensors | None = None) -> Question:
    """`case` expects the spec's outcome. `made` describes the results of its calls, if it does not."""
    needs = needs_of(api, case, made)
    question = {"case": case, "needs": needs, "tags": tags_for(api, case, needs)}
    inputs = case.get("inputs", {}).values() if outputs_with_values(case) else ()
    is_long = any(type(size) is int and size > _LONG_AXIS for tensor in inputs for size in tensor["shape"])
    return question | {"patience": _PATIENCE} if is_long else question


def specified(tolerances: Tolerances, case: Case) -> Question:
    """Any case, expecting what the spec does with it. Its own expectation only gives the tolerances."""
    runner, expected = tolerances.runner, case.get("expect", {})
    wanted = outputs_with_values(case) if expected else Program.of(case).observed
    stated = {name: tolerance_of(expected, name) for name in wanted} if expected else {}
    run = runner.run(case, wanted)
    is_shown = run.error or (run.returned and "outputs" not in expected)
    outcome = run.as_json() if is_shown else {"outputs": {}}
    if run.is_stuck or run.is_unsupported or (run.error and not isinstance(run.stage, int)):
        raise NoOutcome(str(run.error) or run.reason)
    case = {key: case[key] for key in ("name", "inputs", "calls", "open") if key in case}
    if isinstance(run.stage, int) and is_shown:
        case |= {"calls": case["calls"][: run.stage + 1], "expect": outcome}
        return question_of(runner.api, case, run.descriptors)
    names = [name for name in expected.get("outputs") or output_names(case) if name in run.descriptors]
    outputs = {name: dict(run.descriptors[name]) for name in names}
    case |= {"expect": {"outputs": outputs}} | (
        {"outputCount": run.output_count} if run.output_count > 1 else {}
    )
    if computed := [name for name in names if name in run.values]:
        unstated = [name for name in computed if not stated.get(name)]
        try:
            stated |= (
                {n: e.tolerance for n, e in tolerances.expected(case, unstated).items()} if unstated else {}
            )
        except NoValues as reason:
            raise NoOutcome(str(reason)) from None
        valued = {name: outputs[name] | {"data": as_data(run.values[name])} for name in computed}
        made = with_tolerances(valued, [stated[name] or {} for name in computed])
        case["expect"] = made | {"outputs": outputs | made["outputs"]}
    return question_of(runner.api, case, run.descriptors)


def without_data(tensor: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in tensor.items() if key != "data"}
