"""Members, slots and enum values that do not exist, and slots that a new object lacks."""

from collections.abc import Iterator, Sequence

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Model
from webnn_spec.check.finding import Finding
from webnn_spec.check.static.review import Review, has_gaps
from webnn_spec.check.static.statements import Block, Statement, with_action

_Slot = tuple[str, str]


def unknown_members(review: Review) -> Iterator[Finding]:
    for statement in review.own_statements():
        for member in statement.find(x.Member):
            names = member_names(review.model, member.owner, is_slot=member.is_slot)
            if member.owner and member.name not in names:
                kind = f"slot [[{member.name}]]" if member.is_slot else f"member {member.name}"
                yield review.at(statement, "unknown-member", f"{member.owner} has no {kind}")
        for text in statement.find(x.Text):
            enum = review.index.enums.get(text.enum)
            if text.enum and (enum is None or text.value not in enum.values):
                yield review.at(statement, "unknown-member", f'{text.enum} has no value "{text.value}"')


def member_names(model: Model, owner: str, *, is_slot: bool = False) -> set[str]:
    if is_slot:
        return {slot.name for slot in model.slots if slot.interface == owner}
    interface = model.index.interfaces.get(owner)
    return {member.name for member in (interface.members if interface else model.index.fields(owner))}


def unset_slots(review: Review) -> Iterator[Finding]:
    needed = _slots_read(review) - _slots_left_to_callers(review)
    for _, statements in review.algorithms():
        for birth, assignment in with_action(statements, a.Assign):
            if not isinstance(assignment.value, x.New) or has_gaps(statements):
                continue
            interface, never_set = assignment.value.type, []
            for slot in review.model.slots:
                if slot.interface == interface and slot.type and (interface, slot.name) in needed:
                    target = x.Member(assignment.target, interface, slot.name, is_slot=True)
                    setters = [s for s, found in with_action(statements, a.Assign) if found.target == target]
                    if not setters:
                        never_set.append(f"[[{slot.name}]]")
                    elif not _cover_all_paths([setter.blocks_beyond(birth) for setter in setters]):
                        message = f"only this branch sets [[{slot.name}]], which is read of every {interface}"
                        yield review.at(setters[0], "unset-slot", message)
            if never_set:
                message = f"the new {interface} is never given {' or '.join(never_set)}, which steps read"
                users = (s for s in statements if any(f"[[{m.name}]]" in never_set for m in s.find(x.Member)))
                yield review.at(birth, "unset-slot", message, related=users)


def _slots_read(review: Review) -> set[_Slot]:
    """Without those that some step tests for, which need not be there."""
    read, tested = set(), set()
    for statement in review.all_statements():
        members = statement.find(x.Member)
        if isinstance(statement.action, a.Assign) and isinstance(statement.action.target, x.Member):
            members.remove(statement.action.target)
        read |= {(member.owner, member.name) for member in members if member.is_slot}
        subjects = (test.subject for test in statement.find(x.Is) if test.quality == "existing")
        tested |= {(subject.owner, subject.name) for subject in subjects if isinstance(subject, x.Member)}
    return read - tested


def _slots_left_to_callers(review: Review) -> set[_Slot]:
    slots = set()
    for statements in review.statements.values():
        assignments = [assignment for _, assignment in with_action(statements, a.Assign)]
        made = [found.target for found in assignments if isinstance(found.value, x.Invoke)]
        targets = (found.target for found in assignments if isinstance(found.target, x.Member))
        slots |= {(target.owner, target.name) for target in targets if target.base in made}
    return slots


def _cover_all_paths(paths: Sequence[tuple[Block, ...]]) -> bool:
    def covered(head: Statement, kind: str) -> bool:
        return _cover_all_paths([path[1:] for path in paths if (path[0].head, path[0].kind) == (head, kind)])

    return () in paths or any(
        covered(head, "if") and covered(head, "else") for head in {p[0].head for p in paths}
    )
