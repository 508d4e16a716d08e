"""Writes a report for people and for programs."""

import json

from webnn_spec.check.formats.data import as_json
from webnn_spec.check.formats.markdown import as_markdown
from webnn_spec.check.formats.sarif import as_sarif
from webnn_spec.check.formats.text import as_annotations, as_text
from webnn_spec.check.report import Report

__all__ = ["as_json", "render"]


def render(report: Report, format_: str) -> str:
    if format_ in ("json", "sarif"):
        return json.dumps(as_json(report) if format_ == "json" else as_sarif(report), indent=2)
    return {"text": as_text, "github": as_annotations, "markdown": as_markdown}[format_](report)
