"""Compares two specs: their models first, and then by proofs and calls, only what can differ."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.idl import Operation
from webnn_generator.syntax.walk import find
from webnn_spec.analysis.callers import effects_on_callers
from webnn_spec.analysis.change import change_of
from webnn_spec.analysis.declarations import changed_declarations, member_paths, outermost
from webnn_spec.analysis.footprints import edited_operations, is_reworded
from webnn_spec.diff.fixes import differences_as_written
from webnn_spec.diff.limits import differences_of_limits
from webnn_spec.diff.methods import MethodComparer
from webnn_spec.diff.operators import OperatorComparer
from webnn_spec.diff.proofs import NO_OPERATOR, decision_on, is_settled, leads_of, proof_of
from webnn_spec.diff.readings import SIZE_LIMIT, read_alike, without_size_limit
from webnn_spec.diff.report import Comparison, Difference, Proof, Report, member_of
from webnn_spec.diff.sides import Edit, Side
from webnn_spec.diff.statuses import statuses
from webnn_spec.engine.reference import Kernels
from webnn_spec.prover.decisions import Decision
from webnn_spec.search.parallel import streamed

Progress = Callable[[int, int, str], None]
Sides = tuple[Side, Side]

_FEW_OPERATIONS = 4
_SECOND_EFFORT = 2


def compare(
    old: Spec,
    new: Spec,
    *,
    only: Sequence[str] = (),
    effort: int = 1,
    kernels: Kernels = None,
    progress: Progress | None = None,
    parallel: bool = False,
) -> Report:
    """`only` names methods. Unless `parallel`, no process or thread is started. Raises `UnusableInput`."""
    change = change_of(old, new)
    before, after = read_alike(change.base, change.head)
    sides = Side("old", before, kernels), Side("new", after, kernels)
    edited = _edited_operations(sides, only)
    operations = [name for name in edited if not only or member_of(name) in only]
    for side in sides:
        side.operators = list(map(member_of, operations))
    work = partial(_compare_operation, effort=effort, is_patient=len(operations) <= _FEW_OPERATIONS)
    comparisons: list[Comparison] = []
    with streamed(
        partial(_as_they_are, sides), work, operations, "comparing", None if parallel else 1
    ) as results:
        for comparison in results:
            comparisons.append(comparison)
            if progress:
                progress(len(comparisons), len(operations), member_of(comparison.operation))
    fixes = (
        found for found in differences_as_written(change) if not only or member_of(found.operation) in only
    )
    comparisons = _with_more(comparisons, [*fixes, *differences_of_limits(sides, only)])
    declarations = changed_declarations(old.written, new.written)
    effects = effects_on_callers(old.written.index, new.written.index) if declarations else []
    wanted = tuple(effect for effect in effects if not only or set(only) & set(effect.methods))
    edits = statuses(change, comparisons, edited)
    prose = tuple(edit for edit in change.edits if edit.kind in ("prose", "script"))
    return Report(tuple(comparisons), declarations, _reach(sides), change.errata, wanted, edits, prose)


def _with_more(comparisons: Iterable[Comparison], differences: Iterable[Difference]) -> list[Comparison]:
    by_operation = {comparison.operation: comparison for comparison in comparisons}
    for found in differences:
        comparison = by_operation.setdefault(found.operation, Comparison(found.operation, calls=1))
        comparison.changes.append(found)
        comparison.proof = Proof("different")
    return list(by_operation.values())


def _as_they_are(sides: Sides) -> Sides:
    return sides


def _edited_operations(sides: Sides, only: Sequence[str]) -> list[str]:
    old, new = (side.footprints.of for side in sides)
    for side in sides:
        roles = side.spec.written.roles
        needed = {"an input": roles.input, "a builder": roles.context, "a context": roles.create_context}
        if missing := [thing for thing, means in needed.items() if not means]:
            raise UnusableInput(
                f"the {side.name} spec has no way to make {missing[0]}, so no call can be made"
            )
    if unknown := set(only) - set(map(member_of, old | new)):
        raise UnusableInput(f"neither spec has a method {min(unknown)!r}")
    return edited_operations(sides[0].spec, sides[1].spec)


def _reach(sides: Sides) -> dict[str, tuple[str, ...]]:
    old, new = (side.footprints for side in sides)
    reach: dict[str, dict[str, None]] = defaultdict(dict)
    for key, algorithm in (old.algorithms | new.algorithms).items():
        if is_reworded(old.outlines.get(key), new.outlines.get(key)):
            footprints = [*new.of.items(), *old.of.items()]
            reach[algorithm.name] |= {name: None for name, found in footprints if key in found.algorithms}
    return {name: tuple(operations) for name, operations in reach.items()}


def _compare_operation(sides: Sides, operation: str, *, effort: int, is_patient: bool) -> Comparison:
    edit = Edit(*sides, operation)
    is_operator = all(
        operation == f"{side.spec.written.roles.builder}.{member_of(operation)}"
        and member_of(operation) in side.spec.resolved.index.operators
        for side in sides
        if operation in side.footprints.of
    )
    decision, comparison = (
        _compare_operator(edit, effort, is_patient)
        if is_operator
        else (NO_OPERATOR, _compare_other(edit, effort))
    )
    return replace(comparison, proof=proof_of(edit, decision, comparison))


def _compare_operator(edit: Edit, effort: int, is_patient: bool) -> tuple[Decision, Comparison]:
    comparer = OperatorComparer(edit)
    decision = decision_on(edit, is_known_to_differ=comparer.differs_plainly())
    edit.leads, edit.is_settled = leads_of(decision), effort == 1 and is_settled(edit, decision)
    comparison = comparer.compare(effort)
    if is_patient and not (comparison.changes or edit.is_settled):
        second = OperatorComparer(edit, seed=1).compare(effort * _SECOND_EFFORT, is_thorough=True)
        comparison = _joined(comparison, second)
    return decision, comparison


def _compare_other(edit: Edit, effort: int) -> Comparison:
    sides, operation = edit.sides, edit.operation
    having = [side for side in sides if operation in side.footprints.of]
    if len(having) == 1:
        kind = "removed" if having[0] is sides[0] else "added"
        change = Difference(operation, kind, causes=edit.causes())
        return Comparison(operation, changes=[change])
    if not any(side.footprints.of[operation].algorithms for side in sides):
        return _compare_members(edit)
    comparison = _compare_method(edit, effort)
    if not comparison.changes and _is_size_test_edited(edit):
        old, new = (Side(side.name, without_size_limit(side.spec), side.kernels, ()) for side in sides)
        return _joined(comparison, _compare_method(Edit(old, new, operation), effort))
    return comparison


def _compare_method(edit: Edit, effort: int) -> Comparison:
    """The search can call input() and constant() too, and shrinks its witnesses."""
    roles = edit.sides[1].spec.written.roles
    by_programs = MethodComparer(edit).compare()
    if edit.operation not in (f"{roles.builder}.{roles.input}", f"{roles.builder}.{roles.constant}"):
        return by_programs
    by_cases = OperatorComparer(edit).compare(effort)
    shown = {change.kind for change in by_cases.changes}
    by_programs.changes = [change for change in by_programs.changes if change.kind not in shown]
    return _joined(by_cases, by_programs)


def _compare_members(edit: Edit) -> Comparison:
    """For a method without steps, such as opSupportLimits(), only the form of the result is the text's."""
    interface, _, name = edit.operation.partition(".")
    paths = []
    for index in (side.spec.resolved.index for side in edit.sides):
        methods: list[Operation] = index.operations(interface).get(name, [])
        paths.append(
            dict.fromkeys(path for method in methods for path in member_paths(method.returns, index))
        )
    gone, added = (
        outermost(path for path in own if path not in other) for own, other in (paths, paths[::-1])
    )
    if not (gone or added):
        return Comparison(edit.operation, obstacles={"the text has no steps for it"})
    causes = edit.causes()
    change = Difference(
        edit.operation, "members", f"{name}()", old={"members": gone}, new={"members": added}, causes=causes
    )
    return Comparison(edit.operation, changes=[change])


def _is_size_test_edited(edit: Edit) -> bool:
    return any(
        host.primitive == SIZE_LIMIT
        for side, edited in zip(edit.sides, edit.steps, strict=True)
        for algorithm, _ in edited
        for host in find(side.spec.resolved.by_name[algorithm].steps, x.Host)
    )


def _joined(first: Comparison, second: Comparison) -> Comparison:
    changes, obstacles = first.changes + second.changes, first.obstacles | second.obstacles
    reached = first.reached[0] | second.reached[0], first.reached[1] | second.reached[1]
    return Comparison(first.operation, first.calls + second.calls, changes, obstacles, reached=reached)
