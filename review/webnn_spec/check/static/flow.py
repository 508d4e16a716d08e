"""Loops that stop making progress, and switches with an arm missing or copied."""

from collections.abc import Iterator

from webnn_generator.core.resolve.variables import bound_by
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.walk import find
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.static.inference import Types
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import with_action


def stalled_loops(review: Review) -> Iterator[Finding]:
    """A "continue" that skips the only step which could change its own condition."""
    for _, statements in review.algorithms():
        for jump in (s for s in statements if s.action == a.Jump("continue") and s.loops):
            loop = jump.loops[-1]
            guards = jump.blocks[jump.blocks.index(loop) + 1 :]
            tested = {variable for guard in guards for variable in guard.head.find(x.Variable)}
            body = [loop.head, *(statement for statement in statements if loop in statement.blocks)]
            changes = [(s, variable) for s in body for variable in bound_by(s.action) if variable in tested]
            if guards and changes and all(change.position > jump.position for change, _ in changes):
                change, counter = changes[0]
                message = (
                    f"this skips step {change.step.number}, the only one that changes {counter.name}, "
                    "so once it skips an item it skips all the rest"
                )
                yield review.at(guards[-1].head, "stalled-loop", message)


def faulty_switches(review: Review) -> Iterator[Finding]:
    types = Types(review)
    for statement, switch in with_action(review.own_statements(), a.Switch):
        written = review.spec.corrected.model.by_name[statement.algorithm].step(statement.step.number)
        arms = [
            (arm, arm.clause[0].label)
            for arm in (written.substeps if written else ())
            if isinstance(arm.clause[0], a.Case)
        ]
        subject = types.of(switch.subject, statement.algorithm)
        enum = review.index.enums.get(subject.name) if subject and not switch.on_type else None
        if enum is None:
            continue
        labels = {label.value for _, label in arms if isinstance(label, x.Text)}
        missing = [f'"{value}"' for value in enum.values if value not in labels]
        if missing and all(label for _, label in arms):
            yield review.at(statement, "incomplete-switch", f"the switch has no arm for {', '.join(missing)}")
        first_with: dict[tuple[a.Step, ...], str] = {}
        for arm, label in arms:
            # Arms that do nothing, or give a fixed answer, are often alike on purpose.
            if not isinstance(label, x.Text) or not any(find(arm.substeps, x.Variable)):
                continue
            if (other := first_with.setdefault(arm.substeps, label.value)) != label.value:
                body = arm.substeps[0]
                message = f'the arm for "{label.value}" is a copy of the arm for "{other}"'
                yield review.at(Location(body.span, statement.algorithm, body.number), "copied-arm", message)
