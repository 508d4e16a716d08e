"""Makes the same calls on both sides, and gives each kind of difference a witness."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache

from webnn_runtime.budget import iteration_limit
from webnn_runtime.errors import Cause
from webnn_spec.diff.outcomes import kind_of_difference, obstacle_in
from webnn_spec.diff.report import Comparison, Difference, member_of
from webnn_spec.diff.sides import Edit
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import Program
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.search.calls import AFTERWARDS, OPERAND, Call, combined
from webnn_spec.search.trials import Caller, Trial

_WITNESS_ITERATIONS = 400_000

# Calls with one symptom show the same difference.
Symptom = tuple[str, Hashable]


class Comparer:
    def __init__(self, edit: Edit) -> None:
        self._edit, self._method = edit, member_of(edit.operation)
        self._callers = [Caller(side.reference) for side in edit.sides]
        self._attempts: list[Callable[[Call], Trial]] = [cache(caller.attempt) for caller in self._callers]
        self._compared: set[Call] = set()
        self._obstacles: set[str] = set()

    def _trials(self, call: Call) -> tuple[Trial, Trial]:
        return self._attempts[0](call), self._attempts[1](call)

    def _symptom(self, call: Call) -> Symptom | None:
        """None if the sides agree, or cannot be compared."""
        old, new = self._trials(call)
        if not self._is_comparable(old, new):
            return None
        self._compared.add(call)
        if kind := kind_of_difference(old, new):
            is_awaited = call.waits or call.after[-1].on == call.result
            return (kind, self._edit.deciding_step([old, new])) if is_awaited else ("effect", None)
        lasts = old.last, new.last
        has_effect = kind_of_difference(*lasts) and not obstacle_in(self._edit.sides, *lasts)
        return ("effect", None) if has_effect or (old.is_accepted and old.changed != new.changed) else None

    def _is_comparable(self, old: Trial, new: Trial) -> bool:
        call, is_made = old.call, old.is_made and new.is_made
        if not call.is_small and Cause.ENDLESS in (old.cause, new.cause):
            return False
        if not is_made and (
            call.builder != "open" or call.calls()[1:] or any(t.constant for t in call.tensors())
        ):
            return False  # what stopped it belongs to another method
        if obstacle := obstacle_in(self._edit.sides, old, new):
            self._obstacles.add(obstacle)
            return False
        # That one side cannot make an operand is a change of input(), unless the operator takes a new type.
        known = self._callers[old.is_made].api.data_types
        is_of_new_type = any(tensor.data_type not in known for tensor in call.tensors())
        return is_made or (is_of_new_type and (old.is_accepted or new.is_accepted))

    def _comparison(self, changes: list[Difference]) -> Comparison:
        old, new = (
            set(side.steps_run({site for call in self._compared for site in attempt(call).record.steps}))
            for side, attempt in zip(self._edit.sides, self._attempts, strict=True)
        )
        return Comparison(
            self._edit.operation, len(self._compared), changes, self._obstacles, reached=(old, new)
        )

    def _change(self, kind: str, call: Call, with_data: Case | None = None) -> Difference:
        """The witness is the call's program, or else one `with_data`, whose results are computed."""
        edit, trials = self._edit, self._trials(call)
        if kind != "effect" and call.waits:
            call = replace(call, after=())
        elif changed := set(trials[0].changed) ^ set(trials[1].changed):
            operand, _ = min(changed, key=repr)
            call = replace(call, after=(combined(operand, operand, AFTERWARDS),))
        names = max((trial.names for trial in trials if trial.is_made), key=len, default=())
        case = with_data or call.program((call.kind == OPERAND and names) or 1).case(self._method)
        computed = Program.of(case).results if with_data else ()
        with iteration_limit(_WITNESS_ITERATIONS):
            old, new = (caller.runner.run(case, computed).as_json() for caller in self._callers)
        sites = [trial.steps for trial in trials]
        # The edited steps may have run only in an earlier call.
        causes = edit.causes(trials, sites) or edit.causes(trials, edit.sites)
        if not all(trial.is_made for trial in trials):  # only the declarations have a part in that
            causes = tuple(cause for cause in causes if not cause.algorithm)
        javascript = as_javascript(case | {"expect": new} if kind == "value" else case)
        text = call_text(_without_fixtures(case) if call.on or call.kind != OPERAND else case)
        return Difference(
            edit.operation, kind, text, javascript, case, old, new, causes, edit.assumptions(sites)
        )


def _without_fixtures(case: Case) -> Case:
    """The names of the objects that the call needs say enough about them."""
    own = next(n for n, call in enumerate(case["calls"]) if call.get("outputs") in (["result"], ["y"]))
    shown = (call for call in case["calls"][:own] if "outputs" not in call or "wait" in call)
    return case | {"calls": [*shown, *case["calls"][own:]]}
