"""The pieces that every format says of a finding."""

from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.report import Report
from webnn_spec.rendering.steps import plain, step_text
from webnn_spec.rendering.terminal import counted

_MOST_OPERATIONS = 8
_LONGEST_QUOTE = 400


def position(spec: Spec, place: Finding | Location) -> str:
    return f"{spec.file_of(place.span)}:{place.span.line}"


def quote(spec: Spec, finding: Finding) -> str:
    """The step, or else the first line of what is at fault."""
    if finding.algorithm and finding.step:
        text = step_text(spec, finding.algorithm, finding.step)
    else:
        text = (spec.text_of(finding.span) or "").partition("\n")[0].strip()
        text = plain(text) if text.startswith(("<", "-", "The ", "To ")) else text
    return text[:_LONGEST_QUOTE] + "..." * (len(text) > _LONGEST_QUOTE)


def facts(spec: Spec, finding: Finding) -> dict[str, str]:
    names = finding.operations
    more = f" and {len(names) - _MOST_OPERATIONS} more" * (len(names) > _MOST_OPERATIONS)
    labelled = {
        "in": f"{finding.algorithm}, step {finding.step}" if finding.step else finding.algorithm or "",
        "text": quote(spec, finding),
        "expected": finding.expected,
        "actual": finding.actual,
        "affects": ", ".join(names[:_MOST_OPERATIONS]) + more,
        "also at": ", ".join(position(spec, location) for location in finding.related),
    }
    return {label: text for label, text in labelled.items() if text}


def totals(report: Report) -> str:
    errata = sum(finding.erratum is not None for finding in report.known)
    new = counted(len(report.findings), "new finding") if report.findings else "No new findings"
    listed = counted(len(report.known) - errata, "finding")
    return new + f"; known: {counted(errata, 'erratum', 'errata')} and {listed}" * bool(report.known)
