"""How the steps make dictionaries and operands, and what they know of their builder."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from webnn_generator.core import nodes as n
from webnn_generator.core.nodes import Effect
from webnn_generator.core.program import Core
from webnn_generator.core.types import Kind, Type
from webnn_generator.syntax.walk import find, walk
from webnn_generator.targets.nodes import places_of


class Objects:
    """`bodies` are those of the given functions, with each new object made whole in one step.

    `lacking` has the members and slots that some new object of a type is without. `initial` has the
    statement of the constructor that sets each slot of the builder.
    """

    def __init__(self, core: Core, names: Iterable[str]) -> None:
        self._core, roles = core, core.roles
        self.bodies = {name: _made_whole(core.functions[name].body) for name in names}
        self.lacking: dict[str, set[str]] = defaultdict(set)
        self._assigned: set[str] = set()
        for body in self.bodies.values():
            for made in find(body, n.Intrinsic):
                if _is_object(made):
                    declared = core.declarations.slots.get(made.name) or core.declarations.fields(made.name)
                    self.lacking[made.name] |= declared.keys() - made.labels
                    self._assigned.update(made.labels)
            places = (place for one in find(body, n.Assign) for place in one.places)
            self._assigned.update(place.name for place in places if isinstance(place, n.Field))
        self.initial = {
            one.target.name: one
            for function in core.functions.values()
            if (function.scope, function.title) == (roles.builder, "constructor")
            for one in function.body
            if isinstance(one, n.Assign) and isinstance(one.target, n.Field)
        }

    def is_platform(self, type_: Type) -> bool:
        """Whether its values belong to the builder, the graph or the platform, and so are cut away."""
        return bool(type_.alternatives) and all(map(self._is_platform, type_.alternatives))

    def holds_platform(self, type_: Type) -> bool:
        return any(
            self._is_platform(one) or any(map(self.holds_platform, one.parts)) for one in type_.alternatives
        )

    def _is_platform(self, type_: Type) -> bool:
        if type_.kind is Kind.REFERENCE:
            return type_.name not in ("", self._core.roles.operand)
        return type_.kind in (Kind.OPERATOR, Kind.GRAPH, Kind.PROMISE, Kind.PLATFORM, Kind.TASK, Kind.ERROR)

    def is_builder(self, type_: Type) -> bool:
        return type_ == Type(Kind.REFERENCE, self._core.roles.builder)

    def is_wiring(self, place: n.Expr) -> bool:
        """Whether it is a part of the graph, or something that an operand has besides its descriptor."""
        return isinstance(place, n.Field) and (
            place.role == "part"
            or (
                place.role == "slot"
                and not self.is_builder(place.base.type)
                and place.name != self._core.roles.descriptor_slot
            )
        )

    def is_always_set(self, field: n.Field) -> bool:
        owners = field.base.type
        if self.is_builder(owners) and field.role == "slot":
            return field.name in self.initial
        if self.is_platform(owners) or field.role == "part":
            return field.name != "activations"
        if field.role == "slot":
            operand = self._core.roles.operand
            return field.name in self._core.declarations.slots[operand].keys() - self.lacking[operand]
        return not field.may_be_absent and not any(
            field.name in self.lacking[x.name] for x in owners.alternatives
        )

    def fixed_value(self, field: n.Field) -> n.Constant | None:
        """That of a builder's slot which only the constructor sets."""
        initial = self.initial.get(field.name) if self.is_builder(field.base.type) else None
        value = initial and field.name not in self._assigned and initial.value
        return value if isinstance(value, n.Constant) else None

    def values_of(self, value: n.Expr) -> set[str]:
        """All that it can be, if it is an option that holds an enum's value as the caller gave it."""
        is_as_given = (
            isinstance(value, n.Field) and value.role == "member" and value.name not in self._assigned
        )
        enum = self._core.index.enums.get(value.type.name) if is_as_given else None
        return set(enum.values) if enum else set()


def _is_object(value: n.Expr) -> bool:
    is_new = isinstance(value, n.Intrinsic) and value.effect in (Effect.NEW, Effect.NEW_WITH)
    return is_new and value.type.kind in (Kind.RECORD, Kind.REFERENCE)


def _made_whole(block: n.Block) -> n.Block:
    done: list[n.Statement] = []
    for statement in block:
        match statement:
            case n.If(_, then, otherwise):
                statement = replace(statement, then=_made_whole(then), otherwise=_made_whole(otherwise))
            case n.For(body=body) | n.While(body=body):
                statement = replace(statement, body=_made_whole(body))
            case n.Assign(n.Field(n.Variable() as owner, name), value) if owner not in find(
                value, n.Variable
            ):
                uses = [at for at, one in enumerate(done) if owner in find(one, n.Variable)]
                made = done[uses[-1]] if uses else None
                if (
                    isinstance(made, n.Assign)
                    and made.target == owner
                    and _takes(made.value, name, done[uses[-1] + 1 :])
                ):
                    assert isinstance(made.value, n.Intrinsic)
                    labels = made.value.labels
                    values = (*made.value.arguments[: len(labels)], value)
                    whole = replace(
                        made.value, effect=Effect.NEW_WITH, arguments=values, labels=(*labels, name)
                    )
                    first = made.step.partition(" ")[0]
                    statement = n.Assign(made.target, whole, step=f"{first} to {statement.step}")
                    del done[uses[-1]]
        done.append(statement)
    return tuple(done)


def _takes(made: n.Expr, member: str, between: list[n.Statement]) -> bool:
    """Whether it is a new object that can be made after these statements, with one more member."""
    if not (isinstance(made, n.Intrinsic) and _is_object(made)) or member in made.labels:
        return False
    if all(isinstance(one, n.Begin) for one in between):
        return True
    parts, passed = list(walk(made.arguments)), list(walk(tuple(between)))
    is_plain = all(
        not one.may_be_unset if isinstance(one, n.Variable) else getattr(one, "effect", None) is Effect.REALM
        for one in parts
    )
    is_disturbed = any(isinstance(one, n.Jump) or any(x in parts for x in places_of(one)) for one in passed)
    return is_plain and not is_disturbed
