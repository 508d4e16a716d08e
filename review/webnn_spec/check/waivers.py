"""Sets apart the findings that the spec's repository has waived, and finds the waivers that are stale."""

from collections.abc import Collection, Sequence

from webnn_generator.errata.targets import without_articles
from webnn_generator.specs import Spec
from webnn_spec.check.families import RETURNED_DEFECT, rules_by_family
from webnn_spec.check.finding import Finding
from webnn_spec.check.identity import identify
from webnn_spec.check.scope import operations_reaching
from webnn_spec.settings import Waiver


def waiver_for(spec: Spec, finding: Finding, waivers: Sequence[Waiver]) -> Waiver | None:
    return next((waiver for waiver in waivers if _accepts(waiver, spec, finding)), None)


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
    unused = [waiver for waiver in waivers if not any(_accepts(waiver, spec, f) for f in findings)]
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
        # A defect that an erratum would correct may also be reported by the rule that sees it.
        (
            waiver.rule in (identity.rule, finding.rule)
            or (waiver.rule == RETURNED_DEFECT.id and bool(waiver.digest))
        )
        and waiver.place == identity.place
        and waiver.digest in ("", identity.digest)
        and waiver.operation in ("", *finding.operations)
    )


def _operations_at(spec: Spec, waiver: Waiver) -> set[str]:
    model = spec.resolved
    names = [a.name for a in model.algorithms if waiver.place in (without_articles(a.name), a.section)]
    functions = (
        name for script in model.scripts if script.section == waiver.place for name in script.functions
    )
    return {*operations_reaching(spec, names), *functions}
