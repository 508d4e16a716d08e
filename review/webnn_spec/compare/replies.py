"""Judges a program's reply. page/examiner.js does the same in a page, which may have no Python."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from webnn_runtime.data_types import plain
from webnn_spec.compare.answers import AGREE, NO_ANSWER, UNSUPPORTED, Answer
from webnn_spec.engine.case_files import MOST_LISTED_ELEMENTS, problem_in_tensor
from webnn_spec.engine.case_values import encode_number, to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.verdicts import outputs_with_values, share_used, tolerance_of, within
from webnn_spec.suite.tags import Need


class BadReply(Exception):
    def __init__(self, problem: str) -> None:
        super().__init__(f"the reply is no outcome: {problem}")


def lack_in(limits: dict[str, Any], needs: Iterable[Need]) -> str:
    """The first need that `limits` leave out, in words. No limits at all leave nothing out."""
    for place, wanted in needs if limits else ():
        limit: Any = limits
        for key in (keys := place.split(".")):
            limit = limit.get(key) if isinstance(limit, dict) else None
        match limit:
            case list():
                is_left_out = wanted not in limit
            case {"min": int(low), "max": int(high)} if isinstance(wanted, int):
                is_left_out = not low <= wanted <= high
            case int() | float() if isinstance(wanted, int):
                is_left_out = wanted > limit
            case _:
                is_left_out = len(keys) > 1 and keys[0] not in limits
        if is_left_out:
            return f"opSupportLimits().{place} leaves out {wanted}"
    return ""


def answer_of(case: Case, reply: dict[str, Any]) -> Answer:
    """`case` expects the spec's outcome. Raises `BadReply`."""
    expected = case["expect"]
    if "unsupported" in reply:
        return Answer(UNSUPPORTED, str(reply["unsupported"]))
    if "stuck" in reply:
        return Answer(NO_ANSWER, f"stuck: {reply['stuck']}")
    if "error" in reply:
        return _of_error(case, reply)
    if not reply.keys() & {"outputs", "returns"}:
        raise BadReply('it has none of "outputs", "error", "returns" and "unsupported"')
    outputs = _outputs_in(reply)
    actual = {"returns": reply["returns"]} if "returns" in reply else {"outputs": _shown(outputs)}
    if "error" in expected:
        return Answer("accepts", f"the call succeeds, and the spec throws {expected['error']}", actual)
    if "returns" in expected:
        if actual == {"returns": expected["returns"]}:
            return Answer(AGREE)
        returned = json.dumps(reply.get("returns"))
        return Answer("value", f"it returns {returned}, not {json.dumps(expected['returns'])}", actual)
    if (
        "outputCount" in case
        and (count := reply.get("outputCount", case["outputCount"])) != case["outputCount"]
    ):
        return Answer("shape", f"the number of outputs is {count}, not {case['outputCount']}", actual)
    for name, tensor in expected["outputs"].items():
        if (given := _described(outputs.get(name))) != _described(tensor):
            return Answer("shape", f"{name} is {given}, not {_described(tensor)}", actual)
    return _of_values(case, outputs, actual)


def _outputs_in(reply: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(outputs := reply.get("outputs", {}), dict):
        raise BadReply("outputs must be an object")
    for name, tensor in outputs.items():
        if problem := problem_in_tensor(tensor, f"outputs.{name}"):
            raise BadReply(problem)
    return outputs


def _of_error(case: Case, reply: dict[str, Any]) -> Answer:
    name, last = reply["error"], len(case["calls"]) - 1
    if not isinstance(name, str):
        raise BadReply("error must be the name of an error")
    stage = reply.get("stage", last)
    if name == case["expect"].get("error") and stage == last:
        return Answer(AGREE)
    kind = "build" if stage == "compute" and "error" not in case["expect"] else "refuses"
    message = f"{name}: {reply['message']}" if "message" in reply else name
    return Answer(kind, message, {"error": name}, stage if type(stage) is int else 0)


def _of_values(case: Case, outputs: dict[str, Any], actual: dict[str, Any]) -> Answer:
    names = outputs_with_values(case)
    if not all("data" in outputs[name] for name in names):
        return Answer(UNSUPPORTED, "the shapes agree, and it gives no values")
    shares = []
    for name in () if case.get("open") else names:
        values, wanted = to_array(outputs[name]).ravel(), to_array(case["expect"]["outputs"][name]).ravel()
        tolerance = tolerance_of(case["expect"], name)
        shares.append(share_used(values, wanted, tolerance))
        if (wrong := np.flatnonzero(~within(values, wanted, tolerance))).size:
            first = int(wrong[0])
            pair = f"{plain(values)[first].item()}, not {plain(wanted)[first].item()}"
            message = f"{name}[{first}] is {pair} ({wrong.size} of {wanted.size} differ)"
            return Answer("value", message, actual, first, shares[-1])
    return Answer(AGREE, used=max(shares, default=None))


def _described(tensor: dict[str, Any] | None) -> str:
    return f"{tensor['dataType']} {json.dumps(tensor['shape'], sort_keys=True)}" if tensor else "missing"


def _shown(outputs: dict[str, Any]) -> dict[str, Any]:
    """As a report has them: with data only where it is a short list, in the forms of a case."""

    def shown(tensor: dict[str, Any]) -> dict[str, Any]:
        described = {"dataType": tensor["dataType"], "shape": tensor["shape"]}
        if isinstance(data := tensor.get("data"), list) and len(data) <= MOST_LISTED_ELEMENTS:
            described["data"] = [encode_number(item) if isinstance(item, float) else item for item in data]
        return described

    return {name: shown(tensor) for name, tensor in outputs.items()}
