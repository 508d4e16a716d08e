"""Recognises a finding in another revision, where its lines have moved or its step is reworded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from webnn_generator.errata.targets import digest_of, without_articles
from webnn_generator.specs import Spec
from webnn_generator.syntax.digests import digest
from webnn_spec.check.finding import Finding
from webnn_spec.rendering.steps import plain, step_text

_LONGEST_QUOTE = 400


@dataclass(frozen=True)
class Identity:
    """`place` is an algorithm or a section. `digest` names the step, or else the message."""

    rule: str
    place: str
    digest: str
    operation: str = ""


def identify(spec: Spec, finding: Finding) -> Identity:
    algorithm = spec.corrected.model.by_name.get(finding.algorithm or "")
    step = algorithm.step(finding.step) if algorithm and finding.step else None
    place = (
        without_articles(finding.algorithm) if finding.algorithm else spec.written.section_at(finding.span)
    )
    if step:
        return Identity(finding.rule, place, digest_of(step))
    return Identity(finding.rule, place, digest(finding.message), min(finding.operations, default=""))


def recognise(spec: Spec, findings: Sequence[Finding], earlier: Sequence[Identity]) -> set[int]:
    """The positions of the findings that are in `earlier`, where each entry answers for one.

    An entry that no finding matches exactly is taken for one of its rule and place that was reworded.
    """
    identities = [identify(spec, finding) for finding in findings]
    recognised: set[int] = set()
    unused = Counter(earlier)
    for position, identity in enumerate(identities):
        if unused[identity]:
            unused[identity] -= 1
            recognised.add(position)
    reworded = Counter(replace(identity, digest="") for identity in unused.elements())
    for position, identity in enumerate(identities):
        if position not in recognised and reworded[loose := replace(identity, digest="")]:
            reworded[loose] -= 1
            recognised.add(position)
    return recognised


def quote(spec: Spec, finding: Finding) -> str:
    """The step, or else the first line of what is at fault."""
    if finding.algorithm and finding.step:
        text = plain(spec.text_of(finding.span) or "") or step_text(spec, finding.algorithm, finding.step)
    else:
        text = (spec.text_of(finding.span) or "").partition("\n")[0].strip()
        text = plain(text) if text.startswith(("<", "-", "The ", "To ")) else text
    return text[:_LONGEST_QUOTE] + "..." * (len(text) > _LONGEST_QUOTE)
