"""Compares a builder method call by call, and makes a witness of each change."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import islice

from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import Cause
from webnn_spec.diff.candidates import candidates, has_zero_option, plain_calls, simplicity
from webnn_spec.diff.outcomes import kind_of_difference, obstacle_in
from webnn_spec.diff.report import Change, Comparison, member_of
from webnn_spec.diff.sides import Edit
from webnn_spec.diff.values import ValueComparer, is_cheap
from webnn_spec.engine.cases import Case
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.search.calls import Call, followed_by_use
from webnn_spec.search.explorer import Search
from webnn_spec.search.shrinker import shrink
from webnn_spec.search.trials import Trial

_REPLAY_ITERATIONS = 400_000
_CANDIDATES = 3
_COSTLY_TESTS = 60
_VALUE_CANDIDATES = 60

Symptom = tuple[str, Hashable]


class OperatorComparer:
    def __init__(self, edit: Edit, seed: int = 0) -> None:
        self._edit = edit
        self._method = member_of(edit.operation)
        self._searches = [
            Search(side.reference, self._method, seed, dynamic=True)
            if edit.operation in side.footprints.of
            else None
            for side in edit.sides
        ]
        self._values = ValueComparer(edit.sides)
        self._obstacles: set[str] = set()

    def differs_plainly(self) -> bool:
        """Whether one of a few ordinary calls shows a change."""
        old, new = self._searches
        return bool(old and new and any(map(self._symptom, filter(self._is_comparable, plain_calls(old)))))

    def compare(self, effort: int, *, is_thorough: bool = False) -> Comparison:
        old, new = self._searches
        if not (old and new):
            return self._came_or_went()
        calls = candidates(self._edit, (old, new), effort, is_thorough=is_thorough)
        by_symptom: dict[Symptom | None, list[Call]] = {}
        for call in filter(self._is_comparable, calls):
            by_symptom.setdefault(self._symptom(call), []).append(call)
        compared = sum(map(len, by_symptom.values()))
        agreeing = by_symptom.pop(None, [])
        changes = [self._smallest_change(symptom, found) for symptom, found in by_symptom.items()]
        changes.append(self._change_of_values(agreeing))
        obstacles = self._obstacles | self._values.obstacles
        if not obstacles and not any(trial.is_accepted for call in calls for trial in self._trials(call)):
            obstacles = {"neither side accepts any call that was tried"}
        return Comparison(self._edit.operation, compared, list(filter(None, changes)), obstacles)

    def _trials(self, call: Call) -> tuple[Trial, Trial]:
        old, new = (
            (search or caller).attempt(call)
            for search, caller in zip(self._searches, self._values.callers, strict=True)
        )
        return old, new

    def _is_comparable(self, call: Call) -> bool:
        old, new = self._trials(call)
        if not call.is_small and Cause.ENDLESS in (old.cause, new.cause):
            return False
        obstacle = obstacle_in(self._edit.sides, old, new)
        if obstacle:
            self._obstacles.add(obstacle)
        if old.is_made == new.is_made:
            return old.is_made and not obstacle
        # That one side cannot make an operand is a change of input(), unless the operator takes a new type.
        known = self._values.callers[old.is_made].api.data_types
        is_of_new_type = any(tensor.data_type not in known for tensor in call.tensors())
        return is_of_new_type and (old.is_accepted or new.is_accepted) and not obstacle

    def _symptom(self, call: Call) -> Symptom | None:
        """Calls with one symptom show the same change."""
        old, new = self._trials(call)
        if old.is_accepted and new.is_accepted and old.outputs == new.outputs:
            return ("effect", None) if old.changed != new.changed else None
        kind = kind_of_difference(old, new)
        return (kind, self._edit.deciding_step([old, new])) if kind else None

    def _smallest_change(self, symptom: Symptom | None, calls: list[Call]) -> Change | None:
        def shrunk(start: Call) -> Call:
            def shows_it(call: Call) -> bool:
                is_plain = has_zero_option(call) <= has_zero_option(start)
                return is_plain and self._is_comparable(call) and self._symptom(call) == symptom

            return shrink(start, shows_it) if start.is_small else shrink(start, shows_it, _COSTLY_TESTS)

        changes = (self._replayed(shrunk(call)) for call in sorted(calls, key=simplicity)[:_CANDIDATES])
        return next(filter(None, changes), None)

    def _replayed(self, call: Call) -> Change | None:
        """The outcomes that are reported are those of the witness itself, run from the start."""
        trials = self._trials(call)
        names = max((trial.names for trial in trials), key=len) or 1
        program = call.program(names)
        if is_effect := kind_of_difference(*trials) is None:
            operand, _ = min(set(trials[0].changed) ^ set(trials[1].changed), key=repr)
            program = followed_by_use(program, call.operand_names(program.results)[operand])
        with iteration_limit(_REPLAY_ITERATIONS):
            old, new = (caller.runner.run(program) for caller in self._values.callers)
        kind = kind_of_difference(old, new)
        return (
            self._change("effect" if is_effect else kind, call, program.case(self._method), old, new)
            if kind
            else None
        )

    def _change_of_values(self, agreeing: Iterable[Call]) -> Change | None:
        def is_suspect(call: Call) -> bool:
            old, new = self._trials(call)
            is_alike = old.is_accepted and new.is_accepted and old.outputs == new.outputs
            return is_alike and is_cheap(old) and self._values.may_differ(call)

        def shown(call: Call) -> tuple[Case, Outcome, Outcome] | None:
            return self._values.difference(self._trials(call)[0]) if is_suspect(call) else None

        suspects = islice(filter(is_suspect, sorted(agreeing, key=simplicity)), _VALUE_CANDIDATES)
        for call in filter(shown, suspects):
            smallest = shrink(call, lambda smaller: bool(shown(smaller)), most_tests=_VALUE_CANDIDATES)
            if (found := shown(smallest)) and (kind := kind_of_difference(*found[1:])):
                return self._change(kind, smallest, *found)
        return None

    def _came_or_went(self) -> Comparison:
        kind, search = ("removed", self._searches[0]) if self._searches[0] else ("added", self._searches[1])
        plainest = search.plainest() if search else None
        change = self._replayed(plainest.call) if plainest else None
        bare = Change(self._edit.operation, kind, causes=self._edit.causes())
        change = replace(change, kind=kind, causes=bare.causes) if change else bare
        return Comparison(self._edit.operation, int(bool(change.witness)), [change])

    def _change(self, kind: str, call: Call, case: Case, old: Outcome, new: Outcome) -> Change:
        trials = self._trials(call)
        sites = [trial.steps for trial in trials]
        causes = self._edit.causes(trials, sites)
        if not all(trial.is_made for trial in trials):  # only the declarations have a part in that
            causes = tuple(cause for cause in causes if not cause.algorithm)
        outcomes = old.as_json(), new.as_json()
        javascript = as_javascript(case | {"expect": outcomes[1]} if kind == "value" else case)
        assumptions = self._edit.assumptions(sites)
        return Change(
            self._edit.operation, kind, call_text(case), javascript, case, *outcomes, causes, assumptions
        )
