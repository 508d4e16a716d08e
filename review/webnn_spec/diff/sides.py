"""One of the two specs, compiled, and what the two together say about the causes of a difference."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from webnn_generator.core.sites import Site
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.walk import find
from webnn_runtime import errors
from webnn_spec.analysis.declarations import Line, cell_lines
from webnn_spec.analysis.footprints import Footprints, StepName, edited_steps, footprints_of
from webnn_spec.analysis.repairs import Repaired
from webnn_spec.diff.report import Cause, SideName, member_of
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.rendering.steps import written_text
from webnn_spec.search.calls import Call

_MOST_CAUSES = 4


def is_unread(outcome: Outcome) -> bool:
    """Whether a call ended at a phrase that was not understood, which says nothing about the text."""
    is_mistake = outcome.subject in (("undefined-name",), ("arity",))
    return outcome.cause is errors.Cause.UNPARSED or (
        outcome.cause is errors.Cause.UNRESOLVED and not is_mistake
    )


@dataclass
class Side:
    name: SideName
    spec: Repaired
    kernels: Kernels = None
    operators: Collection[str] | None = None  # those to compile

    @cached_property
    def footprints(self) -> Footprints:
        return footprints_of(self.spec)

    @cached_property
    def reference(self) -> Reference:
        return compile_spec(self.spec, instrumented=True, kernels=self.kernels, operators=self.operators)

    def place_of(self, outcome: Outcome) -> str:
        """The innermost step under way, other than a definition of one sentence, which many steps share."""
        algorithms = self.spec.resolved.by_name
        steps = [place for place in outcome.stack if place.step]
        chosen = steps[:1] + [place for place in steps if len(algorithms[place.algorithm].steps) > 1]
        place = (steps if is_unread(outcome) else chosen)[-1] if steps else None
        cause = self.step_cause((place.algorithm, place.step)) if place else None
        return cause.place if cause else outcome.reason

    def steps_run(self, sites: Iterable[int]) -> list[StepName]:
        return [(site.algorithm, site.step) for site in (self.reference.sites[n] for n in sorted(sites))]

    def step_cause(self, name: StepName) -> Cause | None:
        algorithm, number = name
        if (step := self.spec.resolved.by_name[algorithm].step(number)) is None:
            return None
        text = written_text(self.spec, algorithm, number)
        return Cause(self.name, self.spec.file_of(step.span), step.span.line, text, algorithm, number)

    def line_cause(self, name: str, line: Line) -> Cause:
        return Cause(self.name, self.spec.file_of(line.span), line.span.line, f"{name}: {line.text}")


class Edit:
    """What differs between the two sides for one operation.

    `leads` are calls that the prover has found. If it `is_settled`, there is nothing left to search for.
    """

    def __init__(self, old: Side, new: Side, operation: str) -> None:
        self.sides, self.operation = (old, new), operation
        self.steps = edited_steps(old.footprints, new.footprints, operation)
        self.leads: Sequence[Call] = ()
        self.is_settled = False

    @cached_property
    def sites(self) -> list[dict[int, Site]]:
        """Those of each side's edited steps, by number."""
        return [
            {n: site for n, site in enumerate(side.reference.sites) if (site.algorithm, site.step) in edited}
            for side, edited in zip(self.sides, self.steps, strict=True)
        ]

    def deciding_step(self, outcomes: Iterable[Outcome]) -> StepName | None:
        """The innermost edited step that was under way when either side gave up."""
        for outcome, edited in zip(outcomes, self.steps, strict=True):
            for place in reversed(outcome.stack):
                if (place.algorithm, place.step) in edited:
                    return place.algorithm, place.step
        return None

    def causes(
        self, outcomes: Sequence[Outcome] = (Outcome(),) * 2, sites: Iterable[Iterable[int]] = ((), ())
    ) -> tuple[Cause, ...]:
        """For each side: the edited declarations, the edited steps that ran, and the step that gave up."""
        causes: list[Cause | None] = []
        deciding = self.deciding_step(outcomes)
        for side, edited, outcome, run in zip(self.sides, self.steps, outcomes, sites, strict=True):
            names = [name for name in side.steps_run(run) if name in edited]
            stack = [(place.algorithm, place.step) for place in outcome.stack if place.step]
            names = [deciding] if deciding and deciding in stack else names[-_MOST_CAUSES:]
            causes += self._edited_cells(side, names) + ([] if deciding else self.edited_idl(side))
            causes += map(side.step_cause, dict.fromkeys(names + stack[-1:]))
        return tuple(filter(None, causes))

    def assumptions(self, sites: Iterable[Iterable[int]]) -> tuple[str, ...]:
        found = (
            repair.kind
            for side, run in zip(self.sides, sites, strict=True)
            for name in side.steps_run(run)
            for repair in side.spec.repairs
            if (repair.place.algorithm, repair.place.step) == name
        )
        return tuple(dict.fromkeys(found))

    def _other(self, side: Side) -> Side:
        return self.sides[side is self.sides[0]]

    def edited_idl(self, side: Side) -> list[Cause]:
        own, other = (found.footprints.of.get(self.operation) for found in (side, self._other(side)))
        edited = (
            [item for item in own.idl.items() if not other or item not in other.idl.items()] if own else []
        )
        edited = [item for item in edited if other or item[0] == self.operation]
        return [side.line_cause(*item) for item in edited[:_MOST_CAUSES]]

    def _edited_cells(self, side: Side, names: list[StepName]) -> list[Cause]:
        steps = tuple(side.spec.resolved.by_name[algorithm].step(number) for algorithm, number in names)
        read = [(member_of(self.operation), limit.row, limit.column) for limit in find(steps, x.Allowed)]
        own, other = (cell_lines(found.spec.resolved) if read else {} for found in (side, self._other(side)))
        return [
            side.line_cause(f"{cell[2]} of {cell[1]} in {cell[0]}", own[cell])
            for cell in dict.fromkeys(read)
            if cell in own and own[cell] != other.get(cell)
        ]
