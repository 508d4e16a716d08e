"""A report as SARIF 2.1.0. What is known or was waived before is left out: each would open an alert."""

import re
from dataclasses import astuple
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from webnn_generator.ratings import Severity
from webnn_generator.sources import path_of
from webnn_generator.specs import Spec
from webnn_spec.check.families import rules_by_family
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.formats.document import facts, notes, waived_by_change
from webnn_spec.check.identity import identify
from webnn_spec.check.report import Report
from webnn_spec.rendering.document import not_examined

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = dict(zip(Severity, ("error", "error", "warning", "note"), strict=True))
_WINDOW = 100


def as_sarif(report: Report) -> dict[str, Any]:
    rules = [
        {
            "id": rule.id,
            **{key: {"text": rule.summary} for key in ("shortDescription", "fullDescription", "help")},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
            "properties": {"tags": [rule.theme.value]},
        }
        for family in rules_by_family().values()
        for rule in family.values()
    ]
    warnings = [
        {"level": "warning", "message": {"text": _escaped(f"{listed.title.lower()}: {line}")}}
        for listed in (not_examined(report.notes), *notes(report))
        for line in listed.lines
    ]
    run = {
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": warnings}],
        "results": [
            *(_result(report.spec, finding) for finding in report.findings),
            *(
                _result(report.spec, finding) | {"level": "warning"}
                for finding, _ in waived_by_change(report)
            ),
        ],
        "tool": {"driver": {"name": "webnn-spec", "version": version("webnn-spec"), "rules": rules}},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(spec: Spec, finding: Finding) -> dict[str, Any]:
    lines = {label: _escaped(text) for label, text in facts(spec, finding).items()}
    related = list(enumerate(finding.related, 1))
    if related:  # GitHub shows a related location only where the message links to it
        lines["also at"] = ", ".join(f"[line {at.span.line}]({number})" for number, at in related)
    identity = " ".join(astuple(identify(spec, finding))).strip()
    text = spec.source.exact_text if spec.source and spec.text_of(finding.span) is not None else None
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.rating.severity],
        "message": {"text": "\n".join([_escaped(finding.message), *map(": ".join, lines.items())])},
        "locations": [_location(spec, finding)],
        "relatedLocations": [{"id": number, **_location(spec, at)} for number, at in related],
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash(text, finding.span.line) if text else line_hash(identity, 1),
            "identity/v1": identity,
        },
        "properties": {
            "severity": finding.rating.severity.value,
            "theme": finding.rating.theme.value,
            "operations": list(finding.operations),
            "witness": finding.witness,
        },
    }


def line_hash(text: str, line: int) -> str:
    """The fingerprint that GitHub's upload gives a line. It warns of any other."""
    windows = _windows(text)[:line]
    total = 0
    for position in range(0, 2 * _WINDOW, 2):
        total = (total * 37 + int.from_bytes(windows[-1][position : position + 2])) % 2**64
    return f"{total:x}:{windows.count(windows[-1])}"


@lru_cache(maxsize=1)
def _windows(text: str) -> list[bytes]:
    """For each line, the UTF-16 units from its start on, without blanks. U+FFFF marks the file's end."""
    lines = [line.encode("utf-16-be") for line in re.split(r"\r\n?|\n", re.sub("[ \t]", "", text))]
    units = b"\0\n".join(lines) + b"\xff\xff" + bytes(2 * _WINDOW)
    starts = [0]
    for line in lines[:-1]:
        starts.append(starts[-1] + len(line) + 2)
    return [units[start : start + 2 * _WINDOW] for start in starts]


def _escaped(text: str) -> str:
    """In a message, braces make a placeholder, and brackets before a parenthesis make a link."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _location(spec: Spec, place: Finding | Location) -> dict[str, Any]:
    name, line = path_of(spec.file_of(place.span), spec.source), max(place.span.line, 1)
    path = Path(name)
    if path.is_absolute():
        uri = path.as_uri()
    else:
        uri = quote(name, safe="/:%?=&") if "://" in name else quote(path.as_posix())
    region = {"startLine": line, "endLine": max(place.span.end_line, line)}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
