"""The calls of the members that are no operators, amid the other things that can happen to their objects."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product
from typing import Any, Literal, NamedTuple

from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload
from webnn_runtime.webidl.types import Type
from webnn_spec.engine.values import Options
from webnn_spec.search.calls import NOTHING, OPERAND, Call, Path
from webnn_spec.search.domain import Change, Domain, Like
from webnn_spec.search.fixtures import KEYS, Fixtures, is_possible

_MOST_PLAIN, _MOST_COMBINATIONS = 48, 600
_OBJECT = "object"
_OTHER_KEYS: tuple[Sequence[str], ...] = ([""], [], KEYS, [*"xyz"], [*"rstuvwxyz"])
_LONE_SURROGATES = chr(0xD800), chr(0xD801)


class Use(NamedTuple):
    """`how` says in words how `call` is made. With a `fault`, the call has to be refused."""

    call: Call
    how: str = ""
    fault: Literal["", "closed-builder", "unusable-object", "invalid-descriptor"] = ""


class Uses(Fixtures):
    """A member without an overload is an attribute."""

    def plain_calls(self, interface: str, member: str, overload: Overload | None) -> list[Call]:
        """Those of which one should work."""
        domain, calls = _MemberDomain(self, member, overload), []
        for first in self._first_calls(interface, domain):
            if first.on in (None, *self.plain):
                pools = _pools(
                    first, (c for c in domain.changes(first) if c.is_ordinary and c.kind == _OBJECT)
                )
                calls += [replace(first, arguments=given) for given in islice(product(*pools), _MOST_PLAIN)]
        return calls

    def calls(
        self, interface: str, member: str, overload: Overload | None, works: Callable[[Call], bool]
    ) -> Iterator[Call]:
        """Every combination of values, or if there are too many, each change of a call that works."""
        domain, plain = _MemberDomain(self, member, overload), self.plain_calls(interface, member, overload)
        others = [call for call in self.dispatches if call.method == member]
        for call in [*islice(filter(works, plain), 1), *plain][:1] + others:
            if math.prod(map(len, pools := _pools(call, domain.changes(call)))) <= _MOST_COMBINATIONS:
                yield from (replace(call, arguments=given) for given in product(*pools))
            else:
                yield from (call, *(call.with_value(c.path, c.value) for c in domain.changes(call)))
            members = [
                c
                for c in domain.changes(call)
                if c.is_ordinary and len(c.path) == 2 and type(c.path[1]) is str
            ]
            yield from (
                call.with_values({a.path: a.value, b.path: b.value}) for a, b in combinations(members, 2)
            )
            yield from (replace(call, on=other.on) for other in self._first_calls(interface, domain))
            yield replace(call, arguments=())

    def histories(self, call: Call, overload: Overload | None) -> Iterator[Use]:
        """The call after and during other things that happen to its objects."""
        is_builders, roles = call.on == self.builder, self.roles
        holders = {
            one: member.name
            for member, argument in zip(overload.arguments if overload else (), call.arguments, strict=False)
            for one in Call("", (argument,)).objects
            if one != self.context or one == argument
        }
        ends = []
        for one in (one for one in call.objects if (one.kind, roles.destroy) in self.api.methods):
            ends.append(end := Call(roles.destroy, on=one, kind=NOTHING))
            late = replace(call, before=(end,))
            if one in holders:
                yield Use(late, f"with a destroyed object in {holders[one]}", "unusable-object")
            else:
                how = "on a lost context" if one == self.context else "on a destroyed object"
                yield Use(late, how, "closed-builder" if is_builders else "")
        if is_builders and is_possible(end := self.build(self.output)):
            ends.append(end)
            yield Use(replace(call, before=(end,)), f"after {end.method}()", "closed-builder")
        for end in ends if call.verb == "method" else ():
            pending = replace(call, waits=False, after=(end, _awaited(call.result)))
            yield Use(pending, f"just before {end.on and end.on.name}.{end.method}()")
        yield Use(replace(call, before=(call,)), "twice")
        for path in (path for path in call.values_of(str) if len(path) == 1):
            first, second = (call.with_value(path, text) for text in _LONE_SURROGATES)
            yield Use(replace(second, before=(first,)), "with two texts that differ in a lone surrogate")
        if is_possible(self.tensor):
            yield Use(replace(call, before=(self.write(self.tensor),)), f"after {roles.write_tensor}()")
            reading = replace(self.read(self.tensor), name="pending", waits=False)
            yield Use(replace(call, before=(reading,), after=(_awaited(reading),)), "while a read is pending")

    def sequels(self, call: Call) -> list[tuple[Call, ...]]:
        """What a program may go on to do, to show the effect of a call."""
        roles = self.roles
        # The result of a call that is not waited for is a promise, which no method takes.
        result = call.result if call.waits else replace(call.result, kind=NOTHING)

        def like(*fixtures: Call) -> list[Call]:
            own = (one for one in (result, *call.objects) if one.kind == fixtures[0].kind)
            return list(dict.fromkeys([*fixtures, *own]))

        sequels: list[tuple[Call, ...]] = []
        for interface, attribute in self.api.getters:
            for owner in (one for one in (result, self.context) if one.kind == self.kind_of(interface)):
                value = Call(attribute, on=owner, verb="get", name="attribute", kind=_OBJECT)
                sequels.append((value, _awaited(value)))
        sequels += ((Call(roles.input, ("later", self.descriptor), on=one),) for one in like(self.builder))
        sequels += ((replace(self.tensor, on=one, name=""),) for one in like(self.context))
        for tensor in like(self.tensor, self.second):
            sequels += [(self.read(tensor),), (self.write(tensor),)]
        for graph, key in product(like(self.graph), KEYS):
            running = self._dispatch(graph, {KEYS[0]: self.tensor}, key)
            sequels += [running, (self.write(self.tensor), *running)]
        if result.kind == OPERAND:
            built = replace(
                self.build(Call(roles.combining, (result, result), name="combined")), name="built"
            )
            sequels += (self._dispatch(built, inputs) for inputs in ({}, {KEYS[0]: self.tensor}))
        return [sequel for sequel in sequels if all(map(is_possible, sequel))]

    def preludes(self) -> list[tuple[Call, ...]]:
        """What a program may have done before, which some effects depend on."""
        unused = Call(self.roles.input, ("unused", self.descriptor), on=self.builder)
        return [(), (self.write(self.tensor),), (unused,)]

    def build(self, output: Call) -> Call:
        return Call(
            self.roles.build, (Options.of({KEYS[1]: output}),), on=self.builder, kind=self.roles.graph
        )

    def read(self, tensor: Call) -> Call:
        return Call(self.roles.read_tensor, (tensor,), on=self.context, kind="ArrayBuffer")

    def write(self, tensor: Call) -> Call:
        return Call(self.roles.write_tensor, (tensor, self.buffer), on=self.context, kind=NOTHING)

    def _dispatch(self, graph: Call, inputs: dict[str, Call], output: str = KEYS[1]) -> tuple[Call, Call]:
        arguments = graph, Options.of(inputs), Options.of({output: self.second})
        return Call(self.roles.dispatch, arguments, on=self.context, kind=NOTHING), self.read(self.second)

    def _first_calls(self, interface: str, domain: "_MemberDomain") -> list[Call]:
        """The plainest arguments, on each object that has the member. None if an argument cannot be made."""
        needed = (m.type for m in domain.arguments if isinstance(m.type, types.Interface | types.External))
        if not all(map(self.of_type, needed)):
            return []
        plain = domain.plain(1, 2)
        if plain.method == "constructor":
            return [replace(plain, method=interface, verb="new", kind=interface)]
        returns = domain.overload and domain.overload.returns
        returns = returns.result if isinstance(returns, types.Promise) else returns
        kind = self.kind_of(returns.kind.__name__) if isinstance(returns, types.Interface) else _OBJECT
        plain = replace(plain, verb="method" if domain.overload else "get", kind=kind)
        return [replace(plain, on=owner) for owner in self.of_interface(interface)]


class _MemberDomain(Domain):
    """Takes its objects from the fixtures, alone or in records."""

    def __init__(self, fixtures: Fixtures, member: str, overload: Overload | None) -> None:
        super().__init__(fixtures.reference, member, overload.arguments if overload else ())
        self._fixtures, self.overload = fixtures, overload

    def _plain(self, type_: Type, name: str, rank: int, number: int, depth: int) -> Any:
        if isinstance(first := type_.alternatives()[0], types.Record):
            return Options.of({KEYS[0]: self._plain(first.value, name, rank, number, depth + 1)})
        return next(iter(self._fixtures.of_type(first)), None) or super()._plain(
            type_, name, rank, number, depth
        )

    def _new_changes(self, type_: Type, name: str, path: Path, value: Any, like: Like) -> Iterator[Change]:
        plain = self._fixtures.plain
        objects = [one for inner in type_.alternatives() for one in self._fixtures.of_type(inner)]
        yield from (Change(path, one, one in plain, _OBJECT) for one in objects)
        if isinstance(type_, types.Record):
            items = self._fixtures.of_type(type_.value) or [self._plain(type_.value, name, 1, 2, 1)]
            for key, item in product(KEYS, items):
                yield Change(path, Options.of({key: item}), item in plain, _OBJECT)
            yield from (Change((*path, key), item) for key, item in product(KEYS, [*items, None]))
            yield from (Change(path, Options.of(dict.fromkeys(keys, items[0]))) for keys in _OTHER_KEYS)
        elif not objects:
            yield from super()._new_changes(type_, name, path, value, like)


def _pools(call: Call, changes: Iterable[Change]) -> list[list[Any]]:
    """For each argument, its value and those that the changes give it."""
    pools = [[argument] for argument in call.arguments]
    for change in changes:
        pools[int(change.path[0])].append(call.with_value(change.path, change.value).at(change.path[:1]))
    return [list(dict.fromkeys(pool)) for pool in pools]


def _awaited(promise: Call) -> Call:
    return Call("await", on=promise, verb="await", kind=_OBJECT)
