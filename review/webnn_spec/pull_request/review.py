"""Compares a spec with its base, and checks it against that base."""

from collections.abc import Sequence
from dataclasses import dataclass

from webnn_generator.ratings import Severity
from webnn_generator.specs import Spec
from webnn_spec.analysis.errata import settled
from webnn_spec.check import report as checked
from webnn_spec.check.checker import check
from webnn_spec.check.finding import Finding, worst_first
from webnn_spec.check.known import errata_as_findings
from webnn_spec.diff import report as compared
from webnn_spec.diff.comparison import compare
from webnn_spec.diff.formats import not_compared
from webnn_spec.engine.reference import Kernels
from webnn_spec.settings import Waiver


@dataclass(frozen=True)
class Review:
    """`fixed` stand at the lines of `base`: its findings that are gone, and the errata that it needed."""

    base: Spec
    diff: compared.Report
    check: checked.Report
    fixed: tuple[Finding, ...]

    @property
    def not_examined(self) -> list[str]:
        return list(dict.fromkeys([*self.check.notes, *not_compared(self.diff)]))

    def passes(self, *, strict: bool = False) -> bool:
        if strict:
            return self.check.passes(strict=True) and self.diff.is_complete
        return all(finding.rating.severity is Severity.EDITORIAL for finding in self.check.findings)


def review(
    base: Spec,
    spec: Spec,
    *,
    only: Sequence[str] = (),
    kernels: Kernels = None,
    waivers: Sequence[Waiver] = (),
    workers: int = 1,
) -> Review:
    diff = compare(base, spec, only=only, kernels=kernels, parallel=workers > 1)
    report = check(
        spec,
        only=only,
        base=base,
        kernels=kernels,
        workers=workers,
        waivers=waivers,
        lists_fixed=True,
    )
    errata = [known for known in errata_as_findings(settled(base)) if known.erratum in diff.errata.fixed]
    return Review(base, diff, report, tuple(worst_first([*errata, *report.fixed])))
