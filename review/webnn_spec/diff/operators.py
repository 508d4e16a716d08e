"""Compares a builder method call by call, and makes a witness of each change."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import islice

from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import SpecError, Stuck
from webnn_spec.diff.candidates import candidates, has_zero_option, simplicity
from webnn_spec.diff.outcomes import kind_of_difference, obstacle_in
from webnn_spec.diff.report import Change, Comparison, member_of
from webnn_spec.diff.sides import Edit
from webnn_spec.diff.values import ValueComparer, followed_by_identity, is_cheap
from webnn_spec.engine.cases import Case, Outcome
from webnn_spec.engine.runner import Runner
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.search.calls import Call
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
            Search(side.reference, self._method, seed) if edit.operation in side.footprints.of else None
            for side in edit.sides
        ]
        self._values = ValueComparer(edit.sides)
        self._obstacles: set[str] = set()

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
        if not call.is_small and any(_is_out_of_budget(trial.error) for trial in (old, new)):
            return False
        obstacle = obstacle_in(self._edit.sides, old.error, new.error)
        if obstacle:
            self._obstacles.add(obstacle)
        # If an operand cannot be made on one side, that is a change of input().
        return not obstacle and old.is_made and new.is_made

    def _symptom(self, call: Call) -> Symptom | None:
        """Calls with one symptom show the same change."""
        old, new = self._trials(call)
        if old.is_accepted and new.is_accepted and old.outputs == new.outputs:
            return ("effect", None) if old.changed != new.changed else None
        kind = kind_of_difference(old.outcome(), new.outcome())
        return (kind, self._edit.deciding_step([old.error, new.error])) if kind else None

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
        outputs = max(len(trial.outputs) for trial in trials) or 1
        if not call.has_case:
            return self._without_context(call, outputs)
        case = call.case(outputs)
        if trials[0].outcome() == trials[1].outcome():
            operand, _ = min(set(trials[0].changed) ^ set(trials[1].changed), key=repr)
            case = followed_by_identity(case, call.operand_names()[operand])
        with iteration_limit(_REPLAY_ITERATIONS):
            runs = [Runner(side.reference.module).run(case) for side in self._edit.sides]
        old, new = (run.outcome() for run in runs)
        kind = kind_of_difference(old, new)
        if kind and len(case["calls"]) > len(call.case(outputs)["calls"]):
            kind = "effect"
        return self._change(kind, call, case, old, new) if kind else None

    def _without_context(self, call: Call, outputs: int) -> Change | None:
        old, new = (trial.outcome() for trial in self._trials(call))
        if not (kind := kind_of_difference(old, new)):
            return None
        change = self._change(kind, call, replace(call, builder="open").case(outputs), old, new)
        *before, last = (line for line in change.javascript.split("\n") if not line.startswith("console."))
        javascript = "\n".join([*before, "context.destroy();", last])
        return replace(change, call=f"context.destroy(); {change.call}", javascript=javascript, witness=None)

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
        bare = Change(self._edit.operation, kind, causes=self._edit.causes([None, None], [(), ()]))
        change = replace(change, kind=kind, causes=bare.causes) if change else bare
        return Comparison(self._edit.operation, int(bool(change.witness)), [change])

    def _change(self, kind: str, call: Call, case: Case, old: Outcome, new: Outcome) -> Change:
        trials = self._trials(call)
        sites = [trial.steps for trial in trials]
        causes = self._edit.causes([trial.error for trial in trials], sites)
        javascript = as_javascript(case | {"expect": new} if kind == "value" else case)
        assumptions = self._edit.assumptions(sites)
        return Change(
            self._edit.operation, kind, call_text(case), javascript, case, old, new, causes, assumptions
        )


def _is_out_of_budget(error: SpecError | None) -> bool:
    return isinstance(error, Stuck) and "have not ended" in error.reason
