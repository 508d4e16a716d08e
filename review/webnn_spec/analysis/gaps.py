"""What a review did not examine, and why. A report with a gap is no full pass."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from webnn_generator.specs import Spec
from webnn_generator.syntax.span import NOWHERE, Span


class Reason(StrEnum):
    NO_KERNEL = "no-kernel"
    EMULATED = "emulated"  # its emulation serves as an operator's kernel
    NO_CALL = "no-call"  # none got through the steps
    UNPARSED = "unparsed"
    NO_SOURCE = "no-source"
    NOT_INSTALLED = "not-installed"
    UNSUPPORTED = "unsupported"  # by these tools, such as a data type that cannot be computed
    ERRATUM = "erratum"  # an edit keeps one from matching
    LIMIT = "limit"
    UNPROVED = "unproved"  # searched, and nothing was found
    NOT_ASKED = "not-asked"  # a flag left it out


@dataclass(frozen=True)
class Gap:
    """`message` stands alone: it says what was left out, and why."""

    reason: Reason
    message: str
    operations: tuple[str, ...] = ()
    span: Span = NOWHERE
    algorithm: str | None = None
    step: str | None = None

    @property
    def fails_strict(self) -> bool:
        return self.reason not in (Reason.NOT_ASKED, Reason.UNPROVED, Reason.EMULATED)

    def as_json(self, spec: Spec) -> dict[str, Any]:
        return {
            "reason": self.reason.value,
            "message": self.message,
            "operation": next(iter(self.operations), None),
            "operations": list(self.operations),
            "algorithm": self.algorithm,
            "step": self.step,
            "file": spec.file_of(self.span) if self.span.line else None,
            "line": self.span.line or None,
        }
