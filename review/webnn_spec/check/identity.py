"""Recognises a finding in another revision, where its lines have moved or its step is reworded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from webnn_generator.errata.matching import digest_of, without_articles
from webnn_generator.model.actions import Step
from webnn_generator.parse.clauses import digest
from webnn_spec.check.finding import Finding
from webnn_spec.specs import Spec


@dataclass(frozen=True)
class Identity:
    """`place` is an algorithm or a section. `digest` names the step, or else the message."""

    rule: str
    place: str
    digest: str
    operation: str = ""


def identify(spec: Spec, finding: Finding) -> Identity:
    step = next((step for step in _steps(spec, finding) if step.number == finding.step), None)
    place = without_articles(finding.algorithm) if finding.algorithm else _section_of(spec, finding)
    # Whether a check is proved dead or only found so can depend on its wording.
    rule = "dead-step" if finding.rule == "dead-check" else finding.rule
    if step:
        return Identity(rule, place, digest_of(step))
    return Identity(rule, place, digest(finding.message), min(finding.operations, default=""))


def recognise(spec: Spec, findings: Sequence[Finding], earlier: Sequence[Identity]) -> dict[int, int]:
    """The position in `earlier` of each finding that is there. Each entry answers for one finding."""
    identities = [identify(spec, finding) for finding in findings]
    pairs: dict[int, int] = {}

    def pair_off(is_same: Callable[[int, Identity], bool]) -> None:
        for position in (position for position in range(len(findings)) if position not in pairs):
            free = (n for n, old in enumerate(earlier) if is_same(position, old) and n not in pairs.values())
            if (found := next(free, None)) is not None:
                pairs[position] = found

    def is_reworded(position: int, old: Identity) -> bool:
        new = identities[position]
        if (new.rule, new.place, new.operation) != (old.rule, old.place, old.operation):
            return False
        return old.digest not in map(digest_of, _steps(spec, findings[position]))

    pair_off(lambda position, old: identities[position] == old)
    pair_off(is_reworded)
    return pairs


def _steps(spec: Spec, finding: Finding) -> list[Step]:
    algorithm = spec.corrected.model.by_name.get(finding.algorithm or "")
    return list(algorithm.all_steps()) if algorithm else []


def _section_of(spec: Spec, finding: Finding) -> str:
    span = finding.span
    around = (
        section.id
        for section in spec.written.sections
        if section.span.in_proposal == span.in_proposal
        and section.span.line <= span.line <= section.span.end_line
    )
    return next(around, "")
