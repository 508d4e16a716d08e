"""Compares the values of a call that both sides accept with the same shapes.

Both sides have the same kernels, so values can only differ where the steps hand the kernel other arguments.
"""

from typing import Any

from webnn_runtime.errors import Stuck
from webnn_runtime.graph import graph_of
from webnn_runtime.objects import Interface
from webnn_runtime.wiring import recorded_call
from webnn_spec.diff.outcomes import kind_of_difference
from webnn_spec.diff.sides import Side
from webnn_spec.engine.cases import Case
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.engine.values import SMALL_NUMBER
from webnn_spec.search.calls import Call, followed_by_use
from webnn_spec.search.data import with_data
from webnn_spec.search.trials import Caller, Trial

_KINDS_OF_DATA: tuple[dict[str, Any], ...] = ({}, {"seed": 1}, {"positive": True}, {"edges": True})


class ValueComparer:
    def __init__(self, sides: tuple[Side, Side]) -> None:
        self.callers = [Caller(side.reference) for side in sides]
        self.obstacles: set[str] = set()
        old, new = (side.footprints.of for side in sides)
        roles = self.callers[0].roles
        running = roles.create_tensor, roles.write_tensor, roles.dispatch, roles.read_tensor
        execution = f"{roles.builder}.{roles.build}", *(f"{roles.context}.{name}" for name in running)
        self._is_execution_edited = any(old.get(name) != new.get(name) for name in execution)

    def may_differ(self, call: Call) -> bool:
        old, new = (_recorded(caller, call) for caller in self.callers)
        return old != new

    def difference(self, trial: Trial) -> tuple[Case, Outcome, Outcome] | None:
        """The call with data on which the two sides compute other values, and both outcomes."""
        program = trial.call.program(trial.names)
        # A graph's output cannot be a constant.
        program = program if program.inputs else followed_by_use(program, program.results[0])
        for keywords in _KINDS_OF_DATA:
            case = with_data(program.case(trial.call.method), **keywords)
            old, new = (caller.runner.run(case, program.results) for caller in self.callers)
            if problem := self._foreign_problem(old, new):
                self.obstacles.add(f"values: {problem}")
                return None
            if kind_of_difference(old, new):
                return case, old, new
        return None

    def _foreign_problem(self, *outcomes: Outcome) -> str | None:
        """A failure that need not be the operator's: of a kernel, or of the steps that run a graph."""
        if lacking := [outcome.reason for outcome in outcomes if outcome.is_unsupported]:
            return lacking[0]
        errors = [outcome.error for outcome in outcomes]
        is_in_doubt = all(errors) or (any(errors) and self._is_execution_edited)
        return "no graph with this call can be run on both sides" if is_in_doubt else None


def is_cheap(trial: Trial) -> bool:
    """A large number costs nothing by itself, but in a list it may be the size of a window."""
    call = trial.call
    listed = (item for _, value in call.parts if type(value) is tuple for item in value)
    is_modest = all(type(item) is not int or item <= SMALL_NUMBER for item in listed)
    is_small = all(tensor.is_small and not tensor.is_dynamic for tensor in (*call.tensors(), *trial.outputs))
    return call.builder == "open" and is_modest and is_small


def _recorded(caller: Caller, call: Call) -> str:
    """What the steps leave for execution, with each operand as its place in the call."""
    stage = caller.stage(call)
    places = {operand: position for position, operand in enumerate(stage.operands.values())}

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return f"operand {places.get(value)}" if isinstance(value, Interface) else value

    recorded: list[Any] = []
    for output in caller.perform(call, stage):
        if (operator := getattr(output, "_operator", None)) is None:
            recorded += [value for made, value in graph_of(stage.builder).constants.items() if made is output]
            continue
        try:
            kernel = recorded_call(caller.api, operator)
            position = [made is output for made in operator.outputs]
            recorded += [
                kernel.name,
                position,
                plain(kernel.positional),
                plain(sorted(kernel.keywords.items())),
            ]
        except Stuck:
            recorded.append("stuck")
    return repr(recorded)
