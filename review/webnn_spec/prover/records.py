"""What the steps record for the kernel: as formulas, and as the compiled steps have it on one call."""

from fractions import Fraction
from itertools import combinations
from typing import Any

from webnn_generator.core.wiring import Input
from webnn_runtime.errors import Stuck
from webnn_runtime.infra import MISSING
from webnn_runtime.objects import Dictionary, Interface, folded
from webnn_runtime.wiring import recorded_call
from webnn_spec.prover import arithmetic as ar
from webnn_spec.prover import terms as t
from webnn_spec.prover.arguments import text_of
from webnn_spec.prover.behaviours import Behaviour
from webnn_spec.prover.evaluator import LABELS, OPERATION
from webnn_spec.prover.terms import Term, Valuation
from webnn_spec.prover.values import (
    UNSET,
    Items,
    Number,
    Reference,
    Text,
    Value,
    cases,
    chosen,
    first_of,
    merged,
)


def record_of(side: Behaviour, operator: Reference) -> tuple[dict[str, Value], Items]:
    """All that execution reads of an operator, by the core's binding; and its inputs."""
    held = side.heap[operator]
    inputs: Items = first_of([(when, side.heap[one]) for when, one in cases(held["[inputs]"])])

    def value_of(source: str | Input | None) -> Value:
        if not isinstance(source, Input):
            return UNSET if source is None else held[source]
        if source.with_rest:
            return inputs.after(t.choose(t.less(inputs.size, source.position), inputs.size, source.position))
        return merged(t.less(source.position, inputs.size), inputs.at(source.position), UNSET)

    def bound(operation: Value) -> dict[str, Value]:
        if not (binding := side.core.bindings.get(operation, {}).get(held[LABELS])):
            return {}
        # Names bind in any order here, but a reader may go by the order, so a change of it is not the same.
        given = [binding.arguments.index(label) for label in held[LABELS] if label in binding.arguments]
        return {
            "arguments": Items.of(map(value_of, binding.arguments)),
            "options": value_of(binding.options),
            "out of order": tuple(pair for pair in combinations(given, 2) if pair[0] > pair[1]),
        }

    parts = {key: value for key, value in held.items() if key[0] == "[" and key not in ("[inputs]", LABELS)}
    parts["label"] = held.get("label", UNSET)
    return parts | first_of([(when, bound(one)) for when, one in cases(held[OPERATION])]), inputs


def is_recorded_as(side: Behaviour, at: Valuation, output: Value, real: Any, objects: dict[str, Any]) -> bool:
    """Whether the kernel of a `real` operand gets what the formulas say. `objects` are its program's."""
    names = side.input_names(at)

    def agree(value: Value, actual: Any) -> bool:
        match one := chosen(at, value):
            case Reference() if one in names:
                return objects.get(names[one] or "") is actual
            case Reference():
                return isinstance(actual, Interface) or agree(side.heap[one], actual)
            case Items(size, items):
                return at(size) == len(actual) and all(map(agree, items[: at(size)], actual))
            case dict():
                members = vars(actual) if isinstance(actual, Dictionary) else actual
                given = {folded(key): item for key, item in members.items()}
                there = {folded(key): item for key, item in one.items() if chosen(at, item) is not UNSET}
                return given.keys() | {"label"} == there.keys() | {"label"} and all(
                    agree(there[key], item) for key, item in given.items()
                )
            case Number(numerator, denominator):
                return bool(Fraction(at(numerator), at(denominator)) == actual)
            case Text(code, size):
                return bool(text_of(at(code), at(size)) == actual)
            case Term() | bool() | str():
                return bool((one if isinstance(one, str) else at(one)) == actual)
        return one is ar.number(actual) if isinstance(actual, float) else actual in (MISSING, None)

    operator = chosen(at, side.fields(output, "[[operator]]"))
    if not isinstance(operator, Reference):
        return True
    try:
        call = recorded_call(side.compiled.api, real._operator)
    except Stuck:  # no kernel is run
        return True
    record, keywords = record_of(side, operator)[0], dict(call.keywords)
    options = chosen(at, record["options"])
    members = dict(side.heap[options]) if isinstance(options, Reference) else {}
    if chosen(at, record.get("[activations]", UNSET)) is not UNSET:
        members["activations"] = record["[activations]"]
    parts = (record[OPERATION], call.name), (record["arguments"], call.positional), (members, keywords)
    return all(agree(*part) for part in parts)
