"""Compares a method or attribute that is no operator, on programs made from its IDL."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

from webnn_generator.syntax.idl import Attribute, Operation, Type
from webnn_generator.syntax.walk import find
from webnn_spec.diff import fixtures
from webnn_spec.diff.fixtures import RESULT, TYPE_OF, fixtures_for, values_of
from webnn_spec.diff.outcomes import kind_of_difference, obstacle_in
from webnn_spec.diff.programs import Ending, Session, Statement
from webnn_spec.diff.report import Change, Comparison, member_of
from webnn_spec.diff.sides import Edit, Side
from webnn_spec.engine.cases import Outcome

_MOST_COMBINATIONS = 300
_MOST_PLAIN_CALLS = 6


@dataclass(frozen=True)
class Program:
    """`before` must work on both sides. A difference in `after` is an effect of `call`."""

    call: tuple[Statement, ...]
    before: tuple[Statement, ...] = ()
    after: tuple[Statement, ...] = ()

    @property
    def setting(self) -> list[Statement]:
        return [*fixtures_for([*self.before, *self.call, *self.after]), *self.before]

    def javascript(self) -> str:
        return "\n".join(statement.javascript() for statement in (*self.setting, *self.call, *self.after))

    def text(self) -> str:
        """On one line, without the fixtures."""
        lines = (statement.javascript() for statement in (*self.before, *self.call, *self.after))
        text = " ".join(lines).replace("const ", "")
        return text if self.after or len(self.call) > 1 else text.replace(f"{RESULT} = ", "")


class MethodComparer:
    def __init__(self, edit: Edit) -> None:
        self._edit = edit
        self._interface, _, self._member = edit.operation.partition(".")
        old, new = (side.footprints.of for side in edit.sides)
        self._unedited = {name for name in old if old[name] == new.get(name)}
        getters = edit.sides[0].reference.api.getters
        self._attributes = [name for name in map(".".join, getters) if name in self._unedited]
        self._comparison = Comparison(edit.operation)
        self._found: dict[Any, Change] = {}

    def compare(self) -> Comparison:
        calls = {repr(call): call for side in self._edit.sides for call in self._calls(side)}
        accepted = [call for call in calls.values() if self._try(Program((call,)))]
        # Those that name objects differ more in what can happen to them than those with other numbers.
        by_needs = {tuple(call.needs): call for call in reversed(accepted)}
        for call in [*accepted[:_MOST_PLAIN_CALLS], *reversed(by_needs.values())]:
            for program in self._histories(call):
                self._try(program)
        if not self._comparison.calls and not self._comparison.obstacles:
            self._comparison.obstacles.add("no program can call it on both sides")
        return replace(self._comparison, changes=list(self._found.values()))

    def _members(self, side: Side) -> list[Any]:
        members = side.spec.resolved.index.interfaces[self._interface].members
        return [member for member in members if member.name == self._member]

    def _calls(self, side: Side) -> Iterator[Statement]:
        targets = [name for name, kind in TYPE_OF.items() if kind == self._interface]
        for member in self._members(side):
            if isinstance(member, Attribute):
                yield from (Statement(RESULT, target, self._member, verb="get") for target in targets)
            elif self._member == "constructor":
                yield from self._variations(Statement(RESULT, "", self._interface, verb="new"), member, side)
            else:
                for target in targets[:1] if member.arguments else targets:
                    yield from self._variations(Statement(RESULT, target, self._member), member, side)

    def _variations(self, bare: Statement, member: Operation, side: Side) -> Iterator[Statement]:
        """Every combination of values, or if there are too many, each change of one that is accepted."""
        pools = [values_of(argument.type, side.spec.resolved.index) for argument in member.arguments]
        calls = (
            replace(bare, arguments=list(values)) for values in islice(product(*pools), _MOST_COMBINATIONS)
        )
        if math.prod(map(len, pools)) <= _MOST_COMBINATIONS:
            yield from calls
        else:
            plain = next((call for call in calls if not self._run(side, Program((call,)))[1].error), None)
            given = plain.arguments if plain else [pool[0] for pool in pools]
            for position, pool in enumerate(pools):
                yield from (
                    replace(bare, arguments=[*given[:position], v, *given[position + 1 :]]) for v in pool
                )
        yield bare

    def _histories(self, call: Statement) -> Iterator[Program]:
        """The call after, during and before other things that happen to its objects."""
        objects = [fixture.name for fixture in fixtures_for([call])]
        methods = self._edit.sides[0].reference.api.methods
        ends = [Statement("", name, "destroy") for name in objects if (TYPE_OF[name], "destroy") in methods]
        ends += [fixtures.BUILD] * ("builder" in objects)
        for earlier in [replace(call, name=""), fixtures.WRITE, *ends]:
            yield Program((call,), before=(earlier,))
        for end in ends if call.verb == "call" else ():
            yield Program((replace(call, verb="start"), end, Statement("", RESULT, "", verb="await")))
        for use in self._uses():
            yield Program((call,), after=tuple(use))
            yield Program((call,), (fixtures.WRITE,), tuple(use))
        yield Program((call,), (fixtures.PENDING_READ,), (Statement("", "pending", "", verb="await"),))

    def _uses(self) -> Iterator[list[Statement]]:
        """Only of methods that are not edited themselves, so that a difference is this call's effect."""
        old = self._edit.sides[0]
        names = (name for side in self._edit.sides for name in side.footprints.of)
        edited = {member_of(name) for name in names if name not in self._unedited}
        results = tuple(member.returns for member in self._members(old) if isinstance(member, Operation))
        kinds = [self._interface] if self._member == "constructor" else [t.name for t in find(results, Type)]
        uses = [use for kind in dict.fromkeys(kinds) for use in fixtures.USES_OF_RESULT.get(kind, ())]
        return (use for use in fixtures.USES + uses if not edited & {statement.member for statement in use})

    def _run(self, side: Side, program: Program) -> tuple[Ending, Ending, Ending | None]:
        session = Session(side.reference, self._attributes)
        setting = session.run(program.setting)
        call = setting if setting.error else session.run(program.call)
        return setting, call, None if call.error or not program.after else session.run(program.after)

    def _try(self, program: Program) -> bool:
        """Notes any difference, and says whether both sides accept the call."""
        before, after = (self._run(side, program) for side in self._edit.sides)
        if before[0].error or after[0].error:
            return False
        calls = before[1], after[1]
        effects = (before[2], after[2]) if before[2] and after[2] else None
        old, new = effects if effects and calls[0].outcome == calls[1].outcome else calls
        is_effect = old is not calls[0]
        if obstacle := obstacle_in(self._edit.sides, old.error, new.error):
            if not is_effect:
                self._comparison.obstacles.add(obstacle)
            return False
        self._comparison.calls += 1
        if kind := kind_of_difference(old.outcome, new.outcome):
            self._note("effect" if is_effect else kind, program, calls, old.outcome, new.outcome)
        return not (calls[0].error or calls[1].error)

    def _note(
        self, kind: str, program: Program, calls: tuple[Ending, Ending], old: Outcome, new: Outcome
    ) -> None:
        edit, errors, sites = self._edit, [call.error for call in calls], [call.sites for call in calls]
        if (symptom := (kind, edit.deciding_step(errors))) not in self._found:
            why = edit.causes(errors, sites), edit.assumptions(sites)
            text, javascript = program.text(), program.javascript()
            self._found[symptom] = Change(edit.operation, kind, text, javascript, None, old, new, *why)
