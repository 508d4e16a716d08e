"""Checks a spec."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from webnn_generator.specs import Spec, pinned_model
from webnn_spec.analysis.gaps import Gap
from webnn_spec.check.causes import order, without_echoes
from webnn_spec.check.edits import blamed_on_edits
from webnn_spec.check.families import FAMILIES, examine
from webnn_spec.check.finding import Finding
from webnn_spec.check.known import errata_as_findings
from webnn_spec.check.novelty import split_off_base, split_off_displaced, split_off_listed, with_same_errata
from webnn_spec.check.report import Report
from webnn_spec.check.request import Observer, Request
from webnn_spec.check.scope import all_operations, changed_operations, named_operations
from webnn_spec.engine.reference import Kernels


def check(
    spec: Spec,
    *,
    only: Sequence[str] = (),
    base: Spec | None = None,
    since: Report | None = None,
    kernels: Kernels = None,
    workers: int = 1,
    observer: Observer | None = None,
    families: Sequence[str] = FAMILIES,
) -> Report:
    """With `base`, only what that spec does not have is reported. With one worker, no process is started.

    `since` is the report on an earlier state of the same file; what it found sound is not searched again.
    A spec without errata is checked without the list of known findings, too.
    """
    base = base and with_same_errata(base, spec)
    focus = _focus(spec, only)
    notes = _Notes(observer or Observer())
    request = Request(spec, _to_search(spec, focus, base, since), kernels, workers, notes)

    def is_wanted(finding: Finding) -> bool:
        is_proposed = finding.span.in_proposal and not only
        return focus is None or is_proposed or any(name in focus for name in finding.operations)

    findings, known = split_off_listed(spec, list(filter(is_wanted, examine(request, focus, families))))
    if base is None:
        findings, displaced = split_off_displaced(request, findings, families)
        known += displaced
    elif findings:
        findings, _ = split_off_base(request, base, findings, families)
    known = [] if base or since else [*known, *filter(is_wanted, errata_as_findings(spec))]
    if base or (spec.errata and spec.source):
        earlier = base or with_same_errata(Spec(pinned_model(), spec.errata), spec)
        findings = blamed_on_edits(findings, earlier, spec, kernels)
    # Scripts run on the corrected steps, so a defect of the text as written is no excuse for them.
    findings = without_echoes(findings) if spec.errata else findings
    return Report(spec, tuple(findings), tuple(sorted(known, key=order)), tuple(notes.gaps))


@dataclass
class _Notes(Observer):
    inner: Observer
    gaps: dict[Gap, None] = field(default_factory=dict)

    def progress(self, done: int, total: int, subject: str) -> None:
        self.inner.progress(done, total, subject)

    def not_examined(self, gap: Gap) -> None:
        self.gaps[gap] = None
        self.inner.not_examined(gap)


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
        doubtful = {name for finding in since.findings for name in finding.operations}
        doubtful.update(changed_operations(since.spec, spec))
        operations = [name for name in operations if name in doubtful]
    return tuple(operations)
