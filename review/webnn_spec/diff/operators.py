"""Compares a builder method on the calls that a search of each side finds, and shrinks the witnesses."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from webnn_spec.diff.comparer import Comparer, Symptom
from webnn_spec.diff.report import Comparison, Difference
from webnn_spec.diff.sides import Edit
from webnn_spec.diff.values import ValueComparer
from webnn_spec.engine.cases import Case
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.search.calls import Call
from webnn_spec.search.corpus import Exploration
from webnn_spec.search.explorer import HASTY, Search
from webnn_spec.search.shrinker import MOST_TESTS, shrink

_FEW_CALLS = 100
_MOST_MASKED = 12
_COSTLY_TESTS = 60


class OperatorComparer(Comparer):
    def __init__(self, edit: Edit, seed: int = 0) -> None:
        super().__init__(edit)
        self._searches = {
            n: Search(side.reference, self._method, seed, dynamic=True)
            for n, side in enumerate(edit.sides)
            if edit.operation in side.footprints.of
        }
        for n, search in self._searches.items():
            self._attempts[n] = search.attempt
        self._values = ValueComparer(self._callers, self._obstacles)

    def differs_plainly(self) -> bool:
        """Whether one of a few ordinary calls shows a change."""
        return len(self._searches) == 2 and any(map(self._symptom, self._plain_calls()))

    def compare(self, effort: int, *, is_thorough: bool = False) -> Comparison:
        if len(self._searches) == 1:
            return self._came_or_went()
        # After a proof, plain calls give plainer witnesses, and would expose a fault of the prover.
        found = self._plain_calls() if self._edit.is_settled else self._searched(effort, is_thorough)
        by_symptom: dict[Symptom | None, list[Call]] = {}
        for call in dict.fromkeys([*found, *self._edit.leads, *self._with_other_origins()]):
            by_symptom.setdefault(self._symptom(call), []).append(call)
        comparison = self._comparison([])
        agreeing = [call for call in by_symptom.pop(None, []) if call in self._compared]
        comparison.changes += (
            self._smallest(s, min(calls, key=_simplicity)) for s, calls in by_symptom.items() if s
        )
        kinds = {change.kind for change in comparison.changes}
        comparison.changes += (
            one for one in islice(self._changes_of_values(agreeing), 1) if one.kind not in kinds
        )
        if not (self._obstacles or any(search.found.accepted for search in self._searches.values())):
            self._obstacles.add("neither side accepts any call that was tried")
        return comparison

    def _plain_calls(self) -> list[Call]:
        plain = self._searches[0].plainest()
        return [plain.call, *islice(self._searches[0].neighbours(plain.call), _FEW_CALLS)] if plain else []

    def _with_other_origins(self) -> Iterator[Call]:
        for side in (side for side in (0, 1) if self._edit.steps[side]):
            yield from (trial.call for trial in self._searches[side].vary_origins(self._edit.sites[side]))

    def _searched(self, effort: int, is_thorough: bool) -> list[Call]:
        calls: list[Call] = []
        # The side with more edited steps goes first. Its calls often leave the other nothing to explore.
        for side in sorted((1, 0), key=lambda side: -len(self._edit.steps[side])):
            if not calls or is_thorough or self._is_unexplored(side, calls):
                calls += (trial.call for trial in self._searches[side].explore(effort).trials)
        return [*calls, *self._plain_calls(), *self._unmasked(0, calls), *self._unmasked(1, calls)]

    def _is_unexplored(self, side: int, calls: list[Call]) -> bool:
        """Whether a side has IDL of its own, or an edited step that the calls do not take both ways."""
        found = Exploration(tuple(map(self._attempts[side], calls)))
        return bool(self._edit.edited_idl(self._edit.sides[side])) or any(
            n not in found.steps if site.kind == "step" else not {(n, True), (n, False)} <= found.outcomes
            for n, site in self._edit.sites[side].items()
            if site.kind in ("step", "branch", "condition")
        )

    def _unmasked(self, side: int, calls: list[Call]) -> Iterator[Call]:
        """An edited step may refuse only calls that the other side refuses too, for another reason.

        The other side then repairs such calls, and keeps in turn each value that may have met the edit.
        """
        masked: dict[Hashable, Call] = {}
        for call in calls if self._edit.steps[side] else ():
            own, other = self._attempts[side](call), self._attempts[1 - side](call)
            if not (own.is_rejected and other.is_rejected):
                continue
            way = frozenset(found for found in own.record.features if abs(found[1]) in self._edit.sites[side])
            # An edited helper that only answers a question has returned by the time its caller throws.
            ends_sooner = way and len(own.record.steps) < len(other.record.steps)
            if ends_sooner or self._edit.deciding_step([own if n == side else Outcome() for n in (0, 1)]):
                masked[way] = min(call, masked.get(way, call), key=_simplicity)
        for call in sorted(masked.values(), key=_simplicity)[:_MOST_MASKED]:
            largest = sorted(call.values_of(int), key=call.at, reverse=True)[:2]
            repaired = (
                self._searches[1 - side].repair(call, keep, 2 * HASTY)
                for keep in (None, *largest, *call.options()[:2])
            )
            yield from (trial.call for trial in repaired if trial)

    def _smallest(self, symptom: Symptom, start: Call) -> Difference:
        def shows_it(call: Call) -> bool:
            return _has_zero_option(call) <= _has_zero_option(start) and self._symptom(call) == symptom

        return self._change(
            symptom[0], shrink(start, shows_it, MOST_TESTS if start.is_small else _COSTLY_TESTS)
        )

    def _changes_of_values(self, agreeing: list[Call]) -> Iterator[Difference]:
        def suspects(call: Call) -> list[Call]:
            return self._values.suspects(*self._trials(call))

        @cache
        def shown(call: Call) -> tuple[str, Case] | None:
            found = (self._values.difference(one, self._trials(call)[0]) for one in suspects(call))
            return next(filter(None, found), None)

        def tried() -> Iterator[Call]:
            """Another argument may hide a changed one, as a sum with +0 hides the sign of a zero."""
            yield from (
                first := list(islice(filter(suspects, sorted(agreeing, key=_simplicity)), _COSTLY_TESTS))
            )
            if not self._obstacles:
                near = (
                    other
                    for call in first[:: _COSTLY_TESTS // 3]
                    for other in self._searches[1].neighbours(call)
                )
                yield from islice(filter(suspects, near), 2 * _COSTLY_TESTS)

        for call in filter(shown, tried()):
            smallest = shrink(call, lambda other: bool(shown(other)), _COSTLY_TESTS)
            if found := shown(smallest):
                yield self._change(found[0], smallest, found[1])

    def _came_or_went(self) -> Comparison:
        ((side, search),) = self._searches.items()
        kind, plain = "added" if side else "removed", search.plainest()
        change = self._change(kind, plain.call) if plain else Difference(self._edit.operation, kind)
        return Comparison(
            self._edit.operation, int(bool(plain)), [replace(change, causes=self._edit.causes())]
        )


def _simplicity(call: Call) -> tuple[int, ...]:
    return *call.size[:3], _has_zero_option(call), *call.size[3:]


def _has_zero_option(call: Call) -> bool:
    """A witness with a window or a stride of zero would make any change look like a corner case."""
    return any(value == 0 and len(path) == 3 and type(path[1]) is str for path, value in call.parts)
