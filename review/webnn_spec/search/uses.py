"""The calls of the members that are no operators, amid the other things that can happen to their objects."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any, Literal

from webnn_runtime.budget import iteration_limit
from webnn_runtime.webidl.overloads import Overload
from webnn_spec.engine.marks import Marks
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.engine.programs import BUILDER, CONTEXT, Program, Statement, names_in
from webnn_spec.engine.reference import Reference
from webnn_spec.engine.runner import Runner, Session
from webnn_spec.engine.values import encoded
from webnn_spec.search.fixtures import BUFFER, GRAPH, INPUT, OUTPUT, SECOND, TENSOR, Fixtures
from webnn_spec.search.values import KEYS, all_values, plain_values

RESULT = "result"
ITERATIONS = 20_000
_MOST_PLAIN, _MOST_COMBINATIONS = 48, 300


@dataclass(frozen=True)
class Use:
    """`how` says in words how `call` is made. With a `fault`, the call has to be refused.

    What `after` does is an effect of the call.
    """

    call: Sequence[Statement]
    before: Sequence[Statement] = ()
    after: Sequence[Statement] = ()
    how: str = ""
    fault: Literal["", "closed-builder", "unusable-object", "invalid-descriptor"] = ""

    @property
    def statements(self) -> list[Statement]:
        return [*self.before, *self.call, *self.after]


@dataclass(frozen=True)
class Play:
    """How each part of a use ended. A part that was not reached is None. `steps` are the call's sites."""

    setting: Outcome
    call: Outcome | None = None
    after: Outcome | None = None
    steps: frozenset[int] = frozenset()

    @property
    def last(self) -> Outcome:
        return self.after or self.call or self.setting


class Uses(Fixtures):
    def program(self, use: Use) -> Program:
        return Program([*self.making(use.statements), *use.statements])

    def play(self, reference: Reference, use: Use) -> Play:
        session, marks = Session(Runner(reference.module)), Marks()
        with iteration_limit(ITERATIONS):
            setting = session.run(Program([*self.making(use.statements), *use.before]), later=use.statements)
            if setting.error:
                return Play(setting)
            call = session.run(Program(use.call), listener=marks)
            after = session.run(Program(use.after)) if use.after and not call.error else None
        return Play(setting, call, after, frozenset(marks.steps))

    def plain_calls(self, interface: str, member: str, overload: Overload | None) -> list[Statement]:
        """Those of which one should work. Without an overload, the member is an attribute."""
        pools = (
            [plain_values(argument.type, self.plain) for argument in overload.arguments] if overload else []
        )
        targets = [bare for bare, is_plain in self._bare(interface, member, overload) if is_plain]
        return [_given(bare, values) for bare in targets for values in islice(product(*pools), _MOST_PLAIN)]

    def calls(
        self, interface: str, member: str, overload: Overload | None, works: Callable[[Statement], bool]
    ) -> Iterator[Statement]:
        """Every combination of values, or if there are too many, each change of a call that works."""
        pools = (
            [all_values(argument.type, self.of_type) for argument in overload.arguments] if overload else []
        )
        for bare, _ in self._bare(interface, member, overload)[: 1 if pools else None]:
            if math.prod(map(len, pools)) <= _MOST_COMBINATIONS:
                yield from (_given(bare, values) for values in product(*pools))
            else:
                plain = self.plain_calls(interface, member, overload)
                for call in [*islice(filter(works, plain), 1), *plain][:1]:
                    yield call
                    for position, pool in enumerate(pools):
                        yield from (with_argument(call, position, encoded(value, {})) for value in pool)
            yield bare

    def histories(self, call: Statement, overload: Overload | None) -> Iterator[Use]:
        """The call after and during other things that happen to its objects."""
        is_builders = call.is_builder_call
        places = [member.name for member in overload.arguments] if overload else []
        holders = {
            name: place
            for place, argument in zip(places, call.arguments, strict=False)
            for name in self.behind(names_in(argument))
            if name != CONTEXT or argument == self.name(CONTEXT)
        }
        ends = []
        for name in self.behind(call.needs):
            if (self.made[name].kind, self.roles.destroy) in self.api.methods:
                ends.append(end := Statement(self.roles.destroy, on=name))
                if name in holders:
                    how = f"with a destroyed object in {holders[name]}"
                    yield Use([call], [end], how=how, fault="unusable-object")
                else:
                    how = "on a lost context" if name == CONTEXT else "on a destroyed object"
                    yield Use([call], [end], how=how, fault="closed-builder" if is_builders else "")
        if is_builders and OUTPUT in self.made:
            ends.append(end := Statement(self.roles.build, [{KEYS[1]: self.name(OUTPUT)}]))
            yield Use([call], [end], how=f"after {end.subject}()", fault="closed-builder")
        for end in ends if call.verb == "method" else ():
            pending = [replace(call, waits=False), end, Statement(RESULT, verb="await")]
            yield Use(pending, how=f"just before {end.on or BUILDER}.{end.subject}()")
        yield Use([call], [replace(call, outputs=())], how="twice")
        if TENSOR in self.made:
            yield Use([call], [self.write(TENSOR)], how=f"after {self.roles.write_tensor}()")
            reading = replace(self.read(TENSOR), outputs=["pending"], waits=False)
            yield Use([call], [reading], [Statement("pending", verb="await")], how="while a read is pending")

    def sequels(self, result: str) -> Iterator[list[Statement]]:
        """What a program may go on to do, to show the effect of a call that returns a `result`."""
        roles, own = self.roles, self.name(RESULT)
        for interface, attribute in self.api.getters:
            awaited = Statement("attribute", verb="await")
            owners = [RESULT] * (interface == result) + [CONTEXT] * (interface == roles.context)
            yield from ([Statement(attribute, (), ["attribute"], owner, "get"), awaited] for owner in owners)
        for owner in ["", *[RESULT] * (result == roles.builder)]:
            yield [Statement(roles.input, ["later", self.descriptor], on=owner)]
        if TENSOR not in self.made:
            return
        for tensor in (TENSOR, SECOND, *[RESULT] * (result == roles.tensor)):
            yield from ([self.read(tensor)], [self.write(tensor)])
        for graph in (GRAPH, *[RESULT] * (result == roles.graph)):
            yield [self.write(TENSOR), *self._dispatch(graph, {INPUT: self.name(TENSOR)})]
        if result == roles.context:
            yield [Statement(roles.create_tensor, [self.descriptor], on=RESULT)]
        if result == roles.operand:
            combined = Statement(roles.combining, [own, own], ["combined"])
            built = Statement(roles.build, [{KEYS[1]: {"operand": "combined"}}], ["built"])
            yield [combined, built, *self._dispatch("built", {})]

    def read(self, tensor: str) -> Statement:
        return Statement(self.roles.read_tensor, [self.name(tensor)], on=CONTEXT)

    def write(self, tensor: str) -> Statement:
        return Statement(self.roles.write_tensor, [self.name(tensor), self.name(BUFFER)], on=CONTEXT)

    def _dispatch(self, graph: str, inputs: dict[str, Any]) -> list[Statement]:
        arguments = [self.name(graph), inputs, {KEYS[1]: self.name(SECOND)}]
        return [Statement(self.roles.dispatch, arguments, on=CONTEXT), self.read(SECOND)]

    def _bare(self, interface: str, member: str, overload: Overload | None) -> list[tuple[Statement, bool]]:
        """The member on each object that has it, without arguments, and whether that object is plain."""
        if member == "constructor":
            return [(Statement(interface, outputs=[RESULT], verb="new"), True)]
        bare = Statement(member, outputs=[RESULT], verb="method" if overload else "get")
        return [
            (replace(bare, on="" if name == BUILDER else name), self.made[name].is_plain)
            for name in self.of_interface(interface)
        ]


def with_argument(call: Statement, position: int, value: Any) -> Statement:
    return replace(call, arguments=[*call.arguments[:position], value, *call.arguments[position + 1 :]])


def _given(bare: Statement, values: tuple[Any, ...]) -> Statement:
    return replace(bare, arguments=encoded(values, {}))
