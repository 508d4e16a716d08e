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
from webnn_spec.engine.values import SMALL_NUMBER
from webnn_spec.search.calls import Call, followed_by_use
from webnn_spec.search.data import with_data
from webnn_spec.search.trials import Caller, Trial

_KINDS_OF_DATA: tuple[dict[str, Any], ...] = ({}, {"seed": 1}, {"positive": True}, {"edges": True})


class ValueComparer:
    """It adds to `obstacles` why values could not be compared."""

    def __init__(self, sides: tuple[Side, Side], callers: list[Caller], obstacles: set[str]) -> None:
        self._callers, self._obstacles = callers, obstacles
        old, new = (side.footprints.of for side in sides)
        roles = callers[0].roles
        running = roles.create_tensor, roles.write_tensor, roles.dispatch, roles.read_tensor
        execution = f"{roles.builder}.{roles.build}", *(f"{roles.context}.{name}" for name in running)
        self._is_execution_edited = any(old.get(name) != new.get(name) for name in execution)

    def may_differ(self, old: Trial, new: Trial) -> bool:
        is_alike = old.is_accepted and new.is_accepted and old.outputs == new.outputs
        return (
            is_alike and _is_cheap(old) and len({_recorded(caller, old.call) for caller in self._callers}) > 1
        )

    def difference(self, trial: Trial) -> tuple[str, Case] | None:
        """The kind of difference, and the call with data that shows it."""
        program = trial.call.program(trial.names)
        # A graph's output cannot be a constant.
        program = program if program.inputs else followed_by_use(program, program.results[0])
        for keywords in _KINDS_OF_DATA:
            case = with_data(program.case(trial.call.method), **keywords)
            outcomes = [caller.runner.run(case, program.results) for caller in self._callers]
            # Such a failure need not be the operator's, but a kernel's or that of the steps that run a graph.
            problems = [outcome.reason for outcome in outcomes if outcome.is_unsupported]
            if sum(bool(outcome.error) for outcome in outcomes) + self._is_execution_edited > 1:
                problems.append("no graph with this call can be run on both sides")
            if problems:
                self._obstacles.add(f"values: {problems[0]}")
                return None
            if kind := kind_of_difference(*outcomes):
                return kind, case
        return None


def _is_cheap(trial: Trial) -> bool:
    """A large number costs nothing by itself, but in a list it may be the size of a window."""
    call = trial.call
    is_modest = all(
        type(n) is not int or n <= SMALL_NUMBER for items in call.values_of(tuple).values() for n in items
    )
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
