"""Compares the values of a call that both sides accept with the same shapes.

Both sides have the same kernels, so values can only differ where the steps hand the kernel other arguments.
"""

from typing import Any

from webnn_runtime.errors import KernelError, Stuck
from webnn_runtime.graph import graph_of
from webnn_runtime.probe import Listener
from webnn_runtime.wiring import recorded_call
from webnn_spec.diff.outcomes import kind_of_difference
from webnn_spec.diff.sides import Side
from webnn_spec.engine.cases import Case, Outcome
from webnn_spec.engine.runner import Runner, output_names
from webnn_spec.search.calls import SMALL_NUMBER, Call
from webnn_spec.search.data import with_data
from webnn_spec.search.trials import Caller, Trial

_EXECUTION = (
    "MLGraphBuilder.build",
    *(f"MLContext.{name}" for name in ("createTensor", "writeTensor", "dispatch", "readTensor")),
)
_KINDS_OF_DATA: tuple[dict[str, Any], ...] = ({}, {"seed": 1}, {"positive": True}, {"edges": True})


class ValueComparer:
    def __init__(self, sides: tuple[Side, Side]) -> None:
        self.callers = [Caller(side.reference) for side in sides]
        self.obstacles: set[str] = set()
        old, new = (side.footprints.of for side in sides)
        self._is_execution_edited = any(old.get(name) != new.get(name) for name in _EXECUTION)
        self._runners = [Runner(side.reference.module) for side in sides]

    def may_differ(self, call: Call) -> bool:
        old, new = (_recorded(caller, call) for caller in self.callers)
        return old != new

    def difference(self, trial: Trial) -> tuple[Case, Outcome, Outcome] | None:
        """The call with data on which the two sides compute other values, and both outcomes."""
        # A graph's output cannot be a constant.
        plain = trial.case() if trial.call.tensors() else followed_by_identity(trial.case(), "y")
        for keywords in _KINDS_OF_DATA:
            case = with_data(plain, **keywords)
            runs = [runner.run(case, compute=output_names(case)) for runner in self._runners]
            if problem := self._foreign_problem([run.error for run in runs]):
                self.obstacles.add(f"values: {problem}")
                return None
            old, new = (run.outcome() for run in runs)
            if kind_of_difference(_without_signed_zeros(old), _without_signed_zeros(new)):
                return case, old, new
        return None

    def _foreign_problem(self, errors: list[Exception | None]) -> str | None:
        """A failure that need not be the operator's: of a kernel, or of the steps that run a graph."""
        for error in errors:
            if isinstance(error, NotImplementedError | KernelError):
                return str(error).partition("; write")[0]
        is_in_doubt = all(errors) or (any(errors) and self._is_execution_edited)
        return "no graph with this call can be run on both sides" if is_in_doubt else None


def is_cheap(trial: Trial) -> bool:
    """A large number costs nothing by itself, but in a list it may be the size of a window."""
    call = trial.call
    listed = (item for _, value in call.parts if type(value) is tuple for item in value)
    is_modest = all(type(item) is not int or item <= SMALL_NUMBER for item in listed)
    is_small = all(tensor.is_small for tensor in (*call.tensors(), *trial.outputs))
    return call.builder == "open" and is_modest and is_small


def followed_by_identity(case: Case, operand: str) -> Case:
    look = {"method": "identity", "arguments": [{"operand": operand}], "outputs": ["afterwards"]}
    return case | {"calls": [*case["calls"], look]}


def _recorded(caller: Caller, call: Call) -> str:
    """What the steps leave for execution, with each operand as its place in the call."""
    stage = caller.stage(call)
    places = {operand: position for position, operand in enumerate(stage.operands.values())}

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        return f"operand {places.get(value)}" if hasattr(value, "__api__") else value

    recorded: list[Any] = []
    for output in caller.perform(call, stage, Listener()):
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


def _without_signed_zeros(value: Any) -> Any:
    if isinstance(value, dict):
        return 0 if value == {"number": "-0"} else {key: _without_signed_zeros(v) for key, v in value.items()}
    return list(map(_without_signed_zeros, value)) if isinstance(value, list) else value
