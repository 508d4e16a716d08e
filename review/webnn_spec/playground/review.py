"""Checks an operation and compares the edited spec with the pin, in the form that the page shows."""

from collections.abc import Callable, Iterator, Sequence

from webnn_generator.specs import TYPED_PROPOSAL, Spec
from webnn_generator.syntax.span import Span
from webnn_spec.check.completeness import UNDESCRIBED
from webnn_spec.check.finding import Finding
from webnn_spec.check.known import ERRATUM
from webnn_spec.check.scope import all_operations
from webnn_spec.diff import formats
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.report import Cause, Difference, member_of, short_name
from webnn_spec.editing.fixes import fixes_for
from webnn_spec.editing.workspace import Workspace
from webnn_spec.engine.reference import Kernels
from webnn_spec.playground.document import Document
from webnn_spec.playground.examples import as_witness
from webnn_spec.playground.problems import marked
from webnn_spec.playground.views import Json
from webnn_spec.rendering.outcomes import outcome_text


def findings(document: Document, spec: Spec, entry: str, kernels: str) -> Json:
    """`entry` is an operator, or the name of another method's algorithm."""
    algorithm = spec.written.by_name.get(entry)
    operation = algorithm.title if algorithm else entry
    if operation not in all_operations(spec):
        return {
            "findings": [],
            "fixes": [],
            "gaps": [f"{operation} is no method of the IDL, and only those are checked"],
        }
    report = Workspace(only=[operation], families=("static", "dynamic"), kernels=kernels).check(spec)
    listed = filter(_is_shown, (*report.findings, *report.known))
    return {
        "findings": [
            _finding(document, spec, finding) | {"isKnown": finding in report.known} for finding in listed
        ],
        "fixes": [
            {
                "title": fix.title,
                "text": fix.text,
                **document.extent(spec, fix.region, finding.span.in_proposal),
            }
            for finding in filter(_is_shown, report.findings)
            for fix in fixes_for(spec, finding)
        ],
        # The page itself says what a browser never runs.
        "gaps": [gap.message for gap in report.not_examined if gap.fails_strict],
    }


def _is_shown(finding: Finding) -> bool:
    """Errata have their own tab, and the printed pin has no descriptions."""
    return finding.rule not in (ERRATUM, UNDESCRIBED.id)


def _finding(document: Document, spec: Spec, finding: Finding) -> Json:
    return {
        "rule": finding.rule,
        "severity": finding.rating.severity,
        "message": finding.message,
        "expected": finding.expected,
        "actual": finding.actual,
        "algorithm": finding.algorithm,
        "step": finding.step,
        "witness": as_witness(finding.witness),
        **marked(document, spec, finding.span, finding.names),
    }


def changes(
    document: Document,
    base: Spec,
    spec: Spec,
    only: Sequence[str],
    kernels: Kernels,
    progress: Callable[[int, int, str], None],
) -> Json:
    report = compare(base, spec, only=only, kernels=kernels, progress=progress)
    felt, allowed = formats.grouped_changes(report)
    return {
        "verdict": report.verdict,
        "summary": formats.verdict(report),
        "calls": report.calls,
        "lineCounts": formats.line_counts(report) if report.edits else "",
        "edits": [
            {
                "status": own[0].status,
                "reason": own[0].reason,
                "places": [document.place(e.span) for e in own],
            }
            for own in formats.grouped_edits(report)
        ],
        "reached": [member_of(comparison.operation) for comparison in report.comparisons],
        "effects": list(map(formats.effect_parts, report.effects)),
        "changes": [_change(document, g[0]) | {"title": formats.group_title(g)} for g in felt + allowed],
        "lists": formats.titled_lists(report),
        "gaps": formats.not_compared(report),
    }


def _change(document: Document, change: Difference) -> Json:
    old, new = map(_told, (change.old or {}, change.new or {}))
    return {
        "kind": change.kind,
        "operation": member_of(change.operation),
        "witness": as_witness(change.witness),
        "old": "no such method" if old and change.kind == "added" else old,
        "new": new,
        "causes": list(_causes(document, change)),
        "assumptions": change.assumptions,
    }


def _told(outcome: Json) -> str:
    if "members" in outcome:
        return f"has {', '.join(outcome['members'])}" if outcome["members"] else ""
    return outcome_text(outcome) if outcome else ""


def _causes(document: Document, change: Difference) -> Iterator[Json]:
    """Those in the new text, which can be gone to, and then those that only the old one has."""
    now = [cause for cause in change.causes if cause.side == "new"]
    for cause in now:
        span = Span(cause.line, cause.line, 0, cause.file == TYPED_PROPOSAL)
        yield {"label": _label(cause), **document.place(span)}
    for cause in (cause for cause in change.causes if cause.side == "old"):
        if cause.text not in (kept.text for kept in now):
            yield {"label": _label(cause) if cause.algorithm else "", "was": cause.text}


def _label(cause: Cause) -> str:
    return (
        f"{short_name(cause.algorithm).rpartition('/')[2]}, step {cause.step}"
        if cause.algorithm
        else cause.text.partition(": ")[0]
    )
