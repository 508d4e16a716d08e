"""Sets what was reached against what there is to reach."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from webnn_generator.core.nodes import Expr
from webnn_spec.analysis.coverage.points import Hit, Kind, Point, points_of
from webnn_spec.analysis.coverage.reasons import Reason, read_reasons
from webnn_spec.analysis.proofs import dead_branches
from webnn_spec.engine.reference import Reference
from webnn_spec.prover.branches import tests_in


@dataclass(frozen=True)
class Tally:
    covered: int
    total: int

    def __str__(self) -> str:
        share = f" ({self.covered * 1000 // self.total / 10}%)" if self.total else ""
        return f"{self.covered} of {self.total}{share}"


class Coverage:
    """Of the steps of `operators` and their helpers.

    A branch that only an implementation's own limit can take is in `open`, and not in `points`.
    """

    def __init__(self, reference: Reference, hits: Set[Hit], operators: Sequence[str]) -> None:
        self.spec, self.hits = reference.spec, hits
        self._reasons = read_reasons(__package__, "unreached.toml", reference.spec)
        self._operators, self._sites = operators, reference.sites
        self.points: list[Point] = []
        self.open: list[Point] = []
        for point in points_of(reference, operators):
            reason = self._listed(point)
            (self.open if reason and reason.is_open else self.points).append(point)

    def reason(self, point: Point) -> Reason | None:
        """Why no case can take a branch, if that is proved or listed."""
        if point.kind != "branch":
            return None
        return self._proved.get(
            (point.algorithm, point.step, self._sites[point.hit[0]].core, point.outcome)
        ) or self._listed(point)

    @cached_property
    def _proved(self) -> dict[tuple[str, str, Expr, bool], Reason]:
        """Two tests of one step that read alike are left out, since a point does not tell them apart."""
        found = {}
        for dead in dead_branches(self.spec, self._operators):
            place, tests = dead.branch.place, tests_in(self.spec.core.functions[dead.branch.place.algorithm])
            own = tests[dead.branch.position]
            if sum((one.step, one.test) == (own.step, own.test) for one in tests) == 1:
                reason = Reason(f"{dead.reason[0].upper()}{dead.reason[1:]}.", is_open=False)
                found[place.algorithm, place.step, own.test, dead.branch.outcome] = reason
        return found

    def _listed(self, point: Point) -> Reason | None:
        key = (point.algorithm, point.step, str(point.outcome).lower())
        return self._reasons.get(key) if point.kind == "branch" else None

    def tally(self, kind: Kind, algorithms: Set[str] | None = None) -> Tally:
        points = [
            p for p in self.points if p.kind == kind and (algorithms is None or p.algorithm in algorithms)
        ]
        return Tally(sum(point.hit in self.hits for point in points), len(points))

    def missed(self) -> list[Point]:
        return [point for point in self.points if point.hit not in self.hits]
