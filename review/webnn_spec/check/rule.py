"""A kind of defect. Declare it beside the code that finds it: the manual lists the rules from these."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

from webnn_generator.ratings import Rating, Severity, Theme
from webnn_spec.check.finding import Finding, Location


@dataclass(frozen=True)
class Rule:
    """`summary` is one sentence of plain text. `details` goes on from it, in Markdown."""

    id: str
    severity: Severity
    theme: Theme
    summary: str
    details: str = ""

    def at(self, location: Location, message: str, **fields: Any) -> Finding:
        """`fields` are those of a finding, which may have another `rating` than the rule."""
        fields["rating"] = fields.get("rating") or Rating(self.severity, self.theme)
        return Finding(self.id, message, **vars(location), **fields)


def rules_in(*modules: ModuleType) -> dict[str, Rule]:
    return {rule.id: rule for module in modules for rule in vars(module).values() if isinstance(rule, Rule)}
