"""Checks a spec."""

from collections.abc import Iterable, Iterator, Sequence

from webnn_generator.specs import Spec, pinned_model
from webnn_spec.analysis.change import change_of
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check import static
from webnn_spec.check.blockers import with_blockers_marked
from webnn_spec.check.completeness import UNDESCRIBED
from webnn_spec.check.families import FAMILIES, examine
from webnn_spec.check.finding import Finding, worst_first
from webnn_spec.check.known import errata_as_findings
from webnn_spec.check.novelty import (
    Base,
    gaps_at_errata,
    returned_defects,
    split_off_displaced,
    split_off_listed,
)
from webnn_spec.check.report import Report
from webnn_spec.check.request import Request
from webnn_spec.check.roots import by_root
from webnn_spec.check.scope import all_operations, changed_operations, named_operations
from webnn_spec.check.static.dead import DEAD_STEP
from webnn_spec.check.waivers import stale_waivers, waivers_of
from webnn_spec.engine.reference import Kernels
from webnn_spec.settings import Waiver

_UNREAD = ("unparsed", "ambiguous")


def check(
    spec: Spec,
    *,
    only: Sequence[str] = (),
    base: Spec | None = None,
    since: Report | None = None,
    kernels: Kernels = None,
    workers: int = 1,
    families: Sequence[str] = FAMILIES,
    waivers: Sequence[Waiver] = (),
    lists_fixed: bool = False,
) -> Report:
    """With `base`, only what that spec does not have is reported. With one worker, no process is started.

    `since` is the report on an earlier state of the same file; what it found sound is not searched again.
    A spec without errata is checked without the list of known findings, too.
    `lists_fixed` examines the base in full, for what only it has.
    """
    change = change_of(base, spec)
    spec, base = change.head, base and change.base
    focus = _focus(spec, only)
    # Without errata, a finding may be the pin's own, and so need not come from an edit.
    edited = change if base or spec.errata else None
    operations = _to_search(spec, focus, base, since)
    request = Request(spec, operations, kernels, workers, edited.base if edited and spec.source else None)

    def wanted(findings: Iterable[Finding]) -> list[Finding]:
        return [
            finding
            for finding in findings
            if focus is None or (finding.span.in_proposal and not only) or {*focus} & {*finding.operations}
        ]

    examination = examine(request, focus, families)
    found = wanted(examination.findings)
    at_edits = (gap for gap in gaps_at_errata(change) if focus is None or {*focus} & {*gap.operations})
    gaps: dict[object, Gap] = {}
    for gap in (*examination.gaps, *at_edits, *_left_out(request, found, families)):
        gaps.setdefault((gap.reason, gap.algorithm, gap.step) if gap.step else gap, gap)
    left = [gap for gap in gaps.values() if not _is_in_dead_step(gap, found)]
    examined = set(request.operations) - {name for gap in left for name in gap.operations}
    known: list[Finding] = []
    fixed: list[Finding] = []
    if base is None:
        new, listed = split_off_listed(spec, found)
        new, displaced = split_off_displaced(change, request, new, families)
        known = [] if since else [*listed, *by_root(displaced), *wanted(errata_as_findings(spec))]
    else:
        earlier = Base(base, request, families)
        if lists_fixed:
            # A finding that is gone with its operator, or that could not be looked for, is not fixed.
            doubtful = (
                set(all_operations(base)) - set(all_operations(spec)) | {*request.operations} - examined
            )
            fixed = [f for f in wanted(earlier.only_has(found, focus)) if doubtful.isdisjoint(f.operations)]
        new = [*earlier.lacks(found), *wanted(returned_defects(change))]
    to_do = [finding for finding in new if finding.rule == UNDESCRIBED.id and spec.is_proposal]
    new = by_root([finding for finding in new if finding not in to_do], edited)
    new = worst_first([*(with_blockers_marked(spec, new) if "dynamic" in families else new), *to_do])
    waived = dict(reversed(waivers_of(spec, new, waivers)))
    new = [finding for finding in new if finding not in waived]
    is_whole = all(gap.operations for gap in left)
    return Report(
        spec,
        tuple(finding for finding in new if finding not in to_do),
        tuple(worst_first(known)),
        tuple(left),
        tuple((finding, waived[finding]) for finding in worst_first(waived)),
        tuple(stale_waivers(spec, waivers, [*found, *waived], read=focus, run=examined if is_whole else ())),
        tuple(worst_first(by_root(fixed))),
        tuple(finding for finding in new if finding in to_do),
    )


def _left_out(request: Request, findings: Sequence[Finding], families: Sequence[str]) -> Iterator[Gap]:
    if unasked := [family for family in FAMILIES if family not in families]:
        yield Gap(Reason.NOT_ASKED, f"the {' and '.join(unasked)} rules were not asked for")
    for mistake in request.spec.written.mistakes:
        if mistake.kind == "unsupported":
            yield Gap(Reason.UNSUPPORTED, mistake.message, span=mistake.span)
    for finding in findings:
        affected = tuple(name for name in finding.operations if name in request.operations)
        if finding.rule in _UNREAD and (affected or not finding.operations):
            place = f"step {finding.step} of {finding.algorithm}" if finding.step else "a cell or some IDL"
            message = f"{place} cannot be read, so what it demands was not examined"
            yield Gap(Reason.UNPARSED, message, affected, finding.span, finding.algorithm, finding.step)


def _is_in_dead_step(gap: Gap, findings: Sequence[Finding]) -> bool:
    """Such a step needs no call."""
    dead = (f.step for f in findings if f.rule == DEAD_STEP.id and f.algorithm == gap.algorithm)
    return gap.reason is Reason.NO_CALL and any(f"{gap.step}.".startswith(f"{step}.") for step in dead)


def _focus(spec: Spec, only: Sequence[str]) -> list[str] | None:
    """The operations to report on, or None for the whole spec."""
    if only:
        return named_operations(spec, only)
    return changed_operations(Spec(pinned_model(), spec.errata), spec) if spec.is_proposal else None


def _to_search(
    spec: Spec, focus: list[str] | None, base: Spec | None, since: Report | None
) -> tuple[str, ...]:
    operations = all_operations(spec) if focus is None else focus
    if base is not None:
        changed = changed_operations(base, spec)
        operations = [name for name in operations if name in changed]
    if since is not None:
        earlier = (*since.findings, *dict(since.waived))
        unsettled: list[Finding | Gap] = [*filter(_needs_search, earlier), *since.not_examined]
        doubtful = {name for entry in unsettled for name in entry.operations}
        doubtful.update(changed_operations(since.spec, spec))
        operations = [name for name in operations if name in doubtful]
    return tuple(operations)


def _needs_search(finding: Finding) -> bool:
    """All of the text is read again anyway. A dead step may have come from the prover."""
    return finding.rule not in static.RULES or finding.rule == DEAD_STEP.id or finding.witness is not None
