"""Writes a report for people and for programs."""

import json

from webnn_spec.check.formats.data import as_json
from webnn_spec.check.formats.document import as_document
from webnn_spec.check.formats.sarif import as_sarif
from webnn_spec.check.report import Report
from webnn_spec.rendering import formats

__all__ = ["as_json", "render"]


def render(report: Report, format_: str) -> str:
    if format_ in ("json", "sarif"):
        return json.dumps(as_json(report) if format_ == "json" else as_sarif(report), indent=2)
    return formats.render(as_document(report), format_)
