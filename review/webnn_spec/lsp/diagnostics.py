"""A report as diagnostics."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from webnn_generator.ratings import Severity
from webnn_generator.syntax.span import Span
from webnn_spec.analysis.gaps import Reason
from webnn_spec.analysis.regions import Region, region_of
from webnn_spec.check.finding import Finding
from webnn_spec.check.formats.document import facts
from webnn_spec.check.report import Report

SOURCE = "webnn-spec"
MOST_DIAGNOSTICS = 20
_SEVERITIES = {
    Severity.MINOR: lsp.DiagnosticSeverity.Warning,
    Severity.EDITORIAL: lsp.DiagnosticSeverity.Information,
}
_START = Region(1, 0, 1, 0)


@dataclass(frozen=True)
class Text:
    """A document's lines. A client counts columns in the units of its `codec`."""

    uri: str
    lines: Sequence[str]
    codec: PositionCodec

    def range_of(self, region: Region) -> lsp.Range:
        def position(line: int, column: int) -> lsp.Position:
            before = self.lines[line - 1][:column] if line <= len(self.lines) else ""
            return lsp.Position(line - 1, self.codec.client_num_units(before))

        return lsp.Range(position(region.line, region.start), position(region.end_line, region.end))


def diagnostics(report: Report, text: Text) -> list[lsp.Diagnostic]:
    """One mistake can upset a whole file, so only the first few are kept."""
    found = list(islice(_all(report, text), MOST_DIAGNOSTICS + 1))
    if found[MOST_DIAGNOSTICS:]:
        found[-1] = _diagnostic(
            found[-1].range, "more", "there are more findings; `webnn-spec check` lists all"
        )
    return found


def refusal(problem: str, code: str, text: Text) -> lsp.Diagnostic:
    """For a text that cannot be read at all, on the line that the message names."""
    named = re.search(r"\bline (\d+)", problem)
    line = min(int(named[1]) if named else 1, len(text.lines))
    region = Region(line, 0, line, len(text.lines[line - 1]))
    return _diagnostic(text.range_of(region), code, problem, lsp.DiagnosticSeverity.Error)


def _all(report: Report, text: Text) -> Iterator[lsp.Diagnostic]:
    spec = report.spec

    def range_of(span: Span, names: Sequence[str] = ()) -> lsp.Range | None:
        region = region_of(spec, span, names)
        return text.range_of(region) if region else None

    for finding in (*report.findings, *report.to_do):
        # A proposal can break a step of the pin, which is in no file.
        places = [
            at for one in (finding.location, *finding.related) if (at := range_of(one.span, finding.names))
        ]
        first, *others = places or [text.range_of(_START)]
        severity = _SEVERITIES.get(finding.rating.severity, lsp.DiagnosticSeverity.Error)
        diagnostic = _diagnostic(first, finding.rule, _message(report, finding, bool(places)), severity)
        related = (lsp.DiagnosticRelatedInformation(lsp.Location(text.uri, at), "also here") for at in others)
        diagnostic.related_information = list(related) or None
        yield diagnostic
    for gap in report.not_examined:
        # A step that cannot be read is a finding already, or else the base has it too.
        if gap.fails_strict and gap.reason is not Reason.UNPARSED and (at := range_of(gap.span)):
            yield _diagnostic(at, "not-examined", gap.message, lsp.DiagnosticSeverity.Hint)


def _message(report: Report, finding: Finding, is_placed: bool) -> str:
    shown = ("witness", "expected", "actual", *["in"] * (not is_placed))
    said = (f"{label}: {words}" for label, words in facts(report.spec, finding).items() if label in shown)
    return "\n".join([finding.message, *said])


def _diagnostic(
    at: lsp.Range,
    code: str,
    message: str,
    severity: lsp.DiagnosticSeverity = lsp.DiagnosticSeverity.Information,
) -> lsp.Diagnostic:
    return lsp.Diagnostic(at, message, severity, code, source=SOURCE)
