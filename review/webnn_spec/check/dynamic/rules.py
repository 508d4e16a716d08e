"""Runs the rules that search for calls."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from webnn_generator.specs import Spec
from webnn_runtime.errors import Place
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.analysis.reuse import Kept, is_worth_keeping, operator_keys
from webnn_spec.check.dynamic import agreement, life_cycle, refusals, stuck, symptoms
from webnn_spec.check.dynamic.operators import examine_method
from webnn_spec.check.dynamic.reach import Seen, unreached
from webnn_spec.check.finding import joined
from webnn_spec.check.request import Examination
from webnn_spec.check.rule import rules_in
from webnn_spec.check.scope import all_operations
from webnn_spec.engine.reference import Kernels, Reference, compile_spec
from webnn_spec.rendering.document import some
from webnn_spec.search.haste import SHARE_OF_BUDGET
from webnn_spec.search.parallel import streamed

RULES = rules_in(stuck, symptoms, refusals, agreement, life_cycle)

_LIFE_CYCLE = "the life cycle"


def check_dynamically(
    spec: Spec,
    operations: Collection[str] | None = None,
    kernels: Kernels = None,
    workers: int = 1,
    base: Spec | None = None,
) -> Examination:
    """`operations` are IDL method names; one that is no operator stands for the life cycle.

    With a `base`, a fault that it has hides no other, and each edited step that no call reaches is a gap.
    """
    subjects = _subjects(spec, operations)
    results = _results(spec, subjects, kernels, workers, base)
    examined = [results[subject][0] for subject in sorted(subjects)]
    lacking: dict[Gap, list[str]] = {}
    for gap in (gap for result in examined for gap in result.gaps):
        lacking.setdefault(replace(gap, operations=()), []).extend(gap.operations)
    findings = (finding for result in examined for finding in result.findings)
    gaps = [replace(gap, operations=tuple(names)) for gap, names in lacking.items()]
    gaps = [_naming_operations(gap) if gap.reason is Reason.UNPROVED else gap for gap in gaps]
    if base:
        # Where a step stops the calls, its own gap says so.
        stopped = {name for gap in gaps if gap.reason is Reason.NO_CALL for name in gap.operations}
        seen = {mark for _, own in results.values() for mark in own}
        gaps += unreached(
            base, spec, seen, set(all_operations(spec) if operations is None else operations) - stopped
        )
    return Examination(
        joined(findings, lambda finding: (finding.rule, finding.location, finding.names)), gaps
    )


def _results(
    spec: Spec, subjects: list[str], kernels: Kernels, workers: int, base: Spec | None
) -> dict[str, tuple[Examination, Seen]]:
    """A search that found nothing is kept, and is not made again until its steps, IDL or table change."""
    budget = str(SHARE_OF_BUDGET.get())
    earlier = Kept(
        "search", operator_keys(spec, subjects, budget) if is_worth_keeping(len(subjects), kernels) else {}
    )
    results = {
        name: (
            Examination(gaps=[Gap(Reason.UNPROVED, message, (name,)) for message in unproved]),
            {(Place(algorithm, step), outcome) for algorithm, step, outcome in seen},
        )
        for name, (unproved, seen) in earlier.values.items()
    }
    missing = [name for name in subjects if name not in results]
    prepare = partial(compile_spec, spec, instrumented=True, kernels=kernels, operators=missing)
    with streamed(prepare, partial(_examine, base), missing, "checking", workers) as searched:
        for name, (found, seen) in zip(missing, searched, strict=True):
            results[name] = found, seen
            if not found.findings and all(gap.reason is Reason.UNPROVED for gap in found.gaps):
                steps = [(place.algorithm, place.step, outcome) for place, outcome in seen]
                earlier.add(name, ([gap.message for gap in found.gaps], steps))
    return results


def _naming_operations(gap: Gap) -> Gap:
    return replace(gap, message=f"{some(gap.operations)}: {gap.message}")


def _subjects(spec: Spec, operations: Collection[str] | None) -> list[str]:
    """Those with the most arguments come first, since they take longest."""
    index, roles = spec.resolved.index, spec.written.roles
    methods = index.operations(roles.builder)
    searched = [*index.operators, *filter(None, (roles.input, roles.constant))]
    wanted = {*searched, _LIFE_CYCLE} if operations is None else set(operations)

    def places(name: str) -> int:
        return sum(len(index.fields(argument.type.name)) or 1 for argument in methods[name][0].arguments)

    others = [_LIFE_CYCLE] if wanted - set(index.operators) else []
    return others + sorted((name for name in searched if name in wanted), key=places, reverse=True)


def _examine(base: Spec | None, reference: Reference, subject: str) -> tuple[Examination, Seen]:
    if subject == _LIFE_CYCLE:
        return life_cycle.examine_life_cycle(reference)
    return examine_method(reference, subject, base)
