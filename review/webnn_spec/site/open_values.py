"""Each value that the spec leaves open, with what the reference and the recorded implementations give."""

from collections.abc import Iterator
from typing import Any

import webnn_ref
from webnn_spec.analysis.evidence import RECORDED, recorded_report
from webnn_spec.compare.formats import outcome_text
from webnn_spec.engine.cases import Case
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import outputs_with_values
from webnn_spec.rendering.javascript import literal
from webnn_spec.suite.choices import Choice, choices


def open_values() -> Iterator[tuple[Choice, str, dict[str, str]]]:
    """A choice, its call, and the results by implementation. Like the reports, they are of the pin."""
    runner = Runner(webnn_ref)
    for choice in choices():
        case = choice.case()
        ours = runner.run(case, outputs_with_values(case)).as_json()
        reports = (recorded_report(name) for name in RECORDED)
        theirs = {each["implementation"]: _result(each["choices"].get(choice.id)) for each in reports}
        yield choice, _call(case), {"The reference": _values(ours)} | theirs


def _result(answer: dict[str, Any] | None) -> str:
    if not answer or answer["kind"] == "agree":
        return "The same" if answer else "Not recorded"
    if answer["kind"] == "value":
        return _values(answer["actual"])
    return f"No values: {answer['message'][:200]}"


def _values(outcome: dict[str, Any]) -> str:
    return outcome_text({"outputs": {name: t for name, t in outcome["outputs"].items() if "data" in t}})


def _call(case: Case) -> str:
    """On one line, with each operand's data."""
    names = {
        name: f"{tensor['dataType']}{tensor['shape']} = {literal(tensor['data'], {})}"
        for name, tensor in case["inputs"].items()
    }
    text = ""
    for call in case["calls"]:
        text = f"{call['method']}({literal(call['arguments'], names)[1:-1]})"
        names[call["outputs"][0]] = text
    return text
