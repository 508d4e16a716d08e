"""Finds the misspellings in a case. Unknown keys are notes, so one would otherwise pass in silence."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from webnn_generator.specs import pinned_model
from webnn_runtime.api import Api
from webnn_spec.engine.cases import Case
from webnn_spec.engine.programs import VERBS

_CASE_KEYS = ("name", "inputs", "calls", "expect", "skip", "outputCount")
_CALL_KEYS = (*VERBS, "on", "arguments", "outputs", "wait", "byName")
_TENSOR_KEYS = ("dataType", "shape", "sizes", "data")
_EXPECT_KEYS = ("outputs", "error", "returns", "tolerance")
_CLOSE = 0.75


@dataclass(frozen=True)
class Misspelling:
    """`is_fatal` says that the case does not test what it was written to."""

    message: str
    is_fatal: bool = True


def misspellings_in(api: Api, case: Case) -> Iterator[Misspelling]:
    yield from _misspelt(case, _CASE_KEYS, "")
    for name, tensor in case.get("inputs", {}).items():
        yield from _misspelt(tensor, (*_TENSOR_KEYS, "constant", "foreign"), f"inputs.{name}.")
    for position, call in enumerate(case["calls"]):
        yield from _misspelt(call, _CALL_KEYS, f"calls[{position}].")
        if "method" in call and not call.get("on"):
            yield from _unknown_method(api, call["method"])
    expected = case.get("expect", {})
    yield from _misspelt(expected, _EXPECT_KEYS, "expect.")
    for name, tensor in expected.get("outputs", {}).items():
        yield from _misspelt(tensor, (*_TENSOR_KEYS, "tolerance"), f"expect.outputs.{name}.")


def _misspelt(given: Mapping[str, Any], known: Collection[str], place: str) -> Iterator[Misspelling]:
    absent = [key for key in known if key not in given]
    for key in (key for key in given if key not in known):
        meant = get_close_matches(key.lower(), absent, 1, _CLOSE)
        if meant := meant or [other for other in absent if _looks_like(other, given[key])]:
            yield Misspelling(f'{place}{key} is ignored, as a note; did you mean "{meant[0]}"?')


def _looks_like(key: str, value: Any) -> bool:
    if key == "expect":
        return isinstance(value, dict) and ("outputs" in value or "error" in value)
    items = value if isinstance(value, list) else [value]
    return key == "data" and bool(items) and all(type(item) in (int, float, dict, list) for item in items)


def _unknown_method(api: Api, method: str) -> Iterator[Misspelling]:
    """A case may well show that one revision lacks another's method. Only a near miss is fatal."""
    methods = {name.lower(): name for interface, name in api.methods if interface == api.roles.builder}
    if method in methods.values():
        return
    close = get_close_matches(method.lower(), methods, 1, _CLOSE)
    if close and method not in pinned_model().index.operators:
        yield Misspelling(f'the spec has no method "{method}"; did you mean "{methods[close[0]]}"?')
    else:
        yield Misspelling(f'the spec has no method "{method}"', is_fatal=False)
