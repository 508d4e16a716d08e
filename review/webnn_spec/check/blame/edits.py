"""Finds the one edit that a witness runs into. An edited helper goes wrong in many places."""

from functools import cache, cached_property, partial

from webnn_generator.specs import Spec
from webnn_runtime.errors import Place
from webnn_spec.analysis.footprints import StepName
from webnn_spec.analysis.repairs import made_readable
from webnn_spec.check.blame.places import location_of
from webnn_spec.check.finding import Location
from webnn_spec.check.scope import edited_steps_of
from webnn_spec.engine.cases import Case
from webnn_spec.engine.marks import Marks
from webnn_spec.engine.outcomes import INPUTS
from webnn_spec.engine.programs import methods_in
from webnn_spec.engine.reference import Kernels, compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import judge, outputs_with_values


class Edits:
    def __init__(self, base: Spec, spec: Spec, kernels: Kernels) -> None:
        self._base, self._spec = base, spec
        self._compiled = cache(partial(compile_spec, instrumented=True, kernels=kernels))

    def met_by(self, witness: Case) -> Location | None:
        """None unless the base gives it another outcome. For a removed step, the step that came after it."""
        edited = edited_steps_of(self._base, self._spec, witness["calls"][0].get("method", ""))
        if edited is None or not any(edited):
            return None
        (before, old), (after, new) = (self._run(side, witness) for side in (self._base, self._spec))
        # An edit that only lets its operands be made is not what goes wrong.
        if before is None or before == after:
            return None
        gone, added = old & edited[0], new & edited[1]
        if len(added) == 1 and len(gone) <= 1 and len(edited[0]) <= len(edited[1]):
            return location_of(self._spec.resolved, Place(*added.pop()))
        if len(gone) == 1 and not edited[1]:
            return self._in_place_of(gone.pop(), edited[0])
        return None

    def base_passes(self, witness: Case | None) -> bool:
        """A base that lacks the method throws too."""
        method = witness["calls"][-1].get("method", "") if witness else ""
        if not witness or method not in self._base.resolved.index.operators:
            return False
        return not judge(Runner(compile_spec(self._readable_base, operators=[method]).module), witness)

    @cached_property
    def _readable_base(self) -> Spec:
        return made_readable(self._base)

    def _run(self, side: Spec, witness: Case) -> tuple[object, set[StepName]]:
        """What a witness gives, and the steps that it takes."""
        called = methods_in([witness])
        reference = self._compiled(side, operators=None if called is None else frozenset(called))
        marks = Marks()
        outcome = Runner(reference.module).run(witness, outputs_with_values(witness), marks)
        sites = (reference.sites[number] for number in marks.steps)
        # The reason for being stuck has a step's number, which another edit may have changed.
        result = None if outcome.stage == INPUTS else "stuck" if outcome.is_stuck else outcome.as_json()
        return result, {(site.algorithm, site.step) for site in sites}

    def _in_place_of(self, step: StepName, removed: set[StepName]) -> Location | None:
        name, number = step
        if name not in self._spec.resolved.by_name:
            return None
        before, after = (
            [s.number for s in x.resolved.by_name[name].all_steps()] for x in (self._base, self._spec)
        )
        position = sum((name, earlier) not in removed for earlier in before[: before.index(number)])
        following = after[position:] or after[-1:]
        return location_of(self._spec.resolved, Place(name, following[0])) if following else None
