"""Runs the families of rules, and tells what is new from what is known."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from webnn_spec.check.finding import Finding
from webnn_spec.check.identity import Identity, identify, recognise
from webnn_spec.check.known import errata_as_findings, listed_findings
from webnn_spec.check.merging import merged, order, without_echoes
from webnn_spec.check.report import Report
from webnn_spec.check.request import Observer, Request
from webnn_spec.check.scope import all_operations, changed_operations, named_operations
from webnn_spec.check.static import check_statically
from webnn_spec.loading import Kernels
from webnn_spec.specs import Spec, pinned_model

FAMILIES = ("static", "dynamic", "scripts")

# The findings that are new, and the others.
_Split = tuple[list[Finding], list[Finding]]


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
    focus = _focus(spec, only)
    notes = _Notes(observer or Observer())
    request = Request(spec, _to_search(spec, focus, base, since), kernels, workers, notes)

    def is_wanted(finding: Finding) -> bool:
        is_proposed = finding.span.in_proposal and not only
        return focus is None or is_proposed or any(name in focus for name in finding.operations)

    findings, known = _split_off_known(spec, list(filter(is_wanted, _examine(request, focus, families))))
    if base is None:
        findings, displaced = _split_off_displaced(request, findings, families)
        known += displaced
    elif findings:
        findings, _ = _split_off_base(request, base, findings, families)
    known = [] if base or since else [*known, *filter(is_wanted, errata_as_findings(spec))]
    return Report(
        spec, tuple(without_echoes(findings)), tuple(sorted(known, key=order)), tuple(notes.messages)
    )


@dataclass
class _Notes(Observer):
    inner: Observer
    messages: dict[str, None] = field(default_factory=dict)

    def progress(self, done: int, total: int, subject: str) -> None:
        self.inner.progress(done, total, subject)

    def note(self, message: str) -> None:
        self.messages[message] = None
        self.inner.note(message)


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
        changed = changed_operations(_with_same_errata(base, spec), spec)
        operations = [name for name in operations if name in changed]
    if since is not None:
        doubtful = {name for finding in since.findings for name in finding.operations}
        doubtful.update(changed_operations(since.spec, spec))
        operations = [name for name in operations if name in doubtful]
    return tuple(operations)


def _examine(request: Request, focus: Collection[str] | None, families: Sequence[str]) -> list[Finding]:
    """The other families are imported as needed, since a browser has neither processes nor QuickJS."""
    static = check_statically(request.spec, focus) if "static" in families else []
    run: list[Finding] = []
    if "dynamic" in families and request.operations:
        run += _search(request)
    if "scripts" in families and request.operations:
        from webnn_spec.check.scripts import find_defects

        run += find_defects(request)
    return merged(static, run)


def _search(request: Request) -> list[Finding]:
    from webnn_spec.check.dynamic.running import check_dynamically

    if request.workers > 1:
        from webnn_spec.search.parallel import spread

        result = check_dynamically(request.spec, request.operations, request.kernels, spread)
    else:
        result = check_dynamically(request.spec, request.operations, request.kernels)
    for reason in result.not_run.values():
        request.observer.note(reason)
    return result.findings


def _split_off_known(spec: Spec, findings: list[Finding]) -> _Split:
    return _split(spec, findings, [known.identity for known in listed_findings()] if spec.errata else [])


def _split_off_displaced(request: Request, findings: list[Finding], families: Sequence[str]) -> _Split:
    """An erratum stops matching when its step is reworded, but its defect is no more new for that."""
    spec = request.spec
    if not (findings and spec.corrected.stale):
        return findings, []
    pin = Spec(pinned_model(), spec.errata)
    displaced = [known for known in errata_as_findings(pin) if known.erratum in spec.corrected.stale]
    affected = {name for known in displaced for name in known.operations}
    affected &= {name for finding in findings for name in finding.operations}
    request = replace(request, operations=tuple(name for name in request.operations if name in affected))
    new, old = _split_off_base(request, pin, findings, [name for name in families if name != "scripts"])

    def with_erratum(finding: Finding) -> Finding:
        near = [known for known in displaced if set(known.operations) & set(finding.operations)]
        nearest = max(near, key=lambda known: known.algorithm == finding.algorithm, default=None)
        return replace(finding, erratum=nearest.erratum if nearest else None)

    return new, list(map(with_erratum, old))


def _split_off_base(request: Request, base: Spec, findings: list[Finding], families: Sequence[str]) -> _Split:
    """The same operations are searched as in the new spec, since blame weighs them against each other."""
    base = _with_same_errata(base, request.spec)
    existing = set(all_operations(base))
    operations = tuple(name for name in request.operations if name in existing)
    focus = {name for finding in findings for name in finding.operations}
    earlier = _examine(
        replace(request, spec=base, operations=operations, observer=Observer()),
        focus if all(finding.operations for finding in findings) else None,
        families,
    )
    return _split(
        request.spec, findings, [identify(base, found) for found in _split_off_known(base, earlier)[0]]
    )


def _split(spec: Spec, findings: list[Finding], earlier: Sequence[Identity]) -> _Split:
    old = recognise(spec, findings, earlier)
    return [f for position, f in enumerate(findings) if position not in old], [findings[n] for n in old]


def _with_same_errata(base: Spec, spec: Spec) -> Spec:
    kept = [erratum for erratum in base.errata if erratum.id not in spec.corrected.stale]
    return base if len(kept) == len(base.errata) else base.with_errata(kept)
