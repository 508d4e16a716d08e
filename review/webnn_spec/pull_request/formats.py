"""A review for people and for programs: what changes for callers, what it breaks, and what it fixes."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from webnn_spec.check.finding import joined
from webnn_spec.check.formats import data, document
from webnn_spec.check.formats.sarif import as_sarif
from webnn_spec.diff import formats as diff
from webnn_spec.pull_request.review import Review
from webnn_spec.rendering import formats
from webnn_spec.rendering.document import Document, Entry, Heading, Notes, Part, not_examined
from webnn_spec.rendering.terminal import counted


def render(review: Review, format_: str) -> str:
    if format_ in ("json", "sarif"):
        return json.dumps(as_json(review) if format_ == "json" else as_sarif(review.check), indent=2)
    return formats.render(as_document(review), format_)


def as_json(review: Review) -> dict[str, Any]:
    return {
        "not_examined": review.not_examined,
        "diff": diff.as_json(review.diff),
        "check": data.as_json(review.check),
        "fixed": [data.finding_as_json(review.base, finding) for finding in review.fixed],
    }


def as_document(review: Review) -> Document:
    source = review.check.spec.source
    felt, allowed = diff.entries(review.diff, source)
    sections: dict[str, Sequence[Part]] = {
        "What changes for existing callers": felt,
        "What it breaks": [p for p in document.findings(review.check) if not isinstance(p, Notes) or p.lines],
        "What it fixes": _fixed(review),
        **({"What it newly allows": allowed} if allowed else {}),
    }
    parts: list[Part] = [*diff.overview(review.diff), not_examined(review.not_examined)]
    for title, own in sections.items():
        parts += [Heading(title), *(own or [Entry("Nothing was found.")])]
    return Document("Review of the spec", _totals(review), [*parts, *diff.lists(review.diff)], source)


def _fixed(review: Review) -> list[Entry]:
    """One line for those of one rule in one operation."""
    alike = defaultdict(list)
    for finding in joined(review.fixed, lambda finding: (finding.location, finding.message)):
        alike[finding.erratum or finding.rule, finding.operations].append(finding)
    return [
        document.brief(
            review.base,
            replace(first, message=f"{first.message} (and {len(others)} more like it)") if others else first,
        )
        for first, *others in sorted(alike.values(), key=lambda found: found[0].rating.rank)
    ]


def _totals(review: Review) -> str:
    added = counted(len(review.check.findings) + len(review.check.waived), "defect")
    severities = Counter(finding.rating.severity for finding in review.check.findings)
    kinds = [
        *(f"{count} {severity}" for severity, count in severities.items()),
        document.waived_count(review.check),
    ]
    which = f" ({', '.join(filter(None, kinds))})" * any(kinds)
    return f"It adds {added}{which} and fixes {len(review.fixed)}. {diff.verdict(review.diff)}"
