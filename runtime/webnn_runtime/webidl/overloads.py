"""Picks the overload that a call means, and converts its arguments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from webnn_runtime.describing import describe
from webnn_runtime.errors import ValidationError
from webnn_runtime.infra import MISSING
from webnn_runtime.objects import folded
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member, Type, distinguish, within


@dataclass(frozen=True)
class Overload:
    """`steps` takes the object, and then one value for each argument."""

    arguments: tuple[Member, ...]
    returns: Type
    steps: Callable[..., Any]
    section: str = ""

    @cached_property
    def least(self) -> int:
        return max((n for n, argument in enumerate(self.arguments, 1) if argument.required), default=0)

    def convert(self, given: Sequence[Any]) -> list[Any]:
        converted = []
        for position, argument in enumerate(self.arguments):
            value = given[position] if position < len(given) else None
            if value is None and not argument.required:
                value = argument.default
                if value is None:
                    converted.append(MISSING)
                    continue
            try:
                converted.append(argument.type.convert(value))
            except ValidationError as error:
                raise within(argument.name, error) from None
        return converted

    def bind(self, positional: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any] | None:
        """A Python call's values in the IDL's order, or None if they do not fit this overload."""
        bound, unused = list(positional), dict(keywords)
        for argument in self.arguments[len(bound) :]:
            if argument is self.arguments[-1] and isinstance(argument.type, types.Dictionary):
                members = argument.type.kind.__members__
                bound.append({m.name: unused.pop(m.attribute) for m in members if m.attribute in unused})
            elif argument.required and argument.attribute not in unused:
                return None
            else:
                bound.append(unused.pop(argument.attribute, None))
        if unused or len(bound) > len(self.arguments):
            return None
        return bound


def choose_overload(overloads: Sequence[Overload], given: Sequence[Any]) -> Overload:
    if len(overloads) == 1 and len(given) >= overloads[0].least:
        return overloads[0]
    count = min(len(given), max(len(overload.arguments) for overload in overloads))
    fitting = [overload for overload in overloads if overload.least <= count <= len(overload.arguments)]
    if not fitting:
        least = min(overload.least for overload in overloads)
        raise ValidationError(f"{least} or more arguments are required, and {len(given)} were given")
    for position, value in enumerate(given[:count]):
        arguments = [overload.arguments[position] for overload in fitting]
        if all(argument.type == arguments[0].type for argument in arguments):
            continue
        optional = [o for o, argument in zip(fitting, arguments, strict=True) if not argument.required]
        if value is None and optional:
            return optional[0]
        owners = {type_: o for o in fitting for type_ in o.arguments[position].type.alternatives()}
        chosen = distinguish(value, tuple(owners))
        if chosen is None:
            raise ValidationError(f"no overload takes {describe(value)} as argument {position + 1}")
        return owners[chosen]
    return fitting[0]


def with_idl_keys(argument: Member, value: Any) -> Any:
    """In Python, the keys of a dictionary may be in snake_case."""
    if not (isinstance(argument.type, types.Dictionary) and isinstance(value, Mapping)):
        return value
    names = {folded(member.name): member.name for member in argument.type.kind.__members__}
    return {names.get(folded(str(key)), key): item for key, item in value.items()}
