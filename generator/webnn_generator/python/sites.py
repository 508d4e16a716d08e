"""The places in instrumented code that report to a probe."""

from typing import Any, Literal, NamedTuple

SiteKind = Literal["algorithm", "step", "branch", "condition", "compare", "assign"]


class Site(NamedTuple):
    """`node` is the resolved algorithm, step or phrase, `text` its plain Python, and `core` its core."""

    kind: SiteKind
    algorithm: str
    step: str
    node: Any
    text: str = ""
    core: Any = None
