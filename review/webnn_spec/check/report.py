"""What a check has found."""

from dataclasses import dataclass

from webnn_generator.specs import Spec
from webnn_spec.analysis.gaps import Gap
from webnn_spec.check.finding import Finding


@dataclass(frozen=True)
class Report:
    """`findings` are new. `known` are the errata, and the findings listed in `spec/known.toml`."""

    spec: Spec
    findings: tuple[Finding, ...]
    known: tuple[Finding, ...] = ()
    not_examined: tuple[Gap, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(gap.message for gap in self.not_examined)
