"""Members, slots and enum values that do not exist, and slots that a new object lacks."""

from collections.abc import Iterable, Iterator, Sequence

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Effect
from webnn_generator.ratings import Severity, Theme
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Model
from webnn_generator.syntax.walk import find_in
from webnn_spec.check.finding import Finding
from webnn_spec.check.rule import Rule
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import Block, Statement, has_gaps, with_node

UNKNOWN_MEMBER = Rule(
    "unknown-member", Severity.MAJOR, Theme.UNDEFINED, "A member, a slot or an enum value does not exist."
)
UNSET_SLOT = Rule(
    "unset-slot",
    Severity.MAJOR,
    Theme.LIFE_CYCLE,
    "A new object lacks a slot that steps read.",
    "A slot that some step tests for need not be there.",
)

_Slot = tuple[str, str]


def unknown_members(review: Review) -> Iterator[Finding]:
    """By the owner that a link names, since the core goes by what the value is."""
    for algorithm, _ in review.algorithms():
        for step in algorithm.all_steps():
            place = review.location(algorithm.name, step.number)
            for member in find_in(step, x.Member):
                names = member_names(review.model, member.owner, is_slot=member.is_slot)
                if member.owner and member.name not in names:
                    kind = f"slot [[{member.name}]]" if member.is_slot else f"member {member.name}"
                    yield review.at(
                        place, UNKNOWN_MEMBER, f"{member.owner} has no {kind}", names=(member.name,)
                    )
            for text in find_in(step, x.Text):
                if text.enum and text.value not in member_names(review.model, text.enum):
                    message = f'{text.enum} has no value "{text.value}"'
                    yield review.at(place, UNKNOWN_MEMBER, message, names=(text.value,))


def member_names(model: Model, owner: str, *, is_slot: bool = False) -> set[str]:
    if is_slot:
        return {slot.name for slot in model.slots if slot.interface == owner}
    if owner in model.index.enums:
        return set(model.index.enums[owner].values)
    interface = model.index.interfaces.get(owner)
    return {member.name for member in (interface.members if interface else model.index.fields(owner))}


def unset_slots(review: Review) -> Iterator[Finding]:
    needed = _slots_read(review) - _slots_left_to_callers(review)
    for _, statements in review.algorithms():
        for birth, assignment in with_node(statements, n.Assign):
            if assignment.value not in birth.effects(Effect.NEW) or has_gaps(statements):
                continue
            interface, never_set = assignment.value.type.name, []
            for slot in review.model.slots:
                if slot.interface == interface and slot.type and (interface, slot.name) in needed:
                    target = n.Field(assignment.target, slot.name, "slot")
                    setters = [s for s, found in with_node(statements, n.Assign) if found.target == target]
                    if not setters:
                        never_set.append(f"[[{slot.name}]]")
                    elif not _cover_all_paths([setter.blocks_beyond(birth) for setter in setters]):
                        message = f"only this branch sets [[{slot.name}]], which is read of every {interface}"
                        yield review.at(setters[0], UNSET_SLOT, message)
            if never_set:
                message = f"the new {interface} is never given {' or '.join(never_set)}, which steps read"
                users = (s for s in statements if any(f"[[{m.name}]]" in never_set for m in s.find(n.Field)))
                yield review.at(
                    birth,
                    UNSET_SLOT,
                    message,
                    related=users,
                    names=tuple(name.strip("[]") for name in never_set),
                )


def _slots_read(review: Review) -> set[_Slot]:
    """Without those that some step tests for, which need not be there."""
    read, tested = set(), set()
    for statement in review.all_statements():
        fields = statement.find(n.Field)
        if isinstance(statement.node, n.Assign) and isinstance(statement.node.target, n.Field):
            fields.remove(statement.node.target)
        read |= _slots(fields)
        tested |= _slots(test.place for test in statement.find(n.Exists))
    return read - tested


def _slots_left_to_callers(review: Review) -> set[_Slot]:
    slots = set()
    for statements in review.statements.values():
        assignments = [assignment for _, assignment in with_node(statements, n.Assign)]
        made = [found.target for found in assignments if isinstance(found.value, n.Call)]
        targets = (found.target for found in assignments if isinstance(found.target, n.Field))
        slots |= _slots(target for target in targets if target.base in made)
    return slots


def _slots(places: Iterable[n.Expr]) -> set[_Slot]:
    fields = (place for place in places if isinstance(place, n.Field) and place.role == "slot")
    return {(owner.name, field.name) for field in fields for owner in field.base.type.alternatives}


def _cover_all_paths(paths: Sequence[tuple[Block, ...]]) -> bool:
    def covered(head: Statement, kind: str) -> bool:
        return _cover_all_paths([path[1:] for path in paths if (path[0].head, path[0].kind) == (head, kind)])

    return () in paths or any(
        covered(head, "if") and covered(head, "else") for head in {p[0].head for p in paths}
    )
