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


@dataclass
class Gaps(Observer):
    """Keeps each gap, and passes it on once."""

    inner: Observer
    met: list[Gap] = field(default_factory=list)

    def progress(self, done: int, total: int, subject: str) -> None:
        self.inner.progress(done, total, subject)

    def not_examined(self, gap: Gap) -> None:
        steps = [(met.reason, met.algorithm, met.step) for met in self.met if met.step]
        if gap not in self.met and (gap.reason, gap.algorithm, gap.step) not in steps:
            self.met.append(gap)
            self.inner.not_examined(gap)


@dataclass(frozen=True)
class Request:
    """`operations` are the operators to search. With one worker, no process or thread is started.

    The search looks more closely at what has been edited since the `base`.
    """

    spec: Spec
    operations: tuple[str, ...]
    kernels: Kernels = None
    workers: int = 1
    observer: Observer = field(default_factory=Observer)
    base: Spec | None = None
