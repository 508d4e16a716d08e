"""Runs the families of rules. Some are imported late, since a browser has no processes and no QuickJS."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from webnn_generator.ratings import Severity, Theme
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check import static
from webnn_spec.check.completeness import UNDESCRIBED, undescribed
from webnn_spec.check.dead_steps import dead_steps
from webnn_spec.check.finding import Finding, by_place, joined
from webnn_spec.check.request import Gaps, Observer, Request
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


def examine(request: Request, focus: Collection[str] | None, families: Collection[str]) -> list[Finding]:
    """The static rules may leave out what affects no operation in `focus`."""
    asked = [one for one in FAMILIES if one in families and (one == "static" or request.operations)]
    # The search of one operation needs one core, so the other families run meanwhile.
    is_lone = "dynamic" in asked and len(request.operations) == 1 and request.workers > 1
    aside = [family for family in asked if is_lone and family != "dynamic"]
    prepare = partial(replace, replace(request, observer=Observer()), workers=1)
    with under_way(prepare, partial(_aside, focus), aside, len(aside)) as results:
        found = {family: _family(request, focus, family) for family in asked if family not in aside}
        for family, (findings, gaps) in zip(aside, results, strict=True):
            found[family] = findings
            for gap in gaps:
                request.observer.not_examined(gap)
    return sorted((finding for family in asked for finding in found[family]), key=by_place)


def _family(request: Request, focus: Collection[str] | None, family: str) -> list[Finding]:
    if family == "static":
        read = [*static.check_statically(request.spec, focus), *undescribed(request.spec)]
        read = joined(read, lambda finding: replace(finding, operations=()))
        return read + _proved_dead(request, read)
    if family == "dynamic":
        return _search(request)
    from webnn_spec.check import scripts

    return scripts.find_defects(request)


def _aside(focus: Collection[str] | None, request: Request, family: str) -> tuple[list[Finding], list[Gap]]:
    gaps = Gaps(Observer())
    return _family(replace(request, observer=gaps), focus, family), gaps.met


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


def _proved_dead(request: Request, read: list[Finding]) -> list[Finding]:
    """A step at which another rule has found something needs no second finding."""
    if not is_available():
        request.observer.not_examined(
            Gap(Reason.UNPROVED, f"{NO_SOLVER}, so the search ran alone, without proofs")
        )
    taken = {(finding.algorithm, finding.step) for finding in read}
    return [finding for finding in dead_steps(request) if (finding.algorithm, finding.step) not in taken]


def _search(request: Request) -> list[Finding]:
    from webnn_spec.check.dynamic.rules import check_dynamically

    result = check_dynamically(
        request.spec, request.operations, request.kernels, request.workers, request.base
    )
    for gap in result.gaps:
        request.observer.not_examined(gap)
    return result.findings
