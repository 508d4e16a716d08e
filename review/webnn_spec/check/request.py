"""What a family of rules is asked to examine, and what it answers."""

from dataclasses import dataclass, field

from webnn_generator.specs import Spec
from webnn_spec.analysis.gaps import Gap
from webnn_spec.check.finding import Finding
from webnn_spec.engine.reference import Kernels


@dataclass(frozen=True)
class Request:
    """`operations` are the operators to search. With one worker, no process or thread is started.

    The search looks more closely at what has been edited since the `base`.
    """

    spec: Spec
    operations: tuple[str, ...]
    kernels: Kernels = None
    workers: int = 1
    base: Spec | None = None


@dataclass(frozen=True)
class Examination:
    findings: list[Finding] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
