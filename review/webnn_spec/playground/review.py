"""Checks an operator and compares the edited spec with the pin, in the form that the page shows."""

from collections.abc import Callable, Sequence
from functools import cache

from webnn_generator.specs import Spec, open_spec
from webnn_spec.check.checker import check
from webnn_spec.check.known import ERRATUM
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.formats import as_json
from webnn_spec.engine.reference import Kernels
from webnn_spec.playground.document import Document
from webnn_spec.playground.examples import as_witness
from webnn_spec.playground.views import Json

_pin = cache(open_spec)


def findings(document: Document, spec: Spec, operators: Sequence[str], kernels: Kernels) -> Json:
    report = check(spec, only=operators, kernels=kernels, families=("static", "dynamic"))
    listed = [
        {
            "rule": finding.rule,
            "message": finding.message,
            "algorithm": finding.algorithm,
            "step": finding.step,
            "isKnown": finding in report.known,
            "witness": as_witness(finding.witness),
            **document.place(finding.span),
        }
        for finding in (*report.findings, *report.known)
        if finding.rule != ERRATUM
    ]
    return {"findings": listed, "notes": list(report.notes)}


def changes(spec: Spec, kernels: Kernels, progress: Callable[[int, int, str], None]) -> Json:
    old, new = _pin(), spec
    if new.errata != old.errata:  # `compare` would switch the same ones off on both sides
        old, new = Spec(old.corrected.model), Spec(new.corrected.model)
    report = as_json(compare(old, new, kernels=kernels, progress=progress))
    report["changes"] = [change | {"witness": as_witness(change["witness"])} for change in report["changes"]]
    return report
