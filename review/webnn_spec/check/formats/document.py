"""A report for people."""

import json
from collections import Counter
from dataclasses import asdict, replace

from webnn_generator.specs import Spec
from webnn_spec.analysis.regions import region_of
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.identity import identify, quote
from webnn_spec.check.report import Report
from webnn_spec.check.scope import script_at
from webnn_spec.rendering.document import (
    Document,
    Entry,
    Level,
    Lines,
    Listing,
    Notes,
    Part,
    not_examined,
    some,
)
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.rendering.terminal import counted
from webnn_spec.settings import SETTINGS_FILE, AddedWaiver, Waiver

_MOST_FOLLOWING = 5


def as_document(report: Report) -> Document:
    """What is known is only counted when there is something new to read."""
    known = [] if report.findings else [brief(report.spec, finding, "known: ") for finding in report.known]
    parts = [not_examined(report.notes), *findings(report), *known]
    return Document("Spec check", _totals(report), parts, report.spec.source)


def findings(report: Report) -> list[Part]:
    """What the change has excused itself for, the new ones, and then what fails no ordinary run."""
    spec = report.spec
    return [
        *(_waived_by_change(spec, finding, waiver) for finding, waiver in waived_by_change(report)),
        *(_entry(spec, finding, "error") for finding in report.findings),
        *(
            brief(spec, finding, f"waived ({waiver.reason}): ")
            for finding, waiver in report.waived
            if not isinstance(waiver, AddedWaiver)
        ),
        *notes(report),
    ]


def waived_by_change(report: Report) -> list[tuple[Finding, Waiver]]:
    return [(finding, waiver) for finding, waiver in report.waived if isinstance(waiver, AddedWaiver)]


def _waived_by_change(spec: Spec, finding: Finding, waiver: Waiver) -> Entry:
    entry = _entry(spec, finding, "warning")
    return replace(
        entry,
        tag=f"{finding.rule}, waived by this change",
        facts={"waived": waiver.reason, **entry.facts},
        listings=entry.listings[:-1],
        fold="The witness",
        group="Waived by this change",
    )


def waived_count(report: Report) -> str:
    own = len(waived_by_change(report))
    counts = {"waived by this change itself": own, "waived": len(report.waived) - own}
    return ", ".join(f"{count} {words}" for words, count in counts.items() if count)


def notes(report: Report) -> list[Notes]:
    to_do = [f"{lines_of(report.spec, finding)}: {finding.message}" for finding in report.to_do]
    stale = [
        f"there is no {w.rule} in {' '.join(filter(None, (w.place, w.digest, w.operation)))} to waive; "
        f"take it out of {SETTINGS_FILE}"
        for w in report.stale_waivers
    ]
    return [Notes("Before merging", to_do, level="warning"), Notes("Stale waiver", stale, level="warning")]


def brief(spec: Spec, finding: Finding, status: str = "") -> Entry:
    tag = status + (finding.erratum or finding.rule)
    return Entry(finding.message, "finding", lines_of(spec, finding), tag=tag)


def _entry(spec: Spec, finding: Finding, level: Level) -> Entry:
    rating, witness = finding.rating, finding.witness
    listings = [Listing("case", "json", json.dumps(witness))] if witness else []
    if witness and not script_at(spec, finding.span):  # else the case has all of the script once already
        listings.append(Listing("JavaScript", "js", as_javascript(witness)))
    return Entry(
        finding.message,
        "finding",
        lines_of(spec, finding),
        tag=finding.rule,
        remarks=[
            f"follows: line {one.span.line}: {one.message}" for one in finding.consequences[:_MOST_FOLLOWING]
        ],
        facts={"severity": f"{rating.severity} ({rating.theme})", **facts(spec, finding)},
        listings=[*listings, Listing("to waive", "toml", _waiver_entry(spec, finding))],
        fold="The witness, and how to waive it" if witness else "How to waive it",
        group=f"{rating.severity.capitalize()}: {rating.theme.heading}",
        level=level,
    )


def lines_of(spec: Spec, place: Finding | Location) -> Lines:
    """From the word at fault, if the text is at hand."""
    span = place.span
    region = region_of(spec, span, place.names if isinstance(place, Finding) else ())
    line, column = (region.line, region.start + 1) if region else (span.line, 0)
    return Lines(spec.file_of(span), line, span.end_line, column)


def facts(spec: Spec, finding: Finding) -> dict[str, str]:
    labelled = {
        "in": f"{finding.algorithm}, step {finding.step}" if finding.step else finding.algorithm or "",
        "text": quote(spec, finding),
        "expected": finding.expected,
        "actual": finding.actual,
        "affects": some(finding.operations),
        "also at": ", ".join(str(lines_of(spec, location)) for location in finding.related),
        "witness": call_text(finding.witness) if finding.witness else "",
    }
    return {label: text for label, text in labelled.items() if text}


def _waiver_entry(spec: Spec, finding: Finding) -> str:
    """What to put in the settings. JSON's strings are also TOML's."""
    parts = {key: value for key, value in asdict(identify(spec, finding)).items() if value or key == "place"}
    entry = parts | {"reason": ""}
    return "\n".join(
        ["[[waiver]]", *(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in entry.items())]
    )


def _totals(report: Report) -> str:
    errata = sum(finding.erratum is not None for finding in report.known)
    listed = counted(len(report.known) - errata, "finding")
    severities = Counter(finding.rating.severity for finding in report.findings)
    by_severity = ", ".join(f"{count} {severity}" for severity, count in severities.items())
    none = "No unwaived findings" if waived_by_change(report) else "No new findings"
    parts = [
        f"{counted(len(report.findings), 'new finding')} ({by_severity})" if severities else none,
        waived_count(report),
        f"known: {counted(errata, 'erratum', 'errata')} and {listed}" * bool(report.known),
        "not all was examined" * any(gap.fails_strict for gap in report.not_examined),
    ]
    return "; ".join(filter(None, parts))
