"""How much a defect matters, and what it is about. Errata and findings share these."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self


class _Explained(StrEnum):
    """Each member is its value, and has words for readers."""

    words: str

    def __new__(cls, value: str, words: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.words = value, words
        return member


class Severity(_Explained):
    """The worst is first."""

    BLOCKER = "blocker", "No graph can be built or run."
    MAJOR = "major", "A valid call is refused, gets a wrong result, or gets no answer."
    MINOR = "minor", "An invalid call is not refused as it should be, or two parts of the spec disagree."
    EDITORIAL = "editorial", "What an implementation must do is not affected."

    @property
    def meaning(self) -> str:
        return self.words

    @property
    def is_normative(self) -> bool:
        return self is not Severity.EDITORIAL


class Theme(_Explained):
    """Within a severity, reports keep to this order."""

    BUILDING = "building", "Building a graph"
    RESULTS = "results", "Wrong shapes, data types and values"
    UNDEFINED = "undefined", "Steps that give no answer"
    REFUSALS = "refusals", "Valid calls that are refused"
    WIRING = "wiring", "What an operator does not record"
    LIFE_CYCLE = "life-cycle", "Contexts, tensors and promises"
    VALIDATION = "validation", "Missing checks"
    OUTPUT_SIZE = "output-size", "Outputs that are no valid operands"
    DECLARATIONS = "declarations", "IDL and tables"
    EMULATIONS = "emulations", "Emulations"
    EXAMPLES = "examples", "Examples"
    WORDING = "wording", "Typos and markup"
    DOCUMENTATION = "documentation", "Descriptions"
    DEAD_STEPS = "dead-steps", "Steps without effect"

    @property
    def heading(self) -> str:
        return self.words


@dataclass(frozen=True)
class Rating:
    severity: Severity
    theme: Theme

    @property
    def rank(self) -> tuple[int, int]:
        """Sorts the worst first."""
        return list(Severity).index(self.severity), list(Theme).index(self.theme)
