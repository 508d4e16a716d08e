"""Checks one state of a file after another, and does again only what an edit bears on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from webnn_generator.specs import Spec
from webnn_spec.analysis.edits import edits_between, operations_at
from webnn_spec.analysis.errata import settled
from webnn_spec.check.checker import check
from webnn_spec.check.families import FAMILIES
from webnn_spec.check.report import Report
from webnn_spec.check.scope import all_operations
from webnn_spec.settings import waivers_of


@dataclass
class Workspace:
    """With a `base`, only what is new against it is reported. `kernels` is the path of their file."""

    base: Spec | None = None
    only: Sequence[str] = ()
    families: Sequence[str] = FAMILIES
    workers: int = 1
    kernels: str | None = None
    # By the kernels' text, since new kernels make an earlier report void.
    _latest: dict[bytes, Report] = field(default_factory=dict)

    def read(self, spec: Spec) -> Report:
        """A first answer, from the rules that neither search nor prove."""
        spec = settled(spec, is_quick=True)
        only, waivers = self.only or self._all_that_is_edited(spec), waivers_of(spec, self.base)
        # As if it had just been searched, so that no operation is.
        return check(
            spec, only=only, base=self.base, since=Report(spec, ()), families=["static"], waivers=waivers
        )

    def check(self, spec: Spec) -> Report:
        """Operations that the last check found sound are not searched again, unless they were edited."""
        report = check(
            spec,
            only=self.only,
            base=self.base,
            since=self._latest.get(self._kernels_text()),
            kernels=self.kernels,
            workers=self.workers,
            families=self.families,
            waivers=waivers_of(spec, self.base),
        )
        self.remember(report)
        return report

    def remember(self, report: Report) -> None:
        """For the report of a check that ran in another process."""
        self._latest = {self._kernels_text(): report}

    def _kernels_text(self) -> bytes:
        return Path(self.kernels).read_bytes() if self.kernels else b""

    def _all_that_is_edited(self, spec: Spec) -> list[str]:
        """Where only the steps of methods are edited, a first answer reads no others. Else it is empty."""
        if self.base is None:
            return []
        base, known, names = settled(self.base), all_operations(spec), list[str]()
        for edit in (edit for edit in edits_between(base, spec) if edit.kind not in ("layout", "reworded")):
            own = [name.partition(".")[2] for name in operations_at(edit, base, spec)]
            if edit.kind != "step" or not own or not set(own) <= set(known):
                return []
            names += own
        return list(dict.fromkeys(names))
