"""Holds a context to narrower limits than the spec allows, to show whether a graph is portable."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from webnn_runtime.boundary import run_steps
from webnn_runtime.errors import ValidationError
from webnn_runtime.graph import graph_of
from webnn_runtime.limits import GRAPH_ENDS, as_record
from webnn_runtime.objects import Dictionary, Interface, Record
from webnn_runtime.roles import data_type_of, type_and_shape
from webnn_runtime.webidl.overloads import Overload

_Context = TypeVar("_Context", bound=Interface)
_PROFILE = "__profile__"


def with_limits(context: _Context, limits: str | PathLike[str] | Mapping[str, Any]) -> _Context:
    """Holds `context` to a profile from now on, and returns it.

    `limits` is "required" (what every implementation must support), the result of some context's
    `opSupportLimits()`, or the path of a JSON file that holds one.
    """
    if not isinstance(context, Interface) or type(context).__name__ != context.__roles__.context:
        raise TypeError(f"limits are for an MLContext, not {context!r}")
    if limits == "required":
        profile: Any = context.__api__.required_limits
    elif isinstance(limits, Mapping):
        profile = dict(limits)
    else:
        try:
            profile = json.loads(Path(limits).read_bytes())
        except ValueError as error:
            raise ValueError(f"{limits} is not JSON: {error}") from None
    _check_form(profile, context.__api__.allowed_limits)
    vars(context)[_PROFILE] = as_record(profile)
    return context


def limits_of(context: Interface) -> Record:
    allowed, profile = context.__api__.allowed_limits, vars(context).get(_PROFILE)
    limits: Record = as_record(_within(profile, allowed) if profile else allowed)
    return limits


def _within(profile: Any, allowed: Any, name: str = "") -> Any:
    """A browser may have more than this spec, which must not be offered and then refused."""
    if isinstance(profile, dict):
        return {key: _within(inner, allowed[key], key) for key, inner in profile.items() if key in allowed}
    if isinstance(profile, list):
        return [item for item in profile if item in allowed]
    return profile if isinstance(profile, str) else (max if name == "min" else min)(profile, allowed)


def is_held_to_profile(target: Interface) -> bool:
    slots = vars(target)
    if type(target).__name__ == target.__roles__.builder:
        slots = getattr(slots.get("_context"), "__dict__", slots)
    return _PROFILE in slots


def run_checked(target: Any, method: str, overload: Overload, arguments: list[Any]) -> Any:
    """Runs the steps of a context or of its builder."""
    if not hasattr(target, _PROFILE):
        return _run_builder(target, method, overload, arguments)
    if arguments and isinstance(arguments[0], Dictionary) and data_type_of(arguments[0]):
        _check_tensor(getattr(target, _PROFILE), len(arguments) == 1, arguments[0])
    return run_steps(overload.steps, target, *arguments)


def _check_tensor(profile: Mapping[str, Any], is_variable: bool, described: Any) -> None:
    """A tensor must be of some use: as a graph's input or output, or, if made with data, as a constant."""
    if not is_variable:
        return _check(profile, ("constant",), described)
    with suppress(ValidationError):
        return _check(profile, ("output",), described)
    _check(profile, ("input",), described)


def _run_builder(builder: Any, method: str, overload: Overload, arguments: list[Any]) -> Any:
    check = partial(refusals, getattr(builder._context, _PROFILE), builder, method, overload, arguments)
    # A graph's outputs are checked first, since a builder can build only once.
    result = None if method == "build" else run_steps(overload.steps, builder, *arguments)
    if reason := next(check(result), None):
        if method in GRAPH_ENDS:
            graph_of(builder).inputs.remove(result)
            graph_of(builder).constants.remove(result)
        raise ValidationError(reason)
    return run_steps(overload.steps, builder, *arguments) if method == "build" else result


def refusals(
    profile: Mapping[str, Any],
    builder: Any,
    method: str,
    overload: Overload,
    arguments: list[Any],
    result: Any,
) -> Iterator[str]:
    """Why a profile refuses a builder's call. An operand is held to the limits of its own name."""
    places: list[tuple[tuple[str, ...], Any]] = []
    if method == "build":
        places = [(("output",), operand) for operand in arguments[0].values()]
    elif method in GRAPH_ENDS:
        places = [((method,), result)]
    elif method in builder.__api__.operators and method not in profile:
        yield f"the context's limits have no {method}, so it is not supported"
    elif method in builder.__api__.operators:
        named = _named_operands(overload, arguments, result, profile[method])
        places = [((method, name), operand) for name, operand in named]
    for path, operand in places:
        try:
            _check(profile, path, operand)
        except ValidationError as error:
            yield error.reason


def _named_operands(
    overload: Overload, arguments: list[Any], result: Any, limits: Mapping[str, Any]
) -> Iterator[tuple[str, Interface]]:
    named = [(member.name, value) for member, value in zip(overload.arguments, arguments, strict=True)]
    for options in (value for value in arguments if isinstance(value, Dictionary)):
        named += [(member.name, getattr(options, member.attribute, None)) for member in options.__members__]
    if isinstance(result, list):
        named += [(f"output{n}" if f"output{n}" in limits else "outputs", o) for n, o in enumerate(result)]
    elif isinstance(result, Dictionary):
        named += [(member.name, getattr(result, member.attribute, None)) for member in result.__members__]
    else:
        named.append(("output", result))
    for name, value in named:
        items = value if isinstance(value, list) else [value]
        yield from ((name, item) for item in items if isinstance(item, Interface))


def _check(profile: Mapping[str, Any], path: tuple[str, ...], operand: Any) -> None:
    limits = profile
    for name in path:
        limits = limits.get(name, {})
    place = ".".join(path)
    data_type, shape = type_and_shape(operand)
    if data_type not in limits.get("dataTypes", [data_type]):
        listed = ", ".join(limits["dataTypes"]) or "none"
        raise ValidationError(f"{data_type} is not in the context's limit {place}.dataTypes: {listed}")
    ranks = limits.get("rankRange", {})
    low, high = ranks.get("min", 0), ranks.get("max", math.inf)
    if not low <= len(shape) <= high:
        raise ValidationError(
            f"rank {len(shape)} is not in the context's limit {place}.rankRange: {low} to {high}"
        )
    storage = operand.__storage__ if isinstance(operand, Dictionary) else operand.__api__.storage
    byte_length = storage.byte_length(data_type, shape)
    if byte_length > (most := profile.get("maxTensorByteLength", math.inf)):
        raise ValidationError(f"{place} has {byte_length} bytes; the context's maxTensorByteLength is {most}")


def _check_form(profile: Any, model: Any, place: str = "limits") -> None:
    """Members that the IDL lacks are ignored: browsers have more operators and data types."""
    if isinstance(model, dict):
        if not isinstance(profile, dict):
            raise ValueError(f"{place} must be an object, as opSupportLimits() returns it")
        if place == "limits" and not model.keys() & profile.keys():
            raise ValueError("these are not the result of opSupportLimits(): no member is known")
        for name in (name for name in model if name in profile):
            _check_form(profile[name], model[name], f"{place}.{name}")
    elif isinstance(model, list):
        if not (isinstance(profile, list) and all(isinstance(item, str) for item in profile)):
            raise ValueError(f"{place} must be a list of names")
    elif not isinstance(profile, str if isinstance(model, str) else int | float):
        raise ValueError(f"{place} must be a {'string' if isinstance(model, str) else 'number'}")
