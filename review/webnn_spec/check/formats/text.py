"""A report in a terminal, and as annotations in GitHub Actions."""

import json
from collections.abc import Iterator

from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding
from webnn_spec.check.formats.parts import facts, position, totals
from webnn_spec.check.report import Report
from webnn_spec.rendering.github import annotation
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.rendering.terminal import printable

_MARGIN = 12


def as_text(report: Report) -> str:
    """What is new comes last, where it stays on the screen."""
    spec = report.spec
    lines = [
        f"{position(spec, known)}: known: {known.erratum or known.rule}: {known.message}"
        for known in report.known
    ]
    lines += [""] * bool(lines)
    for finding in report.findings:
        lines += [
            f"{position(spec, finding)}: {finding.rule}: {finding.message}",
            *_details(spec, finding),
            "",
        ]
    lines += [f"note: {note}" for note in report.notes]
    return "\n".join(map(printable, [*lines, totals(report)]))


def as_annotations(report: Report) -> str:
    lines = [
        annotation(
            "error",
            "\n".join([finding.message, *_details(report.spec, finding)]),
            file=report.spec.file_of(finding.span),
            line=finding.span.line,
            end_line=finding.span.end_line,
            title=finding.rule,
        )
        for finding in report.findings
    ]
    return "\n".join([*lines, *(annotation("notice", note) for note in report.notes), totals(report)])


def _details(spec: Spec, finding: Finding) -> Iterator[str]:
    details = {label: [text] for label, text in facts(spec, finding).items()}
    if finding.witness:
        details["witness"] = [call_text(finding.witness)]
        details["case"] = [json.dumps(finding.witness)]
        details["JavaScript"] = as_javascript(finding.witness).split("\n")
    for label, (first, *others) in details.items():
        yield f"  {label + ':':<{_MARGIN}}{first}"
        yield from (f"  {'':<{_MARGIN}}{line}" for line in others)
