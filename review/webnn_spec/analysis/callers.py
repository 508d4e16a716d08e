"""What a change of the IDL alone does to the code of existing callers, by the rules of Web IDL."""

from collections.abc import Iterator
from dataclasses import dataclass

from webnn_generator.syntax.idl import Field, Operation
from webnn_generator.syntax.idl_index import IdlIndex
from webnn_generator.syntax.span import Span


@dataclass(frozen=True)
class Effect:
    """`code` is what a caller of `methods` writes, and `statement` goes on from it.

    `span` is the nearest IDL in the new text. It `is_silent` if the caller gets no error.
    """

    code: str
    statement: str
    methods: tuple[str, ...]
    span: Span
    is_silent: bool

    def __str__(self) -> str:
        return f"`{self.code}` {self.statement}"


def effects_on_callers(old: IdlIndex, new: IdlIndex) -> list[Effect]:
    """The silent ones are first. Values are followed from each method, so a type may be renamed."""
    methods: dict[tuple[str, str, bool], dict[str, Span]] = {}
    for interface in old.interfaces:
        for name, overloads in old.operations(interface).items():
            for before in overloads:
                if after := _counterpart(before, overloads, new.overloads(interface, name)):
                    for code, statement, span, is_silent in _Comparison(old, new).of_method(before, after):
                        methods.setdefault((code, statement, is_silent), {}).setdefault(name, span)
    effects = (
        Effect(code, statement, tuple(spans), next(iter(spans.values())), is_silent)
        for (code, statement, is_silent), spans in methods.items()
    )
    return sorted(effects, key=lambda effect: not effect.is_silent)


def _counterpart(
    method: Operation, siblings: list[Operation], candidates: list[Operation]
) -> Operation | None:
    if len(siblings) == len(candidates) == 1:
        return candidates[0]
    types = [argument.type.name for argument in method.arguments]
    return next((found for found in candidates if [a.type.name for a in found.arguments] == types), None)


_Found = Iterator[tuple[str, str, Span, bool]]


@dataclass(frozen=True)
class _Comparison:
    old: IdlIndex
    new: IdlIndex

    def of_method(self, before: Operation, after: Operation) -> _Found:
        if len(before.arguments) == len(after.arguments):
            pairs = list(zip(before.arguments, after.arguments, strict=True))
        else:
            named = {argument.name: argument for argument in after.arguments}
            pairs = [(found, named[found.name]) for found in before.arguments if found.name in named]
        for was, now in pairs:
            yield from self._of_field(was, now)

    def _of_field(self, was: Field, now: Field) -> _Found:
        if now.required and not was.required:
            yield was.name, "can no longer be left out", now.span, False
        elif None not in (was.default, now.default) and not _is_same_literal(was.default, now.default):
            yield (
                was.name,
                f"is now {now.default} where it is left out, and was {was.default}",
                now.span,
                True,
            )
        before, after = _item_name(was, self.old), _item_name(now, self.new)
        if before in self.old.enums and after in self.new.enums:
            enum = self.new.enums[after]
            for value in self.old.enums[before].values:
                if value not in enum.values:
                    yield f'{was.name}: "{value}"', "now throws a TypeError", enum.span, False
        elif before in self.old.dictionaries and after in self.new.dictionaries:
            yield from self._of_dictionary(before, after)

    def _of_dictionary(self, before: str, after: str) -> _Found:
        added = {field.name: field for field in self.new.fields(after)}
        for was in self.old.fields(before):
            if now := added.pop(was.name, None):
                yield from self._of_field(was, now)
            else:
                yield self._as_passed(was), "is now ignored", self.new.dictionaries[after].span, True
        for now in added.values():
            if now.required:
                yield now.name, "is new, and a call without it throws a TypeError", now.span, False

    def _as_passed(self, field: Field) -> str:
        """With a value that would have made a difference, if its type has few."""
        name = self.old.expand(field.type).name
        values = [f'"{value}"' for value in self.old.enums[name].values] if name in self.old.enums else []
        others = [v for v in (["false", "true"] if name == "boolean" else values) if v != field.default]
        return f"{field.name}: {others[-1]}" if others else field.name


def _item_name(field: Field, index: IdlIndex) -> str:
    type_ = index.expand(field.type)
    return type_.parameters[0].name if type_.name == "sequence" else type_.name


def _is_same_literal(first: str | None, second: str | None) -> bool:
    try:
        return first == second or float(first or "") == float(second or "")
    except ValueError:
        return False
