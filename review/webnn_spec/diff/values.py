"""Compares what becomes of a call that both sides accept with the same shapes, once its graph is run.

Both sides have the same kernels. So values can only differ where the steps hand a kernel other arguments,
and later calls only where the steps leave an object in another state.
"""

from dataclasses import replace
from typing import Any, NamedTuple

from webnn_generator.syntax.immutable import cached_method
from webnn_runtime.errors import Stuck
from webnn_runtime.graph import Graph, Operator, graph_of
from webnn_runtime.objects import Dictionary, Interface
from webnn_runtime.wiring import recorded_call
from webnn_spec.diff.outcomes import kind_of_difference
from webnn_spec.engine.cases import Case
from webnn_spec.engine.outcomes import Outcome
from webnn_spec.engine.programs import Program
from webnn_spec.engine.values import SMALL_NUMBER, Tensor
from webnn_spec.search.calls import AFTERWARDS, OPERAND, Call, combined
from webnn_spec.search.data import with_data
from webnn_spec.search.trials import Caller, Trial

_KINDS_OF_DATA: tuple[dict[str, Any], ...] = ({}, {"seed": 1}, {"positive": True}, {"edges": True})


class _Traces(NamedTuple):
    """What a call leaves behind: the arguments of its kernel, and the state of its objects."""

    arguments: str
    state: str


class ValueComparer:
    """It adds to `obstacles` why values could not be compared."""

    def __init__(self, callers: list[Caller], obstacles: set[str]) -> None:
        self._callers, self._obstacles = callers, obstacles

    def suspects(self, old: Trial, new: Trial) -> list[Call]:
        """The call if its graph may differ, and the call with each later one that may."""
        if not (old.is_accepted and new.is_accepted and old.outputs == new.outputs and _is_cheap(old)):
            return []
        call, (before, after) = old.call, (_traces(caller, old.call) for caller in self._callers)
        if before == after:
            return []
        operands = (one for one in (call.result, *call.objects) if one.tag == OPERAND)
        used = [replace(call, after=(combined(one, one, AFTERWARDS),)) for one in operands]
        if not call.objects:  # a graph's output cannot be an input or a constant
            return used
        return [call, *used] if before.state != after.state else [call]

    def difference(self, call: Call, trial: Trial) -> tuple[str, Case] | None:
        """The kind of difference, and the call with data that shows it. `trial` has its outputs."""
        for keywords in _KINDS_OF_DATA:
            case = with_data(call.case(trial.names), **keywords)
            outcomes = self._computed(case)
            problems = [outcome.reason for outcome in outcomes if outcome.is_unsupported]
            kind = None if problems else kind_of_difference(*outcomes)
            if not self._is_own(kind, call, trial) if kind else all(one.error for one in outcomes):
                problems.append("no graph with this call can be run alike on both sides")
            if problems:
                self._obstacles.add(f"values: {problems[0]}")
                return None
            if kind:
                is_direct = kind in ("value", "stuck", "answered") and not (call.after and call.objects)
                return kind if is_direct else "effect", case
        return None

    def _computed(self, case: Case) -> list[Outcome]:
        return [caller.runner.run(case, Program.of(case).results) for caller in self._callers]

    def _is_own(self, kind: str, call: Call, trial: Trial) -> bool:
        """Whether a difference is not just one of the other steps that a graph needs."""
        is_alone = not call.after and all(type(one) is Tensor and not one.constant for one in call.objects)
        tensors = (Tensor(one.data_type, one.shape) for one in (*call.tensors(), *trial.outputs[:1]))
        is_direct = (kind == "value" and is_alone) or call.method == self._callers[0].roles.combining
        return is_direct or kind not in map(self._difference_of_graph, tensors)

    @cached_method
    def _difference_of_graph(self, tensor: Tensor) -> str | None:
        """Of a graph with an input, a constant and an intermediate like this one."""
        call = combined(combined(tensor, tensor, "sum"), replace(tensor, constant=True))
        return kind_of_difference(*self._computed(with_data(call.case())))


def _is_cheap(trial: Trial) -> bool:
    """A large number costs nothing by itself, but in a list it may be the size of a window."""
    call = trial.call
    listed = (item for items in call.values_of(tuple).values() for item in items)
    is_small = all(tensor.is_small and not tensor.is_dynamic for tensor in (*call.tensors(), *trial.outputs))
    return (
        call.builder == "open" and is_small and all(type(n) is not int or n <= SMALL_NUMBER for n in listed)
    )


def _traces(caller: Caller, call: Call) -> _Traces:
    stage = caller.stage(call)
    outputs = caller.perform(call, stage)
    objects = [
        stage.builder,
        *(stage.objects[one] for one in call.objects),
        *outputs,
    ]
    places, graph = {one: position for position, one in enumerate(objects)}, graph_of(stage.builder)

    def plain(value: Any) -> Any:
        """With each object as its place in the call."""
        if isinstance(value, list | tuple):
            return list(map(plain, value))
        if isinstance(value, Dictionary):
            return plain(sorted(vars(value).items()))
        if isinstance(value, Operator):
            return value.name, plain(value.outputs)
        return ("object", places.get(value)) if isinstance(value, Interface | Graph) else value

    arguments: list[Any] = []
    for output in outputs:
        if (operator := getattr(output, "_operator", None)) is None:
            arguments += [value for made, value in graph.constants.items() if made is output]
            continue
        try:
            kernel = recorded_call(caller.api, operator)
            arguments += [kernel.name, plain(kernel.positional), plain(sorted(kernel.keywords.items()))]
        except Stuck:
            arguments.append("stuck")
    # Inputs have other names on a builder that several calls share.
    slots = [[item for item in vars(one).items() if one in outputs or item[0] != "_name"] for one in objects]
    state = (
        plain(list(map(sorted, slots))),
        [(one in graph.inputs, one in graph.constants) for one in objects],
    )
    return _Traces(repr(arguments), repr(state))
