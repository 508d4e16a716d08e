"""A report for a terminal, and as Markdown for a bug tracker."""

import json
from collections.abc import Iterator
from typing import Any

from webnn_generator.specs import Spec
from webnn_spec.compare.report import Entry
from webnn_spec.compare.steps import ROLES
from webnn_spec.rendering import markdown
from webnn_spec.rendering.javascript import call_text
from webnn_spec.rendering.steps import step_text
from webnn_spec.rendering.terminal import counted, printable

HEADINGS = {
    "accepts": "accepts a call that the spec refuses",
    "refuses": "refuses a call",
    "shape": "gives another shape or data type",
    "value": "computes other values",
    "build": "cannot build or run a valid graph",
    "no-answer": "gives no answer",
}
_NOW = {"agree": "now agrees", "unsupported": "is now unsupported"}
_MOST_SHOWN_VALUES = 8
_MOST_SHOWN_LACKS = 10


def as_text(spec: Spec, report: dict[str, Any]) -> str:
    lines = []
    for entry in report["disagreements"]:
        lines += [title(entry), *(f"  {name + ':':9}{text}" for name, text in facts(spec, entry)), ""]
        lines += [*(f"    {line}" for line in entry["javascript"].split("\n")), ""]
    return "\n".join(map(printable, [*lines, *_remarks(report), summary(report)]))


def as_markdown(spec: Spec, report: dict[str, Any]) -> str:
    blocks = [f"## {markdown.escape(report['implementation'])} and the WebNN specification"]
    blocks.append(markdown.escape(summary(report)))
    for entry in report["disagreements"]:
        blocks.append(f"### {markdown.escape(title(entry))}")
        blocks.append(
            "\n".join(f"- **{name}:** {markdown.escape(text)}" for name, text in facts(spec, entry))
        )
        blocks.append(markdown.fenced(entry["javascript"], "js"))
    if remarks := [f"- {markdown.escape(remark)}" for remark in _remarks(report)]:
        blocks += ["### Besides", "\n".join(remarks)]
    return "\n\n".join(blocks)


def title(entry: Entry) -> str:
    needs = f", with {', '.join(entry['traits'])}" if entry["traits"] else ""
    operations, cases = ", ".join(entry["operations"]), counted(entry["cases"], "case")
    return f"{operations}: {HEADINGS[entry['kind']]}{needs} ({cases})"


def facts(spec: Spec, entry: Entry) -> Iterator[tuple[str, str]]:
    if origin := entry["origin"]:
        label = f", labelled {origin['label']}" if origin["label"] else ""
        yield "where", f"call {origin['call']} of {origin['case']}{label}"
    yield "call", call_text(entry["witness"])
    yield "spec", _outcome(entry["spec"]) + " (our kernel's choice: the spec leaves it open)" * entry["open"]
    yield "browser", _outcome(entry["actual"])
    yield "message", entry["message"]
    if step := entry["step"]:
        place = f"step {step['step']} of {step['algorithm']}" if step["step"] else "Web IDL's conversion"
        text = step_text(spec, step["algorithm"], step["step"] or "")
        yield "step", f"{ROLES[step['role']]} {place}{': ' * bool(text)}{text}"


def _outcome(outcome: dict[str, Any] | None) -> str:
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


def _remarks(report: dict[str, Any]) -> Iterator[str]:
    for entry in report.get("gone", []):
        now = _NOW.get(entry["now"]) or f"now {HEADINGS[entry['now']]}"
        operations, call = ", ".join(entry["operations"]), call_text(entry["witness"])
        yield f"gone: {operations}: {call} {now}; it was: {entry['message']}"
    if len(report["lacks"]) <= _MOST_SHOWN_LACKS:
        yield from (f"unsupported: {lack} ({counted(n, 'case')})" for lack, n in report["lacks"].items())
    yield from (f"not examined: {gap['message']}" for gap in report["not_examined"])


def summary(report: dict[str, Any]) -> str:
    cases, agree, unsupported = (report[key] for key in ("cases", "agree", "unsupported"))
    counts = f"{agree} agree, {unsupported} unsupported, {cases - agree - unsupported} differ"
    causes = counted(len(report["disagreements"]), "cause")
    if "base" in report:
        causes = f"since {report['base']}, {len(report['disagreements'])} new and {len(report['gone'])} gone"
    return f"{report['implementation']}: {counted(cases, 'case')}; {counts}; {causes}"
