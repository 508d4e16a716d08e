"""Steps that plainly do nothing, loops that stall, and switch arms that are missing or copied."""

from collections.abc import Iterator
from itertools import pairwise

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Op
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.walk import find
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.dead import DEAD_STEP
from webnn_spec.check.static.review import Review

STALLED_LOOP = Rule(
    "stalled-loop",
    Severity.MAJOR,
    Theme.RESULTS,
    "A loop skips the step that advances its counter.",
    'A "continue" skips every step which could change its own condition.',
)
INCOMPLETE_SWITCH = Rule(
    "incomplete-switch", Severity.MAJOR, Theme.UNDEFINED, "A switch has no arm for a value of its enum."
)
COPIED_ARM = Rule(
    "copied-arm", Severity.MAJOR, Theme.RESULTS, "Two arms of a switch on an enum are the same."
)


def unreachable_steps(review: Review) -> Iterator[Finding]:
    for _, statements in review.algorithms():
        for earlier, later in pairwise(statements):
            if earlier.is_exit and not earlier.blocks_beyond(later) and later.step != earlier.step:
                message = f"this step is never reached: step {earlier.step} always leaves"
                yield review.at(later, DEAD_STEP, message)


def stalled_loops(review: Review) -> Iterator[Finding]:
    """A "continue" that skips every step which could change its own condition."""
    for _, statements in review.algorithms():
        for jump in (s for s in statements if s.node == n.Jump("continue")):
            loop = jump.loops[-1]
            guards = jump.blocks[jump.blocks.index(loop) + 1 :]
            tested = {variable for guard in guards for variable in guard.head.find(n.Variable)}
            body = [loop.head, *(statement for statement in statements if loop in statement.blocks)]
            changes = [(s, variable) for s in body for variable in s.bound if variable in tested]
            if changes and all(change.position > jump.position for change, _ in changes):
                change, counter = changes[0]
                message = (
                    f"this skips step {change.step}, the only one that changes {counter.name}, "
                    "so once it skips an item it skips all the rest"
                )
                yield review.at(guards[-1].head, STALLED_LOOP, message)


def faulty_switches(review: Review) -> Iterator[Finding]:
    """Only its wording tells a switch from a chain of conditions, which may well leave values out."""
    for algorithm, statements in review.algorithms():
        steps = review.spec.corrected.model.by_name[algorithm.name].all_steps()
        for switch in (step for step in steps if isinstance(step.clause[-1], a.Switch)):
            arms = [
                (arm, arm.clause[0].label) for arm in switch.substeps if isinstance(arm.clause[0], a.Case)
            ]
            numbers = {arm.number for arm, _ in arms}
            tests = (test for s in statements if s.step in numbers for test in s.find(n.Primitive))
            subject = next((test.arguments[0].type.name for test in tests if test.op is Op.EQUAL), "")
            if subject not in review.index.enums:
                continue
            labels = {label.value for _, label in arms if isinstance(label, x.Text)}
            missing = [f'"{value}"' for value in review.index.enums[subject].values if value not in labels]
            if missing and all(label for _, label in arms):
                place = review.location(algorithm.name, switch.number)
                yield review.at(place, INCOMPLETE_SWITCH, f"the switch has no arm for {', '.join(missing)}")
            first_with: dict[tuple[a.Step, ...], str] = {}
            for arm, label in arms:
                # Arms that do nothing, or give a fixed answer, are often alike on purpose.
                if not isinstance(label, x.Text) or not any(find(arm.substeps, x.Variable)):
                    continue
                if (other := first_with.setdefault(arm.substeps, label.value)) != label.value:
                    message = f'the arm for "{label.value}" is a copy of the arm for "{other}"'
                    yield review.at(
                        review.location(algorithm.name, arm.substeps[0].number), COPIED_ARM, message
                    )
