"""Compares a method or attribute that is no operator, on programs made from its IDL."""

from dataclasses import replace
from typing import Any

from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload
from webnn_spec.diff.outcomes import kind_of_difference, obstacle_in
from webnn_spec.diff.report import Change, Comparison, member_of
from webnn_spec.diff.sides import Edit
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.engine.programs import Program, Statement
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.search.fixtures import TENSOR
from webnn_spec.search.uses import Play, Use, Uses

_MOST_PLAIN_CALLS = 6


class MethodComparer:
    def __init__(self, edit: Edit) -> None:
        self._edit = edit
        self._interface, _, self._member = edit.operation.partition(".")
        old, new = (side.footprints.of for side in edit.sides)
        self._edited = {member_of(name) for name in old | new if old.get(name) != new.get(name)}
        self._comparison = Comparison(edit.operation)
        self._found: dict[Any, Change] = {}
        self._tried: dict[str, bool] = {}

    def compare(self) -> Comparison:
        for side in self._edit.sides:
            uses = Uses(side.reference)
            overloads: list[Overload | None] = [*uses.api.methods.get((self._interface, self._member), ())]
            for overload in overloads or [None]:
                self._compare_overload(uses, overload)
        if not self._comparison.calls and not self._comparison.obstacles:
            self._comparison.obstacles.add("no program can call it on both sides")
        return replace(self._comparison, changes=list(self._found.values()))

    def _compare_overload(self, uses: Uses, overload: Overload | None) -> None:
        def works(call: Statement) -> bool:
            return self._try(uses, Use([call]))

        accepted = list(filter(works, uses.calls(self._interface, self._member, overload, works)))
        # Those that name objects differ more in what can happen to them than those with other numbers.
        by_needs = {tuple(call.needs): call for call in reversed(accepted)}
        # Only members that are not edited themselves, so that a difference is this call's effect.
        sequels = [
            sequel
            for sequel in uses.sequels(self._result(overload))
            if self._edited.isdisjoint(statement.subject for statement in sequel)
        ]
        for call in [*accepted[:_MOST_PLAIN_CALLS], *reversed(by_needs.values())]:
            for use in uses.histories(call, overload):
                self._try(uses, use)
            for sequel in sequels:
                self._try(uses, Use([call], after=sequel))
                if TENSOR in uses.made:
                    self._try(uses, Use([call], [uses.write(TENSOR)], sequel))

    def _result(self, overload: Overload | None) -> str:
        returns = overload.returns if overload else None
        returns = returns.result if isinstance(returns, types.Promise) else returns
        made = returns.kind.__name__ if isinstance(returns, types.Interface) else ""
        return self._interface if self._member == "constructor" else made

    def _try(self, uses: Uses, use: Use) -> bool:
        """Notes any difference, and says whether both sides accept the call."""
        if (key := repr(uses.program(use))) not in self._tried:
            old, new = (uses.play(side.reference, use) for side in self._edit.sides)
            self._tried[key] = self._judge(uses, use, old, new)
        return self._tried[key]

    def _judge(self, uses: Uses, use: Use, old: Play, new: Play) -> bool:
        if not (old.call and new.call):
            return False
        is_effect = bool(old.after and new.after) and old.call.as_json() == new.call.as_json()
        outcomes = (old.last, new.last) if is_effect else (old.call, new.call)
        if obstacle := obstacle_in(self._edit.sides, *outcomes):
            self._comparison.obstacles |= set() if is_effect else {obstacle}
            return False
        self._comparison.calls += 1
        if kind := kind_of_difference(*outcomes):
            shown = use if is_effect else replace(use, after=())
            self._note("effect" if is_effect else kind, uses, shown, (old, new), outcomes)
        return old.call.is_accepted and new.call.is_accepted

    def _note(
        self, kind: str, uses: Uses, use: Use, plays: tuple[Play, Play], outcomes: tuple[Outcome, ...]
    ) -> None:
        edit, calls, sites = self._edit, [p.call or p.setting for p in plays], [p.steps for p in plays]
        if (symptom := (kind, edit.deciding_step(calls))) not in self._found:
            case, text = uses.program(use).case(self._member), call_text(Program(use.statements).case())
            old, new = (outcome.as_json() for outcome in outcomes)
            # The edited steps may have run only in an earlier call.
            why = edit.causes(calls, sites) or edit.causes(calls, edit.sites), edit.assumptions(sites)
            self._found[symptom] = Change(
                edit.operation, kind, text, as_javascript(case), case, old, new, *why
            )
