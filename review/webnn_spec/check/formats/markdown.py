"""A report for a pull request."""

import json

from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding
from webnn_spec.check.formats.parts import facts, position, totals
from webnn_spec.check.report import Report
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.rendering.markdown import code, details, escape, fenced
from webnn_spec.rendering.terminal import counted

# GitHub takes 65,536 characters in a comment.
MAX_CHARACTERS = 60_000


def as_markdown(report: Report) -> str:
    spec = report.spec
    blocks = [_finding(spec, finding) for finding in report.findings]
    blocks += [f"> {escape(note)}" for note in report.notes]
    if report.known:
        rows = (
            f"- {code(position(spec, known))} {code(known.erratum or known.rule)}: {escape(known.message)}"
            for known in report.known
        )
        blocks.append(details(counted(len(report.known), "known defect"), "\n".join(rows)))
    text = f"## Spec check\n\n{totals(report)}."
    for shown, block in enumerate(blocks):
        if len(text) + len(block) > MAX_CHARACTERS:
            left_out = counted(max(len(report.findings) - shown, 0), "more finding")
            return (
                f"{text}\n\nThe report is cut short, with {left_out}. Run `webnn-spec check` for all of it."
            )
        text += f"\n\n{block}"
    return text


def _finding(spec: Spec, finding: Finding) -> str:
    blocks = [
        f"### {code(position(spec, finding))} {escape(finding.rule)}",
        escape(finding.message),
        "\n".join(f"- **{label}:** {escape(text)}" for label, text in facts(spec, finding).items()),
    ]
    if witness := finding.witness:
        body = f"{fenced(as_javascript(witness), 'js')}\n\n{fenced(json.dumps(witness), 'json')}"
        blocks.append(details(call_text(witness), body))
    return "\n\n".join(filter(None, blocks))
