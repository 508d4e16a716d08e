"""The edited steps that the search did not reach, such as those behind a slot that no call sets."""

from collections.abc import Iterator

from webnn_generator.core import nodes as n
from webnn_generator.specs import Spec
from webnn_generator.syntax.walk import find
from webnn_runtime.errors import Place
from webnn_spec.analysis.edits import edits_between
from webnn_spec.analysis.gaps import Gap, Reason
from webnn_spec.check.places import location_of
from webnn_spec.check.scope import operations_reaching
from webnn_spec.engine.reference import Reference
from webnn_spec.search.corpus import Exploration

# A step that was started (None), or a way in which its condition came out.
Seen = set[tuple[Place, bool | None]]


def seen_in(reference: Reference, found: Exploration) -> Seen:
    marks = (*found.outcomes, *((site, None) for site in found.steps))
    sites = ((reference.sites[number], outcome) for number, outcome in marks)
    return {(Place(s.algorithm, s.step), outcome) for s, outcome in sites if s.kind in ("step", "branch")}


def unreached(base: Spec, head: Spec, seen: Seen, searched: set[str]) -> Iterator[Gap]:
    """Only where every operation that can come to a step was `searched`."""
    spans = {edit.new.span for edit in edits_between(base, head) if edit.kind == "step" and edit.new}
    for algorithm in head.resolved.algorithms:
        edited = [step.number for step in algorithm.all_steps() if step.span in spans and not step.erratum]
        operations = operations_reaching(head, [algorithm.name]) if edited else []
        if not operations or not searched.issuperset(operations):
            continue
        function, missed = head.core.functions[algorithm.name], list[str]()
        for place in (Place(algorithm.name, number) for number in edited):
            ways = {way for way in (True, False) if (place, way) in seen}
            if any(place.step.startswith(f"{number}.") for number in missed):
                continue
            if (place, None) not in seen and any(one.step == place.step for one in function.all(n.Begin)):
                message = f"no call of the search reached {place}, so it was not examined"
            elif len(ways) == 1 and (
                slots := _slots_tested(function, place.step, head.resolved.roles.descriptor)
            ):
                message = (
                    f"no call of the search made the condition of {place} {str(not ways.pop()).lower()}, "
                    f"so that case was not examined; it depends on {' and '.join(slots)}"
                )
            else:
                continue
            missed.append(place.step)
            yield Gap(Reason.NO_CALL, message, tuple(operations), **vars(location_of(head.resolved, place)))


def _slots_tested(function: n.Function, step: str, descriptor: str) -> list[str]:
    """Directly, or through a variable. The search does choose what a descriptor holds."""
    tests = tuple(one.test for one in function.all(n.If) if one.step == step)
    names = {variable.name for variable in find(tests, n.Variable)}
    sources = (
        value for name, value in function.flows if name in names and isinstance(value, n.Field | n.Index)
    )
    fields = find((*tests, *sources), n.Field)
    return sorted({f"[[{one.name}]]" for one in fields if one.role == "slot" and one.type.name != descriptor})
