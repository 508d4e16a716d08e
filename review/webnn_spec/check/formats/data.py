"""A report as JSON."""

from dataclasses import asdict
from typing import Any

from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding
from webnn_spec.check.identity import identify, quote
from webnn_spec.check.report import Report
from webnn_spec.rendering.javascript import as_javascript
from webnn_spec.settings import AddedWaiver


def as_json(report: Report) -> dict[str, Any]:
    """Among the findings, those without an erratum are new."""
    errata = [finding for finding in report.known if finding.erratum]
    return {
        "not_examined": [gap.as_json(report.spec) for gap in report.not_examined],
        "findings": [finding_as_json(report.spec, finding) for finding in (*report.findings, *errata)],
        "to_do": [finding_as_json(report.spec, finding) for finding in report.to_do],
        "waived": [
            finding_as_json(report.spec, finding) | {"reason": w.reason, "added": isinstance(w, AddedWaiver)}
            for finding, w in report.waived
        ],
        "stale_waivers": list(map(asdict, report.stale_waivers)),
        "known": [finding_as_json(report.spec, finding) for finding in report.known if not finding.erratum],
    }


def finding_as_json(spec: Spec, finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.rating.severity.value,
        "theme": finding.rating.theme.value,
        "operation": _operation(finding),
        "algorithm": finding.algorithm,
        "step": finding.step,
        "line": finding.span.line,
        "message": finding.message,
        "witness": finding.witness,
        "erratum": finding.erratum,
        "file": spec.file_of(finding.span),
        "endLine": finding.span.end_line,
        "text": quote(spec, finding),
        "operations": list(finding.operations),
        "expected": finding.expected or None,
        "actual": finding.actual or None,
        "javascript": as_javascript(finding.witness) if finding.witness else None,
        "related": [
            {"file": spec.file_of(at.span), "line": at.span.line, "algorithm": at.algorithm, "step": at.step}
            for at in finding.related
        ],
        "consequences": [
            {"rule": one.rule, "line": one.span.line, "message": one.message} for one in finding.consequences
        ],
        "identity": asdict(identify(spec, finding)),
    }


def _operation(finding: Finding) -> str | None:
    """Of those that are affected, the one that the witness calls."""
    called = [call.get("method") for call in finding.witness["calls"]] if finding.witness else []
    return next((name for name in (*called, *finding.operations) if name in finding.operations), None)
