"""A report for people."""

import json
from collections.abc import Iterator
from typing import Any

from webnn_generator.specs import Spec
from webnn_spec.compare.answers import is_browser_crash
from webnn_spec.compare.report import Entry
from webnn_spec.compare.steps import ROLES
from webnn_spec.rendering import document
from webnn_spec.rendering.javascript import call_text
from webnn_spec.rendering.steps import step_text
from webnn_spec.rendering.terminal import counted

HEADINGS = {
    "accepts": "accepts a call that the spec refuses",
    "refuses": "refuses a call",
    "shape": "gives another shape or data type",
    "value": "computes other values",
    "build": "cannot build or run a valid graph",
    "no-answer": "gives no answer",
}
_NOW = {"agree": "now agrees", "unsupported": "is now unsupported"}
PRIVATE = (
    "A crash of a browser may be a security bug. Report it privately to the browser's makers, and do not "
    "publish its witness. --public leaves it out."
)
_MOST_SHOWN_VALUES = 8
_MOST_SHOWN_LACKS = 10


def as_document(spec: Spec, report: dict[str, Any]) -> document.Document:
    entries = (
        document.Entry(
            title(entry),
            "cause",
            remarks=[PRIVATE] * is_browser_crash(entry),
            facts=dict(facts(spec, entry, "browser" if "device" in report else "actual")),
            listings=[document.Listing("program", "js", entry["javascript"])],
        )
        for entry in report["disagreements"]
    )
    lacks = [f"{lack} ({counted(count, 'case')})" for lack, count in report["lacks"].items()]
    unenforced = [
        f"{limit}, and {counted(count, 'such case')} passed" for limit, count in report["unenforced"].items()
    ]
    notes = [
        document.Notes("Operators", list(map(_operator, report.get("operators", [])))),
        document.Notes("Limits that are not enforced", unenforced, folded=True),
        document.Notes("Gone", list(map(_gone, report.get("gone", [])))),
        document.Notes("Unsupported", lacks if len(lacks) <= _MOST_SHOWN_LACKS else []),
        document.not_examined([gap["message"] for gap in report["not_examined"]]),
    ]
    heading = f"{report['implementation']} and the WebNN specification"
    return document.Document(heading, summary(report), [*entries, *notes])


def title(entry: Entry) -> str:
    needs = f", with {', '.join(entry['traits'])}" if entry["traits"] else ""
    operations, cases = ", ".join(entry["operations"]), counted(entry["cases"], "case")
    return f"{operations}: {HEADINGS[entry['kind']]}{needs} ({cases})"


def facts(spec: Spec, entry: Entry, subject: str = "browser") -> Iterator[tuple[str, str]]:
    if origin := entry["origin"]:
        label = f", labelled {origin['label']}" if origin["label"] else ""
        yield "where", f"call {origin['call']} of {origin['case']}{label}"
    yield "call", call_text(entry["witness"])
    yield (
        "spec",
        outcome_text(entry["spec"]) + " (our kernel's choice: the spec leaves it open)" * entry["open"],
    )
    yield subject, outcome_text(entry["actual"])
    yield "message", entry["message"]
    if step := entry["step"]:
        place = f"step {step['step']} of {step['algorithm']}" if step["step"] else "Web IDL's conversion"
        text = step_text(spec, step["algorithm"], step["step"] or "")
        yield "step", f"{ROLES[step['role']]} {place}{': ' * bool(text)}{text}"


def outcome_text(outcome: dict[str, Any] | None) -> str:
    if not outcome or "error" in outcome:
        return f"throws {outcome['error']}" if outcome else "no answer"
    if "returns" in outcome:
        return f"returns {json.dumps(outcome['returns'])}"
    return "; ".join(map(_tensor, outcome["outputs"].values())) or "succeeds"


def _tensor(tensor: dict[str, Any]) -> str:
    data = tensor.get("data", [])
    shown = [next(iter(item.values())) if isinstance(item, dict) else f"{item:.9g}" for item in data]
    listed = ", ".join(shown[:_MOST_SHOWN_VALUES] + ["…"] * (len(shown) > _MOST_SHOWN_VALUES))
    return f"{tensor.get('dataType')} {tensor['shape']}{' = ' * bool(data)}{listed}"


def _operator(operator: dict[str, Any]) -> str:
    label = f" [{operator['label']}]" if operator["label"] else ""
    verdict = {"agree": "agrees", "unsupported": "is unsupported"}.get(operator["kind"]) or HEADINGS[
        operator["kind"]
    ]
    used = "" if operator["used"] is None else f", at {100 * operator['used']:.3g}% of its tolerance"
    reason = f": {operator['message']}" if operator["message"] else ""
    return f"{operator['case']}, call {operator['call']}, {operator['method']}{label} {verdict}{used}{reason}"


def _gone(entry: Entry) -> str:
    now = _NOW.get(entry["now"]) or f"now {HEADINGS[entry['now']]}"
    return (
        f"{', '.join(entry['operations'])}: {call_text(entry['witness'])} {now}; it was: {entry['message']}"
    )


def summary(report: dict[str, Any]) -> str:
    cases, agree, unsupported = (report[key] for key in ("cases", "agree", "unsupported"))
    counts = f"{agree} agree, {unsupported} unsupported, {cases - agree - unsupported} differ"
    causes = counted(len(report["disagreements"]), "cause")
    if "base" in report:
        causes = f"since {report['base']}, {len(report['disagreements'])} new and {len(report['gone'])} gone"
    if left_out := report["crashes"] - sum(map(is_browser_crash, report["disagreements"])):
        causes += f", and {left_out} more of crashes, which are left out"
    device = f", asked for the {report['device']}, which it need not use" if report.get("device") else ""
    return f"{report['implementation']}{device}: {counted(cases, 'case')}; {counts}; {causes}"
