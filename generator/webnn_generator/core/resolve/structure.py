"""Gives steps the regular structure that the emitter needs, and marks what has none.

Afterwards a switch is a chain of `If`, every `Otherwise` follows an `If`, and a step's substeps run at
its one `Substeps` (or are the body of its `Enqueue` or `AbortWhen`).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from webnn_generator.problems import MAX_BRANCH_DEPTH, MAX_LOOP_DEPTH
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.actions import Action, Step
from webnn_generator.syntax.walk import holds, kinds_in, map_children, walk

_LOOPS = (a.ForEach, a.ForEachInstance, a.While)
_WITH_BODY = (a.If, a.Otherwise, *_LOOPS)
_BLOCKS = (a.If, a.Otherwise, a.ForEachInstance, a.Enqueue, a.AbortWhen, x.Closure)
_PLACES_OF_SUBSTEPS = (a.Substeps, a.Enqueue, a.AbortWhen)


@dataclass(frozen=True)
class _Nesting:
    """Python limits both. Each "Otherwise, if" of a chain stands one branch deeper than the one before."""

    branches: int = 0
    loops: int = 0

    def inside(self, step: Step, following: Step | None) -> "_Nesting":
        kinds = kinds_in(step)
        # A step whose outcome is asked about runs in a block, as a loop does.
        attempts = kinds.count(x.Outcome) + bool(following and holds(following, x.Outcome))
        loops = attempts + sum(map(kinds.count, _LOOPS))
        return _Nesting(self.branches + loops + sum(map(kinds.count, _BLOCKS)), self.loops + loops)

    def problem(self) -> str:
        if self.loops > MAX_LOOP_DEPTH:
            return f"loops are nested deeper than the limit of {MAX_LOOP_DEPTH}"
        return f"branches are nested deeper than the limit of {MAX_BRANCH_DEPTH}" * (
            self.branches > MAX_BRANCH_DEPTH
        )


_UNNESTED = _Nesting()


def misplaced(message: str) -> a.Perform:
    return a.Perform(x.Invalid("structure", message))


def regularise(steps: Sequence[Step], in_loop: bool = False, outer: _Nesting = _UNNESTED) -> tuple[Step, ...]:
    result = []
    previous: Action | None = None
    nesting = outer
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        nesting = nesting if isinstance(step.clause[0], a.Otherwise) else outer
        inner = nesting.inside(step, following)
        nesting = replace(nesting, branches=nesting.branches + kinds_in(step).count(a.Otherwise))
        if problem := inner.problem():
            step = replace(step, clause=(misplaced(problem),), substeps=())
        substeps = step.substeps
        if isinstance(step.clause[-1], a.Switch):
            substeps = _arms(step.clause[-1], substeps)
        clause = []
        for action in (
            _with_substeps(step.clause, bool(substeps))
            if substeps or holds(step, *_PLACES_OF_SUBSTEPS)
            else step.clause
        ):
            if isinstance(action, a.Otherwise) and not _opens_branch(previous):
                action = misplaced('"Otherwise" follows no "If"')
            previous = _jumps(action, in_loop) if holds(step, a.Jump, a.Case) else action
            clause.append(previous)
        is_deferred, is_loop = holds(step, x.Closure, a.Enqueue), holds(step, *_LOOPS)
        substeps = regularise(substeps, not is_deferred and (in_loop or is_loop), inner)
        is_same = not step.substeps and tuple(clause) == step.clause
        result.append(step if is_same else replace(step, clause=tuple(clause), substeps=substeps))
    return tuple(result)


def _opens_branch(action: Action | None) -> bool:
    if isinstance(action, a.Otherwise):
        return len(action.body) == 1 and isinstance(action.body[0], a.If)
    return isinstance(action, a.If | a.Unparsed)


def _with_substeps(clause: tuple[Action, ...], has_substeps: bool) -> tuple[Action, ...]:
    places = sum(isinstance(node, _PLACES_OF_SUBSTEPS) for node in walk(clause))
    if places > 1:
        return (misplaced("two parts of this step claim its substeps"),)
    if places and not has_substeps:

        def missing(node: Any) -> Any:
            is_place = isinstance(node, _PLACES_OF_SUBSTEPS)
            return (
                misplaced("this step announces substeps and has none")
                if is_place
                else map_children(node, missing)
            )

        return tuple(map(missing, clause))
    if places or not has_substeps or isinstance(clause[-1], a.Unparsed):
        return clause
    last = clause[-1]
    if isinstance(last, _WITH_BODY):
        return (*clause[:-1], replace(last, body=_with_substeps(last.body, True)))
    return (*clause, a.Substeps())


def _jumps(node: Any, in_loop: bool) -> Any:
    match node:
        case a.Jump("break" | "continue" as kind) if not in_loop:
            return misplaced(f'"{kind}" stands in no loop')
        case a.Case():
            return misplaced("this arm stands in no switch")
    return map_children(
        node,
        lambda child: _jumps(
            child, isinstance(node, _LOOPS) or (in_loop and not isinstance(node, x.Closure))
        ),
    )


def _arms(switch: a.Switch, arms: Sequence[Step]) -> tuple[Step, ...]:
    chain: list[Step] = []
    tests: list[x.Expr] = []
    for arm in arms:
        case = arm.clause[0]
        if not isinstance(case, a.Case):
            chain.append(arm)
            continue
        action: Action = a.Substeps()
        if case.label is not None:
            is_type = switch.on_type and isinstance(case.label, x.Text)
            label: Any = case.label
            tests.append(
                x.IsType(switch.subject, label.value) if is_type else x.Compare("==", switch.subject, label)
            )
            if not arm.substeps:  # labels in a row share the body that follows them
                continue
            action = a.If(x.join("or", tests), (action,))
        chain.append(replace(arm, clause=(a.Otherwise((action,)) if chain else action,)))
        tests = []
    return tuple(chain)
