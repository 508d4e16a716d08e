"""A review for people and for programs: what changes for callers, what it breaks, and what it fixes."""

import json
from typing import Any

from webnn_spec.check.formats import data, markdown, text
from webnn_spec.check.formats.parts import position
from webnn_spec.check.formats.sarif import as_sarif
from webnn_spec.diff import formats as diff
from webnn_spec.pull_request.review import Review
from webnn_spec.rendering.github import commands, gap_annotations
from webnn_spec.rendering.markdown import Block, bullets, escape, fitted, gap_blocks
from webnn_spec.rendering.terminal import counted, printable

_CALLERS, _BREAKS, _FIXES, _ALLOWS = (
    "What changes for existing callers",
    "What it breaks",
    "What it fixes",
    "What it newly allows",
)
_NOTHING = "Nothing was found."


def render(review: Review, format_: str) -> str:
    if format_ in ("json", "sarif"):
        return json.dumps(as_json(review) if format_ == "json" else as_sarif(review.check), indent=2)
    return {"text": as_text, "github": as_annotations, "markdown": as_markdown}[format_](review)


def as_json(review: Review) -> dict[str, Any]:
    return {
        "not_examined": review.not_examined,
        "diff": diff.as_json(review.diff),
        "check": data.as_json(review.check),
        "fixed": [data.finding_as_json(review.base, finding) for finding in review.fixed],
    }


def as_markdown(review: Review) -> str:
    report, (felt, allowed) = review.check, diff.grouped_changes(review.diff)
    fixed = [Block(bullets([markdown.brief(review.base, finding)]), noun="fix") for finding in review.fixed]
    sections = {
        _CALLERS: [*diff.effect_blocks(review.diff), *diff.change_blocks(felt, "####")],
        _BREAKS: [
            *markdown.finding_blocks(report.spec, report.findings, "####"),
            *markdown.aside_blocks(report),
        ],
        _FIXES: fixed,
    }
    blocks = [Block("## Review of the spec"), *gap_blocks(review.not_examined)]
    for title, own in sections.items():
        blocks += [Block(f"### {title}"), *(own or [Block(_NOTHING)])]
    if allowed:
        blocks += [Block(f"### {_ALLOWS}"), *diff.change_blocks(allowed, "####")]
    blocks += [Block(f"---\n\n{escape(_totals(review))}"), *diff.list_blocks(review.diff)]
    return fitted(blocks, "`webnn-spec review` prints all of it.")


def as_text(review: Review) -> str:
    report, (felt, allowed) = review.check, diff.grouped_changes(review.diff)
    sections = {
        _CALLERS: [diff.effect_lines(review.diff), *map(diff.change_lines, felt)],
        _BREAKS: [*(text.finding_lines(report.spec, f) for f in report.findings), text.aside_lines(report)],
        _FIXES: [[f"{position(review.base, f)}: {f.erratum or f.rule}: {f.message}" for f in review.fixed]],
        **({_ALLOWS: list(map(diff.change_lines, allowed))} if allowed else {}),
    }
    parts = [[f"not examined: {note}" for note in review.not_examined]]
    for title, own in sections.items():
        parts += [[f"== {title}"], *(own if any(own) else [[_NOTHING]])]
    parts += [*diff.list_lines(review.diff), [_totals(review)]]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)


def as_annotations(review: Review) -> str:
    changes = diff.annotations(review.diff, review.check.spec.source)
    annotations = [*gap_annotations(review.not_examined), *changes, *text.annotations(review.check)]
    return "\n".join([*commands(annotations), _totals(review)])


def _totals(review: Review) -> str:
    defects = f"It adds {counted(len(review.check.findings), 'defect')} and fixes {len(review.fixed)}."
    return f"{defects} {diff.verdict(review.diff)}"
