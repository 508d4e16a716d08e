"""A report for a pull request."""

import json
from collections.abc import Iterator, Sequence

from webnn_generator.specs import Spec
from webnn_spec.check.finding import Finding
from webnn_spec.check.formats.parts import facts, position, stale_text, totals, waiver_entry
from webnn_spec.check.report import Report
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.rendering.markdown import Block, bullets, code, details, escape, fenced, fitted, gap_blocks
from webnn_spec.rendering.terminal import counted
from webnn_spec.settings import SETTINGS_FILE


def as_markdown(report: Report) -> str:
    blocks = [
        Block(f"## Spec check\n\n{totals(report)}."),
        *gap_blocks(report.notes),
        *finding_blocks(report.spec, report.findings, "###"),
        *aside_blocks(report),
    ]
    if report.known:
        title = counted(len(report.known), "known defect")
        blocks.append(
            Block(f"{title}.", details(title, bullets(brief(report.spec, f) for f in report.known)))
        )
    return fitted(blocks, "`webnn-spec check` prints all of it.")


def finding_blocks(spec: Spec, findings: Sequence[Finding], level: str) -> Iterator[Block]:
    """Under a heading for each severity and theme. A finding without room for more still gets a line."""
    rating = None
    for finding in findings:
        heading = ""
        if finding.rating != rating:
            rating = finding.rating
            heading = f"{level} {rating.severity.capitalize()}: {rating.theme.heading}\n\n"
        yield Block(heading + bullets([brief(spec, finding)]), heading + _in_full(spec, finding), "finding")


def aside_blocks(report: Report) -> Iterator[Block]:
    """What fails no ordinary run."""
    if report.to_do:
        yield Block("**Before merging**\n\n" + bullets(escape(f.message) for f in report.to_do))
    if report.waived:
        rows = (f"{brief(report.spec, finding)}. *{escape(w.reason)}*" for finding, w in report.waived)
        title = f"**Waived in {code(SETTINGS_FILE)}**"
        yield Block(f"{title}: {counted(len(report.waived), 'finding')}.", f"{title}\n\n{bullets(rows)}")
    if report.stale_waivers:
        yield Block("**Stale waivers**\n\n" + bullets(escape(stale_text(w)) for w in report.stale_waivers))


def brief(spec: Spec, finding: Finding) -> str:
    names = finding.operations
    where = f" in {escape(names[0])}" + f" and {len(names) - 1} more" * (len(names) > 1) if names else ""
    name = code(finding.erratum or finding.rule)
    return f"{code(position(spec, finding))} {name}{where}: {escape(finding.message)}"


def _in_full(spec: Spec, finding: Finding) -> str:
    title, folded = "How to waive it", [fenced(waiver_entry(spec, finding), "toml")]
    if witness := finding.witness:
        title = call_text(witness)
        folded[:0] = [
            fenced(as_javascript(witness), "js"),
            fenced(json.dumps(witness), "json"),
            "To waive it:",
        ]
    parts = [
        f"**{code(position(spec, finding))} {escape(finding.rule)}:** {escape(finding.message)}",
        bullets(f"**{label}:** {escape(text)}" for label, text in facts(spec, finding).items()),
        details(title, "\n\n".join(folded)),
    ]
    return "\n\n".join(filter(None, parts))
