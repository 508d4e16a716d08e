"""The pieces that every format says of a finding."""

import json
from collections import Counter
from dataclasses import asdict

from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.identity import identify, quote
from webnn_spec.check.report import Report
from webnn_spec.rendering.terminal import counted
from webnn_spec.settings import SETTINGS_FILE, Waiver

_MOST_OPERATIONS = 8


def position(spec: Spec, place: Finding | Location) -> str:
    return f"{spec.file_of(place.span)}:{place.span.line}"


def path_of(spec: Spec, place: Finding | Location) -> str:
    """The file, without the revision that it was read from."""
    name = spec.file_of(place.span)
    return spec.source.path if spec.source and spec.source.name == name and spec.source.path else name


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


def waiver_entry(spec: Spec, finding: Finding) -> str:
    """What to put in the settings. JSON's strings are also TOML's."""
    parts = {key: value for key, value in asdict(identify(spec, finding)).items() if value or key == "place"}
    entry = parts | {"reason": ""}
    return "\n".join(
        ["[[waiver]]", *(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in entry.items())]
    )


def stale_text(waiver: Waiver) -> str:
    place = " ".join(filter(None, (waiver.place, waiver.digest, waiver.operation)))
    return f"there is no {waiver.rule} in {place} to waive; take it out of {SETTINGS_FILE}"


def totals(report: Report) -> str:
    errata = sum(finding.erratum is not None for finding in report.known)
    listed = counted(len(report.known) - errata, "finding")
    severities = Counter(finding.rating.severity for finding in report.findings)
    by_severity = ", ".join(f"{count} {severity}" for severity, count in severities.items())
    parts = [
        f"{counted(len(report.findings), 'new finding')} ({by_severity})"
        if severities
        else "No new findings",
        f"{len(report.waived)} waived" * bool(report.waived),
        f"known: {counted(errata, 'erratum', 'errata')} and {listed}" * bool(report.known),
        "not all was examined" * any(gap.fails_strict for gap in report.not_examined),
    ]
    return "; ".join(filter(None, parts))
