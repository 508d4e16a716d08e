"""Smaller and plainer forms of a graph, among which to look for one that still differs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from webnn_runtime.api import Api
from webnn_spec.engine.case_files import as_data
from webnn_spec.engine.case_values import tag_of, to_array
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import names_in
from webnn_spec.engine.runner import Runner
from webnn_spec.engine.verdicts import outputs_with_values
from webnn_spec.inspection.operators import Operator, operators_of
from webnn_spec.search.signature import is_operand

PLAIN_TYPE = "float32"


def simpler_graphs(runner: Runner, case: Case) -> Iterator[Case]:
    """Each is one step from `case`, the largest steps first. The spec may refuse some of them."""
    outputs = outputs_with_values(case)
    operators = operators_of(runner, case, with_values=True)
    made = {name: tensor for operator in operators for name, tensor in operator.outputs.items()}
    calls, inputs = [dict(operator.call) for operator in operators], case.get("inputs", {})

    def graph(calls: Sequence[dict[str, Any]], outputs: Sequence[str], **more: Any) -> Case:
        return _pruned(case["name"], inputs | more, calls, outputs)

    def as_input(name: str) -> dict[str, Any]:
        return made[name] | {"data": as_data(to_array(made[name]))}

    for name in outputs if len(outputs) > 1 else ():
        yield graph(calls, [other for other in outputs if other != name])
    for position, operator in reversed(list(enumerate(operators))):
        others = calls[:position] + calls[position + 1 :]
        kept = [name for name in outputs if name not in operator.outputs]
        sources = [name for name in operator.inputs if name in made and name not in kept]
        if len(kept) < len(outputs) and sources:
            yield graph(others, kept + sources, **{name: as_input(name) for name in operator.outputs})
        if kept:
            yield graph(others, kept, **{name: as_input(name) for name in operator.outputs})
            constants = {name: as_input(name) | {"constant": True} for name in operator.outputs}
            if all(tensor.get("constant") for tensor in operator.inputs.values()):
                yield graph(others, kept, **constants)
            for source in _alike_operands(operator)[:1]:
                yield graph(_renamed(others, dict.fromkeys(operator.outputs, source)), kept)
    for name, tensor in inputs.items():
        if tensor.get("constant"):
            yield graph(calls, outputs, **{name: {k: v for k, v in tensor.items() if k != "constant"}})
    floats = {
        name: t for name, t in inputs.items() if "float" in t["dataType"] and t["dataType"] != PLAIN_TYPE
    }
    if floats:
        yield graph(calls, outputs, **{name: t | {"dataType": PLAIN_TYPE} for name, t in floats.items()})
    # If any operator would do in some place, every witness gets the same one there, and so they are alike.
    plain = _plainest_operator(runner.api)
    for position, operator in enumerate(operators):
        if plain and operator.method != plain and len(operator.outputs) == 1:
            (result,) = operator.outputs
            operand = next(iter(_alike_operands(operator) + [n for n in operator.inputs if n in made]), None)
            fresh = {} if operand else {f"{result}_": as_input(result)}
            call = {"method": plain, "arguments": [{"operand": operand or f"{result}_"}], "outputs": [result]}
            yield graph([*calls[:position], call, *calls[position + 1 :]], outputs, **fresh)
    for position, operator in enumerate(operators):
        for key in operator.options:
            options = {other: value for other, value in operator.options.items() if other != key}
            call = calls[position] | {"arguments": [*calls[position]["arguments"][:-1], options]}
            yield graph([*calls[:position], call, *calls[position + 1 :]], outputs)


def _alike_operands(operator: Operator) -> list[str]:
    """Those that could stand for its one result."""
    results = [(tensor["dataType"], tensor["shape"]) for tensor in operator.outputs.values()]
    return [name for name, t in operator.inputs.items() if [(t["dataType"], t["shape"])] == results]


def _plainest_operator(api: Api) -> str | None:
    """The first by name that takes one operand and nothing else but options."""
    taken = {name: entry.signature.arguments for name, entry in sorted(api.operators.items())}
    required = {name: [each for each in arguments if each.required] for name, arguments in taken.items()}
    return next(
        (name for name, each in required.items() if len(each) == 1 and is_operand(each[0].type)), None
    )


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    if isinstance(value, dict) and tag_of(value) == "operand":
        return {"operand": names.get(value["operand"], value["operand"])}
    return {key: _renamed(item, names) for key, item in value.items()} if isinstance(value, dict) else value


def _pruned(
    name: str, inputs: Mapping[str, Any], calls: Sequence[dict[str, Any]], outputs: Sequence[str]
) -> Case:
    """Without what no output needs."""
    needed, kept = set(outputs), list[dict[str, Any]]()
    for call in reversed(calls):
        if not needed.isdisjoint(call["outputs"]):
            kept.insert(0, call)
            needed.update(names_in(call.get("arguments", [])))
    return {
        "name": name,
        "inputs": {key: tensor for key, tensor in inputs.items() if key in needed},
        "calls": kept,
        "expect": {"outputs": {output: {"data": 0} for output in outputs}},
    }
