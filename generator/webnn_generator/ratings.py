"""How much a defect matters, and what it is about. Errata and findings share these."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    """The worst is first."""

    BLOCKER = "blocker"
    MAJOR = "major"
    MINOR = "minor"
    EDITORIAL = "editorial"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]

    @property
    def is_normative(self) -> bool:
        return self is not Severity.EDITORIAL


class Theme(StrEnum):
    """Within a severity, reports keep to this order."""

    BUILDING = "building"
    RESULTS = "results"
    UNDEFINED = "undefined"
    REFUSALS = "refusals"
    WIRING = "wiring"
    LIFE_CYCLE = "life-cycle"
    VALIDATION = "validation"
    OUTPUT_SIZE = "output-size"
    DECLARATIONS = "declarations"
    EMULATIONS = "emulations"
    EXAMPLES = "examples"
    WORDING = "wording"
    DOCUMENTATION = "documentation"
    DEAD_STEPS = "dead-steps"

    @property
    def heading(self) -> str:
        return _HEADINGS[self]


@dataclass(frozen=True)
class Rating:
    severity: Severity
    theme: Theme

    @property
    def rank(self) -> tuple[int, int]:
        """Sorts the worst first."""
        return list(Severity).index(self.severity), list(Theme).index(self.theme)


_MEANINGS = {
    Severity.BLOCKER: "No graph can be built or run.",
    Severity.MAJOR: "A valid call is refused, gets a wrong result, or gets no answer.",
    Severity.MINOR: "An invalid call is not refused as it should be, or two parts of the spec disagree.",
    Severity.EDITORIAL: "What an implementation must do is not affected.",
}
_HEADINGS = {
    Theme.BUILDING: "Building a graph",
    Theme.RESULTS: "Wrong shapes, data types and values",
    Theme.UNDEFINED: "Steps that give no answer",
    Theme.REFUSALS: "Valid calls that are refused",
    Theme.WIRING: "What an operator does not record",
    Theme.LIFE_CYCLE: "Contexts, tensors and promises",
    Theme.VALIDATION: "Missing checks",
    Theme.OUTPUT_SIZE: "Outputs that are no valid operands",
    Theme.DECLARATIONS: "IDL and tables",
    Theme.EMULATIONS: "Emulations",
    Theme.EXAMPLES: "Examples",
    Theme.WORDING: "Typos and markup",
    Theme.DOCUMENTATION: "Descriptions",
    Theme.DEAD_STEPS: "Steps without effect",
}
