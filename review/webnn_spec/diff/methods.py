"""Compares a method or attribute that is no operator, on programs made from its IDL."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from webnn_runtime.webidl.overloads import Overload
from webnn_spec.diff.comparer import Comparer, Symptom
from webnn_spec.diff.report import Comparison, member_of
from webnn_spec.search.calls import Call
from webnn_spec.search.uses import Uses

_MOST_PLAIN_CALLS = 6


class MethodComparer(Comparer):
    def compare(self) -> Comparison:
        interface = self._edit.operation.partition(".")[0]
        first: dict[Symptom, Call] = {}
        for uses in (Uses(side.reference) for side in self._edit.sides):
            overloads: list[Overload | None] = [*uses.api.methods.get((interface, self._method), ())]
            for overload in overloads or [None]:
                for call in self._calls(uses, interface, overload):
                    if symptom := self._symptom(call):
                        first.setdefault(symptom, call)
        if not (self._compared or self._obstacles):
            self._obstacles.add("no program can call it on both sides")
        return self._comparison([self._change(kind, call) for (kind, _), call in first.items()])

    def _calls(self, uses: Uses, interface: str, overload: Overload | None) -> Iterator[Call]:
        def works(call: Call) -> bool:
            return all(trial.is_accepted for trial in self._trials(call))

        yield from (calls := list(uses.calls(interface, self._method, overload, works)))
        accepted = list(filter(works, calls))
        # Those that name objects differ more in what can happen to them than those with other numbers.
        by_objects = {call.objects: call for call in reversed(accepted)}
        by_way = {
            (self._trials(call)[1].steps, *call.values_of(str).values()): call for call in reversed(accepted)
        }
        for call in dict.fromkeys(
            [*accepted[:_MOST_PLAIN_CALLS], *reversed(by_objects.values()), *by_way.values()]
        ):
            yield from (use.call for use in uses.histories(call, overload))
            yield from self._with_sequels(uses, call)
        # A program can go on after a promise that is rejected, if it does not wait for it.
        refused = {
            trial.stack: call
            for call in reversed(calls)
            if (trial := self._trials(call)[1]).steps and trial.is_rejected
        }
        for call in refused.values():
            yield from self._with_sequels(uses, replace(call, waits=False))
        for typed in (Uses(uses.reference, name) for name in uses.data_types[1:]):
            yield from (plain := typed.plain_calls(interface, self._method, overload))
            for call in islice(filter(works, plain), 1):
                yield from self._with_sequels(typed, call)

    @cached_property
    def _edited(self) -> set[str]:
        old, new = (side.footprints.of for side in self._edit.sides)
        return {member_of(name) for name in old | new if old.get(name) != new.get(name)}

    def _with_sequels(self, uses: Uses, call: Call) -> Iterator[Call]:
        """Only of members that are not edited themselves, so that a difference is this call's effect."""
        for sequel in (s for s in uses.sequels(call) if self._edited.isdisjoint(one.method for one in s)):
            yield from (replace(call, before=prelude, after=sequel) for prelude in uses.preludes())
