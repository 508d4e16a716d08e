"""What a case asks of an implementation beyond what all must have."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from webnn_runtime.api import Api
from webnn_runtime.data_types import DATA_TYPES
from webnn_runtime.webidl import types
from webnn_runtime.webidl.overloads import Overload
from webnn_spec.engine.case_values import REFERENCES, tag_of
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import names_in
from webnn_spec.engine.verdicts import outputs_with_values
from webnn_spec.suite.pool import MOST_BYTES

REQUIRED, OPTIONAL, COERCION = "required", "optional", "coercion"

Tensors = Mapping[str, Mapping[str, Any]]
# A place in opSupportLimits(), and the data type, rank or byte length that it must allow.
Need = tuple[str, Any]


def tags_of(api: Api, case: Case, made: Tensors | None = None) -> list[str]:
    """`case` expects the spec's outcome. `made` describes the results of its calls, if it does not."""
    return tags_for(api, case, needs_of(api, case, made))


def tags_for(api: Api, case: Case, needs: list[Need]) -> list[str]:
    return [OPTIONAL if needs else REQUIRED, *[COERCION] * _rests_on_coercion(api, case)]


def needs_of(api: Api, case: Case, made: Tensors | None = None) -> list[Need]:
    tensors = {**case.get("inputs", {}), **(made or {}), **case["expect"].get("outputs", {})}
    needs = (need for place, name in _places(api, case) for need in _needs(api, place, tensors.get(name)))
    return list(dict.fromkeys(needs))


def _places(api: Api, case: Case) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each operand's name, with the member of opSupportLimits() that is about it."""
    for name, tensor in case.get("inputs", {}).items():
        yield ("constant" if tensor.get("constant") else "input",), name
    for call in case["calls"]:
        if (operator := api.operators.get(method := call.get("method", ""))) is None:
            continue
        members = api.allowed_limits.get(method, {})
        for argument, value in zip(operator.signature.arguments, call.get("arguments", []), strict=False):
            is_options = argument.name not in members and isinstance(value, dict)
            for member, inner in value.items() if is_options else [(argument.name, value)]:
                yield from (((method, member), name) for name in names_in(inner))
        for position, name in enumerate(call.get("outputs", [])):
            member = next((key for key in (f"output{position}", "outputs") if key in members), "output")
            yield (method, member), name
    yield from ((("output",), name) for name in outputs_with_values(case))


def _needs(api: Api, place: tuple[str, ...], tensor: Mapping[str, Any] | None) -> Iterator[Need]:
    """What the spec allows there, but does not require."""
    allowed, required = api.allowed_limits, api.required_limits
    for key in place:
        allowed, required = allowed.get(key, {}), required.get(key, {})
    if not (tensor and allowed):
        return
    data_type, shape, name = tensor["dataType"], tensor["shape"], ".".join(place)
    if data_type in allowed["dataTypes"] and data_type not in required["dataTypes"]:
        yield f"{name}.dataTypes", data_type
    if _holds(allowed["rankRange"], len(shape)) and not _holds(required["rankRange"], len(shape)):
        yield f"{name}.rankRange", len(shape)
    if data_type in DATA_TYPES and all(type(size) is int for size in shape):
        byte_length = math.prod(shape) * DATA_TYPES[data_type].bits // 8
        if MOST_BYTES < byte_length <= api.allowed_limits.get("maxTensorByteLength", 0):
            yield "maxTensorByteLength", byte_length


def _holds(ranks: Mapping[str, int], rank: int) -> bool:
    return ranks["min"] <= rank <= ranks["max"]


def _rests_on_coercion(api: Api, case: Case) -> bool:
    """Whether it passes a value that is not of its IDL type, which a typed language could not."""
    for tensor in case.get("inputs", {}).values():
        is_shape = all(_is_of_type(size, api.dimension) for size in tensor["shape"])
        if not (is_shape and tensor["dataType"] in api.data_types):
            return True
    for call in case["calls"]:
        overloads = [] if call.get("on") else api.methods.get((api.roles.builder, call.get("method", "")), [])
        if overloads and not any(_fits(call.get("arguments", []), overload) for overload in overloads):
            return True
    return False


def _fits(values: list[Any], overload: Overload) -> bool:
    members = overload.arguments
    has_all = len(values) <= len(members) and not any(member.required for member in members[len(values) :])
    return has_all and all(_is_of_type(v, member.type) for v, member in zip(values, members, strict=False))


def _is_of_type(value: Any, type_: types.Type) -> bool:
    tag = tag_of(value) if isinstance(value, dict) else None
    is_number, is_object = type(value) in (int, float), isinstance(value, dict) and not tag
    match type_:
        case types.Nullable(inner):
            return value is None or _is_of_type(value, inner)
        case types.Union(members):
            return any(_is_of_type(value, member) for member in members)
        case types.Integer():
            low, high = type_.enforced_range
            return is_number and low <= value <= high and value == int(value)
        case types.Floating(name):
            return is_number or (tag == "number" and (value[tag] == "-0" or name.startswith("unrestricted")))
        case types.BigInteger():
            return tag == "bigint"
        case types.Boolean():
            return isinstance(value, bool)
        case types.String():
            return isinstance(value, str)
        case types.Enum(values=values):
            return value in values
        case types.Sequence(item):
            return isinstance(value, list) and all(_is_of_type(each, item) for each in value)
        case types.Record(value=item):
            return is_object and all(_is_of_type(each, item) for each in value.values())
        case types.Dictionary(kind) if is_object:
            known = {member.name: member for member in kind.__members__}
            has_all = all(name in value for name, member in known.items() if member.required)
            return has_all and all(k in known and _is_of_type(v, known[k].type) for k, v in value.items())
        case types.Interface() | types.External():
            return tag in REFERENCES
    return False
