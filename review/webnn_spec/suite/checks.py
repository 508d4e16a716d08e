"""Which check refuses a call, and whether it is the only one that would."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from webnn_generator.core import nodes as n
from webnn_runtime.errors import Place
from webnn_spec.analysis.mutation.changes import FALSE
from webnn_spec.analysis.mutation.mutants import with_node
from webnn_spec.analysis.mutation.recompiled import Patch
from webnn_spec.engine.reference import Reference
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
        deciding: dict[tuple[str, str], list[n.Expr]] = defaultdict(list)
        for position, site in enumerate(reference.sites):
            if site.kind == "branch":
                deciding[site.algorithm, site.step] += _single(site.core)
            if site.kind in ("branch", "condition") and site.core in deciding[site.algorithm, site.step]:
                self._sites[site.algorithm, site.step].append(position)

    def check_of(self, trial: Trial) -> Check:
        """Evaluation stops at the condition that decides, so that is the last one to hold."""
        covered = trial.covered
        last = trial.stack[-1]
        holding = [s for s in self._sites[last.algorithm, last.step] if (s, True) in covered]
        return Check(trial.stack, holding[-1] if holding else None)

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
        function = self._reference.spec.core.functions[site.algorithm]
        return Patch(self._reference, with_node(function, site.core, FALSE))


def _single(condition: n.Expr) -> Iterator[n.Expr]:
    match condition:
        case n.Primitive(n.Op.AND | n.Op.OR, parts) if all(part.source for part in parts):
            for part in parts:
                yield from _single(part)
        case _:
            yield condition
