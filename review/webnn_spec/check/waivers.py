"""Sets apart the findings that the spec's repository has waived, and finds the waivers that are stale."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from webnn_generator.errata.targets import without_articles
from webnn_generator.specs import Spec
from webnn_spec.check.families import RETURNED_DEFECT, rules_by_family
from webnn_spec.check.finding import Finding
from webnn_spec.check.identity import identify
from webnn_spec.check.scope import operations_reaching
from webnn_spec.settings import Waiver

# The rule under which release 0.1.0 reported some of these findings.
_FORMER_RULES = {"beyond-table": "table-mismatch", "not-computable": "table-mismatch"}


def waivers_of(
    spec: Spec, findings: Sequence[Finding], waivers: Sequence[Waiver]
) -> list[tuple[Finding, Waiver]]:
    """Each finding with each waiver for it. One that names no finding may name an earlier form of one."""
    pairs = []
    for waiver in waivers:
        named = [finding for finding in findings if _accepts(waiver, spec, finding)]
        if not any(_accepts(waiver, spec, one) for f in findings for one in (f, *f.consequences)):
            named = [finding for finding in findings if _accepted_once(waiver, spec, finding)]
        # What the search shows of one edit is one defect, under whichever rule.
        named += [f for f in findings if f.causes and any(_accepts(waiver, spec, c) for c in f.consequences)]
        pairs += [(finding, waiver) for finding in named]
    return pairs


def stale_waivers(
    spec: Spec,
    waivers: Sequence[Waiver],
    findings: Sequence[Finding],
    *,
    read: Collection[str] | None,
    run: Collection[str],
) -> list[Waiver]:
    """Those that accept no finding, although their rule was applied to their place.

    The static rules were applied to the operations in `read` (None is all), and every rule to those in `run`.
    """
    used = [waiver for _, waiver in waivers_of(spec, findings, waivers)]
    unused = [waiver for waiver in waivers if waiver not in used]
    if not unused:
        return []
    families = rules_by_family()
    # The prover looks for dead steps only in the operators that are searched.
    needs_run = {"dead-step", *(rule for name in families if name != "static" for rule in families[name])}

    def was_examined(waiver: Waiver) -> bool:
        operations = _operations_at(spec, waiver)
        if waiver.rule in needs_run and operations:
            return operations <= {*run}
        return read is None or (bool(operations) and operations <= {*read})

    return list(filter(was_examined, unused))


def _accepts(waiver: Waiver, spec: Spec, finding: Finding) -> bool:
    identity = identify(spec, finding)
    return (
        waiver.rule == finding.rule
        and waiver.place == identity.place
        and waiver.digest in ("", identity.digest)
        and waiver.operation in ("", *finding.operations)
    )


def _accepted_once(waiver: Waiver, spec: Spec, finding: Finding) -> bool:
    """Whether an earlier release had this defect under another rule, or at another of its steps."""
    if waiver.rule == RETURNED_DEFECT.id:
        return bool(waiver.digest) and _accepts(replace(waiver, rule=finding.rule), spec, finding)
    for one in (finding, *finding.consequences):
        if waiver.rule == _FORMER_RULES.get(one.rule) and waiver.operation in one.operations:
            return waiver.place == spec.written.section_at(one.span)
    places = (*finding.related, *finding.causes) if finding.causes else ()
    return any(_accepts(waiver, spec, replace(finding, **vars(place))) for place in places)


def _operations_at(spec: Spec, waiver: Waiver) -> set[str]:
    model = spec.resolved
    names = [a.name for a in model.algorithms if waiver.place in (without_articles(a.name), a.section)]
    functions = (
        name for script in model.scripts if script.section == waiver.place for name in script.functions
    )
    return {*operations_reaching(spec, names), *functions}
