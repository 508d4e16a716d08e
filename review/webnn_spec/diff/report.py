"""What a comparison finds. An operation is named `Interface.member`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from webnn_generator.syntax.span import NOWHERE, Span
from webnn_spec.analysis.callers import Effect
from webnn_spec.analysis.change import ErrataUse
from webnn_spec.analysis.declarations import Declaration
from webnn_spec.analysis.edits import Edit
from webnn_spec.analysis.footprints import StepName
from webnn_spec.analysis.parts import lines_of
from webnn_spec.engine.cases import Case, Expectation

SideName = Literal["old", "new"]
Verdict = Literal["identical", "different", "no-difference-found"]
Status = Literal["different", "not-examined", "prose", "searched", "same"]
# Where one line has several edits, the first of these counts.
STATUSES: tuple[Status, ...] = get_args(Status)

_FEW = 3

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
    A difference of limits has a `topic`: its summary, with `{}` for the operator that it is `about`.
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
    topic: str = ""
    about: str = ""

    @property
    def summary(self) -> str:
        return self.topic.format(self.about) or f"{short_name(self.operation)} {SUMMARIES[self.kind]}"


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
class LineStatus:
    """What is known of some changed lines of the new text. If a flag left them out, that `is_asked`."""

    status: Status
    reason: str
    operations: tuple[str, ...] = ()
    is_asked: bool = False
    span: Span = NOWHERE
    file: str = ""


@dataclass(frozen=True)
class Report:
    """`reach` gives the operations that reach each changed algorithm. `prose` has scripts too."""

    comparisons: tuple[Comparison, ...]
    declarations: tuple[Declaration, ...]
    reach: dict[str, tuple[str, ...]]
    errata: ErrataUse
    effects: tuple[Effect, ...] = ()
    edits: tuple[LineStatus, ...] = ()
    prose: tuple[Edit, ...] = ()

    @property
    def line_counts(self) -> Counter[Status]:
        return Counter(edit.status for edit in self.edits for _ in lines_of(edit.span))

    @property
    def obstacles(self) -> dict[str, list[str]]:
        """Why calls were not compared, and of which operations."""
        obstacles = defaultdict(list)
        for comparison in self.comparisons:
            for reason in sorted(comparison.obstacles):
                obstacles[reason].append(comparison.operation)
        obstacles |= {found.message: [] for found in self.errata.displaced if not found.merged}
        unreached = (name for name, operations in self.reach.items() if not operations)
        return obstacles | {f"{name} changed, but no method calls it": [] for name in unreached}

    @property
    def is_complete(self) -> bool:
        """Whether all that was asked for has been examined."""
        return not (self.obstacles or any(e.status == "not-examined" and not e.is_asked for e in self.edits))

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
        is_open = any(edit.status == "not-examined" for edit in self.edits)
        return "no-difference-found" if is_edited or is_open or self.errata.partly_fixed else "identical"


def common_topics(differences: Iterable[Difference]) -> set[str]:
    """Those of so many differences that one witness should stand for all."""
    topics = Counter(difference.topic for difference in differences if difference.topic)
    return {topic for topic, count in topics.items() if count > _FEW}


def member_of(operation: str) -> str:
    return operation.rpartition(".")[2]


def short_name(operation: str) -> str:
    return operation.removeprefix("MLGraphBuilder.") if member_of(operation) != "constructor" else operation
