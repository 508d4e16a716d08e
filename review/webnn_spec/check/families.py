"""Runs the families of rules. Some are imported late, since a browser has no processes and no QuickJS."""

from collections.abc import Collection

from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check import static
from webnn_spec.check.causes import merged
from webnn_spec.check.completeness import UNDESCRIBED, undescribed
from webnn_spec.check.dead_steps import dead_steps
from webnn_spec.check.finding import Finding
from webnn_spec.check.request import Request
from webnn_spec.prover.decisions import NO_SOLVER
from webnn_spec.prover.smt import is_available

FAMILIES = ("static", "dynamic", "scripts")
RETURNED_DEFECT = "returned-defect"


def examine(request: Request, focus: Collection[str] | None, families: Collection[str]) -> list[Finding]:
    """The static rules may leave out what affects no operation in `focus`."""
    read: list[Finding] = []
    if "static" in families:
        read += [*static.check_statically(request.spec, focus), *undescribed(request.spec)]
        read += _proved_dead(request, read)
    run: list[Finding] = []
    if "dynamic" in families and request.operations:
        run += _search(request)
    if "scripts" in families and request.operations:
        from webnn_spec.check import scripts

        run += scripts.find_defects(request)
    return merged(read, run)


def rules_by_family() -> dict[str, dict[str, str]]:
    """The description of each rule, by its id."""
    from webnn_spec.check import scripts
    from webnn_spec.check.dynamic import rules

    on_base = {RETURNED_DEFECT: "A change brings back the defect of an erratum."}
    read = static.RULES | {
        UNDESCRIBED: "An operator is not listed, or an argument or a member is not described."
    }
    return {"static": read, "dynamic": rules.RULES, "scripts": scripts.RULES, "base": on_base}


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
        request.spec, request.operations, request.kernels, request.workers, request.earlier
    )
    for gap in result.gaps:
        request.observer.not_examined(gap)
    return result.findings
