"""What a family of rules is asked to examine."""

from dataclasses import dataclass, field

from webnn_generator.specs import Spec
from webnn_spec.analysis.gaps import Gap
from webnn_spec.engine.reference import Kernels


class Observer:
    """Hears what is no finding. Override what you need."""

    def progress(self, done: int, total: int, subject: str) -> None:
        """`done` of `total` pieces of work are finished, the last of them `subject`."""

    def not_examined(self, gap: Gap) -> None:
        """Something was left out, such as a rule that needs a kernel which is not there."""


@dataclass(frozen=True)
class Request:
    """`operations` are the operators to search. With one worker, no process or thread is started.

    What has been edited since the `earlier` text may be blamed for a finding.
    """

    spec: Spec
    operations: tuple[str, ...]
    kernels: Kernels = None
    workers: int = 1
    observer: Observer = field(default_factory=Observer)
    earlier: Spec | None = None
