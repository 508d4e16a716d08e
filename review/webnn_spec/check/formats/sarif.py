"""A report as SARIF 2.1.0. What is known is left out, since GitHub would open an alert for each."""

from dataclasses import astuple
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from webnn_generator.specs import Spec
from webnn_spec.check.families import rules_by_family
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.formats.parts import facts
from webnn_spec.check.identity import identify
from webnn_spec.check.report import Report
from webnn_spec.rendering.javascript import call_text

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def as_sarif(report: Report) -> dict[str, Any]:
    rules = [
        {"id": rule, **{key: {"text": text} for key in ("shortDescription", "fullDescription", "help")}}
        for family in rules_by_family().values()
        for rule, text in family.items()
    ]
    notes = [{"level": "note", "message": _message(note)} for note in report.notes]
    run = {
        "tool": {"driver": {"name": "webnn-spec", "version": version("webnn-spec"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(report.spec, finding) for finding in report.findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(spec: Spec, finding: Finding) -> dict[str, Any]:
    details = facts(spec, finding) | ({"witness": call_text(finding.witness)} if finding.witness else {})
    return {
        "ruleId": finding.rule,
        "level": "error",
        "message": _message("\n".join([finding.message, *(f"{k}: {text}" for k, text in details.items())])),
        "locations": [_location(spec, finding)],
        "relatedLocations": [{"id": n, **_location(spec, at)} for n, at in enumerate(finding.related, 1)],
        "partialFingerprints": {"identity/v1": " ".join(astuple(identify(spec, finding))).strip()},
        "properties": {"operations": list(finding.operations), "witness": finding.witness},
    }


def _message(text: str) -> dict[str, str]:
    """In a message, braces make a placeholder, and brackets before a parenthesis make a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _location(spec: Spec, place: Finding | Location) -> dict[str, Any]:
    name, line = spec.file_of(place.span), max(place.span.line, 1)
    path = Path(name)
    if path.is_absolute():
        uri = path.as_uri()
    else:
        uri = quote(name, safe="/:%?=&") if "://" in name else quote(path.as_posix())
    region = {"startLine": line, "endLine": max(place.span.end_line, line)}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
