"""Tells the findings that are new from those that are listed, or that another revision has too."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from webnn_generator.specs import Spec, pinned_model
from webnn_spec.check.causes import order, without_echoes
from webnn_spec.check.families import examine, rules_by_family
from webnn_spec.check.finding import Finding
from webnn_spec.check.identity import Identity, identify, recognise
from webnn_spec.check.known import errata_as_findings, listed_findings
from webnn_spec.check.request import Observer, Request
from webnn_spec.check.scope import all_operations
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge

# The findings that are new, and the others.
Split = tuple[list[Finding], list[Finding]]


def with_same_errata(base: Spec, spec: Spec) -> Spec:
    """An erratum that a change has displaced must not make its old defect look new."""
    kept = [erratum for erratum in base.errata if erratum.id not in spec.corrected.stale]
    return base if len(kept) == len(base.errata) else base.with_errata(kept)


def split_off_listed(spec: Spec, findings: list[Finding]) -> Split:
    return _split(spec, findings, [known.identity for known in listed_findings()] if spec.errata else [])


def split_off_displaced(request: Request, findings: list[Finding], families: Collection[str]) -> Split:
    """An erratum stops matching when its step is reworded, but its defect is no more new for that."""
    spec = request.spec
    if not (findings and spec.corrected.stale):
        return findings, []
    pin = Spec(pinned_model(), spec.errata)
    displaced = [known for known in errata_as_findings(pin) if known.erratum in spec.corrected.stale]
    affected = {name for known in displaced for name in known.operations}
    affected &= {name for finding in findings for name in finding.operations}
    request = replace(request, operations=tuple(name for name in request.operations if name in affected))
    new, old = split_off_base(request, with_same_errata(pin, spec), findings, set(families) - {"scripts"})

    def with_erratum(finding: Finding) -> Finding:
        near = [known for known in displaced if set(known.operations) & set(finding.operations)]
        nearest = max(near, key=lambda known: known.algorithm == finding.algorithm, default=None)
        return replace(finding, erratum=nearest.erratum if nearest else None)

    return new, list(map(with_erratum, old))


def split_off_base(request: Request, base: Spec, findings: list[Finding], families: Collection[str]) -> Split:
    """The base is searched only if some finding has no witness that the base gets right."""
    proved = _passed_by(base, request, findings)
    doubtful = [f for f in findings if f not in proved and f in without_echoes([*proved, f])]
    if not doubtful:
        return proved, []
    rules = {finding.rule for finding in doubtful}
    rules |= {"dead-check"} if "dead-step" in rules else set()
    needed = {"static", *(family for family, own in rules_by_family().items() if rules & own.keys())}
    # The same operations as in the new spec, since blame weighs them against each other.
    existing = set(all_operations(base))
    operations = tuple(name for name in request.operations if name in existing)
    focus = {name for finding in doubtful for name in finding.operations}
    earlier = examine(
        replace(request, spec=base, operations=operations, observer=Observer()),
        focus if all(finding.operations for finding in doubtful) else None,
        needed.intersection(families),
    )
    identities = [identify(base, finding) for finding in split_off_listed(base, earlier)[0]]
    new, old = _split(request.spec, doubtful, identities)
    return sorted(proved + new, key=order), old


def _passed_by(base: Spec, request: Request, findings: list[Finding]) -> list[Finding]:
    """Only a witness that the new spec fails counts: that of a faulty script is passed by both."""
    witnessed = [(finding, finding.witness) for finding in findings if finding.witness]
    if not witnessed:
        return []
    old, new = (Runner(compile_spec(spec, kernels=request.kernels).module) for spec in (base, request.spec))
    return [finding for finding, case in witnessed if not judge(old, case) and judge(new, case)]


def _split(spec: Spec, findings: list[Finding], earlier: Sequence[Identity]) -> Split:
    old = recognise(spec, findings, earlier)
    return [f for position, f in enumerate(findings) if position not in old], [findings[n] for n in old]
