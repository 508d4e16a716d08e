"""What a comparison finds. An operation is named `Interface.member`."""

from dataclasses import dataclass, field
from typing import Literal

from webnn_spec.analysis.callers import Effect
from webnn_spec.analysis.change import ErrataUse
from webnn_spec.analysis.declarations import Declaration
from webnn_spec.analysis.footprints import StepName
from webnn_spec.engine.cases import Case, Expectation

SideName = Literal["old", "new"]
Verdict = Literal["identical", "different", "no-difference-found"]

SUMMARIES = {
    "added": "is new",
    "removed": "is gone",
    "accepted": "now accepts a call that it refused",
    "rejected": "now refuses a call that it accepted",
    "error": "now throws another error",
    "outputs": "now returns another number of operands",
    "type": "now gives another data type",
    "shape": "now gives another shape",
    "value": "now computes other values",
    "result": "now returns something else",
    "effect": "now has another effect on later calls",
    "stuck": "now has no answer for a call",
    "answered": "now has an answer for a call that had none",
    "members": "now returns other members",
}


@dataclass(frozen=True)
class Cause:
    """A step, or without `algorithm` an IDL member or a table cell."""

    side: SideName
    file: str
    line: int
    text: str
    algorithm: str | None = None
    step: str | None = None

    @property
    def place(self) -> str:
        step = f": {short_name(self.algorithm)}, step {self.step}" if self.algorithm else ""
        return f"{self.file}:{self.line}{step}"


@dataclass(frozen=True)
class Difference:
    """`kind` is a key of `SUMMARIES`. `witness` is None where a case cannot say what `javascript` does.

    `assumptions` are how the text was read, beyond the errata, for the call to get this far.
    `erratum` is given where the witness is that erratum's, and shows that it is fixed or needed anew.
    """

    operation: str
    kind: str
    call: str = ""
    javascript: str = ""
    witness: Case | None = None
    old: Expectation | None = None
    new: Expectation | None = None
    causes: tuple[Cause, ...] = ()
    assumptions: tuple[str, ...] = ()
    erratum: str | None = None

    @property
    def summary(self) -> str:
        return f"{short_name(self.operation)} {SUMMARIES[self.kind]}"


Change = Difference


@dataclass(frozen=True)
class Proof:
    """An operation is the `same` within `bounds`, or `different`. `reason` says why it is `unknown`."""

    result: Literal["same", "different", "unknown"] = "unknown"
    bounds: str = ""
    reason: str = ""


@dataclass
class Comparison:
    """The search of one operation. `calls` were compared, and `obstacles` say why others were not.

    `reached` are the steps of the old and of the new side that ran in those calls.
    """

    operation: str
    calls: int = 0
    changes: list[Difference] = field(default_factory=list)
    obstacles: set[str] = field(default_factory=set)
    proof: Proof = field(default_factory=Proof)
    reached: tuple[set[StepName], set[StepName]] = field(default_factory=lambda: (set(), set()))


@dataclass(frozen=True)
class Report:
    """`reach` gives the operations that reach each changed algorithm."""

    comparisons: tuple[Comparison, ...]
    declarations: tuple[Declaration, ...]
    reach: dict[str, tuple[str, ...]]
    errata: ErrataUse
    effects: tuple[Effect, ...] = ()

    @property
    def changes(self) -> list[Difference]:
        return [change for comparison in self.comparisons for change in comparison.changes]

    @property
    def calls(self) -> int:
        return sum(comparison.calls for comparison in self.comparisons)

    @property
    def verdict(self) -> Verdict:
        if self.changes:
            return "different"
        is_edited = self.comparisons or self.declarations or self.reach or self.errata.fixed
        return "no-difference-found" if is_edited else "identical"


def member_of(operation: str) -> str:
    return operation.rpartition(".")[2]


def short_name(operation: str) -> str:
    return operation.removeprefix("MLGraphBuilder.") if member_of(operation) != "constructor" else operation
