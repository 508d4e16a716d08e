"""A report in a terminal, and as annotations in GitHub Actions."""

import json
from collections.abc import Iterator

from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding
from webnn_spec.check.formats.parts import facts, path_of, position, stale_text, totals, waiver_entry
from webnn_spec.check.report import Report
from webnn_spec.check.scope import script_at
from webnn_spec.rendering.github import Annotation, commands, gap_annotations
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.rendering.terminal import printable

_MARGIN = 12


def as_text(report: Report) -> str:
    """What is known is only counted when there is something new to read."""
    known = [] if report.findings else report.known
    parts = [
        [f"not examined: {note}" for note in report.notes],
        *(finding_lines(report.spec, finding) for finding in report.findings),
        aside_lines(report),
        [f"{position(report.spec, f)}: known: {f.erratum or f.rule}: {f.message}" for f in known],
        [totals(report)],
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)


def finding_lines(spec: Spec, finding: Finding) -> list[str]:
    return [f"{position(spec, finding)}: {finding.rule}: {finding.message}", *_details(spec, finding)]


def aside_lines(report: Report) -> list[str]:
    """What fails no ordinary run."""
    to_do = (f"{position(report.spec, f)}: before merging: {f.message}" for f in report.to_do)
    waived = (f"{position(report.spec, f)}: waived: {f.rule}: {w.reason}" for f, w in report.waived)
    return [*to_do, *waived, *(f"stale waiver: {stale_text(waiver)}" for waiver in report.stale_waivers)]


def as_annotations(report: Report) -> str:
    return "\n".join([*commands([*gap_annotations(report.notes), *annotations(report)]), totals(report)])


def annotations(report: Report) -> Iterator[Annotation]:
    for finding in report.findings:
        yield Annotation(
            "error",
            "\n".join([finding.message, *_details(report.spec, finding)]),
            path_of(report.spec, finding),
            finding.span.line,
            finding.span.end_line,
            finding.rule,
        )
    if report.to_do:
        yield Annotation("warning", "\n".join(f.message for f in report.to_do), title="Before merging")
    if report.stale_waivers:
        yield Annotation("warning", "\n".join(map(stale_text, report.stale_waivers)), title="Stale waivers")


def _details(spec: Spec, finding: Finding) -> Iterator[str]:
    rating = finding.rating
    details = {"severity": [f"{rating.severity} ({rating.theme})"]}
    details |= {label: [text] for label, text in facts(spec, finding).items()}
    if finding.witness:
        details["witness"] = [call_text(finding.witness)]
        details["case"] = [json.dumps(finding.witness)]
        if not script_at(spec, finding.span):  # else the case has all of the script once already
            details["JavaScript"] = as_javascript(finding.witness).split("\n")
    details["to waive"] = [", ".join(waiver_entry(spec, finding).split("\n")[1:-1])]
    for label, (first, *others) in details.items():
        yield f"  {label + ':':<{_MARGIN}}{first}"
        yield from (f"  {'':<{_MARGIN}}{line}" for line in others)
