"""Runs the families of rules. Some are imported late, since a browser has no processes and no QuickJS."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from webnn_generator.ratings import Severity, Theme
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check import static
from webnn_spec.check.completeness import UNDESCRIBED, undescribed
from webnn_spec.check.dead_steps import dead_steps
from webnn_spec.check.finding import by_place, joined
from webnn_spec.check.request import Examination, Request
from webnn_spec.check.rule import Rule
from webnn_spec.prover.decisions import NO_SOLVER
from webnn_spec.prover.smt import is_available
from webnn_spec.search.parallel import under_way

FAMILIES = ("static", "dynamic", "scripts")
RETURNED_DEFECT = Rule(
    "returned-defect",
    Severity.MAJOR,
    Theme.UNDEFINED,
    "A change brings in a defect that an erratum would correct in silence.",
    "This needs `--base`. The finding has the erratum's severity.",
)


def examine(request: Request, focus: Collection[str] | None, families: Collection[str]) -> Examination:
    """The static rules may leave out what affects no operation in `focus`."""
    asked = [one for one in FAMILIES if one in families and (one == "static" or request.operations)]
    # The search of one operation needs one core, so the other families run meanwhile.
    is_lone = "dynamic" in asked and len(request.operations) == 1 and request.workers > 1
    aside = [family for family in asked if is_lone and family != "dynamic"]
    with under_way(
        partial(replace, request, workers=1), partial(_family, focus), aside, len(aside)
    ) as others:
        found = {family: _family(focus, request, family) for family in asked if family not in aside}
        found |= zip(aside, others, strict=True)
    findings = sorted((finding for family in asked for finding in found[family].findings), key=by_place)
    return Examination(findings, [gap for family in asked for gap in found[family].gaps])


def _family(focus: Collection[str] | None, request: Request, family: str) -> Examination:
    if family == "dynamic":
        from webnn_spec.check.dynamic.rules import check_dynamically

        return check_dynamically(
            request.spec, request.operations, request.kernels, request.workers, request.base
        )
    if family == "scripts":
        from webnn_spec.check.scripts import find_defects

        return find_defects(request)
    read = [*static.check_statically(request.spec, focus), *undescribed(request.spec)]
    read = joined(read, lambda finding: replace(finding, operations=()))
    # A step at which another rule has found something needs no second finding.
    taken = {(finding.algorithm, finding.step) for finding in read}
    dead = [finding for finding in dead_steps(request) if (finding.algorithm, finding.step) not in taken]
    unproved = Gap(Reason.UNPROVED, f"{NO_SOLVER}, so the search ran alone, without proofs")
    return Examination(read + dead, [] if is_available() else [unproved])


def rules_by_family() -> dict[str, dict[str, Rule]]:
    from webnn_spec.check import scripts
    from webnn_spec.check.dynamic import rules

    read = static.RULES | {UNDESCRIBED.id: UNDESCRIBED}
    return {
        "static": read,
        "dynamic": rules.RULES,
        "scripts": scripts.RULES,
        "base": {RETURNED_DEFECT.id: RETURNED_DEFECT},
    }
