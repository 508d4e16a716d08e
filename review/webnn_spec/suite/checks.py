"""Which check refuses a call, and whether it is the only one that would."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from webnn_generator.model import expressions as x
from webnn_runtime.errors import Place
from webnn_spec.loading import Reference
from webnn_spec.mutation.mutants import substituted
from webnn_spec.mutation.patching import Patch
from webnn_spec.search.calls import Call, Path
from webnn_spec.search.repairing import repair
from webnn_spec.search.trials import Caller, Trial

_PATIENCE = 20


@dataclass(frozen=True)
class Check:
    """`site` is the single condition that decides; without one, Web IDL's conversion has refused the call."""

    stack: tuple[Place, ...]
    site: int | None


class Checks:
    def __init__(self, reference: Reference, caller: Caller) -> None:
        self._reference, self._caller = reference, caller
        self._waiver = cache(self._new_waiver)
        self._sites: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
        by_node = {id(s.node): n for n, s in enumerate(reference.sites) if s.kind in ("branch", "condition")}
        for site in reference.sites:
            if site.kind == "branch":
                self._sites[site.algorithm, site.step] += [by_node[id(n)] for n in _single(site.node)]

    def check_of(self, trial: Trial) -> Check:
        """For a rejected call. Evaluation stops at the condition that decides, so that is the last to hold."""
        assert trial.error
        covered = trial.covered
        holding = [s for s in self._sites[trial.error.algorithm, trial.error.step] if (s, True) in covered]
        return Check(trial.error.stack, holding[-1] if holding else None)

    def trips_alone(self, call: Call, check: Check) -> bool:
        """Whether nothing else would refuse the call if this condition were gone."""
        if check.site is None:
            return True
        with self._waiver(check.site).applied():
            return not self._caller.attempt(call).is_rejected

    def isolated(self, call: Call, check: Check, keep: Path | None) -> Call:
        """The call, repaired as far as can be for every check but this one."""
        if check.site is None:
            return call
        with self._waiver(check.site).applied():
            return repair(self._caller.attempt, call, keep, _PATIENCE).call

    def _new_waiver(self, position: int) -> Patch:
        site = self._reference.sites[position]
        algorithm = self._reference.spec.resolved.by_name[site.algorithm]
        return Patch(self._reference, substituted(algorithm, site.node, x.Constant("false")))


def _single(condition: x.Expr) -> Iterator[x.Expr]:
    if isinstance(condition, x.Logical):
        for part in condition.conditions:
            yield from _single(part)
    else:
        yield condition
