"""The places in instrumented code that report to a probe."""

from dataclasses import dataclass
from typing import Any, Literal

SiteKind = Literal["algorithm", "step", "branch", "condition", "compare", "assign"]


@dataclass(frozen=True)
class Site:
    """`node` is the resolved algorithm, step or expression, and `text` its plain Python."""

    kind: SiteKind
    algorithm: str
    step: str
    node: Any
    text: str = ""
