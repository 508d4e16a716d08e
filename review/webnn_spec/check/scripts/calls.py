"""The builder calls that a script makes, and their values. Those come from the kernels alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from webnn_runtime.data_types import Array, name_of
from webnn_runtime.errors import Stuck
from webnn_runtime.execution import constant_value
from webnn_runtime.graph import graph_of
from webnn_runtime.kernels.arguments import Meaningless, element_limit
from webnn_runtime.objects import Interface
from webnn_runtime.webidl import types
from webnn_runtime.webidl.types import Member
from webnn_runtime.wiring import direct_call
from webnn_spec.check.scripts.faults import NO_ANSWER
from webnn_spec.engine.case_values import to_array
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.values import Tensor

Values = Mapping[Interface, Array]

_MOST_ELEMENTS = 2**22


def operands_in(value: Any) -> Iterator[Interface]:
    if isinstance(value, Interface):
        yield from [value] * (type(value).__name__ == value.__api__.roles.operand)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from operands_in(item)


def takes_operand(member: Member) -> bool:
    """An operator takes no other interface."""
    return isinstance(member.type, types.Interface)


@dataclass(frozen=True, eq=False)
class BuilderCall:
    runner: Runner
    builder: Interface
    method: str
    values: list[Any]

    def invoke(self) -> Any:
        """The steps decide whether it is refused. If they give another result than the kernel, or none, that
        is for other rules to report, and the script gets the kernel's."""
        runner, result, stuck = self.runner, None, None
        try:
            result = runner.api.invoke(self.builder, self.method, self.values)
        except Stuck as error:
            stuck = error
        meant = self.kernel_outputs()
        kind = meant and runner.api.operators[self.method].signature.returns.category
        if kind in ("interface", "sequence") and meant != list(map(runner.tensor_of, operands_in(result))):
            made = list(map(self.placeholder, meant))
            return made if kind == "sequence" else made[0]
        if stuck:
            raise stuck
        return result

    def kernel_outputs(self) -> list[Tensor]:
        """Empty where there is no kernel, or it gives no result."""
        runner = self.runner
        try:
            zeros = {o: to_array(runner.tensor_of(o).descriptor()) for o in operands_in(self.values)}
            arrays = self.computed(zeros) if self.method in runner.api.operators else []
        except NO_ANSWER:
            return []
        return [Tensor(name_of(array.dtype, runner.api.data_types), array.shape) for array in arrays]

    def computed(self, values: Values) -> list[Array]:
        api = self.runner.api
        converted = api.operators[self.method].signature.convert(self.values)
        try:
            with element_limit(_MOST_ELEMENTS):
                return direct_call(api, self.method, converted).run(api, values.__getitem__)
        except Meaningless as refusal:
            raise Stuck(f"the steps accept a call of {self.method} that has no result: {refusal}") from None

    def placeholder(self, tensor: Tensor) -> Any:
        """A constant if the steps can make one, so that a graph which is built needs no further input."""
        try:
            return self.runner.new_operand(self.builder, "", tensor.descriptor() | {"constant": True})
        except Stuck:
            return self.runner.new_operand(self.builder, uuid4().hex, tensor.descriptor())

    def members(self) -> Iterator[tuple[Member, Any]]:
        """An operator's arguments and options, each with its value. None is undefined."""
        operator = self.runner.api.operators.get(self.method)
        for member, value in zip(operator.signature.arguments if operator else (), self.values, strict=False):
            if isinstance(member.type, types.Dictionary) and isinstance(value, dict):
                yield from ((inner, value.get(inner.name)) for inner in member.type.kind.__members__)
            else:
                yield member, value

    def operands(self) -> dict[str, Interface]:
        return {m.name: value for m, value in self.members() if takes_operand(m) and any(operands_in(value))}

    def with_members(self, changes: Mapping[str, Any]) -> "BuilderCall":
        parameters = self.runner.api.operators[self.method].signature.arguments
        values = [
            {key: changes.get(key, item) for key, item in value.items()}
            if isinstance(value, dict)
            else changes.get(parameter.name, value)
            for parameter, value in zip(parameters, self.values, strict=False)
        ]
        return replace(self, values=values)


@dataclass(frozen=True)
class Frame:
    function: str
    line: int


@dataclass(frozen=True, eq=False)
class Entry:
    """How `results` come from `sources`. `frames` has the innermost first. A stand-in has no `call`."""

    results: list[Interface]
    sources: list[Interface]
    compute: Callable[[Values], list[Array]] | None
    frames: tuple[Frame, ...] = ()
    call: BuilderCall | None = None

    @staticmethod
    def of(call: BuilderCall, result: Any, frames: tuple[Frame, ...] = ()) -> "Entry":
        api, results = (
            call.runner.api,
            list(operands_in(list(call.runner.results(call.method, result).values()))),
        )

        def constant(_values: Values) -> list[Array]:
            return [constant_value(graph_of(call.builder), results[0])]

        compute = call.computed if call.method in api.operators else constant
        is_input = call.method == api.roles.input
        return Entry(results, list(operands_in(call.values)), None if is_input else compute, frames, call)


def values_of(operands: Sequence[Interface], entries: Sequence[Entry], given: Values) -> list[Array] | None:
    """None if one depends on an input. The operands in `given` get those values in place of their own."""
    needed, plan = set(operands) - given.keys(), []
    for entry in reversed(entries):
        if needed.intersection(entry.results):
            plan.append(entry)
            needed |= set(entry.sources) - given.keys()
    values = dict(given)
    for entry in reversed(plan):
        if entry.compute is None or not all(source in values for source in entry.sources):
            return None
        for operand, array in zip(entry.results, entry.compute(values), strict=True):
            values.setdefault(operand, array)
    return [values[operand] for operand in operands] if all(o in values for o in operands) else None
