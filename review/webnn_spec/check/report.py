"""What a check has found."""

from dataclasses import dataclass

from webnn_generator.specs import Spec
from webnn_spec.analysis.gaps import Gap
from webnn_spec.check.finding import Finding
from webnn_spec.settings import Waiver


@dataclass(frozen=True)
class Report:
    """`findings` are new. `known` are the errata, and the findings listed in `spec/known.toml`.

    `fixed` are findings of the base, and stand at its lines. `to_do` is what a proposal must still describe.
    Each list has the worst first.
    """

    spec: Spec
    findings: tuple[Finding, ...]
    known: tuple[Finding, ...] = ()
    not_examined: tuple[Gap, ...] = ()
    waived: tuple[tuple[Finding, Waiver], ...] = ()
    stale_waivers: tuple[Waiver, ...] = ()
    fixed: tuple[Finding, ...] = ()
    to_do: tuple[Finding, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"{self.spec.file_of(gap.span)}:{gap.span.line}: " * bool(gap.span.line) + gap.message
            for gap in self.not_examined
        )

    def passes(self, *, strict: bool = False) -> bool:
        is_incomplete = any(gap.fails_strict for gap in self.not_examined) or self.stale_waivers or self.to_do
        return not (self.findings or (strict and is_incomplete))
